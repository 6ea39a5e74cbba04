"""From items to joint draws: by rows or clusters within sites, or by blocks of dates."""

from collections.abc import Sequence

from holdsup.items import Items
from holdsup.metrics.formula import Metric
from holdsup.options import Drawing
from holdsup.resampling.shared_cases import ItemDraws


def resample(items: Items, metrics: Sequence[Metric], options: Drawing) -> ItemDraws:
    """The draws that suit how these items depend on each other."""
    # Each is slow to import, for SciPy or numba.
    if items.time is not None:
        from holdsup.resampling.dates import DateBlocks

        return DateBlocks(items, metrics, options)
    from holdsup.resampling.rows import RowBootstrap

    return RowBootstrap(items, metrics, options)
