import numpy as np
import pandas as pd
import pytest

from holdsup.errors import InputError
from holdsup.io.predictions import read_predictions
from holdsup.metrics.choice import choose_metrics

LONG = {"model_col": "model", "case_col": "id", "predictions": "p"}


@pytest.fixture
def read(tmp_path):
    def from_text(text, **options):
        path = tmp_path / "p.csv"
        path.write_text(text.replace(" ", "\n"))
        return read_predictions(path, **{"truth": "y", "site": "s", "predictions": "a"} | options)

    return from_text


def default_metric(data):
    return choose_metrics(None, data)[0][0].card.id


def test_long_rows_are_paired_by_case_and_gaps_are_noted(read):
    data = read(
        "model,id,s,y,p a,1,x,0,.1 a,2,x,1,.8 b,2,x,1,.7 a,1,z,1,.6 c,1,x,0,.5", **LONG, exclude="c"
    )
    assert data.methods == ("a", "b")
    np.testing.assert_array_equal(data.outputs[0].scores, [0.1, 0.8, 0.6])
    np.testing.assert_array_equal(data.outputs[1].scores, [np.nan, 0.7, np.nan])
    assert "b 1" in data.notes[0].message


def test_site_columns_are_crossed_and_stay_text(read):
    data = read("y,a,s,t 0,.1,007,NA 1,.9,7,NA 1,.9,7,f", site=["s", "t"])
    assert [data.sites[s] for s in data.site] == ["007 / NA", "7 / NA", "7 / f"]


def test_text_labels_thresholds_and_missing_truth(read):
    data = read("y,s,a,b no,x,2,No yes,x,5,maybe ,x,1,no", predictions=["a", "b"], threshold=3)
    assert [output.labels.tolist() for output in data.outputs] == [[0, 1], [0, 2]]
    assert [note.code for note in data.notes] == ["rows_left_out", "unknown_labels"]
    assert default_metric(data) == "accuracy"


def test_the_positive_class_is_not_guessed_against_the_scores(read):
    text = "y,s,a disease,x,.9 healthy,x,.2"
    with pytest.raises(InputError, match="--pos-label disease"):
        read(text)
    assert read(text, pos_label="disease").truth.codes.tolist() == [1, 0]
    assert read("y,s,a 0,x,.9 1,x,.2", pos_label="0").truth.codes.tolist() == [1, 0]


@pytest.mark.parametrize("columns", ["m_*", ["m_cat", "m_dog", "m_ant"], {"m": "m_*"}])
def test_class_columns_are_matched_by_name(read, columns):
    text = "y,s,m_dog,m_ant,m_cat dog,x,.8,.1,.1 cat,x,.1,.2,.7 ant,x,0,1,0"
    data = read(text, predictions=columns)
    assert data.outputs[0].labels.tolist() == data.truth.codes.tolist() == [2, 1, 0]


def test_numbered_models_are_not_taken_for_classes(read):
    data = read("y,s,m0,m1 0,x,.2,.3 1,x,.9,.7", predictions="m*")
    assert data.methods == ("m0", "m1") and default_metric(data) == "auc"


def test_quantities_default_to_rmse(read):
    assert default_metric(read("y,s,a 1,x,1.2 2,x,2.5 5,x,4")) == "rmse"
    with pytest.raises(InputError, match="3 classes"):
        default_metric(read("y,s,a 0,x,.2 1,x,.5 2,x,.4"))


def test_row_scores_need_a_name_and_may_be_booleans_or_percentages(read):
    data = read("s,a x,True x,false", truth=None)
    assert data.outputs[0].values.tolist() == [1, 0]
    with pytest.raises(InputError, match="--metric score:higher"):
        default_metric(data)
    frame = pd.DataFrame({"a": [80, 95.5]})
    data = read_predictions(frame, truth=None, site=None, predictions="a")
    assert choose_metrics("accuracy", data)[0][0].card.range == (0, 100)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("y,s,a 0,x,.1 1,,.2", {}, "line 3: 's' is empty"),
        ("y,s,a 0,x,.1 1,x,inf", {}, "line 3: 'a' is infinite"),
        ("y,s,a 0,x,.1 1,x,.3 1,x,oops", {}, "line 4.*not a number"),
        ("y,s,a 0,x, 1,x,", {}, "no predictions"),
        ("y,s,a 0,x,u 1,x,v", {}, "the truth never does"),
        ("y,s,a 0,x,.1 1,x,.2", {"predictions": "y"}, "as the truth and"),
        ("y,s,a 0,x,.1 1,x,.2", {"predictions": ["a", "A"]}, "given twice"),
        ("y,s,a 0,x,.1 1,x,.2", {"exclude": "b"}, "no model matches"),
        ("y,s,a 0,x,.1 1,x,.2", {"pos_label": "2"}, "pos_label"),
        ("y,s,a 0,x,.1 1,x,.2", {"model_col": "s"}, "both --model-col and --case-col"),
        ("y,s,a,w 0,x,.1,1 1,x,.2,-1", {"weight": "w"}, "line 3: the weight"),
        ("model,id,s,y,p,day a,1,x,0,.1,1 a,1,x,0,.1,2", LONG, "differ in day"),
        ("model,id,s,y,p a,1,x,0,.1 b,1,x,1,.1", LONG, "two values of 'y'"),
    ],
)
def test_refusals(read, text, options, message):
    with pytest.raises(InputError, match=message):
        read(text, **options)
