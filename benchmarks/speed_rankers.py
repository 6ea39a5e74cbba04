"""Consensus against choix, the tree against scikit-lr, and growth up to 100,000 rows.

scikit-lr 0.3.0 needs Python 3.13, so SKLR_PYTHON names an interpreter that has it.
"""

import itertools
import json
import os
import subprocess
import sys
from functools import partial

import choix
import numpy as np

from benchmarks.accuracy_rankers import NO_DATA, SETS, load
from benchmarks.harness import Row, speedup, timed
from benchmarks.simulate_tree import METHODS, benchmark
from holdsup import learn, rankings as rk

PEER_TREE = """
import json, sys, timeit
import numpy as np
from sklr.tree import DecisionTreeLabelRanker
X, y = map(np.array, json.load(sys.stdin))
tree = DecisionTreeLabelRanker(random_state=0)
seconds = min(timeit.repeat(lambda: tree.fit(X, y), number=1, repeat=3))
json.dump([seconds, tree.predict(X).tolist()], sys.stdout)
"""

# In a process of its own, since the trees' memory is hidden from tracemalloc. Linux only.
GROWTH = """
import json, sys, time
import numpy as np
from holdsup import learn, rankings
ranker, rows = getattr(learn, sys.argv[1])(), int(sys.argv[2])
rng = np.random.default_rng(0)
X = rng.normal(size=(rows, 5))
y = rankings.dense_ranks(X @ rng.normal(size=(5, 5)) + rng.normal(size=(rows, 5)))
def resident_peak():
    with open("/proc/self/status") as status:
        return next(int(line.split()[1]) for line in status if line.startswith("VmHWM"))
before, start = resident_peak(), time.process_time()
ranker.fit(X, y).predict(X)
json.dump([time.process_time() - start, (resident_peak() - before) / 1024], sys.stdout)
"""


def consensus():
    rng = np.random.default_rng(0)
    y = rk.dense_ranks(np.linspace(1, -1, 15) + rng.gumbel(size=(1_000, 15)))
    orders = np.argsort(y).tolist()
    pairs = [pair for order in orders for pair in itertools.combinations(order, 2)]
    for name, ours, theirs in [
        ("Bradley-Terry", rk.bradley_terry, partial(choix.ilsr_pairwise, 15, pairs)),
        ("Plackett-Luce", rk.plackett_luce, partial(choix.ilsr_rankings, 15, orders)),
    ]:
        (seconds, fit), (peer, expected) = timed(partial(ours, y)), timed(theirs)
        np.testing.assert_allclose(fit.scores, expected, atol=1e-6)
        yield Row(f"{name}, 1,000 rankings of 15, against choix", speedup(seconds, peer))
    for labels in (15, 20, 1_000):
        y = rk.dense_ranks(rng.normal(size=(30, labels)))
        seconds, _ = timed(partial(rk.kemeny, y))
        yield Row(f"Kemeny, 30 random rankings of {labels:,}", f"{seconds * 1000:,.0f} ms")


def tree_against_peer():
    case = "Tree on segment, against scikit-lr"
    if not SETS.is_dir():
        return NO_DATA
    if "SKLR_PYTHON" not in os.environ:
        return Row(case, "not run: set SKLR_PYTHON to a Python 3.13 with scikit-lr 0.3.0", "≥ 1×")
    X, y = load("complete/segment")
    command, data = [os.environ["SKLR_PYTHON"], "-c", PEER_TREE], [X.tolist(), y.tolist()]
    peer, expected = json.loads(subprocess.check_output(command, input=json.dumps(data), text=True))
    seconds, tree = timed(lambda: learn.DecisionTreeLabelRanker(random_state=0).fit(X, y))
    np.testing.assert_array_equal(tree.predict(X), expected)
    return Row(case, speedup(seconds, peer), "≥ 1×")


def growth(name):
    (seconds, memory), (more_seconds, more_memory) = (
        json.loads(subprocess.check_output([sys.executable, "-c", GROWTH, name, rows]))
        for rows in ("10000", "100000")
    )
    return Row(
        f"{name}, fit and predict, 10,000 → 100,000 rows",
        f"{seconds:.2g} → {more_seconds:.3g} s; {memory:.0f} → {more_memory:.0f} MB",
        "about 10×",
    )


def run():
    yield from consensus()
    yield tree_against_peer()
    for kind in ("DecisionTree", "KNeighbors", "RandomForest"):
        yield growth(f"{kind}LabelRanker")
    for datasets in (128, 1_280):
        y, features = benchmark(0, datasets, "reversal")
        seconds, _ = timed(partial(learn.explain_rankings, y, METHODS, features.datasets, features))
        yield Row(f"Tree and held-out test, {datasets:,} datasets", f"{seconds:.2g} s")
