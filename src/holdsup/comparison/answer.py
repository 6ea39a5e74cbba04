"""The verdict's first lines: who is best and by how much, the exceptions, and the other scope."""

from collections.abc import Iterator
from math import isnan

from holdsup.comparison import sentences
from holdsup.comparison.figures import basis_of_leads, values_of
from holdsup.comparison.overview import headline_name
from holdsup.comparison.result import Comparison
from holdsup.inference.claims import Pair
from holdsup.inference.composite import directions
from holdsup.inference.dated import SERIES_TEST
from holdsup.inference.findings import Difference
from holdsup.inference.intervals import card_ends
from holdsup.inference.paired import sign_test
from holdsup.inference.pairs import TESTS
from holdsup.inference.scopes import BEYOND, HERE, Lead, Scope
from holdsup.inference.serial import PLAIN_P
from holdsup.inference.sizes import amount, as_lead, in_points
from holdsup.wording import capital, count, listing, located, number, p_value, preposition, singular

_NAMED = 4


def _could_be(scope: Scope, methods: int, besides: int = 0) -> str:
    best = scope.could_be_best
    if len(best) == methods > _NAMED:
        return f"any of the {methods:,} could be best"
    return f"{listing(best[besides:], _NAMED + 1, 'or')} could be best{' too' * bool(besides)}"


def who(result: Comparison) -> str:
    scope, lines, leader = result.deciding, result.ranking, result.verdict.leader
    assert scope is not None
    firsts = [line.method for line in lines if line.rank == 1]
    first = f"{listing(firsts)} tie for first" if len(firsts) > 1 else f"{leader} ranks first"
    if scope.untested:
        others = result.verdict.scope == BEYOND and not getattr(result.claims, HERE).untested
        about = " beyond them" * others
        return f"{capital(result.where(HERE))}, {first}, but nothing could be tested{about}."
    where = capital(result.where())
    if scope.winner:
        return f"{where}, {leader} is best{' overall' * bool(result.verdict.exceptions)}."
    if len(scope.could_be_best) == len(firsts):
        return f"{where}, {first}{', and all others are ruled out' * (len(firsts) < len(lines))}."
    return f"{where}, {first}, but {_could_be(scope, len(lines), len(firsts))}."


def _value(result: Comparison) -> str:
    leader, table = result.ranking[0], result.table
    assert table is not None
    mean = "mean " * result.of_means
    it, its = (
        (leader.method, f"{leader.method}'s") if result.ranking[1].rank == 1 else ("It", "Its")
    )
    if len(table.metrics) == 1:
        value = f"{its} {mean}{result.compared.id} is {number(leader.value)}"
    else:
        cards, figures, _ = values_of(result)
        values = (f"{c.measure} {number(v)}" for c, v in zip(cards, figures[0, :, 0], strict=True))
        value = f"{it} has {mean}{listing(values, 3)}"
    if result.evidence or len(table.datasets) == 1:
        return value
    figure = (
        f"{leader.score:.2f} of {len(result.ranking):,}"
        if result.headline == "mean rank"
        else number(leader.score)
    )
    of_all = f", on {leader.n_datasets:,} of the datasets" * (
        leader.n_datasets < len(table.datasets)
    )
    repeated = leader.score == leader.value and not of_all
    return value if repeated else f"{value} ({headline_name(result)} {figure}{of_all})"


def _noise(result: Comparison, scope: Scope, pair: Pair, lead: Lead) -> str:
    if lead.noiseless and result.verdict.scope == HERE:
        return "which cannot be tested, since neither varies"
    alpha = result.settings["alpha"]
    by_series = scope.test == SERIES_TEST and not result.settings["by"]
    if by_series and pair.p > PLAIN_P["series"] and sign_test(pair.wins, pair.losses) <= alpha:
        return "which the mean over the series does not bear out"
    test = f"{TESTS[scope.test].label}, " if scope.test in TESTS else ""
    aside = ""
    if pair.p > alpha:
        weight = f"within {scope.noise}"
        weight += " once missing predictions count as errors" * bool(
            result.settings.get("skips_charged")
        )
    elif as_lead(lead, result.compared)[0] < 0:
        weight, aside = f"beyond {scope.noise}", f". It is first only by {result.headline}"
    elif pair.b in scope.could_be_best:
        weight = "not enough to rule it out"
    else:
        weight = f"beyond {scope.noise}"
    return f"which is {weight} ({test}{p_value(pair.p)}){aside}"


def by_how_much(result: Comparison) -> str:
    """The leader's value, and its lead over the runner-up, or the next that could be best."""
    scope, (leader, second, *_), card = result.deciding, result.ranking, result.compared
    table, value = result.table, _value(result)
    assert scope is not None and table is not None
    own = (pair for pair in result.pairs if pair.a == leader.method)
    pair = min(own, key=lambda p: isnan(p.p) or p.b not in scope.could_be_best, default=None)
    if pair is None or (lead := pair.lead(result.verdict.scope)) is None:
        gap = directions([card])[0] * (leader.value - second.value)
        alike = leader.n_datasets == second.n_datasets and gap > 0
        return f"{value}, {amount(card, gap)} ahead of {second.method}." if alike else f"{value}."
    size, low, high = as_lead(lead, card)
    size, low, high, side = (
        (-size, -high, -low, "behind") if size < 0 else (size, low, high, "ahead of")
    )
    placed = (
        f"{amount(card, size, low, high)} {side} {pair.b}"
        if not isnan(size)
        else f"ahead of {pair.b}"
    )
    subject = "their composite is" if len(table.metrics) > 1 else "it is"
    basis = f"{basis_of_leads(result)} ".lstrip()
    if result.has_typical_leads():
        losses = count(pair.losses, "loss", "losses")
        tally = f", with {count(pair.wins, 'win')}, {count(pair.ties, 'tie')} and {losses}"
        # In a breakdown, the wins are counted over its parts, and the test is not.
        placed = f"and {basis}{subject} typically {placed}{tally * (not result.settings.get('by'))}"
    elif basis or len(table.metrics) > 1:
        placed = f"and {basis}{subject} {placed}"
    elif not in_points(card):
        placed = f"and it is {placed}"
    return f"{value}, {placed}, {_noise(result, scope, pair, lead)}."


