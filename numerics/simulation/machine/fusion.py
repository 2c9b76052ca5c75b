"""Formulas rewritten into the forms that the machine computes fastest or most accurately."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from functools import cache, partial

from numerics.simulation.machine.cells import Cell, is_constant, is_vector, squared_norm
from numerics.simulation.machine.instructions import Do
from proofs.formula.tree import ONE, ZERO, Expr, If, Num, Op, Rel, call, fold, lift

FUSED = {
    "<": Do.LESS,
    "<=": Do.AT_MOST,
    "==": Do.EQUAL,
    "multiply_add": Do.MULTIPLY_ADD,
    "dot": Do.DOT,
}
"""What `fused` writes besides the instructions of every program."""


@dataclass(frozen=True)
class FixedNumber(Expr):
    """A formula of numbers, as a leaf, so that it is rounded only once."""

    formula: Expr


def fused(formula: Expr | Rel) -> Expr:
    """The same value, with only cells and constants as leaves."""

    @cache
    def rewritten(node: Expr | Rel) -> Expr:
        match node:
            case Cell():
                return node
            case Rel():
                node = node.ascending()
                return apply(node.op, node.left, node.right)
            case _ if is_constant(node):
                return FixedNumber(node)
            case If(condition, then, otherwise):
                return apply("if", condition, then, otherwise)
            case Op("+", (c, Op("neg", (Op("*", (a, b)),)))) if is_vector(b) and not is_vector(a):
                return rewritten(c + _scaled(-a, b))
            case Op("+", (a, Op("neg", (b,)))):
                return apply("-", a, b)
            case Op("+", (c, Op("*", (a, b))) | (Op("*", (a, b)), c)) if is_vector(a * b):
                return apply("multiply_add", a, b, c)
            case Op(name, args):
                simpler = _simpler(node)
                return apply(name, *args) if simpler is None else rewritten(simpler)
        raise TypeError(f"not a formula of cells: {node!r}")

    def apply(name: str, *args: Expr | Rel) -> Expr:
        return Op(name, tuple(map(rewritten, args)))

    return rewritten(formula)


def _simpler(op: Op) -> Expr | None:
    """The same value in cheaper operations, if there are any."""
    match op.name, op.args:
        case name, args if len(args) > 2:
            return fold(partial(call, name), args)
        case "dot", (u, v) if not (is_vector(u) and is_vector(v)):
            # One side is the zero vector, written as the number 0.
            return ZERO
        case "norm", (v,):
            return call("sqrt", squared_norm(v))
        case "*", (Num(q), a) | (a, Num(q)) if 1 < q.denominator < 2**53 and not is_vector(a):
            # One rounding keeps ties such as 0.1*t == 0.3 at t = 3.
            return q.numerator * a / q.denominator
        case "^", (a, Num(q)) if q == Fraction(1, 2):
            return call("sqrt", a)
        case "^", (Op("norm", (v,)), Num(q)) if q % 2 == 0:
            return squared_norm(v) ** (q / 2)
        case "^", (a, Num(q)) if q in (1, 2, 3, 4):
            return a if q == 1 else a ** lift(q - 1) * a
        case "^", (a, Op("neg", (Num(q),))):
            return ONE / a**q
    return None


def _scaled(scalar: Expr, vector: Expr) -> Expr:
    """The product, with the scalar factors gathered so that the vector is multiplied once."""
    match vector:
        case Op("*", (a, b)) if not is_vector(a):
            return _scaled(scalar * a, b)
    return scalar * vector
