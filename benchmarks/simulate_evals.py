"""Level and power of the claims from questions and from votes, and the leaderboard's intervals."""

from functools import partial

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.special import expit, ndtr, ndtri
from scipy.stats import trim_mean

import holdsup
from benchmarks import peers
from benchmarks.harness import Row
from benchmarks.simulate_claims import SCORE, names, ranked

RUNS = 2_000


def questions(rng, accuracies, size=30, attempts=1, tasks=1, groups=None, erratic=False):
    """Questions differ in ease, and each suits some models. A model's mean is its accuracy.

    `groups` are the sizes of clusters that suit models as a whole. If `erratic`, the first model
    always fails a few questions, and the others now and then fail any.
    """
    models, size = len(accuracies), sum(groups) if groups else size * tasks
    group = np.repeat(np.arange(len(groups)), groups) if groups else np.arange(size)
    own = rng.normal(size=(models, size))
    if groups:
        own = (own + rng.normal(size=(models, len(groups)))[:, group]) / np.sqrt(2)
    level = ndtri(accuracies)[:, None] * np.sqrt(3) + rng.normal(size=size) + own
    chance = ndtr(level)
    if erratic:
        chance = np.broadcast_to(np.array(accuracies)[:, None], chance.shape).copy()
        chance[0] = rng.random(size) < accuracies[0]
    right = (rng.random((attempts, models, size)) < chance) * 1
    attempt, model, item = np.indices(right.shape).reshape(3, -1)
    frame = pd.DataFrame(
        {"model": np.array(names(models))[model], "item": item, "attempt": attempt}
        | {"score": right.ravel()}
        | ({"task": item % tasks} if tasks > 1 else {})
        | ({"cluster": group[item]} if groups else {})
    )
    result = holdsup.compare_evals(frame, quick=True, seed=int(rng.integers(2**31)))
    return result, np.array(accuracies), peers.paired_t_holm(right.mean(axis=0))


def votes(rng, ratings, size=300, prompts=None, voters=0, ties=0.2, first=0.0, spread=0.5):
    """`prompts` are their shares of the votes. Each prompt and voter has its likings, of this
    `spread`. If being `first` is worth something, the first model is shown first more often."""
    models = len(ratings)
    a = rng.integers(models, size=size)
    b = (a + rng.integers(1, models, size)) % models
    if first:
        turn = (b == 0) & (rng.random(size) < 0.7)
        a, b = np.where(turn, b, a), np.where(turn, a, b)
    gap, groups = np.array(ratings)[a] - np.array(ratings)[b] + first, {}
    for name, shares in ("prompt", prompts), ("voter", [1] * voters):
        if shares:
            group = groups[name] = rng.choice(len(shares), size, p=np.divide(shares, sum(shares)))
            liking = spread * rng.normal(size=(len(shares), models))
            gap += liking[group, a] - liking[group, b]
    won = np.where(rng.random(size) < expit(gap), "left", "right")
    frame = pd.DataFrame(
        {"left": np.array(names(models))[a], "right": np.array(names(models))[b], **groups}
        | {"winner": np.where(rng.random(size) < ties, "tie", won)}
    )
    compare = partial(holdsup.compare_battles, frame, quick=True, seed=int(rng.integers(2**31)))
    result, order = compare(), {name: at for at, name in enumerate(names(models))}
    usual = np.zeros((models, models), dtype=bool)
    for pair in compare(cluster="none").pairs if groups else ():
        if pair.better:
            usual[order[pair.better], order[pair.a] + order[pair.b] - order[pair.better]] = True
    return result, np.array(ratings), usual if groups else None


