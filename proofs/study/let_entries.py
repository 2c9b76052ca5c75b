"""An entry of `[let]`, such as `function(smooth(L), convex)`, cut into its parts."""

from __future__ import annotations

import re
from typing import NamedTuple

from proofs.errors import InputError
from proofs.language.limits import MAX_CHARACTERS
from proofs.language.names import normalize, suggestion

_OF_FUNCTIONS = {
    "convex": "",
    "strongly_convex": "mu",
    "smooth": "L",
    "lipschitz": "G",
    "bounded_below": "b",
    "pl": "mu",
    "closed_convex": "",
}
PROPERTIES = {
    "function": _OF_FUNCTIONS,
    "component": _OF_FUNCTIONS,
    "operator": {"monotone": "", "strongly_monotone": "mu", "cocoercive": "beta", "lipschitz": "L"},
    "convex_set": {"diameter": "D"},
}
"""For each kind of map, its properties and what each takes."""
USAGES = {
    "function": "function(...)",
    "component": "component(f, ...)",
    "operator": "operator(...)",
    "convex_set": "convex_set(...)",
    "vector": "vector",
    "point": "point(C)",
    "minimizer": "minimizer(f), minimizer(f + h), minimizer(f, C)",
    "zero": "zero(A)",
    "fixed_point": "fixed_point(A)",
}
_CALL = re.compile(r"\s*([A-Za-z_]\w*)\s*(?:\((.*)\))?\s*", re.DOTALL)


class LetEntry(NamedTuple):
    kind: str
    of: tuple[str, ...]
    """The arguments that name other declarations, as they were written."""
    properties: tuple[tuple[str, tuple[str, ...]], ...]


def entry_of(written: str, key: str) -> LetEntry:
    if len(written) > MAX_CHARACTERS:
        raise InputError(f"this is past the limit of {MAX_CHARACTERS:,} characters", key=key)
    kind, arguments = _call(normalize(written).rstrip(" .,;"), key)
    kind = kind.replace("minimiser", "minimizer")
    if kind not in USAGES:
        raise InputError(
            f"unknown kind {kind[:40]!r}{suggestion(kind, USAGES)}; the kinds are "
            f"{', '.join(USAGES.values())}. A number needs no declaration, and an abbreviation "
            "goes under [define]",
            key=key,
        )
    named = int(kind == "component") if kind in PROPERTIES else len(arguments)
    properties = tuple(_property(argument, kind, key) for argument in arguments[named:])
    return LetEntry(kind, arguments[:named], properties)


def _property(written: str, kind: str, key: str) -> tuple[str, tuple[str, ...]]:
    (name, arguments), known = _call(written, key), PROPERTIES[kind]
    usages = {own: f"{own}({takes})" if takes else own for own, takes in known.items()}
    if name not in known:
        raise InputError(
            f"unknown property {name[:40]!r}{suggestion(name, known)}; those of "
            f"{USAGES[kind]} are {', '.join(usages.values())}",
            key=key,
        )
    if len(arguments) != bool(known[name]):
        raise InputError(f"wrong number of arguments; write {usages[name]}", key=key)
    return name, arguments


def _call(written: str, key: str) -> tuple[str, tuple[str, ...]]:
    """The word before the bracket in lower case, and what the outermost commas part."""
    if written.count("(") != written.count(")"):
        raise InputError(f"the brackets of {written.strip()[:60]!r} do not match", key=key)
    if not (found := _CALL.fullmatch(written)):
        return written.strip(), ()
    arguments, depth = [""], 0
    for before, character in zip(f" {found[2] or ''}", found[2] or "", strict=False):
        depth += (character in "([{") - (character in ")]}")
        if depth < 0:
            return written.strip(), ()
        if character == "," and depth == 0 and before != "\\":
            arguments.append("")
        else:
            arguments[-1] += character
    return found[1].lower(), tuple(filter(None, map(str.strip, arguments)))
