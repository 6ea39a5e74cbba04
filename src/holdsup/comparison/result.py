"""The result of every comparison, and its JSON."""

import json
import os
from dataclasses import dataclass, field, replace
from itertools import product
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING, Any

from holdsup.arrays import Number, plain
from holdsup.cards import HIGHER, Card
from holdsup.comparison.gate import Gate
from holdsup.comparison.read_as import read_as
from holdsup.comparison.records import Profile, Ranked, ScoreTable, Verdict
from holdsup.details import DETAILS
from holdsup.details.along import Along
from holdsup.details.costs import Costs
from holdsup.details.coverage import Coverage
from holdsup.details.curves import Curves
from holdsup.details.decisions import DecisionCurves
from holdsup.details.detail import Detail
from holdsup.details.forecast_scores import ForecastScores
from holdsup.details.gaps import Gaps
from holdsup.details.prevalence import PrevalenceSweep
from holdsup.details.tasks import Tasks
from holdsup.details.validation import Validation
from holdsup.details.votes import VoteFacts
from holdsup.errors import InputError, Note, validated
from holdsup.files import PathLike, decode, parse_json, read_bytes
from holdsup.inference import Omnibus
from holdsup.inference.claims import Pair
from holdsup.inference.dated import SERIES_TEST
from holdsup.inference.findings import (
    COMPOSITE,
    ByDataset,
    Estimate,
    Findings,
    RandomEffect,
    Reversal,
)
from holdsup.inference.gaps import Gap
from holdsup.inference.over_sites import RANDOM_EFFECTS
from holdsup.inference.pairs import TESTS, datasets_needed
from holdsup.inference.scopes import BEYOND, HERE, Scope, Scopes
from holdsup.inference.trends import Trend
from holdsup.kinds import KINDS, Kind
from holdsup.learn.explanation import Explanation
from holdsup.mcda import DatasetConcordanceReport
from holdsup.options import Options
from holdsup.progress import progress_bar
from holdsup.robustness import Robustness
from holdsup.shift.curves import ShiftCurves
from holdsup.writing import Export, check_outputs, write_files

if TYPE_CHECKING:
    import pandas as pd

