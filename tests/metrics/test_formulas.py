import warnings
from contextlib import suppress
from functools import partial
from itertools import permutations

import numpy as np
import pytest
import statsmodels.api as sm
from fairlearn.metrics import selection_rate
from hypothesis import given, strategies as st
from scipy.special import expit, logit
from sklearn import metrics as sk

from holdsup.cards import all_cards
from holdsup.errors import InputError
from holdsup.items import Truth
from holdsup.metrics.callables import Function
from holdsup.metrics.choice import meaning_of
from holdsup.metrics.encoding import encode_output, encode_truth
from holdsup.metrics.formula import Scorer, mean_score
from holdsup.metrics.logistic import logits
from holdsup.metrics.registry import FORMULAS, formula_for
from holdsup.metrics.sums import Rows
from holdsup.resampling.counts import block_counts

NAN = np.nan


def needs_two(function):
    return lambda y, p, **kw: function(y, p, **kw) if len(set(y)) > 1 else NAN


def ece(y, p, sample_weight, n_bins=10):
    stated, right = (p, y == 1) if p.ndim == 1 else (p.max(1), p.argmax(1) == y)
    bins = np.maximum(np.ceil(np.round(stated * n_bins, 9)), 1)
    gaps = [abs(((right - stated) * sample_weight)[bins == b].sum()) for b in set(bins)]
    return sum(gaps) / sample_weight.sum()


def over_classes(function):
    def mean(y, p, **kw):
        return np.mean([function(y == k, p[:, k], **kw) for k in set(y)])

    return needs_two(mean)


def f1(y, p, **kw):
    return sk.f1_score(y, p, **kw) if y.any() else NAN


def logistic(slope, y, p, sample_weight):
    x, ones = logit(p), np.ones((len(y), 1))
    apart = (
        len(set(y)) < 2 or x[y == 0].max() <= x[y == 1].min() or x[y == 1].max() <= x[y == 0].min()
    )
    if len(set(y)) < 2 or (slope and apart):
        return NAN
    design, offset = (np.c_[ones, x], None) if slope else (ones, x)
    model = sm.GLM(y, design, sm.families.Binomial(), offset=offset, freq_weights=sample_weight)
    return model.fit(tol=1e-13).params[-1]


def best_at(own, level, y, p, sample_weight):
    false, true, _ = sk.roc_curve(y, p, sample_weight=sample_weight, drop_intermediate=False)
    wanted, other = (true, 1 - false) if own == "sensitivity" else (1 - false, true)
    return wanted[other >= level - 1e-12].max()


def net_benefit(threshold, y, p, sample_weight):
    _, false, _, true = sk.confusion_matrix(
        y, p >= threshold, labels=[0, 1], sample_weight=sample_weight, normalize="all"
    ).ravel()
    return true - false * threshold / (1 - threshold)


def one_against_one(weighted, y, p, sample_weight):
    areas, sizes = [], []
    for a, b in permutations(set(y), 2):
        both = np.isin(y, (a, b))
        areas.append(sk.roc_auc_score(y[both] == a, p[both, a], sample_weight=sample_weight[both]))
        sizes.append(sample_weight[both].sum())
    return np.average(areas, weights=sizes if weighted else None)


def auc_by_size(y, p, sample_weight):
    areas = [sk.roc_auc_score(y == k, p[:, k], sample_weight=sample_weight) for k in set(y)]
    return np.average(areas, weights=[sample_weight[y == k].sum() for k in set(y)])


def median_error(y, p, sample_weight):
    errors = np.abs(p - y)
    if (sample_weight == 1).all():
        return np.median(errors)
    return np.quantile(errors, 0.5, weights=sample_weight, method="inverted_cdf")


def smape(y, p, sample_weight):
    return np.average(2 * abs(p - y) / (abs(p) + abs(y)), weights=sample_weight)


