"""How long a series remembers, and how much that adds to the variance of a long sum.

The model is a first-order process under white noise. It is fitted to the mean squared differences
between neighbouring sums of 1, 2, 4, ... steps, which a level or a slow trend hardly moves.
"""

from typing import NamedTuple

import numpy as np

from holdsup.arrays import Floats, Ints

_EVIDENT = 7.0
"""The drop in deviance from white noise that independent series show about once in a hundred."""
_CAUTION = 0.5
"""Of all fits within this deviance of the best, that with the largest variance counts."""
_COARSE_SPANS, _FEWEST_SPANS = 5, 3
LONGEST_ACROSS = 64
"""A drift that is slower than this and than a period is the change that is looked for."""
_SHARES = np.r_[0, 1 / (1 + np.exp(-np.linspace(-7, 5, 48))), 1][:, None]


class Memory(NamedTuple):
    """`variance` is what each step adds to a long sum. `reach` is the mean lag of that, in steps,
    and `time` the lag at which the process's autocorrelation falls to 1/e."""

    variance: float = 0.0
    reach: float = 0.0
    time: float = 0.0


def _fitted(columns: Floats, known: bool) -> Memory:
    """Unless it is `known` that rows move together, that must be evident."""
    spans, variances, freedom = columns
    times = np.geomspace(0.3, spans[-1], 40)[:, None, None]
    rho = np.exp(-1 / times)
    long_run = (1 + rho) / (1 - rho)

    def of_sum(steps: Floats) -> Floats:
        return steps * long_run - 2 * rho * (1 - rho**steps) / (1 - rho) ** 2

    expected = 1 - _SHARES + _SHARES * (4 * of_sum(spans) - of_sum(2 * spans)) / (2 * spans)
    scale = (variances / expected) @ freedom / freedom.sum()
    deviance = np.log(expected) @ freedom + freedom.sum() * np.log(scale)
    if not known and deviance[0, 0] - deviance.min() < _EVIDENT:
        return Memory()
    slow = (_SHARES * long_run)[..., 0]
    total = 1 - _SHARES[:, 0] + slow
    near = np.where(deviance <= deviance.min() + _CAUTION, scale * total, 0)
    at = np.unravel_index(near.argmax(), near.shape)
    time = times.item(at[0])
    return Memory(float(near[at]), float(time * slow[at] / total[at] / 2), time * bool(slow[at]))


def memory_of(sums: Floats, period: Ints, of_rows: float) -> Memory:
    """Of series × step, all taken to be alike. None is found if their `variance` is 0.

    Sums are compared within a `period`, so that a real change between two is not taken for memory,
    unless that is too short to show where the memory ends. `of_rows` is the variance of a step if
    its rows were independent.
    """
    steps, gram = len(period), sums @ sums.T
    if not gram.any():
        return Memory()
    # Series that move alike count as less than one each.
    series = np.trace(gram) ** 2 / (gram**2).sum()
    running = np.cumsum(np.column_stack([np.zeros(len(sums)), sums]), axis=1)
    found, rows = Memory(), list[tuple[float, float, float]]()
    for span in 2 ** np.arange(int(np.log2(steps / 4)) + 1):
        gaps = running[:, 2 * span :] - 2 * running[:, span:-span] + running[:, : -2 * span]
        inside = period[2 * span - 1 :] == period[: steps - 2 * span + 1]
        if inside.mean() < 0.2:
            if len(rows) >= _FEWEST_SPANS and span > min(6 * found.time, LONGEST_ACROSS):
                break
            inside[:] = True
        if variance := (gaps[:, inside] ** 2).sum() / inside.sum() / (2 * span):
            rows.append((float(span), variance, series * steps / (2 * span)))
        if len(rows) >= _FEWEST_SPANS:
            # A fast process on top of a slow one would hide it from a fit to all spans.
            columns = np.array(rows).T
            _, finest, freedom = rows[0]
            known = finest > of_rows * (1 + np.sqrt(2 * _EVIDENT / freedom))
            fits = (_fitted(each, known) for each in (columns, columns[:, -_COARSE_SPANS:]))
            found = max(fits)
    return found
