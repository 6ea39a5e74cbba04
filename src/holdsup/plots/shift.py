"""Quantifiers under prior shift: error by shift, estimate against truth, and bias by class."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cbook import normalize_kwargs
from matplotlib.lines import Line2D

from holdsup.arrays import Floats, observed_mean
from holdsup.errors import InputError, check_choice
from holdsup.plots.base import GREY, INK, Display, as_typed, label_inches, series_style
from holdsup.shift.bins import equal_bins
from holdsup.shift.checks import check_count, check_pair, encode_labels
from holdsup.shift.curves import ByClass, ShiftCurves, summarize_classes
from holdsup.shift.measures import (
    DEFAULT_SMOOTHING,
    MEASURES,
    amount_of_shift,
    measure_name,
    sample_errors,
)

SAMPLES = 1_000


def _samples(true: Any, predicted: Any) -> tuple[Floats, Floats]:
    p, q = check_pair(true, predicted)
    if p.ndim != 2:
        raise InputError(f"Prevalences must be samples × classes; got shape {p.shape}.")
    return p, q


def _run(
    quantifier: Any, X: Any, y: Any, protocol: Any, n_samples: int, keywords: dict[str, Any]
) -> dict[str, Any]:
    """apply_protocol, with about `n_samples` samples unless the keywords say how many."""
    from holdsup.shift.evaluation import apply_protocol
    from holdsup.shift.protocols import protocol_of_size

    if isinstance(protocol, str) and protocol != "ppp" and "n_prevalences" not in keywords:
        n_classes, size = len(encode_labels(y)[0]), keywords.get("batch_size", 100)
        sized = vars(protocol_of_size(protocol, n_samples, n_classes, size))
        keywords = {key: sized[key] for key in ("n_prevalences", "repeats")} | keywords
    return apply_protocol(quantifier, X, y, protocol, **keywords)


def _named_lines(ax: Axes) -> list[Line2D]:
    """The lines with a label of their own; matplotlib calls the others _child0 and so on."""
    return [line for line in ax.lines if not str(line.get_label()).startswith("_child")]


def _legend(ax: Axes, handles: Sequence[Any], outside: bool = False) -> None:
    """A legend that shows every label, also one that starts with an underscore."""
    place: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1.01, 1)} if outside else {}
    columns = 1 + (len(handles) - 1) // 18
    legend = ax.legend(
        handles, [" "] * len(handles), frameon=False, fontsize=9, ncols=columns, **place
    )
    for text, handle in zip(legend.get_texts(), handles, strict=True):
        text.set_text(handle.get_label())


def _legend_inches(methods: Sequence[str]) -> float:
    return (0.7 + label_inches(methods)) * (1 + (len(methods) - 1) // 18)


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
        true, predicted = _samples(true_prevalences, predicted_prevalences)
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
        run = _run(quantifier, X, y, protocol, max(SAMPLES, 100 * n_bins), protocol_kwargs)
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
        if named := _named_lines(ax):
            _legend(ax, named)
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
        ax = self._axes(ax, (5.8 + _legend_inches(curves.methods), 4.2))
        self.lines_ = []
        for m, method in enumerate(curves.methods):
            style = series_style(m)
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
        _legend(ax, self.lines_, outside=True)
        return self


class _ByClassDisplay(Display, ABC):
    def __init__(self, by_class: ByClass) -> None:
        self.by_class = by_class

    @abstractmethod
    def plot(self, ax: Axes | None = None) -> Self: ...

    @classmethod
    def from_predictions(
        cls,
        true_prevalences: Any,
        predicted_prevalences: Any,
        *,
        classes: Sequence[object] | None = None,
        name: str = "Estimate",
        ax: Axes | None = None,
        **kwargs: Any,
    ) -> Self:
        """Plot estimates that are already made.

        Args:
            true_prevalences, predicted_prevalences: Samples × classes, in rows that sum to 1.
            classes: A name for each column; by default its number.
            name: The quantifier's label in the legend.
            ax: The axes to draw on; by default those of a new figure.
            **kwargs: For `plot`: `label` in a DiagonalDisplay, `max_classes` in a BiasDisplay.
        """
        true, predicted = _samples(true_prevalences, predicted_prevalences)
        names = list(range(true.shape[1]) if classes is None else classes)
        if len(names) != true.shape[1]:
            raise InputError(f"classes has {len(names)} names for {true.shape[1]} columns.")
        return cls(summarize_classes([name], names, true, predicted[None])).plot(ax, **kwargs)

    @classmethod
    def from_protocol(
        cls,
        quantifier: Any,
        X: Any,
        y: Any,
        *,
        protocol: Any = "upp",
        name: str | None = None,
        ax: Axes | None = None,
        **protocol_kwargs: Any,
    ) -> Self:
        """Run `apply_protocol`, by default for about 1,000 samples, and plot its estimates.

        Args:
            quantifier, X, y, protocol: As in `holdsup.shift.apply_protocol`.
            name: The label in the legend; by default the name of the quantifier's class.
            ax: The axes to draw on; by default those of a new figure.
            **protocol_kwargs: Other keywords of `apply_protocol`, such as `batch_size`,
                `n_prevalences`, `fit` and `random_state`.
        """
        run = _run(quantifier, X, y, protocol, SAMPLES, protocol_kwargs)
        return cls.from_predictions(
            run["true_prevalences"],
            run["predicted_prevalences"],
            classes=run["classes"],
            name=type(quantifier).__name__ if name is None else name,
            ax=ax,
        )


class DiagonalDisplay(_ByClassDisplay):
    """Estimated against true prevalence. An unbiased quantifier follows the diagonal.

    Example:
        >>> from holdsup.plots import DiagonalDisplay
        >>> true = [[0.1, 0.9], [0.5, 0.5], [0.8, 0.2]]
        >>> estimated = [[0.2, 0.8], [0.5, 0.5], [0.7, 0.3]]
        >>> display = DiagonalDisplay.from_predictions(true, estimated)
    """

    def plot(self, ax: Axes | None = None, *, label: object = None) -> Self:
        """Draw the class `label`; by default the second of two classes, or all of several.

        A single quantifier gets a band of ± one standard deviation.
        """
        data = self.by_class
        if label is None and len(data.classes) == 2:
            label = data.classes[1]
        if label is not None:
            check_choice("label", str(label), data.classes)
        chosen = np.array([label is None or name == str(label) for name in data.classes])
        weights = data.counts * chosen[:, None]
        filled = weights.any(0)
        true, mean = observed_mean(data.true, 0, weights), observed_mean(data.mean, 1, weights)
        std = np.sqrt(observed_mean(data.std**2 + (data.mean - mean[:, None]) ** 2, 1, weights))
        true, mean, std = true[filled], mean[:, filled], std[:, filled]

        ax = self._axes(ax, (4.6 + _legend_inches(data.methods), 4.4))
        ax.axline((0, 0), (1, 1), color=GREY, lw=0.8, zorder=0)
        drawn = _named_lines(ax)
        self.lines_ = []
        for m, method in enumerate(data.methods):
            style = series_style(len(drawn) + m)
            self.lines_ += ax.plot(true, mean[m], label=as_typed(method), ms=4, **style)
            if len(data.methods) == 1:
                low, high = mean[m] - std[m], mean[m] + std[m]
                ax.fill_between(true, low, high, color=style["color"], alpha=0.15, lw=0)
        which = "any class" if label is None else f"class {as_typed(label)}"
        ax.set(xlim=(0, 1), ylim=(0, 1), xlabel=f"True prevalence of {which}")
        ax.set_ylabel("Mean estimated prevalence")
        _legend(ax, drawn + self.lines_, outside=True)
        return self


class BiasDisplay(_ByClassDisplay):
    """Estimate less truth for each class: its median, middle half and middle 90% over samples.

    Example:
        >>> from holdsup.plots import BiasDisplay
        >>> true = [[0.1, 0.9], [0.5, 0.5], [0.8, 0.2]]
        >>> estimated = [[0.2, 0.8], [0.5, 0.5], [0.7, 0.3]]
        >>> display = BiasDisplay.from_predictions(true, estimated)
    """

    def plot(self, ax: Axes | None = None, *, max_classes: int = 12) -> Self:
        """Past `max_classes`, draw those with the widest errors."""
        check_count("max_classes", max_classes)
        data, n_methods = self.by_class, len(self.by_class.methods)
        shown = np.sort(np.argsort(-np.abs(data.bias).max((0, 2)), kind="stable")[:max_classes])
        names = [as_typed(data.classes[k]) for k in shown]
        width = 5 + label_inches(names) + _legend_inches(data.methods)
        ax = self._axes(ax, (width, max(3, 1 + len(shown) * (0.15 + 0.09 * n_methods))))
        ax.axvline(0, color=GREY, lw=0.8, zorder=0)
        self.lines_ = []
        for m, method in enumerate(data.methods):
            rows = np.arange(len(shown)) + 0.8 * ((m + 0.5) / n_methods - 0.5)
            least, lower, median, upper, most = data.bias[m, shown].T
            style: dict[str, Any] = series_style(m, linestyle="none")
            ax.hlines(rows, least, most, color=style["color"], lw=0.8)
            ax.hlines(rows, lower, upper, color=style["color"], lw=2.5)
            self.lines_ += ax.plot(median, rows, label=as_typed(method), ms=4.5, **style)
        ax.set_yticks(range(len(shown)), names)
        ax.set_ylim(len(shown) - 0.5, -0.5)
        ax.set_xlabel("Estimated − true prevalence (median, 50% and 90% of samples)")
        cut = len(shown) < len(data.classes)
        ax.set_ylabel(f"Class (widest {len(shown)} of {len(data.classes)})" if cut else "Class")
        _legend(ax, self.lines_, outside=True)
        return self
