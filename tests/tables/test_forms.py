"""The forms in which people keep a table of scores all give the same Scores."""

import bz2
import io
import json
import lzma
import sys
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

import holdsup
from holdsup import InputError, read_scores
from holdsup.options import Reading
from holdsup.tables.reading import read_one

METHODS, DATASETS = ["Ours", "knn", "svm"], ["digits", "iris", "wine", "yeast"]
VALUES = np.random.default_rng(0).uniform(0.5, 0.95, (3, 4)).round(2)
WIDE = pd.DataFrame(VALUES.T, pd.Index(DATASETS, name="dataset"), METHODS)
TIDY = WIDE.reset_index().melt("dataset", var_name="method", value_name="accuracy")
SEEDS = pd.concat([TIDY.assign(seed=s, accuracy=TIDY.accuracy + (s - 1) / 100) for s in range(3)])
CSV = TIDY.to_csv(index=False)


def assert_same(source, metrics="accuracy", **options):
    scores = read_scores(source, metrics, **options)
    assert (list(scores.methods), list(scores.datasets)) == (METHODS, DATASETS)
    np.testing.assert_allclose(scores.cells().values[..., 0], VALUES)


def saved(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def rows(mark):
    return [
        [name, mark.replace("V", str(own)), *map(str, rest)]
        for name, (own, *rest) in zip(DATASETS, VALUES.T, strict=True)
    ]


@pytest.mark.parametrize(
    "mark",
    ["**V**", "<b>V</b>", "V*", "V†", "V (+1.2)", "V [0.88, 0.92]", "V ± 0.01", "`V`", "__V__"],
)
def test_markdown_inside_prose(mark, tmp_path):
    lines = [["Dataset", "**Ours**", "[knn](knn.md)", "svm"], [":--", *["---:"] * 3], *rows(mark)]
    table = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    assert_same(
        saved(tmp_path / "README.md", f"# Results\n\nWe ran it, twice.\n\n{table}\n\nDone.\n")
    )


@pytest.mark.parametrize(
    "mark",
    [
        r"\textbf{V}",
        r"$\mathbf{V}$",
        r"V $\pm$ 0.01",
        r"V$^\dagger$",
        r"$V_{\pm 0.01}$",
        r"\bf V",
        r"\underline{V}",
    ],
)
def test_latex_inside_a_paper(mark, tmp_path):
    body = "".join(" & ".join(row) + " \\\\ % a & remark\n" for row in rows(mark))
    paper = (
        "\\newcommand{\\us}{Ours}\n\\section{Results} See Table 1.\n\\begin{table}\\caption{A, B}\n"
        "\\begin{tabular}{l|ccc}\\toprule\nDataset & \\us & knn~\\cite{k} "
        "& \\textsc{svm} \\\\ \\midrule\n"
        f"{body}\\bottomrule\\end{{tabular}}\\end{{table}}\n"
    )
    assert_same(saved(tmp_path / "paper.tex", paper))


def test_sections_that_list_the_same_methods_and_powers_of_ten(tmp_path):
    body = "".join(
        rf"\multicolumn{{2}}{{c}}{{{dataset}}}\\"
        + "".join(rf"{m} & ${10 * v:.1f}\times10^{{-1}}$\\" for m, v in row.items())
        for dataset, row in WIDE.iterrows()
    )
    table = rf"\begin{{tabular}}{{lc}}Method & Acc\\{body}\end{{tabular}}"
    assert_same(saved(tmp_path / "a.tex", table))


def test_a_dataset_that_is_named_once(tmp_path):
    body = "".join(
        f"| {dataset * (at == 0)} | {method} | {value} |\n"
        for dataset, row in WIDE.iterrows()
        for at, (method, value) in enumerate(row.items())
    )
    assert_same(saved(tmp_path / "a.md", f"| Dataset | Method | Acc |\n|-|-|-|\n{body}"))


def test_a_document_with_two_tables_asks_which(tmp_path):
    table = "| dataset | a | b |\n|---|---|---|\n| x | 0.1 | 0.2 |\n"
    path = saved(tmp_path / "two.md", f"{table}\nAnd:\n\n{table.replace('0.2', '0.3')}")
    with pytest.raises(InputError, match="2 tables"):
        read_scores(path, "accuracy")
    assert read_scores(path, "accuracy", sheet="2").values.max() == 0.3


LAYERED = {
    "agg": SEEDS.groupby(["method", "dataset"]).agg({"accuracy": ["mean", "std"]}),
    "pivot": SEEDS.pivot_table(index="dataset", columns="method", values=["accuracy"]),
    "pivot across": SEEDS.pivot_table(index="method", columns="dataset", values=["accuracy"]),
    "two statistics": SEEDS.pivot_table("accuracy", "dataset", "method", aggfunc=["mean", "std"]),
    "unstack": SEEDS.set_index(["dataset", "method", "seed"]).unstack(["method", "seed"]),
}


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet", None])
@pytest.mark.parametrize("form", LAYERED)
def test_headers_of_several_rows_from_pandas(form, suffix, tmp_path):
    path = tmp_path / f"table.{suffix}"
    if suffix:
        getattr(LAYERED[form], f"to_{suffix.replace('xlsx', 'excel')}")(path)
    assert_same(path if suffix else LAYERED[form])


def test_what_pandas_describes_and_prints(tmp_path):
    assert_same(SEEDS.groupby(["method", "dataset"]).accuracy.describe())
    printed = TIDY.replace("knn", "k nearest").to_string()
    assert read_scores(saved(tmp_path / "out.txt", printed)).methods == ("Ours", "k nearest", "svm")


def test_headings_that_join_a_metric_and_a_dataset():
    parts = [WIDE.T.add_prefix("accuracy_"), (9 * WIDE.T).add_prefix("oddity_")]
    assert_same(pd.concat(parts, axis=1).rename_axis("method"), None)


def test_two_header_rows_by_hand(tmp_path):
    body = "".join(f"{d},{','.join(f'{v},0.01' for v in row)}\n" for d, row in WIDE.iterrows())
    text = f"Dataset,Ours,,knn,,svm,\n{',mean,std' * 3}\n{body}"
    assert_same(saved(tmp_path / "typed.csv", text))


def test_archives_and_columnar_files(tmp_path, monkeypatch):
    assert_same(saved(tmp_path / "a.csv.bz2", bz2.compress(CSV.encode())))
    assert_same(saved(tmp_path / "a.csv.xz", lzma.compress(CSV.encode())))
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("README.md", "About")
        archive.writestr("__MACOSX/._runs.csv", b"\0\1")
        archive.writestr("runs/all.csv", CSV)
    assert_same(tmp_path / "a.zip")
    TIDY.to_feather(tmp_path / "a.arrow")
    assert_same(tmp_path / "a.arrow")
    TIDY.to_parquet(tmp_path / "parts", partition_cols=["dataset"])
    assert_same(tmp_path / "parts")
    with pytest.raises(InputError, match=r"not a readable \.zip"):
        read_scores(saved(tmp_path / "b.zip", CSV))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(CSV.encode())))
    assert_same("-")


