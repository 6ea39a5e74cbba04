"""Where resamples are computed: on threads, or on a Dask cluster."""

import asyncio
import gc
import logging
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import TYPE_CHECKING, Any

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs

from holdsup.arrays import LANES, Floats
from holdsup.errors import InputError
from holdsup.metrics.sums import blocks_for
from holdsup.options import Parallelism
from holdsup.progress import progress_bar
from holdsup.resampling.counts import Job, run_block

if TYPE_CHECKING:
    from distributed import Client

_COUNT_BYTES = 1_300_000_000
"""Blocks of counts that are held at once on one machine."""
_WORTH_THREADS = 20_000
"""With fewer units × models, a block is over before a thread is at work."""
_CONNECT_SECONDS = 10
_RESTART_SECONDS = 60
_ATTEMPTS = 4


def _on_threads(job: Job, blocks: int, threads: int) -> Iterator[Floats]:
    if job.strata[-1] * len(job.scorers) < _WORTH_THREADS:
        threads = 1
    # Where few blocks fit in memory at once, the other threads share out the models.
    at_once = max(1, min(threads, blocks, _COUNT_BYTES // job.block_bytes))
    run = Parallel(at_once, prefer="threads", return_as="generator")
    return run(delayed(run_block)(job, block, threads // at_once) for block in range(blocks))


async def _kind_of_server(address: str) -> str:
    from distributed import Security, rpc

    async with rpc(address, connection_args=Security().get_connection_args("client")) as server:
        return (await server.identity())["type"]


def _is_scheduler(address: str) -> bool:
    """A Client would wait for ever on a port that accepts it and then says nothing."""
    from distributed.utils import silence_logging_cmgr

    asking = asyncio.wait_for(_kind_of_server(address), _CONNECT_SECONDS)
    # On another thread, since a notebook already runs an event loop on this one.
    with silence_logging_cmgr(logging.CRITICAL), ThreadPoolExecutor(1) as thread:
        with suppress(Exception):  # Another program's answer can fail to parse in any way.
            return thread.submit(asyncio.run, asking).result() == "Scheduler"
        gc.collect()  # Dask logs the abandoned connection when it is collected.
    return False


def _connected(scheduler: "str | Client") -> "AbstractContextManager[Client]":
    """A client that is closed afterwards only if it was opened here."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError("A scheduler needs Dask: pip install 'holdsup[dask]'.") from None
    if (
        isinstance(scheduler, Client)
        and scheduler.status == "running"
        and not scheduler.asynchronous
    ):
        return nullcontext(scheduler)
    if not isinstance(scheduler, str):
        raise InputError(
            f"scheduler must be an address or an open, synchronous Dask Client; got {scheduler!r}."
        )
    if not _is_scheduler(scheduler):
        raise InputError(
            f"No Dask scheduler answers at {scheduler!r}. Give the scheduler's address, as in "
            "tcp://HOST:8786: its port is usually 8786, and 8787 is the dashboard's."
        )
    return Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)


def on_cluster(
    task: Callable[[Any, Any], Floats], job: Any, parts: Sequence[Any], scheduler: "str | Client"
) -> Iterator[Floats]:
    """The `task` of each part in turn. The `job` that they share is sent to each worker once."""
    with _connected(scheduler) as client:
        from distributed import KilledWorker

        address = client.scheduler_info().get("address")
        if not client.nthreads():
            raise InputError(f"The Dask scheduler at {address!r} has no workers. Start some.")
        # Not through joblib, which would keep the work here if the cluster had just one thread.
        done = 0
        for _ in range(_ATTEMPTS):
            try:
                client.wait_for_workers(1, timeout=_RESTART_SECONDS)
                (sent,) = client.scatter([job], broadcast=True, hash=False)
                for future in [client.submit(task, sent, part) for part in parts[done:]]:
                    yield future.result()
                    done += 1
                return
            except (CancelledError, KilledWorker, TimeoutError):
                continue  # Every worker that held the data is gone, so it is sent again.
        raise ConnectionError(
            f"The workers at {address!r} keep dying. Check their logs and memory."
        )


def run_draws(job: Job, n_draws: int, workers: Parallelism, threadsafe: bool = True) -> Floats:
    """scorers × (sites + 1) × metrics × draws."""
    blocks = blocks_for(n_draws)
    if workers.scheduler is None:
        results = _on_threads(
            job, blocks, effective_n_jobs(workers.n_jobs or -1) if threadsafe else 1
        )
    else:
        results = on_cluster(run_block, job, range(blocks), workers.scheduler)
    with progress_bar("Resampling") as bar:
        for block, result in enumerate(results):
            if block == 0:
                draws = np.empty((*result.shape[:-1], n_draws))
            done = min((block + 1) * LANES, n_draws)
            draws[..., block * LANES : done] = result[..., : done - block * LANES]
            bar(done, n_draws)
    return draws
