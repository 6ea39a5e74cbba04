"""Explain and predict rankings from features. scikit-learn loads when a ranker is first used."""

import importlib
from typing import Any

_NAMES = {
    "dummy": ("DummyLabelRanker", "DummyPartialLabelRanker"),
    "neighbors": ("KNeighborsLabelRanker", "KNeighborsPartialLabelRanker"),
    "tree": ("DecisionTreeLabelRanker", "DecisionTreePartialLabelRanker"),
    "forest": ("RandomForestLabelRanker", "RandomForestPartialLabelRanker"),
    "features": ("Feature", "Features"),
    "worth_tree": ("BradleyTerryTree", "bradley_terry_tree"),
    "explanation": ("Explanation", "Predictability", "explain_rankings"),
    "recommendation": ("Recommendation", "recommend"),
}
_MODULE_OF = {name: module for module, names in _NAMES.items() for name in names}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
