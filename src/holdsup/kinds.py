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

    `worst` is what may be said of a method's worst one, and `case` is what is scored there.
    """

    command: str
    function: str
    options: type[Options]
    summary: str
    unit: str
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
        resampled=False,
    ),
    "sites": Kind(
        "sites",
        "compare_predictions",
        PredictionOptions,
        "Compare models site by site from their predictions.",
        "site",
    ),
    "forecasts": Kind(
        "forecasts",
        "compare_forecasts",
        ForecastOptions,
        "Compare quantile or sample forecasts by location.",
        "location",
        worst="which also reflects their sizes",
    ),
    "shift": Kind(
        "shift",
        "compare_quantifiers",
        QuantifierOptions,
        "Compare quantifiers as class prevalence shifts.",
        "band",
        case="sample",
    ),
}
