"""Quantifiers' error as the prevalence shifts."""

from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cbook import normalize_kwargs
from matplotlib.lines import Line2D

from holdsup.errors import InputError
from holdsup.plots.base import GREY, INK, Display, as_typed, series_style
from holdsup.plots.legends import add_legend, legend_inches, named_lines
from holdsup.plots.samples import SAMPLES, checked_samples, run_protocol
from holdsup.shift.bins import equal_bins
from holdsup.shift.checks import check_count, encode_labels
from holdsup.shift.curves import ShiftCurves
from holdsup.shift.measures import (
    DEFAULT_SMOOTHING,
    MEASURES,
    amount_of_shift,
    measure_name,
    sample_errors,
)


def _label_shift_axes(ax: Axes, error_metric: str) -> None:
    ax.set_xlabel("Shift from the training prevalence (mean absolute difference)")
    ax.set_ylabel(f"Mean {MEASURES[measure_name(error_metric)]}")


class ErrorByShiftDisplay(Display):
    """One quantifier's error as the class prevalence moves away from that of training.

    The constructor takes the numbers and settings of `from_predictions`, and does not draw.

    Attributes:
        shift_, error_: Each sample's shift and error.
        counts_: The samples behind each point of the curve, after `plot`.
        line_, fill_, ax_, figure_: The curve, its band (None without one), and where they are.

    Example:
        >>> from holdsup.plots import ErrorByShiftDisplay
        >>> true = [[0.1, 0.9], [0.5, 0.5], [0.8, 0.2]]
        >>> estimated = [[0.2, 0.8], [0.5, 0.5], [0.7, 0.3]]
        >>> display = ErrorByShiftDisplay.from_predictions(true, estimated)
        >>> display.error_.round(2).tolist()
        [0.1, 0.0, 0.1]
    """

    def __init__(
        self,
        true_prevalences: Any,
        predicted_prevalences: Any,
        *,
        train_prevalence: Any = None,
        error_metric: str = "ae",
        smoothing: float | None = None,
    ) -> None:
        true, predicted = checked_samples(true_prevalences, predicted_prevalences)
        self.true_prevalences, self.predicted_prevalences = true, predicted
        self.train_prevalence = train_prevalence
        self.error_metric, self.smoothing = error_metric, smoothing
        reference = true.mean(0) if train_prevalence is None else train_prevalence
        self.shift_ = amount_of_shift(true, reference)
        eps = DEFAULT_SMOOTHING if smoothing is None else smoothing
        self.error_ = sample_errors(error_metric, true, predicted, eps)

    @classmethod
    def from_predictions(
        cls,
        true_prevalences: Any,
        predicted_prevalences: Any,
        *,
        train_prevalence: Any = None,
        error_metric: str = "ae",
        smoothing: float | None = None,
        ax: Axes | None = None,
        **kwargs: Any,
    ) -> Self:
        """Plot estimates that are already made.

        Args:
            true_prevalences, predicted_prevalences: Samples × classes, in rows that sum to 1.
            train_prevalence: The reference r of shift = mean |p − r|; by default the mean true
                prevalence.
            error_metric: 'ae', 'se', 'rae', 'nae', 'nrae', 'kld', 'nkld' or 'nmd'.
            smoothing: The eps of the smoothed measures; by default 0.001.
            ax: The axes to draw on; by default those of a new figure.
            **kwargs: For `plot`: `n_bins`, `name`, `show_std`, and properties of the line.
        """
        return cls(
            true_prevalences,
            predicted_prevalences,
            train_prevalence=train_prevalence,
            error_metric=error_metric,
            smoothing=smoothing,
        ).plot(ax, **kwargs)

    @classmethod
    def from_protocol(
        cls,
        quantifier: Any,
        X: Any,
        y: Any,
        *,
        protocol: Any = "upp",
        error_metric: str = "ae",
        ax: Axes | None = None,
        name: str | None = None,
        n_bins: int = 10,
        show_std: bool = True,
        train_prevalence: Any = None,
        **protocol_kwargs: Any,
    ) -> Self:
        """Run `apply_protocol`, and plot its errors.

        By default it draws about 100 samples for each bin, and 1,000 if that is more. The smoothing
        is 1 / (2 × the batch size).

        Args:
            quantifier, X, y, protocol: As in `holdsup.shift.apply_protocol`.
            error_metric: 'ae', 'se', 'rae', 'nae', 'nrae', 'kld', 'nkld' or 'nmd'.
            ax: The axes to draw on; by default those of a new figure.
            name: The curve's label in the legend.
            n_bins: How many equal bins of shift the errors are averaged in.
            show_std: Shade one standard deviation on each side of the mean.
            train_prevalence: The reference of shift; by default the class proportions of y, or with
                `fit=False` those that the quantifier was trained on.
            **protocol_kwargs: Other keywords of `apply_protocol`, such as `batch_size`,
                `n_prevalences`, `fit` and `random_state`.
        """
        measure_name(error_metric)
        check_count("n_bins", n_bins)
        run = run_protocol(quantifier, X, y, protocol, max(SAMPLES, 100 * n_bins), protocol_kwargs)
        if train_prevalence is None and protocol_kwargs.get("fit", True):
            train_prevalence = np.bincount(encode_labels(y)[1]) / len(y)
        elif train_prevalence is None:
            train_prevalence = run["train_prevalence"]
        if train_prevalence is None:
            raise InputError(
                f"{type(quantifier).__name__} does not record its training prevalence, which "
                "shift is measured from. With fit=False, pass train_prevalence."
            )
        return cls(
            run["true_prevalences"],
            run["predicted_prevalences"],
            train_prevalence=train_prevalence,
            error_metric=error_metric,
            smoothing=1 / (2 * run["batch_size"]),
        ).plot(ax, n_bins=n_bins, name=name, show_std=show_std)

    def plot(
        self,
        ax: Axes | None = None,
        *,
        n_bins: int = 10,
        name: str | None = None,
        show_std: bool = True,
        **kwargs: Any,
    ) -> Self:
        """Draw the mean error in `n_bins` equal bins of shift. Other keywords style the line."""
        bins = equal_bins(self.shift_, n_bins)
        kwargs = normalize_kwargs(kwargs, Line2D)
        known = {"scalex", "scaley"}  # Those of ax.plot itself.
        if unknown := [k for k in kwargs if k not in known and not hasattr(Line2D, f"set_{k}")]:
            raise TypeError(f"plot() got an unexpected keyword argument {unknown[0]!r}")
        ax = self._axes(ax)
        style: dict[str, Any] = series_style(len(ax.lines)) | {"markersize": 4}
        if name is not None:
            style["label"] = as_typed(name)
        mean, std = bins.mean(self.error_), bins.std(self.error_)
        self.counts_ = bins.counts
        (self.line_,) = ax.plot(bins.middle, mean, **(style | kwargs))
        self.fill_ = None
        if show_std:
            self.fill_ = ax.fill_between(
                bins.middle, mean - std, mean + std, color=self.line_.get_color(), alpha=0.15, lw=0
            )
        _label_shift_axes(ax, self.error_metric)
        if named := named_lines(ax):
            add_legend(ax, named)
        return self


