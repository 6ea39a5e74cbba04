"""Which metrics rank, which are shown as costs, and which stay out."""

from collections.abc import Callable, Sequence

import numpy as np

from holdsup.arrays import Floats
from holdsup.cards import Card, find_card
from holdsup.cards.names import SPLITS, direction_of, is_spread, readings, split_of, words_of
from holdsup.cards.requests import Request, directions, kindred, resolve
from holdsup.errors import InputError, Note, Setting, adding, either, instead
from holdsup.evidence.scores.doubts import Account, Doubt
from holdsup.tables.headings import is_description, is_id, is_setting, is_usual
from holdsup.tables.totals import is_statistic
from holdsup.wording import fold, listing

Sample = Callable[[str], Floats]
"""Gives some of a metric's values."""
_BITS = (4, 8, 16, 32, 64)


def card_of(name: str, cards: Sequence[Card]) -> Card | None:
    """The card of a column that nobody asked for. `se` may be a standard error."""
    return None if fold(name) == "se" or is_setting(name) else find_card(name, cards)


def is_vague(name: str) -> bool:
    """Whether it is called no more than a score, perhaps of some split."""
    return any(is_usual("value", key) for key, had_unit in readings(name) if not had_unit)


def may_be_scores(name: str, sample: Sample) -> bool:
    """Whether a column with no card is neither a setting nor a count."""
    if is_setting(name) or is_spread(name) or is_description(name) or is_id(name):
        return False
    values = sample(name)
    return not is_statistic(name) and len(np.unique(values[np.isfinite(values)])) > 1


def costs_among(names: Sequence[str], cards: Sequence[Card]) -> list[str]:
    return [name for name in names if (card := card_of(name, cards)) and card.is_cost]


def is_quality(name: str, cards: Sequence[Card]) -> bool:
    return (card := card_of(name, cards)) is not None and not card.is_cost


def choose(
    source: str,
    names: Sequence[str],
    requests: Sequence[Request],
    cards: Sequence[Card],
    sample: Sample,
    account: Account,
) -> tuple[Request, ...]:
    """The requested metrics among `names` or, with no request, the held-out ones of quality."""
    names = sorted(names, key=str.casefold)
    if requests:
        chosen = _requested(source, names, requests, cards)
        why = {name: "not asked for" for name in names if card_of(name, cards)}
    else:
        ranked, why = _by_default(source, names, cards, sample, account)
        ways = {name: None if card_of(name, cards) else direction_of(name) for name in ranked}
        chosen = {name: Request(name, way, automatic=True) for name, way in ways.items()}
    why |= dict.fromkeys(costs_among(names, cards), "cost")
    account.unranked |= {name: reason for name, reason in why.items() if name not in chosen}
    return tuple(chosen.values())


def no_such_metric(
    source: str, request: Request, names: Sequence[str], cards: Sequence[Card]
) -> InputError:
    way = f":{request.direction}" if request.direction else ""
    near = [name for name in kindred(request, names, cards) if split_of(name) != "training"][:3]
    choices = listing(map(repr, names), 25) or "the columns of numbers: none"
    return InputError(
        f"{source}: there is no metric {request.name!r}. Choose from {choices}",
        *([", as in ", *either(instead(metrics=name + way) for name in near)] if near else []),
        ".",
    )


def _requested(
    source: str, names: Sequence[str], requests: Sequence[Request], cards: Sequence[Card]
) -> dict[str, Request]:
    chosen: dict[str, Request] = {}
    for request in requests:
        if not (found := resolve(request, names, cards)):
            error = no_such_metric(source, request, names, cards)
            error.fixes *= len(requests) == 1
            raise error
        chosen |= {
            name: new for name, new in found.items() if name not in chosen or not new.automatic
        }
    for name, request in chosen.items():
        if (
            fold(name) == "se"
            and not request.direction
            and find_card(name, cards) == find_card(name)
        ):
            raise InputError(
                f"{source}: {name!r} may be a sensitivity or a squared error. Add ",
                *directions(name),
                ".",
            )
    return chosen


