"""Tables with a row for each dataset and a column for each feature."""

from collections.abc import Sequence
from typing import Any

from holdsup.declaring import takes
from holdsup.evidence.scores.features import features_in, new_features_in
from holdsup.learn.features import Features
from holdsup.options import DatasetReading, FeatureReading
from holdsup.tables.reading import read_one


@takes(FeatureReading)
def read_features(source: Any, datasets: Sequence[str], options: FeatureReading) -> Features:
    """The features of these datasets, in this order.

    Args:
        source: A path or a frame. By default, the column that holds most of the datasets' names
            identifies the rows.
        datasets: Their names.

    Example:
        >>> from holdsup.io.features import read_features
        >>> read_features({"name": ["a", "b"], "rows": [150, 900]}, ["b", "a"]).datasets
        ('b', 'a')
    """
    table = read_one(source, options)
    return features_in(
        table, datasets, dataset_col=options.dataset_col, categorical=options.categorical
    )


@takes(DatasetReading)
def read_new_features(source: Any, known: Features, options: DatasetReading) -> Features:
    """The same features for new datasets, each read as the same kind.

    Args:
        source: A path or a frame. By default, a column with a usual name, or else the first that
            is no feature, names the rows.
        known: The features that a ranking was explained by.

    Example:
        >>> from holdsup.io.features import read_features, read_new_features
        >>> known = read_features({"name": ["a", "b"], "rows": [150, 900]}, ["a", "b"])
        >>> read_new_features({"name": ["mine"], "rows": [400]}, known).datasets
        ('mine',)
    """
    return new_features_in(read_one(source, options), known, options.dataset_col)