class ShiftCurvesDisplay(Display):
    """All quantifiers' error by shift, from a comparison's stored curves.

    Shading is the interval of each mean. A vertical line marks a significant change of leader.

    Args:
        curves: The `shift` of a result of `compare_quantifiers`.

    Example:
        >>> import holdsup
        >>> from holdsup.plots import ShiftCurvesDisplay
        >>> probabilities, y = [0.1, 0.6, 0.3, 0.9, 0.4, 0.8] * 10, [0, 0, 0, 1, 1, 1] * 10
        >>> result = holdsup.compare_quantifiers(
        ...     probabilities, y, quantifiers=["CC", "PCC"], n_samples=100, quick=True)
        >>> display = ShiftCurvesDisplay(result.shift).plot()
    """

    def __init__(self, curves: ShiftCurves) -> None:
        self.curves = curves

    def plot(
        self, ax: Axes | None = None, *, show_intervals: bool = True, log: bool = False
    ) -> Self:
        """`log` spreads out the best curves when others climb far above them."""
        curves, x = self.curves, self.curves.middles
        ax = self._axes(ax, (5.8 + legend_inches(curves.methods), 4.2))
        self.lines_ = []
        for m, method in enumerate(curves.methods):
            style = series_style(m, method)
            self.lines_ += ax.plot(x, curves.mean[m], label=as_typed(method), ms=4, **style)
            if show_intervals and len(x) > 1:
                ax.fill_between(
                    x, curves.low[m], curves.high[m], color=style["color"], alpha=0.12, lw=0
                )
        changes = [change for change in curves.leader_changes if change.significant]
        for change in changes:
            ax.axvline(change.shift, color=GREY, lw=0.8, ls=":", zorder=0)
            ax.annotate(
                f"{as_typed(change.before)} to {as_typed(change.after)}",
                (change.shift, 1),
                (3, -2),
                xycoords=("data", "axes fraction"),
                textcoords="offset points",
                rotation=90,
                va="top",
                fontsize=8,
                color=INK,
            )
        _label_shift_axes(ax, curves.error_metric)
        ax.set_xlim(0, curves.band_high[-1])
        if log and (curves.mean > 0).all():
            ax.set_yscale("log")
            ax.set_ylim(bottom=curves.mean.min() / 2)
        else:
            ax.set_ylim(bottom=0)
        add_legend(ax, self.lines_, outside=True)
        return self