def _is_metric(name: str, cards: Sequence[Card], sample: Sample) -> bool:
    if (card := card_of(name, cards)) is None:
        return direction_of(name) is not None and not is_spread(name)
    if card.id != "precision":
        return True
    values = sample(name)
    return not np.isin(values[~np.isnan(values)], _BITS).all()


def _by_default(
    source: str, names: Sequence[str], cards: Sequence[Card], sample: Sample, account: Account
) -> tuple[list[str], dict[str, str]]:
    """The metrics that rank, and why each other column does not."""
    known = [name for name in names if _is_metric(name, cards, sample)]
    costs = costs_among(known, cards)
    quality = [name for name in known if name not in costs]
    why = {name: "spread" for name in names if name not in known and is_spread(name)}
    why |= {name: "description" for name in names if name not in known and is_description(name)}
    unknown = [
        name
        for name in names
        if name not in (*known, *why) and not is_setting(name) and not card_of(name, cards)
        if words_of(name)[-1:] != ["id"]
    ]
    held_out = any(split_of(name) in ("test", "validation") for name in (*quality, *unknown))
    if held_out or any(split_of(name) is None for name in quality):
        why |= {name: "training" for name in (*quality, *unknown) if split_of(name) == "training"}
    quality, unknown = ([name for name in each if name not in why] for each in (quality, unknown))
    vague = [name for name in unknown if is_vague(name)]
    if quality and all(split_of(name) == "training" for name in quality):
        rivals = [n for n in unknown if split_of(n) != "training" and may_be_scores(n, sample)]
        if rivals:
            raise _undirected(source, names, rivals, (), sample)
    if vague or (not quality and (unknown or not costs)):
        raise _undirected(source, names, vague or unknown, quality or costs, sample)
    why |= _less_trusted(quality, cards, account)
    if unknown:
        message = f"Not used, since no card gives their direction: {listing(unknown)}."
        advice = "Add ", Setting("metrics", "NAME:higher"), " or NAME:lower to use one."
        account.notes.append(Note("metrics_without_card", message, advice))
    ranked = [n for n in quality if n not in why] or list(costs)
    for key in account.weighted:
        ranked += costs if fold(key) == "cost" else resolve(Request(key), costs, cards)
    return [name for name in names if name in ranked], why | dict.fromkeys(unknown, "no card")


def _undirected(
    source: str, names: Sequence[str], unknown: Sequence[str], known: Sequence[str], sample: Sample
) -> InputError:
    if not unknown:
        return InputError(f"{source}: no column holds scores. Check the separator and the header.")
    splits = ["test", None, "validation", "training"]
    name = min(
        unknown,
        key=lambda n: (not may_be_scores(n, sample), splits.index(split_of(n)), fold(n) != "score"),
    )
    validated = (n for n in unknown if split_of(n) == "validation" and split_of(name) is None)
    twins = [n for n in validated if set(words_of(name)) < set(words_of(n))]
    return InputError(
        f"{source}: it is not known which way {name!r} points. Add ",
        *directions(name),
        *(part for twin in twins[:1] for part in (" or ", *directions(twin))),
        *((" or ", adding(metrics=list(known[:1]))) if known else ()),
        f", or name other metrics among {listing(map(repr, names), 12)}.",
    )


def _less_trusted(
    quality: Sequence[str], cards: Sequence[Card], account: Account
) -> dict[str, str]:
    """The metrics that stay out because others are of a split that is further from training."""
    by_split = {key: [n for n in quality if split_of(n) == key] for key in (*SPLITS, None)}
    tested, validated, plain = by_split["test"], by_split["validation"], by_split[None]
    why = dict.fromkeys(validated, "validation") if tested else {}
    twinned = {find_card(name, cards) for name in tested or validated}
    twins = [name for name in plain if find_card(name, cards) in twinned]
    # Keras gives the training metrics no prefix, and other scripts the test metrics.
    if plain and validated and not tested:
        taken, other = (validated, plain) if twins else (plain, validated)
        account.doubts.append(
            Doubt(
                f"{listing(map(repr, plain), 3)} may be of the training or of the test split",
                f"The ranking is on {listing(taken, 3)}",
                adding(metrics=taken),
                adding(metrics=other),
            )
        )
        return dict.fromkeys(other, "training" if twins else "validation")
    return why | dict.fromkeys(twins, "training")
