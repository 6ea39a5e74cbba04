"""Figures, tables and the methods paragraph as files for a paper."""

import csv
import io
import re
from collections.abc import Callable
from functools import cache
from typing import Any

from holdsup.comparison.result import Comparison
from holdsup.content import DRAWN_METRICS, Figure, ReportTable, numbered, shown
from holdsup.details import DETAILS
from holdsup.kinds import KINDS
from holdsup.progress import progress_bar
from holdsup.report.methods import methods_paragraph
from holdsup.wording import printable

LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        # After \\ or a rule, these would be read as arguments.
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
        "(": "{(}",
        "≤": r"$\le$",
        "≥": r"$\ge$",
        "−": "$-$",
        "±": r"$\pm$",
        "²": "$^2$",
    }
    | {
        letter: f"$\\{name}$"
        for letter, name in zip(
            "αβγδεηθκλμνπρστφχψωΔΣΩ",
            [
                "alpha",
                "beta",
                "gamma",
                "delta",
                "epsilon",
                "eta",
                "theta",
                "kappa",
                "lambda",
                "mu",
                "nu",
                "pi",
                "rho",
                "sigma",
                "tau",
                "phi",
                "chi",
                "psi",
                "omega",
                "Delta",
                "Sigma",
                "Omega",
            ],
            strict=True,
        )
    }
)


def latex_text(text: str) -> str:
    """Text that LaTeX sets as it was typed, with no ligatures for -- or ''."""
    return re.sub(r"([-',])(?=\1)", r"\1{}", printable(text).translate(LATEX)).replace(" {(}", " (")


def markdown_text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|$~#]|&(?=\S)", r"\\\g<0>", printable(text))


def spreadsheet_cell(cell: Any) -> Any:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    if isinstance(cell, str):
        return "'" * cell.lstrip().startswith(("=", "+", "-", "@")) + printable(cell)
    return "" if cell is None or cell != cell else cell


def _cells(table: ReportTable, escape: Callable[[str], str], bold: str) -> list[list[str]]:
    escape = cache(escape)  # Rounded numbers repeat.
    return [
        [
            (bold if (r, c) in table.best else "%s") % escape(shown(cell))
            for c, cell in enumerate(row)
        ]
        for r, row in enumerate(table.rows)
    ]


def to_csv(table: ReportTable) -> str:
    """Numbers keep every digit. The byte-order mark tells spreadsheets that it is UTF-8."""
    buffer = io.StringIO()
    csv.writer(buffer, lineterminator="\n").writerows(
        map(spreadsheet_cell, row) for row in table.as_data()
    )
    text = buffer.getvalue()
    return text if text.isascii() else f"\ufeff{text}"


def to_markdown(table: ReportTable) -> str:
    rule = ["---:" if table.is_numeric(c) else "---" for c in range(len(table.columns))]
    rows = [list(map(markdown_text, table.columns)), rule, *_cells(table, markdown_text, "**%s**")]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def to_latex(table: ReportTable) -> str:
    align = "".join("r" if table.is_numeric(c) else "l" for c in range(len(table.columns)))
    header, *rows = (
        " & ".join(row) + r" \\"
        for row in [
            list(map(latex_text, table.columns)),
            *_cells(table, latex_text, r"\textbf{%s}"),
        ]
    )
    lines = [
        r"% Needs \usepackage{booktabs} and \usepackage[T1]{fontenc}.",
        rf"\begin{{tabular}}{{{align}}}",
        r"\toprule",
        header,
        r"\midrule",
    ]
    return "\n".join([*lines, *rows, r"\bottomrule", r"\end{tabular}", ""])


def possible_files(kind: str) -> list[str]:
    """What an export of this kind may write, so that a clash is found before any computing."""
    usual_figures = (
        "values leads ranking wins ranks profiles agreement deviations metrics specification "
        "choices smaa weight-change variance"
    )
    usual_tables = (
        "ranking leaderboard exceptions pairs scores groups deviations means leave-one-out choices "
        "poolings central-weights metric-influence not-run estimates reversals differences"
    )
    figures, tables = usual_figures.split(), [*usual_tables.split(), *numbered("scores", 100)]
    if KINDS[kind].resampled:
        figures += ["differences", *numbered("differences", 3), *numbered("forest", DRAWN_METRICS)]
        tables += ["spread", "random-effects", "random-differences"]
    else:
        figures += ["critical-difference", "bayesian"]
    for detail in (detail for detail in DETAILS if kind in detail.kinds):
        figures += detail.figures
        tables += detail.tables
    return [
        f"{part}{name}.{suffix}"
        for part, names, suffixes in (
            ("", ("methods", "verdict", "captions"), ("md", "tex")),
            ("figures/", figures, ("pdf", "svg", "png")),
            ("tables/", tables, ("csv", "md", "tex")),
        )
        for name in names
        for suffix in suffixes
    ]


def export_files(result: Comparison) -> dict[str, str | bytes]:
    """Each file's name within the folder, and its content."""
    from holdsup.plots.base import coloured_by_place
    from holdsup.plots.fonts import one_font_warning
    from holdsup.report.drawing import as_files
    from holdsup.report.sections import sections

    captions = []
    files: dict[str, str | bytes] = {}
    items = [item for part in sections(result) for item in part.items]
    colours = coloured_by_place([line.method for line in result.ranking])
    with one_font_warning(), colours, progress_bar("Exporting") as show:
        for done, item in enumerate(items):
            show(done, len(items))
            if isinstance(item, Figure):
                files |= {
                    f"figures/{item.name}.{suffix}": data for suffix, data in as_files(item).items()
                }
                captions.append(f"figures/{item.name}: {item.title}. {item.reading}")
            elif isinstance(item, ReportTable):
                for suffix, write in ("csv", to_csv), ("md", to_markdown), ("tex", to_latex):
                    files[f"tables/{item.name}.{suffix}"] = write(item)
                captions.append(f"tables/{item.name}: {item.title}. {item.reading}".strip())
    text, references = methods_paragraph(result)
    documents = {
        "methods": [text, "References", *references],
        "verdict": result.verdict.paragraphs,
        "captions": captions,
    }
    for name, paragraphs in documents.items():
        for suffix, escape in ("md", markdown_text), ("tex", latex_text):
            files[f"{name}.{suffix}"] = "\n\n".join(map(escape, paragraphs)) + "\n"
    return files
