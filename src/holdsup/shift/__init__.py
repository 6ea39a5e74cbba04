"""Estimating class prevalence under prior shift: quantifiers, protocols and error measures.

Names load when first used, so that reading a stored result does not import scikit-learn.
"""

from importlib import import_module
from typing import Any

_EXPORTS = {
    "base": ("Quantifier",),
    "checks": ("NotIdentifiableError",),
    "counting": ("ACC", "CC", "PACC", "PCC"),
    "curves": ("ByClass", "LeaderChange", "ShiftCurves"),
    "evaluation": ("apply_protocol",),
    "histograms": ("DyS", "HDy"),
    "likelihood": ("EMQ", "KDEy"),
    "lineup": ("QUANTIFIERS",),
    "measures": ("MEASURES", "ae", "kld", "nae", "nkld", "nmd", "nrae", "rae", "se"),
    "protocols": ("APP", "NPP", "PPP", "PROTOCOLS", "UPP", "EvenShift", "class_counts"),
    "study": ("ShiftOptions", "ShiftStudy", "study_estimators", "study_probabilities"),
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
