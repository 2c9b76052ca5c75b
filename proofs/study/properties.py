"""The properties that `[let]` gives each function, operator and set."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from proofs.errors import InputError
from proofs.formula.text import text
from proofs.formula.tree import Op, depends_on_index, sequence_names
from proofs.study.let_names import LetNames
from proofs.study.reader import Reader, reading
from proofs.study.setting import Declaration, Setting

_INHERITED = ("convex", "strongly_convex", "smooth", "lipschitz", "bounded_below")


def declarations_of(names: LetNames, reader: Reader) -> tuple[Declaration, ...]:
    found = []
    for declaration in names.declarations:
        key = f"let.{declaration.name}"
        properties = tuple(
            Op(name, tuple(reader.formula(argument, key) for argument in arguments))
            for name, arguments in names.entries[declaration.name].properties
        )
        found.append(replace(declaration, properties=properties))
    setting = Setting(tuple(found))
    for declaration in found:
        with reading(f"let.{declaration.name}"):
            _check(declaration, setting, reader.index)
    return setting.declarations


def has_one_of(setting: Setting, name: str, wanted: Iterable[str]) -> bool:
    """Whether the map is declared with such a property, or is the mean of components that are."""
    found = {listed.name for listed in setting.declared[name].properties}
    for other in setting.declarations:
        if other.kind == "component" and other.of == (name,):
            found |= {listed.name for listed in other.properties if listed.name in _INHERITED}
    return not found.isdisjoint(wanted)


def _check(declaration: Declaration, setting: Setting, index: str) -> None:
    names = [listed.name for listed in declaration.properties]
    for listed in declaration.properties:
        if names.count(listed.name) > 1:
            raise InputError(f"{listed.name} is listed twice; keep one")
        if depends_on_index(listed) or sequence_names(listed) or not setting.is_plain(listed):
            raise InputError(
                f"{text(listed, index)} needs a constant, which depends on neither {index} nor a "
                "vector; write a parameter, and bound it in `assume`"
            )
    finite = "closed_convex allows infinite values"
    if declaration.kind == "component":
        if "closed_convex" in names:
            raise InputError(f"{finite}, and a component is finite; write convex")
        if has_one_of(setting, declaration.of[0], ["closed_convex"]):
            mean = declaration.of[0]
            raise InputError(f"{finite}, and a mean of components is finite; make {mean} convex")
    for name in ("smooth", "lipschitz", "pl") if "closed_convex" in names else ():
        if name in names:
            raise InputError(f"{finite}, and {name} does not; write convex in its place")
