"""The kinds of comparison."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import inf
from typing import Any

from holdsup.options import (
    BattleOptions,
    EvalOptions,
    ForecastOptions,
    Options,
    PredictionOptions,
    QuantifierOptions,
    ScoreOptions,
)
from holdsup.wording import plural


@dataclass(frozen=True)
class Kind:
    """`command` and `function` are its two doors, and `unit` is what it calls a dataset.

    `alone`, `here` and `beyond` word its scopes: the first for one dataset, the others for several.
    `others` is what lies beyond. `worst` is what may be said of a method's worst dataset, and
    `case` is what is scored there. From `mean_from` datasets on, a method's value is called a mean.
    """

    command: str
    function: str
    options: type[Options]
    summary: str
    unit: str
    alone: str
    here: str
    beyond: str
    others: str
    resampled: bool = True
    worst: str = "its worst"
    case: str = "case"
    mean_from: float = 2

    def worded_for(self, settings: Mapping[str, Any]) -> "Kind":
        """In the words that suit what the sites of one comparison are."""
        if settings.get("along"):
            return self._cut_along(settings)
        kind = replace(self, unit=settings.get("unit") or self.unit)
        if settings.get("sites_alike_in_scale"):
            kind = replace(kind, worst=Kind.worst)
        if settings.get("over_series"):
            return replace(kind, beyond="on series like these", others="on other series")
        return kind

    def _cut_along(self, settings: Mapping[str, Any]) -> "Kind":
        """In the words for sites that are periods, ranges of a number, or crossed with those."""
        unit, column = settings["unit"], settings["along"].replace("{", "{{").replace("}", "}}")
        these = f"in these {{}} {plural(unit)}" + f" of {column}" * (unit == "range")
        others = "in later periods" if unit == "period" else "beyond these"
        return replace(self, unit=unit, here=these, beyond=others, others=others)


KINDS = {
    "scores": Kind(
        "rank",
        "compare",
        ScoreOptions,
        "Rank methods from a table of benchmark scores.",
        "dataset",
        "on this dataset",
        "on these {} datasets",
        "on datasets like these {}",
        "on other datasets",
        resampled=False,
    ),
    "sites": Kind(
        "sites",
        "compare_predictions",
        PredictionOptions,
        "Compare models site by site from their predictions.",
        "site",
        "on cases like these",
        "at these {} sites",
        "at sites like these {}",
        "at other sites",
    ),
    "evals": Kind(
        "evals",
        "compare_evals",
        EvalOptions,
        "Compare language models from logs of lm-eval, Inspect, HELM or MTEB, or from a table.",
        "task",
        "on questions like these",
        "on these {} tasks",
        "on tasks like these {}",
        "on other tasks",
        case="question",
    ),
    "battles": Kind(
        "battles",
        "compare_battles",
        BattleOptions,
        "Rate contestants from votes between two at a time.",
        "category",
        "on votes like these",
        "on votes like these",
        "in categories like these {}",
        "in other categories",
        case="vote",
        mean_from=inf,
    ),
    "forecasts": Kind(
        "forecasts",
        "compare_forecasts",
        ForecastOptions,
        "Compare forecasts: a hub's folder, a long table, or many series' cross-validation.",
        "location",
        "in this period",
        "in this period",
        "in periods like this one",
        "in later periods",
        worst="which also reflects their sizes",
        mean_from=1,
    ),
    "shift": Kind(
        "shift",
        "compare_quantifiers",
        QuantifierOptions,
        "Compare quantifiers as class prevalence shifts.",
        "band",
        "on rows like these",
        "over these {} bands of shift",
        "on data like these",
        "on other data",
        case="sample",
        mean_from=1,
    ),
}
