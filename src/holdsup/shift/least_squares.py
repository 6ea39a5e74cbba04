"""The compiled loop that solves many least-squares problems on the simplex, for one matrix."""

from functools import partial

import numpy as np

from holdsup.arrays import Bools, Floats
from holdsup.compiling import compiled

_SETTLED, _MOST_SWEEPS = 1e-9, 300
_PATIENCE = 8


@partial(compiled, fastmath=True)
def descend(gram: Floats, gradients: Floats, solved: Floats, stiffness: float) -> Bools:
    """Move each row of `solved` to a quadratic's least, class by class, and say which got there.

    `gradients` are those at the start. `gram` includes a penalty of this `stiffness` on the sum,
    whose multiplier is mended after each sweep until the sum is 1.
    """
    settled, classes, lead = np.zeros(len(solved), np.bool_), len(gram), _PATIENCE
    inverse = 1 / np.diag(gram)
    for sample in range(len(solved)):
        q, gradient, multiplier = solved[sample], gradients[sample], 0.0
        for _ in range(_MOST_SWEEPS):
            moved = 0.0
            for k in range(classes):
                step = max(-(gradient[k] + multiplier) * inverse[k], -q[k])
                if step != 0:
                    q[k] += step
                    moved = max(moved, abs(step))
                    for other in range(classes):
                        gradient[other] += step * gram[k, other]
            excess = q.sum() - 1
            multiplier += stiffness * excess
            if max(moved, abs(excess)) < _SETTLED:
                settled[sample] = True
                break
        # Where the classes are much alike this crawls, and the caller has a surer way.
        lead += 1 if settled[sample] else -1
        if not lead:
            break
    return settled
