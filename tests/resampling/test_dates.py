import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import toeplitz

from benchmarks.simulate_forecasts import World, rates
from holdsup.resampling.dates import date_counts
from holdsup.resampling.dependence import correction


def test_dates_are_resampled_in_blocks():
    picks = date_counts(12, 3, 50, seed=0)
    assert (picks.sum(axis=0) == 12).all()
    # A sum of runs of three dates has no component of period three.
    assert_allclose(np.fft.fft(picks, axis=0)[4], 0, atol=1e-9)


@pytest.mark.parametrize(
    ("dates", "block", "persistence"), [(12, 1, 0), (11, 3, 0), (12, 3, 0.7), (30, 2, 0.5)]
)
def test_the_correction_makes_the_bootstrap_variance_unbiased(dates, block, persistence):
    lags = np.arange(dates)
    covariance = toeplitz(np.maximum(1 - lags / block, persistence**lags))
    series = np.random.default_rng(0).multivariate_normal(np.zeros(dates), covariance, 3000)
    variances = (series @ date_counts(dates, block, 2000, seed=0) / dates).var(axis=-1)
    factor, freedom = correction(dates, block, persistence)
    assert factor**2 * variances.mean() == pytest.approx(covariance.mean(), rel=0.07)
    assert freedom == pytest.approx(2 * variances.mean() ** 2 / variances.var(), rel=0.15)


def test_autocorrelated_forecasts_on_a_dozen_dates_keep_their_coverage():
    found = rates(World(persistence=0.6), runs=100)
    assert found["any false beats"] <= 0.07
    assert found["overall score covered"] >= 0.91
    assert found["plain blocks cover one difference"] < 0.85
    assert rates(World(persistence=0.6), runs=30, independent=True)["any false beats"] > 0.5
