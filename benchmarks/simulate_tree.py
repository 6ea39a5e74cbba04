"""Error rates of the Bradley-Terry tree, of the held-out test, and of the worths' intervals."""

import numpy as np

from benchmarks.harness import Row
from holdsup import rankings as rk
from holdsup.learn import Feature, Features, bradley_terry_tree, explain_rankings

METHODS = tuple("ABCDEF")
WORTHS = np.linspace(1, -1, len(METHODS))


def benchmark(seed, datasets, truth):
    """Plackett-Luce rankings and five features, of which only `size` or `kind` can matter."""
    rng = np.random.default_rng(seed)
    size, kind = rng.lognormal(7, 2, datasets), rng.integers(0, 4, datasets)
    columns = (
        Feature("size", size),
        Feature("kind", kind.astype(float), ("audio", "image", "table", "text")),
        Feature("noise", rng.normal(size=datasets)),
        Feature("classes", rng.integers(2, 8, datasets).astype(float)),
        Feature("balanced", rng.integers(0, 2, datasets).astype(float), ("no", "yes")),
    )
    large = (size > np.median(size))[:, None]
    means = {
        "equal methods": 0,
        "two equal methods": np.array([0, 0, *[np.nan] * 4]),
        "reversal": np.where(large, -WORTHS, WORTHS),
        "reversal by category": np.where(kind[:, None] % 2, -WORTHS, WORTHS),
        "top two swap": np.where(large, [1, 3, 0, -1, -2, -3], [3, 1, 0, -1, -2, -3]),
        "same order, wider gaps": np.where(large, 4 * WORTHS, WORTHS),
    }.get(truth, WORTHS)
    scores = means + rng.gumbel(size=(datasets, len(METHODS)))
    if truth == "ties and gaps":
        scores = np.where(rng.random(scores.shape) < 0.3, np.nan, scores.round())
    if truth == "two run on small datasets only":
        scores[size > np.quantile(size, 0.25), 1:3] = np.nan
    return rk.dense_ranks(scores), Features(tuple(map(str, range(datasets))), columns)


def first_splits(datasets, truth, runs):
    """The feature on which each run's tree splits first, or None."""
    tables = (benchmark(seed, datasets, truth) for seed in range(runs))
    trees = (
        bradley_terry_tree(y, METHODS, features, seed=seed, max_depth=1)
        for seed, (y, features) in enumerate(tables)
    )
    return [tree.nodes[0].split and tree.nodes[0].split.feature for tree in trees]


def share_helping(datasets, truth, runs):
    tables = (benchmark(seed, datasets, truth) for seed in range(runs))
    return np.mean(
        [
            explain_rankings(y, METHODS, features.datasets, features, seed=seed).prediction.helps
            for seed, (y, features) in enumerate(tables)
        ]
    )


def coverage(model, datasets, runs):
    tables = (benchmark(seed, datasets, "one order")[0] for seed in range(runs))
    low, high = np.stack([model(y).interval() for y in tables], axis=1)
    return np.mean((low <= WORTHS) & (high >= WORTHS))


def run():
    for model in (rk.bradley_terry, rk.plackett_luce):
        for datasets in (3, 5, 10, 40):
            covered = coverage(model, datasets, 1_000)
            yield Row(f"{model.__name__} covers, {datasets} datasets", f"{covered:.1%}", "95%")
    noise = [
        (12, "one order"),
        (40, "one order"),
        (128, "one order"),
        (40, "equal methods"),
        (40, "two equal methods"),
        (40, "ties and gaps"),
        (40, "two run on small datasets only"),
    ]
    signal = [
        (20, "reversal"),
        (40, "reversal"),
        (40, "reversal by category"),
        (40, "top two swap"),
    ]
    for datasets, truth in noise:
        split = np.mean([name is not None for name in first_splits(datasets, truth, 1_000)])
        yield Row(f"Tree splits: {truth}, {datasets} datasets", f"{split:.1%}", "≤ 7%")
    for datasets, truth in signal:
        planted = "kind" if "category" in truth else "size"
        found = np.mean([name == planted for name in first_splits(datasets, truth, 300)])
        target = "≥ 90%" if datasets == 40 and "reversal" in truth else ""
        yield Row(f"Tree finds: {truth}, {datasets} datasets", f"{found:.1%}", target)
    for datasets, truth in [*noise, (40, "same order, wider gaps")]:
        helps = share_helping(datasets, truth, 100)
        yield Row(f"Features help: {truth}, {datasets} datasets", f"{helps:.0%}", "≤ 5%")
    for datasets, truth in signal:
        helps = share_helping(datasets, truth, 50)
        yield Row(f"Features help: {truth}, {datasets} datasets", f"{helps:.0%}")
