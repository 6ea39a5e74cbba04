"""The tables in a Markdown document."""

import re
from collections.abc import Iterator
from typing import Any

from holdsup.tables.sheets import Sheet

RULE = re.compile(r"^[ |]*(?::?-{3,}:?|:-+:?|-+:) *\|[-:| ]*\r?$", re.MULTILINE)
"""The line under a table's header."""
_STYLE = re.compile(r"</?(b|i|u|em|strong|ins|su[bp]|span|font|a|br|mark|small|img)\b[^>]*>", re.I)


def _plain(inline: Any) -> str:
    """A cell without its emphasis, links and footnote marks."""
    parts = inline.children or ()
    text = "".join(p.content for p in parts if p.type in ("text", "code_inline", "html_inline"))
    text = re.sub(r"<sup>[^<]*</sup>|\[\^\w+\]", "", re.sub(r"<br */?>", " ", text))
    return " ".join(_STYLE.sub("", text.replace("<sup>", " ")).split())


def tables_in(text: str, first_line: int = 1) -> Iterator[Sheet]:
    from markdown_it import MarkdownIt

    rows: list[list[str]] = []
    lines: list[int] = []
    inside = False
    for token in MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(text):
        line = first_line + (token.map or [0])[0]
        if token.type in ("fence", "code_block"):
            yield from tables_in(token.content, line + (token.type == "fence"))
        elif token.type == "table_open":
            rows, lines, inside = [], [], True
        elif token.type == "tr_open":
            rows.append([])
            lines.append(line)
        elif token.type == "inline" and inside:
            rows[-1].append(_plain(token))
        elif token.type == "table_close":
            inside = False
            yield Sheet.typeset(rows, lines)
