"""What a part of a result that only some kinds of comparison have must say of itself."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from holdsup.content import Figure, ReportTable
from holdsup.inference.findings import Findings


def _nothing(part: Any) -> str:
    return ""


@dataclass(frozen=True)
class Detail:
    """`key` is its attribute of a Comparison, its JSON key and the name of its section.

    Each function takes the stored part.

    - `sentence`, given also the ranked metrics, is for the verdict. It may be a `paragraph` of
      its own: 0 comes straight after the answer, and 1 after the exceptions and the other scope.
    - `methods` is for the methods paragraph, and `draws` there for draws that are no bootstrap's.
      It comes before the tests, unless it is `methods_last`.
    - `objection`, given also a method, is why that may not pass a gate.
    - `items`, given also `holdsup.plots`, fill its section of the report. Their names are among
      `figures` and `tables`. The section follows the one named `after`.
    """

    key: str
    kinds: tuple[str, ...]
    title: str
    items: Callable[[Any, Any], Iterable[str | Figure | ReportTable]]
    figures: tuple[str, ...]
    tables: tuple[str, ...] = ()
    after: str = "differences"
    sentence: Callable[[Any, Sequence[str]], str] | None = None
    methods: Callable[[Any], str] = _nothing
    draws: Callable[[Any, Findings], str] | None = None
    objection: Callable[[Any, str], str] | None = None
    paragraph: int | None = None
    methods_last: bool = False
