"""A command for each kind of comparison. It calls the function that Python users call."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import holdsup
from holdsup.cli import options as o
from holdsup.cli.output import Destinations
from holdsup.kinds import KINDS, Kind


def _command(name: str, kind: Kind) -> Callable[..., None]:
    def command(
        files: o.Files,
        keywords: dict[str, Any],
        json: o.Json = None,
        report: o.Report = None,
        export: o.Export = None,
        require: o.Require = None,
        force: o.Force = False,
    ) -> None:
        destinations = Destinations(json, report, export, require, force)
        destinations.check(name, [*files, *(v for v in keywords.values() if isinstance(v, Path))])
        destinations.deliver(getattr(holdsup, kind.function)(files, **keywords))

    command.__name__, command.__doc__ = kind.command, kind.summary
    return o.with_flags(kind.options)(command)


COMPARISONS = {kind.command: _command(name, kind) for name, kind in KINDS.items()}
