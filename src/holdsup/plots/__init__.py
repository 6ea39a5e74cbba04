"""Displays: each holds numbers, and `plot(ax=)` draws them. Each is imported when first used."""

from importlib import import_module
from typing import Any

_DISPLAYS = {
    "coverage": "CoverageDisplay",
    "critical_difference": "CriticalDifferenceDisplay",
    "curves": "CalibrationDisplay PrevalenceSweepDisplay RocDisplay",
    "intervals": "IntervalDisplay",
    "matrices": "AgreementDisplay GlyphDisplay RankDeviationDisplay RankHeatmapDisplay "
    "WinMatrixDisplay",
    "ranking": "PerformanceProfileDisplay RankingDisplay",
    "robustness": "BayesianDisplay ChoiceAgreementDisplay SmaaDisplay SpecificationCurveDisplay "
    "VarianceSplitDisplay WeightChangeDisplay",
    "shift": "BiasDisplay DiagonalDisplay ErrorByShiftDisplay ShiftCurvesDisplay",
    "sites": "PairedDifferenceDisplay SiteForestDisplay",
    "tree": "BradleyTerryTreeDisplay",
}
_HOMES = {name: module for module, names in _DISPLAYS.items() for name in names.split()}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
