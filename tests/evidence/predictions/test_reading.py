import numpy as np
import pandas as pd
import pytest

from holdsup.errors import InputError
from holdsup.evidence.predictions.reading import read_predictions
from holdsup.metrics.choice import choose_metrics
from holdsup.options import PredictionOptions
from holdsup.tables.reading import read_each

LONG = {"model_col": "model", "case_col": "id", "predictions": "p"}


def items_of(source, **keywords):
    options = PredictionOptions(**keywords)
    return read_predictions(read_each(source, options), options).items


@pytest.fixture
def read(tmp_path):
    def from_text(text, **options):
        path = tmp_path / "p.csv"
        path.write_text(text.replace(" ", "\n"))
        return items_of(path, **{"truth": "y", "site": "s", "predictions": "a"} | options)

    return from_text


def default_metric(data):
    return choose_metrics(None, data)[0][0].card.id


def test_long_rows_are_paired_by_case(read):
    data = read(
        "model,id,s,y,p a,1,x,0,.1 a,2,x,1,.8 b,2,x,1,.7 a,1,z,1,.6 c,1,x,0,.5", **LONG, exclude="c"
    )
    assert data.methods == ("a", "b")
    np.testing.assert_array_equal(data.outputs[0].scores, [0.1, 0.8, 0.6])
    np.testing.assert_array_equal(data.outputs[1].scores, [np.nan, 0.7, np.nan])


def test_site_columns_are_crossed_and_stay_text(read):
    data = read("y,a,s,t 0,.1,007,NA 1,.9,8,NA 1,.9,8,f", site=["s", "t"])
    assert [data.sites[s] for s in data.site] == ["007 / NA", "8 / NA", "8 / f"]


def test_text_labels_thresholds_and_missing_truth(read):
    data = read("y,s,a,b no,x,2,No yes,x,5,maybe ,x,1,no", predictions=["a", "b"], threshold=3)
    assert [output.labels.tolist() for output in data.outputs] == [[0, 1], [0, 2]]
    assert [note.code for note in data.notes] == ["rows_left_out", "unknown_labels"]
    with pytest.raises(InputError, match="only labels for b"):
        default_metric(data)


def test_the_positive_class_is_not_guessed_against_the_scores(read):
    text = "y,s,a disease,x,.9 healthy,x,.2"
    with pytest.raises(InputError, match="pos_label='disease'"):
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
    with pytest.raises(InputError, match="metrics='score:higher'"):
        default_metric(data)
    assert data.notes[0].code == "row_scores"
    graded = read("s,a x,Pass x,fail x,NA x,0.5", truth=None).outputs[0].values
    np.testing.assert_array_equal(graded, [1, 0, np.nan, 0.5])
    frame = pd.DataFrame({"a": [80, 95.5]})
    data = items_of(frame, truth=None, site=None, predictions="a")
    assert choose_metrics("accuracy:higher", data)[0][0].card.range == (0, 100)


def test_unnamed_class_columns_must_be_borne_out(read):
    text = "model,id,s,y,u,v m,1,x,cat,.9,.1 m,2,x,dog,.2,.8"
    data = read(text, **LONG | {"predictions": ["u", "v"]})
    assert data.outputs[0].labels.tolist() == [0, 1] and data.notes[0].code == "class_columns"
    with pytest.raises(InputError, match="cannot tell which class"):
        read(text, **LONG | {"predictions": ["v", "u"]})


@pytest.mark.parametrize(
    "totals",
    [",Total,9,9", ",x_Total,9,9 ,Grand_Total,9,9", "Total,,9,9", "Mean,,4,4 SD,,1,1", ",Sum,9,9"],
)
def test_totals_are_neither_sites_nor_cases(tmp_path, totals):
    text = f"id,s,y,a 1,SD,1.5,1 2,x,2.5,2 3,SD,3.5,3 {totals}"
    (tmp_path / "p.csv").write_text(text.replace(" ", "\n").replace("_", " "))
    data = items_of(tmp_path / "p.csv", truth="y", site="s", predictions="a")
    assert (data.sites, len(data), data.notes[0].code) == (("SD", "x"), 3, "totals_skipped")


def test_a_last_row_from_south_dakota_stays(read):
    assert len(read("s,y,a SD,0,.1 x,1,.9 SD,1,.8")) == 3


def test_averages_and_a_saved_index_are_not_models(read):
    text = ",id,y,s,a,Average,Total 0,5,0,x,.1,.1,1 1,6,1,x,.9,.9,2"
    with pytest.raises(InputError, match="'Average' may be an ensemble"):
        read(text, predictions="*")
    assert read(text, predictions="*", exclude="Average").methods == ("a",)
    assert read(text, predictions="*", keep="Average").methods == ("a", "Average")
    assert read("model,id,s,y,p a,1,x,0,.1 Average,1,x,0,.1 a,2,x,1,.1", **LONG).methods == ("a",)


