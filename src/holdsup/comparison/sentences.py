"""The sentences of a verdict that all kinds of comparison share."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from math import comb

import numpy as np

from holdsup import limits
from holdsup.comparison.records import Ranked, Upset
from holdsup.inference.claims import Pair
from holdsup.mcda import DatasetConcordanceReport
from holdsup.rankings.consensus import count_cycles
from holdsup.robustness import Robustness
from holdsup.wording import count, listing, located, p_value, percent, plural, preposition


def whom_it_beats(
    lines: Sequence[Ranked], pairs: Sequence[Pair], winner: bool, where: str
) -> Iterator[str]:
    """The leader's pairs under the correction for all, where that adds to the answer."""
    leader = lines[0].method
    own = [pair for pair in pairs if pair.a == leader and not np.isnan(pair.p)]
    won = [pair for pair in own if pair.better == leader]
    if len(lines) == 2 or not own:
        return
    opening = f"Pair by pair {where}, with a correction for their number, {leader}"
    if won:
        largest = max(pair.p_adjusted for pair in won)
        evidence = f"({'largest ' * (len(won) > 1 and largest >= 0.001)}{p_value(largest)})"
        beaten = (
            f"each of the other {len(won)}"
            if len(won) == len(lines) - 1
            else listing((p.b for p in won), 3)
            if len(won) < 5
            else f"{len(won):,} of its {len(lines) - 1:,} rivals"
        )
        yield f"{opening} beats {beaten} {evidence}."
    elif not winner:
        yield f"{opening} is not shown to beat any rival."
    if winner and len(won) < len(own):
        rest = listing((pair.b for pair in own if pair.better != leader), 3)
        yield (
            f"That {leader} is best is a single claim, which needs no correction for the number of "
            f"pairs; as one of many, its lead over {rest} would not pass."
        )
    if lost := [pair.b for pair in own if pair.better == pair.b]:
        yield f"Head to head it is beaten by {listing(lost)}."


def head_to_head(lines: Sequence[Ranked], pairs: Sequence[Pair]) -> str:
    """Rank sets follow the majorities of wins, which may not fit the ranking, or any order."""
    if not (turned := [pair for pair in pairs if pair.losses > pair.wins]):
        return ""
    place = {line.method: index for index, line in enumerate(lines)}
    ahead = np.zeros((len(lines),) * 2, dtype=bool)
    for pair in (pair for pair in pairs if pair.wins != pair.losses):
        ahead[(place[pair.a], place[pair.b])[:: 1 if pair.wins > pair.losses else -1]] = True
    cycle = len(lines) <= limits.METHODS_WITH_ALL_PAIRS and count_cycles(ahead)
    more = f", as in {count(len(turned) - 1, 'more pair')}" * (len(turned) > 1)
    return (
        f"Rank sets go by wins head to head, which {'run in a circle and ' * bool(cycle)}differ "
        f"from the ranking: {turned[0].b} has more than {turned[0].a}{more}."
    )


def among_the_rest(lines: Sequence[Ranked], pairs: Sequence[Pair], baseline: str | None) -> str:
    """The few pairs that stay open or, with a baseline, how it fares."""
    if baseline is not None:
        rivals = [
            (pair.a if pair.b == baseline else pair.b, pair.better)
            for pair in pairs
            if pair.significant
        ]
        above = listing(rival for rival, better in rivals if better == rival) or "none"
        below = listing(rival for rival, better in rivals if better != rival) or "none"
        return (
            f"Only pairs with the baseline were tested: {baseline} is beaten by {above}, and "
            f"beats {below}."
        )
    open_pairs = [p for p in pairs if not p.significant and not np.isnan(p.p)]
    every = len(pairs) == comb(len(lines), 2)
    if not every or not 0 < len(open_pairs) <= 2 or open_pairs[0].a == lines[0].method:
        return ""
    first, *second = (f"{pair.a} and {pair.b}" for pair in open_pairs)
    return f"{first} cannot be told apart{''.join(f', nor can {pair}' for pair in second)}."


