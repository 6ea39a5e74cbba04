"""Level and power of the three questions, in both scopes, beside the usual procedures."""

from functools import partial

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.special import expit, ndtr, ndtri

import holdsup
from benchmarks import peers
from benchmarks.harness import DATA, Row
from holdsup.cards import HIGHER, Card

RUNS = 2_000
SCORE = Card("score", HIGHER, range=(-1000, 1000))
NULLS = {
    "equal": (np.zeros(5), np.ones(5), False),
    "three equal, two far behind": (np.array([0, 0, 0, -3, -3.0]), np.ones(5), False),
    "skewed": (np.zeros(5), np.ones(5), True),
    "unequal spreads, two far behind": (
        np.array([0, 0, 0, -6, -6.0]),
        np.array([0.2, 1, 3, 3, 0.2]),
        False,
    ),
}


def noise(rng, shape, skewed):
    return rng.exponential(size=shape) - 1 if skewed else rng.normal(size=shape)


def names(size):
    return [f"m{m:02}" for m in range(size)]


def ranked(values, card=SCORE, **more):
    scores = holdsup.Scores.from_array(values, [card], methods=names(len(values)), **more)
    return holdsup.compare(scores, quick=True)


def resampled(frame, rng, **options):
    seed = int(rng.integers(2**31))
    return holdsup.compare_predictions(
        frame, predictions="m*", n_draws=1_000, seed=seed, quick=True, n_jobs=1, **options
    )


def over_datasets(rng, means, spreads, skewed, datasets=12, absent=0.0):
    values = means[:, None] + spreads[:, None] * noise(rng, (len(means), datasets), skewed)
    values[rng.random(values.shape) < absent] = np.nan
    others = {"Wilcoxon-Holm": peers.wilcoxon_holm(values)}
    return ranked(values), others | ({} if absent else {"Nemenyi": peers.nemenyi(values)})


def over_seeds(rng, means, spreads, skewed, seeds=5, datasets=3, absent=0.0):
    shape = (len(means), datasets, seeds)
    runs = means[:, None, None] + spreads[:, None, None] * noise(rng, shape, skewed)
    runs[..., 1:][rng.random(shape)[..., 1:] < absent] = np.nan
    peer = {"rliable": peers.stratified_bootstrap(runs, rng)} if len(means) == 2 else {}
    return ranked(runs[:, :, None]), peer


def over_folds(rng, means, spreads, skewed, folds=10):
    """The folds' errors correlate at 1 / folds, as the correction assumes."""
    shape = (len(means), 3, folds)
    errors = noise(rng, shape, skewed) + noise(rng, (*shape[:2], 1), False) / np.sqrt(folds - 1)
    runs = means[:, None, None] + spreads[:, None, None] * errors + rng.normal(size=shape[1:])
    return ranked(runs[:, :, None], folds=folds), {}


def over_rows(rng, means, spreads, skewed, sites=4, rows=100, absent=0.0):
    """Each row's score."""
    values = means[:, None] + spreads[:, None] * noise(rng, (len(means), sites * rows), skewed)
    values[rng.random(values.shape) < absent] = np.nan
    frame = pd.DataFrame(values.T, columns=names(len(means))).assign(
        site=np.arange(sites * rows) % sites
    )
    return resampled(frame, rng, site="site", metrics="score:higher"), {}


def by_auc(rng, aucs, sites=8, rows=100):
    """The models' errors correlate at 0.5."""
    truth = rng.integers(0, 2, sites * rows)
    errors = (rng.normal(size=(len(aucs), len(truth))) + rng.normal(size=len(truth))) / np.sqrt(2)
    scores = expit(np.sqrt(2) * ndtri(aucs)[:, None] * truth + errors)
    frame = pd.DataFrame(scores.T, columns=names(len(aucs))).assign(
        y=truth, site=np.arange(len(truth)) % sites
    )
    return resampled(frame, rng, truth="y", site="site"), {
        "DeLong-Holm": peers.delong_holm(truth, scores)
    }


def by_questions(rng, accuracies, questions=500):
    ease = (rng.normal(size=(len(accuracies), questions)) + rng.normal(size=questions)) / np.sqrt(2)
    correct = (ndtr(ease) < accuracies[:, None]) * 1
    frame = pd.DataFrame(correct.T, columns=names(len(accuracies)))
    return resampled(frame, rng, metrics="accuracy:higher"), {
        "McNemar-Holm": peers.mcnemar_holm(correct)
    }


def from_aeon(rng, tables, seeds):
    datasets = rng.choice(tables.shape[1], 3, replace=False)
    runs = tables[:, datasets][..., rng.choice(30, seeds, replace=False)]
    return ranked(runs[:, :, None]), {"rliable": peers.stratified_bootstrap(runs, rng)}


