"""The names that `[let]` declares, and what each declaration refers to."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, cast

from proofs.errors import InputError
from proofs.language import Vocabulary, canonical_name
from proofs.language.maps import USAGES as FUNCTIONS_OF_LET
from proofs.language.names import suggestion
from proofs.language.tokens import FUNCTIONS, KEYWORDS
from proofs.study.let_entries import PROPERTIES, USAGES, LetEntry, entry_of
from proofs.study.schema import Source
from proofs.study.setting import Declaration

MAX_DECLARATIONS = 24
OPTIMAL_MARKS = ("_star", "_inf", "_min", "_opt")
"""After the name of a function, they name its least value."""
NOUNS = {
    "function": "a function",
    "component": "a component",
    "operator": "an operator",
    "convex_set": "a set",
}
_REFERS_TO = {
    "component": (("function",),),
    "point": (("convex_set",),),
    "minimizer": (("function",), ("function", "convex_set")),
    "zero": (("operator",),),
    "fixed_point": (("operator",),),
}
"""The kinds of the arguments, for each way to write a declaration."""


@dataclass(frozen=True)
class LetNames:
    entries: Mapping[str, LetEntry]
    sums: Mapping[str, tuple[str, ...]]
    """The abbreviations like `F = "f + h"`, with their summands."""

    @cached_property
    def maps(self) -> dict[str, tuple[str, ...]]:
        own = {name: (name,) for name, entry in self.entries.items() if entry.kind in PROPERTIES}
        return {**own, **self.sums}

    @cached_property
    def declarations(self) -> tuple[Declaration, ...]:
        """Without their properties, and each after those that it refers to."""
        ordered: dict[str, Declaration] = {}
        for name in self.entries:
            for own in (*self._references(name), name):
                kind = cast("Any", self.entries[own].kind)
                ordered.setdefault(own, Declaration(own, kind, self._references(own)))
        return tuple(ordered.values())

    def optimal_value(self, name: str, *, anywhere: bool) -> str | None:
        """What `f_star` is, if f has one minimizer. With `anywhere`, one on a set will not do."""
        functions = set(self.maps[name])
        minimizers = [d for d in self.declarations if d.kind == "minimizer" and functions & {*d.of}]
        if len(minimizers) != 1:
            return None
        (point,) = minimizers
        minimized = {own for own in point.of if anywhere or self.entries[own].kind == "function"}
        return f"{name}({point.name})" if minimized == functions else None

    def _references(self, name: str) -> tuple[str, ...]:
        entry, key = self.entries[name], f"let.{name}"
        usage = f"write {USAGES[entry.kind]}"
        forms = [form for form in _REFERS_TO.get(entry.kind, ((),)) if len(form) == len(entry.of)]
        if not forms:
            raise InputError(f"wrong number of arguments; {usage}", key=key)
        found: list[str] = []
        for written, kind in zip(entry.of, forms[0], strict=True):
            parts = [
                p for part in _summands(written, self.maps) for p in self.maps.get(part, [part])
            ]
            for part in parts:
                if part not in self.entries:
                    hint = suggestion(part, self.maps)
                    raise InputError(f"{part[:40]} is not declared{hint}; {usage}", key=key)
                if self.entries[part].kind != kind:
                    raise InputError(f"{part} is not {NOUNS[kind]}; {usage}", key=key)
            adds = entry.kind in ("minimizer", "zero") and kind != "convex_set"
            if len(parts) > (len(set(parts)) if adds else 1):
                raise InputError(f"this sum cannot stand here; {usage}", key=key)
            found += parts
        return tuple(found)


def let_names(written: Mapping[str, str], defines: Mapping[str, Source], index: str) -> LetNames:
    if len(written) > MAX_DECLARATIONS:
        message = f"the study is past the limit of {MAX_DECLARATIONS} declarations; split it"
        raise InputError(message, key="let")
    entries = {name: entry_of(source, f"let.{name}") for name, source in written.items()}
    for name in entries:
        if name in (index, *defines, *KEYWORDS, *FUNCTIONS, *FUNCTIONS_OF_LET) or "(" in name:
            message = f"{name} already has a meaning in this study; choose another name"
            raise InputError(message, key=f"let.{name}")
    names = LetNames(entries, {})
    for name, source in defines.items():
        parts = list(_summands(source, names.maps)) if isinstance(source, str) else []
        if parts and all(part in names.maps for part in parts):
            summands = tuple(own for part in parts for own in names.maps[part])
            if len(set(summands)) < len(summands):
                raise InputError("a sum names each of its parts once", key=f"define.{name}")
            names = LetNames(entries, {**names.sums, name: summands})
    return names


def _summands(written: str, maps: Mapping[str, object]) -> Iterator[str]:
    known = Vocabulary(frozenset(maps))
    for part in written.split("+"):
        name = part.strip()
        with suppress(InputError):
            name = known.symbol(canonical_name(part)).name
        yield name
