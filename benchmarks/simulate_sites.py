"""Error rates, power and coverage of the comparison by site. Every run has its own fixed seed."""

import numpy as np
from scipy.special import expit, ndtr, ndtri

from benchmarks.harness import Row
from holdsup.arrays import TIE, observed_mean
from holdsup.evidence.choices import composite_of
from holdsup.inference.estimates import Estimates
from holdsup.inference.over_draws import over_draws
from holdsup.items import Items
from holdsup.metrics.choice import choose_metrics
from holdsup.metrics.encoding import encode_output, encode_truth
from holdsup.options import PredictionOptions
from holdsup.rankings import tau_matrix
from holdsup.resampling.rows import RowBootstrap

RUNS = 1_000
MODELS, SITES = 5, 8
SHIFT = 1.2
AUC = ndtr(SHIFT / np.sqrt(2))


def noise(rng, rows, models=MODELS, cluster_size=1):
    """Standard normal errors, correlated at 0.5 between models and at 0.5 within a cluster."""

    def between_models(n):
        return (rng.normal(size=(n, 1)) + rng.normal(size=(n, models))) / np.sqrt(2)

    if cluster_size == 1:
        return between_models(rows)
    common = np.repeat(between_models(rows // cluster_size), cluster_size, axis=0)
    return (common + between_models(rows)) / np.sqrt(2)


def scores_for(truth, errors):
    """Each model has an AUC of 0.80 and, at 0.5, an accuracy of 0.73."""
    return expit(SHIFT * (SHIFT * (truth[:, None] - 0.5) + errors))


def evidence(truth, scores, metrics, seed, cluster=None, sites=SITES):
    known = encode_truth(truth)
    data = Items(
        tuple(f"m{m}" for m in range(scores.shape[1])),
        tuple(f"s{s}" for s in range(sites)),
        np.arange(len(truth)) * sites // len(truth),
        known,
        tuple(encode_output("", column.copy(), known, None) for column in scores.T),
        cluster=cluster,
    )
    # The pipeline from the items to the tests, without curves and sentences.
    options = PredictionOptions(predictions=None, n_draws=512, seed=seed, n_jobs=1)
    draws = RowBootstrap(data, choose_metrics(metrics, data)[0], options)
    return over_draws(Estimates.of_draws(draws, composite_of(options, draws.cards)))[0]


def equal_models(seed, metrics, rows, positives, cluster_size=1, declared=True):
    rng = np.random.default_rng(seed)
    n = SITES * rows
    truth = np.repeat(rng.random(n // cluster_size) < positives, cluster_size) * 1
    cluster = np.arange(n) // cluster_size if cluster_size > 1 and declared else None
    scores = scores_for(truth, noise(rng, n, cluster_size=cluster_size))
    return evidence(truth, scores, metrics, seed, cluster)


def claims_made(found):
    """Whether any pair is separated overall, and whether any other difference is claimed."""
    made = {record.deciding for record in found.differences if record.significant}
    return True in made, False in made


def worse_rate(results):
    return np.mean([*map(claims_made, results)], axis=0).max()


def covered(records, value):
    return np.mean([e.low <= value <= e.high for e in records if not np.isnan(e.value)])


def rates(results, value=None):
    """False claims and, given the true value, coverage at sites and of the headline."""
    rows = [
        (
            *claims_made(found),
            covered([e for e in found.estimates if e.site], value or 0),
            covered(found.headline_estimates, value or 0),
        )
        for found in results
    ]
    overall, elsewhere, at_sites, headline = np.mean(rows, axis=0)
    coverage = f"; coverage {at_sites:.1%} at sites, {headline:.1%} in the headline"
    return f"false {overall:.1%} overall, {elsewhere:.1%} elsewhere" + (coverage if value else "")


def swap_found(seed):
    """Accuracies of .84 and .76 that swap at one site, among three models at .80."""
    rng = np.random.default_rng(seed)
    truth = rng.integers(0, 2, SITES * 1000)
    accuracy = np.tile([0.84, 0.76, 0.8, 0.8, 0.8], (len(truth), 1))
    accuracy[:1000, :2] = 0.76, 0.84
    right = noise(rng, len(truth)) < ndtri(accuracy)
    found = evidence(truth, np.where(right, truth[:, None], 1 - truth[:, None]), "accuracy", seed)
    return any((r.a, r.b, r.b_better_at) == ("m0", "m1", ("s0",)) for r in found.reversals)


def unlike_models(seed, rows):
    """One AUC, from scores on other scales and with other spreads among the positives."""
    rng = np.random.default_rng(seed)
    truth = (rng.random(SITES * rows) < 0.1) * 1
    spread = np.array([0.5, 0.7, 1, 1.5, 2])
    errors = noise(rng, len(truth))
    positive = ndtri(AUC) * np.sqrt(1 + spread**2) + spread * errors
    scores = np.where(truth[:, None], positive, errors) * [1, 10, 0.1, 3, 1] + [0, 5, 0, -9, 1]
    return evidence(truth, scores, "auc", seed)


def unlike_classifiers(seed, metric, rows, sites=SITES):
    """An eager and a reluctant classifier with one value of the metric, at 15% positives."""
    rng = np.random.default_rng(seed)
    truth = rng.random((sites * rows, 1)) < 0.15
    recall = np.array([0.9, 0.05 if metric == "precision" else 0.3])
    false_alarms = {
        "precision": recall * 0.15 / 0.85,
        "f1": (4 * recall - 1) * 0.15 / 0.85,
        "balanced_accuracy": recall - 0.28,
    }[metric]
    calls = rng.random((len(truth), 2)) < np.where(truth, recall, false_alarms)
    return evidence(truth[:, 0] * 1, calls * 1, metric, seed, sites=sites)


def calibrated_models(seed, rows):
    """Both have no calibration error, but the second spreads over more bins."""
    rng = np.random.default_rng(seed)
    chance = rng.uniform(0.02, 0.9, SITES * rows)
    truth = (rng.random(len(chance)) < chance) * 1
    return evidence(truth, np.column_stack([np.full(len(chance), 0.46), chance]), "ece", seed)


def rare_events(seed, rows, chance):
    """Half of each case's chance, and half as much again, have the same Brier score."""
    rng = np.random.default_rng(seed)
    own = np.minimum(chance * rng.lognormal(-0.125, 0.5, SITES * rows), 0.6)
    truth = (rng.random(len(own)) < own) * 1
    return evidence(truth, np.outer(own, [0.5, 1.5]), "brier", seed)


def heavy_tails(seed, rows):
    """One mean squared error, from normal errors and from Student's with 5 degrees of freedom."""
    rng = np.random.default_rng(seed)
    truth, normal = rng.normal(size=(2, SITES * rows))
    errors = np.column_stack([normal, rng.standard_t(5, len(truth)) * np.sqrt(3 / 5)])
    return evidence(truth, truth[:, None] + errors, "mse", seed)


def alike_sites(seed):
    """Models of unequal skill, the same at every site: the mean tau, and its noise ceiling."""
    rng = np.random.default_rng(seed)
    truth = rng.integers(0, 2, SITES * 100)
    scores = np.outer(truth, np.linspace(0.8, 1.6, MODELS)) + noise(rng, len(truth))
    return tau_and_ceiling(evidence(truth, scores, "auc", seed))


def alike_small_sites(seed, metric, sites, rows, positives):
    """Two close models, on sites so small that they often tie."""
    rng = np.random.default_rng(seed)
    truth = (rng.random(sites * rows) < positives) * 1
    common = SHIFT * (truth - 0.5) + rng.normal(size=len(truth))
    scores = expit(common[:, None] + rng.normal(size=(len(truth), 2)) * [0.3, 0.6])
    return tau_and_ceiling(evidence(truth, scores, metric, seed, sites=sites))


def uneven_recalls(seed, rows, lead=0.0):
    """Pooled recalls of 0.7 + lead and 0.7, from sites that differ in prevalence and in recall."""
    rng = np.random.default_rng(seed)
    busy = np.arange(SITES * rows) < SITES * rows / 2
    truth = rng.random(len(busy)) < np.where(busy, 0.3, 0.1)
    recalls = np.where(busy[:, None], [0.8, 0.65], [0.4, 0.85]) + np.array([lead, 0])
    calls = rng.random(recalls.shape) < np.where(truth[:, None], recalls, 0.1)
    return evidence(truth * 1, calls * 1, "recall", seed)


def opposite_biases(seed, sites, bias):
    """A steady model without bias, and a noisy one whose bias changes sign from site to site."""
    rng = np.random.default_rng(seed)
    truth, sign = rng.normal(size=sites * 40), (-1) ** (np.arange(sites * 40) // 40)
    errors = rng.normal(size=(len(truth), 2)) * [1, 3] + np.outer(sign, [0, bias])
    return evidence(truth, truth[:, None] + errors, "bias", seed, sites=sites)


def shared_noise(seed):
    """Biases of 0.05 and -0.05, in errors that are nearly the same."""
    rng = np.random.default_rng(seed)
    truth, common = rng.normal(size=(2, SITES * 100))
    errors = common[:, None] + rng.normal(size=(len(truth), 2)) / 10 + [0.05, -0.05]
    return evidence(truth, truth[:, None] + errors, "bias", seed)


def in_the_headline(results, value=None):
    """How often the headline separates the pair and, given the true value, its coverage."""
    results = list(results)
    claims = np.mean([found.deciding[0].significant for found in results])
    held = np.mean([covered(found.headline_estimates, value or 0) for found in results])
    return f"separated {claims:.1%}" + f"; headline coverage {held:.1%}" * (value is not None)


def tau_and_ceiling(found):
    """The mean tau between sites, the ceiling, and whether the ceiling's range holds the tau."""
    taus, ceiling = tau_matrix(found.values[..., 0].T), found.noise_ceiling
    tau = observed_mean(taus[np.triu_indices(len(taus), 1)])
    return tau, ceiling.tau, ceiling.low - TIE <= tau <= ceiling.high + TIE


def agreement(results):
    return "mean tau {:.2f}; ceiling {:.2f}; within its range {:.1%}".format(*np.mean(results, 0))


def regression(seed, rows):
    rng = np.random.default_rng(seed)
    truth = rng.normal(size=SITES * rows)
    return evidence(truth, truth[:, None] + noise(rng, len(truth)), "mae", seed)


def run():
    seeds = range(RUNS)
    truths = {"accuracy": ndtr(SHIFT / 2), "auc": AUC}
    for metric, value in truths.items():
        for rows in (30, 300):
            for positives in (0.5, 0.1):
                yield Row(
                    f"Equal models, {metric}, {rows} rows a site, {positives:.0%} positives",
                    rates((equal_models(s, metric, rows, positives) for s in seeds), value),
                    "each ≤ 6%",
                )
    yield Row("Swap of .84 and .76", f"confirmed {np.mean([*map(swap_found, seeds)]):.1%}", "80%")
    for metric, rows, declared in [
        ("accuracy", 300, False),
        ("accuracy", 300, True),
        ("accuracy", 60, True),
        ("auc", 300, True),
    ]:
        yield Row(
            f"{rows // 5} clusters of 5 a site, {metric}, {'declared' if declared else 'ignored'}",
            rates((equal_models(s, metric, rows, 0.5, 5, declared) for s in seeds), truths[metric]),
            "95% coverage" if declared else "",
        )
    for rows in (30, 400):
        results = (unlike_models(s, rows) for s in seeds)
        yield Row(f"Equal AUC from unlike scores, {rows} rows, 10% positives", rates(results, AUC))
    for metric, rows in (("precision", 600), ("precision", 1500), ("f1", 60), ("f1", 150)):
        results = (unlike_classifiers(s, metric, rows) for s in seeds)
        yield Row(f"Equal {metric} from unlike classifiers, {rows} rows a site", rates(results))
    results = (unlike_classifiers(s, "balanced_accuracy", 30, 40) for s in seeds)
    yield Row("Equal balanced_accuracy from unlike classifiers, 40 sites of 30", rates(results))
    for rows in (10, 40):
        results = (regression(s, rows) for s in seeds)
        yield Row(f"Equal models, mae, {rows} rows a site", rates(results, np.sqrt(2 / np.pi)))
    several = ["auc", "f1", "brier"]
    results = (equal_models(s, several, 100, 0.4) for s in seeds)
    yield Row("Equal models, auc, f1 and brier together, 100 rows a site", rates(results))
    for rows in (30, 300):
        results = (calibrated_models(s, rows) for s in seeds)
        yield Row(f"Two calibrated models, ece, {rows} rows a site", rates(results))
    for rows, chance in ((30, 0.1), (100, 0.03), (700, 0.03), (2000, 0.03)):
        results = (rare_events(s, rows, chance) for s in seeds)
        yield Row(f"Equal brier, {rows} rows a site, {chance:.0%} positives", rates(results))
    for rows in (20, 300):
        results = (heavy_tails(s, rows) for s in seeds)
        yield Row(f"Equal mse, one model with heavy tails, {rows} rows a site", rates(results))
    yield Row("Sites that differ by noise alone", agreement([*map(alike_sites, seeds)]))
    for design in (
        ("auc", 100, 10, 0.1),
        ("auc", 20, 20, 0.3),
        ("accuracy", 40, 10, 0.5),
        ("accuracy", 8, 50, 0.5),
        ("brier", 20, 10, 0.5),
        ("mae", 20, 6, 0.5),
    ):
        yield Row(
            "Alike sites, {}, {} sites of {} rows, {:.0%} positives".format(*design),
            agreement([alike_small_sites(s, *design) for s in seeds]),
        )
    for rows, lead in ((15, 0), (100, 0), (100, 0.15)):
        results = (uneven_recalls(s, rows, lead) for s in seeds)
        yield Row(
            f"Pooled recall, lead {lead}, {rows} rows a site",
            in_the_headline(results, None if lead else 0.7),
        )
    for sites, bias in ((2, 0), (40, 0), (8, 1.0)):
        results = (opposite_biases(s, sites, bias) for s in seeds)
        yield Row(f"Bias of 0 and of ±{bias}, {sites} sites of 40", in_the_headline(results))
    yield Row("Biases of 0.05 and -0.05, in shared noise", rates(map(shared_noise, seeds)))
