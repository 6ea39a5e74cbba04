"""Where a comparison goes: files, the terminal and the exit status."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from typer import Exit

from holdsup.errors import InputError
from holdsup.files import check_outputs, write_files
from holdsup.wording import printable

if TYPE_CHECKING:
    from holdsup import Comparison

STDOUT = Path("-")


@dataclass(frozen=True)
class Outputs:
    json: Path | None = None
    report: Path | None = None
    export: Path | None = None
    require: list[str] | None = None

    def check(self, inputs: Iterable[Path]) -> None:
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
        check_outputs(
            [path for path in (self.json, self.report) if path and path != STDOUT], inputs
        )

    def deliver(self, result: "Comparison") -> None:
        """All files are made before any is put in place."""
        objections = [text for method in self.require or () for text in result.objections(method)]
        files: dict[Path, str | bytes] = {}
        if self.json and self.json != STDOUT:
            files[self.json] = result.to_json()
        if self.report or self.export:
            from holdsup.report import export_files, to_html

            files |= {self.report: to_html(result)} if self.report else {}
            files |= export_files(result, self.export) if self.export else {}
        write_files(files, inputs=result.protected)
        if self.json == STDOUT:
            sys.stdout.write(result.to_json())
        else:
            from holdsup.cli.terminal import show_comparison

            show_comparison(result)
            for path in filter(None, (self.json, self.report, self.export)):
                print(printable(f"Wrote {path}"), file=sys.stderr)
        if objections:
            print(printable(f"Requirement not met: {' '.join(objections[:5])}"), file=sys.stderr)
            raise Exit(1)
