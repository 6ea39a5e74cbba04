"""Every command treats the same faults of a table in the same way, at both of its doors."""

import numpy as np
import pandas as pd
import pytest

import holdsup
from holdsup import InputError, load
from holdsup.cli import main
from holdsup.declaring import flag_of
from holdsup.kinds import KINDS as COMMANDS
from tests.kinds import KINDS, compared

PLACES = {"scores": "dataset", "sites": "site", "evals": "task", "forecasts": "site"}
"""The column of datasets, in each kind whose table has one and a column of methods."""
each_kind = pytest.mark.parametrize("kind", KINDS)
with_places = pytest.mark.parametrize("kind", PLACES)
with_each_role = pytest.mark.parametrize("role", ["method", "place"])


def table_of(kind):
    return KINDS[kind][0]()


def column_of(kind, role):
    return PLACES[kind] if role == "place" else "method"


def figures(result):
    return result.to_frame("ranking").to_csv() + result.to_frame("pairs").to_csv()


@pytest.fixture
def command(tmp_path, capsys):
    """Runs the kind's command on a file of this content; gives its result, or else its error."""

    def run(kind, content, *more):
        path, saved = tmp_path / "table.csv", tmp_path / "result.json"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        flags = [
            word
            for name, value in KINDS[kind][2].items()
            for item in np.atleast_1d(value)
            for word in (flag_of(name), str(item))
        ]
        with pytest.raises(SystemExit) as stop:
            main(
                [COMMANDS[kind].command, str(path), *flags, *more, "--quick", "--json", str(saved)]
            )
        assert stop.value.code in (0, 2)
        return capsys.readouterr().err if stop.value.code else load(saved)

    return run


@pytest.fixture
def refusal(command):
    """What the command and the function both say of a frame, apart from how they name options."""

    def both(kind, frame, words):
        with pytest.raises(InputError, match=words) as refused:
            compared(kind, frame, quick=True)
        assert " --" not in str(refused.value)
        assert words in (said := command(kind, frame.to_csv(index=False)))
        assert "`" not in said

    return both


SAVED = {
    "semicolons and decimal commas": lambda f: f.to_csv(index=False, sep=";", decimal=","),
    "tabs in UTF-16": lambda f: f.to_csv(index=False, sep="\t").encode("utf-16"),
    "tabs after the commas": lambda f: f.to_csv(index=False).replace(",", ",\t"),
    "a bar in every line": lambda f: f.assign(**{"a|b": "c|d"}).to_csv(index=False),
    "code in a cell": lambda f: f.assign(answer="x = 1;\ny(a | b);\nz;").to_csv(index=False),
    "a title and blank rows": lambda f: "Final results\n\n" + f.to_csv(index=False) + "\n\n",
    "capital headers and a saved index": lambda f: f.rename(columns=str.upper).to_csv(),
    "rows in another order": lambda f: f.sample(frac=1, random_state=0).to_csv(index=False),
}


@each_kind
@pytest.mark.parametrize("saved", SAVED)
def test_however_it_was_saved(kind, saved, command):
    frame = table_of(kind)
    assert figures(command(kind, SAVED[saved](frame))) == figures(compared(kind, quick=True))


@with_places
@with_each_role
@pytest.mark.parametrize("label", ["Grand Total", "{} Total", "Wins"])
def test_totals_are_left_out_with_a_note(kind, role, label):
    frame, column = table_of(kind), column_of(kind, role)
    first = frame[column].iloc[0]
    total = frame[frame[column] == first].assign(**{column: label.format(first)})
    result = compared(kind, pd.concat([total, frame]), quick=True)
    assert figures(result) == figures(compared(kind, quick=True))
    assert label.format(first) in {n.code: n.message for n in result.notes}["totals_skipped"]


@pytest.mark.parametrize("kind", ["sites", "forecasts"])
def test_a_method_named_average_is_not_dropped_unasked(kind):
    frame = table_of(kind).replace({"method": {"beta": "Average"}})
    with pytest.raises(InputError, match="may be") as refused:
        compared(kind, frame, quick=True)
    assert len(refused.value.fixes) == 2
    kept = compared(kind, frame, quick=True, keep="Average")
    assert "Average" in kept.to_frame()["method"].tolist()


@with_places
def test_a_condition_may_leave_rows_out(kind, command):
    frame = table_of(kind)
    both = pd.concat([frame.assign(batch="new"), frame[:7].assign(batch="old")])
    result = command(kind, both.to_csv(index=False), "--where", "batch!=old")
    assert figures(result) == figures(compared(kind, quick=True))
    assert result.settings["roles"]["batch"] == "filter"


@pytest.mark.parametrize("kind", ["scores", "sites", "evals", "shift"])
def test_training_rows_are_no_evidence(kind):
    frame = table_of(kind)
    result = compared(
        kind, pd.concat([frame[::2].assign(split="train"), frame.assign(split="test")]), quick=True
    )
    assert figures(result) == figures(compared(kind, quick=True))
    assert "Only the rows whose 'split' is 'test' count." in str(result)


