"""The sentences of a verdict that all kinds of comparison share."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from math import comb

import numpy as np

from holdsup.comparison.records import Ranked, ScoreTable, Upset
from holdsup.inference.claims import Pair
from holdsup.inference.pairs import PairTest
from holdsup.mcda import DatasetConcordanceReport
from holdsup.robustness import Robustness
from holdsup.wording import count, listing, number, p_value, percent, preposition


def lead(
    lines: Sequence[Ranked],
    pairs: Sequence[Pair],
    figure: str,
    test: str,
    baseline: str | None,
    *,
    also_by_site: bool = False,
) -> list[str]:
    """Who is first, whom it beats, and who else could be best.

    Where pairs are tested `also_by_site`, it says that these claims are the overall ones.
    """
    overall = " overall" * also_by_site
    leader = lines[0].method
    firsts = [line.method for line in lines if line.rank == 1]
    best = [line.method for line in lines if line.rank_set[0] == 1]
    own = [pair for pair in pairs if pair.a == leader and pair.significant]
    won = [pair for pair in own if pair.better == leader]
    evidence = ""
    if won:
        largest = max(pair.p_adjusted for pair in won)
        evidence = f"({test}, {'largest ' * (len(won) > 1 and largest >= 0.001)}{p_value(largest)})"
    if len(firsts) > 1:
        sentences = [f"{listing(firsts)} tie for first ({figure})."]
    elif len(won) == len(lines) - 1:
        rivals = won[0].b if len(won) == 1 else f"each of the other {len(won)}"
        return [f"{leader} ranks first ({figure}) and beats {rivals}{overall} {evidence}."]
    elif won:
        beaten = (
            listing((p.b for p in won), 3)
            if len(won) < 5
            else f"{len(won)} of its {len(lines) - 1} rivals"
        )
        sentences = [f"{leader} ranks first ({figure}) and beats {beaten}{overall} {evidence}."]
    elif any(pair.a == leader and not np.isnan(pair.p) for pair in pairs):
        whom = f"the baseline {baseline}" if baseline not in (None, leader) else "any rival"
        sentences = [
            f"{leader} ranks first ({figure}) but is not shown to beat {whom}{overall} ({test})."
        ]
    else:
        sentences = [f"{leader} ranks first ({figure})."]
    if lost := [pair.b for pair in own if pair.better != leader]:
        sentences.append(f"Head to head it is beaten by {listing(lost)}.")
    if len(best) == 1 and lost:
        sentences.append("There is no clear winner: every method is beaten by some rival.")
    elif len(best) == 1:
        open_pairs = [line.method for line in lines[1:] if line.method not in {p.b for p in own}]
        but = (
            f", but it is not shown to beat {listing(open_pairs, 4)}{overall}" if open_pairs else ""
        )
        sentences.append(
            f"Every other method is beaten by some rival, so only {leader} could be best{but}."
        )
    elif len(best) == len(lines) > 4:
        sentences.append(f"There is no clear winner: any of the {len(best)} could be best.")
    else:
        sentences.append(f"There is no clear winner: {listing(best, 6, 'or')} could be best.")
    return sentences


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


def agreement(report: DatasetConcordanceReport | None, unit: str, ceiling: str = "") -> str:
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
    which = f"{unit}s" if most else f"{telling} {unit}s that tell the methods apart"
    return f"The {which} {how} on the order (mean tau {tau:z.2f}{ceiling})."


def exceptions(leader: Ranked, upsets: Sequence[Upset], unit: str) -> list[str]:
    """Where the leader loses, and to whom."""
    name, at = leader.method, preposition(unit)
    behind = [upset for upset in upsets if upset.ahead]
    if not behind:
        return [f"No method is ahead of {name} {at} any {unit}."] if leader.n_datasets > 1 else []
    if len(behind) <= 3:
        places = by_place(((upset.dataset, upset.ahead) for upset in behind), unit)
        return [f"{name} trails {', and '.join(places)}."]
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
        f"It is last {at} {listing(last, 4)}."
        if last
        else f"Its worst place is {worst.rank}{f' of {worst.of}' * same_field}, {at} "
        f"{listing(tied, 4)}{f', behind {listing(worst.ahead, 3)}' * (len(tied) == 1)}.",
    ]


def by_place(found: Iterable[tuple[str, Sequence[str]]], unit: str) -> list[str]:
    """From datasets and the names that go with each: 'a and b on x and y', 'c on z'."""
    places = defaultdict(list)
    for dataset, names in found:
        places[tuple(names)].append(dataset)
    at = preposition(unit)
    return [f"{listing(names, 3)} {at} {listing(where, 4)}" for names, where in places.items()]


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
                else f"{len(dropped)} {unit}s ({listing(dropped, 3)})"
                if len(dropped) <= 4
                else f"its {len(dropped)} most favourable {unit}s"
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


def figure(lines: Sequence[Ranked], table: ScoreTable, headline: str) -> str:
    leader, datasets = lines[0], len(table.datasets)
    if datasets == 1:
        value = f"{table.metrics[0].id} {number(table.values[0, 0, 0])}, " * (
            len(table.metrics) == 1
        )
        return f"{value}of {len(lines)} methods on one dataset"
    value = (
        f"{leader.score:.2f} of {len(lines)}" if headline == "mean rank" else number(leader.score)
    )
    if leader.n_datasets < datasets:
        return f"{headline} {value}, on {leader.n_datasets:,} of {datasets:,} datasets"
    return f"{headline} {value} over {datasets:,} datasets"


def too_few(table: ScoreTable, test: PairTest, alpha: float, baseline: str | None) -> str:
    methods, datasets = table.ranks.shape
    present = (~np.isnan(table.ranks)).astype(np.float32)
    own = slice(None) if baseline is None else [table.methods.index(baseline)]
    shared = present[own] @ present.T
    shared[np.arange(len(shared)), np.arange(methods)[own]] = 0
    needed = test.needed(methods, int((shared > 0).sum()) // (1 + (baseline is None)), alpha)
    most = int(shared.max())
    if most >= needed:
        return ""
    reason = (
        "With one dataset nothing can be tested"
        if datasets == 1
        else f"No pair shares more than {count(most, 'dataset')}"
        if most < datasets
        else "There are too few datasets"
    )
    return f"{reason}: it takes {needed} datasets to separate any pair."
