"""The compiled loop that finds the most likely mixture weights of all samples."""

from functools import partial

import numpy as np

from holdsup.arrays import Floats, Ints
from holdsup.compiling import compiled

NEGLIGIBLE = 1e-10
_SWEPT_CLASSES, _MOST_SWEEPS = 6, 60


@partial(compiled, fastmath=True)
def _sweep(by_class: Floats, q: Floats, tol: float) -> None:
    """Bring q near the maximum by Newton's steps in one class at a time.

    Among many classes that is far quicker than EM. Its objective is less Σ q, so that q needs no
    constraint. A class that has left the mixture is looked at only now and then.
    """
    n_classes, size = by_class.shape
    mixture, inverse = np.zeros(size), np.empty(size)
    for k in range(n_classes):
        for i in range(size):
            mixture[i] += q[k] * by_class[k, i]
    for i in range(size):
        inverse[i] = 1.0 / mixture[i]
    for sweep in range(_MOST_SWEEPS):
        moved, everyone = 0.0, sweep % 4 == 2
        for k in range(n_classes):
            if q[k] == 0 and not everyone:
                continue
            slope = curvature = 0.0
            for i in range(size):
                term = by_class[k, i] * inverse[i]
                slope += term
                curvature += term * term
            if slope <= size and q[k] == 0:
                continue
            step = (slope - size) / curvature if curvature > 0 else -q[k]
            # Damping keeps every row's likelihood above 0.
            step = step * slope / size if step > 0 else step / (1 - step * np.sqrt(curvature))
            step = max(step, -q[k])
            q[k] += step
            moved = max(moved, step * step * curvature)
            for i in range(size):
                mixture[i] += step * by_class[k, i]
                inverse[i] = 1.0 / mixture[i]
        if moved < size * (tol / 4) ** 2:
            break
    q /= q.sum()


@partial(compiled, fastmath=True)
def _climb(by_class: Floats, q: Floats, tol: float, max_iter: int) -> bool:
    """Move q to the maximum of Σ log(q · by_class[:, row]), and say whether it got there.

    EM alone crawls when the classes overlap, and seems to have converged when it has not. So
    every other step is Newton's, from the class with the least slope to that with the most.
    """
    n_classes, size = by_class.shape
    inverse, slope = np.empty(size), np.empty(n_classes)
    for iteration in range(max_iter):
        inverse[:] = 0.0
        for k in range(n_classes):
            weight = q[k]
            if weight > 0:
                for i in range(size):
                    inverse[i] += weight * by_class[k, i]
        for i in range(size):
            inverse[i] = 1.0 / inverse[i]
        gains, loses = 0, -1
        for k in range(n_classes):
            total = 0.0
            for i in range(size):
                total += by_class[k, i] * inverse[i]
            slope[k] = total / size
            if slope[k] > slope[gains]:
                gains = k
            if q[k] > 0 and (loses < 0 or slope[k] < slope[loses]):
                loses = k
        gap, curvature = slope[gains] - slope[loses], 0.0
        for i in range(size):
            curvature += ((by_class[gains, i] - by_class[loses, i]) * inverse[i]) ** 2
        curvature /= size
        if gap < 1e-12 + tol * np.sqrt(curvature):
            return True
        if iteration % 2 == 0:
            for k in range(n_classes):
                q[k] = q[k] * slope[k] if q[k] * slope[k] > NEGLIGIBLE or slope[k] > 1 else 0.0
        else:
            # Damping by the Newton decrement keeps every row's likelihood above 0.
            step = min(gap / curvature / (1 + gap * np.sqrt(size / curvature)), q[loses])
            q[gains] += step
            q[loses] -= step
    return False


@compiled
def mixture_weights(
    likelihoods: Floats, samples: Ints, start: Floats, tol: float, max_iter: int
) -> tuple[Floats, int]:
    """For each sample, the q that maximizes Σ log(q · likelihoods[row]) over its rows.

    Also returns how many samples did not converge.
    """
    n_samples, size = samples.shape
    weights, by_class = np.empty((n_samples, len(start))), np.empty((len(start), size))
    unsettled = 0
    for sample in range(n_samples):
        weights[sample] = start
        for i in range(size):
            row = likelihoods[samples[sample, i]]
            for k in range(len(start)):
                by_class[k, i] = row[k]
        if len(start) >= _SWEPT_CLASSES:
            _sweep(by_class, weights[sample], tol)
        unsettled += not _climb(by_class, weights[sample], tol, max_iter)
    return weights, unsettled
