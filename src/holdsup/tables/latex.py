"""The tables in a LaTeX document."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from holdsup.tables.sheets import Sheet

TABULAR = re.compile(r"\\begin\{(tabular[x*y]?|longtable|NiceTabular|tblr)\}")
_COMMENT = re.compile(r"(?<!\\)%.*")
_DEFINITION = re.compile(
    r"\\(?:(?:re)?newcommand|def)\{?(\\[A-Za-z]+)\}?\{(.*)\}\s*$", re.MULTILINE
)
# What leaves no text, with its arguments as pylatexenc spells them.
_SILENT = {
    **dict.fromkeys(["toprule", "midrule", "bottomrule", "addlinespace"], "["),
    **dict.fromkeys(["cline", "cmidrule", "label", "vspace", "hspace", "noalign", "phantom"], "{"),
    **dict.fromkeys(["cite", "citep", "citet", "footnote", "caption", "tnote"], "*[[{"),
    **dict.fromkeys(["cellcolor", "rowcolor", "color", "textsuperscript"], "[{"),
}
_ARGUMENTS = _SILENT | {"multicolumn": "{{{", "multirow": "[{{[{", "textcolor": "[{{"}
_ARGUMENTS |= {"rotatebox": "[{{", "makecell": "[{", "shortstack": "[{"}


@cache
def _context() -> Any:
    from pylatexenc.latexwalker import get_default_latex_context_db
    from pylatexenc.macrospec import MacroSpec

    context = get_default_latex_context_db()
    macros = [MacroSpec(name, arguments) for name, arguments in _ARGUMENTS.items()]
    context.add_context_category("tables", macros=macros, prepend=True)
    return context


@cache
def _converter() -> Any:
    from pylatexenc.latex2text import LatexNodes2Text, MacroTextSpec, get_default_latex_context_db

    def last_argument(node: Any, l2tobj: Any) -> str:
        return l2tobj.nodelist_to_text(node.nodeargd.argnlist[-1:] if node.nodeargd else [])

    context = get_default_latex_context_db()
    macros = [MacroTextSpec(name, "" if name in _SILENT else last_argument) for name in _ARGUMENTS]
    context.add_context_category("tables", macros=macros, prepend=True)
    return LatexNodes2Text(latex_context=context)


def _span(nodes: Sequence[Any], macro: str, argument: int) -> int:
    for node in nodes:
        if getattr(node, "macroname", "") == macro and node.nodeargd:
            return int(re.sub(r"\D", "", node.nodeargd.argnlist[argument].latex_verbatim()) or 1)
    return 1


def _text(nodes: Sequence[Any]) -> str:
    text = " ".join(_converter().nodelist_to_text(nodes).split())
    # A method is often a macro that is defined in another file.
    unknown = (
        node.macroname
        for node in nodes
        if re.fullmatch(
            r"(?!hline|end|rule|quad|qquad)[A-Za-z]{2,}", getattr(node, "macroname", "")
        )
        and node.macroname not in _ARGUMENTS
    )
    return text or next(unknown, "")


def _rows(nodes: Sequence[Any]) -> Iterator[tuple[list[list[Any]], int]]:
    """Each row's cells as nodes, and where it ends."""
    row: list[list[Any]] = [[]]
    for node in nodes:
        if getattr(node, "specials_chars", "") == "&":
            row.append([])
        elif getattr(node, "macroname", "") in ("\\", "tabularnewline"):
            yield row, node.pos
            row = [[]]
        else:
            row[-1].append(node)
    if len(row) > 1:
        yield row, nodes[-1].pos


def tables_in(text: str) -> Iterator[Sheet]:
    from pylatexenc.latexwalker import LatexWalker

    text = _COMMENT.sub("", text)
    for name, meaning in _DEFINITION.findall(text):
        text = re.sub(
            re.escape(name) + "(?![A-Za-z])", "{" + meaning.replace("\\", r"\\") + "}", text
        )
    # These arguments are in no brackets that the parser knows.
    text = re.sub(r"(\\cmidrule)(\[[^]]*\])?\([^)]*\)", r"\1", text)
    end = 0
    for opening in TABULAR.finditer(text):
        if opening.start() < end:
            continue
        walker = LatexWalker(text, latex_context=_context())
        (table,), start, length = walker.get_latex_nodes(opening.start(), read_max_nodes=1)
        end, nodes = start + length, list(table.nodelist)
        while nodes and opening[1] != "tabular" and not _is_text(nodes[0]):
            del nodes[0]  # The widths and alignments.
        rows, lines, merged = [], [], dict[int, tuple[str, int]]()
        for cells, position in _rows(nodes):
            row: list[str] = []
            for cell in cells:
                above, left = merged.get(len(row), ("", 0))
                own = _text(cell) or above * (left > 0)
                merged[len(row)] = own, max(_span(cell, "multirow", 1), left) - 1
                row += [own, *[""] * (min(_span(cell, "multicolumn", 0), 1000) - 1)]
            rows.append(row)
            lines.append(text.count("\n", 0, position) + 1)
        if rows:
            yield Sheet.typeset(rows, lines)


def _is_text(node: Any) -> bool:
    return not hasattr(node, "delimiters") and not re.fullmatch(
        r"\s*(\[\w\])?\s*", node.latex_verbatim()
    )
