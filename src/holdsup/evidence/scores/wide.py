"""Which columns of a wide table hold its one metric, and which only describe its rows."""

import re
from collections.abc import Sequence

import numpy as np

from holdsup.arrays import Floats, observed_mean
from holdsup.cards import HIGHER, LOWER, Card, find_card
from holdsup.cards.names import direction_of, is_spread, split_of
from holdsup.cards.requests import Request, directed_card
from holdsup.declaring import as_list
from holdsup.errors import InputError, Note, Part, Setting, adding, either, instead
from holdsup.evidence.scores.doubts import Account, Doubt
from holdsup.evidence.scores.selection import costs_among, is_quality, no_such_metric
from holdsup.options import ScoreReading
from holdsup.tables import cells
from holdsup.tables.headings import is_description, is_method_or_dataset
from holdsup.tables.keys import all_numbers, holds_dates
from holdsup.tables.table import Table
from holdsup.wording import fold, listing

_FAR = 10


def score_columns(
    table: Table,
    columns: Sequence[str],
    requests: Sequence[Request],
    cards: Sequence[Card],
    options: ScoreReading,
    of_methods: bool,
    account: Account,
) -> list[str]:
    """The columns less those of text, of a spread, of training, or that describe the row."""
    keep = as_list(options.keep)
    why = {name: role for name in columns if name not in keep and (role := _role(table, name))}
    splits = {name: split_of(name) for name in columns if name not in why}
    if {"test", "validation"} & set(splits.values()):
        why |= {
            n: "training" for n, split in splits.items() if split == "training" and n not in keep
        }
    others = [name for name in columns if name not in why]
    _refuse_other_layouts(table, others, requests, cards)
    if not (own := find_card(requests[0].name, cards)) or not own.is_cost:
        why |= {name: "cost" for name in costs_among(others, cards) if name not in keep}
    kept = [name for name in columns if name not in why]
    if not kept:
        raise InputError(
            f"{table.name}: no column of scores is left. Check the separator and the header."
        )
    if skipped := [name for name, role in why.items() if role in ("text", "spread")]:
        message = f"Skipped as text, or as the spread of another: {listing(map(repr, skipped))}."
        account.notes.append(Note("columns_skipped", message))
    account.unranked |= {name: role for name, role in why.items() if role != "text"}
    values = numbers_in(table, kept)
    for name in (name for name, role in why.items() if role in ("description", "cost")):
        if _fits(table, name, values):
            question = f"{name!r} is headed like a description, but its values are like the scores"
            account.doubts.append(
                Doubt(question, "It is left out", adding(ignore=name), adding(keep=name))
            )
    card = directed_card(requests[0], cards) if requests[0].direction or own else None
    misfits = _misfits(values, card, of_methods)
    if odd := [
        name for name, misfit in zip(kept, misfits, strict=True) if misfit and name not in keep
    ]:
        question = (
            f"the values of {listing(map(repr, odd))} do not fit the others, and may be no scores"
        )
        doubt = Doubt(question, "They are taken as scores", adding(keep=odd), adding(ignore=odd))
        if of_methods or (card and card.bounded):
            raise doubt.refusal(table.name)
        account.doubts.append(doubt)
    if card and not of_methods:
        _refuse_other_directions(table, [name for name in kept if name not in keep], card, cards)
    return kept


def _role(table: Table, name: str) -> str | None:
    if is_description(name) or (re.fullmatch("[dkmp]", name) and "n" in table.columns):
        return "description"
    if (filled := table.filled(name)) and not any(map(cells.is_number, filled)):
        marked = table.is_numeric(name, cells.is_meant_as_number) and not holds_dates(table, name)
        return None if marked else "text"
    stem = re.sub(r"[\W_]*[^\W_]+\W*$|\W*±\W*$", "", name)
    stems = {re.sub(r"\(?mean\)?$", "", fold(column)) for column in table.columns}
    return "spread" if stem and fold(stem) in stems and is_spread(name) else None


def numbers_in(table: Table, columns: Sequence[str]) -> Floats:
    values = []
    for column in columns:
        try:
            values.append(table.numbers(column))
        except cells.NotANumber as error:
            hint: tuple[Part, ...]
            if not table.is_numeric(column):
                hint = " If the column holds no scores, add ", adding(ignore=column), "."
            else:
                hint = (
                    " That counts as absent; ",
                    Setting("missing", "worst"),
                    " counts it as failed.",
                )
            raise InputError(*error.args, *hint) from None
    return np.column_stack(values)


