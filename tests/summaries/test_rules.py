from pathlib import Path

import numpy as np
import pytest

from holdsup.errors import InputError
from holdsup.summaries import (
    RULES,
    OutputSelector,
    Representation,
    can_aggregate,
    default_summary,
    parse_summary,
    summary_allowed,
)


def test_the_rules_print_as_documented(capsys):
    for rep in Representation:
        allowed = can_aggregate(rep, ["store"], how="sum").allowed
        print(
            f"{rep.value:10} sum over stores: {allowed!s:5} default summary: {default_summary(rep)}"
        )
    assert capsys.readouterr().out.splitlines() == [
        "draws      sum over stores: True  default summary: ['mean', 'hdi_90']",
        "quantiles  sum over stores: False default summary: ['median', 'q5', 'q95']",
        "interval   sum over stores: False default summary: ['point', 'interval']",
        "point      sum over stores: True  default summary: ['point']",
        "moments    sum over stores: False default summary: ['mean', 'sd']",
    ]
    assert can_aggregate(Representation.POINT, ["store"]).flagged is True
    assert can_aggregate(Representation.QUANTILES, ["store"]).reason == (
        "Quantiles are marginal per cell; summing quantiles is not a quantile of the sum."
    )
    assert summary_allowed(Representation.QUANTILES, "hdi_90") is False
    assert summary_allowed(Representation.DRAWS, "q97_5") is True


def test_aggregation_rules():
    assert all(can_aggregate(rep, []).allowed for rep in Representation)
    assert not can_aggregate("point", []).flagged
    assert can_aggregate("draws", ["store"], "max").allowed
    assert not can_aggregate("point", ["store"], "max").allowed
    assert not can_aggregate("draws", ["store"], "median").allowed


@pytest.mark.parametrize(
    ("name", "probability"),
    [
        ("q5", 0.05),
        ("q97_5", 0.975),
        ("q0_5", 0.005),
        ("q2_05", 0.0205),
        ("hdi_1", 0.01),
        ("eti_99", 0.99),
    ],
)
def test_names_are_parsed(name, probability):
    assert parse_summary(name).probability == probability


@pytest.mark.parametrize(
    "name", ["q0", "q0_0", "q05", "q100", "q2.5", "hdi", "hdi_100", "hdi_0", "std", "q5\n", "q٥", 5]
)
def test_these_are_not_names(name):
    assert not summary_allowed("draws", name)
    with pytest.raises(InputError, match="not the name of a summary"):
        parse_summary(name)


@pytest.mark.parametrize(
    ("levels", "expected"),
    [
        ([0.1, 0.5, 0.9], ["median", "q10", "q90"]),
        ([0.025, 0.5, 0.975], ["median", "q5", "q95"]),
        ([0.9, 0.6, 0.8], ["q60", "q90"]),
        (np.float32([0.1, 0.5, 0.9]), ["median", "q10", "q90"]),
        ([0.5], ["median"]),
        ([0.975, 0.99], ["q97_5", "q99"]),
    ],
)
def test_the_default_adapts_to_the_grid(levels, expected):
    assert default_summary("quantiles", levels) == expected


def test_a_selector_from_keywords_a_dict_or_yaml():
    fields = {
        "kind": "expected",
        "summary": ["mean", "hdi_90"],
        "draws": 200,
        "aggregate": {"over": ["store"]},
        "units": "original",
        "names": "dataset",
    }
    text = """
    output:
      kind: expected  # without noise
      summary: [mean, hdi_90]
      draws: 200
      aggregate: {over: [store]}
      units: original
      names: dataset
    """
    assert OutputSelector.from_yaml(text) == OutputSelector(**fields)
    assert OutputSelector.from_dict({"output": fields}) == OutputSelector.from_dict(fields)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"sumary": "mean"}, "sumary is not a field"),
        ({"summary": ["std"]}, "not the name of a summary"),
        ({"summary": []}, "summary"),
        ({"draws": -1}, "draws"),
        ({"aggregate": {"over": "a", "with": "sum"}}, "Use over, how"),
        ({"units": "log"}, "'original' or 'model'"),
    ],
)
def test_a_bad_selector_says_why(fields, message):
    with pytest.raises(InputError, match=message):
        OutputSelector(**fields)


def test_the_guide_lists_the_rules():
    guide = (Path(__file__).parents[2] / "docs/guides/summaries.md").read_text().replace("`", "")
    for rep, rule in RULES.items():
        default, aggregations = ", ".join(rule.default), ", ".join(rule.aggregations) or "none"
        row = [rep, rule.dim or "none", rule.spelled(), default, aggregations]
        assert f"| {' | '.join(row)} |" in guide
