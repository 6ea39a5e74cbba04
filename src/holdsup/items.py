"""Several methods' outputs for the same cases: predictions, or each case's scores."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from holdsup.arrays import Bools, Floats, Ints
from holdsup.errors import Note

Codes = NDArray[np.int16]


@dataclass(frozen=True)
class Truth:
    """`values` if it is numeric; `codes` into `classes` if it can be classes.

    Of two classes, the second is the positive one, and a matrix has it in `positive_column`.
    With `times`, the classes are censored and event, and each row was followed for so long.
    """

    values: Floats | None = None
    codes: Codes | None = None
    classes: tuple[Any, ...] = ()
    positive_column: int = 1
    times: Floats | None = None

    @property
    def binary(self) -> bool:
        return len(self.classes) == 2

    @property
    def of_one_event(self) -> bool:
        """Whether each row is known to be positive or not: a censored one is not."""
        return self.binary and self.times is None

    def take(self, rows: Any) -> "Truth":
        values, codes, times = (_take(a, rows) for a in (self.values, self.codes, self.times))
        return replace(self, values=values, codes=codes, times=times)


@dataclass(frozen=True)
class ModelOutput:
    """A model's predictions. A form that they cannot take is None.

    `values` are the numbers as given. `scores` are for the positive class (Booleans if the
    model gave only labels), or rows × classes.
    `labels` are class codes, one past the last for a label that the truth never has. `present`
    is None if every row has a prediction.
    """

    values: Floats | None = None
    scores: Floats | None = None
    labels: Codes | None = None
    present: Bools | None = None

    @property
    def is_labels(self) -> bool:
        """Whether the model gave nothing finer than a class."""
        return self.scores is None or self.scores.dtype == bool

    def take(self, rows: Any) -> "ModelOutput":
        values = _take(self.values, rows)
        scores = values if self.scores is self.values else _take(self.scores, rows)
        present = _take(self.present, rows)
        whole = present is None or present.all()
        return ModelOutput(values, scores, _take(self.labels, rows), None if whole else present)


def _take(array: Any, rows: Any) -> Any:
    return None if array is None else array[rows]


@dataclass(frozen=True)
class Items:
    """A row for each case, and an output for each method. `noun` is what the rows are called,
    and `site_noun` a site.

    `site` indexes `sites`. `cluster` numbers, from 0, the groups of rows that are not independent.
    If they are `of_people`, each counts as one case where small cells are protected.
    With an empty `truth`, the outputs are each row's score, or a column for each of several scores.
    `widening` has factors on the noise, for dependence that reaches beyond the clusters: for the
    "differences" between models, and for each family of metrics, under its `widened_as`.
    """

    methods: tuple[str, ...]
    sites: tuple[str, ...]
    site: Ints
    truth: Truth
    outputs: tuple[ModelOutput, ...]
    weight: Floats | None = None
    cluster: Ints | None = None
    cluster_name: str = "cluster"
    of_people: bool = True
    noun: str = "rows"
    site_noun: str = "site"
    notes: tuple[Note, ...] = ()
    widening: Mapping[str, float] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.site)

    @property
    def scored(self) -> bool:
        """Whether the outputs are scores already."""
        return self.truth.values is None and self.truth.codes is None

    def at_sites(self, kept: Bools) -> "Items":
        """The rows of these sites."""
        rows = kept[self.site]
        return replace(
            self,
            sites=tuple(compress(self.sites, kept)),
            site=(np.cumsum(kept) - 1)[self.site[rows]],
            truth=self.truth.take(rows),
            outputs=tuple(output.take(rows) for output in self.outputs),
            weight=_take(self.weight, rows),
            cluster=None
            if self.cluster is None
            else np.unique(self.cluster[rows], return_inverse=True)[1],
        )

    def cases_of(self, *methods: int) -> np.ndarray | None:
        """The rows that all these methods predict, or None if that is every row."""
        masks = [mask for m in methods if (mask := self.outputs[m].present) is not None]
        return np.logical_and.reduce(masks) if masks else None

    def noted(self, *notes: Note) -> "Items":
        return replace(self, notes=(*self.notes, *notes))
