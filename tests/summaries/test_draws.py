import numpy as np
import pytest
from arviz_stats.base import array_stats
from hypothesis import given, strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal

from holdsup.errors import InputError
from holdsup.summaries import draws

values = st.one_of(st.floats(-1e6, 1e6), st.integers(0, 4).map(float))
samples = arrays(float, st.tuples(st.integers(2, 120), st.integers(1, 4)), elements=values)


@given(samples, st.integers(1, 99))
def test_intervals_equal_arviz(sample, percent):
    p = percent / 100
    assert_allclose(draws.eti(sample, p).T, array_stats.eti(sample, p, axis=0), atol=1e-7)
    if p * len(sample) >= 1:
        assert_array_equal(draws.hdi(sample, p).T, array_stats.hdi(sample, p, axis=0))


@given(samples, st.floats(0, 1))
def test_moments_and_quantiles_equal_numpy(sample, level):
    assert_allclose(draws.mean(sample), sample.mean(0), atol=1e-7)
    assert_allclose(draws.sd(sample), sample.std(0, ddof=1), atol=1e-7)
    assert_allclose(draws.quantiles(sample, level), np.quantile(sample, level, 0), atol=1e-7)


@pytest.mark.parametrize("axis", [0, 1, -1, (0, 2)])
def test_any_axis_across_blocks_leaves_the_input_alone(axis):
    sample = np.random.default_rng(0).normal(size=(40, 90, 50))
    before = sample.copy()
    assert_allclose(
        draws.quantiles(sample, [0.1, 0.6], axis), np.quantile(before, [0.1, 0.6], axis)
    )
    assert_array_equal(sample, before)


def test_nan_draws_spoil_their_cell_unless_left_out():
    sample = np.r_[np.arange(10.0), [np.nan] * 3]
    assert np.isnan(draws.hdi(sample, 0.5)).all()
    assert draws.hdi(sample, 0.5, skipna=True).tolist() == [0, 5]


def test_each_cell_leaves_out_its_own_nan_draws():
    rng = np.random.default_rng(1)
    sample = np.where(rng.random((30, 20)) < 0.2, np.nan, rng.normal(size=(30, 20)))
    assert_allclose(draws.sd(sample, skipna=True), np.nanstd(sample, 0, ddof=1))
    assert_allclose(draws.eti(sample, 0.8, skipna=True), np.nanquantile(sample, [0.1, 0.9], 0))


@pytest.mark.filterwarnings("error")
def test_degenerate_samples():
    assert draws.hdi([3.0], 0.9).tolist() == [3, 3]
    assert draws.hdi([0, 5, 6], 0.01).tolist() == [5, 6]
    assert np.isnan(draws.sd([3.0]))
    assert np.isnan(draws.mean(np.empty((0, 2)))).all()
    assert np.isnan(draws.mean([np.nan], skipna=True))
    assert (draws.mean([0.1] * 3), draws.sd([0.1] * 3)) == (0.1, 0)
    ends = draws.quantiles([-np.inf, 1, np.inf], [0.1, 0.5, 0.9, 1])
    assert ends.tolist() == [-np.inf, 1, np.inf, np.inf]
    with pytest.raises(InputError, match="from 0 to 1"):
        draws.eti([1, 2], 90)
