"""Quantifiers class by class: estimate against truth, and bias."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes

from holdsup.arrays import observed_mean
from holdsup.errors import InputError, check_choice
from holdsup.plots.base import GREY, Display, as_typed, label_inches, series_style
from holdsup.plots.legends import add_legend, legend_inches, named_lines
from holdsup.plots.samples import SAMPLES, checked_samples, run_protocol
from holdsup.shift.checks import check_count
from holdsup.shift.curves import ByClass, summarize_classes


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
        true, predicted = checked_samples(true_prevalences, predicted_prevalences)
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
        run = run_protocol(quantifier, X, y, protocol, SAMPLES, protocol_kwargs)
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

        ax = self._axes(ax, (4.6 + legend_inches(data.methods), 4.4))
        ax.axline((0, 0), (1, 1), color=GREY, lw=0.8, zorder=0)
        drawn = named_lines(ax)
        self.lines_ = []
        for m, method in enumerate(data.methods):
            style = series_style(len(drawn) + m, method)
            self.lines_ += ax.plot(true, mean[m], label=as_typed(method), ms=4, **style)
            if len(data.methods) == 1:
                low, high = mean[m] - std[m], mean[m] + std[m]
                ax.fill_between(true, low, high, color=style["color"], alpha=0.15, lw=0)
        which = "any class" if label is None else f"class {as_typed(label)}"
        ax.set(xlim=(0, 1), ylim=(0, 1), xlabel=f"True prevalence of {which}")
        ax.set_ylabel("Mean estimated prevalence")
        add_legend(ax, drawn + self.lines_, outside=True)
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
        width = 5 + label_inches(names) + legend_inches(data.methods)
        ax = self._axes(ax, (width, max(3, 1 + len(shown) * (0.15 + 0.09 * n_methods))))
        ax.axvline(0, color=GREY, lw=0.8, zorder=0)
        self.lines_ = []
        for m, method in enumerate(data.methods):
            rows = np.arange(len(shown)) + 0.8 * ((m + 0.5) / n_methods - 0.5)
            least, lower, median, upper, most = data.bias[m, shown].T
            style: dict[str, Any] = series_style(m, method, linestyle="none")
            ax.hlines(rows, least, most, color=style["color"], lw=0.8)
            ax.hlines(rows, lower, upper, color=style["color"], lw=2.5)
            self.lines_ += ax.plot(median, rows, label=as_typed(method), ms=4.5, **style)
        ax.set_yticks(range(len(shown)), names)
        ax.set_ylim(len(shown) - 0.5, -0.5)
        ax.set_xlabel("Estimated − true prevalence (median, 50% and 90% of samples)")
        cut = len(shown) < len(data.classes)
        ax.set_ylabel(f"Class (widest {len(shown)} of {len(data.classes)})" if cut else "Class")
        add_legend(ax, self.lines_, outside=True)
        return self
