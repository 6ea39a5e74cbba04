"""A doubt that could change the leader or a claim stops the run. Any other becomes a note."""

from dataclasses import dataclass, field

from holdsup.arrays import Bools
from holdsup.errors import Fix, InputError, Note, either


@dataclass(frozen=True)
class Doubt:
    """What is in `question`, the reading that was `taken`, and the fixes for it and the other."""

    question: str
    taken: str
    as_taken: Fix | None
    otherwise: Fix

    def refusal(self, source: str) -> InputError:
        fixes = either(filter(None, (self.as_taken, self.otherwise)))
        return InputError(
            f"{source}: {self.question}, and that changes the result. Add ", *fixes, "."
        )

    @property
    def note(self) -> Note:
        message = (
            f"{self.question}. {self.taken}; the leader and the claims are the same either way."
        )
        return Note("readings_agree", message)


@dataclass
class Account:
    """What a reading makes of each column, which metrics it leaves unranked and why, and what it
    has to say. A cost that is `weighted`, by name, pattern or group, was asked for."""

    roles: dict[str, str] = field(default_factory=dict)
    unranked: dict[str, str] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    failed_cells: dict[str, Bools] = field(default_factory=dict)
    weighted: list[str] = field(default_factory=list)

    @property
    def costs(self) -> tuple[str, ...]:
        """Those that do not rank."""
        return tuple(name for name, why in self.unranked.items() if why == "cost")
