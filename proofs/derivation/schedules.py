"""A linear method's settings, checked: momentum, batch size and averaging."""

from __future__ import annotations

from dataclasses import dataclass

import sympy

from proofs.derivation.objective import Objective
from proofs.derivation.oracle import is_random
from proofs.derivation.places import blaming
from proofs.errors import InputError
from proofs.formula.tree import (
    ONE,
    ZERO,
    Expr,
    If,
    Index,
    Named,
    Num,
    Op,
    Rel,
    Sym,
    T,
    Term,
    at,
    shift,
    symbols,
    terms,
)
from proofs.laws.conditions import Condition, non_negative, positive
from proofs.study.conjecture import Recurrence
from proofs.study.methods import settings_of
from proofs.study.model import Study
from proofs.symbolic import INDEX, factored, from_sympy, to_sympy

TOTAL = "total"
"""The sequence of summed weights, for weights whose sum has no closed form."""


@dataclass(frozen=True)
class Schedules:
    momentum: Expr
    batch: Expr
    weight: Expr | None
    """The newest iterate's weight in the average."""
    share: Expr | None
    """θ in a' = (1 − θ)a + θw': that weight's share of all so far."""
    totals: Recurrence
    conditions: tuple[Condition, ...]


def schedules_of(study: Study, objective: Objective) -> Schedules:
    given = dict(settings_of(study))
    if given.get("average") == Sym("uniform"):
        given["average"] = ONE
    values, conditions = {}, []
    for key, formula in given.items():
        with blaming(study, f"algorithm.{key}"):
            if terms(formula):
                raise InputError(f"`{key}` is a formula in `{study.index}`: write sequences out")
            values[key] = objective.lowering(objective.facts_about(), formula).formula(formula)
            if is_random(values[key], objective):
                raise InputError(
                    f"`{key}` sees the iterate, so it is random and no recurrence closes: "
                    f"make it a formula in `{study.index}` and the parameters"
                )
            facts = objective.facts_about(values[key])
            for condition in _conditions(key, values[key], study):
                facts.require(condition)
                conditions.append(condition)
            facts.require_defined(values[key])
    momentum, weight = values.get("momentum", ZERO), values.get("average")
    share, totals = _share(weight) if weight else (None, Recurrence())
    newest = weight and shift(weight, 1)
    return Schedules(momentum, values["batch"], newest, share, totals, tuple(conditions))


def _conditions(key: str, value: Expr, study: Study) -> list[Condition]:
    if key == "batch" and not _is_whole(value, study.integers):
        raise InputError(
            "a batch size is a whole number: mark a parameter with `integer(B)` in `assume`, "
            "or round with `ceil`"
        )
    if key == "batch" and value != ONE:
        return [Condition("a batch is not empty", (Rel(">=", value, ONE),))]
    if key == "average" and isinstance(value, Sym) and value.name not in symbols(*study.assume):
        raise InputError(
            f'`average` is "uniform" or a weight such as "{study.index} + 1", not `{value.name}`'
        )
    if key == "average" and value != ONE:
        return [
            non_negative("the weights of an average are not negative", value),
            positive("an average has some weight by step 1", at(value, 0) + at(value, 1)),
        ]
    return []


def _is_whole(formula: Expr, integers: frozenset[str]) -> bool:
    match formula:
        case Num(value):
            return value.denominator == 1
        case Sym(name):
            return name in integers
        case Named(_, body):
            return _is_whole(body, integers)
        case If(_, then, otherwise):
            return _is_whole(then, integers) and _is_whole(otherwise, integers)
        case Op("+" | "*" | "neg" | "abs" | "min" | "max", args):
            return all(_is_whole(arg, integers) for arg in args)
        case Op("^", (base, exponent)):
            natural = exponent == T or (isinstance(exponent, Num) and exponent.value >= 0)
            return natural and _is_whole(base, integers) and _is_whole(exponent, integers)
    return isinstance(formula, Index) or (
        isinstance(formula, Op) and formula.name in ("ceil", "floor")
    )


def _share(weight: Expr) -> tuple[Expr, Recurrence]:
    """weight(t + 1) over weight(0) + ... + weight(t + 1)."""
    polynomial, newest = to_sympy(weight), shift(weight, 1)
    if polynomial.is_polynomial(INDEX):
        k = sympy.Dummy("k", integer=True)
        total = sympy.summation(sympy.expand(polynomial.subs(INDEX, k)), (k, 0, INDEX + 1))
        return from_sympy(factored(to_sympy(newest) / total)), Recurrence()
    totals = Recurrence(
        initial=(Rel("==", Term(TOTAL, 0, fixed=True), at(weight, 0)),),
        step=(Rel("==", Term(TOTAL, 1), Term(TOTAL) + newest),),
        known=(Rel(">=", Term(TOTAL), ZERO),),
    )
    return newest / (Term(TOTAL) + newest), totals
