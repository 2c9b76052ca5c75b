"""The Coq term behind one use of the rule `congruence`."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from proofs.certificate.proof import Fact
from proofs.coq.assertions import Assertions
from proofs.coq.formulas import ATOM
from proofs.formula.tree import (
    BoundVariable,
    Expr,
    If,
    Op,
    Over,
    Rel,
    Term,
    TermAt,
    index_of,
)


def congruence(claim: Rel, premises: Iterable[Fact], known: Assertions) -> str:
    """Both sides are one function of the parts that differ, so they are equal if those are."""
    equations: dict[tuple[Expr, Expr], str] = {}
    for premise in premises:
        equation, name = known.claims[premise], known.name(premise)
        equations[equation.right, equation.left] = f"(eq_sym {name})"
        equations[equation.left, equation.right] = name
    holes: dict[tuple[Expr, Expr], Expr] = {}

    def shared(a: Expr, b: Expr) -> Expr:
        if a == b:
            return a
        if (a, b) in equations:
            return holes.setdefault((a, b), BoundVariable(f"u'{len(holes)}"))
        match a, b:
            case Term() | TermAt(), Term() | TermAt():
                return TermAt(a.name, shared(index_of(a), index_of(b)))
            case Op(name, args), Op(_, others):
                return Op(name, tuple(map(shared, args, others)))
            case If(Rel(op, left, right), then, otherwise), If(other):
                condition = Rel(op, shared(left, other.left), shared(right, other.right))
                return If(condition, shared(then, b.then), shared(otherwise, b.otherwise))
            case Over(_, body, _, low, high), Over():
                low, high = shared(low, b.low), shared(high, b.high)
                return replace(a, body=shared(body, b.body), low=low, high=high)
        return a  # A bound variable, which the other side names differently.

    function = known.printer.formula(shared(claim.left, claim.right), ATOM)
    for hole in reversed(holes.values()):
        function = f"(fun {known.printer.formula(hole)} : R => {function})"
    proof = f"(@eq_refl _ {function})"
    for pair in holes:
        proof = f"(same_parts _ _ _ _ {proof} {equations[pair]})"
    return proof
