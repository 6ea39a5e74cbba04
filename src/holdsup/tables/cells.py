"""Numbers, dates and labels as people type them."""

import datetime
import re
import unicodedata
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from holdsup.arrays import Bools, Floats, Ints
from holdsup.errors import InputError

_MISSING = frozenset(
    ["", "na", "n/a", "n.a.", "nan", "-nan", "<na>", "null", "none", "#n/a", "-", "--", "–", "—"]
) | {"---", "#div/0!", "#ref!", "#value!", "#name?", "#num!", "#null!"}
_TRUTH = {"true": 1.0, "false": 0.0}
_NUMBER = re.compile(
    r"""(?:[*_$~≈{]|\\(?:text(?:bf|it)|mathbf|underline|emph)\{|</?(?:b|i|u|em|strong)>)*
    (?P<sign>[-+−–]?)\s?
    (?:(?P<infinite>inf(?:inity)?|∞)
      |(?P<digits>\d+(?:[.,'’\s]\d{3})*(?:[.,]\d*)?|[.,]\d+)
       (?:(?:e|\s*[×x·⋅]\s*10\^)(?P<exponent>[-+−]?\d+))?)
    \s*(?P<percent>\\?%)?
    # Emphasis, footnote marks, and a spread, change or interval: ± 0.02, (+1.2), [0.88, 0.92].
    (?:[\s*_$^{}†‡§¶∗⋆★↑↓▲▼⁰¹²³⁴-⁹ᵃ-ᶻ]|</?(?:b|i|u|em|strong|su[bp])>
      |(?:±|\+/?-|\\pm)[\s$]*[\d.,]++(?:e[-+]?\d+)?\s*(?P<shared>\\?%)?
      |[(\[](?=[^)\]]*\d)(?:[-+−–±↑↓\d\s.,;%e]|to|CI:?|SD|SE)*+[)\]]
    )*+""",
    re.VERBOSE | re.IGNORECASE,
)
_PLAIN = r"^-?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][-+]?[0-9]{1,3})?$"
_MAY_BE_GROUPED = r"^-?[1-9][0-9]{0,2}[.,][0-9]{3}([eE]|$)"
_MARKED = re.compile(r"[^\w=]{0,3}\d|=")
_GROUPED = {
    ".": re.compile(r"[1-9]\d{0,2}(,\d{3})+(\.\d*)?"),
    ",": re.compile(r"[1-9]\d{0,2}(\.\d{3})+(,\d*)?"),
}
_DAY_AND_MONTH = re.compile(r"(\d{1,2})([./-])(\d{1,2})\2(\d{4}|\d{2})\b")
_ZONE = r"(:\d\d(?:\.\d+)?) ?[+-]\d\d(?::?\d\d)?$"
_ISO_DAY = r"[12]\d{3}-\d\d-\d\d"
_WEEK = re.compile(r"(\d{4})-?W(\d\d?)", re.IGNORECASE)


class NotANumber(InputError):
    """A cell of text where a number or a gap must be."""


class BadCell(Exception):
    """A cell that cannot be converted. The table adds where it is, and raises the `error`."""

    def __init__(self, text: str, problem: str, error: type[InputError] = InputError) -> None:
        self.text, self.problem, self.error = text, problem, error


def as_text(value: Any) -> str:
    """Any cell as a label."""
    if isinstance(value, str):
        return unicodedata.normalize("NFC", value.strip().strip("\u200b\ufeff"))
    if pd.isna(value) is True:
        return ""
    if (
        isinstance(value, float | np.floating)
        and float(value).is_integer()
        and abs(float(value)) < 1e16
    ):
        return str(int(value))
    if isinstance(value, datetime.datetime):
        return value.isoformat().removesuffix("T00:00:00")
    return str(value)


def sorted_labels(distinct: pd.Index) -> tuple[np.ndarray, Ints]:
    """Distinct cells as sorted labels, and each cell's index among those."""
    if not distinct.hasnans and (distinct.dtype.kind in "iu" or distinct.dtype == "string"):
        texts = distinct.astype("string[pyarrow]")
        # Millions of ids are usual, and plain ASCII needs no pass through Python.
        if texts.str.fullmatch("([!-~]([ -~]*[!-~])?)?").all():
            merged, labels = pd.factorize(texts, sort=True)
            return labels.to_numpy(dtype=object), merged
    return np.unique(np.array(list(map(as_text, distinct)), dtype=object), return_inverse=True)


def is_missing(text: str) -> bool:
    return text.casefold() in _MISSING


def is_number(text: str) -> bool:
    return _NUMBER.fullmatch(text.strip()) is not None


