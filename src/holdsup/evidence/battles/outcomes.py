"""The columns of a table of votes, and each vote as the first contestant's share of the win."""

import re

import numpy as np

from holdsup import limits
from holdsup.arrays import Bools, Floats, Ints
from holdsup.cards.names import words_of
from holdsup.declaring import as_list
from holdsup.errors import InputError, Setting, either, instead
from holdsup.options import BattleOptions
from holdsup.tables import cells
from holdsup.tables.headings import is_usual
from holdsup.tables.keys import finite_numbers, first_of
from holdsup.tables.kinds import CONTESTANTS, DECIDED, SIDES, contestant_pairs
from holdsup.tables.labels import spelling
from holdsup.tables.table import Table
from holdsup.wording import fold, listing

_NOUN = "|".join((*CONTESTANTS, "response", "answer", "output", "option", "assistant"))
_TIE = re.compile(
    r"(tie|draw)(n|d)?(\(?bothbad\)?|\(?inconsistent\)?)?|both(are)?(bad|good)?|neither|.*same"
    r"|equal(ly)?(good|bad)?|nopreference|[=cdt]|a=b|0?\.5|½(½)?|1/21/2"
)
_RESULTS = {
    "a>b": 1.0,
    "b>a": 0.0,
    "h": 1.0,
    "win": 1.0,
    "won": 1.0,
    "loss": 0.0,
    "lost": 0.0,
    "lose": 0.0,
}
_SCORELINE = re.compile(r"(\d+)[-–:](\d+)")
_SHARES = "outcome", "score", "result"
"""Under other headings, such as winner, 0 and 1 may number the sides."""
_TIES = "winner_tie", "tie", "ties", "tied", "is_tie", "draw", "draws", "drawn", "is_draw"
NAMED = "name"
OUTCOME = "(outcome)"


def contestant_columns(table: Table, options: BattleOptions) -> tuple[str, str]:
    """Columns of names come before columns of numbers."""
    if len(named := as_list([options.a_col, options.b_col])) == 2:
        return table.column(named[0]), table.column(named[1])
    found = [*contestant_pairs(table, SIDES), *contestant_pairs(table, DECIDED)]
    if (own := first_of(table, CONTESTANTS)) and (opponent := table.find("opponent")):
        found.append((own, opponent))
    if not found or named:
        raise InputError(
            f"{table.name}: name the columns of both contestants with ",
            Setting("a_col"),
            " and ",
            Setting("b_col"),
            f". Choose from {listing(map(repr, table.columns), 25)}.",
        )
    return min(found, key=lambda pair: table.first(pair[0], 200).is_numeric(pair[0]))


def is_decided(table: Table, columns: tuple[str, str]) -> bool:
    """Whether the first column is that of the winners, so that it shows no order."""
    return columns in contestant_pairs(table, DECIDED)


def _side(label: str, columns: tuple[str, str]) -> float:
    """1 for the first, 0 for the second, 0.5 for a tie, and NaN if it says none of these."""
    key = fold(label).strip("[]")
    if _TIE.fullmatch(key):
        return 0.5
    if (scored := re.sub(r"\s|[][]|>(?=>)", "", label).casefold()) in _RESULTS:
        return _RESULTS[scored]
    if goals := _SCORELINE.fullmatch(scored):
        return float(0.5 + np.sign(int(goals[1]) - int(goals[2])) / 2)
    key = re.sub(r"(is)?(better|wins?|won)$|^(winner|vote)|vote$", "", key)
    bare = re.sub(f"^({_NOUN})|({_NOUN})$", "", key)
    for at, column in enumerate(columns):
        if key == fold(column) or bare in [sides[at] for sides in SIDES]:
            return 1.0 - at
    return np.nan