def _refuse_other_layouts(
    table: Table, columns: Sequence[str], requests: Sequence[Request], cards: Sequence[Card]
) -> None:
    known = [name for name in columns if is_quality(name, cards)]
    costs = costs_among(columns, cards)
    mostly = 2 * len(known) >= len(columns) - len(costs)
    if len(requests) != 1 or "*" in requests[0].name:
        ways = {direction_of(name) for name in columns if name not in costs}
        fixes = [instead(metrics=f"score:{w}") for w in ("higher", "lower") if ways <= {w, None}]
        if len(known) > 1 and (mostly or len(known) > 2) and not requests:
            raise InputError(
                f"{table.name}: some columns are metrics, and the direction of the others is not "
                f"known. Choose from {listing(map(repr, columns), 12)}, as in ",
                instead(metrics=known),
                ".",
            )
        raise InputError(
            f"{table.name}: this reads as a wide table of one metric. Name it, as in ",
            Setting("metrics", "accuracy"),
            ", or give its direction: ",
            *either(fixes or [instead(metrics="score:higher")]),
            f". If the columns are metrics, choose from {listing(map(repr, columns), 12)}",
            *((", as in ", instead(metrics=known)) if known and mostly else ()),
            ".",
        )
    if (
        columns
        and all(cells.is_number(name) and not name.isdigit() for name in columns)
        and not is_method_or_dataset(table.columns[0])
    ):
        raise InputError(
            f"{table.name}: the first row holds numbers, not names. Add a header row or, if these "
            "are names, head the first column 'dataset' or 'method'."
        )
    if vague := [name for name in columns if fold(name) in ("value", "score") and len(columns) > 1]:
        raise InputError(
            f"{table.name}: there is no metric {requests[0].name!r}, but a column {vague[0]!r}. "
            "Name that with ",
            Setting("metrics"),
            ".",
        )
    if 2 * len(known) > len(columns) - len(costs):
        raise no_such_metric(table.name, requests[0], columns, cards)


def _is_whole(values: Floats) -> np.ndarray:
    return (np.isnan(values) | (values == np.round(values))).all(axis=0)


def _fits(table: Table, name: str, scores: Floats) -> bool:
    """Whether a column has fractions within the range of the scores."""
    if not all_numbers(table, name) or np.isnan(scores).all():
        return False
    values = table.numbers(name)
    outside = (values < np.nanmin(scores)) | (values > np.nanmax(scores))
    return not _is_whole(values) and not outside.any()


def _misfits(values: Floats, card: Card | None, of_methods: bool) -> np.ndarray:
    """Of rows × columns: counts among fractions, values beyond a range that the others keep, and
    methods that would win by an order of magnitude in every row."""
    values = np.where(np.isfinite(values), values, np.nan)
    low, high = np.fmin.reduce(values, axis=0), np.fmax.reduce(values, axis=0)
    whole = _is_whole(values)
    odd = np.zeros(values.shape[1], dtype=bool)
    if not whole.all():
        # Whole scores among fractions lie near them, or are the ends of the scale.
        least, most = low[~whole].min(), high[~whole].max()
        far = (high > 2 * most) | (high < least / 2) if least >= 0 else np.zeros_like(odd)
        usual = observed_mean(values[:, ~whole], 1)[:, None]
        near = ((values <= 2 * usual) & (2 * values >= usual)).mean(axis=0) > 0.5
        odd |= whole & far & ~near & (high > 1) & (low > 0)
    if card and card.bounded:
        for top in (card.range[1] or 1) * np.array([1, 100]):
            if 0 < 2 * (beyond := high > top).sum() <= len(beyond) or (
                top > 1 and not beyond.all()
            ):
                odd |= beyond & (np.fmax.reduce(np.where(values > top, 0, 1), axis=0) == 0)
    if card and of_methods and card.target is None and values.shape[1] > 2 and len(values) > 1:
        ordered = np.sort(values if card.polarity == LOWER else -values, axis=1)
        with np.errstate(all="ignore"):
            first, second = np.abs(ordered[:, :2].T)
            lead = second / first if card.polarity == LOWER else first / second
        if (lead > _FAR).all() and not card.is_cost and (values > 0).all():
            odd |= (np.abs(values) == first[:, None]).all(axis=0)
    return odd


def _refuse_other_directions(
    table: Table, benchmarks: Sequence[str], card: Card, cards: Sequence[Card]
) -> None:
    """A leaderboard often has a column such as 'WER ↓' among its accuracies."""

    def polarity(name: str) -> str:
        if way := direction_of(name):
            return HIGHER if way == "higher" else LOWER
        words = re.findall(r"\w{3,}", re.sub(r"\(.*\)", "", name))
        return own.polarity if words and (own := find_card(words[-1], cards)) else card.polarity

    if turned := [name for name in benchmarks if polarity(name) != card.polarity]:
        raise InputError(
            f"{table.name}: {listing(map(repr, turned))} seems to point the other way from "
            f"{card.id}. Leave it out with ",
            adding(ignore=turned) if len(turned) < len(benchmarks) else Setting("ignore"),
            ", or ",
            adding(keep=turned),
            " if it does not. Or negate its values and add "
            f"{'↑' if card.polarity == HIGHER else '↓'} to its heading.",
        )
