"""Who could be best, in which scope, by how much, and what the gate makes of it."""

from itertools import combinations_with_replacement

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st
from scipy import stats

import holdsup
from holdsup import InputError
from tests.helpers import repeated, wide


def compare(frame, metrics="accuracy", **options):
    return holdsup.compare(frame, metrics, quick=True, **options)


def spaced(seed, methods, datasets, gap=0.02, repeats=1):
    noise = np.random.default_rng(seed).normal(size=(methods, datasets, repeats)) / 40
    return 0.7 - gap * np.arange(methods)[:, None, None] + noise


@given(st.integers(0, 10**6), st.integers(2, 6), st.integers(6, 14))
def test_the_best_set_is_that_of_the_rule_written_out(seed, methods, datasets):
    runs = spaced(seed, methods, datasets)
    result, values = compare(repeated(runs)), {f"m{m}": runs[m, :, 0] for m in range(methods)}

    def p_of(a, b):
        gaps = values[a] - values[b]
        ahead = (gaps > 0).mean() > 0.5 and stats.wilcoxon(gaps, alternative="greater").pvalue < 0.5
        return stats.wilcoxon(gaps).pvalue if ahead else 1

    leader, *rivals = (line.method for line in result.ranking)
    wins = result.ranking[1].rank > 1 and all(p_of(leader, rival) <= 0.05 for rival in rivals)
    assert result.verdict.winner == (leader if wins else None)
    left = {b for b in rivals if all(p_of(a, b) / 2 > 0.05 / len(rivals) for a in values if a != b)}
    if not wins and left:
        firsts = {line.method for line in result.ranking if line.rank == 1}
        assert set(result.verdict.could_be_best) == firsts | left
    assert (len(result.verdict.could_be_best) == 1) == wins


@given(st.integers(0, 10**6), st.integers(6, 20))
def test_the_shift_is_hodges_and_lehmanns_and_its_ends_invert_the_test(seed, datasets):
    runs = spaced(seed, 2, datasets)
    pair = compare(repeated(runs)).pairs[0]
    gaps, found = (runs[int(pair.a[1])] - runs[int(pair.b[1])])[:, 0], pair.beyond
    averages = [(x + y) / 2 for x, y in combinations_with_replacement(gaps, 2)]
    assert found.difference == pytest.approx(np.median(averages))
    for end, outward in (found.low, -1e-11), (found.high, 1e-11):
        outside, inside = (stats.wilcoxon(gaps - end - step).pvalue for step in (outward, -outward))
        assert outside <= 0.05 < inside


@pytest.mark.parametrize(("datasets", "scope"), [(5, "here"), (6, "beyond")])
def test_six_datasets_decide_beyond_unless_asked_otherwise(datasets, scope):
    frame = repeated(spaced(0, 2, datasets, 0.1, 3))
    result = compare(frame)
    assert (result.verdict.scope, result.verdict.winner) == (scope, "m0")
    assert result.claims.here.winner == "m0"
    asked = compare(frame, scope="beyond")
    assert (asked.verdict.scope, asked.verdict.winner) == ("beyond", asked.claims.beyond.winner)
    assert ("It takes 6 datasets" in asked.verdict.text) == (datasets == 5)
    assert holdsup.Comparison.from_dict(result.to_dict()).verdict == result.verdict


def test_a_lead_here_need_not_hold_beyond():
    runs = spaced(0, 2, 8, 0, 20)
    runs[0] += np.array([0.2, 0.2, 0.2, 0.01, 0.02, -0.03, -0.03, -0.03])[:, None]
    claims = compare(repeated(runs)).claims
    assert (claims.here.winner, claims.beyond.winner) == ("m0", None)


def test_what_is_needed_has_the_power_that_it_promises():
    needed = compare(repeated(runs := spaced(1, 2, 3, 0.005, 30))).claims.here.needed
    rng = np.random.default_rng(0)

    def power(lead, seeds):
        fresh = rng.normal(size=(2, 2000, 3 * seeds)) * runs.std(axis=-1, ddof=1).mean()
        return (stats.ttest_ind(fresh[0] + lead, fresh[1], axis=-1).pvalue <= 0.05).mean()

    assert power(needed.detectable, 30) == pytest.approx(0.8, abs=0.04)
    assert power((runs[0] - runs[1]).mean(), 30 + needed.more) == pytest.approx(0.8, abs=0.04)


def test_the_pick_of_many_is_corrected_for_most_of_its_luck():
    rng, errors = np.random.default_rng(0), []
    for _ in range(25):
        frame = pd.DataFrame((rng.random((400, 12)) < 0.8) * 1).add_prefix("m")
        result = holdsup.compare_predictions(
            frame, predictions="m*", metrics="accuracy:higher", n_draws=300, quick=True
        )
        errors.append([result.ranking[0].value - 0.8, result.claims.here.optimism])
    luck, allowed = np.nanmean(errors, axis=0)
    assert 0.5 * luck < allowed < luck


def test_the_gate_fails_closed():
    untested = compare(wide(A=[0.9, 0.9], B=[0.1, 0.1]))
    assert untested.objections("A") == []
    assert untested.objections("B") == ["B trails A, and that could not be tested."]
    assert untested.objections("A", margin=0.5)
    with pytest.raises(InputError, match="margin"):
        untested.objections("A", margin=-1)
    with pytest.raises(InputError, match="for two points"):
        untested.objections("A", margin=2)


@pytest.mark.parametrize(("metric", "sign"), [("accuracy", 1), ("error_rate", -1)])
def test_a_margin_must_hold_the_whole_interval(metric, sign):
    runs = 0.5 + sign * (spaced(0, 2, 3, 0.03, 20) - 0.5)
    result = compare(repeated(runs, metric=metric), metric)
    reach = max(abs(result.pairs[0].here.low), abs(result.pairs[0].here.high))
    assert result.objections("m1") == ["m1 is beaten by m0."]
    assert result.objections("m1", margin=reach * 0.99)
    assert result.objections("m1", margin=reach * 1.01) == result.objections("m0", margin=0) == []


def test_a_margin_is_not_met_by_shrinking_the_largest_dataset():
    runs = spaced(0, 2, 3, 0, 5) * np.array([[1, 1, 1000], [1, 1, 1300]])[..., None]
    result = compare(repeated(runs, metric="rmse"), "rmse")
    assert result.objections("m1", margin=5)
    assert result.objections("m1", margin=200) == []


def test_a_failure_is_within_no_margin():
    runs = spaced(0, 2, 3, 0.05, 5)
    runs[0, 2] = np.nan
    assert "failed" in compare(repeated(runs)).objections("m0", margin=0.5)[0]


def test_a_loss_at_a_site_must_be_within_the_margin_at_its_far_end():
    rng, site = np.random.default_rng(0), np.arange(3000) // 300
    a, b = rng.random((2, 3000)) < [site * 0 + 0.85, np.where(site, 0.88, 0.65)]
    frame = pd.DataFrame({"site": site, "a": a * 1, "b": b * 1})
    result = holdsup.compare_predictions(
        frame, predictions=["a", "b"], site="site", metrics="accuracy:higher", quick=True
    )
    (loss,) = result.evidence.losses("b")
    assert result.objections("b", margin=abs(loss.difference))
    assert result.objections("b", margin=0.4) == []
