"""The names that a study declares: its index, random variables and abbreviations."""

from __future__ import annotations

from collections.abc import Mapping, Set
from typing import TypeVar

from proofs.errors import InputError
from proofs.formula.tree import Expr
from proofs.language import Vocabulary, canonical_name
from proofs.language.readings import Readings
from proofs.language.tokens import FUNCTIONS, KEYWORDS
from proofs.study.lookalikes import second_forms
from proofs.study.reader import Reader, names_in, reading
from proofs.study.schema import Source, StudyTable
from proofs.study.survey import DERIVED_NAMES, DERIVED_SEQUENCES, first_values, survey
from proofs.study.usage import keyed_formulas

Value = TypeVar("Value")


def reader_for(table: StudyTable, readings: Readings) -> Reader:
    """A reader that knows the study's index, names and abbreviations."""
    with reading("index"):
        index = canonical_name(table.index)
        if not index.isalpha() or index in (*FUNCTIONS, *KEYWORDS):
            raise InputError('the index is a letter, as in index = "k"')
    defines = by_name(table.define, "define", second_forms(table))
    random = by_name(table.problem.random, "problem.random") if table.problem else {}
    reserved = {index, *KEYWORDS, *(DERIVED_NAMES - {"F", "w_star"} if table.problem else ())}
    for key, names, taken in (("define", defines, {*random}), ("problem.random", random, set())):
        if clashes := {name for name in names if name in reserved | taken or "(" in name}:
            name = min(clashes)
            message = f"{name} already has a meaning in this study; choose another name"
            raise InputError(message, key=f"{key}.{name}")
    derived = DERIVED_SEQUENCES if table.problem else frozenset()
    reader = Reader(index, survey(table, index, [*defines, *random], readings), derived, asides=[])
    if table.recurrence:
        initial = reader.knowing(first_terms=True).sentences(
            table.recurrence.initial, "recurrence.initial"
        )
        stated = [relation for sentence in initial for relation in sentence.conjunction.relations]
        reader = reader.knowing(first_values=first_values(stated))
    hypotheses = [(k, source) for k, source in keyed_formulas(table) if not k.startswith("claim")]
    taken = {*reserved, *derived, *defines, *random, *table.values, *table.grid}
    return _defining(reader, defines, reader.definitions(hypotheses, taken))


def _defining(reader: Reader, defines: Mapping[str, Source], beside: dict[str, Expr]) -> Reader:
    """`[define]` in its order, and each definition after `where` as soon as it can be read."""
    pending = list(defines)
    while True:
        unknown = {*pending, *beside}
        if ready := [name for name, body in beside.items() if not names_in(body) & unknown]:
            reader = reader.defining(ready[0], beside.pop(ready[0]), frozenset())
        elif pending:
            later = {*pending, *beside}
            name = pending.pop(0)
            reader = reader.defining(name, defines[name], later)
        else:
            return reader


def by_name(
    entries: Mapping[str, Value], key: str, known: Set[str] = frozenset()
) -> dict[str, Value]:
    named: dict[str, Value] = {}
    vocabulary = Vocabulary(known)
    for written, value in entries.items():
        with reading(key):
            name = vocabulary.symbol(canonical_name(written, vocabulary.shapes)).name
        if name in named:
            raise InputError(f"{written} is a second spelling of {name}; keep one", key=key)
        named[name] = value
    return named
