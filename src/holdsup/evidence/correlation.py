"""Whether the differences between models are correlated within groups of rows, or along them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from holdsup.arrays import Floats, Ints, observed_mean, ratio
from holdsup.items import Items, ModelOutput, Truth
from holdsup.tables.keys import joint_codes

_MODELS = 32
_CLASSES = 50
_TREND = 3
_BLOCKS = 8
_LEAST_EFFECT = 1.1
BLOCK_MISSES = 1 / 15
"""The share of the variance that lies between blocks, and so is missed."""


class Effect(NamedTuple):
    """The design effect: how many times more the sum of the differences varies than that of
    independent rows. `p` is for a `size` of 1, and `at_least` a lower bound."""

    size: float
    p: float
    at_least: float


def _merits(output: ModelOutput, truth: Truth) -> Iterator[Floats]:
    """Stand-ins for what each row adds to any metric."""
    scores, codes = output.scores, truth.codes
    if codes is not None and scores is not None and scores.ndim == 2:
        yield scores[np.arange(len(codes)), codes]
    elif codes is not None and scores is not None:
        standard = ratio(scores - np.nanmean(scores), np.nanstd(scores), 0.0).clip(-4, 4)
        yield standard * (2 * codes - 1)
        # Errors that cancel in a ranking add up in a loss.
        yield (standard / 4 + codes.mean() - codes) ** 2
    elif output.values is None:
        yield np.asarray(output.labels == codes, dtype=float)
    elif truth.values is None:
        yield output.values
    elif output.labels is not None and len(truth.classes) <= _CLASSES:
        yield np.asarray(output.values == truth.values, dtype=float)
    else:
        yield np.abs(output.values - truth.values)


def merits_of(items: Items) -> Floats:
    """Model × stand-in × row, about each one's mean; NaN where a model has no prediction."""
    outputs, truth = list(items.outputs), items.truth
    if len(outputs) > _MODELS:
        outputs.sort(key=lambda output: np.nanmean(next(_merits(output, truth))))
        outputs = outputs[:: -(len(outputs) // -_MODELS)]
    merits = np.array(
        [
            np.where(True if o.present is None else o.present, [*_merits(o, truth)], np.nan)
            for o in outputs
        ]
    )
    return merits - observed_mean(merits, -1)[..., None]


def contrasts_of(merits: Floats) -> Floats:
    """Each model's merits less the mean of all, by row; 0 where it has no prediction."""
    rounding = 1e-9 * np.nanmax(np.abs(merits), initial=0)
    if len(merits) > 1:
        merits = (merits - observed_mean(merits, 0))[: 1 if len(merits) == 2 else None]
    return np.where(np.abs(merits) > rounding, merits, 0.0).reshape(-1, merits.shape[-1])


def centred_within(series: Floats, cell: Ints) -> Floats:
    """Series × row, less the mean of each row's cell."""
    size = np.maximum(np.bincount(cell), 1)
    return series - np.array([(np.bincount(cell, own) / size)[cell] for own in series])


def equal_parts(run: Ints, wanted: Floats) -> Ints:
    """Each run of steps, cut into about so many equal parts, which are numbered through."""
    size = np.bincount(run)
    parts = np.clip(np.round(wanted), 1, np.maximum(size, 1)).astype(np.int64)
    within = np.arange(len(run)) - (np.cumsum(size) - size)[run]
    return (np.cumsum(parts) - parts)[run] + within * parts[run] // size[run]


def classes_to_centre(items: Items) -> list[Ints]:
    """The rows' classes, if there are few enough for each to have its own mean."""
    truth = items.truth
    few = truth.codes is not None and len(truth.classes) <= min(_CLASSES, len(items) / 20 + 2)
    return [np.asarray(truth.codes)] * few


class Differences:
    """The contrasts of the models, centred within each site and class."""

    def __init__(self, items: Items) -> None:
        values = contrasts_of(merits_of(items))
        self._cell = cell = joint_codes([items.site, *classes_to_centre(items)], len(items))
        self._cell_size, before = np.bincount(cell), np.linalg.norm(values, axis=1)
        values = centred_within(values, cell)
        size = np.linalg.norm(values, axis=1)
        real = size > 1e-9 * before
        self._values = values[real] / size[real, None]
        # Contrasts that move alike bring less than one test each.
        self._tests = real.sum() ** 2 / max(((self._values @ self._values.T) ** 2).sum(), 1)

    def _sums(self, group: Ints, detrended: bool = False) -> Floats:
        """Contrast × group, perhaps less a polynomial in the groups' order."""
        sums = np.array([np.bincount(group, v) for v in self._values], dtype=float)
        if not detrended or not len(sums):
            return sums
        size = np.bincount(group)
        shape = np.polynomial.legendre.legvander(np.linspace(-1, 1, len(size)), _TREND)
        slopes = np.linalg.lstsq(shape.T * size @ shape, shape.T @ sums.T)[0]
        return sums - (shape @ slopes).T * size

    def effect(self, group: Ints, ordered: bool = False) -> Effect:
        """Groups that are `ordered`, as ages are, count only if they differ from their neighbours:
        a covariate that moves the differences smoothly leaves the rows independent."""
        from scipy.special import chdtrc

        size, cell = np.bincount(group), self._cell
        shared = joint_codes([group, cell], len(group))
        lost = (np.bincount(shared)[shared] / self._cell_size[cell]).sum()
        free = len(group) - lost - ordered * _TREND * size.mean()
        expected = free / max(len(group) - len(self._cell_size), 1)
        pairs = sum((np.bincount(group, s) ** 2).sum() - s @ s for s in self._values**2)
        if expected < 0.2 or pairs < 1e-15:
            return Effect(1.0, 1.0, 1.0)
        sums = self._sums(group, ordered)
        effect = float((sums**2).sum(axis=1).mean() / expected)
        steps = np.diff(sums / size) ** 2 / (1 / size[1:] + 1 / size[:-1])
        if ordered and steps.mean() * len(group) - 1 < (effect - 1) / 2:
            return Effect(1.0, 1.0, 1.0)
        freedom = expected * self._tests * len(sums) / pairs
        p = float(chdtrc(freedom, effect * freedom)) if effect > _LEAST_EFFECT else 1.0
        return Effect(effect, p, effect / (1 + 2 * np.sqrt(2 / freedom)))

    def block(self, step: Ints, alpha: float, detrended: bool) -> int:
        """The steps in a block; 1 if neighbouring steps are not shown to be correlated."""
        from scipy.special import ndtr

        sums, steps = self._sums(step, detrended), int(step.max()) + 1
        if not sums.any():
            return 1
        # A mean or a trend that is taken out makes neighbours seem less alike.
        fitted = (1 + _TREND * detrended) / steps
        rho = (sums[:, 1:] * sums[:, :-1]).sum() / (sums**2).sum() + fitted
        if ndtr(-rho * np.sqrt(steps * self._tests)) > alpha or 1 + 2 * rho < _LEAST_EFFECT:
            return 1
        power = (np.abs(np.fft.rfft(self._sums(step), 2 * steps)) ** 2).sum(axis=0)
        covariance = np.fft.irfft(power)[:steps]
        lags = np.arange(1, max(int((covariance <= 0).argmax()), 2))
        reach = (lags @ covariance[lags]) / (covariance[0] + 2 * covariance[lags].sum())
        # A short series hides its long lags, which a first-order process then stands in for.
        rho = min(rho * (1 + 3 / steps), 0.99)
        length = 2 * max(reach, rho / (1 - rho**2)) / BLOCK_MISSES
        # Fewer blocks could show nothing, so a series that is long enough is cut shorter.
        return int(
            np.clip(np.ceil(length), 2, max(steps // (_BLOCKS if steps >= 2 * length else 2), 2))
        )
