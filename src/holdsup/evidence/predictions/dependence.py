"""Finding rows that belong together: groups such as patients, and runs of rows in time."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from holdsup.arrays import Floats, Ints, observed_mean, ratio
from holdsup.errors import InputError, Note, Setting
from holdsup.items import Items, ModelOutput, Truth
from holdsup.tables.headings import is_id, is_usual
from holdsup.tables.keys import holds_dates, is_blank, is_label, joint_codes
from holdsup.tables.table import Table
from holdsup.wording import count, listing

_ALPHA = 0.04
"""The chance that independent rows are grouped. A tenth of it goes to runs in time."""
_FEWEST_GROUPS = 15
_PEOPLE = 50
_FEWEST_STEPS = 30
_LEAST_EFFECT = 1.1
_TREND = 3
_BLOCKS_YIELD = 1.3
_MODELS = 32


@dataclass(frozen=True)
class _Grouping:
    """`effect` is how many times more the sum of the differences varies, if rows are so grouped."""

    column: str
    group: Ints
    effect: float
    in_time: bool = False


def _merit(output: ModelOutput, truth: Truth) -> Floats:
    """A stand-in for what each row adds to any metric."""
    if truth.codes is not None and output.scores is not None:
        if output.scores.ndim == 2:
            return output.scores[np.arange(len(truth.codes)), truth.codes]
        scores = output.scores * 1.0
        return np.clip(ratio(scores - np.nanmean(scores), np.nanstd(scores), 0.0), -4, 4) * (
            2 * truth.codes - 1
        )
    if output.values is None:
        return np.asarray(output.labels == truth.codes, dtype=float)
    if truth.values is None:
        return output.values
    few = output.labels is not None and len(truth.classes) <= _FEWEST_GROUPS
    return (output.values == truth.values) * 1.0 if few else np.abs(output.values - truth.values)


class _Differences:
    """Each model's merit less the others', centred within each site and class."""

    def __init__(self, items: Items) -> None:
        codes, n = items.truth.codes, len(items)
        by_class = [] if codes is None or not items.truth.binary else [codes]
        self.cell = joint_codes([items.site, *by_class], n)
        self.cell_size = np.bincount(self.cell)
        outputs = list(items.outputs)
        if len(outputs) > _MODELS:
            outputs.sort(key=lambda output: np.nanmean(_merit(output, items.truth)))
            outputs = outputs[:: -(len(outputs) // -_MODELS)]
        merits = np.array(
            [
                np.where(True if o.present is None else o.present, _merit(o, items.truth), np.nan)
                for o in outputs
            ]
        )
        merits -= observed_mean(merits, 1)[:, None]
        values = np.nan_to_num(merits - observed_mean(merits, 0) if len(merits) > 1 else merits)
        values = values[: 1 if len(values) == 2 else None]
        values -= np.array(
            [(np.bincount(self.cell, v) / self.cell_size)[self.cell] for v in values]
        )
        size = np.linalg.norm(values, axis=1)
        real = size > 1e-9 * np.nanmax(np.abs(merits), initial=0) * np.sqrt(n)
        self.values = values[real] / size[real, None]
        # Models that move alike bring less than one test each.
        self.independent = real.sum() ** 2 / max(((self.values @ self.values.T) ** 2).sum(), 1)

    def sums(self, group: Ints, trend: int = 0) -> Floats:
        """Model × group, less a polynomial in the groups' order."""
        sums = np.array([np.bincount(group, v) for v in self.values], dtype=float)
        size = np.bincount(group)
        if not trend:
            return sums
        shape = np.polynomial.legendre.legvander(np.linspace(-1, 1, len(size)), trend)
        return (
            sums - (shape @ np.linalg.lstsq(shape.T * size @ shape, shape.T @ sums.T)[0]).T * size
        )

    def effect(self, group: Ints, trend: int = 0) -> tuple[float, float]:
        """The design effect, and its p if rows are independent."""
        from scipy.special import chdtrc

        shared = joint_codes([group, self.cell], len(group))
        lost = (np.bincount(shared)[shared] / self.cell_size[self.cell]).sum()
        free = len(group) - lost - trend * len(group) / (group.max() + 1)
        expected = free / max(len(group) - len(self.cell_size), 1)
        if not len(self.values) or expected < 0.2:
            return 1.0, 1.0
        effect = (self.sums(group, trend) ** 2).sum(axis=1).mean() / expected
        squares = self.values**2
        half = np.mean([(np.bincount(group, s) ** 2).sum() - s @ s for s in squares])
        freedom = expected * self.independent / max(half, 1e-300)
        return float(effect), float(chdtrc(freedom, effect * freedom)) if half > 1e-15 else 1.0

    def block(self, step: Ints, alpha: float) -> int:
        """Steps in a block, such that blocks miss a tenth of the variance; 1 if none are needed."""
        from scipy.special import ndtr

        if not len(self.values):
            return 1
        sums = self.sums(step, _TREND)
        products = (sums[:, 1:] * sums[:, :-1]).sum(axis=0)
        z = products.sum() / max(np.linalg.norm(products), 1e-300)
        if ndtr(-z) > alpha or 2 * products.sum() < (_LEAST_EFFECT - 1) * (sums**2).sum():
            return 1
        steps = sums.shape[1]
        power = (np.abs(np.fft.rfft(self.sums(step), 2 * steps)) ** 2).sum(axis=0)
        covariance = np.fft.irfft(power)[:steps]
        lags = np.arange(1, max(int((covariance <= 0).argmax()), 2))
        spread = covariance[0] + 2 * covariance[lags].sum()
        return int(np.clip(np.ceil(20 * (lags @ covariance[lags]) / spread), 2, steps // 2))


def _groups(cases: Table, column: str) -> tuple[Ints, bool]:
    """Each row's group, with one of its own for a blank; and whether they are numbers in order."""
    group = cases.groups(column)
    if group.max() + 1 == len(cases):
        return group, False
    blank, numeric = is_blank(cases, column), cases.first(column, 200).is_numeric(column)
    value = cases.codes(column)[0] * 1.0
    with suppress(InputError):
        value = cases.numbers(column) if numeric and not is_id(column) else value
    value = np.where(blank, np.nanmax(value, initial=0) + 1 + np.arange(len(value)), value)
    return np.unique(value, return_inverse=True)[1], numeric and not is_id(column)


def _steps(cases: Table, column: str) -> Ints | None:
    """Each row's place in time, if the column holds dates, is named for time, or counts rows."""
    first, named = cases.first(column, 200), is_usual("time", column)
    try:
        if holds_dates(first, column) or (named and not first.is_numeric(column)):
            when = cases.dates(column)
        elif first.is_numeric(column) and (named or is_label(first, column)):
            when = cases.numbers(column)
        else:
            return None
    except InputError:
        return None
    if np.isnan(when).mean() > 0.1:
        return None
    step = np.unique(when, return_inverse=True)[1]
    least = (
        _FEWEST_STEPS if named or when.dtype.kind == "M" else max(_FEWEST_STEPS, 0.9 * len(step))
    )
    return step if step.max() + 1 >= least else None


def _blocks(step: Ints, site: Ints, length: int) -> Ints:
    """Blocks of about so many steps. Sites that follow each other in time get their own."""
    home = np.zeros(step.max() + 1, dtype=np.int64)
    home[step] = site
    stretch = np.cumsum(np.diff(home, prepend=home[0]) != 0)
    if (home[step] != site).any() or stretch[-1] > site.max():
        stretch[:] = 0
    size = np.bincount(stretch)
    within = np.arange(len(home)) - (np.cumsum(size) - size)[stretch]
    part = within * np.maximum(np.round(size / length), 1)[stretch] // size[stretch]
    return joint_codes([stretch, part], len(home))[step]


def _groupings(
    cases: Table, columns: Sequence[str], items: Items, notes: list[Note]
) -> Iterator[_Grouping]:
    found = {c: _groups(cases, c) for c in columns if is_id(c) or is_label(cases, c)}
    found = {c: each for c, each in found.items() if 0 < each[0].max() < len(cases) - 1}
    steps = {c: step for c in columns if (step := _steps(cases, c)) is not None}
    if not found and not steps:
        return
    differences, few = _Differences(items), []
    tried = sum(group.max() + 1 >= _FEWEST_GROUPS for group, _ in found.values())
    for column, (group, ordered) in found.items():
        many = group.max() + 1 >= _FEWEST_GROUPS
        # An age or a size moves the differences smoothly, which leaves the rows independent.
        effect, p = differences.effect(group, _TREND * (ordered and many))
        if is_id(column) and joint_codes([group, items.site], len(cases)).max() + 1 < len(cases):
            yield _Grouping(column, group, max(effect, 1.0))
        elif many and effect > _LEAST_EFFECT and p < 0.9 * _ALPHA / tried:
            yield _Grouping(column, group, effect)
        elif not many and p < 0.1 * _ALPHA / len(found):
            few.append(column)
    for column, step in steps.items():
        if (length := differences.block(step, 0.1 * _ALPHA / len(steps))) > 1:
            group = _blocks(step, items.site, length)
            effect = max(differences.effect(group)[0] / _BLOCKS_YIELD, 0.0)
            yield _Grouping(column, group, effect, in_time=True)
    if few and len(items.methods) > 1:
        message = (
            f"The differences vary with {listing(map(repr, few), 4)}; the claims are for the mix "
            "that is in the rows."
        )
        advice = (
            Setting("site"),
            " compares within a column's values, and ",
            Setting("cluster"),
            " takes them as a sample.",
        )
        notes.append(Note("differences_vary", message, advice))


def with_dependence(
    items: Items, cases: Table, columns: Sequence[str]
) -> tuple[Items, dict[str, str]]:
    """The items in the groups or blocks that matter most, and the role of their column."""
    notes: list[Note] = []
    found = sorted(
        _groupings(cases, sorted(columns), items, notes), key=lambda g: -round(g.effect, 6)
    )
    if not found:
        return items.noted(*notes), {}
    best = found[0]
    size, name = int(best.group.max()) + 1, best.column
    what = (
        count(size, "block") + " in the order of" if best.in_time else count(size, "group") + " by"
    )
    why = "it repeats" if is_id(name) and not best.in_time else "their results move together"
    note = Note(
        "rows_grouped",
        f"The rows are resampled as {what} {name!r}, since {why}.",
        (Setting("cluster", "none"), " takes all rows as independent."),
    )
    grouped = replace(
        items,
        cluster=best.group,
        cluster_name=f"stretch of {name}" if best.in_time else name,
        of_people=not best.in_time and (is_id(name) or size >= _PEOPLE),
    )
    return grouped.noted(note), {name: "cluster"}