@each_kind
def test_every_column_has_a_role(kind):
    frame = table_of(kind).assign(remark="fine")
    result = compared(kind, frame, quick=True)
    roles = result.settings["roles"]
    assert sorted(roles) == sorted(frame)
    assert [column for column in roles if roles[column] == "ignored"] == ["remark"]
    assert result.read_as.startswith("Read as: 3 methods")
    assert result.read_as.endswith("Not used: 'remark'.")


@pytest.mark.parametrize("kind", ["sites", "forecasts"])
def test_a_code_for_a_missing_truth_is_asked_about(kind, refusal):
    frame = table_of(kind)
    frame.loc[
        frame.index[frame.y == frame.y[0]] if kind == "forecasts" else frame.case == 0, "y"
    ] = -999
    if kind == "sites":
        frame = frame.assign(y=frame.y.where(frame.y < 0, frame.case % 7))
        with pytest.raises(InputError, match="-999 lies far"):
            compared(kind, frame, metrics="mae", quick=True)
    else:
        refusal(kind, frame, "-999 lies far")


@with_places
def test_datasets_are_in_natural_order(kind):
    frame, column = table_of(kind), PLACES[kind]
    names = ["2", "10", "b2", "B10", "bb 0.05", "bb 0.1", *(f"c{n}" for n in range(5, 13))][
        : frame[column].nunique()
    ]
    frame[column] = frame[column].map(dict(zip(frame[column].unique()[::-1], names, strict=True)))
    assert list(compared(kind, frame, quick=True).table.datasets) == names


@with_places
@with_each_role
@pytest.mark.parametrize("typed", [str.upper, "{}.".format, lambda name: f"{name[0]}-{name[1:]}"])
def test_a_second_spelling_is_refused(kind, role, typed, refusal):
    frame, column = table_of(kind), column_of(kind, role)
    frame.loc[0, column] = typed(frame.loc[0, column])
    refusal(kind, frame, "differ only in case or punctuation")


@with_places
@with_each_role
def test_an_empty_label_is_refused(kind, role, refusal):
    frame = table_of(kind)
    if (kind, role) == ("sites", "place"):
        frame.loc[frame.case < 30, "site"] = ""
        assert compared(kind, frame, quick=True).evidence.sites[-1] == "unknown"
        return
    frame.loc[3, column_of(kind, role)] = ""
    refusal(kind, frame, "is empty. Fill it in")


@with_places
def test_duplicates_are_refused_with_what_tells_them_apart(kind, refusal):
    frame = table_of(kind).assign(batch="old")
    refusal(kind, pd.concat([frame, frame[:1]]), "Such rows are identical")
    refusal(kind, pd.concat([frame, frame[:1].assign(batch="new")]), "differ in 'batch'")


@each_kind
def test_a_filter_that_matches_nothing_is_refused(kind, command):
    content = table_of(kind).assign(batch="old").to_csv(index=False)
    assert "no row has batch=new" in command(kind, content, "--where", "batch=new")
    assert "No method matches --exclude nobody" in command(kind, content, "--exclude", "nobody")


def three_classes():
    rng = np.random.default_rng(0)
    code = np.arange(300) % 3
    odds = np.exp(rng.normal(size=(300, 3)) + 2 * np.eye(3)[code])
    return np.array(["ant", "bee", "cat"])[code], odds / odds.sum(axis=1, keepdims=True)


def with_class_columns(kind, columns, order, asked):
    truth, p = three_classes()
    table = {"y": truth, **dict(zip(columns, p.T[order], strict=True))}
    if kind == "sites":
        result = holdsup.compare_predictions(table, truth="y", predictions={"m": asked}, n_draws=50)
    else:
        result = compared(kind, table, predictions=asked, quick=True)
    return result.ranking[0].score


@pytest.mark.parametrize("kind", ["sites", "shift"])
def test_columns_of_classes_are_told_alike(kind):
    for columns, order, asked in (
        (["cat", "ant", "bee"], [2, 0, 1], ["cat", "ant", "bee"]),
        (["u", "v", "w"], [0, 1, 2], ["u", "v", "w"]),
        (["u", "v", "w"], [2, 0, 1], ["u=cat", "v=ant", "w=bee"]),
    ):
        # Shifted samples are drawn class by class, in the order of the columns.
        named = np.array(["p_ant", "p_bee", "p_cat"])[order].tolist()
        expected = with_class_columns(kind, named, order, "p_*")
        assert with_class_columns(kind, columns, order, asked) == pytest.approx(expected)
    with pytest.raises(InputError, match="cannot tell which class"):
        with_class_columns(kind, ["u", "v", "w"], [2, 0, 1], ["u", "v", "w"])


@each_kind
def test_a_named_encoding(kind, command):
    content = table_of(kind).assign(备注="无").to_csv(index=False).encode("gbk")
    result = command(kind, content, "--encoding", "gbk")
    assert figures(result) == figures(compared(kind, quick=True))
    for wrong in ("utf-8", "klingon"):
        assert "Check --encoding" in command(kind, content, "--encoding", wrong)


@pytest.mark.parametrize("kind", ["sites", "forecasts"])
@with_each_role
def test_cases_that_are_repeated_under_a_second_spelling_are_refused(kind, role, refusal):
    frame, column = table_of(kind), column_of(kind, role)
    again = frame[:10].assign(**{column: frame[column][:10].str.upper()})
    refusal(kind, pd.concat([frame, again]), "differ only in case or punctuation")