def is_meant_as_number(text: str) -> bool:
    """Also if it cannot be read: a number with a mark that is not known, or a formula."""
    return is_number(text) or _MARKED.match(text) is not None


def matching(labels: np.ndarray, wanted: str) -> Bools:
    """The labels that equal `wanted` in any case or, if none does, as a number."""
    same = np.array([label.casefold() == wanted.casefold() for label in labels], dtype=bool)
    if same.any():
        return same
    numbers = pd.to_numeric([text.replace(",", ".") for text in (wanted, *labels)], errors="coerce")
    return np.asarray(numbers[1:] == numbers[0])


def _value(digits: str, mark: str) -> str | None:
    """Digits in Python's spelling if `mark` is the decimal mark; None if it cannot be."""
    digits = re.sub(r"['’\s]", "", digits)
    other = "," if mark == "." else "."
    if digits.count(mark) > 1 or (other in digits and not _GROUPED[mark].fullmatch(digits)):
        return None
    return digits.replace(other, "").replace(mark, ".")


def decimal_mark(text: str) -> str | None:
    """The decimal mark that a cell proves: '0,5' proves a comma, and '1,234' nothing."""
    match = _NUMBER.fullmatch(text.strip())
    possible = [
        mark for mark in ".," if match and match["digits"] and _value(match["digits"], mark)
    ]
    return possible[0] if len(possible) == 1 else None


def _number(text: str, mark: str | None, doubtful: bool) -> tuple[float, bool]:
    """A cell's value, and whether it had a percent sign."""
    if is_missing(text) or text.casefold() in _TRUTH:
        return _TRUTH.get(text.casefold(), np.nan), False
    if text.startswith("="):
        remedy = "Open the file in a spreadsheet and save it, which stores the value."
        raise BadCell(text, f"is a formula with no value. {remedy}")
    match = _NUMBER.fullmatch(text)
    if match is None:
        raise BadCell(
            text, "is not a number. Correct it, or write NA if there is no value.", NotANumber
        )
    sign = "-" if match["sign"] not in "+" else ""
    if match["infinite"]:
        return float(f"{sign}inf"), False
    own = decimal_mark(text) or mark
    if own is None and ("," in match["digits"] or (doubtful and "." in match["digits"])):
        raise BadCell(
            text,
            f"is ambiguous: the {'comma' if ',' in match['digits'] else 'point'} may be a decimal "
            "mark or separate thousands. Save the numbers with decimal points, no thousands "
            "separators, and commas between the cells.",
        )
    digits = _value(match["digits"], own or ".")
    if digits is None:
        raise BadCell(text, "is not a number. Write it with one decimal point.")
    percent = bool(match["percent"] or match["shared"])
    # Moving the exponent makes 87.5% exactly the float that 0.875 is.
    power = int((match["exponent"] or "0").replace("−", "-")) - 2 * percent
    return float(f"{sign}{digits}e{power}"), percent


def _matches(texts: pa.Array, pattern: str) -> Bools:
    return np.asarray(pc.match_substring_regex(texts, pattern).fill_null(False))


def _filled(values: Any) -> pa.Array:
    """Text without stray spaces, and null for what means no value."""
    texts = pc.ascii_trim_whitespace(pa.array(values, pa.large_string(), from_pandas=True))
    return pc.if_else(pc.is_in(pc.ascii_lower(texts), pa.array(_MISSING)), None, texts)


def _cast(texts: Any) -> Floats | None:
    try:
        return np.array(texts.cast(pa.float64()))
    except pa.ArrowInvalid:
        return None


def as_written_by_a_program(values: pd.Series) -> Floats | None:
    """A column of text as floats, if every cell is empty or a number with a decimal point."""
    found = _cast(pa.array(values, from_pandas=True))
    return _cast(_filled(values)) if found is None else found


class _Column:
    """Cells of text. Those that are `plain`, digits with at most one mark, are read all at once."""

    def __init__(self, values: Any) -> None:
        self.texts = texts = _filled(values)
        self.plain = _matches(texts, _PLAIN)
        self.doubtful = _matches(texts, _MAY_BE_GROUPED)
        self.marked = {
            mark: self.plain & np.asarray(pc.match_substring(texts, mark).fill_null(False))
            for mark in ".,"
        }

    def others(self, read: Bools) -> tuple[Ints, Ints, list[str]]:
        """The filled cells but for those that are `read`: rows, and codes for distinct texts."""
        rows = np.flatnonzero(~read & np.asarray(self.texts.is_valid()))
        codes, distinct = pd.factorize(np.asarray(self.texts.take(rows)))
        return rows, codes, list(map(as_text, distinct))

    def marks(self) -> set[str]:
        proved = {mark for mark, own in self.marked.items() if (own & ~self.doubtful).any()}
        return proved.union(filter(None, map(decimal_mark, self.others(self.plain)[2])))


