"""Where blocks of draws run: on threads, or on a Dask cluster."""

import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs

from holdsup.arrays import Floats
from holdsup.errors import InputError
from holdsup.metrics.engine import Job, blocks_for, run_block
from holdsup.metrics.kernels import LANES

Progress = Callable[[int, int], None]
_COUNT_BYTES = 1_300_000_000
"""Blocks of counts that are held at once on one machine."""
_WORTH_THREADS = 20_000
"""With fewer units × models, a block is over before a thread is at work."""
_QUIET_SECONDS = 1.0
_CONNECT_SECONDS = 10
_RESTART_SECONDS = 60
_ATTEMPTS = 4


@dataclass(frozen=True)
class Workers:
    """How the work is shared out. No choice here changes a result.

    `n_jobs` threads (None for all cores), or the Dask scheduler at the address `scheduler`.
    `progress(done, total)` hears of the draws; by default a terminal shows a bar on long runs.
    """

    n_jobs: int | None = None
    scheduler: str | None = None
    progress: Progress | None = None

    def __post_init__(self) -> None:
        if self.n_jobs == 0:
            raise InputError("n_jobs must be a number of threads, or -1 for all cores; got 0.")

    @property
    def threads(self) -> int:
        return effective_n_jobs(self.n_jobs or -1)


@contextmanager
def _bar() -> Iterator[Progress]:
    from rich.console import Console
    from rich.progress import Progress as Bar

    bar = Bar(console=Console(stderr=True), transient=True, redirect_stdout=False)
    task, start = bar.add_task("Resampling"), time.monotonic()

    def show(done: int, total: int) -> None:
        bar.update(task, completed=done, total=total)
        if time.monotonic() - start > _QUIET_SECONDS and sys.stderr.isatty():
            bar.start()

    try:
        yield show
    finally:
        if bar.live.is_started:
            bar.stop()


def _on_threads(job: Job, blocks: int, threads: int) -> Iterator[Floats]:
    if job.strata[-1] * len(job.scorers) < _WORTH_THREADS:
        threads = 1
    # Where few blocks fit in memory at once, the other threads share out the models.
    at_once = max(1, min(threads, blocks, _COUNT_BYTES // job.block_bytes))
    run = Parallel(at_once, prefer="threads", return_as="generator")
    return run(delayed(run_block)(job, block, threads // at_once) for block in range(blocks))


def _on_cluster(job: Job, blocks: int, address: str) -> Iterator[Floats]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise InputError("A scheduler needs Dask: pip install 'holdsup[dask]'.") from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as problem:
        raise InputError(
            f"No Dask scheduler answers at {address!r} ({problem}). Check the address."
        ) from None
    with client:
        if not client.nthreads():
            raise InputError(f"The Dask scheduler at {address!r} has no workers. Start some.")
        # Not through joblib, which would keep the work here if the cluster had just one thread.
        done = 0
        for _ in range(_ATTEMPTS):
            try:
                client.wait_for_workers(1, timeout=_RESTART_SECONDS)
                (sent,) = client.scatter([job], broadcast=True, hash=False)
                for future in [client.submit(run_block, sent, b) for b in range(done, blocks)]:
                    yield future.result()
                    done += 1
                return
            except (CancelledError, KilledWorker, TimeoutError):
                continue  # Every worker that held the data is gone, so it is sent again.
        raise InputError(f"The workers at {address!r} keep dying. Check their logs and memory.")


def run_draws(job: Job, n_draws: int, workers: Workers, threadsafe: bool = True) -> Floats:
    """scorers × (sites + 1) × metrics × draws."""
    blocks = blocks_for(n_draws)
    if workers.scheduler is None:
        results = _on_threads(job, blocks, workers.threads if threadsafe else 1)
    else:
        results = _on_cluster(job, blocks, workers.scheduler)
    with _bar() as bar:
        for block, result in enumerate(results):
            if block == 0:
                draws = np.empty((*result.shape[:-1], n_draws))
            done = min((block + 1) * LANES, n_draws)
            draws[..., block * LANES : done] = result[..., : done - block * LANES]
            (workers.progress or bar)(done, n_draws)
    return draws