SCHEMA_VERSION = 1
_AT_THE_TOP = ("estimates", "reversals", "random_effects")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Comparison:
    """Which method is best, and where that does not hold.

    `kind` is scores, sites, evals, battles, forecasts or shift. A part that does not apply is None.

    Example:
        >>> import holdsup
        >>> result = holdsup.compare(holdsup.example_path(), "accuracy", quick=True)
        >>> result.to_frame("ranking").loc[0, "method"] == result.verdict.leader
        True
    """

    kind: str
    verdict: Verdict
    headline: str
    ranking: tuple[Ranked, ...]
    pairs: tuple[Pair, ...]
    notes: tuple[Note, ...]
    settings: dict[str, Any]
    claims: Scopes | None = None
    omnibus: Omnibus | None = None
    groups: tuple[tuple[str, ...], ...] = ()
    critical_difference: Number = float("nan")
    concordance: DatasetConcordanceReport | None = None
    table: ScoreTable | None = None
    profile: Profile | None = None
    robustness: Robustness | None = None
    evidence: Findings | None = None
    by_dataset: ByDataset | None = None
    along: Along | None = None
    validation: Validation | None = None
    decisions: DecisionCurves | None = None
    gaps: Gaps | None = None
    curves: Curves | None = None
    prevalence: PrevalenceSweep | None = None
    coverage: Coverage | None = None
    forecast_scores: ForecastScores | None = None
    shift: ShiftCurves | None = None
    tasks: Tasks | None = None
    votes: VoteFacts | None = None
    costs: Costs | None = None
    explanation: Explanation | None = None
    protected: tuple[str, ...] = field(default=())
    """Files that no output of this result may replace. They are not stored."""

    @property
    def local(self) -> Findings | ByDataset | None:
        """What was estimated and tested on each dataset, from draws or from repeats."""
        return self.evidence or self.by_dataset

    @property
    def estimates(self) -> tuple[Estimate, ...]:
        return tuple(self.local.estimates) if self.local else ()

    @property
    def reversals(self) -> tuple[Reversal, ...]:
        return self.local.reversals if self.local else ()

    @property
    def random_effects(self) -> tuple[RandomEffect, ...]:
        """Each method's summary over the sites, in the metrics that rank and in calibration."""
        return self.evidence.random_effects if self.evidence else ()

    @property
    def terms(self) -> Kind:
        """Its kind, in the words that suit what its sites are."""
        return KINDS[self.kind].worded_for(self.settings)

    @property
    def over_sites(self) -> bool:
        """Whether the verdict rests on random effects."""
        return self.deciding is not None and self.deciding.test == RANDOM_EFFECTS

    @property
    def deciding(self) -> Scope | None:
        """The claims in the verdict's scope."""
        return self.claims_in(self.verdict.scope)

    def claims_in(self, scope: str | None) -> Scope | None:
        return getattr(self.claims, scope or "", None)

    @property
    def over_datasets(self) -> bool:
        """Whether the verdict takes the datasets for a sample, so that a lead is a typical one."""
        by_ranks = self.deciding is not None and self.deciding.test in TESTS
        return self.verdict.scope == BEYOND and (self.evidence is None or by_ranks)

    def has_typical_leads(self, scope: str | None = None) -> bool:
        """Whether a lead is that on a typical dataset or series, not a difference of means.

        `scope` is by default the verdict's.
        """
        scope = scope or self.verdict.scope
        test = getattr(self.claims_in(scope), "test", None)
        return test in (*TESTS, SERIES_TEST) or (scope == BEYOND and self.evidence is None)

    def noted(self, code: str) -> bool:
        return any(note.code == code for note in self.notes)

    @property
    def cases_differ(self) -> bool:
        """Whether some methods lack cases that others have."""
        return self.noted("cases_differ")

    @property
    def datasets_are_ordered(self) -> bool:
        """Bands of shift, periods and horizons have an order of their own."""
        return bool(self.shift or self.along or self.settings.get("by"))

    @property
    def of_means(self) -> bool:
        """Whether a method's value is called a mean."""
        datasets = len(self.table.datasets) if self.table else 1
        return datasets >= KINDS[self.kind].mean_from or (self.over_datasets and datasets > 1)

    def where(self, scope: str | None = None) -> str:
        """A scope in words, as 'on these 3 datasets'; by default the verdict's."""
        kind, scope = self.terms, scope or self.verdict.scope
        size = len(self.table.datasets if self.table else self.datasets)
        if scope == BEYOND:
            return (
                kind.beyond.format(f"{size:,}")
                if size > 1 or "{" not in kind.beyond
                else kind.others
            )
        return kind.here.format(f"{size:,}") if size > 1 else kind.alone

    @property
    def datasets(self) -> tuple[str, ...]:
        """Their names; of sites, also those at which nothing could be ranked."""
        return self.evidence.sites if self.evidence else self.table.datasets if self.table else ()

    @property
    def unit(self) -> str:
        """What a dataset is called in this kind of comparison."""
        return self.terms.unit

    @property
    def read_as(self) -> str:
        """One line on how the input was read. `settings["roles"]` has every column."""
        found = self.evidence
        cases = self.settings.get("cases") or (int(found.sizes.sum()) if found else 0)
        return read_as(self.settings, self.terms, len(self.ranking), len(self.datasets), cases)

    @property
    def details(self) -> list[tuple[Detail, Any]]:
        """The parts that only its kind has, each with what it says of itself."""
        return [(d, part) for d in DETAILS if (part := getattr(self, d.key)) is not None]

    def to_dict(self) -> dict[str, Any]:
        """The result as strict JSON would hold it."""
        document = {"schema_version": SCHEMA_VERSION, **plain(self)}
        del document["protected"]
        local = document["evidence"] or document["by_dataset"] or {}
        return document | {key: local.pop(key, []) for key in _AT_THE_TOP}

    @classmethod
    def from_dict(cls, document: Any, source: str = "The result") -> "Comparison":
        """The inverse of `to_dict`."""
        version = document.get("schema_version") if isinstance(document, dict) else None
        if not isinstance(version, int):
            raise InputError(
                f"{source} is not a holdsup result. Give a file that it saved as JSON."
            )
        if version != SCHEMA_VERSION:
            raise InputError(
                f"{source} has schema version {version}, and this holdsup reads {SCHEMA_VERSION}. "
                "Upgrade holdsup."
            )
        for name in "evidence", "by_dataset":
            if isinstance(local := document.get(name), dict):
                document = document | {
                    name: local | {key: document[key] for key in _AT_THE_TOP if key in document}
                }
        result = validated(cls, document, f"{source} is damaged")
        if problem := _inconsistency(result):
            raise InputError(f"{source} is damaged: {problem}. Run the comparison again.")
        return result

    @progress_bar("Writing JSON")
    def to_json(self) -> str:
        """One line for each top-level key."""
        lines = (
            f'"{key}": {json.dumps(value, allow_nan=False)}'
            for key, value in self.to_dict().items()
        )
        return "{\n" + ",\n".join(lines) + "\n}\n"

    def to_frame(self, table: str = "ranking") -> "pd.DataFrame":
        """One of ranking, pairs, differences, exceptions, estimates, reversals, random_effects,
        validation, gaps, trends and notes.

        `pairs` has the difference in the verdict's scope. `differences` has a row for each pair and
        scope, and then for each pair on each dataset.
        """
        from holdsup.comparison.frames import frame_of

        further: dict[str, tuple[Any, tuple[Any, ...]]] = {
            "random_effects": (RandomEffect, self.random_effects),
            "validation": (Estimate, self.validation.estimates if self.validation else ()),
            "gaps": (Gap, self.gaps.records if self.gaps else ()),
            "trends": (Trend, self.along.trends if self.along else ()),
        }
        return frame_of(
            table, self.ranking, self.pairs, self.verdict, self.local, self.notes, further
        )

    def objections(self, method: str, margin: float | None = None) -> list[str]:
        """Why a method fails `--require`; nothing if it passes.

        It fails if it is ruled out, if it trails and that could not be tested, or if a rival beats
        it at some site. With a `margin`, by default the comparison's, it must instead be shown to
        be within that of every rival, and at no site beyond it.
        """
        margin = self.settings.get("margin") if margin is None else Options(margin=margin).margin
        tested = not (self.deciding and self.deciding.untested)
        fewest = (
            0
            if self.evidence or self.verdict.scope == HERE
            else datasets_needed(1, self.settings["alpha"])
        )
        gate = Gate(
            self.ranking,
            self.pairs,
            self.verdict,
            self.evidence,
            self.table,
            self.compared,
            self.where(),
            bool(self.settings.get("evened_out") or self.settings.get("over_series")),
        )
        found = list(gate.objections(str(method), margin, fewest if tested else inf))
        own = (d.objection(part, str(method)) for d, part in self.details if d.objection)
        return found + list(filter(None, own))

    @property
    def cards(self) -> tuple[Card, ...]:
        """Those of the metrics that rank."""
        return self.evidence.metrics if self.evidence else self.table.metrics if self.table else ()

    @property
    def compared(self) -> Card:
        """What the differences of the pairs are of: the only metric, or a composite."""
        first, *others = self.cards
        return Card(COMPOSITE, HIGHER) if others else replace(first.as_compared, id=first.measure)

    def check_private(self) -> None:
        """Refuse to write out a result of so few cases that each of its figures gives one away."""
        for note in self.notes:
            if note.code == "too_few_to_save":
                raise InputError(f"{note.message} ", *note.advice)

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """Write the JSON, which `holdsup.load` reads back.

        Without `force`, a file that is not as holdsup wrote it is not replaced. An input never is.
        """
        self.check_private()
        write_files({Path(path): self.to_json()}, inputs=self.protected, force=force)

    def report(self, path: PathLike, *, force: bool = False) -> None:
        """Write one HTML page that works offline. `force` is as in `save`."""
        from holdsup.report import to_html

        self.check_private()
        check_outputs([path], inputs=self.protected, force=force)
        write_files({Path(path): to_html(self)}, inputs=self.protected, force=force)

    def export(self, folder: PathLike, *, force: bool = False) -> None:
        """Write each figure and table, and a methods paragraph, for a paper.

        They take the place of the last export to this folder. `force` is as in `save`.
        """
        from holdsup.report import export_files, possible_files

        self.check_private()
        possible = Export(Path(folder), possible_files(self.kind))
        check_outputs([], possible, inputs=self.protected, force=force)
        write_files({}, folder, export_files(self), inputs=self.protected, force=force)

    def _repr_html_(self) -> str:
        from holdsup.report import notebook_html

        return notebook_html(self)

    def __repr__(self) -> str:
        return f"<Comparison: {self.verdict.paragraphs[0]}>"

    def __str__(self) -> str:
        return self.verdict.text

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Comparison) and self.to_dict() == other.to_dict()