def marks(rng, tasks, size):
    """Marks out of 10. The first model is better but for one question in ten, which it fails."""
    steady = 8.2 + 0.5 * rng.normal(size=tasks * size)
    brittle = np.where(rng.random(len(steady)) < 0.1, 1, 9 + 0.5 * rng.normal(size=len(steady)))
    item = np.arange(len(steady))
    frame = pd.DataFrame({"item": item, "task": item // size, "m00": brittle, "m01": steady})
    result = holdsup.compare_evals(frame, metrics="mark:higher", cluster="none", quick=True)
    return result, np.zeros(2), peers.paired_t_holm(np.array([brittle, steady]))


def faults(make, seed):
    """Best ruled out, false winner, false pair, false exception, the usual test's
    false pair; and the true winner named, and the share of true pairs that each finds."""
    result, truth, usual = make(np.random.default_rng(seed))
    true = dict(zip(names(len(truth)), truth, strict=True))
    best = [name for name in true if true[name] == truth.max()]
    claims = [
        (true[p.better], true[p.a] + true[p.b] - true[p.better]) for p in result.pairs if p.better
    ]
    local = [d for d in result.evidence.differences if d.significant and d.site is not None]
    winner, ahead = result.verdict.winner, truth[:, None] > truth
    return (
        best[0] not in result.verdict.could_be_best,
        winner is not None and best != [winner],
        any(a <= b + 1e-9 for a, b in claims),
        any(true[d.better] <= true[d.rival_of(d.better)] for d in local),
        np.nan if usual is None else (usual & ~ahead).any(),
        best == [winner],
        sum(a > b + 1e-9 for a, b in claims) / max(ahead.sum(), 1),
        np.nan if usual is None else (usual & ahead).sum() / max(ahead.sum(), 1),
    )


def rates(make, runs):
    found = np.mean(Parallel(-1)(delayed(faults)(make, seed) for seed in range(runs)), axis=0)
    return ["–" if np.isnan(rate) else f"{rate:.1%}" for rate in found]


UNEQUAL = [231, 75, 44, 34, 32, 22, 22, 19, 10, 8, 2, 1]
NULLS = {
    "30 questions, 2 models at 0.5": partial(questions, accuracies=[0.5] * 2),
    "30 questions, 5 models at 0.5": partial(questions, accuracies=[0.5] * 5),
    "30 questions, 5 models at 0.97": partial(questions, accuracies=[0.97] * 5),
    "200 questions, 2 models at 0.02": partial(questions, accuracies=[0.02] * 2, size=200),
    "500 questions, 20 models at 0.7": partial(questions, accuracies=[0.7] * 20, size=500),
    "30 questions × 10 attempts, 2 models at 0.6": partial(
        questions, accuracies=[0.6] * 2, attempts=10
    ),
    "100 questions × 5 attempts, three equal and two behind": partial(
        questions, accuracies=[0.7] * 3 + [0.3] * 2, size=100, attempts=5
    ),
    "100 questions × 10 attempts at 0.95, one steady and one erratic": partial(
        questions, accuracies=[0.95] * 2, size=100, attempts=10, erratic=True
    ),
    "8 tasks × 30 questions, 5 models": partial(questions, accuracies=[0.6] * 5, tasks=8),
    "Marks with rare failures, 8 tasks × 20 questions": partial(marks, tasks=8, size=20),
    "Marks with rare failures, one task of 30": partial(marks, tasks=1, size=30),
    "13 groups of 20 questions, 2 models": partial(
        questions, accuracies=[0.6] * 2, groups=[20] * 13
    ),
    "12 groups of 1 to 231 questions, 2 models": partial(
        questions, accuracies=[0.6] * 2, groups=UNEQUAL
    ),
    "12 groups of 1 to 231 questions, 5 models": partial(
        questions, accuracies=[0.6] * 5, groups=UNEQUAL
    ),
    "30 votes, 2 models": partial(votes, ratings=[0.0] * 2, size=30),
    "60 votes, 5 models": partial(votes, ratings=[0.0] * 5, size=60),
    "3,000 votes, 20 models": partial(votes, ratings=[0.0] * 20, size=3_000),
    "13 prompts, 2 models": partial(votes, ratings=[0.0] * 2, size=600, prompts=[1] * 13),
    "13 prompts, 20 models": partial(votes, ratings=[0.0] * 20, size=5_000, prompts=[1] * 13),
    "13 prompts, one with half the votes, 2 models": partial(
        votes, ratings=[0.0] * 2, size=600, prompts=[12] + [1] * 12
    ),
    "13 prompts, one with half the votes, three equal and two behind": partial(
        votes, ratings=[0.0] * 3 + [-1.5] * 2, size=2_000, prompts=[12] + [1] * 12
    ),
    "13 prompts and 20 voters, 5 models": partial(
        votes, ratings=[0.0] * 5, size=2_000, prompts=[1] * 13, voters=20
    ),
    "2,000 votes, the first shown has the edge": partial(
        votes, ratings=[0.0] * 5, size=2_000, first=0.5
    ),
}
LEADS = {
    "30 questions, 0.8 against 0.5": partial(questions, accuracies=[0.8, 0.5]),
    "200 questions, 0.75 against 0.65": partial(questions, accuracies=[0.75, 0.65], size=200),
    "30 questions × 10 attempts, 0.7 against 0.5": partial(
        questions, accuracies=[0.7, 0.5], attempts=10
    ),
    "500 questions, 20 models from 0.8 to 0.4": partial(
        questions, accuracies=np.linspace(0.8, 0.4, 20), size=500
    ),
    "30 votes, 240 Elo apart": partial(votes, ratings=[1.38, 0], size=30),
    "13 prompts, five models 87 Elo apart": partial(
        votes, ratings=np.arange(5) / -2, size=2_000, prompts=[1] * 13
    ),
}


def iqm_covers(seed, seeds, skewed):
    level, spread = np.linspace(100, 900, 18)[:, None], np.resize([20, 60, 150], (18, 1))

    def runs(rng, size):
        noise = 1 - rng.exponential(size=(18, size)) if skewed else rng.normal(size=(18, size))
        return level + spread * noise

    rng, truth = (
        np.random.default_rng(seed),
        trim_mean(runs(np.random.default_rng(0), 20_000), 0.25, None),
    )
    values = np.stack([runs(rng, seeds) for _ in range(2)])[:, :, None]
    line = next(
        r
        for r in ranked(values, holdsup.cards.Card("r", SCORE.polarity)).ranking
        if r.method == "m00"
    )
    return line.iqm_low <= truth <= line.iqm_high


def elo_covers(seed, datasets):
    # With Gumbel noise, Bradley-Terry is the true model.
    worths = np.arange(6) / 2
    values = worths[:, None] + np.random.default_rng(seed).gumbel(size=(6, datasets))
    scores = holdsup.Scores.from_array(values, [SCORE], methods=names(6))
    line = next(
        r for r in holdsup.compare(scores, anchor="m01", quick=True).ranking if r.method == "m04"
    )
    return line.elo_low <= 1000 + 1.5 * 400 / np.log(10) <= line.elo_high


def run(runs=RUNS):
    for name, make in NULLS.items():
        out, winner, pair, local, usual, *_ = rates(make, runs)
        told = f"best out {out}; winner {winner}; pair {pair}; exception {local}; usual {usual}"
        yield Row(name, told, "≤ 6%")
    for name, make in LEADS.items():
        *_, winner, pairs, usual = rates(make, runs // 2)
        yield Row(name, f"winner named {winner}; pairs found {pairs}; usual {usual}")
    coverage = {
        "IQM, 3 seeds": partial(iqm_covers, seeds=3, skewed=False),
        "IQM, 5 seeds": partial(iqm_covers, seeds=5, skewed=False),
        "IQM, 5 skewed seeds": partial(iqm_covers, seeds=5, skewed=True),
        "Elo, 8 datasets": partial(elo_covers, datasets=8),
        "Elo, 50 datasets": partial(elo_covers, datasets=50),
    }
    for name, covers in coverage.items():
        covered = np.mean(Parallel(-1)(delayed(covers)(seed) for seed in range(1, runs + 1)))
        yield Row(name, f"interval covers {covered:.1%}", "≥ 94%")