def agreement(report: DatasetConcordanceReport | None, unit: str, ceiling: str) -> str:
    if report is None or np.isnan(tau := report.mean_pairwise_tau):
        return ""
    levels = (
        (0.9995, "agree fully"),
        (0.7, "agree strongly"),
        (0.4, "agree moderately"),
        (0.1, "agree only weakly"),
        (-0.1, "hardly agree"),
    )
    how = next((words for least, words in levels if tau >= least), "disagree")
    telling = int((~np.isnan(report.per_dataset_mean_tau)).sum())
    most = telling > 0.8 * len(report.evaluated_datasets)
    which = plural(unit) if most else f"{telling} {plural(unit)} that tell the methods apart"
    return f"The {which} {how} on the order (mean tau {tau:z.2f}{ceiling})."


def trailing(leader: Ranked, upsets: Sequence[Upset], unit: str) -> list[str]:
    """Where the leader loses, and to whom."""
    name, at = leader.method, preposition(unit)
    behind = [upset for upset in upsets if upset.ahead]
    if len(behind) <= 3:
        merely = ((u.dataset, [m for m in u.ahead if m not in u.confirmed]) for u in behind)
        places = by_place(((dataset, names) for dataset, names in merely if names), unit)
        also = "also " * any(upset.confirmed for upset in upsets)
        return [f"{name} {also}trails {', and '.join(places)}."]
    rivals = Counter(rival for upset in behind for rival in upset.ahead).most_common()
    # A cut inside a tie would pass off some of the tied rivals as the more frequent.
    often = [f"{rival} ({times})" for rival, times in rivals if times >= rivals[:3][-1][1]]
    last = [upset.dataset for upset in behind if upset.rank == upset.of]
    worst = max(behind, key=lambda upset: (upset.rank, -upset.of))
    tied = [upset.dataset for upset in behind if upset.rank == worst.rank]
    same_field = all(upset.of == worst.of for upset in behind if upset.rank == worst.rank)
    return [
        f"{name} is not first {at} {len(behind)} of its {count(leader.n_datasets, unit)}, where "
        f"it most often trails {listing(often, 3)}.",
        f"It is last {located(unit, last)}."
        if last
        else f"Its worst place is {worst.rank}{f' of {worst.of}' * same_field}, "
        f"{located(unit, tied)}{f', behind {listing(worst.ahead, 3)}' * (len(tied) == 1)}.",
    ]


def by_place(found: Iterable[tuple[str, Sequence[str]]], unit: str) -> list[str]:
    """From datasets and the names that go with each: 'a and b on x and y', 'c on z'."""
    places = defaultdict(list)
    for dataset, names in found:
        places[tuple(names)].append(dataset)
    return [f"{listing(names, 3)} {located(unit, where)}" for names, where in places.items()]


def fragility(robustness: Robustness | None, lines: Sequence[Ranked], unit: str) -> list[str]:
    """How often the leader stays first, and what would unseat it."""
    if robustness is None or lines[1].rank == 1:
        return []
    leader, sentences = lines[0].method, []
    if curve := robustness.specification:
        sentences.append(
            f"{leader} is first in {percent(curve.lead_share[0])} of "
            f"{count(len(curve.settings), 'setting')} (ways to scale and pool the scores)"
        )
        if (runner := 1 + curve.lead_share[1:].argmax()) and curve.lead_share[runner] >= 0.1:
            sentences[0] += f", and {curve.methods[runner]} in {percent(curve.lead_share[runner])}"
        sentences[0] += "."
    if left := robustness.leave_one_out:
        if dropped := left.fewest_datasets:
            which = (
                f"the {unit} {dropped[0]}"
                if len(dropped) == 1
                else f"{len(dropped)} {plural(unit)} ({listing(dropped, 3)})"
                if len(dropped) <= 4
                else f"its {len(dropped)} most favourable {plural(unit)}"
            )
            sentences.append(f"Dropping {which} makes {listing(left.then_first, 2)} first.")
        for kind, changes in ("metric", left.metrics), ("rival", left.rivals):
            causes = defaultdict(list)
            for name, firsts in changes.items():
                causes[firsts].append(name)
            sentences += [
                f"Leaving out the {kind} {listing(names, 3, 'or')} makes "
                f"{listing(firsts, 3)} first."
                for firsts, names in list(causes.items())[:3]
            ]
    return sentences
