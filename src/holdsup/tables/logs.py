"""Which evaluation harness wrote a file. Its logs are no tables, though they may parse as such."""

import re
from pathlib import PurePath

from holdsup.errors import Fix, InputError

LM_EVAL, INSPECT, HELM, MTEB = "lm-evaluation-harness", "Inspect", "HELM", "MTEB"
HEAD_BYTES = 2**16
# A harness, a suffix, and the patterns that such a file's start must all have.
_SIGNS = (
    (INSPECT, ".eval", rb"\APK"),
    (INSPECT, ".json", rb'"eval":\s*\{', rb'"(run_id|eval_id)"', rb'"(status|version)"'),
    (
        LM_EVAL,
        ".json",
        rb'"results":\s*\{\s*"[^"]+":\s*\{',
        rb'_stderr,[^"]*":|"alias":|"(versions|model_args)":|hendrycksTest-',
    ),
    (LM_EVAL, ".json", rb'"(config_general|group_subtasks|doc_to_text)":'),
    (LM_EVAL, ".jsonl", rb'"doc_id":', rb'"(filtered_)?resps":'),
    (MTEB, ".json", rb'\A[^\w\[]*"', rb'"(mteb_version|mteb_dataset_name|dataset_revision)":'),
    (HELM, ".json", rb'"(adapter_spec|sum_squared)":'),
)
_SAMPLES = re.compile(r"samples_.+_\d{4}-\d\d-\d\dT[\d.-]+\.jsonl")


def harness_of(name: str, head: bytes, suffix: str | None = None) -> str | None:
    """From a file's name and first bytes."""
    path = PurePath(name)
    if _SAMPLES.fullmatch(path.name):
        return LM_EVAL
    for harness, ending, *signs in _SIGNS:
        if ending == (suffix or path.suffix.lower()) and all(re.search(s, head) for s in signs):
            return harness
    return None


def refuse_log(name: str, raw: bytes, suffix: str, packed: bool) -> None:
    if harness := harness_of(name, raw[:HEAD_BYTES], suffix):
        raise InputError(
            f"{name} is a log of {harness}, not a table. "
            f"{'Unpack it, and compare' if packed else 'Compare'} such logs with `holdsup evals`, "
            "or compare_evals in Python.",
            *[Fix(kind="evals")] * (not packed),
        )
