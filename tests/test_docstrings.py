"""Each public name documents its parameters and has an example that runs."""

import doctest
import enum
import inspect
import re
from importlib import import_module
from pathlib import Path

import pytest

import holdsup

PAGE = (Path(__file__).parents[1] / "docs" / "api.md").read_text()
# Users are handed these, and never make one.
RESULTS = {"Comparison", "Diagnostics", "ScoreSummaryTable"}


def public_names():
    yield from (("holdsup", name) for name in holdsup.__all__ if name != "InputError")
    for package, names in re.findall(r"^\| `(holdsup[.\w]+)` \|(.*)", PAGE, re.M):
        yield from ((package, name) for name in re.findall(r"`(\w+)`", names))
    for package in ("holdsup.learn", "holdsup.plots", "holdsup.robustness"):
        for name in import_module(package).__all__:
            item = getattr(import_module(package), name)
            if inspect.isfunction(item) or name.endswith(("Ranker", "Display")):
                yield package, name


PUBLIC = {
    f"{package}.{name}": item
    for package, name in public_names()
    if callable(item := getattr(import_module(package), name))
}
each_name = pytest.mark.parametrize("name", PUBLIC)


def ways_to_call(item):
    """The function or the class, and the class's `from_*` constructors."""
    if not inspect.isclass(item):
        return [item]
    if item.__name__ in RESULTS or issubclass(item, enum.Enum):
        return []
    made_by = [getattr(item, name) for name in dir(item) if name.startswith("from_")]
    return [way for way in made_by if way.__module__.startswith("holdsup")] or [item]


@each_name
def test_each_parameter_is_documented(name):
    for function in ways_to_call(PUBLIC[name]):
        entries = re.findall(r"^    ([\w*]+(?:, [\w*]+)*): ", inspect.getdoc(function) or "", re.M)
        documented = {word.lstrip("*") for entry in entries for word in entry.split(", ")}
        assert documented >= set(inspect.signature(function).parameters), function


@each_name
def test_the_example_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    test = doctest.DocTestParser().get_doctest(PUBLIC[name].__doc__ or "", {}, name, None, 0)
    runner = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS)
    failed, tried = runner.run(test)
    assert tried and not failed
