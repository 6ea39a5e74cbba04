"""Reading files and frames. One reader, `read_table`, serves every command."""

from holdsup.io.scores import read_scores
from holdsup.io.table import Table, read_table, read_tables

__all__ = ["Table", "read_scores", "read_table", "read_tables"]
