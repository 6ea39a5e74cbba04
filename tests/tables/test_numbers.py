"""Whole columns of numbers, against reading each cell on its own."""

import numpy as np
import pandas as pd
from hypothesis import given, settings, strategies as st

from holdsup.tables import cells

CELLS = st.one_of(
    st.from_regex(r" ?[-+]?[0-9]{0,4}[.,]?[0-9]{0,4}([eE]-?[0-9])? ?", fullmatch=True),
    st.sampled_from(["", "N/A", "null", "—", "1.234,5", "1,234.5", "0,5 %", "true", "inf", "x"]),
)


def one_by_one(texts, table_mark, doubtful):
    texts = list(map(cells.as_text, texts))
    marks = set(map(cells.decimal_mark, texts)) - {None}
    mark = marks.pop() if len(marks) == 1 else None if marks else table_mark
    numbers, percent = np.array([cells._number(text, mark, doubtful) for text in texts]).T
    if percent.any() and (np.isfinite(numbers) & (np.abs(numbers) > 1) & (percent == 0)).any():
        raise cells.BadCell("", "")
    return numbers


def outcome(read, *arguments):
    try:
        return np.nan_to_num(read(*arguments), nan=-777).tolist()
    except cells.BadCell:
        return "refused"


@settings(max_examples=400)
@given(st.lists(CELLS, min_size=1, max_size=4), st.sampled_from([".", ",", None]), st.booleans())
def test_a_column_reads_as_its_cells_do(texts, mark, doubtful):
    column = pd.Series(texts, dtype="string[pyarrow]")
    assert outcome(cells.to_numbers, column, mark, doubtful) == outcome(
        one_by_one, texts, mark, doubtful
    )
    proved = set(map(cells.decimal_mark, texts)) - {None}
    assert cells.decimal_marks(texts) == proved
