"""Quantifiers in bands of shift, with the doubt that reruns on random halves of the rows show."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np
from joblib import Parallel, delayed

from holdsup import limits
from holdsup.arrays import Floats
from holdsup.cards.registry import Card
from holdsup.inference.draws import JointDraws, Resample
from holdsup.options import ShiftOptions
from holdsup.progress import progress_bar
from holdsup.resampling.workers import on_cluster
from holdsup.shift.bins import Bins
from holdsup.shift.rows import sizes
from holdsup.shift.trial import Trial

MOST_RESAMPLES = 10_000


class HalfSamples(JointDraws):
    """`values` are the errors, method × band, on all rows."""

    test = "paired half-samples"
    weighted_by = ("samples",)
    no_sample = "since the bands are of one dataset"

    def __init__(
        self,
        trial: Trial,
        quantifiers: Mapping[str, Any],
        bins: Bins,
        values: Floats,
        card: Card,
        options: ShiftOptions,
        rng: np.random.Generator,
    ) -> None:
        super().__init__(list(quantifiers), _band_names(bins), [card], options)
        limits.check_size("Resamples", options.n_resamples, MOST_RESAMPLES, "A few dozen suffice.")
        halves = _halves(_Job(trial, quantifiers, bins, card.id), options, rng)
        fewest_rows = int(min(sizes(trial.pool).min(), sizes(trial.fitting).min()))
        self.units = int(sizes(trial.pool).sum() + sizes(trial.fitting).sum()), "rows"
        self.by_site = Resample(
            values[..., None],
            _normal_draws(values, np.stack(halves, axis=-1), options.n_draws, rng)[:, :, None],
            sizes=bins.counts,
            freedom=min(options.n_resamples, fewest_rows) - 1,
        )
        self.resampled = "the rows that fit the quantifiers and the rows that test them" + (
            ", with the classifier held fixed" if trial.stored else ", refitting the classifiers"
        )


@dataclass(frozen=True, eq=False)
class _Job:
    trial: Trial
    quantifiers: Mapping[str, Any]
    bins: Bins
    metric: str


def _on_half(job: _Job, stream: np.random.Generator) -> Floats:
    # A task that a cluster runs again must start from the same state.
    half = job.trial.on_half(job.bins.index, rng := deepcopy(stream))
    estimates, _ = half.run(job.quantifiers, rng)
    return job.bins.mean(half.errors(np.stack(list(estimates.values())), job.metric))


def _halves(job: _Job, options: ShiftOptions, rng: np.random.Generator) -> list[Floats]:
    streams, stored, found = rng.spawn(options.n_resamples), job.trial.stored, []
    if options.scheduler is not None:
        runs = on_cluster(_on_half, job, streams, options.scheduler)
    else:
        # Our own quantifiers are safe on threads. A user's classifier need not be.
        jobs, prefer = (options.n_jobs or -1, "threads") if stored else (options.n_jobs, None)
        run = Parallel(jobs, prefer=prefer, return_as="generator")
        runs = run(delayed(_on_half)(job, stream) for stream in streams)
    with progress_bar("Resampling") as show:
        for errors in runs:
            found.append(errors)
            show(len(found), len(streams))
    return found


def _normal_draws(values: Floats, halves: Floats, n_draws: int, rng: np.random.Generator) -> Floats:
    """Normal draws about `values` with the second moments of `halves` (method × band × run).

    The moments are about the values, not about the halves' mean. A finite pool adds to every
    quantifier's error, not equally, and halving it shows by how much: that counts as doubt too.
    """
    deviations = halves - values[..., None]
    n_runs = halves.shape[-1]
    return values[..., None] + deviations @ rng.standard_normal((n_runs, n_draws)) / np.sqrt(n_runs)


def _band_names(bins: Bins) -> tuple[str, ...]:
    digits = max(2, 1 - int(np.floor(np.log10(bins.high[0] - bins.low[0]) + 0.5)))
    return tuple(
        f"shift {low:.{digits}f}–{high:.{digits}f}"
        for low, high in zip(bins.low, bins.high, strict=True)
    )
