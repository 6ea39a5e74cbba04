"""Comparisons of score tables beside pymcdm, SciPy, pandas and autorank."""

import subprocess
import sys
import tempfile
import warnings
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from pymcdm import methods, normalizations
from scipy.stats import kendalltau

import holdsup
from benchmarks.harness import DATA, Row, speedup, timed
from holdsup import mcda, rankings, robustness
from holdsup.cards import HIGHER, Card

AUTORANK = """
import sys, autorank, pandas
runs = pandas.read_csv(sys.argv[1])
runs["score"] = runs.score.fillna(runs.groupby("task").score.transform("min"))
table = runs.pivot_table(index="task", columns="framework", values="score")
autorank.autorank(table, force_mode="nonparametric").rankdf.meanrank.to_json(sys.argv[2])
"""


def concordance():
    cube = np.random.default_rng(0).random((50, 200, 5))
    weighted_sum = methods.WSM(normalizations.minmax_normalization)

    def peer():
        orders = [
            weighted_sum(matrix, np.full(5, 0.2), np.ones(5), validation=False)
            for matrix in cube.swapaxes(0, 1)
        ]
        return [kendalltau(a, b).statistic for a, b in combinations(orders, 2)]

    ours, report = timed(lambda: mcda.dataset_concordance(cube, [HIGHER] * 5), 20)
    theirs, taus = timed(peer, 2)
    np.testing.assert_allclose(report.tau_matrix[np.triu_indices(200, 1)], taus, atol=1e-12)
    case = "Concordance, 50 methods × 200 datasets × 5 metrics, against pymcdm and SciPy"
    return Row(case, speedup(ours, theirs), "300×")


def tau():
    ranks = rankings.dense_ranks(np.random.default_rng(0).random((1000, 100)).round(2))
    ours, found = timed(lambda: rankings.tau_matrix(ranks))
    theirs, expected = timed(lambda: pd.DataFrame(ranks.T).corr("kendall"), 1)
    np.testing.assert_allclose(found, expected, atol=1e-12)
    case = "Tau matrix, 1,000 datasets × 100 methods, against pandas"
    return Row(case, speedup(ours, theirs), "20×")


def smaa():
    matrix = np.random.default_rng(0).random((50, 10))
    cards = [Card(f"metric {i}", HIGHER) for i in range(10)]
    scores = holdsup.Scores.from_array(matrix[:, None], cards)
    topsis = methods.TOPSIS(normalizations.minmax_normalization)

    def peer():
        counts = np.zeros((50, 50))
        for weights in np.random.default_rng(0).dirichlet(np.ones(10), 10_000):
            merits = topsis(matrix, weights, np.ones(10), validation=False)
            counts[np.argsort(-merits), np.arange(50)] += 1
        return counts / 10_000

    recipe = mcda.Recipe(aggregation="topsis")
    ours, found = timed(lambda: robustness.smaa(mcda.Standings(scores, recipe), n_draws=10_000), 20)
    theirs, expected = timed(peer)
    np.testing.assert_allclose(found.to_frame().loc[list(scores.methods)], expected, atol=1e-12)
    case = "SMAA with TOPSIS, 50 methods × 10 metrics × 10,000 weights, against pymcdm"
    return Row(case, speedup(ours, theirs), "100×")


def whole_processes(path):
    def python(*arguments):
        command = [sys.executable, *map(str, arguments)]
        return timed(lambda: subprocess.run(command, check=True, capture_output=True), 5)[0]

    with tempfile.TemporaryDirectory() as folder:
        saved, theirs, page = (Path(folder, name) for name in ("a.json", "b.json", "c.html"))
        rank = ("-m", "holdsup", "rank", path, "--metric", "score:higher", "--json", saved)
        peer = python("-c", AUTORANK, path, theirs)
        times = python(*rank, "--quick"), python(*rank, "--report", page)
        found = holdsup.load(saved).to_frame().set_index("method").mean_rank
        expected = pd.read_json(theirs, typ="series")[found.index]
    # Cells whose folds all failed lose ties here, and share them there.
    np.testing.assert_allclose(found, expected, atol=0.05)
    for how, seconds, limit in zip(("--quick --json", "--report"), times, (1, 4), strict=True):
        yield Row(
            f"`rank {how}` on the AutoML benchmark, as a share of an autorank script's time",
            f"{seconds / peer:.2f} ({seconds:.2f} s against {peer:.2f} s)",
            f"at most {limit}",
        )


def run():
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        yield from (concordance(), tau(), smaa())
    if (path := DATA / "amlb/all_results.csv").exists():
        yield from whole_processes(path)
    else:
        yield Row("Whole processes against autorank", "skipped: set HOLDSUP_DATA")