def _of_numbers(table: Table, column: str, first_wins: str | None) -> Floats:
    codes, labels = table.codes(column)
    tied = np.array([not cells.is_number(x) and _side(x, ("", "")) == 0.5 for x in labels])[codes]
    values = np.full(len(table), np.nan)
    values[~tied] = finite_numbers(table.take(~tied) if tied.any() else table, column)
    seen = set(np.unique(values[~np.isnan(values)]).tolist())
    low, high, words = min(seen, default=0), max(seen, default=1), set(words_of(column))
    sided = [bool(words & {sides[at] for sides in SIDES}) for at in (0, 1)]
    if 0 <= low <= high <= 1:
        ends, plain = (
            (1.0, 0.0),
            any(sided)
            or bool(seen - {0, 0.5, 1})
            or fold(column) in _SHARES + ("preference",) * (0.5 in seen),
        )
        ends = ends[::-1] if sided == [False, True] else ends
    elif 1 <= low <= high <= 2 or seen <= {0, 1, 2}:
        # The number of the side that won. Beside it, 0 is a tie; but 0, 1, 2 may count from 0.
        ends, plain = (1.0, 2.0), 0 not in seen
        if 0 in seen and first_wins != "0":
            values = np.where(values == 0, 1.5, values)
        elif 0 in seen:
            values = np.select([values == 0, values == 1, values == 2], [0, 2, 1], np.nan)
            ends = 0.0, 2.0
    elif low > 0 and high > 10:
        raise InputError(
            f"{table.name}: {column!r} runs from {low:g} to {high:g}, which is no outcome of one "
            "vote. Give counts as the columns wins_a, wins_b and ties."
        )
    else:
        ends, plain = (max(high, -low), -max(high, -low)) if low < 0 else (high, low), False
    choices = [f"{end:g}" for end in ends] + ["0"] * (seen == {0, 1, 2} and ends[0] == 1)
    if first_wins not in choices and (first_wins or not plain):
        raise InputError(
            f"{table.name}: it is not plain which value of {column!r} says that the first "
            "contestant won. Add ",
            *either(instead(first_wins=choice) for choice in choices),
            ".",
        )
    won, lost = ends[::-1] if first_wins == choices[1] else ends
    return np.where(tied, 0.5, (values - lost) / (won - lost))


def _of_words(
    table: Table, column: str, columns: tuple[str, str], first_wins: str | None, named: list[Bools]
) -> Floats:
    codes, labels = table.codes(column)
    sides = np.array([_side(label, columns) for label in labels])
    if "h" in (keys := [*map(fold, labels)]) and "a" in keys:  # Home and away.
        sides[keys.index("a")] = 0
    blank = np.array([cells.is_missing(label) for label in labels])
    if first_wins and first_wins != NAMED:
        told = cells.matching(labels, first_wins)
        others = ~told & ~blank & (sides != 0.5)
        sides = np.where(told, 1.0, np.where(others & told.any() & (others.sum() == 1), 0.0, sides))
    by_side = sides[codes]
    by_name = np.select([*named, by_side == 0.5], [1.0, 0.0, 0.5], np.nan)
    unread = [np.isnan(reading) & ~blank[codes] for reading in (by_side, by_name)]
    if (
        not first_wins
        and not np.any(unread)
        and not np.array_equal(by_side, by_name, equal_nan=True)
    ):
        side = labels[sides == 1]
        raise InputError(
            f"{table.name}: {column!r} may give the winner's side or its name. Add ",
            *either(instead(first_wins=value) for value in (NAMED, *side[:1])),
            ".",
        )
    names = first_wins == NAMED or bool(not first_wins and unread[1].sum() < unread[0].sum())
    if unread[names].any():
        row = int(unread[names].argmax())
        raise InputError(
            f"{table.place(row)}, column {column!r}: {labels[codes[row]][:40]!r} is no side, "
            "no tie, and the name of neither. Correct it, leave such rows out with ",
            Setting("where"),
            ", or give the first side's word with ",
            Setting("first_wins"),
            ".",
        )
    return by_name if names else by_side


def _naming(table: Table, column: str, contestant: str) -> Bools:
    """The rows in which one column names the other's contestant."""
    (codes, labels), (own, names) = table.codes(column), table.codes(contestant)
    place = {spelling(name): at for at, name in enumerate(names)} | {
        name: at for at, name in enumerate(names)
    }
    return np.array([place.get(x, place.get(spelling(x), -1)) for x in labels])[codes] == own


def _two_columns(table: Table, columns: tuple[str, str], *forms: str) -> list[str]:
    for form in forms:
        for own in (tuple(map(fold, columns)), *SIDES):
            first, second = (table.find(form.format(side)) for side in own)
            if first and second:
                return [first, second]
    return []


def _sign_of_gap(table: Table, columns: list[str]) -> Floats:
    return np.sign(finite_numbers(table, columns[0]) - finite_numbers(table, columns[1]))


