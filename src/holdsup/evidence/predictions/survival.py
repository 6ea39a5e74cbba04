"""Times to an event, some of them censored, as the truth."""

import re
from collections.abc import Sequence
from typing import Any

from holdsup.errors import InputError, Setting, adding, either, instead
from holdsup.evidence.classes import cells_of
from holdsup.inference.findings import Findings
from holdsup.items import Truth
from holdsup.metrics.encoding import encode_truth
from holdsup.tables.cells import as_text
from holdsup.tables.keys import finite_numbers
from holdsup.tables.labels import refuse_misspelt
from holdsup.tables.table import Table
from holdsup.wording import fold, listing

YES = frozenset(["1", "true", "yes", "pos", "positive", "y"])
_EVENTS = frozenset(["event", "dead", "death", "died", "deceased"])
_NO_EVENT = re.compile("ce?ns|alive|living|survive|survivor|free|lost")
_FOLLOW_UP = re.compile("time|surv|follow|duration|days|weeks|months|years")
_STATUS = re.compile("event|status|dead|death|died|ce?ns")


def refuse_forgotten_event(table: Table, time: str, unused: Sequence[str]) -> None:
    """Risks would be scored as guesses of the time, and a censored time taken as the true one."""
    for column in unused if _FOLLOW_UP.search(fold(time)) else ():
        if _STATUS.search(fold(column)) and table.count_distinct(column) == 2:
            raise InputError(
                f"{table.name}: {time!r} may be a time to the event in {column!r}. Add ",
                adding(event_col=column),
                " if the predictions are risks, or ",
                adding(metrics="rmse"),
                " if they are guesses of it.",
            )


def survival_truth(cases: Table, time: str, event: str, label: Any) -> tuple[Truth, str]:
    """And the label of the event. It is asked for unless it is plain: 1 and 2, or a column that
    marks the censored, are read both ways."""
    times, status = finite_numbers(cases, time), cells_of(cases, event)
    if (times < 0).any():
        raise InputError(
            f"{cases.place(int(times.argmin()))}: the time {time!r} must be 0 or more."
        )
    if status.dtype == object:
        refuse_misspelt(cases, event)
    classes = encode_truth(status).classes
    names = [as_text(each) for each in classes]
    if len(classes) != 2:
        raise InputError(
            f"{cases.name}: {event!r} must have two values, for an event and for censoring; got "
            f"{listing(map(repr, names), 4) or 'fractions'}. Count a competing event as censored, "
            "or check ",
            Setting("event_col"),
            ".",
        )
    plain = [name for name in names if name.casefold() in _EVENTS | YES]
    turned = _NO_EVENT.search(fold(event)) and not {*map(str.casefold, plain)} & _EVENTS
    if label is None and (len(plain) != 1 or "2" in names or turned):
        raise InputError(
            f"{cases.name}: say which value of {event!r} is the event, and not censoring: ",
            *either(instead(pos_label=name) for name in reversed(names)),
            ".",
        )
    truth = encode_truth(status, plain[0] if label is None else label)
    return Truth(None, truth.codes, (0, 1), times=times), as_text(truth.classes[1])


def refuse_times_as_risks(findings: Findings) -> None:
    """Predicted times or chances of survival would rank a model upside down."""
    if wrong := [e.method for e in findings.headline_estimates if e.high < 0.5]:
        raise InputError(
            f"The predictions of {listing(wrong)} are higher for those who last longer, as times "
            "or chances of survival are. c_index needs risks: negate them, or take them as they "
            "are with ",
            instead(metrics="c_index:higher"),
            ".",
        )