def test_which_labels_are_gaps(read):
    assert read("y,s,a none,x,none mild,x,none n/a,x,mild -,x,mild").truth.classes == (
        "mild",
        "none",
    )
    assert len(read("y,s,a" + " ,x,no" * 2000 + " no,x,no yes,x,no")) == 2
    assert read("y,s,a +,x,+ -,x,+").truth.classes == ("+", "-")


@pytest.mark.parametrize("options", [{"site": "id"}, {"model_col": "id", "case_col": "y"}])
def test_a_row_id_is_refused_for_its_size(options):
    frame = pd.DataFrame({"id": np.arange(20_000), "y": 1, "a": 0.5})
    with pytest.raises(InputError, match=r"labels in 'id': 20,000 is above.*row id"):
        items_of(frame, **{"truth": "y", "site": None, "predictions": "a"} | options)


def test_rows_that_are_counted_twice(tmp_path):
    frame = pd.DataFrame({"Patient ID": np.arange(60) // 2, "y": np.arange(60) % 2, "a": 0.5})
    options = {"truth": "y", "site": None, "predictions": "a"}
    assert "30 groups by 'Patient ID'" in items_of(frame, **options).notes[0].message
    assert not items_of(frame, cluster="patient_id", **options).notes
    with pytest.raises(InputError, match="holds the same rows"):
        items_of([frame, frame], **options)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("y,s,a 0,06,.1 1,6,.2", {}, "leading zeros"),
        ("y,s,a 0,x,.1 1,x,.8 -1,x,.3", {}, "has -1 beside 0 and 1"),
        ("y,s,a 0,x,.1 1,x,inf", {}, "line 3, column 'a': an infinite"),
        ("y,s,a 0,x,.1 1,x,.3 1,x,oops", {}, "line 4.*not a number"),
        ("y,s,a 0,x, 1,x,", {}, "no predictions"),
        ("y,s,a 0,x,u 1,x,v", {}, "the truth never does"),
        ("y,s,a 0,x,.1 1,x,.2", {"predictions": "y"}, "has a second job"),
        ("y,s,a 0,x,.1 1,x,.2", {"predictions": ["a", "A"]}, "given twice"),
        ("y,s,a 0,x,.1 1,x,.2", {"exclude": "b"}, "No method matches"),
        ("y,s,a 0,x,.1 1,x,.2", {"pos_label": "2"}, "pos_label"),
        ("y,s,a,m 0,x,.1,u 1,x,.2,v", {"model_col": "m"}, "nothing pairs.*`case_col`"),
        ("y,s,a,w 0,x,.1,1 1,x,.2,-1", {"sample_weight": "w"}, "line 3: the weight"),
        ("model,id,s,y,p,day a,1,x,0,.1,1 a,1,x,0,.1,2", LONG, "differ in 'day'"),
        ("model,id,s,y,p a,1,x,0,.1 b,1,x,1,.1", LONG, "two values of 'y'"),
        ("model,id,s,y,p a,1,x,0,.1 b,2,x,0,.1", LONG, "no two models predict the same case"),
        ("model,id,s,y,p a,06,x,0,.1 b,6,x,0,.1 a,1,x,1,.2 b,1,x,1,.2", LONG, "leading zeros"),
        ("model,id,s,y,p a,1,x,0,.1", LONG | {"predictions": "y"}, "second job"),
        ("model,id,s,y,p a,1,x,0,.1", LONG | {"site": "model"}, "second job"),
        ("model,s,y,a m,x,0,.1 n,x,0,.2", {}, "Add model_col='model'"),
        ("y,s,a 0,x,-999 " + " ".join(f"1,x,.{i}" for i in range(20)), {}, "line 2.*write NA"),
        ("id,y,s,a 1,0,x,.1 1,0,x,.1", {"case_col": "id"}, "line 3.*are identical"),
        ("y,s,a 0,Oslo,.1 1,oslo,.2 1,Oslo,.3", {}, "line 3.*'oslo' and 'Oslo' differ only"),
        ("y,s,a 0,1,.1 1,1.0,.2 1,1,.3", {}, "line 3.*'1.0' and '1' differ only"),
        ("y,s,a no,x,no yes,x,no Yes,x,no", {}, "'yes' and 'Yes' differ only"),
        ("model,id,s,y,p a,1,x,0,.1 a,2,x,1,.1 A,3,x,1,.1", LONG, "line 4.*differ only"),
        ("y,s,a " + " ".join(f"{i % 2},{i},.5" for i in range(30)), {}, "30 cases.*row id"),
    ],
)
def test_refusals(read, text, options, message):
    with pytest.raises(InputError, match=message):
        read(text, **options)


def test_an_equals_sign_may_be_part_of_a_models_name(read):
    text = "y,s,k,k=1,k=5 0,x,1,.1,.2 1,x,1,.9,.8"
    assert read(text, predictions="k=*").methods == ("k=1", "k=5")
    assert read(text, predictions=["k=5", "k=1"]).methods == ("k=5", "k=1")
