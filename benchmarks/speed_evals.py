"""Questions and votes against honestboard, errorbars, arena-rank and evalica, on one core."""

import json
import os
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit
from threadpoolctl import threadpool_limits

import holdsup
from benchmarks.harness import Row, speedup, timed

PEERS = "honestboard", "errorbars", "arena_rank", "evalica"
RESAMPLES = 20
PEAK = "import os, sys; print(os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)[2][2])"


def answers(models, size, seed=1):
    rng = np.random.default_rng(seed)
    chance = expit(0.7 * rng.normal(size=(models, 1)) + 1.5 * rng.normal(size=size))
    names = [f"model {m}" for m in range(models)], [f"q{i}" for i in range(size)]
    frame = pd.MultiIndex.from_product(names, names=["model", "question_id"]).to_frame(index=False)
    return frame.assign(score=(rng.random(chance.shape) < chance).ravel() * 1)


def against_honestboard(models, size, target):
    from honestboard import Board

    frame = answers(models, size)
    board = Board(list(frame.model.unique()), frame.score.to_numpy(float).reshape(models, size))
    peer, _ = timed(lambda: (board.rank_summary(), board.confidence_set_best()))
    ours, result = timed(lambda: holdsup.compare_evals(frame, quick=True))
    assert np.allclose(np.sort(board.Y.mean(axis=1))[::-1], [r.score for r in result.ranking])
    return Row(f"{models} models × {size:,} questions; honestboard", speedup(ours, peer), target)


def by_task(frame):
    tasks = frame.assign(task=[f"t{int(q[1:]) % 57}" for q in frame.question_id])
    one, many = (timed(lambda f=f: holdsup.compare_evals(f, quick=True))[0] for f in (frame, tasks))
    return Row("57 tasks against one", f"{many / one:.1f}× the time ({many * 1000:.0f} ms)", "≤ 4×")


def output_of(program, *arguments):
    command = [Path(sys.executable).with_name(program), *arguments]
    return subprocess.run(command, check=True, capture_output=True).stdout


def against_errorbars(frame, folder):
    frame.to_csv(path := folder / "answers.csv", index=False)
    peer, theirs = timed(lambda: output_of("errorbars", "leaderboard", path, "--json"), 1)
    ours, own = timed(lambda: output_of("holdsup", "evals", path, "--quick", "--json", "-"))
    means = [entry["mean"] for entry in json.loads(theirs)["entries"]]
    assert np.allclose(means, [line["score"] for line in json.loads(own)["ranking"]])
    return Row("20 × 14,000, whole process; errorbars", speedup(ours, peer), "15×")


def against_raters(models=100, size=500_000):
    import evalica
    from arena_rank.models.bradley_terry import BradleyTerry
    from arena_rank.utils.data_utils import PairDataset

    rng, names = np.random.default_rng(1), np.array([f"model {m}" for m in range(models)])
    a, skill = rng.integers(models, size=size), 0.6 * rng.normal(size=models)
    b = (a + rng.integers(1, models, size)) % models
    lead = skill[a] - skill[b] + rng.logistic(size=size)
    winner = np.select([lead > 0.4, lead < -0.4], ["model_a", "model_b"], "tie")
    frame = pd.DataFrame({"model_a": names[a], "model_b": names[b], "winner": winner})
    ours, result = timed(lambda: holdsup.compare_battles(frame, quick=True))
    elo = pd.Series({line.method: line.elo for line in result.ranking})

    def arena():
        found = BradleyTerry(models).compute_ratings_and_cis(PairDataset.from_pandas(frame))
        return pd.Series(np.asarray(found["ratings"]), found["competitors"])

    peer, theirs = timed(arena)
    assert (theirs - elo).abs().max() < 0.5
    yield Row("100 models, 500,000 votes; arena-rank, warm", speedup(ours, peer), "5×")
    sides = {"model_a": evalica.Winner.X, "model_b": evalica.Winner.Y, "tie": evalica.Winner.Draw}
    given = evalica.bradley_terry, frame.model_a, frame.model_b, frame.winner.map(sides)

    def resampled(times):
        return evalica.bootstrap(*given, n_resamples=times, bootstrap_method="percentile")

    (few, found), (more, _) = (timed(lambda n=n: resampled(n), 1) for n in (5, 5 + RESAMPLES))
    theirs = 400 * np.log10(found.result.scores)
    assert (theirs - theirs.mean() + 1000 - elo).abs().max() < 0.5
    case = f"The same; 1,000 resamples in evalica, from the time of {RESAMPLES}"
    yield Row(case, speedup(ours, (more - few) / RESAMPLES * 1000), "400×")


def large_logs(folder, models=10, size=50_000):
    rng, prompt = np.random.default_rng(0), "Think it through, step by step. " * 125
    for model in range(models):
        (own := folder / "logs" / f"model{model}").mkdir(parents=True)
        right = (rng.random(size) < 0.5 + model / 100).tolist()
        with open(own / "samples_task_2025-01-01T10-00-00.5.jsonl", "w") as file:
            for at, score in enumerate(right):
                row = {"doc_id": at, "arguments": prompt, "doc_hash": f"{at:064}", "acc": score}
                print(json.dumps(row), file=file)
        results = {
            "results": {"task": {"acc,none": np.mean(right)}},
            "config": {"model_args": f"model={model}"},
        }
        (own / "results_2025-01-01T10-00-00.5.json").write_text(json.dumps(results))
    gigabytes = sum(file.stat().st_size for file in folder.glob("logs/*/*")) / 1e9
    # A small process starts the command, since a child is charged its parent's memory.
    command = sys.executable, "-m", "holdsup", "evals", folder / "logs"
    seconds, printed = timed(lambda: output_of("python", "-c", PEAK, *command), 1)
    assert b"10 methods" in printed
    peak = int(printed.split()[-1]) * 1024 / 1e9
    return Row(f"{gigabytes:.1f} GB of sample logs", f"{seconds:.0f} s, peak {peak:.2f} GB", "1 GB")


def run():
    if not all(map(find_spec, PEERS)):
        yield Row("Questions and votes", "skipped: install the extra `benchmarks`")
        return
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        with threadpool_limits(1), tempfile.TemporaryDirectory() as folder:
            yield against_honestboard(150, 500, "1×")
            yield against_honestboard(20, 14_000, "10×")
            yield by_task(frame := answers(20, 14_000))
            yield against_errorbars(frame, Path(folder))
            yield from against_raters()
            yield large_logs(Path(folder))
    finally:
        os.sched_setaffinity(0, cores)
