"""What a command prints: its result, or whatever stopped it."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import wraps
from traceback import print_exception
from typing import NoReturn, ParamSpec

import typer
from rich.console import Console

from proofs.errors import InputError, spelled
from rateproof.conventions import Exit
from rateproof.terminal.options import FLAGS

Arguments = ParamSpec("Arguments")


def console(*, stderr: bool = False) -> Console:
    # Markup is off because `Y[t]` and users' titles must stay text.
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


def print_json(result: Mapping[str, object]) -> None:
    typer.echo(json.dumps(result, indent=2))


def refuse(error: Exception, as_json: bool, **details: object) -> NoReturn:
    _stop(Exit.BAD_INPUT, str(error), as_json, **details)


def _stop(status: Exit, message: str, as_json: bool, **details: object) -> NoReturn:
    typer.echo(f"error: {message}", err=True)
    if as_json:
        with suppress(OSError):
            print_json({"error": message, **details})
    raise typer.Exit(status) from None


def internal_error(error: BaseException) -> str:
    """One line for the user. RATEPROOF_TRACEBACK=1 prints the whole traceback too."""
    if os.environ.get("RATEPROOF_TRACEBACK"):
        print_exception(error, file=sys.stderr)
    if isinstance(error, MemoryError):
        return "there is not enough memory"
    if isinstance(error, ChildProcessError):
        return str(error)
    summary = f"{type(error).__name__}: {error}".splitlines()[0][:200]
    return (
        f"rateproof itself failed ({summary}). This says nothing about the study. "
        "For a bug report, run it again with RATEPROOF_TRACEBACK=1"
    )


def _follows_interrupt(error: BaseException | None) -> bool:
    """Ctrl-C in the middle of an import or of C code can come out as another error."""
    while error and not isinstance(error, KeyboardInterrupt):
        error = error.__cause__ or error.__context__
    return error is not None


def reporting_errors(command: Callable[Arguments, None]) -> Callable[Arguments, None]:
    """Turn whatever stops a command into a message and a status. Python's own would be 1."""

    @wraps(command)
    def run(*args: Arguments.args, **options: Arguments.kwargs) -> None:
        as_json = bool(options.get("as_json"))
        try:
            with spelled(FLAGS):
                command(*args, **options)
        except (typer.Exit, typer.BadParameter):
            raise
        except BaseException as error:
            if _follows_interrupt(error):
                _stop(Exit.INTERRUPTED, "interrupted", as_json)
            if isinstance(error, InputError | OSError) and not isinstance(error, ChildProcessError):
                refuse(error, as_json)
            _stop(Exit.INTERNAL_ERROR, internal_error(error), as_json)

    return run