def test_a_folder_for_each_method(tmp_path):
    for method, part in TIDY.groupby("method"):
        (tmp_path / method).mkdir()
        part.drop(columns="method").to_csv(tmp_path / method / "results.csv", index=False)
    assert_same(tmp_path, method_from_filename=True)


def test_lists_are_repeats(tmp_path):
    records = SEEDS.groupby(["method", "dataset"]).accuracy.agg(list).reset_index()
    assert_same(saved(tmp_path / "runs.json", json.dumps(records.to_dict("records"))))
    assert read_scores(records).values.shape == (3, 4, 1, 3)


def test_trec_eval_has_a_score_for_each_query(tmp_path):
    for method in METHODS:
        lines = [f"{m:22}\t{d}\t{v}\n" for d, v in WIDE[method].items() for m in ("num_ret", "map")]
        saved(
            tmp_path / f"{method}.txt",
            "".join(lines) + f"{'runid':22}\tall\tx\n{'map':22}\tall\t0.1\n",
        )
    assert_same(tmp_path, None, method_from_filename=True)


def test_long_comments_twin_columns_and_spaces(tmp_path):
    assert_same(saved(tmp_path / "a.csv", "# note, with a comma\n" * 500 + CSV))
    assert_same(
        saved(tmp_path / "b.csv", pd.concat([TIDY, TIDY.method], axis=1).to_csv(index=False))
    )
    assert_same(saved(tmp_path / "c.txt", TIDY.to_string(index=False)))
    with pytest.raises(InputError, match="headed 'accuracy', and differ"):
        read_scores(pd.concat([TIDY, TIDY.accuracy / 2], axis=1))


def test_errors_formulas_and_hidden_sheets(tmp_path):
    book = openpyxl.Workbook()
    for sheet in book.active, book.create_sheet("old"):
        for row in [TIDY.columns.tolist(), *TIDY.to_numpy().tolist()]:
            sheet.append(row)
    book["old"].sheet_state = "hidden"
    book.save(tmp_path / "a.xlsx")
    assert_same(tmp_path / "a.xlsx")
    book.active["C2"] = "#DIV/0!"
    book.save(tmp_path / "a.xlsx")
    as_text = saved(tmp_path / "a.csv", CSV.replace(str(VALUES[0, 0]), "#DIV/0!", 1))
    for path in tmp_path / "a.xlsx", as_text:
        assert read_scores(path).failed.nonzero()[:2] == ([0], [0])
    book.active["C2"] = "=C3/2"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="formula with no value"):
        read_scores(tmp_path / "a.xlsx")


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("gbk", ["神经网络", "随机森林"]),
        ("cp932", ["決定木", "新しい手法"]),
        ("cp1251", ["Нейросеть", "Случайный лес"]),
        ("cp1252", ["Régression", "Réseau"]),
    ],
)
def test_a_guessed_encoding_is_said(encoding, names, tmp_path):
    text = f"method,accuracy\n{names[0]},0.8\n{names[1]},0.9\n"
    result = holdsup.compare(saved(tmp_path / "a.csv", text.encode(encoding)), quick=True)
    assert result.verdict.leader == names[1]
    assert "Encoding guessed: " in result.read_as


def test_a_comma_and_a_quote_within_a_quoted_cell_stay(tmp_path):
    (path := tmp_path / "names.csv").write_text('name,note,x\n"a, ""b""", "c, d",1\ne, f,2\n')
    table = read_one(path, Reading())
    assert (table.labels("name")[0], table.labels("note")[0]) == ('a, "b"', "c, d")