recall = partial(sk.recall_score, zero_division=NAN)
precision = partial(sk.precision_score, zero_division=NAN)
ANY_CLASSES = {
    "accuracy": sk.accuracy_score,
    "error_rate": sk.zero_one_loss,
    "balanced_accuracy": needs_two(sk.balanced_accuracy_score),
    "mcc": needs_two(sk.matthews_corrcoef),
    "kappa": needs_two(sk.cohen_kappa_score),
    "hamming_loss": sk.hamming_loss,
    "ece": ece,
    "ece@4": partial(ece, n_bins=4),
    "ece@bins=16": partial(ece, n_bins=16),
}
BINARY = ANY_CLASSES | {
    "precision": precision,
    "npv": partial(precision, pos_label=0),
    "recall": recall,
    "specificity": partial(recall, pos_label=0),
    "fnr": lambda *a, **kw: 1 - recall(*a, **kw),
    "fpr": lambda *a, **kw: 1 - recall(*a, pos_label=0, **kw),
    "f1": f1,
    "selection_rate": selection_rate,
    "auc": needs_two(sk.roc_auc_score),
    "average_precision": needs_two(sk.average_precision_score),
    "brier": sk.brier_score_loss,
    "net_benefit@0.25": partial(net_benefit, 0.25),
    "recall@specificity=0.9": needs_two(partial(best_at, "sensitivity", 0.9)),
    "recall@specificity=1": needs_two(partial(best_at, "sensitivity", 1)),
    "specificity@sensitivity=0.8": needs_two(partial(best_at, "specificity", 0.8)),
    "log_loss": partial(sk.log_loss, labels=[0, 1]),
}
MULTICLASS = ANY_CLASSES | {
    **{
        f"{name}_{average}": partial(function, average=average, zero_division=0)
        for name in ("precision", "recall", "jaccard")
        for function in [getattr(sk, f"{name}_score")]
        for average in ("macro", "weighted")
    },
    "f1": partial(sk.f1_score, average="macro"),
    "f1_weighted": partial(sk.f1_score, average="weighted"),
    "f1_micro": partial(sk.f1_score, average="micro"),
    "auc": over_classes(sk.roc_auc_score),
    "auc_weighted": needs_two(auc_by_size),
    "auc_ovo": needs_two(partial(one_against_one, False)),
    "auc_ovo_weighted": needs_two(partial(one_against_one, True)),
    "average_precision": over_classes(sk.average_precision_score),
    "brier": lambda y, p, sample_weight: np.average(
        ((np.eye(3)[y] - p) ** 2).sum(1), weights=sample_weight
    ),
    "log_loss": partial(sk.log_loss, labels=[0, 1, 2]),
}
CALIBRATION = {
    "oe_ratio": lambda y, p, sample_weight: (y @ sample_weight) / (p @ sample_weight),
    "calibration_intercept": partial(logistic, False),
    "calibration_slope": partial(logistic, True),
}
REGRESSION = {
    "smape": smape,
    "medae": median_error,
    "max_error": lambda y, p, sample_weight: sk.max_error(y, p),
    "explained_variance": needs_two(sk.explained_variance_score),
    "mae": sk.mean_absolute_error,
    "mse": sk.mean_squared_error,
    "rmse": sk.root_mean_squared_error,
    "r2": needs_two(sk.r2_score),
    "bias": lambda y, p, sample_weight: np.average(p - y, weights=sample_weight),
}


