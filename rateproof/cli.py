"""The `rateproof` command."""

from __future__ import annotations

import atexit
import gc
import os
import pkgutil
import signal
import sys
from importlib import import_module
from typing import NoReturn

import typer

from rateproof import api
from rateproof.conventions import Exit
from rateproof.terminal.local_settings import ignore_local_settings
from rateproof.terminal.output import internal_error, reporting_errors
from rateproof.terminal.streams import prepare_streams

app = typer.Typer(
    help="Derive, prove, refute and export convergence bounds for stochastic optimization.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

for verb in (found.name for found in pkgutil.iter_modules(api.__path__) if found.ispkg):
    module = import_module(f"{api.__name__}.{verb}.command")
    app.command("eval" if verb == "evaluate" else verb)(reporting_errors(module.command))


def _interrupt(*_: object) -> NoReturn:
    """The first Ctrl-C lets the command tidy up. A second one ends it at once."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    raise KeyboardInterrupt


def _unraisable(event: sys.UnraisableHookArgs) -> None:
    """Python would drop a Ctrl-C that falls in a destructor, or in a callback from LLVM."""
    if isinstance(event.exc_value, KeyboardInterrupt):
        os._exit(Exit.INTERRUPTED)
    sys.__unraisablehook__(event)


def main() -> None:
    # SymPy and Numba create a million long-lived objects, and scanning them for cycles, during
    # import and again at exit, would take a third of a short command.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    sys.unraisablehook = _unraisable
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _interrupt)
    try:
        prepare_streams()
        ignore_local_settings()
        app(prog_name="rateproof")
    except KeyboardInterrupt:
        sys.exit(Exit.INTERRUPTED)
    except Exception as error:
        typer.echo(f"error: {internal_error(error)}", err=True)
        sys.exit(Exit.INTERNAL_ERROR)
