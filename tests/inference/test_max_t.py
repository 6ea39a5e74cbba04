"""The band against Šidák's and Student's closed forms, and by simulation."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

from holdsup.inference.contrasts import Contrast
from holdsup.inference.max_t import max_t_band

DRAWS = 40_000


def normal(size, seed=0):
    """Symmetric noise of unit spread."""
    half = np.random.default_rng(seed).normal(size=(size, DRAWS // 2))
    return np.hstack([half, -half]) / np.sqrt((half**2).mean(axis=1, keepdims=True))


def contrast(difference, noise, freedom=np.inf, bias=0.0, cases=1000, influence=(0.0,)):
    size = len(difference)
    return Contrast(
        np.array(difference, dtype=float),
        np.full((size, 2), bias),
        noise,
        np.full(size, freedom, dtype=float),
        np.full(size, cases),
        np.zeros(size, dtype=bool),
        np.tile(influence, (size, 1)),
    )


def of_pairs(contrasts, pairs=None):
    """Each contrast is of a pair of its own, unless `pairs` says otherwise."""
    pairs = np.arange(2 * len(contrasts)).reshape(-1, 2) if pairs is None else np.array(pairs)
    return max_t_band(contrasts, pairs, contrasts[0].noise.shape[-1], 0.05)


def band(difference, noise, **more):
    """Differences at sites, with an untested deciding one after them."""
    whole = contrast([*difference, np.nan], np.vstack([noise, noise[:1]]), **more)
    found = of_pairs([whole])
    names = "difference", "low", "high", "p", "p_adjusted"
    return SimpleNamespace(**{name: getattr(found, name)[:, :-1] for name in names})


@pytest.mark.parametrize("freedom", [3, 20, np.inf])
def test_one_difference_has_students_test_and_interval(freedom):
    found = band([2.5], normal(1), freedom=freedom)
    assert found.p.item() == pytest.approx(2 * stats.t.sf(2.5, freedom), abs=0.005)
    assert found.p_adjusted.item() == found.p.item()
    assert found.high.item() - 2.5 == pytest.approx(stats.t.ppf(0.975, freedom), rel=0.03)


def test_independent_differences_pay_sidaks_price():
    differences = [0.5, 2, 2.8, -3.2, 0]
    found = band(differences, normal(5))
    alone = 2 * stats.norm.sf(np.abs(differences))
    np.testing.assert_allclose(found.p_adjusted[0], 1 - (1 - alone) ** 5, atol=0.01)
    reach = stats.norm.isf((1 - 0.95 ** (1 / 5)) / 2)
    np.testing.assert_allclose(found.high - found.difference, reach, rtol=0.02)


def test_copies_of_a_difference_cost_nothing():
    once, copied = band([2.2], normal(1)), band([2.2] * 6, np.repeat(normal(1), 6, axis=0))
    assert set(copied.p_adjusted[0]) == {once.p_adjusted.item()}


def test_pairs_are_tested_step_by_step_whatever_their_scales():
    noise = normal(2)
    found = of_pairs([contrast([2.4], noise[:1]), contrast([2000.0], 1000 * noise[1:])])
    first, second = 2 * stats.norm.sf([2.4, 2])
    np.testing.assert_allclose(found.p_adjusted[:, 0], [1 - (1 - first) ** 2, second], atol=0.004)


def test_sites_cost_the_deciding_difference_nothing():
    found = of_pairs([contrast([0.1] * 9 + [2.1], normal(10))])
    assert found.p_adjusted[0, -1] == found.p[0, -1] < 0.05


def test_a_method_is_ruled_out_by_its_own_rivals_on_one_side():
    noise = normal(4)
    pairs = [(0, 1), (0, 2), (0, 3), (1, 2)]
    found = of_pairs([contrast([-2.2], own[None]) for own in noise], pairs)
    assert found.p_out[0, 0] == pytest.approx(1 - stats.norm.cdf(2.2) ** 3, abs=0.004)


def test_an_interval_leaves_out_zero_just_when_the_claim_is_made():
    skewed = np.random.default_rng(0).exponential(size=(1, 4000)) - 1
    noise, more = np.repeat(skewed, 241, axis=0), {"bias": 0.3, "influence": skewed[0, :30]}
    found = band(np.linspace(-12, 12, 241), noise, freedom=30, **more)
    claims = found.p_adjusted <= 0.05
    assert 0 < claims.sum() < 241
    np.testing.assert_array_equal(claims, (found.low > 0) | (found.high < 0))


def test_a_difference_within_its_bias_is_no_evidence():
    assert band([10], normal(1), bias=10).p.item() == 1


def test_without_spread_it_is_the_sign_test():
    found = band([1, 0], np.zeros((2, 100)), freedom=7, cases=8)
    assert found.p[0].tolist() == [stats.binomtest(8, 8).pvalue, 1]
    assert found.p_adjusted[0, 0] == 2 * found.p[0, 0]


def test_what_has_no_freedom_is_not_tested_and_costs_nothing():
    noise = normal(2)
    both = of_pairs([contrast([2.1], noise[:1]), contrast([9], noise[1:], 0)])
    assert np.isnan([both.p[1], both.p_adjusted[1], both.low[1]]).all()
    assert both.p_adjusted[0] == band([2.1], noise[:1]).p_adjusted


@pytest.mark.parametrize(
    ("rows", "shift", "least", "most"), [(8, 0, 0, 0.08), (60, 0, 0.02, 0.08), (60, 0.6, 0.8, 1)]
)
def test_level_and_power_on_correlated_means(rows, shift, least, most):
    rng, claims = np.random.default_rng(0), []
    for _ in range(400):
        data = (rng.normal(size=(6, rows)) + rng.normal(size=rows)) / np.sqrt(2)
        data[0] += shift
        means, counts = data.mean(axis=1), rng.multinomial(rows, [1 / rows] * rows, 400)
        noise = (data - means[:, None]) @ counts.T / np.sqrt(rows * (rows - 1))
        claims.append((band(means, noise, freedom=rows - 1).p_adjusted <= 0.05).any())
    assert least <= np.mean(claims) <= most
