"""Do the head-to-head majorities fit one order?"""

from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from holdsup.mcda import Standings
from holdsup.rankings.consensus import count_cycles, count_wins, margins_of
from holdsup.scores import Scores

if TYPE_CHECKING:
    import pandas as pd

LISTED_CYCLES = 20


@dataclass(frozen=True)
class Transitivity:
    """A Condorcet winner has more wins than losses against every rival.

    Each dataset counts once, whatever its weight, as in the wins and losses of a result's `pairs`.
    In a cycle each method has a majority over the next, and the last over the first. `cycles`
    lists the 20 that reach highest in the ranking.
    """

    condorcet_winner: str | None
    n_cycles: int
    cycles: tuple[tuple[str, str, str], ...]

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.cycles, columns=["a", "b", "c"])


def transitivity(scores: Scores | Standings) -> Transitivity:
    """Look for a Condorcet winner and for cycles of three.

    Args:
        scores: Scores, or Standings for a recipe other than the default.

    Example:
        >>> from holdsup import Scores, robustness
        >>> errors = [[1, 2, 3], [2, 3, 1], [3, 1, 2]]
        >>> robustness.transitivity(Scores.from_array(errors, ["mae"], methods=["a", "b", "c"]))
        Transitivity(condorcet_winner=None, n_cycles=1, cycles=(('a', 'b', 'c'),))
    """
    standings = Standings.of(scores)
    names = standings.best_first
    ahead = margins_of(count_wins(standings.ranks[standings.order].T)[0]) > 0
    cycles = (
        (names[a], names[a + b], names[a + c])
        for a in range(len(names))
        for b, c in np.argwhere(ahead[a, a:, None] & ahead[a:, a:] & ahead[a:, a])
    )
    winners = np.flatnonzero(ahead.sum(axis=1) == len(names) - 1)
    return Transitivity(
        names[winners[0]] if len(winners) else None,
        count_cycles(ahead),
        tuple(islice(cycles, LISTED_CYCLES)),
    )
