"""Real results to try holdsup on. scripts/make_example.py makes them."""

from pathlib import Path


def example_path(name: str = "scores.csv") -> Path:
    """`scores.csv`: seven classifiers on 20 datasets. `features.csv`: what those datasets are
    like."""
    return Path(__file__).with_name(name)
