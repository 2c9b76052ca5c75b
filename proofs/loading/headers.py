"""Keys that stand under the wrong header, usually because a header was left out."""

from __future__ import annotations

from collections.abc import Mapping

from proofs.errors import InputError
from proofs.methods import METHODS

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
    for path in ("problem.random", "algorithm", "latex.symbols", "latex.macros"):
        for key in _table(data, path):
            home = home_of(key, data)
            own = path == "algorithm" and (home == "[algorithm]" or key == "always")
            name = path.startswith("latex") and key not in ("assume", "statement", "step", "when")
            if home and not own and not name and key not in _table(data, "define"):
                raise InputError(move_to(key, home), key=f"{path}.{key}")
    for key in _table(data, "define"):
        if key in ("assume", "component", "method", "statement", "when", "initial", "always"):
            raise InputError(move_to(key, home_of(key, data) or _TOP), key=f"define.{key}")


def is_setting(name: str) -> bool:
    return _HOMES.get(name) == "[algorithm]" or any(name in m.settings for m in METHODS.values())


def _table(data: Mapping[str, object], path: str) -> Mapping[str, object]:
    for part in path.split("."):
        inner = data.get(part)
        data = inner if isinstance(inner, Mapping) else {}
    return data
