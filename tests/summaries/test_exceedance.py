import numpy as np
import pytest
import xarray as xr
from hypothesis import given, strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from holdsup.errors import InputError
from holdsup.plots.intervals import IntervalDisplay
from holdsup.summaries import (
    CapabilityError,
    SummaryWarning,
    counterfactual,
    from_draws,
    from_interval,
    from_moments,
    from_point,
    from_quantiles,
    parse_summary,
    summarize,
)

pytestmark = pytest.mark.filterwarnings("error")


def tails(output, value, **fields):
    return summarize(output, summary=[f"p_above_{value}", f"p_below_{value}"], **fields).to_numpy()


@pytest.mark.parametrize("text", ["0", "100", "-2.5", ".5", "1e6", "-1.5E-3"])
def test_the_value_is_in_the_name(text):
    assert parse_summary(f"p_below_{text}").threshold == float(text)


@pytest.mark.parametrize("text", ["", "1_000", "1,5", "nan", "inf", "1e999", "1 ", "٥"])
def test_a_doubtful_value_is_refused(text):
    with pytest.raises(InputError, match="such as p_above_100"):
        parse_summary(f"p_above_{text}")


@given(st.lists(st.sampled_from([-np.inf, -2.5, 0, 1, 3, np.nan]), min_size=1), st.booleans())
def test_draws_are_counted_strictly(values, skipna):
    kept = [value for value in values if not np.isnan(value)]
    expected = [np.nan] * 2
    if kept and (skipna or len(kept) == len(values)):
        expected = [
            sum(v > -2.5 for v in kept) / len(kept),
            sum(v < -2.5 for v in kept) / len(kept),
        ]
    assert_allclose(tails(from_draws(values), -2.5, skipna=skipna), expected)


@pytest.mark.parametrize(
    ("transform", "law"),
    [
        ("identity", stats.norm(0.3, 0.8)),
        ("affine(2, -3)", stats.norm(1.1, 2.4)),
        ("log", stats.lognorm(0.8, scale=np.exp(0.3))),
        ("log1p", stats.lognorm(0.8, -1, np.exp(0.3))),
        ("logit", stats.johnsonsb(-0.3 / 0.8, 1 / 0.8)),
        ((lambda x: -np.log(x), lambda z: np.exp(-z)), stats.lognorm(0.8, scale=np.exp(-0.3))),
    ],
)
@pytest.mark.parametrize("value", [-2, -1, 0, 0.4, 1, 30])
def test_moments_give_the_tails_of_their_law(transform, law, value):
    output = from_moments(0.3, 0.8).assign_attrs(transform=transform)
    assert_allclose(tails(output, value), [law.sf(value), law.cdf(value)], rtol=1e-9)


def test_moments_with_no_spread_a_gap_or_a_pile_at_zero():
    output = from_moments([1, 2, 3, np.nan, 1], [0, 0, 0, 1, np.nan], dims="store")
    assert_array_equal(tails(output, 2), [[0, 0, 1, np.nan, np.nan], [1, 0, 0, np.nan, np.nan]])
    piled = from_moments(-1.0, 1.0).assign_attrs(transform="box_cox(0.5)")
    assert_allclose(tails(piled, 0), [stats.norm.sf(-2, -1), 0])


@given(st.lists(st.integers(-50, 50), min_size=4, max_size=4, unique=True), st.integers(0, 8))
def test_quantiles_are_inverted_between_their_levels(values, eighths):
    levels, values = [0.05, 0.3, 0.5, 0.8], sorted(values)
    value = values[0] + (values[-1] - values[0]) * eighths / 8
    output, below = (
        from_quantiles(dict(zip(levels, values, strict=True))),
        np.interp(value, values, levels),
    )
    assert_allclose(tails(output, value), [1 - below, below])
    assert_allclose(
        tails(output.assign_attrs(transform="affine(0, -1)"), -value), [below, 1 - below]
    )


def test_quantiles_are_not_clamped():
    rows = [[1, 2, 3], [6, 7, 8], [4, 6, 8], [5, 5, 9], [1, 5, 5], [6, 4, 9], [1, np.nan, 9]]
    output = from_quantiles(dict(zip([0.2, 0.5, 0.9], np.transpose(rows), strict=True)))
    with pytest.warns(SummaryWarning) as caught:
        above, below = tails(output, 5)
    assert_allclose(above, [np.nan, np.nan, 0.65, 0.5, np.nan, np.nan, np.nan])
    assert_allclose(below, [np.nan, np.nan, 0.35, np.nan, 0.5, np.nan, np.nan])
    said = " ".join(str(each.message) for each in caught)
    assert "in 2 cells it is at most 0.1; in 1 cell it is at least 0.8; in 1 cell the" in said
    assert "in 2 cells it is at most 0.2; in 1 cell it is at least 0.9; in 1 cell the" in said


@pytest.mark.parametrize(
    "output",
    [
        from_point(1.0),
        from_interval(1.0, 2.0, alpha=0.1),
        from_draws([350, 10]).assign_attrs(period=360),
        from_draws([350, 10]).assign_attrs(circular=True),
        from_moments(350.0, 10.0).assign_attrs(period=360),
    ],
)
def test_what_has_no_tails_is_refused(output):
    with pytest.raises(CapabilityError, match="cannot give 'p_above_0'"):
        tails(output, 0)


def test_differences_and_deltas_are_compared_in_original_units():
    effect, level = np.random.default_rng(0).normal(size=(2, 200))
    bundle = xr.Dataset(
        {
            "effect": from_draws(effect).assign_attrs(difference_of="level"),
            "level": from_draws(level).assign_attrs(transform="log"),
        }
    )
    expected = np.mean(np.exp(level + effect) - np.exp(level) > -0.5)
    assert summarize(bundle, summary="p_above_-0.5")["effect"].item() == expected

    def model(dose, _):
        return from_draws(level + dose * effect).assign_attrs(transform="log")

    assert counterfactual(model, 0, 1, summary="p_above_-0.5")["delta/output"].item() == expected


def test_a_plot_leaves_probabilities_out():
    output = from_moments([300, 500], [10, 20], dims="store")
    plain, beside = (
        IntervalDisplay.from_summary(summarize(output, summary=[*more, "mean", "eti_90"]))
        for more in ([], ["p_above_310", "p_below_-1"])
    )
    assert beside.intervals == plain.intervals and beside.ax_.get_xlim() == plain.ax_.get_xlim()
    with pytest.raises(InputError, match="nothing to draw"):
        IntervalDisplay.from_summary(summarize(output, summary="p_above_310"))
