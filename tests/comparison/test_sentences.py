"""Each sentence of a verdict or a report says what the result holds."""

import re
from collections import defaultdict

import numpy as np
import pandas as pd
import pytest

import holdsup
from holdsup.report import to_html
from tests.helpers import tidy, wide
from tests.kinds import compared, forecasts_table, sites_table


@pytest.fixture(autouse=True)
def no_figures(monkeypatch):
    monkeypatch.setattr("holdsup.report.page._rendered", lambda _: defaultdict(str))


def methods_of(result):
    return re.search(r"<h2>Methods</h2></summary>\s*<p>(.*?)</p>", to_html(result))[1]


def by_site(frame, metrics=None, **options):
    return holdsup.compare_predictions(
        frame, truth="y", site="site", predictions=["a", "b"], metrics=metrics, **options
    )


@pytest.mark.parametrize("metric", ["auc", "accuracy"])
def test_identical_small_sites_are_not_said_to_differ(metric):
    def inside(seed):
        rng = np.random.default_rng(seed)
        y = rng.random(1000) < 0.1
        common = 1.5 * y + rng.normal(size=1000)
        a, b = (common + rng.normal(0, scale, 1000) for scale in (0.3, 0.5))
        frame = pd.DataFrame({"y": y, "site": np.arange(1000) % 100, "a": a, "b": b})
        result = by_site(frame, metric, threshold=1.0, n_draws=200, quick=True)
        found = result.evidence.noise_ceiling
        return found.low <= result.concordance.mean_pairwise_tau <= found.high

    assert sum(map(inside, range(10))) >= 9


def test_small_sites_that_differ_are_still_seen_to():
    rng, site = np.random.default_rng(0), np.arange(800) % 40
    y, sharp, blunt = rng.normal(size=(3, 800)) * [[1], [0.3], [1]]
    flipped = site < 12
    frame = pd.DataFrame({"y": y, "site": site})
    frame["a"], frame["b"] = (
        y + np.where(flipped, blunt, sharp),
        y + np.where(flipped, sharp, blunt),
    )
    result = by_site(frame, "mae", n_draws=200, quick=True)
    assert result.concordance.mean_pairwise_tau < result.evidence.noise_ceiling.low


def test_an_untested_loss_is_not_called_noise():
    y = np.tile([1] * 3 + [0] * 57, 2)
    good, bad = 0.1 + 0.8 * y, 0.5 + 0 * y
    east = np.arange(120) < 60
    frame = pd.DataFrame(
        {"y": y, "site": east, "a": np.where(east, good, bad), "b": np.where(east, 0.6, good)}
    )
    result = by_site(frame, "brier")
    assert "Exceptions, untested:" in result.verdict.text
    assert "sampling noise" not in result.verdict.text
    assert "not tested</td>" in to_html(result)


def test_the_title_owns_up_to_a_confirmed_loss():
    frame = sites_table()
    result = compared(
        "sites", frame[(frame.site != "south") | (frame.case < 590)], metrics="auc", n_draws=2000
    )
    assert result.verdict.winner == "alpha"
    assert "<h1>alpha is best overall at these 3 sites, but is beaten at 1 site</h1>" in to_html(
        result
    )


def test_a_confirmed_win_at_one_site_is_told_beside_the_overall_doubt():
    rng, east = np.random.default_rng(0), np.arange(600) < 300
    y, a, b = rng.normal(size=(3, 600)) * np.where(east, [[1], [1], [2]], 100)
    result = by_site(
        pd.DataFrame({"y": y, "site": np.where(east, "east", "west"), "a": y + a, "b": y + b}),
        "mae",
    )
    assert result.verdict.leader == "a"
    assert "but b could be best too" in result.verdict.text
    assert "a does beat b at east." in result.verdict.text


def test_tied_worst_places_are_all_named():
    frame = wide(A=[9] * 6 + [5] * 3 + [7], B=[6] * 9 + [8], C=[1] * 6 + [7] * 3 + [1], D=[0] * 10)
    text = holdsup.compare(frame, "score:higher", quick=True).verdict.text
    assert "Its worst place is 3 of 4, on d6, d7 and d8." in text


def test_each_cause_stands_beside_its_own_effect():
    table = (
        pd.DataFrame({"method": [*"AYZ"], "accuracy": [0.85, 0.9, 0.1], "auc": [0.85, 0.1, 0.9]})
        .iloc[::-1]
        .replace({"Y": "Z", "Z": "Y"})
    )
    text = holdsup.compare(table).verdict.text
    assert "Leaving out the metric accuracy makes Y first." in text
    assert "Leaving out the metric auc makes Z first." in text


def test_more_wins_than_losses_is_counted_as_in_the_table_of_pairs():
    table = tidy(A=[0.9, 0.9, 0.1, 0.1], B=[0.5] * 4)
    result = holdsup.compare(table, dataset_weights={"d0": 9})
    assert (result.pairs[0].wins, result.pairs[0].losses) == (2, 2)
    assert "No method has more wins than losses" in to_html(result)


def test_the_methods_name_the_test_that_ran():
    result = holdsup.compare(tidy(A=[0.9] * 8, B=[0.5] * 8), test="nemenyi", quick=True)
    assert result.pairs[0].test == "sign"
    assert "sign test" in methods_of(result)
    assert "Nemenyi" not in methods_of(result) + result.verdict.text


def test_the_methods_for_shift_name_no_bootstrap():
    text = methods_of(compared("shift", quick=True))
    assert "random halves" in text
    assert not re.search("bootstrap|Efron", text, re.IGNORECASE)


def test_the_methods_say_what_was_scaled_and_weighted():
    frame = sites_table().assign(w=lambda rows: 1 + rows.case % 3)
    text = methods_of(
        compared("sites", frame, metrics=["auc", "recall"], sample_weight="w", quick=True)
    )
    assert "mean over the sites was scaled" in text
    assert "sample weight, from the column w" in text
    assert "rows (auc) and the sample weights of positives (recall)" in text
    assert "Scores of 0.5 or more counted as positive" in text


def test_the_methods_claim_no_test_where_none_ran():
    frame = forecasts_table()
    text = methods_of(compared("forecasts", frame[frame.date < "2024-01-20"], quick=True))
    assert "No difference could be tested." in text
    assert "max-t" not in text


def test_no_range_of_tau_is_given_where_the_noise_is_unknown():
    frame = forecasts_table()
    result = compared("forecasts", frame[frame.date < "2024-01-20"], quick=True)
    assert "mean tau" in result.verdict.text
    assert "if only noise" not in result.verdict.text
