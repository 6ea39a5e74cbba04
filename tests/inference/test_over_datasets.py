import itertools

import baycomp
import numpy as np
import pytest
import scikit_posthocs
from hypothesis import given, strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats

from benchmarks.simulate_scores import omnibus_rate, rank_set_coverage
from holdsup import inference
from holdsup.rankings import dense_ranks


def noise(seed, *shape):
    return np.random.default_rng(seed).normal(size=shape)


def test_friedman_equals_scipy_with_ties():
    x = noise(0, 15, 4).round()
    ours, peer = inference.friedman(dense_ranks(x)), stats.friedmanchisquare(*x.T)
    assert (ours.statistic, ours.p) == pytest.approx(tuple(peer))
    mid = stats.rankdata(x, axis=1)
    between = 15 * mid.mean(0).var() * 4
    f = (between / 3) / ((mid.var() * 60 - between) / 42)
    assert (ours.iman_davenport, ours.iman_davenport_p) == pytest.approx((f, stats.f.sf(f, 3, 42)))


def test_skillings_mack():
    ranks = dense_ranks(noise(1, 12, 5))
    assert inference.skillings_mack(ranks).statistic == pytest.approx(
        inference.friedman(ranks).statistic
    )
    # Brady's stuttering data, as analysed by Hollander and Wolfe: 13.28.
    x = np.array(
        [[3, 1, 5, 2, 0, 0, 0, 0], [5, 3, 4, np.nan, 2, 2, 3, 2], [15, 18, 21, 6, 17, 10, 8, 13]]
    )
    assert inference.skillings_mack(dense_ranks(x.T)).statistic == pytest.approx(13.28, abs=0.005)


@pytest.mark.parametrize(("size", "digits"), [(5, 9), (20, 9), (50, 9), (51, 9), (120, 1)])
def test_wilcoxon_equals_scipy(size, digits):
    x = (noise(size, 6, size) + 0.3).round(digits)
    np.testing.assert_allclose(inference.wilcoxon(x)[0], [stats.wilcoxon(row).pvalue for row in x])


@given(st.lists(st.integers(-3, 3), min_size=1, max_size=9))
def test_wilcoxon_with_ties_equals_enumeration(values):
    nonzero = np.array([value for value in values if value])
    ranks = stats.rankdata(abs(nonzero))
    sums = [abs(ranks @ signs) for signs in itertools.product([-1, 1], repeat=len(ranks))]
    assert inference.wilcoxon(values)[0] == pytest.approx(
        np.mean(np.array(sums) >= abs(ranks @ np.sign(nonzero)))
    )


def test_many_zeros_do_not_make_four_wins_significant():
    assert inference.wilcoxon([1] * 4 + [0] * 20)[0] == 0.125


def test_differences_equal_but_for_rounding_tie():
    a, b = np.array([0.90001, 0.3, 0.70001, 0.5]), np.array([0.9, 0.30001, 0.7, 0.1])
    tests = inference.compare_pairs(np.column_stack([a, b]))
    assert (tests.p[0, 1], tests.effect[0, 1]) == inference.wilcoxon([1, -1, 1, 5])


@given(st.integers(0, 40), st.integers(1, 40))
def test_sign_test_equals_scipy(wins, losses):
    assert inference.sign_test(wins, losses) == pytest.approx(
        stats.binomtest(wins, wins + losses).pvalue
    )


def test_nemenyi_equals_scikit_posthocs():
    x = noise(2, 14, 4) + np.arange(4) / 2
    ours = inference.compare_pairs(x, "nemenyi").p_adjusted
    np.testing.assert_allclose(
        np.nan_to_num(ours, nan=1), scikit_posthocs.posthoc_nemenyi_friedman(x), atol=1e-8
    )
    assert inference.critical_difference(4, 14) == pytest.approx(1.25, abs=0.005)


def test_holm():
    np.testing.assert_allclose(inference.holm([0.022, 0.020, 0.021]), 0.06)
    np.testing.assert_allclose(inference.holm([0.04, np.nan, 0.01, 0.9]), [0.08, np.nan, 0.03, 0.9])


@given(arrays(bool, (7, 7)))
def test_methods_share_a_group_exactly_when_not_separated(random):
    beats = np.triu(random, 1)
    groups = inference.unseparated_groups(beats)
    for a, b in itertools.combinations_with_replacement(range(7), 2):
        assert any(a in group and b in group for group in groups) == (not beats[a, b])


@pytest.mark.parametrize("rope", [0.2, 0.6])
def test_bayesian_test_agrees_with_baycomp(rope):
    x = (noise(3, 20) + 0.3).round(1)
    # In whole numbers, the peer too sees which pairs lie exactly on the rope's edge.
    whole = (10 * x).round()
    peer = baycomp.SignedRankTest.probs(
        whole, np.zeros(20), 10 * rope, nsamples=8000, random_state=0
    )
    np.testing.assert_allclose(inference.bayesian_signed_rank(x, rope), peer, atol=0.025)


@pytest.mark.parametrize("datasets", [5, 12, 30])
@pytest.mark.parametrize("test", ["wilcoxon", "sign", "nemenyi"])
def test_rank_sets_cover_all_ranks(datasets, test):
    assert rank_set_coverage(datasets, test, runs=300) >= 0.93


@pytest.mark.parametrize("datasets", [5, 20])
@pytest.mark.parametrize("absent", [0, 0.2])
def test_omnibus_keeps_its_level(datasets, absent):
    assert omnibus_rate(datasets, absent, runs=600) <= 0.07


@pytest.mark.parametrize("methods", [2, 7, 100, 1000])
def test_the_critical_difference_is_scipys_studentized_range(methods):
    q = stats.studentized_range.isf(0.05, methods, np.inf)
    expected = q * np.sqrt(methods * (methods + 1) / (12 * 30))
    assert inference.critical_difference(methods, 30) == pytest.approx(expected, rel=1e-5)
