"""Side conditions inside `norm`, `dot` and `mean`, which would be lost in SymPy's algebra."""

from __future__ import annotations

from itertools import product

from proofs.derivation.sample import Sample
from proofs.derivation.scope import Scope
from proofs.derivation.vectors import gram_conditions
from proofs.formula.tree import ONE, Expr, If, Op, Rel, Sym, children, symbols
from proofs.laws.conditions import Facts, has_side_condition, negation
from proofs.symbolic import from_sympy


def require_defined(
    formula: Expr | Rel, scope: Scope, sample: Sample, facts: Facts, when: tuple[Rel, ...] = ()
) -> None:
    """Check that a scalar or vector is defined, for almost every value of the random variables."""

    def lowered(part: Expr) -> Expr:
        return from_sympy(scope.scalar(part))

    if isinstance(formula, If):
        test = formula.condition
        taken = Rel(test.op, lowered(test.left), lowered(test.right))
        require_defined(test, scope, sample, facts, when)
        require_defined(formula.then, scope, sample, facts, (*when, taken))
        require_defined(formula.otherwise, scope, sample, facts, (*when, negation(taken)))
        return
    for child in children(formula):
        require_defined(child, scope, sample, facts, when)
    if isinstance(formula, Op) and has_side_condition(formula):
        args = (ONE, formula.args[1]) if formula.name == "/" else formula.args
        risk = Op(formula.name, tuple(map(lowered, args)))
        ranges = [
            [piece.range_of(Sym(name)) for piece in sample.scalars[name].support(facts)]
            for name in symbols(risk)
            if name in sample.scalars
        ]
        for case in product(*ranges):
            facts.given(*gram_conditions(risk)).require_defined(risk, sum(case, when))
