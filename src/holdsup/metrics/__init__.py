"""The formulas of the metrics that are computed from predictions."""

from holdsup.metrics.by_site import report_metrics_by_site

__all__ = ["report_metrics_by_site"]
