"""A file as people save it gives the clean file's scores, or a message that names the cause."""

import gzip
import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.datasets import load_iris
from sklearn.model_selection import GridSearchCV
from sklearn.tree import DecisionTreeClassifier

from holdsup import InputError, limits, read_scores
from holdsup.io import read_table

TIDY = "method,dataset,accuracy\n007,NA,0.875\n007,café,0.5\n1.10,NA,0.91\n1.10,café,0.684\n"
WIDE = "dataset,007,1.10\nNA,0.875,0.91\ncafé,0.5,0.684\n"
VALUES = {"007": {"NA": 0.875, "café": 0.5}, "1.10": {"NA": 0.91, "café": 0.684}}
FRAME = (
    pd.DataFrame(VALUES)
    .rename_axis("dataset")
    .reset_index()
    .melt("dataset", var_name="method", value_name="accuracy")
)


@pytest.fixture
def save(tmp_path):
    def write(content, name="results [v2].csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


def assert_clean(source, metrics="accuracy", **options):
    scores = read_scores(source, metrics, **options)
    assert (scores.methods, scores.datasets) == (("007", "1.10"), ("café", "NA"))
    assert scores.values.ravel().tolist() == [0.5, 0.875, 0.684, 0.91]


def each_line(text, change):
    return "".join(change(i, line) + "\n" for i, line in enumerate(text.splitlines()))


SAVED = {
    "clean": lambda t: t,
    "decimal commas": lambda t: t.replace(",", ";").replace(";0.", ";0,"),
    "tabs": lambda t: t.replace(",", "\t"),
    "byte-order mark": lambda t: t.encode("utf-8-sig"),
    "utf-16": lambda t: t.encode("utf-16"),
    "windows-1252": lambda t: ("Résultats définitifs de l'étude\n\n" + t).encode("cp1252"),
    "crlf": lambda t: t.replace("\n", "\r\n"),
    "title": lambda t: "Results, final\n\n" + t,
    "padded title": lambda t: "Results,,\nSaved:,today,\n,,\n" + t,
    "separator hint": lambda t: "sep=;\n" + t.replace(",", ";"),
    "blank rows": lambda t: t.replace("\n", "\n\n,,\n"),
    "spaces": lambda t: t.replace(",", " , "),
    "header case": lambda t: each_line(t, lambda i, line: line if i else line.upper()),
    "percent": lambda t: (
        t.replace("0.875", "87.5%")
        .replace("0.91", "91 %")
        .replace("0.684", "68.4%")
        .replace("0.5", "50%")
    ),
    "spread": lambda t: t.replace("0.91", "0.91 ± 0.02").replace("0.684", "0.684(0.071)"),
    "index column": lambda t: each_line(t, lambda i, line: f"{i - 1 if i else ''},{line}"),
    "row names from R": lambda t: each_line(t, lambda i, line: f'"{i}",{line}' if i else line),
    "trailing separators": lambda t: each_line(t, lambda i, line: line + "," * bool(i)),
    "comments": lambda t: "# made by a script, today, at noon\n" + t + "# the end\n",
    "footnote": lambda t: t + "\nSource: our runs\n",
    "header again": lambda t: t + t.splitlines()[0],
    "total row": lambda t: t + "Total,,1.375\n",
    "average row": lambda t: t + "Average,0.7,0.8\n",
}


@pytest.mark.parametrize("layout", [TIDY, WIDE], ids=["tidy", "wide"])
@pytest.mark.parametrize("way", SAVED)
def test_text_files(save, layout, way):
    assert_clean(save(SAVED[way](layout)))


def test_summary_columns_but_not_a_baseline_named_mean(save):
    assert_clean(
        save("dataset,007,1.10,Average,Mean\nNA,0.875,0.91,0.9,0.89\ncafé,0.5,0.684,0.6,0.59\n")
    )
    assert_clean(save("method,NA,café,Avg. rank\n007,0.875,0.5,2\n1.10,0.91,0.684,1\n"))
    assert "mean" in read_scores(save("dataset,a,b,mean\nx,1,2,7\ny,2,3,9\n"), "rmse").methods


@pytest.mark.parametrize("blank", ["", "NA", "n/a", "-", "NaN"])
def test_no_value_is_failed_when_listed_and_absent_when_wide(save, blank):
    assert read_scores(save(TIDY.replace("0.91", blank))).failed.sum() == 1
    scores = read_scores(save(WIDE.replace("0.91", blank)), "accuracy")
    assert (scores.failed.sum(), np.isnan(scores.values).sum()) == (0, 1)


def test_other_formats_and_frames(save, tmp_path):
    FRAME.to_parquet(tmp_path / "a.parquet")
    FRAME.to_excel(tmp_path / "a.xlsx", startrow=2, startcol=1)
    jsons = [
        save(FRAME.to_json(orient=orient), f"{orient}.json")
        for orient in ("records", "columns", "split")
    ]
    lines = save(FRAME.to_json(orient="records", lines=True), "a.jsonl")
    long = FRAME.melt(["method", "dataset"], var_name="metric")
    frames = [
        FRAME,
        FRAME.set_index(["method", "dataset"]),
        pl.from_pandas(FRAME),
        pl.from_pandas(FRAME).lazy(),
        long,
        FRAME.to_dict("records"),
    ]
    for source in [tmp_path / "a.parquet", tmp_path / "a.xlsx", *jsons, lines, *frames]:
        assert_clean(source, None)


def test_nested_json(save):
    for leaf in (
        lambda v: v,
        lambda v: [v],
        lambda v: {"accuracy": v},
        lambda v: {"test": {"accuracy": v}},
    ):
        nested = {
            method: {dataset: leaf(v) for dataset, v in row.items()}
            for method, row in VALUES.items()
        }
        assert_clean(save(json.dumps(nested), "a.json"), rows="methods")


def test_several_files(save):
    head, *rows = TIDY.splitlines()
    assert_clean(
        [
            save("\n".join([head, *rows[:2]]), "a.csv"),
            save(SAVED["decimal commas"]("\n".join([head.title(), *rows[2:]])), "b.csv"),
        ]
    )
    files = [
        save("Resamples:,0\n" + "".join(f"{d},{v}\n" for d, v in row.items()), f"{name}.csv")
        for name, row in VALUES.items()
    ]
    assert_clean(files, method_from_filename=True, rows="datasets")


def test_sheets(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        FRAME.assign(accuracy=0).to_excel(book, sheet_name="Old")
        FRAME.to_excel(book, sheet_name="New")
    assert_clean(tmp_path / "a.xlsx", sheet="new")
    with pytest.raises(InputError, match="sheet='Old' or sheet='New'"):
        read_scores(tmp_path / "a.xlsx")


def test_a_sheet_with_one_column_or_no_rows(tmp_path):
    FRAME[["accuracy"]].to_excel(tmp_path / "a.xlsx", index=False)
    assert len(read_table(tmp_path / "a.xlsx")) == 4
    for frame, message in (FRAME.head(0), "a header and no rows"), (pd.DataFrame(), "is empty"):
        frame.to_excel(tmp_path / "a.xlsx", index=False)
        with pytest.raises(InputError, match=message):
            read_table(tmp_path / "a.xlsx")


def test_merged_labels(tmp_path):
    FRAME.set_index(["method", "dataset"]).to_excel(tmp_path / "a.xlsx")
    assert_clean(tmp_path / "a.xlsx")


def test_where_and_exclude():
    more = pd.concat(
        [
            FRAME.assign(split="test"),
            FRAME.assign(split="train"),
            FRAME.assign(split="test", method="x" + FRAME.method),
        ]
    )
    assert_clean(more, where={"split": "Test"}, exclude="x*")
    with pytest.raises(InputError, match=r"differ in 'batch'.*`where`"):
        read_scores(more.rename(columns={"split": "batch"}))
    with pytest.raises(InputError, match="no row has split=dev"):
        read_scores(more, where={"split": "dev"})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("method,dataset,accuracy\n", "no rows"),
        (TIDY.replace("0.91", "tbd"), "line 4, column 'accuracy': 'tbd' is not a number"),
        (TIDY + "007,NA,0.1\n", "line 2 and .*line 6 give the same run of '007' on 'NA'"),
        (TIDY.replace("1.10,NA,0.91\n1.10,café,0.684\n", ""), "1 method"),
        (TIDY.replace("accuracy", "auc"), "no metric 'accuracy'"),
        (TIDY.replace("007,café", ",café"), "line 3: 'method' is empty"),
        (TIDY.replace("1.10,café", "1.10,Café"), "differ only in case"),
        (TIDY.replace("007,café,0.5", "007,café,0,5"), "line 3: 4 cells"),
        (TIDY.replace(",0.684\n", ""), "line 5: 2 cells"),
        (TIDY.replace("0.91", "inf"), "line 4.*infinitely good"),
        (TIDY.replace("0.91", "91%").replace("0.5", "50"), "no % sign"),
        ("method;dataset;accuracy\na;x;1,234\nb;x;2,345\n", "ambiguous"),
        ("method;dataset;accuracy\na;x;1.234\nb;x;999\n", "line 2.*the point may be"),
        ("name,a,b\nx,1,2\n", "rows="),
        ("dataset,a,a\nx,1,2\n", "2 columns are headed 'a'"),
    ],
)
def test_bad_input_names_the_file_and_the_cause(save, content, message):
    with pytest.raises(InputError, match=rf"results \[v2\].csv.*{message}"):
        read_scores(save(content), "accuracy")


