"""An obligation whose formulas may hold sums, bound variables and terms at computed indices.

The search sees each of those as one more variable, and a hypothesis is derived only if it is used.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from proofs.budget import Budget, OutOfWork
from proofs.certificate.proof import ByRecall, Fact, Position
from proofs.formula.ratio import written
from proofs.formula.tree import (
    BoundVariable,
    Expr,
    If,
    Node,
    Op,
    Over,
    Rel,
    Sym,
    T,
    Term,
    TermAt,
    split_offset,
    substitute,
)
from proofs.prover.facts.store import UnmetCondition
from proofs.prover.induction.hypotheses import Hypothesis
from proofs.prover.induction.obligation import Obligation, Stuck
from proofs.prover.sums.layout import remade
from proofs.study.running_sums import canonical

Facts = tuple[Fact, ...]


@dataclass(frozen=True)
class Available:
    """A relation that can be had wherever its guards hold."""

    relation: Rel
    derive: Callable[[Facts, Facts], Fact]
    """Takes the facts for the guards, and those that show the relation to be defined."""
    guards: tuple[Rel, ...] = ()

    @staticmethod
    def of(fact: Fact) -> Available:
        return Available(fact.claim, lambda *_: fact)


def follow(
    goals: Sequence[Rel], offers: Sequence[Available], integers: frozenset[str], budget: Budget
) -> list[Fact]:
    """A fact for each goal: the goal, an absurdity, or cases that end so. Raises `Stuck`."""
    names = _StandIns(offers)
    hypotheses = tuple(
        Hypothesis(
            names.hidden(offer.relation),
            ByRecall(number, 0, Position(0)),
            tuple(map(names.hidden, offer.guards)),
        )
        for number, offer in enumerate(offers)
    )
    hidden = tuple(map(names.hidden, goals))
    whole = frozenset([T, *map(Sym, integers), *(x for x in names.meanings if isinstance(x, Sym))])
    try:
        results = Obligation(hypotheses, hidden, whole).prove(budget)
    except Stuck as stuck:
        point = {names.shown(leaf): value for leaf, value in (stuck.point or {}).items()}
        raise Stuck(names.shown(stuck.goal), point, stuck.why) from None
    except (OutOfWork, RecursionError):
        raise Stuck(goals[0], why="effort") from None
    except UnmetCondition as obstacle:
        raise Stuck(names.shown(obstacle.condition), why="domain") from None
    names.originals.update(zip(hidden, goals, strict=True))
    return list(map(names.fact, results))


@dataclass
class _StandIns:
    offers: Sequence[Available]
    meanings: dict[Expr, Expr] = field(default_factory=dict)
    originals: dict[Rel, Rel] = field(default_factory=dict)
    """Sums that differ in the names of their variables share a stand-in, but a goal keeps its."""
    numbers: dict[Expr | None, int] = field(default_factory=dict)
    facts: dict[Fact, Fact] = field(default_factory=dict)

    def hidden(self, relation: Rel) -> Rel:
        return Rel(relation.op, self._hidden(relation.left), self._hidden(relation.right))

    def _hidden(self, expr: Expr) -> Expr:
        name: Expr
        match expr:
            case Op(op, args):
                return Op(op, tuple(map(self._hidden, args)))
            case If(condition, then, otherwise):
                return If(self.hidden(condition), self._hidden(then), self._hidden(otherwise))
            case BoundVariable():
                name = Sym(f"#{expr.name}")
            case TermAt(sequence, index):
                base, offset = split_offset(index)
                name = Term(f"{sequence}#{self._number(base)}", offset, fixed=True)
            case Over():
                name = Term(f"#{self._number(canonical(expr))}")
            case _:
                return expr
        self.meanings.setdefault(name, expr)
        return name

    def _number(self, expr: Expr | None) -> int:
        return self.numbers.setdefault(expr, len(self.numbers))

    def shown(self, node: Node) -> Node:
        return substitute(written(node), self.meanings)

    def fact(self, fact: Fact) -> Fact:
        if fact not in self.facts:
            domain = tuple(map(self.fact, fact.domain))
            if isinstance(fact.rule, ByRecall):
                premises = tuple(map(self.fact, fact.rule.premises))
                derived = self.offers[fact.rule.lemma].derive(premises, domain)
                self.facts[fact] = replace(derived, domain=(*domain, *derived.domain))
            else:
                rule = remade(fact.rule, self.fact, lambda b: tuple(map(self.fact, b)), self.shown)
                claim = self.originals.get(fact.claim) or self.shown(fact.claim)
                self.facts[fact] = Fact(claim, rule, domain)
        return self.facts[fact]