def outcome(make, truth, seed):
    """`truth` is each method's true merit, and the first is a best one."""
    result, others = make(np.random.default_rng(seed))
    true, verdict = dict(zip(names(len(truth)), truth, strict=True)), result.verdict
    local = [
        r for r in (result.local.differences if result.local else ()) if r.site and r.significant
    ]
    claims = [pair for pair in result.pairs if pair.significant]

    def is_false(claim):
        return true[claim.better] <= true[claim.b if claim.better == claim.a else claim.a]

    places = {
        m: 1 + sum(other > own or (other == own and n < m) for n, other in true.items())
        for m, own in true.items()
    }
    found = {
        "best ruled out": "m00" not in verdict.could_be_best,
        "false winner": verdict.winner is not None and (truth >= true[verdict.winner]).sum() > 1,
        "false pair": any(map(is_false, claims)),
        "false exception": any(map(is_false, local)),
    }
    found["any"] = any(found.values())
    found |= {
        "ranks covered": all(
            r.rank_set[0] <= places[r.method] <= r.rank_set[1] for r in result.ranking
        ),
        "winner": verdict.winner == "m00",
        "could be best": len(verdict.could_be_best),
        "pairs": sum(not is_false(pair) for pair in claims),
    }
    ahead = truth[:, None] > truth
    for name, beats in others.items():
        found |= {
            f"{name}: false pair": (beats & ~ahead).any(),
            f"{name}: winner": beats[0, 1:].all(),
            f"{name}: could be best": (~beats.any(axis=0)).sum(),
            f"{name}: pairs": (beats & ahead).sum(),
        }
    return found


LEVEL = ("best ruled out", "false winner", "false pair", "false exception", "any", "ranks covered")
POWER = ("winner", "could be best", "pairs")


def row(case, make, truth, shown=LEVEL, target="each ≤ 6%", runs=RUNS):
    found = Parallel(-1, batch_size=50)(delayed(outcome)(make, truth, seed) for seed in range(runs))
    means = pd.DataFrame(found).mean()
    figures = (
        f"{name} {value:.1f}"
        if name.endswith(("could be best", "pairs"))
        else f"{name} {value:.1%}"
        for name, value in means.items()
        if name.rpartition(": ")[2] in shown
    )
    return Row(case, "; ".join(figures), target)


def levels():
    kinds = {
        "12 datasets": over_datasets,
        "3 datasets × 5 seeds": over_seeds,
        "3 datasets × 10 folds": over_folds,
        "4 sites × 100 rows": over_rows,
    }
    for kind, make in kinds.items():
        for null, (means, spreads, skewed) in NULLS.items():
            yield row(
                f"{kind}, {null}", partial(make, means=means, spreads=spreads, skewed=skewed), means
            )
        if make is not over_folds:
            means, spreads, _ = NULLS["three equal, two far behind"]
            ragged = partial(
                make,
                means=means,
                spreads=spreads,
                skewed=False,
                absent=0.02 if make is over_rows else 0.2,
            )
            yield row(f"{kind}, ragged", ragged, means)
    two = {"means": np.zeros(2), "spreads": np.array([1, 2.0]), "skewed": False}
    for seeds in 3, 5, 10:
        yield row(
            f"Two methods, 3 datasets × {seeds} seeds",
            partial(over_seeds, **two, seeds=seeds),
            np.zeros(2),
        )
    yield row("AUC, five equal models", partial(by_auc, aucs=np.full(5, 0.8)), np.zeros(5))
    yield row(
        "Five equal models, 200 questions",
        partial(by_questions, accuracies=np.full(5, 0.8), questions=200),
        np.zeros(5),
    )


def powers():
    def spaced(means, datasets):
        return partial(
            over_datasets, means=means, spreads=np.ones(len(means)), skewed=False, datasets=datasets
        ), means

    yield row(
        "Five methods 0.8 sd apart, 12 datasets",
        *spaced(-0.8 * np.arange(5), 12),
        POWER,
        "winner 40%",
    )
    yield row("The same, 7 datasets", *spaced(-0.8 * np.arange(5), 7), POWER, "could be best 2.6")
    yield row(
        "One of ten ahead by 1.2 sd, 12 datasets",
        *spaced(np.r_[1.2, np.zeros(9)], 12),
        POWER,
        "winner 26%",
    )
    aucs = np.r_[0.84, np.full(4, 0.8)]
    yield row(
        "AUC .84 against four of .80, 8 sites × 100",
        partial(by_auc, aucs=aucs),
        aucs,
        POWER,
        "42% of 4 pairs",
        1_000,
    )
    accuracies = np.linspace(0.8, 0.5, 60)
    made = partial(by_questions, accuracies=accuracies)
    yield row("60 models from .8 to .5, 500 questions", made, accuracies, POWER, "", 50)
    files = [DATA / "aeon" / f"{name}_accuracy.csv" for name in ("HC2", "FreshPRINCE")]
    if all(file.exists() for file in files):
        first, second = (pd.read_csv(file, index_col=0) for file in files)
        tables = np.array(first.align(second, join="inner"))
        for seeds, aim in (3, 50), (5, 63), (10, 75):
            made = partial(from_aeon, tables=tables, seeds=seeds)
            found = Parallel(-1, batch_size=50)(
                delayed(_told_apart)(made, seed) for seed in range(RUNS)
            )
            ours, theirs = np.mean(found, axis=0)
            yield Row(
                f"HC2 and FreshPRINCE, 3 datasets × {seeds}",
                f"told apart {ours:.1%}; rliable {theirs:.1%}",
                f"{aim}%",
            )


def _told_apart(make, seed):
    result, others = make(np.random.default_rng(seed))
    return result.pairs[0].significant, others["rliable"].any()


def run():
    yield from powers()
    yield from levels()