def _loss(result: Comparison, record: Difference) -> str:
    assert result.table is not None
    cards = {card.id: card.as_compared for card in result.table.metrics}
    metric = f" in {record.metric}" * (len(cards) > 1)
    by = amount(cards.get(record.metric, result.compared), abs(record.difference))
    return f"{record.better} beats it {located(result.unit, [record.site])}{metric}, by {by}"


def exceptions(result: Comparison) -> Iterator[str]:
    """Where the leader is beaten, and then where it merely trails."""
    leader, upsets, unit, local = (
        result.ranking[0],
        result.verdict.exceptions,
        result.unit,
        result.local,
    )
    if result.table is None or (len(result.table.datasets) == 1 and not upsets):
        return
    if not upsets:
        overall = " in the composite" * (len(result.table.metrics) > 1)
        yield f"Exceptions: none. No method is ahead of it{overall} {preposition(unit)} any {unit}."
        return
    losses = sorted(
        local.losses(leader.method) if local else (),
        key=lambda r: (r.p_adjusted, -abs(r.difference)),
    )
    tested = local.tested_against(leader.method) if local else set()
    trails = [(u.dataset, rival) for u in upsets for rival in u.ahead if rival not in u.confirmed]
    noise = getattr(result.claims, HERE).noise or "sampling noise"
    if result.evidence and result.evidence.tested_by and result.deciding:
        noise = result.deciding.noise or noise
    if losses:
        told = [
            _loss(result, record)
            for record in losses[: _NAMED if len(losses) <= _NAMED else _NAMED - 1]
        ]
        more = f"; and {count(len(losses) - len(told), 'more loss', 'more losses')} beyond {noise}"
        yield f"Exceptions: {'; '.join(told)}{more * (len(told) < len(losses))}."
    elif tested & set(trails):
        yield f"Exceptions: none that is beyond {noise}."
    else:
        yield "Exceptions, untested:"
    if trails:
        yield from sentences.trailing(leader, upsets, unit)
    if 0 < (untested := len(set(trails) - tested)) < len(trails) + len(losses):
        yield f"{untested:,} of these losses had no test."


def other_scopes(result: Comparison) -> Iterator[str]:
    """The scope that does not decide, and why the one that does has no test."""
    for name in HERE, BEYOND:
        scope: Scope = getattr(result.claims, name)
        if name == result.verdict.scope and not scope.untested:
            continue
        where = capital(result.terms.others if name == BEYOND else result.where(HERE))
        if scope.untested:
            yield f"{where}: {scope.untested}."
            continue
        best = f"{scope.winner} is best, beyond {scope.noise}"
        found = best if scope.winner else _could_be(scope, len(result.ranking))
        yield f"{where}{' alone' * (name == HERE)}: {found}."


def too_few_for_pairs(result: Comparison) -> str:
    """A winner needs fewer datasets than a correction for all pairs does."""
    scope, methods = result.deciding, len(result.ranking)
    if scope is None or scope.test not in TESTS:
        return ""
    shared = [pair.shared for pair in result.pairs if pair.shared]
    stored = not result.noted("pairs_not_stored")
    pairs = len(shared) if stored else methods * (methods - 1) // 2
    needed = TESTS[scope.test].needed(methods, pairs, result.settings["alpha"])
    short = max(shared) < needed
    return (
        f"With that correction it takes {count(needed, result.unit)} to separate any pair." * short
    )


def what_is_open(result: Comparison) -> Iterator[str]:
    """How much of the leader's value is luck, and what it would take to name a winner."""
    scope, leader, card = result.deciding, result.ranking[0], result.compared
    if scope is None or scope.winner:
        return
    if (size := len(scope.could_be_best)) > 2 and scope.optimism > 0:
        yield (
            f"As the pick of {size:,} that could be best, {leader.method} likely looks about "
            f"{amount(card, scope.optimism)} better than it is."
        )
    (least,), (most,) = card_ends([card])
    if (needed := scope.needed) is None or needed.detectable >= most - least:
        return
    lead = f"a lead of {amount(card, needed.detectable)} over {needed.rival}"
    more = (
        f"{number(needed.times, 2)} times as many"
        if needed.more is None
        else f"{float(f'{needed.more:.2g}'):,.0f} more"
    )
    unit = singular(needed.unit) if needed.more == 1 else needed.unit
    seen = f"; one as small as was seen would take about {more} {unit}"
    yield f"These data would show {lead} four times in five{seen * (not isnan(needed.times))}."
