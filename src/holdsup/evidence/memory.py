"""How long a series remembers, and how much that adds to the variance of a long sum.

The model is a first-order process under white noise. It is fitted to the mean squared differences
between neighbouring sums of 1, 2, 4, ... steps, which a level or a slow trend hardly moves.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from holdsup.arrays import Floats, Ints

_EVIDENT = 4.5
"""The drop in deviance from white noise that counts as evidence of memory."""
_CAUTION = 0.8
"""Of all fits within this deviance of the best, that with the largest variance counts."""
_PLAIN_CHANGE = 100
"""A change is no memory if it is so many times the variance that is left without it."""
_COARSE_SPANS, _FEWEST_SPANS = 5, 3
_LEAST_SPAN, _FEW_ROWS, _LONG_SERIES = 32, 400, 200
_SHARES = np.r_[0, 1 / (1 + np.exp(-np.linspace(-7, 5, 48))), 1][:, None]


class Memory(NamedTuple):
    """`variance` is what each step adds to a long sum. `reach` is the mean lag of that, in steps,
    and `time` the lag at which the process's autocorrelation falls to 1/e. A `plain` one is
    beyond all doubt."""

    variance: float = 0.0
    reach: float = 0.0
    time: float = 0.0
    plain: bool = False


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
    evidence = deviance[0, 0] - deviance.min()
    if not known and evidence < _EVIDENT:
        return Memory()
    slow = (_SHARES * long_run)[..., 0]
    total = 1 - _SHARES[:, 0] + slow
    near = np.where(deviance <= deviance.min() + _CAUTION, scale * total, 0)
    at = np.unravel_index(near.argmax(), near.shape)
    time = times.item(at[0])
    reach = float(time * slow[at] / total[at] / 2)
    return Memory(float(near[at]), reach, time * bool(reach), bool(evidence > 2 * _EVIDENT))


def _capped_mean(squares: Floats, period: Ints) -> float:
    """An event in one period is not how the series always moves."""
    size = np.bincount(period)
    each, size = np.bincount(period, squares)[size > 0] / size[size > 0], size[size > 0]
    most = 10 * np.median(each) if len(each) >= 6 else 0
    return float(np.minimum(each, most or np.inf) @ size / size.sum())


def _as_it_is(sums: Floats, period: Ints, of_rows: float) -> Memory:
    """Sums are compared within a period, so that a real change between two is not taken for
    memory, unless a period is too short to show where the memory ends."""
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
            if len(rows) >= _FEWEST_SPANS and span > max(
                6 * found.time, _LEAST_SPAN, steps / (period[-1] + 1)
            ):
                break
            inside[:] = True
        squares = (gaps[:, inside] ** 2).sum(axis=0) / (2 * span)
        if variance := _capped_mean(squares, period[span - 1 : steps - span][inside]):
            rows.append((float(span), variance, series * steps / (2 * span)))
        if len(rows) >= _FEWEST_SPANS:
            # A fast process on top of a slow one would hide it from a fit to all spans.
            columns = np.array(rows).T
            _, finest, freedom = rows[0]
            known = finest > of_rows * (1 + np.sqrt(14 / freedom))
            fits = (_fitted(each, known) for each in (columns, columns[:, -_COARSE_SPANS:]))
            found = max(fits)
    return found


def _without(sums: Floats, shapes: Floats) -> tuple[Floats, Floats]:
    """What is left, and a basis of the shapes."""
    basis = np.linalg.qr(shapes)[0]
    return sums - sums @ basis @ basis.T, basis


def _changes(sums: Floats, line: Floats) -> Iterator[Floats]:
    """What is left without a line, a cubic, and then also the one or two steps that fit best."""
    steps, shapes = len(line), np.vander(line, 4)
    yield _without(sums, np.vander(line, 2))[0]
    for _ in range(3):
        rest, basis = _without(sums, shapes)
        yield rest
        room = np.arange(1, steps + 1) - (np.cumsum(basis, axis=0) ** 2).sum(axis=1)
        gains = (np.cumsum(rest, axis=1) ** 2).sum(axis=0) / np.maximum(room, 0.1)
        shapes = np.column_stack([shapes, np.arange(steps) <= gains.argmax()])


def memory_of(sums: Floats, period: Ints, rows: int, of_rows: float) -> Memory:
    """Of series × step, all taken to be alike. None is found if their `variance` is 0.

    `of_rows` is the variance of a step if its rows were independent, or 0 if they are known not to
    be. A trend or a step that is plain beside all else is taken out, or it would hide itself.
    """
    line, long = np.linspace(-1, 1, len(period)), len(period) >= _LONG_SERIES
    # Only a long series has turns enough to show its memory beside a curve.
    sums = _without(sums, np.vander(line, 3 if long else 1))[0]
    found, left = _as_it_is(sums, period, of_rows), (sums**2).sum()
    times = _PLAIN_CHANGE * (0.5 if long else max(_FEW_ROWS / rows, 1) ** 2)
    for rest in _changes(sums, line):
        if not found.variance:
            break
        own, size = _as_it_is(rest, period, of_rows), (rest**2).sum()
        if left - size > times * max(own.variance, size / len(period)):
            found, left = own, size
    return found
