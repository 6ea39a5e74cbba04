"""What holds for every kind of comparison."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from scipy.special import expit
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression

import holdsup
from holdsup.cli.terminal import show_comparison
from holdsup.report import tables
from holdsup.shift import CC, PACC
from holdsup.wording import number
from tests.helpers import codes
from tests.kinds import KINDS, METHODS, compared, scores_table, shift_table, sites_table

every_kind = pytest.mark.parametrize("kind", KINDS)
seeds = given(seed=st.integers(0, 10_000))
few = settings(max_examples=3)


def claims(result, rename=None):
    """All that a result asserts, without the order in which tied methods are listed."""
    name = (rename or {}).get
    ranking = {
        name(r.method, r.method): (r.rank, r.rank_set, round(r.mean_rank, 9))
        for r in result.ranking
    }
    pairs = {
        frozenset((name(p.a, p.a), name(p.b, p.b))): (
            round(p.p_adjusted, 9),
            name(p.better, p.better),
            p.ties,
        )
        for p in result.pairs
    }
    return ranking, pairs


@every_kind
@few
@seeds
def test_the_order_of_rows_changes_nothing(kind, seed):
    table = KINDS[kind][0](seed)
    assert (
        compared(kind, table.sample(frac=1, random_state=seed)).to_dict()
        == compared(kind, table).to_dict()
    )


@pytest.mark.parametrize("kind", ["scores", "sites", "evals", "battles", "forecasts"])
@few
@seeds
def test_the_names_of_methods_change_nothing(kind, seed):
    table, names = KINDS[kind][0](seed), dict(zip(METHODS, ["z", "007", "m"], strict=True))
    assert claims(compared(kind, table.replace(names), quick=True)) == claims(
        compared(kind, table, quick=True), names
    )


def test_the_names_of_quantifiers_change_nothing():
    plain, renamed = (
        compared("shift", quantifiers=dict(zip(names, [CC(), PACC()], strict=True)))
        for names in ("ab", "zy")
    )
    assert claims(renamed) == claims(plain, {"a": "z", "b": "y"})


@pytest.mark.parametrize(
    "metrics",
    [{"accuracy": "higher"}, {"runtime": "lower"}, {"accuracy": "higher", "runtime": "lower"}],
)
@few
@seeds
def test_negating_a_metric_and_its_direction_changes_nothing(metrics, seed):
    table = scores_table(seed)
    flipped = {name: {"higher": "lower", "lower": "higher"}[way] for name, way in metrics.items()}
    negated = holdsup.compare(table.assign(**{name: -table[name] for name in metrics}), flipped)
    plain, unworded = holdsup.compare(table, metrics), {"text": "", "paragraphs": ()}
    assert replace(negated.verdict, **unworded) == replace(plain.verdict, **unworded)
    assert claims(negated) == claims(plain)


def test_negating_a_row_score_changes_nothing():
    table = sites_table().assign(p=lambda t: t.p - t.y)
    up, down = (
        compared("sites", table.assign(p=sign * table.p), truth=None, metrics=[f"s:{way}"])
        for sign, way in [(1, "higher"), (-1, "lower")]
    )
    assert claims(up) == claims(down)


@every_kind
def test_text_tables_and_json_agree(kind, capsys):
    result = compared(kind)
    document = json.loads(result.to_json(), parse_constant=pytest.fail)
    verdict, methods = document["verdict"], [line["method"] for line in document["ranking"]]
    assert (
        methods == list(result.to_frame().method) == [row[1] for row in tables.ranking(result).rows]
    )
    assert verdict["leader"] == methods[0]
    assert f", {methods[0]} " in (first := verdict["text"].partition(". ")[0])
    assert ("could be best" in first) == (len(verdict["could_be_best"]) > 1)
    for line in document["ranking"]:
        own = [
            p["better"]
            for p in document["pairs"]
            if p["significant"] and line["method"] in (p["a"], p["b"])
        ]
        wins = own.count(line["method"])
        low, high = line["rank_set"]
        assert min(1 + len(own) - wins, line["rank"]) <= low <= line["rank"] <= high
        assert high <= max(len(methods) - wins, line["rank"])
        assert (low == 1) == (line["method"] in verdict["could_be_best"])
        assert (high == 1) == (verdict["winner"] == line["method"])
    show_comparison(result)
    shown = capsys.readouterr().out
    assert all(
        text in shown
        for text in [
            *verdict["paragraphs"],
            *(number(line["score"]) for line in document["ranking"]),
        ]
    )


@every_kind
def test_a_saved_result_loads_to_an_equal_one(kind, tmp_path):
    result = compared(kind)
    result.save(tmp_path / "result.json")
    assert holdsup.load(tmp_path / "result.json") == result
    assert result != compared(kind, alpha=0.01)


@pytest.mark.parametrize(
    "path",
    sorted((Path(__file__).parents[1] / "fixtures").glob("v1-*.json")),
    ids=lambda path: path.stem,
)
def test_results_of_schema_version_1_open_whole(path, tmp_path):
    def holds(new, old):
        if isinstance(old, dict):
            return all(holds(new[key], value) for key, value in old.items())
        return (
            len(new) == len(old) and all(map(holds, new, old))
            if isinstance(old, list)
            else new == old
        )

    result = holdsup.load(path)
    assert holds(result.to_dict(), json.loads(path.read_text()))
    result.report(tmp_path / "report.html")
    assert result.verdict.paragraphs[-1] in (tmp_path / "report.html").read_text()


def test_a_reversal_is_confirmed_and_blocks_a_requirement():
    result = compared("sites", metrics=["auc"])
    assert result.verdict.leader == "alpha"
    assert any({r.a, r.b} == {"alpha", "beta"} for r in result.reversals)
    assert "beta" in result.verdict.exceptions[0].confirmed
    assert "beta beats alpha at south (auc)." in result.objections("alpha")


def test_knowing_each_sites_prevalence_does_not_win():
    rng = np.random.default_rng(0)
    site = np.repeat([0, 1], 1500)
    truth = (rng.random(3000) < 0.1 + 0.8 * site) * 1
    table = {
        "site": site,
        "y": truth,
        "A": expit(1.2 * truth + rng.normal(size=3000)),
        "B": expit(0.7 * truth + 4 * site + rng.normal(size=3000)),
    }
    result = holdsup.compare_predictions(
        table, truth="y", site="site", predictions=["A", "B"], metrics=["auc"], n_draws=500
    )
    assert result.verdict.winner == "A"
    assert "pooled_leader_differs" in codes(result)


def test_a_single_forecaster_has_the_scope_of_its_intervals():
    assert "In this period" in str(compared("forecasts", where={"method": "alpha"}))


def test_a_single_model(tmp_path):
    result = compared("sites", where={"method": "alpha"})
    assert (result.verdict.winner, result.pairs) == (None, ())
    assert "worse than its mean at south" in result.verdict.text
    result.report(tmp_path / "one.html")


def test_quantifiers_from_estimators_and_from_arrays():
    X, y = make_classification(800, flip_y=0.2, random_state=0)
    small = {"n_samples": 100, "n_resamples": 10, "n_bands": 3}
    result = holdsup.compare_quantifiers(
        X, y, quantifiers=[CC(LogisticRegression()), PACC(LogisticRegression())], **small
    )
    assert result.table.ranks[result.table.methods.index("PACC"), -1] == 1
    table = shift_table()
    stored = holdsup.compare_quantifiers(table.p, table.y, quantifiers=["CC", "PACC"], **small)
    assert claims(stored) == claims(compared("shift", quantifiers=["CC", "PACC"], **small))


def test_a_forgotten_truth_is_not_an_accuracy():
    with pytest.raises(holdsup.InputError, match=r"needs `truth`.*accuracy:higher"):
        compared("sites", truth=None, metrics=["accuracy"])


def test_the_verdict_names_a_figure_that_is_adjusted_for_missing_cases():
    table = sites_table().query("method != 'beta' or case % 3 > 0")
    assert "adjusts the figure of beta (" in compared("sites", table, metrics="brier").verdict.text
    assert "adjusts" not in compared("sites", metrics="brier").verdict.text
