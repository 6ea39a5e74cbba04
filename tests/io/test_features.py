import pytest

import holdsup
from holdsup.errors import InputError
from holdsup.io.features import read_features, read_new_features

TABLE = "rows,kind,name,code\n10,text,007,1\n30,image,b,2\n20,text,c,1\n"
DATASETS = ["c", "007", "b"]


@pytest.fixture
def write(tmp_path):
    def written(text):
        (tmp_path / "features.csv").write_text(text)
        return tmp_path / "features.csv"

    return written


def test_rows_are_matched_by_name_and_columns_get_their_kind(write):
    features = read_features(write(TABLE), DATASETS, categorical=["code"])
    assert features.to_frame().to_dict("split") == {
        "index": DATASETS,
        "columns": ["rows", "kind", "code"],
        "data": [[20, "text", "1"], [10, "text", "1"], [30, "image", "2"]],
    }
    assert not features.notes


def test_what_is_left_out_or_doubtful_is_noted(write):
    text = "dataset,n,same,remark,region\nb,1,5,x,NA\nc,2,5,,NA\n007,3,5,z,EU\nother,,5,w,EU\n"
    features = read_features(write(text), DATASETS)
    assert [column.name for column in features.columns] == ["n", "region"]
    assert {note.code for note in features.notes} == {
        "features_unused_rows",
        "features_unused_columns",
        "features_level",
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TABLE.replace(",b,", ",B,"), "no row for 1 dataset: 'b'.*match no dataset: 'B'"),
        (TABLE.replace("30,", "NA,"), "line 3, column 'rows': the value is missing"),
        (TABLE.replace("30,", "inf,"), "line 3, column 'rows'"),
        (TABLE.replace("30,", "many,"), "line 3, column 'rows': 'many'"),
        (TABLE.replace("image", ""), "line 3, column 'kind': the value is missing"),
        (TABLE.replace("image", "Text"), "line 3, column 'kind'.*differ only in case"),
        (TABLE + "40,text,b,1\n", "line 3 and .*line 5 give the same dataset"),
        ("x,y\n1,2\n", "no column holds the datasets' names"),
        ("name,n\n007,1\nb,1\nc,1\n", "no feature to use"),
    ],
)
def test_bad_tables_are_refused_with_the_place(write, text, message):
    with pytest.raises(InputError, match=message):
        read_features(write(text), DATASETS)


def test_new_datasets_are_read_as_the_known_ones_were(write):
    known = read_features(write(TABLE), DATASETS, categorical=["code"])
    new = read_new_features(write("Code,kind,rows,dataset\n2,audio,5,fresh\n"), known)
    assert new.to_frame().to_dict("index") == {"fresh": {"rows": 5, "kind": "audio", "code": "2"}}
    assert read_new_features(write("code,kind,rows\n2,text,5\n"), known).datasets == ("row 1",)
    with pytest.raises(InputError, match="no column for 'kind' and 'code'"):
        read_new_features(write("name,rows\nfresh,5\n"), known)


def test_new_datasets_take_the_known_spelling_and_lose_their_totals(write):
    known = read_features(write(TABLE), DATASETS)
    new = read_new_features(write("dataset,kind,rows,code\nfresh,TEXT,5,1\nTotal,,5,1\n"), known)
    assert new.to_frame()["kind"].to_dict() == {"fresh": "text"}


def test_a_log_given_as_features_is_refused(tmp_path):
    (log := tmp_path / "results.json").write_text('{"results": {"arc": {"alias": "arc"}}}')
    with pytest.raises(InputError, match="is a log of"):
        holdsup.compare(holdsup.example_path(), "accuracy", features=log)
