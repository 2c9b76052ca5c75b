"""Settings files that libraries would take from the current folder, which may be a stranger's."""

from __future__ import annotations

import os
from contextlib import chdir
from importlib import import_module
from pathlib import Path

ELSEWHERE = Path(__file__).parent


def ignore_local_settings() -> None:
    """Neither library can be told not to look, so each is imported from another folder."""
    if os.path.exists("matplotlibrc"):  # It can have LaTeX run on a preamble of its choice.
        with chdir(ELSEWHERE):
            import_module("matplotlib")
    if os.path.exists(".numba_config.yaml"):  # It can name a cache, which Numba would unpickle.
        with chdir(ELSEWHERE):
            # Numba looks again whenever it compiles.
            vars(import_module("numba.core.config"))["_config_fname"] = os.devnull
