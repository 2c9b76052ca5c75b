"""A recurrence as explicit steps: which term each relation gives, from which earlier ones, and
from which side. Only the form of the relations is read, never a value."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Literal, TypeAlias

from proofs.formula.equations import solve
from proofs.formula.tree import Expr, Node, Rel, Term, shift, terms

Side: TypeAlias = Literal["<=", ">="]
Leads: TypeAlias = Mapping[str, int]
"""For each sequence X, the k for which X[t+k] is its newest term at t."""


@dataclass(frozen=True)
class ExplicitStep:
    """The relation gives `term`, which at equality is `formula`. None means an implicit step."""

    relation: Rel
    term: Term
    formula: Expr | None


def moving_terms(*nodes: Expr | Rel) -> list[Term]:
    """X[t] and X[t+1], but not X[0]."""
    return [term for term in terms(*nodes) if not term.fixed]


def later_terms(*nodes: Expr | Rel) -> list[Term]:
    """X[t+1] and beyond."""
    return [term for term in moving_terms(*nodes) if term.offset]


def advanced(*nodes: Expr | Rel) -> set[str]:
    """The sequences of which a later term occurs."""
    return {term.name for term in later_terms(*nodes)}


def reach(nodes: Iterable[Expr | Rel]) -> int:
    """How far beyond t the formulas look."""
    return max((term.offset for term in moving_terms(*nodes)), default=0)


def slack(node: Expr | Rel, leads: Leads) -> int:
    """How many steps before t the formula at t can already be read."""
    return min((leads[term.name] - term.offset for term in moving_terms(node)), default=0)


def latest(node: Node, leads: Leads) -> Node:
    """The instance of a formula that the newest terms at t complete."""
    return shift(node, slack(node, leads))


def explicit_steps(steps: Iterable[Rel]) -> tuple[list[ExplicitStep], list[Rel]]:
    """At most one step for each sequence, and the relations that are left as conditions.

    Stored sweeps are recognised by the steps chosen here, and by their order.
    """
    found: dict[str, ExplicitStep] = {}
    conditions = []
    for step in sorted(steps, key=_priority):
        if (term := _given_term(step, found)) is None:
            conditions.append(step)
        else:
            found[term.name] = ExplicitStep(step, term, solve(step, term))
    return list(found.values()), conditions


def bounded_terms(steps: Iterable[Rel]) -> list[tuple[Rel, Term]]:
    """Each step that has a later term, with the one that it bounds. Several may bound the same."""
    found: list[tuple[Rel, Term]] = []
    for step in sorted(filter(later_terms, steps), key=lambda step: len(later_terms(step))):
        taken = [term for _, term in found]
        term = min(later_terms(step), key=lambda x: (x not in (step.left, step.right), x in taken))
        found.append((step, term))
    return found


def bound_on(term: Term, relation: Rel) -> tuple[Side, Expr] | None:
    """The direction and the other side, if the term stands alone on one side of the relation."""
    relation = relation.ascending()
    if term == relation.left:
        return "<=", relation.right
    return (">=", relation.left) if term == relation.right else None


def _priority(step: Rel) -> tuple[int, int]:
    """Steps that advance a sequence come first; then equalities, then bounds from above."""
    rel, later = step.ascending(), later_terms(step)
    alone = rel.left in later or rel.right in later
    from_above = bool(later_terms(rel.left))
    return 0 if alone else 1 if later else 2, 0 if rel.op == "==" else 1 if from_above else 2


def _given_term(step: Rel, taken: Collection[str]) -> Term | None:
    """The term that a step determines: the one alone on its left, or else the latest."""
    if isinstance(step.left, Term) and step.left.offset and step.left.name in taken:
        return None
    newest = {x.name: x for x in sorted(moving_terms(step), key=lambda x: x.offset)}
    sides = (step.left, step.right)
    open_terms = [x for x in newest.values() if x.name not in taken and (x.offset or x in sides)]
    return max(open_terms, key=lambda x: (x.offset > 0, x == step.left, x.offset), default=None)
