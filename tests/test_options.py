"""An option is declared once, and each door words it in its own way."""

import ast
import inspect
import pickle
import re
import subprocess
import sys
from pathlib import Path

import pytest
from typer.main import get_command

import holdsup
from holdsup import InputError, cards
from holdsup.cli import app
from holdsup.declaring import as_flag, flag_of
from holdsup.errors import Setting, worded
from holdsup.inference.pairs import TESTS
from holdsup.kinds import KINDS
from holdsup.mcda.aggregate import AGGREGATIONS
from holdsup.mcda.context import SCALES
from holdsup.mcda.normalize import NORMALIZATIONS
from holdsup.mcda.pooling import POOLS
from holdsup.mcda.weights import WEIGHTINGS
from holdsup.metrics.of_forecasts import FORECAST_SCORES
from holdsup.scores import MISSING
from holdsup.shift import MEASURES, PROTOCOLS, QUANTIFIERS
from tests.helpers import tidy
from tests.kinds import compared, sites_table

FLAGS = {
    name: {flag for parameter in command.params for flag in parameter.opts}
    for name, command in get_command(app).commands.items()
}
NODES = [
    node
    for path in Path(holdsup.__file__).parent.rglob("*.py")
    if path.parent.name != "cli"
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
    if isinstance(node, ast.Call)
]


@pytest.mark.parametrize("kind", KINDS)
def test_each_option_is_a_keyword_a_flag_and_a_setting(kind):
    declared, settings = KINDS[kind].options.declared(), compared(kind, quick=True).settings
    keywords = inspect.signature(getattr(holdsup, KINDS[kind].function)).parameters
    for name, (about, _) in declared.items():
        assert name in keywords
        assert (flag_of(name) in FLAGS[KINDS[kind].command]) == (about.metavar is not None)
        # The setting of that name counts the repeats.
        assert (name in settings) == about.recorded or name == "repeats"


@pytest.mark.parametrize(
    ("kind", "name", "registry"),
    [
        ("scores", "aggregation", AGGREGATIONS),
        ("scores", "normalization", NORMALIZATIONS),
        ("scores", "weights", WEIGHTINGS),
        ("scores", "scale", SCALES),
        ("scores", "missing", MISSING),
        ("scores", "pool", POOLS),
        ("scores", "test", TESTS),
        ("forecasts", "metrics", FORECAST_SCORES),
        ("shift", "protocol", PROTOCOLS),
        ("shift", "error_metric", MEASURES),
        ("shift", "quantifiers", QUANTIFIERS),
    ],
)
def test_the_help_names_every_choice(kind, name, registry):
    assert set(registry) <= set(re.findall(r"\w+", KINDS[kind].options.declared()[name][0].help))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("bad", [{"alpha": 0.5}, {"alpha": "0.05"}, {"seed": -1}, {"seed": 1.5}])
def test_a_shared_option_has_one_range(kind, bad):
    with pytest.raises(InputError, match=f"`{next(iter(bad))}` must be"):
        compared(kind, **bad)


@pytest.mark.parametrize("kind", KINDS)
def test_an_unknown_keyword_is_not_swallowed(kind):
    with pytest.raises(TypeError, match="alhpa"):
        compared(kind, alhpa=0.1)


def test_no_message_of_the_library_spells_a_flag():
    texts = [
        part.value
        for call in NODES
        if ast.unparse(call.func) != "option"
        for part in ast.walk(call)
        if isinstance(part, ast.Constant) and isinstance(part.value, str)
    ]
    assert [text for text in texts if re.search(r"(^|[ (])--[a-z]", text)] == []


def test_each_setting_that_is_advised_exists():
    calls = (call.args[0] for call in NODES if ast.unparse(call.func) == "Setting")
    advised = {flag_of(first.value) for first in calls if isinstance(first, ast.Constant)}
    assert len(advised) > 20 and advised <= set().union(*FLAGS.values())


def test_an_error_is_worded_for_its_reader_and_leaves_users_text_alone():
    with pytest.raises(InputError) as refused:
        holdsup.compare(tidy("my --gain {x}", A=[1, 2], B=[2, 3]))
    error = pickle.loads(pickle.dumps(refused.value))
    assert "metrics='my --gain {x}:higher'" in str(error)
    assert "--metric 'my --gain {x}:higher'" in worded(error.args, as_flag)


def test_a_notes_advice_is_stored_as_data():
    table = sites_table()
    table.loc[table["case"] < 2, "site"] = "tiny"
    result = holdsup.Comparison.from_dict(compared("sites", table, quick=True).to_dict())
    (note,) = (note for note in result.notes if note.code == "lone_cases")
    assert note.advice[0] == Setting("min_cell", 1)
    assert "min_cell=1" in note.text() and "--min-cell 1" in note.text(as_flag)
    assert "min" not in result.verdict.text.replace("minimum", "")


def test_cards_are_read_from_a_path_by_every_function(tmp_path):
    (tmp_path / "c.yaml").write_text("{id: gain, polarity: lower_is_better}")
    scores = holdsup.read_scores(tidy("gain", A=[1, 2], B=[2, 3]), cards=tmp_path / "c.yaml")
    assert scores.cards[0].polarity == "lower_is_better"


def test_the_help_needs_no_numpy():
    code = "import sys, holdsup.cli; print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


def test_the_cards_that_ship_pass_the_checks_of_any_card_file():
    checked = cards.load_cards(Path(cards.__file__).with_name("cards.yaml"))
    assert repr(cards.all_cards()) == repr(checked)
