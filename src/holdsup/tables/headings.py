"""The headings that people usually give to columns."""

import re

from holdsup.wording import fold

_USUAL = {
    "method": "(method|model|algorithm|classifier|tool|framework)s?(name|id)?",
    "dataset": "(dataset|task)s?(name|id)?",
    "repeat": "(random)?seed|fold(id)?|run|iteration|repeat|resample|replicate",
    "metric": "(metric|measure)(name|id)?",
    "value": "(metric)?value|score|result",
}
# Trackers put these before a run's settings.
_SETTING = re.compile(r"^(params?|config|tags)[._]", re.IGNORECASE)


def is_usual(role: str, column: str) -> bool:
    return re.fullmatch(_USUAL[role], fold(_SETTING.sub("", column))) is not None


_PERSON = "patient|subject|participant|person|user|customer"
_ID = re.compile(f"({_PERSON}|case|question|sample|row)?id|{_PERSON}|question|index")


def is_id(column: str) -> bool:
    """Whether a column's name says that it identifies cases or people."""
    return _ID.fullmatch(fold(column)) is not None
