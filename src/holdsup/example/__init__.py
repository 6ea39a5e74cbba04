"""Real results to try holdsup on. scripts/make_example.py makes them."""

from pathlib import Path


def example_path(name: str = "scores.csv") -> Path:
    """The path of a bundled table.

    Args:
        name: `scores.csv`, seven classifiers on 20 datasets; or `features.csv`, what those
            datasets are like.

    Example:
        >>> import holdsup
        >>> holdsup.example_path("features.csv").exists()
        True
    """
    return Path(__file__).with_name(name)
