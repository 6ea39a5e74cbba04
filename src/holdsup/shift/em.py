"""The compiled loop that finds mixture weights by expectation maximization, for all samples."""

import numba
import numpy as np

from holdsup.arrays import Floats, Ints


@numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def mixture_weights(
    likelihoods: Floats, samples: Ints, start: Floats, tol: float, max_iter: int
) -> tuple[Floats, int]:
    """For each sample, the q that maximizes Σ log(q · likelihoods[row]) over its rows.

    A sample stops when no weight moves by `tol`. Also returns how many never did.
    """
    n_samples, size = samples.shape
    n_classes = len(start)
    weights = np.empty((n_samples, n_classes))
    by_class, inverse = np.empty((n_classes, size)), np.empty(size)
    unsettled = 0
    for sample in range(n_samples):
        q = weights[sample]
        for k in range(n_classes):
            q[k] = start[k]
            for i in range(size):
                by_class[k, i] = likelihoods[samples[sample, i], k]
        moved = 1.0
        for _ in range(max_iter):
            for i in range(size):
                inverse[i] = 0.0
            for k in range(n_classes):
                weight = q[k]
                for i in range(size):
                    inverse[i] += weight * by_class[k, i]
            for i in range(size):
                inverse[i] = 1.0 / inverse[i]
            moved = 0.0
            for k in range(n_classes):
                total = 0.0
                for i in range(size):
                    total += by_class[k, i] * inverse[i]
                updated = q[k] * total / size
                moved = max(moved, abs(updated - q[k]))
                # A weight left to shrink into the denormal numbers slows every later step.
                q[k] = updated if updated > 1e-100 else 0.0
            if moved < tol:
                break
        unsettled += moved >= tol
    return weights, unsettled
