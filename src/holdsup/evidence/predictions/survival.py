"""Times to an event, some of them censored, as the truth."""

from typing import Any

from holdsup.cards import HIGHER
from holdsup.errors import InputError, Setting, either, instead
from holdsup.evidence.classes import cells_of
from holdsup.inference.findings import Findings
from holdsup.items import Truth
from holdsup.metrics.encoding import encode_truth
from holdsup.tables.cells import as_text
from holdsup.tables.keys import finite_numbers
from holdsup.tables.labels import refuse_misspelt
from holdsup.tables.table import Table
from holdsup.wording import fold, listing

_EVENTS = frozenset(["1", "true", "yes", "y", "event", "dead", "death", "died", "deceased"])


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
    plain = [name for name in names if name.casefold() in _EVENTS]
    if label is None and (len(plain) != 1 or "2" in names or "cens" in fold(event)):
        raise InputError(
            f"{cases.name}: say which value of {event!r} is the event, and not censoring: ",
            *either(instead(pos_label=name) for name in reversed(names)),
            ".",
        )
    truth = encode_truth(status, plain[0] if label is None else label)
    return Truth(None, truth.codes, (0, 1), times=times), as_text(truth.classes[1])


def refuse_times_as_risks(findings: Findings, directed: bool) -> None:
    """Predicted times or chances of survival would rank the models upside down."""
    wrong = all(estimate.high < 0.5 for estimate in findings.headline_estimates)
    if wrong and not directed and findings.metrics[0].polarity == HIGHER:
        raise InputError(
            "Every model's predictions are higher for those who last longer, as times or chances "
            "of survival are. c_index needs risks: negate them, or say which is better with ",
            *either(instead(metrics=f"c_index:{way}") for way in ("lower", "higher")),
            ".",
        )
