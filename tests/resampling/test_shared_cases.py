"""Pairs that borrow the noise of each model's own cases, against those that are scored again."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import holdsup


def with_gaps(rng, rows=900, empty=0.01, lead=0.0, models=3):
    frame = pd.DataFrame({"y": rng.integers(0, 2, rows), "site": np.arange(rows) % 3})
    frame = frame.assign(w=rng.uniform(0.5, 2, rows), patient=np.arange(rows) // 6)
    shared = rng.normal(size=rows)
    for m in range(models):
        risk = expit((1 + lead * (m == 0)) * (frame.y - 0.5) + shared + 0.5 * rng.normal(size=rows))
        frame[f"m{m}"] = risk.mask(rng.random(rows) < empty * (m != 1))
    return frame


compare = partial(
    holdsup.compare_predictions, truth="y", site="site", predictions="m*", n_draws=400, quick=True
)


@pytest.fixture
def borrow(monkeypatch):
    return partial(monkeypatch.setattr, "holdsup.resampling.rows._AFFORDABLE", 0)


@pytest.mark.parametrize(
    "options",
    [
        {"metrics": ["auc", "brier", "recall"], "cluster": "none"},
        {"metrics": "brier", "sample_weight": "w", "cluster": "patient"},
    ],
)
def test_the_differences_are_the_same_and_the_intervals_hardly_wider(borrow, options):
    frame = with_gaps(np.random.default_rng(0), rows=3000, empty=0.003)
    exact = compare(frame, **options)
    borrow()
    near = compare(frame, **options)
    assert near.noted("noise_of_own_cases") and not exact.noted("noise_of_own_cases")
    assert [r.score for r in near.ranking] == pytest.approx([r.score for r in exact.ranking])
    ours, theirs = (each.evidence.to_frame("differences") for each in (near, exact))
    assert ours.n.tolist() == theirs.n.tolist()
    np.testing.assert_allclose(ours.difference, theirs.difference, atol=1e-12)
    widths = ((ours.high - ours.low) / (theirs.high - theirs.low)).dropna()
    assert 0.95 < widths.min() <= widths.max() < 1.15


def test_a_pair_that_shares_few_cases_is_still_scored_again(borrow):
    frame = with_gaps(np.random.default_rng(0), empty=0.3)
    exact = compare(frame, cluster="none")
    borrow()
    assert compare(frame, cluster="none") == exact


def test_gaps_are_never_refused_for_their_cost(monkeypatch):
    monkeypatch.setattr("holdsup.resampling.rows.SCORED_ROWS", 3 * 900)
    found = compare(with_gaps(np.random.default_rng(0), empty=0.3), cluster="none")
    assert found.noted("noise_of_own_cases") and found.verdict.winner is None


def test_level_and_power(borrow):
    borrow()
    rng = np.random.default_rng(0)

    def found(lead, runs):
        frames = (with_gaps(rng, 450, 0.004, lead, 2) for _ in range(runs))
        return np.mean(
            [compare(f, cluster="none", n_draws=200).pairs[0].significant for f in frames]
        )

    assert found(0, 60) <= 0.08 and found(0.6, 15) > 0.7