@st.composite
def designs(draw):
    """Two sites, perhaps with weights, clusters and many ties, and a block of their counts."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    sizes = [draw(st.sampled_from([1, 2, 5, 17, 140, 300])) for _ in range(2)]
    n, per_unit = sum(sizes), draw(st.sampled_from([1, 3]))
    units = [-(-size // per_unit) for size in sizes]
    unit = np.r_[np.arange(sizes[0]) // per_unit, units[0] + np.arange(sizes[1]) // per_unit]
    weight = rng.uniform(0.1, 5, n) if draw(st.booleans()) else None
    counts = block_counts(np.cumsum([0, *units]), draw(st.integers(0, 99)), 0)
    layout = weight, unit.astype(np.int32), np.cumsum([0, *sizes])
    return rng, n, draw(st.sampled_from([2, 8, 2**30])), layout, counts, draw(st.integers(0, 63))


def check(oracles, truth, y, given_output, layout, counts, lane):
    output = encode_output("m", given_output, truth, None)
    formulas = [formula_for(name, truth) for name in oracles]
    values = Scorer(Rows(truth, output, *layout), formulas)(counts)[..., lane]
    weight, unit, bounds = layout
    drawn = np.repeat(np.arange(len(y)), counts[unit, lane])
    for group, rows in enumerate([drawn[drawn < bounds[1]], drawn[drawn >= bounds[1]], drawn]):
        weights = np.ones(len(rows)) if weight is None else weight[rows]
        for (name, oracle), formula, value in zip(
            oracles.items(), formulas, values[group], strict=True
        ):
            p = output.labels if formula.takes == "labels" else given_output
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                expected = oracle(y[rows], p[rows], sample_weight=weights)
            rel, near = (1e-6, 1e-6) if name.startswith("calibration") else (1e-8, 1e-10)
            assert value == pytest.approx(expected, rel=rel, abs=near, nan_ok=True), name


@given(designs(), st.sampled_from([0.1, 0.5]))
def test_binary_kernels_equal_scikit_learn_on_repeated_rows(design, prevalence):
    rng, n, levels, *rest = design
    y = (rng.random(n) < prevalence) * 1
    truth = Truth(y * 1.0, y.astype(np.int16), (0, 1))
    check(BINARY, truth, y, rng.integers(0, levels + 1, n) / levels, *rest)


@given(designs())
def test_multiclass_kernels_equal_scikit_learn_on_repeated_rows(design):
    rng, n, levels, *rest = design
    y, votes = rng.integers(0, 3, n), rng.integers(1, levels + 1, (n, 3))
    truth = Truth(y * 1.0, y.astype(np.int16), (0, 1, 2))
    check(MULTICLASS, truth, y, votes / votes.sum(1, keepdims=True), *rest)


@given(designs(), st.sampled_from([0, 1e6]))
def test_regression_kernels_equal_scikit_learn_on_repeated_rows(design, offset):
    rng, n, levels, *rest = design
    y = offset + rng.integers(0, levels, n) / levels
    check(REGRESSION, Truth(y), y, y + rng.normal(size=n), *rest)


@given(designs(), st.sampled_from([0.3, 1, 3]), st.sampled_from([0, -3]))
def test_calibration_equals_statsmodels_on_repeated_rows(design, slope, shift):
    rng, n, levels, *rest = design
    p = (1 + rng.integers(0, levels, n)) / (levels + 1)
    y = (rng.random(n) < expit(shift + slope * logit(p))) * 1
    check(CALIBRATION, Truth(y * 1.0, y.astype(np.int16), (0, 1)), y, p, *rest)


def test_calibration_of_a_model_that_is_far_too_sure():
    rng = np.random.default_rng(0)
    x = rng.normal(size=300)
    y, p = (rng.random(300) < expit(x)) * 1, expit(8 * x - 6)
    layout = None, np.arange(300, dtype=np.int32), np.array([0, 40, 300])
    truth, counts = encode_truth(y), block_counts(layout[2], 0, 0)
    for lane in range(0, 64, 4):
        check(CALIBRATION, truth, y, p, layout, counts, lane)


@pytest.mark.parametrize("rows_in_a_unit", [1, 900])
def test_large_sites_are_condensed_without_loss(rows_in_a_unit):
    rng = np.random.default_rng(0)
    x, unit = rng.normal(size=5400), (np.arange(5400) // rows_in_a_unit).astype(np.int32)
    slope = np.where(np.arange(5400) < 900, 5, 0.5)
    y, bounds = (rng.random(5400) < expit(slope * x - 1)) * 1, np.array([0, 4500, 5400])
    counts = block_counts(bounds // rows_in_a_unit, 0, 0)
    layout = rng.uniform(0.5, 2, 5400), unit, bounds
    for lane in range(0, 64, 8):
        check(CALIBRATION, encode_truth(y), y, expit(x), layout, counts, lane)


def test_a_probability_of_0_or_1_is_taken_as_rounded():
    assert expit(logits(np.array([0, 0.01, 0.5, 1]))) == pytest.approx([0.005, 0.01, 0.5, 0.995])


@given(designs(), st.sampled_from([0.2, 1]))
def test_concordance_equals_a_count_of_pairs_on_repeated_rows(design, events):
    rng, n, levels, (weight, unit, bounds), counts, lane = design
    time, risk = rng.integers(0, levels, (2, n)) * 1.0
    event = rng.random(n) < events
    truth = Truth(None, event.astype(np.int16), (0, 1), times=time)
    rows = Rows(truth, encode_output("m", risk + 2, truth, None), weight, unit, bounds)
    values = Scorer(rows, [formula_for("c_index", truth)])(counts)[:, 0, lane]
    mass = counts[unit, lane] * (1.0 if weight is None else weight)
    later = (time[:, None] < time) | ((time[:, None] == time) & ~event)
    pairs = np.outer(mass * event, mass) * later
    right = pairs * (np.sign(risk[:, None] - risk) + 1) / 2
    for value, part in zip(values, [slice(bounds[1]), slice(bounds[1], n), slice(n)], strict=True):
        total = pairs[part, part].sum()
        assert value == pytest.approx(
            right[part, part].sum() / total if total else NAN, nan_ok=True
        )


def test_no_metric_that_has_a_name_is_a_python_loop():
    named = [card.id for card in all_cards()] + [a for card in all_cards() for a in card.aliases]
    for name in named:
        with suppress(InputError):
            assert meaning_of(name).partition("@")[0] in FORMULAS


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("net_benefit", "net_benefit@threshold=NUMBER"),
        ("net_benefit@10", "between 0 and 1"),
        ("recall@0.9", "recall@specificity=NUMBER"),
        ("recall@specificity=90", "up to 1"),
        ("c_index", "event_col"),
    ],
)
def test_a_metric_with_a_wrong_parameter_shows_the_right_one(name, said):
    with pytest.raises(InputError, match=said):
        formula_for(name, encode_truth(np.array([0, 1])))


@given(designs())
def test_row_scores_are_averaged(design):
    rng, n, _, (weight, unit, bounds), counts, lane = design
    scores = rng.normal(size=n)
    rows = Rows(Truth(), encode_output("m", scores, Truth(), None), weight, unit, bounds)
    weights = counts[unit, lane] * (1 if weight is None else weight)
    mean = Scorer(rows, [mean_score()])(counts)[-1, 0, lane]
    assert mean == pytest.approx(np.average(scores, weights=weights))


def test_a_callable_sees_the_same_resamples_as_a_kernel():
    rng = np.random.default_rng(0)
    truth = encode_truth(rng.integers(0, 2, 50))
    output = encode_output("m", rng.random(50), truth, None)
    rows = Rows(truth, output, rng.random(50), np.arange(50, dtype=np.int32), np.array([0, 9, 50]))

    def squared(y, p, sample_weight):
        return np.average((y - p) ** 2, weights=sample_weight)

    scorer = Scorer(rows, [FORMULAS["brier"], Function.of(squared).formula(truth)])
    values = scorer(block_counts(rows.bounds, 1, 0))
    np.testing.assert_allclose(values[:, 0], values[:, 1])
