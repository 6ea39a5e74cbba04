"""Metrics by site, and the paired bootstrap that compares models on them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from holdsup.metrics.by_site import report_metrics_by_site
    from holdsup.metrics.study import SiteStudy, study_sites
    from holdsup.metrics.workers import Workers

__all__ = ["SiteStudy", "Workers", "report_metrics_by_site", "study_sites"]

_HOMES = {
    "SiteStudy": "study",
    "Workers": "workers",
    "report_metrics_by_site": "by_site",
    "study_sites": "study",
}


def __getattr__(name: str) -> Any:
    # These load numba, which reading a file or a stored result does not need.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