def test_thousands_separators_follow_the_decimal_mark(save):
    assert read_table(save("a;b\n1.234;0,5\n999;1.000,5\n")).numbers("a").tolist() == [1234, 999]
    assert read_table(save('a,b\n"1,234",0.5\n999,2\n')).numbers("a").tolist() == [1234, 999]
    assert read_table(save("a;b\n1.234;0.5\n")).numbers("a").tolist() == [1.234]
    assert read_table(save("a,b\n1.234,5\n")).numbers("a").tolist() == [1.234]


@pytest.mark.parametrize("odd", [[], [" b"], ["é"], ["b\n"], [None]])
def test_labels_sort_alike_whatever_they_hold(odd):
    cells = ["b", "B", "10", "9", "a b", "", "b", *odd]
    table = read_table({"name": pd.array(cells, "string"), "n": range(len(cells))})
    expected = [(cell or "").strip() for cell in cells]
    assert table.labels("name").tolist() == expected
    assert table.codes("name")[1].tolist() == sorted(set(expected))


def test_gzip(save, monkeypatch):
    packed = gzip.compress(TIDY.encode() + b"\n" * 10_000)
    assert_clean(save(packed, "a.csv.gz"))
    assert_clean(save(gzip.compress(FRAME.to_json().encode()), "a.json.gz"))
    with pytest.raises(InputError, match=r"not a readable \.gz file"):
        read_scores(save(packed[:-9], "a.csv.gz"))
    monkeypatch.setattr(limits, "FILE_BYTES", 1_000)
    with pytest.raises(InputError, match=r"unpacked.*above the limit"):
        read_scores(save(packed, "a.csv.gz"))


