import numpy as np
import pytest

from holdsup.errors import InputError
from holdsup.evidence.shift.probabilities import read_probabilities
from holdsup.io import read_table, read_tables


@pytest.fixture
def read(tmp_path):
    def from_lines(lines, *predictions):
        path = tmp_path / "held_out.csv"
        path.write_text(lines.replace(" ", "\n"))
        return read_probabilities(read_table(path), "y", predictions)

    return from_lines


def of_own_class(held):
    return [
        row[held.classes.index(y)] for row, y in zip(held.probabilities, held.labels, strict=True)
    ]


@pytest.mark.parametrize(
    ("lines", "predictions"),
    [
        ("y,p 1,.9 0,.2", ["p"]),
        ("y,p 1.0,.9 0,.2", ["p"]),
        ("y,p TRUE,.9 FALSE,.2", ["p"]),
        ("y,p 1,.9 -1,.2", ["p"]),
        ("y,model_0 1,.9 0,.2", ["model_0"]),
        ("y,prob_0 0,.9 1,.2", ["prob_0"]),
        ("y,p_-1 -1,.9 1,.2", ["p_-1"]),
        ("y,P(ham) ham,.9 spam,.2", ["P(ham)"]),
        ("y,p_not_spam not_spam,.9 spam,.2", ["p_not_spam"]),
        ("y,forest ham,.9 spam,.2", ["forest=ham"]),
        ("y,dog,cat cat,.1,.9 dog,.8,.2", ["dog", "cat"]),
        ("y,m1_p1,m1_p0 1,.9,.1 0,.2,.8", ["m1_*"]),
        ("Y,P_DOG,P_CAT cat,.1,.9 dog,.8,.2", ["p_*"]),
        ("y,p_NA,p_EU NA,.9,.1 EU,.2,.8", ["p_*"]),
        (",y,cat,dog 0,cat,.9,.1 1,dog,.2,.8", ["*"]),
        ("y,a,b 1,.9,.1 0,.2,.8", ["a=1", "b=0"]),
        ("y,first,second u,.9,.1 v,.2,.8", ["first", "second"]),
    ],
)
def test_columns_find_their_classes(read, lines, predictions):
    held = read(lines, *predictions)
    np.testing.assert_allclose(of_own_class(held), [0.9, 0.8])
    assert [note.code for note in held.notes] == (
        [] if "=" in predictions[0] else ["class_columns"]
    )


@pytest.mark.parametrize("extra", ["3,NA,.5", "Total,1,1.1"])
def test_gaps_and_totals_are_not_classes(read, extra):
    held = read(f"id,y,p 1,1,.9 2,0,.2 {extra}", "p=1")
    assert (held.labels.tolist(), len(held.notes)) == (["1", "0"], 1)


def test_numbers_are_put_in_order_and_words_keep_the_columns_order(read):
    held = read("y,p10,p1,p2 1,0,1,0 2,0,0,1 10,1,0,0", "p*")
    assert held.classes == ("1", "2", "10") and of_own_class(held) == [1, 1, 1]
    held = read("y,low,mid,high high,0,0,1 low,1,0,0 mid,0,1,0", "low", "mid", "high")
    assert held.classes == ("low", "mid", "high") and of_own_class(held) == [1, 1, 1]


def test_what_was_dropped_rescaled_or_looks_backwards_is_noted(read):
    held = read("y,p0,p1 ,.5,.5 0,.1,.90002 1,.8,.2", "p0", "p1")
    codes = {note.code for note in held.notes}
    assert codes == {"rows_left_out", "rescaled_probabilities", "class_columns", "doubtful_columns"}
    np.testing.assert_allclose(held.probabilities.sum(1), [1, 1], atol=1e-15)


@pytest.mark.parametrize(
    ("lines", "predictions", "message"),
    [
        ("y,p ham,.9 spam,.2", ["p"], "p=spam"),
        ("y,p 1,.9 2,.2", ["p"], "COLUMN=LABEL"),
        ("y,p 0,.9 0,.8 1,.2 1,.1", ["p"], "COLUMN=LABEL"),
        ("y,first,second v,.9,.1 u,.2,.8", ["first", "second"], "COLUMN=LABEL"),
        ("y,p 0,.9 1,.2 2,.1", ["p"], "3 classes"),
        ("y,p yes,.9 no,.2 yes,.8 Yes,.7", ["p"], "line 5.*differ only in case"),
        ("y,p 1,.9 1,.2", ["p"], "1 class "),
        ("y,p 0,.2 1,90", ["p"], "line 3.*'90'"),
        ("y,p 0,.2 1,NA", ["p"], "line 3"),
        ("y,forest,knn 0,.5,.5 1,.9,.8", ["forest", "knn"], "line 3.*sum to 1.7"),
        ("y,p 0,.2 1,.9", ["p=2"], "Choose from '0' and '1'"),
        ("y,a,b 0,.2,.8 1,.9,.1", ["a=1", "b=1"], "class of its own"),
        ("y,p 0,.2 1,.9", ["y"], "twice"),
        ("y,p 0,.2 1,.9", ["q"], "no column 'q'"),
    ],
)
def test_refusals(read, lines, predictions, message):
    with pytest.raises(InputError, match=message):
        read(lines, *predictions)


def test_a_file_given_twice_is_refused(tmp_path):
    (path := tmp_path / "held_out.csv").write_text("y,p\n1,.9\n0,.2\n")
    with pytest.raises(InputError, match="holds the same rows as"):
        read_probabilities(read_tables([path, path]), "y", "p")
