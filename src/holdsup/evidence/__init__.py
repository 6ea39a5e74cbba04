"""What users bring: one package for each kind, which reads it and gives its estimates."""

from typing import Any, Protocol

from holdsup.inference.claims import Claims
from holdsup.inference.estimates import Estimates
from holdsup.tables.table import Origin


class Evidence(Protocol):
    """It is made from a source and the options of its kind, and is read and checked by then."""

    kind: str
    origins: tuple[Origin, ...]
    """The files and frames that were read."""
    settings: dict[str, Any]
    """What was worked out from the options and the data, to be recorded with the options."""

    def estimate(self) -> Estimates: ...

    def details(self, estimates: Estimates, claims: Claims) -> dict[str, Any]:
        """The parts of the result that only this kind has, by their keys in `holdsup.details`."""
