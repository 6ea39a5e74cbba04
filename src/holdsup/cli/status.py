"""How a run ends: one plain message, and an exit status that says what kind of ending it was."""

import os
import sys
import traceback
import warnings
from collections.abc import Callable
from functools import cache
from typing import TextIO

from holdsup.declaring import as_flag
from holdsup.errors import InputError, worded
from holdsup.wording import printable

DONE, UNMET, BAD_INPUT, FAULT = 0, 1, 2, 3
CLOSED_PIPE = "Standard output was closed before all was printed."


class Unmet(Exception):
    """A method fails --require."""


def silence(stream: TextIO) -> None:
    """Drop what a broken stream still holds, or Python would fail on it again when it exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def say(message: str) -> None:
    """A line on standard error, if anyone is listening."""
    try:
        # With no standard error, `print` would fall back on standard output.
        if sys.stderr:
            print(printable(message), file=sys.stderr, flush=True)
    except OSError:
        silence(sys.stderr)


def status_of(run: Callable[[], object]) -> int:
    """Run a command line, and say what went wrong."""
    say_once = cache(say)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: say_once(f"Warning: {message}")
            try:
                run()
            except SystemExit as stop:
                # Typer takes the status that is kept for --require to mean a closed pipe.
                if stop.code == UNMET:
                    raise BrokenPipeError(0, CLOSED_PIPE) from None
                sys.stdout.flush()
                return int(stop.code or DONE)
    except Unmet as objections:
        say(f"Requirement not met: {objections}")
        return UNMET
    except InputError as error:
        say(f"Error: {worded(error.args, as_flag)}")
        if commands := getattr(error, "__notes__", ()):
            say("Run one of:" if len(commands) > 1 else "Run:")
            for command in commands:
                say(f"  {command}")
        return BAD_INPUT
    except MemoryError:
        say("Error: There is not enough memory. Compare fewer methods, datasets or rows at a time.")
    except OSError as error:
        say(f"Error: {error.strerror or error}" + f": {error.filename}" * bool(error.filename))
    except Exception:  # noqa: BLE001 (Python's own status for a crash is the one for --require.)
        traceback.print_exc()
        say("Error: This is a fault in holdsup. Please report it, with the lines above.")
    else:
        return DONE
    try:
        sys.stdout.flush()
    except OSError:
        silence(sys.stdout)
    return FAULT
