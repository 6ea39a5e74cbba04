"""The methods paragraph: exactly what was done, with references."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from holdsup.comparison.read_as import direction
from holdsup.comparison.result import Comparison
from holdsup.declaring import as_list, column_of
from holdsup.files import read_yaml
from holdsup.inference.over_covariance import STEADY_FREEDOM
from holdsup.inference.over_repeats import OF_IQMS
from holdsup.inference.pairs import TESTS
from holdsup.inference.scopes import HERE
from holdsup.mcda.pooling import RAW_MEAN
from holdsup.report.resampling_methods import HOLM, by_holm, on_draws, on_random_effects
from holdsup.wording import capital, count, listing, plural

_AGGREGATIONS = {
    "saw": "a weighted sum",
    "topsis": "TOPSIS",
    "vikor": "VIKOR",
    "promethee_ii": "PROMETHEE II",
    "comet": "COMET",
}
_SCALINGS = {
    "min_max": "to its range",
    "log_min_max": "to its range on a log scale",
    "rank": "by rank",
    "zscore": "by the logistic function of its z-score",
    "baseline_relative": "from its chance baseline",
    "target_relative": "by distance to its target",
}
_HERE = {
    "Welch's t-test": "a t-test of the mean difference against the variance between repeats, with "
    "Satterthwaite's degrees of freedom",
    "paired t-test": "the paired t-test over seeds, which plainly moved all methods alike",
    "corrected paired t-test": "the paired t-test over folds, with its variance corrected for "
    "their shared training rows (Nadeau and Bengio, 2003)",
    OF_IQMS: "a t-test of the difference between interquartile means, against the winsorized "
    "variance between repeats",
    "t-test from stated errors": "an unpaired test of the mean difference against the stated "
    "standard errors",
}
_COUNTED = (
    "rounds_assumed",
    "noise_assumed",
    "seeds_in_common",
    "failed_runs",
    "absent_runs",
    "datasets_left_out",
    "method_left_out",
    "metric_unused",
    "metric_left_out",
    "held_out_rows",
    "unshared_folds",
    "last_round",
    "provisional",
    "imputed_rows",
)
_OF_CASES = (
    "tasks_not_shared",
    "models_unranked",
    "logs_unfinished",
    "unanswered",
    "not_asked",
    "tasks_aside",
    "never_met",
    "steps_not_shared",
    "unscored_cases",
)


def methods_paragraph(result: Comparison) -> tuple[str, list[str]]:
    """The paragraph, and the references that it cites."""
    analysis = _on_scores(result) if result.evidence is None else on_draws(result, _family(result))
    described = [(detail.methods(part), detail.methods_last) for detail, part in result.details]
    own = [text for text, afterwards in described if not afterwards]
    later = [*on_random_effects(result), *(text for text, afterwards in described if afterwards)]
    own += [note.brief or note.message for note in result.notes if note.code in _OF_CASES]
    text = " ".join(
        filter(
            None, [*_opening(result), *own, *analysis, *_beyond(result), *later, *_further(result)]
        )
    )
    references = read_yaml(Path(__file__).with_name("references.yaml"))
    return text, sorted(full for short, full in references.items() if short in text)


def _opening(result: Comparison) -> Iterator[str]:
    settings, unit = result.settings, result.unit
    metrics = [f"{card['id']} ({direction(card)})" for card in settings["metrics"]]
    yield (
        f"We evaluated {count(len(result.ranking), 'method')} over "
        f"{count(len(result.datasets), unit)} by {listing(metrics, 100)}, using holdsup "
        f"{settings['version']} with seed {settings['seed']}."
    )
    if where := settings.get("where"):
        kept = (
            f"{column_of(key)[0]} {'other than' if column_of(key)[1] else '='} "
            f"{listing(as_list(values), 20, 'or')}"
            for key, values in where.items()
        )
        yield f"Only rows with {listing(kept)} were used."
    if exclude := settings.get("exclude"):
        yield f"Methods matching {listing(exclude, 100, 'or')} were excluded."
    if anchor := settings.get("anchor"):
        yield f"Elo ratings were shifted to put {anchor} at 1,000."
    if len(metrics) > 1 or (settings.get("pool") != RAW_MEAN and "composite" in result.headline):
        of_means = result.evidence is not None or settings["pool"] == RAW_MEAN
        yield _combining(settings, unit, of_means)


def _combining(settings: dict[str, Any], unit: str, of_means: bool) -> str:
    by_scaling: dict[str, list[str]] = {}
    for card in settings["metrics"]:
        by_scaling.setdefault(
            _SCALINGS[settings["normalization"] or card["normalization"]], []
        ).append(card["id"])
    scaled = (
        next(iter(by_scaling))
        if len(by_scaling) == 1
        else listing(f"{how} ({listing(ids, 100)})" for how, ids in by_scaling.items())
    )
    ranges = (
        "declared ranges where a metric has one"
        if settings["scale"] == "declared"
        else "the methods' values"
        if of_means
        else f"the values observed for that {unit}, but never less than the metric's "
        "resolution (1%, or a factor of 2 for a cost)"
    )
    weights = settings["weights"]
    weighted = (
        f"{weights} weights"
        if isinstance(weights, str)
        else "weights " + listing((f"{w:g} for {m}" for m, w in weights.items()), 100)
    )
    combined = f"combined by {_AGGREGATIONS[settings['aggregation']]} with {weighted}"
    if len(settings["metrics"]) == 1:
        return f"The metric was scaled {scaled}, using {ranges}."
    if of_means:
        return (
            f"Each metric's mean over the {plural(unit)} was scaled {scaled}, using {ranges}, and "
            f"these were {combined}. Each {unit}'s own order came from its values in the same way."
        )
    return f"Each metric was scaled {scaled}, using {ranges}, and the metrics were {combined}."


def _family(result: Comparison) -> str:
    baseline = result.settings["baseline"]
    return f"Each method and the baseline, {baseline}, were" if baseline else "All pairs were"


def _on_scores(result: Comparison) -> Iterator[str]:
    settings = result.settings
    if settings["repeats"] > 1:
        yield f"Up to {settings['repeats']} repeats of each run were averaged."
    yield from (note.brief or note.message for note in result.notes if note.code in _COUNTED)
    yield from _on_repeats(result)
    if result.omnibus is None:
        yield "With a single dataset, no test over datasets was made."
        return
    yield f"Methods were ranked within each dataset, and overall by their {result.headline}."
    if weights := settings["dataset_weights"]:
        yield (
            "The ordering weighted the datasets "
            f"({listing((f'{w:g} for {d}' for d, w in weights.items()), 100)}; otherwise 1), "
            "while the tests counted each once."
        )
    if result.omnibus.test == "friedman":
        yield (
            "Friedman's test, corrected for ties (Friedman, 1937), asked whether any methods "
            "differ."
        )
    else:
        yield (
            "Since not every method had every dataset, the mean rank compared each pair only "
            "where both ran, and the Skillings-Mack test (Skillings and Mack, 1981) asked "
            "whether any methods differ."
        )


def _beyond(result: Comparison) -> Iterator[str]:
    test = result.claims.beyond.test if result.claims else result.omnibus and result.pairs[0].test
    if test in TESTS:
        yield (
            f"{_family(result)} compared on their shared {plural(result.unit)}, taken as a sample "
            f"of others, by {TESTS[test].described}."
        )
        holm = HOLM if TESTS[test].holm else "the test itself"
        yield (
            f"A method was said to beat another if it passed {holm} at a family-wise level of "
            f"{result.settings['alpha']:g} and had more wins than losses."
        )


def _on_repeats(result: Comparison) -> Iterator[str]:
    if not result.claims or not (test := result.claims.here.test):
        return
    family, settings = _family(result), result.settings
    combined = "in a weighted mean of the metrics, each on its own range or scale, "
    yield (
        f"{capital(result.where(HERE))}, {family[0].lower()}{family[1:]} compared "
        f"{combined * (len(settings['metrics']) > 1)}by {_HERE[test]}, with Holm's correction "
        f"(Holm, 1979) at a level of {settings['alpha']:g}. A claim needed the ranking to agree."
    )
    if result.omnibus:
        if len(settings["metrics"]) == 1 and not (result.compared.bounded or test == OF_IQMS):
            yield "Each dataset's differences were taken relative to the size of its scores."
        yield "The pairs on each dataset were corrected as a family of their own."


def _best_set(result: Comparison) -> Iterator[str]:
    if not result.deciding or result.deciding.untested:
        return
    rule = "one-sided tests with Bonferroni's correction"
    if result.evidence and not (
        result.over_datasets or result.over_sites or by_holm(result.evidence)
    ):
        few = f" or, with under {STEADY_FREEDOM} degrees of freedom, by {rule}"
        rule = "its own one-sided max-t test" + few * bool(result.evidence.basis)
    yield (
        f"The verdict is for results {result.where()}. A method was ruled out as the best by "
        f"{rule} over its rivals, and the leader was called best if it led every rival at an "
        f"uncorrected p ≤ {result.settings['alpha']:g} (Hung and Fithian, 2019)."
    )


def _further(result: Comparison) -> Iterator[str]:
    yield from (best_set := list(_best_set(result)))
    narrowed = ", narrowed to agree with that" * bool(best_set)
    if any(pair.p == pair.p for pair in result.pairs):
        yield (
            "A method's rank set runs from one more than the number that beat it to the number "
            f"of methods less those it beats{narrowed}."
        )
    if result.concordance:
        units = plural(result.unit)
        yield f"Agreement between {units} was measured by Kendall's tau-b (Kendall, 1945)."
    if found := result.robustness:
        if found.specification:
            yield (
                "The ranking was repeated under "
                f"{count(len(found.specification.settings), 'combination')} of analysis choices."
            )
        if found.smaa:
            yield (
                f"Sensitivity to the weights was assessed with {found.smaa.n_draws:,} uniform "
                "Dirichlet draws (Lahdelma and Salminen, 2001)."
            )
        if found.bayesian:
            yield (
                f"The leader was compared with each rival by the Bayesian {found.bayesian.test} "
                "test (Benavoli et al., 2017), with a region of practical equivalence of "
                f"±{found.bayesian.rope:g}."
            )
