"""Which method is best, and does that hold on every dataset, site and shift?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from holdsup.comparison.forecasts import compare_forecasts
    from holdsup.comparison.predictions import compare_predictions
    from holdsup.comparison.quantifiers import compare_quantifiers
    from holdsup.comparison.recommend import recommend
    from holdsup.comparison.result import Comparison, load
    from holdsup.comparison.scores import compare
    from holdsup.errors import InputError
    from holdsup.example import example_path
    from holdsup.io import read_scores
    from holdsup.scores import Scores

__version__ = "0.1.0"
__all__ = [
    "Comparison",
    "InputError",
    "Scores",
    "compare",
    "compare_forecasts",
    "compare_predictions",
    "compare_quantifiers",
    "example_path",
    "load",
    "read_scores",
    "recommend",
]

# Imported when first used, so that `holdsup --help` starts at once.
_HOMES = {
    "Comparison": "comparison.result",
    "InputError": "errors",
    "Scores": "scores",
    "compare": "comparison.scores",
    "compare_forecasts": "comparison.forecasts",
    "compare_predictions": "comparison.predictions",
    "compare_quantifiers": "comparison.quantifiers",
    "example_path": "example",
    "load": "comparison.result",
    "read_scores": "io",
    "recommend": "comparison.recommend",
}
_PACKAGES = (
    "cards",
    "inference",
    "io",
    "learn",
    "mcda",
    "metrics",
    "plots",
    "rankings",
    "robustness",
    "shift",
    "summaries",
)


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"holdsup.{_HOMES[name]}"), name)
    if name in _PACKAGES:
        return import_module(f"holdsup.{name}")
    raise AttributeError(f"module 'holdsup' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, *_PACKAGES]
