"""Study files: TOML, with numbers kept exactly as written."""

from __future__ import annotations

import math
import os
import re
import tomllib
from pathlib import Path

from proofs.errors import InputError
from proofs.language.escapes import USE_SINGLE_QUOTES
from proofs.study.loader import study_from_data
from proofs.study.model import Study

MAX_FILE_BYTES = 1_000_000


def read_study(path: str | os.PathLike[str]) -> Study:
    origin = os.fspath(path)
    try:
        with Path(path).open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
        _refuse_large(len(content), origin)
        return study_from_text(content.decode("utf-8-sig"), origin, Path(path).parent)
    except OSError as error:
        raise InputError(f"cannot read the study: {error.strerror}", origin) from None
    except UnicodeDecodeError:
        raise InputError("the file is not UTF-8 text; save it as UTF-8", origin) from None


def study_from_text(toml: str, origin: str = "<study>", folder: Path = Path()) -> Study:
    _refuse_large(len(toml), origin)
    if re.search(r"[=,\[]\s*[+-]?[0-9_]{4300}", toml):  # Reading it would take quadratic time.
        raise InputError("a number is too long", origin)
    try:
        data = tomllib.loads(toml, parse_float=_as_written)
    except tomllib.TOMLDecodeError as error:
        raise _invalid_toml(str(error), toml).at(origin) from None
    except (RecursionError, ValueError):
        raise InputError("a list is nested too deeply or a number is too long", origin) from None
    return study_from_data(data, origin, folder)


def _as_written(decimal: str) -> str | float:
    """The formula language reads a decimal exactly. `inf` and `nan` are no value of any key."""
    return decimal.replace("_", "") if decimal[-1].isdigit() else math.inf


def _refuse_large(size: int, origin: str) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError("the study is past the limit of 1 MB; split it into several", origin)


def _invalid_toml(problem: str, toml: str) -> InputError:
    found = re.search(r"at line (\d+)", problem)
    lines = toml.split("\n") if found else toml.rstrip().split("\n")
    line = lines[int(found[1]) - 1 if found else -1].strip(" \t\r")
    key = re.match(r"([\w-]+)\s*=", line)
    if line.startswith(("```", "~~~")):
        advice = (
            "this is the fence of a Markdown code block; remove it, and the one that pairs with it"
        )
    elif "\\" in line and re.search(r"escape|hex", problem, re.IGNORECASE):
        advice = f"a backslash in double quotes is an escape. {USE_SINGLE_QUOTES}"
    elif re.search("[“”‘’]", line):
        advice = "replace the curly quotes by straight ones"
    elif re.search(r"[^\S \t]", line):
        advice = "the line has a non-breaking space or a stray line end; type it again"
    elif re.search("overwrite|twice", problem):
        advice = "give each key and table once, and start each claim with [[claim]]"
    elif "key" in problem or "statement (" in problem[:20]:
        advice = 'write key = "value", with quotes round a key such as "μ"'
    else:
        advice = 'put formulas and text in quotes, as in step = "1/(mu*t)", and close each list'
    shown = "".join(c if c.isprintable() else " " for c in line[:90])
    return InputError(
        f"invalid TOML: {problem}; {advice}\n    {shown}", key=key[1] if key else None
    )