def _inconsistency(result: Comparison) -> str | None:
    """How the parts of a result that was edited contradict each other, if they do."""
    methods, table = tuple(line.method for line in result.ranking), result.table
    named = {name for pair in result.pairs for name in (pair.a, pair.b)}
    if result.kind not in KINDS:
        return f"there is no kind {result.kind!r}"
    if methods[:1] != (result.verdict.leader,):
        return "the ranking does not start with the verdict's leader"
    if not named | set(result.verdict.could_be_best) <= set(methods) or (
        table and table.methods != methods
    ):
        return "its parts name different methods"
    if result.verdict.scope not in (None, HERE, BEYOND):
        return f"there is no scope {result.verdict.scope!r}"
    if table and any(
        cube.shape != (len(methods), len(table.datasets), len(table.metrics))[: max(cube.ndim, 2)]
        for cube in (table.values, table.failed, table.normalized, table.ranks)
    ):
        return "the table's values do not match its labels"
    if table and any(
        part is not None and part.shape[:2] != (len(methods), len(table.metrics))
        for part in (table.overall, table.scaled_means)
    ):
        return "the table's means do not match its labels"
    if evidence := result.evidence:
        cells = {(e.method, e.site, e.metric) for e in evidence.estimates}
        metrics = [card.id for card in evidence.metrics]
        if cells != set(product(methods, [*evidence.sites, None], metrics)):
            return "the estimates are not those of its methods, sites and metrics"
    inputs = result.settings.get("inputs")
    if not isinstance(inputs, list) or not all(
        isinstance(item, dict) and isinstance(item.get("name"), str) for item in inputs
    ):
        return "its settings do not name the inputs"
    return None


@progress_bar("Reading the result")
def load(path: PathLike) -> Comparison:
    """Read a result that `save` or `--json` wrote.

    Args:
        path: The JSON file, of this or any earlier release.

    Example:
        >>> import holdsup
        >>> holdsup.compare(holdsup.example_path(), "accuracy", quick=True).save("result.json")
        >>> holdsup.load("result.json").kind
        'scores'
    """
    name = os.fspath(path)
    text = decode(read_bytes(path), name)
    is_object = text.lstrip().startswith("{")
    result = Comparison.from_dict(parse_json(text, name) if is_object else None, name)
    inputs = [item["name"] for item in result.settings["inputs"]]
    return replace(result, protected=tuple(map(os.path.abspath, [name, *inputs])))
