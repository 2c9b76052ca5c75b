"""The reader of one study's formulas: it knows the index, the names and the abbreviations."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Set
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from proofs.errors import InputError
from proofs.formula.tree import (
    Expr,
    MapName,
    Named,
    Node,
    Over,
    Rel,
    Sym,
    Term,
    TermAt,
    VectorName,
    at,
    depends_on_index,
    expand,
    rewrite,
    sequence_names,
    shift,
    symbols,
    walk,
)
from proofs.language import Vocabulary, canonical_name, parse_conditions, parse_formula
from proofs.language.conditions import Conditions
from proofs.language.limits import check_size
from proofs.language.quotations import located
from proofs.language.sentences import Qualifier, Sentence, parse_qualified_formula, parse_sentence
from proofs.language.tokens import FUNCTIONS, KEYWORDS
from proofs.language.vocabulary import Readings
from proofs.study.components import outside_means
from proofs.study.let_names import LetNames, let_names
from proofs.study.let_survey import optimal_values
from proofs.study.model import DERIVED_NAMES, DERIVED_SEQUENCES, StepRule
from proofs.study.schema import Source, StudyTable
from proofs.study.survey import first_values, numbered_names, second_forms, survey

Value = TypeVar("Value")


@contextmanager
def reading(key: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise error.at(key=key) from None


def names_in(*nodes: Expr | Rel) -> set[str]:
    """The parameters and the sequences."""
    return {*symbols(*nodes), *sequence_names(*nodes)}


def _repeats_definition(relation: Rel) -> bool:
    if relation.op != "==" or not isinstance(relation.left, Named):
        return False
    if expand(relation.left) != expand(relation.right):
        name = relation.left.name
        raise InputError(f"{name} is defined in another way elsewhere; keep one, or rename it")
    return True


@dataclass(frozen=True)
class Reader:
    index: str
    vocabulary: Vocabulary
    derived_sequences: frozenset[str] = frozenset()
    defines: Mapping[str, Expr] = field(default_factory=dict)
    asides: list[tuple[str, tuple[Qualifier, ...]]] | None = None
    """Collects the conditions beside formulas, by key. Without it, they are refused."""
    let: LetNames | None = None

    def knowing(self, **changes: Any) -> Reader:
        return replace(self, vocabulary=replace(self.vocabulary, **changes))

    def defining(self, name: str, source: Source, later: Set[str]) -> Reader:
        """The reader that also knows this abbreviation."""
        key = f"define.{name}"
        body = self.formula(source, key)
        used = names_in(body) - self.derived_sequences
        if name in used:
            raise InputError(f"{name} is defined by itself; use a [recurrence] for that", key=key)
        if early := sorted(used & later):
            raise InputError(f"{early[0]} is defined further down; move it above {name}", key=key)
        reader = replace(self, defines={**self.defines, name: body})
        maps = {part.name for part in walk(body) if isinstance(part, MapName)}
        if self.let and (sequence_names(body) or maps & {*self.vocabulary.random}):
            reader = reader.knowing(random={*self.vocabulary.random, name})
        if not depends_on_index(body):
            return reader
        base = name.removesuffix(f"_{self.index}")
        if self.let and sequence_names(body):
            reader = reader.knowing(indexed={**self.vocabulary.indexed, base: False})
        return reader.knowing(
            sequences={*self.vocabulary.sequences, base},
            aliases={**self.vocabulary.aliases, **numbered_names(base, walk(body))},
        )

    def definitions(
        self, sources: Iterable[tuple[str, Source]], taken: Set[str]
    ) -> dict[str, Expr]:
        """What `where c = 2L` defines in these formulas, unless the name is taken."""
        found: dict[str, Expr] = {}
        for key, source in sources:
            for qualifier in self._qualifiers(source, key):
                for rel in qualifier.conditions.relations if qualifier.role == "where" else ():
                    name = getattr(rel.left, "name", "")
                    defines = rel.op == "==" and rel.left in (Sym(name), Term(name))
                    if defines and name not in {*taken, *self.defines, *names_in(rel.right)}:
                        found.setdefault(name, rel.right)
        return found

    def with_definitions(self, sources: Iterable[tuple[str, Source]], taken: Set[str]) -> Reader:
        reader, pending = self, self.definitions(sources, taken)
        while ready := [name for name, body in pending.items() if not names_in(body) & {*pending}]:
            reader = reader.defining(ready[0], pending.pop(ready[0]), frozenset())
        return reader

    def _qualifiers(self, source: Source, key: str) -> tuple[Qualifier, ...]:
        """Errors wait for the real reading."""
        self.vocabulary.readings.key = key
        if isinstance(source, str) and ("where" in source.lower() or "with" in source.lower()):
            with suppress(InputError):
                return parse_sentence(source, self.index, self.vocabulary).qualifiers
            with suppress(InputError):
                return parse_qualified_formula(source, self.index, self.vocabulary)[1]
        return ()

    def _subject(self, key: str) -> str:
        """The name whose formula this key gives."""
        table, _, name = key.rpartition(".")
        if table == "define":
            return name.removesuffix(f"_{self.index}")
        return "eta" if name == "step" else ""

    def formula(self, source: Source, key: str) -> Expr:
        self.vocabulary.readings.key = key
        with reading(key):
            if isinstance(source, Rel):
                raise InputError("a formula is needed here, not a comparison")
            if isinstance(source, str) and self.asides is not None:
                source, qualifiers = parse_qualified_formula(
                    source, self.index, self.vocabulary, self._subject(key)
                )
                if qualifiers:
                    self.asides.append((key, qualifiers))
            elif isinstance(source, str):
                source = parse_formula(source, self.index, self.vocabulary)
            return self.abbreviate(source)

    def sentences(self, sources: Iterable[Source], key: str) -> list[Sentence]:
        self.vocabulary.readings.key = key
        found = []
        with reading(key):
            for source in sources:
                if isinstance(source, Expr):
                    raise InputError('a comparison is needed here, such as "mu > 0"')
                if isinstance(source, str):
                    with located(source):
                        found.append(parse_sentence(source, self.index, self.vocabulary))
                else:
                    found.append(Sentence(Conditions((source,))))
            return [self.abbreviated(sentence) for sentence in found]

    def abbreviated(self, sentence: Sentence) -> Sentence:
        qualifiers = []
        for qualifier in sentence.qualifiers:
            conditions = self._abbreviated(qualifier.conditions)
            if qualifier.role == "where":
                kept = tuple(rel for rel in conditions.relations if not _repeats_definition(rel))
                conditions = replace(conditions, relations=kept)
            qualifiers.append(replace(qualifier, conditions=conditions))
        return Sentence(self._abbreviated(sentence.main), tuple(qualifiers))

    def _abbreviated(self, found: Conditions) -> Conditions:
        if defined := (found.integers | found.reals) & self.defines.keys():
            mark = "integer" if defined & found.integers else "real"
            raise InputError(f"{min(defined)} is an abbreviation; {mark}() marks a parameter")
        return replace(found, relations=tuple(map(self.abbreviate, found.relations)))

    def relations(self, sources: Iterable[str], key: str) -> tuple[Rel, ...]:
        """Relations with nothing round them."""
        with reading(key):
            found = [parse_conditions(source, self.index, self.vocabulary) for source in sources]
            return self._abbreviated(sum(found, Conditions())).relations

    def step_rule(self, source: Source, key: str) -> StepRule:
        word = source.strip().lower() if isinstance(source, str) else None
        if word == "optimal":
            return "optimal"
        return "any" if word == "any" else self.formula(source, key)

    def abbreviate(self, node: Node) -> Node:
        check_size(node)
        # Sizes are checked on shared bodies first, since moving a body in t copies it.
        check_size(rewrite(node, lambda leaf: self.abbreviation(leaf) or leaf))
        self._refuse_bare_abbreviations(node)
        node = rewrite(node, self.moved_abbreviation)
        return rewrite(node, self.declared) if self.let else node

    def declared(self, leaf: Expr) -> Expr:
        """The vector or the map that a name stands for, if `[let]` declares it."""
        known = self.vocabulary
        if not (isinstance(leaf, Sym) and known.is_declared(leaf.name)):
            return leaf
        if self.let and leaf.name in self.let.sums:
            raise InputError(
                f"{leaf.name} is a sum of declared maps; apply it, as in {leaf.name}(x)"
            )
        return VectorName(leaf.name) if leaf.name in known.vectors else MapName(leaf.name)

    def _refuse_moved_draw(self, named: Named, leaf: Expr) -> None:
        entries = self.let.entries if self.let else {}
        stem = named.name.removesuffix(f"_{self.index}")
        for part in outside_means(named) if entries and leaf != Term(stem) else ():
            if isinstance(part, MapName) and entries[part.name].kind == "component":
                raise InputError(
                    f"{named.name} holds a draw of {part.name}, so it has no other index; move it "
                    f'from [define] to recurrence.step, as "{named.name}[{self.index}] = ..."'
                )

    def _refuse_bare_abbreviations(self, node: Expr | Rel) -> None:
        for over in (part for part in walk(node) if isinstance(part, Over)):
            for name in symbols(over.body):
                if name in self.defines and depends_on_index(self.defines[name]):
                    base, own = name.removesuffix(f"_{self.index}"), over.variable.name
                    outer = f"{base}[{self.index}]"
                    if own == self.index:
                        outer = f"{outer} outside, which needs another variable for the {over.name}"
                    raise InputError(
                        f"ambiguous: {name} depends on {self.index}, so inside this {over.name} it "
                        f"can be {base}[{own}] or {outer}; write the one you mean"
                    )

    def abbreviation(self, leaf: Expr) -> Named | None:
        """The abbreviation behind `eta`, or behind `eta[t+1]` when eta is not a sequence."""
        names: tuple[str, ...] = ()
        if isinstance(leaf, Sym):
            names = (leaf.name,)
        elif isinstance(leaf, Term | TermAt) and leaf.name not in self.derived_sequences:
            names = (f"{leaf.name}_{self.index}", leaf.name)
        return next((Named(n, self.defines[n]) for n in names if n in self.defines), None)

    def moved_abbreviation(self, leaf: Expr) -> Expr:
        found = self.abbreviation(leaf)
        if found is None or not isinstance(leaf, Term | TermAt):
            return found or leaf
        self._refuse_moved_draw(found, leaf)
        named: Expr = found
        if leaf != Term(leaf.name) and not depends_on_index(named):
            if isinstance(leaf, TermAt):
                return named  # A schedule may well be constant: eta[k] with eta = 1/sqrt(T).
            raise InputError(f"{leaf.name} is a constant under [define]; rename the sequence")
        if isinstance(leaf, TermAt):
            check_size(moved := at(named, leaf.index))
            return moved
        return at(named, leaf.offset) if leaf.fixed else shift(named, leaf.offset)


def reader_for(table: StudyTable, readings: Readings) -> Reader:
    """A reader that knows the study's index, names and abbreviations."""
    with reading("index"):
        index = canonical_name(table.index)
        if not index.isalpha() or index in (*FUNCTIONS, *KEYWORDS):
            raise InputError('the index is a letter, as in index = "k"')
    if table.let is not None:
        lowered = {"let": _lowered(table.let, r"\d+"), "define": _lowered(table.define, index)}
        table = table.model_copy(update=lowered)
    defines = by_name(table.define, "define", second_forms(table))
    random = by_name(table.problem.random, "problem.random") if table.problem else {}
    reserved = {index, *KEYWORDS, *(DERIVED_NAMES - {"F", "w_star"} if table.problem else ())}
    for key, names, taken in (("define", defines, {*random}), ("problem.random", random, set())):
        if clashes := {name for name in names if name in reserved | taken or "(" in name}:
            name = min(clashes)
            message = f"{name} already has a meaning in this study; choose another name"
            raise InputError(message, key=f"{key}.{name}")
    derived = DERIVED_SEQUENCES if table.problem else frozenset()
    let = None if table.let is None else let_names(by_name(table.let, "let"), defines, index)
    if let:
        defines = {name: body for name, body in defines.items() if name not in let.sums}
    known = survey(table, index, [*defines, *random], readings, let)
    reader = Reader(index, known, derived, asides=[], let=let)
    if let:
        defines = {**optimal_values(let, table, index, known, defines), **defines}
    if table.recurrence:
        initial = reader.knowing(first_terms=True).sentences(
            table.recurrence.initial, "recurrence.initial"
        )
        stated = [relation for sentence in initial for relation in sentence.conjunction.relations]
        same = [r.left for r in stated if r.left == r.right and isinstance(r.left, Term)]
        declared = {known.symbol(f"{term.name}_{term.offset}").name for term in same}
        reader = reader.knowing(first_values=first_values(stated) | (declared & known.vectors))
    hypotheses = [(k, source) for k, source in table.keyed_formulas() if not k.startswith("claim")]
    taken = {*reserved, *derived, *defines, *random, *table.values, *table.grid}
    taken |= {*known.maps, *known.vectors}
    return _defining(reader, defines, reader.definitions(hypotheses, taken))


def _lowered(entries: Mapping[str, Value], script: str) -> dict[str, Value]:
    """A paper with iterates x^k calls its start `x^0`, and its potential `\\Psi^k`."""
    keys = {key: re.sub(rf"\^[{{(]*({script})[)}}]*(?=\$?$)", r"_\1", key) for key in entries}
    return {key if keys[key] in entries else keys[key]: value for key, value in entries.items()}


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