def decimal_marks(texts: Any) -> set[str]:
    """The decimal marks that some of these cells prove."""
    return _Column(texts).marks()


def to_numbers(values: pd.Series, table_mark: str | None, doubtful: bool = False) -> Floats:
    """A column of text as floats. Percentages become fractions and a spread is dropped.

    `table_mark` is the decimal mark that the table proves. If it proves none, 1.234 has a decimal
    point unless that is `doubtful`.
    """
    usual = table_mark == "." or not (table_mark or doubtful)
    if usual and (numbers := as_written_by_a_program(values)) is not None:
        return numbers
    column = _Column(values)
    marks = column.marks()
    mark = marks.pop() if len(marks) == 1 else None if marks else table_mark
    read = column.plain & (~column.doubtful | column.marked.get(mark or "", False))
    numbers = _cast(pc.replace_substring(pc.if_else(read, column.texts, None), ",", "."))
    assert numbers is not None
    rows, codes, texts = column.others(read)
    found = np.array([_number(text, mark, doubtful) for text in texts]).reshape(-1, 2)
    percent = np.zeros(len(numbers), dtype=bool)
    numbers[rows], percent[rows] = found[codes].T
    bare = ~percent & np.isfinite(numbers) & (np.abs(numbers) > 1)
    if percent.any() and bare.any():
        raise BadCell(
            as_text(values.iloc[bare.argmax()]),
            "has no % sign, and others in the column do. Write them all one way.",
        )
    return numbers


def _refuse_short_years(matches: list[re.Match[str]]) -> None:
    """24-03-23 may start with the year. With slashes or points it does so only if the dates are
    closer together that way."""
    if not matches or any(len(m[0]) != 8 or len(m[4]) != 2 for m in matches):
        return
    first, middle, last = np.array([[int(m[i]) for i in (1, 3, 4)] for m in matches]).T
    if middle.max() > 12 or not 0 < last.min() <= last.max() <= 31 or (first == last).all():
        return
    if matches[0][2] == "-" or np.ptp(first) < np.ptp(last):
        problem = "is ambiguous: the year may come first or last. Write dates as 2024-01-31."
        raise BadCell(matches[0].string, problem)


def _day_comes_first(texts: list[str]) -> bool:
    matches = [match for match in map(_DAY_AND_MONTH.match, texts) if match]
    _refuse_short_years(matches)
    day_first = [m for m in matches if int(m[1]) > 12 or m[2] == "."]
    month_first = [m for m in matches if int(m[3]) > 12]
    doubtful = [m for m in matches if int(m[1]) != int(m[3])]
    if doubtful and bool(day_first) == bool(month_first):
        raise BadCell(
            doubtful[0].string,
            "is ambiguous: the day or the month may come first. Write dates as 2024-01-31.",
        )
    return bool(day_first)


def _monday(text: str, year: int, week: int) -> np.datetime64:
    try:
        return np.datetime64(datetime.date.fromisocalendar(year, week, 1))
    except ValueError:
        raise BadCell(text, "is not an ISO week. Write dates as 2024-01-31.") from None


def to_dates(labels: np.ndarray, local: bool = False) -> np.ndarray:
    """A column of text as datetime64. Whether the day comes first is decided for the column."""
    codes, distinct = pd.factorize(labels)
    if local:
        distinct = (
            pd.Series(distinct, dtype="string").str.replace(_ZONE, r"\1", regex=True).to_numpy()
        )
    day_first = _day_comes_first(list(distinct))
    # All at once where that is sure, since a million distinct times take minutes one by one.
    iso = pd.Series(distinct, dtype="string").where(lambda text: text.str.match(_ISO_DAY))
    dates = pd.to_datetime(iso, format="ISO8601", utc=True, errors="coerce").dt.tz_localize(None)
    dates = dates.to_numpy().astype("datetime64[s]")
    for index in np.flatnonzero(np.isnat(dates)):
        if is_missing(text := distinct[index]):
            continue
        if week := _WEEK.fullmatch(text):
            dates[index] = _monday(text, int(week[1]), int(week[2]))
            continue
        swap = day_first and _DAY_AND_MONTH.match(text) is not None
        date = pd.to_datetime(text, format="mixed", dayfirst=swap, utc=True, errors="coerce")
        if pd.isna(date) or date.year < 1000:
            raise BadCell(text, "is not a date. Write dates as 2024-01-31.")
        dates[index] = date.tz_localize(None).to_datetime64()
    return dates[codes]
