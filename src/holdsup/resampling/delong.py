"""DeLong's test of two AUCs, for sites and for their weighted mean."""

from collections.abc import Sequence

import numpy as np

from holdsup.arrays import Floats
from holdsup.errors import InputError, Setting, instead
from holdsup.inference.closed_band import DELONG
from holdsup.inference.draws import shares
from holdsup.items import Items
from holdsup.metrics.closed_form import variances
from holdsup.metrics.formula import Metric
from holdsup.metrics.registry import formula_of
from holdsup.metrics.support import FEWEST_EVENTS, support
from holdsup.options import Drawing
from holdsup.resampling.rows import RowBootstrap


class DeLong(RowBootstrap):
    """The draws still give each model's own intervals. Clusters count as in Obuchowski (1997)."""

    test, uses_draws = DELONG, False

    def __init__(
        self, items: Items, metrics: Sequence[Metric], options: Drawing, *, charge: bool = False
    ) -> None:
        if [metric.formula for metric in metrics] != [formula_of("auc")] or not items.truth.binary:
            raise InputError(
                "DeLong's test compares the AUCs of two classes, and nothing else. Choose ",
                instead(metrics="auc"),
                " alone, or leave out ",
                Setting("test"),
                ".",
            )
        super().__init__(items, metrics, options, charge=charge)
        self.notes = [note for note in self.notes if note.code != "small_sites"]

    def known_errors(self, a: int, b: int) -> tuple[Floats, Floats]:
        items, (auc,) = self.items, self.formulas
        assert auc.influence is not None
        rows, theirs = (self.layout.rows(m, items.cases_of(a, b)) for m in (a, b))
        (values, terms), clustered = auc.influence(rows), items.cluster is not None
        terms = (terms - auc.influence(theirs).terms) * items.widening.get("differences", 1.0)
        share = shares(values[:, None], rows.total(rows.weight)[:, None])[:, 0]
        each = variances(rows, terms, clustered)[0]
        error = np.sqrt(np.append(each, variances(rows, terms * share[rows.site], clustered)[1]))
        # On fewer of a class, the normal approximation fails.
        error[support(rows, [auc], clustered=False)[:, 0] < FEWEST_EVENTS] = np.nan
        freedom = support(rows, [auc], clustered)[:, 0] - 1 if clustered else np.inf + 0 * error
        return error[self._and_overall], freedom[self._and_overall]
