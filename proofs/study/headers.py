"""Keys that stand under the wrong header, usually because a header was left out."""

from __future__ import annotations

import re
from collections.abc import Mapping

from proofs.errors import InputError
from proofs.study.methods import METHODS

_TOP = "the top of the file, above the first [table]"
_HOMES = {
    **dict.fromkeys(("title", "source", "index", "assume"), _TOP),
    **dict.fromkeys(("component", "Y0", "covariance"), "[problem]"),
    **dict.fromkeys(("method", "momentum", "batch", "average"), "[algorithm]"),
    **dict.fromkeys(("name", "statement", "when", "uses", "invariant", "expect"), "[[claim]]"),
    "initial": "[recurrence]",
}
_SHARED = {
    "start": ("[problem]", "[recurrence]"),
    "step": ("[algorithm]", "[recurrence]"),
    "always": ("[problem]", "[recurrence]"),
}


def home_of(key: str, data: Mapping[str, object]) -> str | None:
    """Where a key belongs in a study of this kind."""
    return _SHARED[key]["problem" not in data] if key in _SHARED else _HOMES.get(key)


def move_to(key: str, home: str) -> str:
    if home == _TOP:
        return f"move {key} to {home}"
    return f"{key} belongs under {home}; is that header missing above it?"


def check_headers(data: Mapping[str, object]) -> None:
    """The tables whose keys are the user's own names would take a stray key without a murmur."""
    for path in ("define", "problem.random", "values", "grid", "latex.symbols", "latex.macros"):
        for key in _table(data, path):
            derived = key in ("Y0", "initial", "always") and path.startswith("latex")
            if (home := home_of(key, data)) and not derived and not _is_a_name(key, data):
                raise InputError(move_to(key, home), key=f"{path}.{key}")
    for key in _table(data, "algorithm"):
        if (home := home_of(key, data)) and home != "[algorithm]" and key not in ("always", "step"):
            raise InputError(move_to(key, home), key=f"algorithm.{key}")


def _is_a_name(word: str, data: object) -> bool:
    """Whether some formula uses the word."""
    if isinstance(data, Mapping):
        prose = ("title", "source", "note", "name", "uses", "latex")
        data = [value for key, value in data.items() if key not in prose]
    if isinstance(data, list | tuple):
        return any(_is_a_name(word, part) for part in data)
    return bool(re.search(rf"\b{word}\b", data if isinstance(data, str) else repr(data)))


def is_setting(name: str) -> bool:
    return _HOMES.get(name) == "[algorithm]" or any(name in m.settings for m in METHODS.values())


def _table(data: Mapping[str, object], path: str) -> Mapping[str, object]:
    for part in path.split("."):
        inner = data.get(part)
        data = inner if isinstance(inner, Mapping) else {}
    return data
