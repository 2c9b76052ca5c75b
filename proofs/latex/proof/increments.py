"""An induction that only adds one step's inequality to the hypothesis is a telescoping sum."""

from __future__ import annotations

from proofs.certificate.proof import Fact
from proofs.formula.constants import joined, negated, summands
from proofs.formula.tree import Expr, Rel, Term, sequence_names, substitute, terms
from proofs.latex.proof.condensed import ByMeaning
from proofs.latex.proof.forms import Factoring
from proofs.latex.proof.plan import Aim, Passage, Plan

Signed = tuple[str, Expr]
_OPPOSITE = {"+": "-", "-": "+"}


def increments(passage: Passage, now: Rel, later: Rel, result: Fact) -> Aim | None:
    """How much each side grows in one step, if that comparison holds without the hypothesis."""
    steps: dict[Expr, Expr] = {
        fact.claim.left: passage.restorer.formula(fact.claim.right)
        for fact in passage.dependencies.cone(result)
        if isinstance(fact.rule, ByMeaning) and _is_step_of_a_sum(fact.claim)
    }
    parts = [part for relation in (now, later) for part in _signed(relation)]
    changes = [substitute(part, steps) for _, part in parts]
    if (
        now.op == "<"
        or not steps.keys() & terms(later)
        or not all(map(passage.ring.covers, changes))
    ):
        return None
    if len(_signed(now)) != len(_signed(later)):
        return None
    growth = [
        entry
        for pair in zip(_signed(now), _signed(later), strict=True)
        for entry in _growth(passage, *pair, steps)
    ]
    left, right = (joined("+", [part for sign, part in growth if sign == side]) for side in "+-")
    if {term.name for term in terms(*steps)} & set(sequence_names(left, right)):
        return None
    aim = Aim(Rel(now.op, left, right), result, inductive=False)
    return aim if Plan(passage, aim).is_complete else None


def _is_step_of_a_sum(claim: Rel) -> bool:
    if not (isinstance(later := claim.left, Term) and later.offset and not later.fixed):
        return False
    return ("+", Term(later.name, later.offset - 1)) in summands(claim.right)


def _signed(relation: Rel) -> list[Signed]:
    """The terms of the smaller side less the larger."""
    larger = [(_OPPOSITE[sign], part) for sign, part in summands(relation.right)]
    return [*summands(relation.left), *larger]


def _growth(passage: Passage, now: Signed, later: Signed, steps: dict[Expr, Expr]) -> list[Signed]:
    """A running sum grows by its summand, and a constant not at all. A potential stays as it is."""
    (sign, before), (_, after) = now, later
    if after != before and terms(after) and not steps.keys() & terms(after):
        return [(sign, after), (_OPPOSITE[sign], before)]
    if (value := passage.ring.value(substitute(after - before, steps))).is_zero:
        return []
    factoring = Factoring(passage.ring, passage.restorer.formula, lambda _: False)
    growth = factoring.product(value)
    if steps.keys() & terms(after):
        # As the study writes it, w[t]·g[t], if the term is a multiple of the sum.
        added = {
            x: joined("+", [t if s == "+" else -t for s, t in summands(step)[1:]])
            for x, step in steps.items()
        }
        plain = substitute(after, added)
        if passage.ring.covers(plain) and passage.ring.value(plain) == value:
            growth = plain
    positive = negated(growth)
    return [(sign, growth) if positive is None else (_OPPOSITE[sign], positive)]
