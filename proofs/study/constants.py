"""Whether a study's `e` and `pi` are the constants or parameters."""

from __future__ import annotations

import re
from collections.abc import Iterator, Set
from contextlib import suppress
from dataclasses import replace

from proofs.errors import InputError
from proofs.formula.tree import (
    Expr,
    Op,
    Rel,
    Sym,
    depends_on_index,
    sequence_names,
    symbols,
)
from proofs.language import Vocabulary
from proofs.language.conditions import Conditions
from proofs.language.names import normalize
from proofs.language.sentences import parse_sentence
from proofs.language.vocabulary import Readings
from proofs.study.schema import StudyTable

_WRITTEN = {"e": r"(?<![A-Za-z])e(?![A-Za-z])", "pi": r"(?<![A-Za-z])pi(?![A-Za-z])|π"}
_MEANINGS = {"e": ("Euler's number", "exp(1)"), "pi": ("the constant", "π or $\\pi$")}


def with_constants(
    known: Vocabulary, table: StudyTable, index: str, own: Set[str], readings: Readings
) -> Vocabulary:
    """A study makes either a parameter by declaring it, or by a condition on it alone."""
    for name, pattern in _WRITTEN.items():
        written = [
            (key, source)
            for key, source in table.keyed_formulas()
            if isinstance(source, str) and re.search(pattern, normalize(source))
        ]
        if not written:
            continue
        as_parameter = replace(known, names={*known.names, name})
        stated = list(_stated(written, index, as_parameter))
        if name in own or any(assumed and _introduces(name, c) for _, assumed, c in stated):
            known = as_parameter
            continue
        spelled = name in known.names
        keys = [key for key, assumed, c in stated if _is_like_a_parameter(name, key, assumed, c)]
        raised = any(re.search(r"\be\s*(\^|\*\*)", normalize(source)) for _, source in written)
        constant = not spelled or name == "pi" or raised
        if spelled or keys:
            readings.key = (*keys, written[0][0])[0]
            meaning, spelling = _MEANINGS[name]
            constant ^= readings.takes_second(
                name,
                f"{name} can be {meaning} or a parameter; write {spelling} for the constant, or "
                f"put real({name}) or a bound such as {name} > 0 in `assume`",
            )
        as_constant = replace(known, names=known.names - {name}, constants={*known.constants, name})
        known = as_constant if constant else as_parameter
    return known


def _stated(
    written: list[tuple[str, str]], index: str, known: Vocabulary
) -> Iterator[tuple[str, bool, Conditions]]:
    """Conditions with their key, and whether they are assumed of the parameters."""
    for key, source in written:
        with suppress(InputError):
            sentence = parse_sentence(source, index, known)
            assumed = key.endswith(("assume", ".when"))
            yield key, assumed, sentence.main
            for qualifier in sentence.qualifiers:
                claimed = qualifier.role == "beside" and key.endswith(".statement")
                yield key, not claimed, qualifier.conditions


def _introduces(name: str, conditions: Conditions) -> bool:
    return name in conditions.integers | conditions.reals or any(
        symbols(rel) == (name,) and not sequence_names(rel) and not depends_on_index(rel)
        for rel in conditions.relations
    )


def _is_like_a_parameter(name: str, key: str, assumed: bool, conditions: Conditions) -> bool:
    """The subject of an assumption, or the error that a step adds."""
    if assumed:
        return any(rel.left == Sym(name) for rel in conditions.relations)
    in_step = name == "e" and key == "recurrence.step"
    return in_step and any(_is_linear_in(Sym(name), rel) for rel in conditions.relations)


def _is_linear_in(name: Sym, node: Expr | Rel) -> bool:
    match node:
        case Rel(_, left, right):
            return _is_linear_in(name, left) or _is_linear_in(name, right)
        case Op("+" | "*" | "neg", parts):
            return any(_is_linear_in(name, part) for part in parts)
        case Op("/", (top, _)):
            return _is_linear_in(name, top)
    return node == name
