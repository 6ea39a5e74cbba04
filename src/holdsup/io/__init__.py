"""Reading files and frames, for callers who want the table or the scores themselves."""

from typing import Any

from holdsup.declaring import takes
from holdsup.evidence.scores.reading import scores_in
from holdsup.options import Filtering, Reading, ScoreReading
from holdsup.progress import progress_bar
from holdsup.scores import Scores
from holdsup.tables.reading import read_each, read_one, read_rows
from holdsup.tables.table import Table, stack

__all__ = ["Table", "read_scores", "read_table", "read_tables"]


@takes(Reading)
@progress_bar("Reading")
def read_table(source: Any, options: Reading) -> Table:
    """One table, with its cells as they were typed.

    Args:
        source: A file (CSV, TSV, Parquet, workbook, JSON, JSON Lines), frame or dict of columns.

    Example:
        >>> from holdsup.io import read_table
        >>> read_table({"accuracy": ["87.5%", "NA"]}).numbers("accuracy").tolist()
        [0.875, nan]
    """
    return read_one(source, options)


@takes(Filtering)
@progress_bar("Reading")
def read_tables(sources: Any, options: Filtering) -> Table:
    """The rows of several tables as one.

    Args:
        sources: What `read_table` takes, or a list of those.

    Example:
        >>> from holdsup.io import read_tables
        >>> len(read_tables([{"fold": [0, 1]}, {"Fold": [1, 2]}], where={"fold": 1}))
        2
    """
    return read_rows(sources, options)


@takes(ScoreReading)
@progress_bar("Reading")
def read_scores(source: Any, options: ScoreReading) -> Scores:
    """Read long, tidy or wide tables of scores. docs/formats.md has the rules.

    `missing` matters here only for a metric that some method never has, which `auto` refuses.

    Args:
        source: A path, a frame, or a list of those.

    Example:
        >>> import holdsup
        >>> scores = holdsup.read_scores(holdsup.example_path(), "accuracy")
        >>> len(scores.methods), len(scores.datasets)
        (7, 20)
    """
    return scores_in(stack(read_each(source, options)), options).scores