def _marks_ties(table: Table, column: str, flag: bool) -> Bools:
    codes, labels = table.codes(column)
    marks = (
        fold(x) in ("1", "1.0", "true", "yes", "y") if flag else _TIE.fullmatch(fold(x))
        for x in labels
    )
    return np.array(list(map(bool, marks)))[codes]


def _counted_out(table: Table, columns: list[str]) -> tuple[Table, Ints]:
    """A row for each vote that these columns count, and the column that each came from."""
    times = np.column_stack([finite_numbers(table, column) for column in columns])
    if (odd := ~(times >= 0) | (times % 1 != 0)).any() or not times.any():
        row, column = np.unravel_index(odd.argmax(), odd.shape)
        raise InputError(
            f"{table.place(int(row))}: {columns[column]!r} is taken for a number of votes, and "
            "must be whole. Correct it, or rename the column."
        )
    limits.check_size("Votes", int(times.sum()), limits.CELLS, f"Check {columns[0]!r}.")
    cell = np.repeat(np.arange(times.size), times.ravel().astype(int))
    return table.take(cell // len(columns)), cell % len(columns)


def with_outcomes(
    table: Table, columns: tuple[str, str], options: BattleOptions
) -> tuple[Table, list[str]]:
    """A row for each vote, with its OUTCOME or NaN; and the columns that those were read from."""
    ties = [*filter(None, [first_of(table, _TIES)])]
    plain = options.winner_col is not None or any(is_usual("outcome", c) for c in table.columns)
    tallies = [*filter(None, map(table.find, ("wins", "losses")))]
    wins = _two_columns(table, columns, "winner{}", "wins{}", "{}wins") or tallies * (
        len(tallies) == 2
    )
    if options.winner_col is None and is_decided(table, columns):
        told = ties or [c for c in table.columns if is_usual("outcome", c) and c not in columns][:1]
        tied = _marks_ties(table, told[0], flag=bool(ties)) if told else np.zeros(len(table))
        outcome = np.where(tied, 0.5, 1.0)
        told *= bool(ties or tied.any())
    elif not plain and wins:
        if not ties:
            neither = sum(table.numbers(column) for column in wins) == 0
            table = table.with_columns({OUTCOME: neither})
        table, side = _counted_out(table, wins + (ties or [OUTCOME]))
        outcome, told = np.array([1, 0, 0.5])[side], wins + ties
    elif not plain and (told := _two_columns(table, columns, "score{}", "{}score", "{}goals")):
        outcome = 0.5 + _sign_of_gap(table, told) / 2
    elif not plain and (told := _two_columns(table, columns, "rank{}", "{}rank")):
        outcome = 0.5 - _sign_of_gap(table, told) / 2
    else:
        outcome, told = _of_one_column(table, columns, options)
    counts = [column for column in table.columns if is_usual("count", column)][:1]
    table = table.with_columns({OUTCOME: outcome})
    if counts and not (len(told) > 1 and "wins" in fold(told[0])):
        return _counted_out(table, counts)[0], told + counts
    return table, told


def _of_one_column(
    table: Table, columns: tuple[str, str], options: BattleOptions
) -> tuple[Floats, list[str]]:
    asked, free = as_list(options.winner_col), [c for c in table.columns if c not in columns]
    usual = sorted((c for c in free if is_usual("outcome", c)), key=lambda c: fold(c) != "winner")
    usual += [
        c for c in free if re.fullmatch(r"(p|prob|pref)?(a|b|left|right)(wins?|won)|p[ab]", fold(c))
    ]
    if not (asked or usual):
        raise InputError(
            f"{table.name}: name the column of outcomes with ",
            Setting("winner_col"),
            f". Choose from {listing(map(repr, free), 25)}.",
        )
    column = table.column((asked or usual)[0])
    first_wins = None if options.first_wins is None else cells.as_text(options.first_wins)
    numeric = table.first(column).is_numeric(
        column, lambda x: cells.is_number(x) or fold(x) in ("true", "false")
    )
    if numeric and first_wins != NAMED and not table.first(columns[0]).is_numeric(columns[0]):
        return _of_numbers(table, column, first_wins), [column]
    named = [_naming(table, column, contestant) for contestant in columns]
    if numeric and first_wins != NAMED and (first_wins or (named[0] | named[1]).mean() < 0.5):
        return _of_numbers(table, column, first_wins), [column]
    return _of_words(table, column, columns, first_wins, named), [column]
