"""What can be derived from a recurrence that a study states directly: its best step size."""

from __future__ import annotations

from proofs.derivation.optimal import Vertex, vertex
from proofs.formula.tree import ZERO, Named, Rel, Term, terms, walk
from proofs.laws.conditions import SECONDS
from proofs.prover import holds
from proofs.study.conjecture import Conjecture, Recurrence
from proofs.study.model import Study
from proofs.symbolic import to_sympy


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
