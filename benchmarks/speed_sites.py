"""The paired bootstrap against rapidstats, fairlearn and a scikit-learn loop, and how it grows."""

import json
import os
import subprocess
import sys
import tempfile
import time
from functools import partial

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import holdsup
from benchmarks.harness import Row, speedup, timed

SITES, DRAWS = 20, 1_000
SAMPLERS = "multinomial", "poisson"


def frame_of(rows, models):
    rng = np.random.default_rng(0)
    truth = (rng.random(rows) < 0.3).astype(np.int8)
    frame = pd.DataFrame({"truth": truth, "site": rng.integers(0, SITES, rows, np.int8)})
    for m in range(models):
        frame[f"m{m}"] = 1 / (1 + np.exp(0.6 - (1.2 - 0.05 * m) * truth - rng.normal(size=rows)))
    return frame


def ours(frame, n_jobs=1):
    """Everything from the frame on: checks, sorting, draws, intervals, curves and the verdict."""
    return holdsup.compare_predictions(
        frame,
        truth="truth",
        site="site",
        predictions="m*",
        n_draws=DRAWS,
        n_jobs=n_jobs,
        quick=True,
    ).evidence


def with_fairlearn(frame, n_boot):
    from fairlearn.metrics import MetricFrame
    from sklearn.metrics import roc_auc_score

    return MetricFrame(
        metrics=roc_auc_score,
        y_true=frame["truth"],
        y_pred=frame["m0"],
        sensitive_features=frame["site"],
        n_boot=n_boot,
        ci_quantiles=[0.025, 0.975] if n_boot else None,
        random_state=0,
    )


def with_a_loop(frame, n_draws):
    """The point estimates, after as many draws."""
    from sklearn.metrics import roc_auc_score

    rng = np.random.default_rng(0)
    truth, scores = frame["truth"].to_numpy(), frame["m0"].to_numpy()
    sites = [np.flatnonzero(frame["site"] == site) for site in range(SITES)]
    for draw in range(n_draws):
        drawn = sites if draw == n_draws - 1 else [rng.choice(rows, len(rows)) for rows in sites]
        values = [roc_auc_score(truth[r], scores[r]) for r in (np.concatenate(drawn), *drawn)]
    return values


def in_a_new_process(rows, models, n_jobs, cache):
    command = [sys.executable, "-m", __spec__.name, str(rows), str(models), str(n_jobs)]
    environment = os.environ | {"NUMBA_CACHE_DIR": cache}
    done = subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE)
    return json.loads(done.stdout)


def measure(rows, models, n_jobs):
    import resource

    from numba.core import event

    with event.install_recorder("numba:compile") as compiles:
        ours(frame_of(500, 1))
    stamps = [stamp for stamp, _ in compiles.buffer]
    frame = frame_of(rows, models)
    start, cpu = time.perf_counter(), time.process_time()
    ours(frame, n_jobs)
    return {
        "compiling": max(stamps, default=0) - min(stamps, default=0),
        "seconds": time.perf_counter() - start,
        "cpu": time.process_time() - cpu,
        "gigabytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9,
    }


def against_peers():
    frame = frame_of(100_000, 1)
    seconds, evidence = timed(lambda: ours(frame), 5)
    values = [estimate.value for estimate in evidence.estimates]
    setup, _ = timed(lambda: with_fairlearn(frame, None), 2)
    peer, result = timed(lambda: with_fairlearn(frame, 10), 2)
    np.testing.assert_allclose(values, [result.overall, *result.by_group], rtol=1e-12)
    case = "AUC of 100,000 rows in 20 sites, a draw"
    yield Row(f"{case}, against fairlearn", speedup(seconds / DRAWS, (peer - setup) / 10), "500×")
    peer, result = timed(lambda: with_a_loop(frame, 10), 2)
    np.testing.assert_allclose(values, result, rtol=1e-12)
    yield Row(f"{case}, against a scikit-learn loop", speedup(seconds / DRAWS, peer / 10), "100×")


def against_rapidstats():
    """In CPU time, against its faster sampler. It has no sites, so neither has ours."""
    os.environ["POLARS_MAX_THREADS"] = "1"  # More threads cost it more CPU time.
    from rapidstats import Bootstrap

    frame = frame_of(100_000, 1).drop(columns="site")
    peers = [Bootstrap(200, sampling_method=way, seed=0, n_jobs=1) for way in SAMPLERS]
    study = partial(holdsup.compare_predictions, frame, truth="truth", predictions="m0", n_jobs=1)
    for metric, theirs in ("auc", "roc_auc"), ("brier", "brier_loss"):
        (whole, result), (more, _) = (
            timed(partial(study, metrics=metric, n_draws=draws), 5, time.process_time)
            for draws in (2_000, 10_000)
        )
        runs = (partial(getattr(peer, theirs), frame["truth"], frame["m0"]) for peer in peers)
        seconds, ends = min(timed(each, 3, time.process_time) for each in runs)
        own = result.ranking[0]
        np.testing.assert_allclose([own.low, own.value, own.high], ends, rtol=3e-3)
        case = f"{metric} of 100,000 rows against rapidstats"
        yield Row(f"{case}, a draw", speedup((more - whole) / 8_000, seconds / 200))
        yield Row(f"{case}, a whole study of 2,000", speedup(whole, seconds * 10))


def run():
    with threadpool_limits(1):
        yield from against_rapidstats()
    yield from against_peers()
    with tempfile.TemporaryDirectory() as cache:
        for name, target in (("first", ""), ("second", "0 s")):
            seconds = in_a_new_process(500, 1, 1, cache)["compiling"]
            yield Row(f"Compiling, {name} process", f"{seconds:.2g} s", target)
        for rows in (100_000, 1_000_000, 10_000_000):
            found = in_a_new_process(rows, 5, -1, cache)
            yield Row(
                f"{rows:,} rows × 5 models × {DRAWS:,} draws, all cores",
                f"{found['seconds']:.3g} s; {found['cpu'] / rows * 1e6:.1f} µs of CPU a row; "
                f"peak {found['gigabytes']:.2f} GB",
                "linear; 4 GB" if rows == 10_000_000 else "",
            )


if __name__ == "__main__":
    print(json.dumps(measure(*map(int, sys.argv[1:]))))
