"""Where a comparison goes: files, the terminal and the exit status."""

import io
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from holdsup.cli.status import Unmet, say
from holdsup.declaring import as_flag
from holdsup.errors import InputError
from holdsup.writing import Content, Export, check_outputs, sealed, write_files

if TYPE_CHECKING:
    from holdsup import Comparison

STDOUT = Path("-")


def print_json(document: str) -> None:
    """As it would be saved, so that a file made by redirection is known as holdsup's too."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="\n")
    sys.stdout.write(sealed(document).decode())
    sys.stdout.flush()


@dataclass(frozen=True)
class Destinations:
    json: Path | None = None
    report: Path | None = None
    export: Path | None = None
    require: list[str] | None = None
    force: bool = False
    margin: float | None = None

    @property
    def files(self) -> list[Path]:
        return [path for path in (self.json, self.report) if path and path != STDOUT]

    def check(self, kind: str, inputs: Iterable[Path]) -> None:
        """Refuse a bad destination before any work is done."""
        if STDOUT in (self.report, self.export):
            raise InputError("Only --json can go to standard output. Give a path.")
        if self.report and self.report.suffix.lower() in (".pdf", ".png", ".svg", ".tex", ".docx"):
            raise InputError(
                f"{self.report}: the report is HTML. Name it .html and print it from a browser, "
                "or use --export for figures and tables."
            )
        if self.export and self.export.is_file():
            raise InputError(
                f"{self.export} is a file, and --export needs a folder. Choose another name."
            )
        export = None
        if self.export:
            from holdsup.report import possible_files

            export = Export(self.export, possible_files(kind))
        check_outputs(self.files, export, inputs=inputs, force=self.force)

    def deliver(self, result: "Comparison") -> None:
        """All files are made before any is put in place."""
        objections = [
            text for method in self.require or () for text in result.objections(method, self.margin)
        ]
        if self.files or self.export:
            result.check_private()
        files: dict[Path, Content] = {}
        exported = None
        if self.json and self.json != STDOUT:
            files[self.json] = result.to_json()
        if self.report or self.export:
            from holdsup.report import export_files, to_html

            files |= {self.report: to_html(result, as_flag)} if self.report else {}
            exported = export_files(result) if self.export else None
        write_files(files, self.export, exported, inputs=result.protected, force=self.force)
        if self.json == STDOUT:
            print_json(result.to_json())
        else:
            from holdsup.cli.terminal import show_comparison

            show_comparison(result)
            for path in filter(None, (self.json, self.report, self.export)):
                say(f"Wrote {path}")
        if objections:
            raise Unmet(" ".join(objections[:5]))
