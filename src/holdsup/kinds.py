"""The kinds of comparison."""

from dataclasses import dataclass

from holdsup.options import (
    ForecastOptions,
    Options,
    PredictionOptions,
    QuantifierOptions,
    ScoreOptions,
)


@dataclass(frozen=True)
class Kind:
    """`command` and `function` are its two doors, and `unit` is what it calls a dataset.

    `alone`, `here` and `beyond` word its scopes: the first for one dataset, the others for several.
    `others` is what lies beyond. `worst` is what may be said of a method's worst dataset, and
    `case` is what is scored there.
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
    "forecasts": Kind(
        "forecasts",
        "compare_forecasts",
        ForecastOptions,
        "Compare quantile or sample forecasts by location.",
        "location",
        "in this period",
        "in this period",
        "in periods like this one",
        "in later periods",
        worst="which also reflects their sizes",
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
    ),
}
