"""The step size that makes the next error smallest, in a derived or a stated recurrence."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import sympy

from proofs.formula.tree import ZERO, Expr, Named, Rel, Term, terms, walk
from proofs.laws.conditions import SECONDS
from proofs.prover import holds
from proofs.study.conjecture import Conjecture, Recurrence
from proofs.study.model import Study
from proofs.symbolic import Scalar, factored, from_sympy, grouped, to_sympy


@dataclass(frozen=True)
class Vertex:
    """A quadratic in η, written as least + leading·(η − step)². A minimum if leading > 0."""

    step: Expr
    leading: Expr
    least: Expr


def vertex(following: Scalar, eta: Scalar, names: Mapping[str, Expr]) -> Vertex | None:
    """None unless `following` is a quadratic in `eta`."""
    parts = {part: factored(value) for part, value in grouped(following, [eta]).items()}
    a, b, c = (parts.pop(eta**power, sympy.S.Zero) for power in (2, 1, 0))
    if a == 0 or any(parts.values()):
        return None
    c = sympy.Add(*(p * factored(v) for p, v in grouped(c, c.atoms(sympy.Indexed)).items()))
    values = (factored(-b / (2 * a)), a, c - factored(b**2 / (4 * a)))
    return Vertex(*(from_sympy(value, names) for value in values))


def free_sequence(recurrence: Recurrence) -> str | None:
    """The sequence that no step advances or defines, if there is exactly one."""
    advanced = {term.name for term in terms(*recurrence.step) if term.offset and not term.fixed}
    equalities = [r for r in (*recurrence.step, *recurrence.always) if r.op == "=="]
    defined = {relation.left.name for relation in equalities if isinstance(relation.left, Term)}
    free = {term.name for term in terms(*recurrence.step)} - advanced - defined
    return free.pop() if len(free) == 1 else None


def stated_optimum(study: Study, recurrence: Recurrence) -> Vertex | None:
    """The minimum over the free sequence, for one step `Y[t+1] <= ` or `== ` a convex quadratic."""
    name = free_sequence(recurrence)
    if name is None or len(recurrence.step) != 1:
        return None
    step = recurrence.step[0].ascending()
    if not isinstance(step.left, Term) or step.left in terms(step.right) or not step.left.offset:
        return None
    free = Term(name)
    opaque = (node for node in walk(step.right) if isinstance(node, Named))
    if any(free in terms(node) for node in opaque):
        found = vertex(to_sympy(step.right), to_sympy(free), {})
    else:
        names = {node.name: node for node in walk(step.right) if isinstance(node, Named)}
        found = vertex(to_sympy(step.right, keep_names=True), to_sympy(free), names)
    if found is None:
        return None
    convex = (Rel(">", found.leading, ZERO),)
    run = recurrence if terms(found.leading) else Recurrence(recurrence.start)
    conjecture = Conjecture("minimum", convex, (), study.assume, study.integers, run)
    return found if holds(conjecture, seconds=SECONDS) else None