def test_dates(save):
    def dates(*cells):
        return (
            read_table(save("n;date\n" + "".join(f"1;{cell}\n" for cell in cells)))
            .dates("date")
            .astype("datetime64[D]")
            .astype(str)
            .tolist()
        )

    for spelled in (
        ("02/01/2024", "13/01/2024"),
        ("1/2/24", "1/13/24"),
        ("2.1.2024", "2024-01-13"),
        ("2 Jan 2024", "20240113"),
    ):
        assert dates(*spelled) == ["2024-01-02", "2024-01-13"]
    assert dates("2020-W53", "2021w1") == ["2020-12-28", "2021-01-04"]
    with pytest.raises(InputError, match="not an ISO week"):
        dates("2021-W53")
    with pytest.raises(InputError, match=r"line 2.*ambiguous"):
        dates("02/01/2024", "03/01/2024")


def test_input_past_the_limits_is_refused(save):
    ids = np.arange(20_000)
    with pytest.raises(InputError, match=r"'dataset': 20,000 is above the limit.*row id"):
        read_scores({"method": ids % 2, "dataset": ids, "auc": ids / 20_000})
    with pytest.raises(InputError, match="repeats: "):
        read_scores(
            {
                "method": np.where(ids < 9000, ids % 900, 0),
                "dataset": np.where(ids < 9000, ids, 0),
                "run": ids,
                "auc": ids / 20_000,
            }
        )
    for depth in 100, 100_000:
        with pytest.raises(InputError, match="nested"):
            read_scores(save("[" + '{"a":' * depth + "1" + "}" * depth + "]", "deep.json"))


def test_cv_results(tmp_path):
    search = GridSearchCV(
        DecisionTreeClassifier(random_state=0), {"max_depth": [1, 2, 3]}, cv=4
    ).fit(*load_iris(return_X_y=True))
    pd.DataFrame(search.cv_results_).to_csv(tmp_path / "cv.csv")
    for source in search.cv_results_, tmp_path / "cv.csv":
        scores = read_scores(source)
        assert scores.methods == tuple(map(str, search.cv_results_["params"]))
        np.testing.assert_allclose(
            scores.values.mean(axis=3).ravel(), search.cv_results_["mean_test_score"]
        )


def test_trackers():
    mlflow = FRAME.set_axis(["params.dataset", "params.model", "metrics.accuracy"], axis=1)
    assert_clean(
        mlflow.assign(
            run_id=list("abcd"), start_time=pd.Timestamp(0), **{"params.precision": "16"}
        ),
        None,
    )
    wandb = FRAME.rename(columns={"accuracy": "val/acc"}).assign(
        Name=list("abcd"), State="finished", Runtime=3
    )
    assert_clean(wandb, "val/acc", where={"State": "finished"})
