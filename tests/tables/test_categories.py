import polars as pl
import pytest

from holdsup import compare
from tests.helpers import mean_ranks, tidy


@pytest.mark.parametrize("kind", [pl.Categorical, pl.Enum(["a", "b"])], ids=["open", "fixed"])
def test_polars_categories_are_names(kind, tmp_path):
    """Their codes are unsigned, which pyarrow passes to pandas only from version 23."""
    frame = pl.from_pandas(tidy(a=[0.9, 0.8, 0.7], b=[0.1, 0.2, 0.3])).cast({"method": kind})
    frame.write_parquet(tmp_path / "scores.parquet")
    for source in frame, tmp_path / "scores.parquet":
        assert mean_ranks(compare(source, quick=True)) == {"a": 1, "b": 2}
