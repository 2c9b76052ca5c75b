"""A conjecture as the statement of a Coq theorem."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from proofs.coq.formulas import CoqPrinter, key
from proofs.coq.indices import NATURALS, Indexing
from proofs.coq.names import label
from proofs.formula.tree import (
    Expr,
    Named,
    Rel,
    Sym,
    T,
    Term,
    TermAt,
    children,
    depends_on_index,
    free_variables,
    symbols,
    walk,
)
from proofs.study.conjecture import Conjecture

AT_EVERY_INDEX = ("step", "always", "known")


@dataclass(frozen=True)
class CoqStatement:
    conjecture: Conjecture
    cited: frozenset[str]
    """The labels of the hypotheses that the proof uses."""

    @property
    def hypotheses(self) -> dict[str, Rel]:
        """By label. The user stated all but `known`, so only those are dropped when unused."""
        recurrence = self.conjecture.recurrence
        groups = {"assume": self.conjecture.assume, "initial": recurrence.initial}
        groups |= {source: getattr(recurrence, source) for source in AT_EVERY_INDEX}
        return {
            label(source, number): relation
            for source, group in groups.items()
            for number, relation in enumerate(group)
            if source != "known" or label(source, number) in self.cited
        }

    @property
    def integers(self) -> dict[Expr, str]:
        names = sorted(self.conjecture.integers)
        return {Sym(name): label("whole", number) for number, name in enumerate(names)}

    @property
    def relations(self) -> list[Rel]:
        return [*self.hypotheses.values(), *self.conjecture.when, *self.conjecture.statement]

    @property
    def parameters(self) -> list[Expr]:
        return list(map(Sym, symbols(*self.relations, *self.integers)))

    @property
    def sequences(self) -> list[Expr]:
        found = (part for part in walk(*self.relations) if isinstance(part, Term | TermAt))
        return list(dict.fromkeys(map(key, found)))

    @property
    def has_index(self) -> bool:
        return depends_on_index(*self.conjecture.when, *self.conjecture.statement)

    def lines(self, head: str, names: dict[Expr, str], indexing: Indexing) -> Iterator[str]:
        printer, t = CoqPrinter(names, indexing, natural_powers=indexing == NATURALS), names[T]
        start, every = self.conjecture.recurrence.start, f"forall {t} : {indexing.type},"
        if not indexing.covers_all_from(start):
            every += f" {indexing.at_least(start, t)} ->"
        binders = [
            f" ({' '.join(names[variable] for variable in variables)} : {kind})"
            for variables, kind in (
                (self.parameters, "R"),
                (self.sequences, f"{indexing.type} -> R"),
            )
            if variables
        ]
        yield f"{head}{''.join(binders)} :"
        for named in dict.fromkeys(abbreviations(*self.relations)):
            argument = f" ({t} : {indexing.type})" if depends_on_index(named) else ""
            yield f"  let {names[named]}{argument} := {printer.formula(named.body)} in"
        for parameter in self.integers:
            yield f"  integer {names[parameter]} ->"
        for source, relation in self.hypotheses.items():
            text = printer.relation(relation)
            yield f"  ({every} {text}) ->" if source.startswith(AT_EVERY_INDEX) else f"  {text} ->"
        if self.has_index:
            yield f"  {every}"
        for condition in self.conjecture.when:
            yield f"  {printer.relation(condition)} ->"
        yield "  " + " /\\ ".join(map(printer.relation, self.conjecture.statement)) + "."


def abbreviations(*nodes: Expr | Rel) -> Iterator[Named]:
    """Each after those that it mentions."""
    for node in nodes:
        yield from abbreviations(*children(node))
        if isinstance(node, Named) and not free_variables(node):
            yield node
