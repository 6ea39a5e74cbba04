"""Why a method that is required does not pass. In doubt, it does not."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import isnan

from holdsup.cards import HIGHER, Card
from holdsup.comparison.records import Ranked, ScoreTable, Verdict
from holdsup.errors import InputError
from holdsup.inference.claims import Pair
from holdsup.inference.findings import Findings
from holdsup.inference.scopes import HERE
from holdsup.wording import listing, number


@dataclass(frozen=True)
class Gate:
    """`card` is what the pairs' differences are of, and `where` the verdict's scope in words.

    If `evened_out`, they are of losses relative to each series, or typical ones, so that a margin
    must hold for the plain means too.
    """

    ranking: Sequence[Ranked]
    pairs: Sequence[Pair]
    verdict: Verdict
    evidence: Findings | None
    table: ScoreTable | None
    card: Card
    where: str
    evened_out: bool

    def objections(self, method: str, margin: float | None, fewest: float) -> Iterator[str]:
        """A pair was tested only if it shares the `fewest` datasets."""
        names = [line.method for line in self.ranking]
        if method not in names:
            choices = listing(map(repr, names), 12)
            raise InputError(f"There is no method {method!r} to require. Choose from {choices}.")
        if len(names) == 1:
            raise InputError(
                f"{method} has no rival, so it could never fail. Add one to require it."
            )
        low, high = self.card.range
        if margin is not None and low is not None and high is not None and margin >= high - low:
            raise InputError(
                f"A margin of {margin:g} spans all of {self.card.id}, which runs from {low:g} to "
                f"{high:g}. Give it in those units, as {(high - low) / 50:g} for two points."
            )
        own = {p.b if p.a == method else p.a: p for p in self.pairs if method in (p.a, p.b)}
        if margin is None:
            yield from self._behind(method, own, fewest)
        elif far := [
            name
            for name in names
            if name != method and not self._near(method, own.get(name), margin)
        ]:
            within = f"within {margin:g} of {listing(far)}"
            yield f"{method} is not shown to be {within} {self.where}."
        if margin is not None and self.evened_out:
            best = min(self.ranking, key=lambda line: line.value)
            if (gap := self.ranking[names.index(method)].value - best.value) > margin:
                yield f"By plain means, {method} is {number(gap)} behind {best.method}."
        for record in self.evidence.losses(method) if self.evidence else ():
            same = self.evidence and record.metric == self.evidence.headline_metric.id
            ends = abs(record.low), abs(record.high)
            if not (same and margin is not None and all(end <= margin for end in ends)):
                yield f"{record.better} beats {method} at {record.site} ({record.metric})."
        if margin is not None and self.table and self.table.failed[names.index(method)].any():
            yield f"{method} failed on some data, and a failure is within no margin."

    def _behind(self, method: str, own: dict[str, Pair], fewest: float) -> Iterator[str]:
        rank = next(line.rank for line in self.ranking if line.method == method)
        if method not in self.verdict.could_be_best:
            if rivals := [name for name, pair in own.items() if pair.better == name]:
                yield f"{method} is beaten by {listing(rivals)}."
            else:
                yield f"{method} is ruled out as the best {self.where}."
            return
        pair = own.get(leader := self.verdict.leader)
        lead = pair and pair.lead(self.verdict.scope)
        untested = not pair or isnan(pair.p) or pair.shared < fewest
        if rank > 1 and (untested or (lead and lead.noiseless)):
            yield f"{method} trails {leader}, and that could not be tested."

    def _near(self, method: str, pair: Pair | None, margin: float) -> bool:
        if pair is None or (lead := pair.lead(self.verdict.scope)) is None:
            return False
        more_is_ours = (self.card.polarity == HIGHER) == (pair.a == method)
        worst = [-lead.low if more_is_ours else lead.high]
        if self.evidence and self.evidence.unseen is not None and self.verdict.scope == HERE:
            unseen = float(self.evidence.unseen[self.evidence.methods.index(method)])
            worst.append(unseen + (-lead.difference if more_is_ours else lead.difference))
        if self._evened_out:
            a, b = (line for line in self.ranking if line.method in (pair.a, pair.b))
            worst.append(b.high - a.low if more_is_ours else a.high - b.low)
        return all(end <= margin for end in worst)

    @property
    def _evened_out(self) -> bool:
        """Such a lead shrinks the large datasets, so the plain means must be near as well."""
        table = self.table
        if table is None or self.evidence or self.verdict.scope != HERE:
            return False
        return len(table.metrics) == 1 < len(table.datasets) and not self.card.bounded
