"""Definite integrals in X, through antiderivatives that are proved continuous on the interval.

The antiderivatives come from a short table: a general search can run for ever, and this cannot.
"""

from __future__ import annotations

from collections.abc import Iterator

import sympy

from proofs.errors import InputError
from proofs.formula.text import text
from proofs.formula.tree import ZERO, Expr, Rel, Sym, symbols
from proofs.laws.conditions import Facts, fresh, may_be_undefined
from proofs.laws.law import Piece, X, shown
from proofs.symbolic import Scalar, factored, from_sympy, grouped, symbol, to_sympy

End = Expr | None
"""An end of an interval. None is infinite."""
_U: Scalar = sympy.Dummy("u", positive=True)


class NotFinite(InputError):
    """An integral is +∞."""


def integral(function: Scalar, low: End, high: End, facts: Facts) -> Scalar:
    return sum(
        _smooth_integral(*piece, facts) for piece in smooth_pieces(function, low, high, facts)
    )


def bound_variable(facts: Facts, *formulas: End, own: str = "") -> Sym:
    """A name for X that no parameter has. In the first formula, `own` already means X."""
    inner, *outer = (symbols(formula or ZERO) for formula in formulas)
    taken = {*symbols(*facts.assume), *facts.integers, *(set(inner) - {own})}.union(*outer)
    return Sym(fresh("x", taken))


def smooth_pieces(
    function: Scalar, low: End, high: End, facts: Facts
) -> Iterator[tuple[Scalar, End, End]]:
    """Cut an interval at the kinks and jumps that `abs`, `min`, `max` and `if` make."""
    kinks = (sympy.Abs, sympy.Min, sympy.Max)
    cased = function.replace(
        lambda part: isinstance(part, kinks) and part.has(X),
        lambda part: part.rewrite(sympy.Piecewise),
    )
    tests = [test for test in cased.atoms(sympy.Rel) if test.has(X)]
    if not tests:
        yield cased, low, high
        return
    test = next(sympy.ordered(tests))
    gap = sympy.expand(test.lhs - test.rhs)
    slope = gap.diff(X)
    if slope.has(X) or slope == 0:
        raise InputError(f"cannot integrate `{shown(function)}`: its cases must be linear in x")
    cut = from_sympy(factored(-gap.subs(X, 0) / slope))
    rising = _sign(from_sympy(slope), facts)
    for side, start, end in _sides(cut, low, high, facts):
        truth = test.func(side * rising, 0)
        yield from smooth_pieces(cased.xreplace({test: truth}), start, end, facts)


def _sides(cut: Expr, low: End, high: End, facts: Facts) -> list[tuple[int, End, End]]:
    """The parts of an interval to the left (−1) and to the right (+1) of a point."""
    if low and facts.imply(Rel("<=", cut, low)):
        return [(1, low, high)]
    if high and facts.imply(Rel("<=", high, cut)):
        return [(-1, low, high)]
    inside = Piece(low, high).range_of(cut)
    if facts.imply(*(Rel("<=", relation.left, relation.right) for relation in inside)):
        return [(-1, low, cut), (1, cut, high)]
    raise InputError(f"say in `assume` where `{text(cut)}` lies, relative to the ends of the law")


def _sign(formula: Expr, facts: Facts) -> int:
    if facts.imply(Rel(">", formula, ZERO)):
        return 1
    if facts.imply(Rel("<", formula, ZERO)):
        return -1
    raise InputError(f"an integral depends on the sign of `{text(formula)}`: state it in `assume`")


def _smooth_integral(function: Scalar, low: End, high: End, facts: Facts) -> Scalar:
    ends = (to_sympy(low) if low else -sympy.oo, to_sympy(high) if high else sympy.oo)
    if function.is_polynomial(X) and low and high:
        primitive = sympy.Poly(function, X).integrate().as_expr()
        return primitive.subs(X, ends[1]) - primitive.subs(X, ends[0])
    primitive = _continuous_antiderivative(function, low, high, facts)
    value = _limit(primitive, ends[1], "-", facts) - _limit(primitive, ends[0], "+", facts)
    if value.has(sympy.oo, -sympy.oo, sympy.zoo, sympy.nan):
        error = NotFinite if value == sympy.oo else InputError
        raise error(f"the integral of `{shown(function)}` is not finite: change the law")
    return value


def _continuous_antiderivative(function: Scalar, low: End, high: End, facts: Facts) -> Scalar:
    """A function that has this derivative and is defined, so continuous, between the ends."""
    refusal = InputError(
        f"`{shown(function)}` has no known antiderivative that is defined throughout the law's "
        "range: use a polynomial or a named law, or strengthen `assume`"
    )
    primitive = antiderivative(function)
    if primitive is None:
        raise refusal
    x = bound_variable(facts, from_sympy(function.xreplace({X: sympy.Dummy("_")})), low, high)
    inside = Piece(low, high).range_of(x)
    # log(u) and log(−u) have the same derivative: try each.
    for candidate in (primitive, primitive.replace(sympy.log, lambda u: sympy.log(-u))):
        try:
            formula = from_sympy(candidate.xreplace({X: symbol(x.name)}))
        except InputError:
            continue
        if not may_be_undefined(formula) or facts.imply(Rel("==", formula, formula), when=inside):
            return candidate
    raise refusal


def _limit(primitive: Scalar, end: Scalar, side: str, facts: Facts) -> Scalar:
    signed = {
        name: sympy.Dummy(name.name, positive=True)
        for name in (primitive.free_symbols | end.free_symbols) - {X}
        if facts.imply(Rel(">", from_sympy(name), ZERO))
    }
    point = end.xreplace(signed)
    try:
        value = sympy.limit(primitive.xreplace(signed), X, point, side)
    except NotImplementedError:
        value = None
    if value is None or value.has(sympy.Limit):
        raise InputError(f"cannot find the limit of `{shown(primitive)}` at an end of the law")
    value = value.xreplace({dummy: name for name, dummy in signed.items()})
    if not value.has(sympy.oo, -sympy.oo, sympy.zoo, sympy.nan):
        facts.require_defined(from_sympy(value))
    return value


def antiderivative(function: Scalar) -> Scalar:
    """An antiderivative, or None if the function is not in the table."""
    if function.is_rational_function(X):
        function = sympy.apart(function, X)
    groups = grouped(sympy.expand_power_exp(function), [X])
    primitives = [(_of_product(part), outer) for part, outer in groups.items()]
    if any(primitive is None for primitive, _ in primitives):
        return None
    return sympy.Add(*(outer * primitive for primitive, outer in primitives))


def _of_product(product: Scalar) -> Scalar:
    if product.is_polynomial(X):
        return sympy.Poly(product, X).integrate().as_expr()
    exponentials = [item for item in product.atoms(sympy.exp) if item.has(X)]
    if exponentials:
        growth = sympy.Mul(*exponentials)
        return _times_exponential(sympy.powsimp(product / growth), growth)
    bases = {item.args[0] for item in product.atoms(sympy.log, sympy.Pow) if _is_kernel(item)}
    if len(bases) != 1 or (slope := (u := bases.pop()).diff(X)).has(X):
        return None
    in_u = product.xreplace({u: _U}).subs(X, (_U - u.subs(X, 0)) / slope)
    groups = grouped(in_u, [_U])
    primitives = [(_power_times_log(part), outer) for part, outer in groups.items()]
    if any(primitive is None for primitive, _ in primitives):
        return None
    return sympy.Add(*(outer * primitive for primitive, outer in primitives)).subs(_U, u) / slope


def _is_kernel(item: Scalar) -> bool:
    """A logarithm, or a power that is not a natural one, of something in X."""
    natural = item.is_Pow and item.exp.is_Integer and item.exp > 0
    return bool(item.args[0].has(X)) and not natural


def _times_exponential(polynomial: Scalar, growth: Scalar) -> Scalar:
    """∫ p·eʳˣ = eʳˣ(p/r − p′/r² + p″/r³ − ...)."""
    rate = factored(growth.diff(X) / growth)
    if rate.has(X) or not polynomial.is_polynomial(X):
        return None
    orders = range(sympy.degree(polynomial, X) + 1)
    return growth * sympy.Add(
        *((-1) ** k * polynomial.diff(X, k) / rate ** (k + 1) for k in orders)
    )


def _power_times_log(product: Scalar) -> Scalar:
    """∫ uᵖ·log(u)ᵏ, by parts."""
    log = sympy.log(_U)
    power, k = product.as_coeff_exponent(log)
    p = factored(_U * power.diff(_U) / power)
    if p.has(_U) or not (k.is_Integer and k >= 0):
        return None
    if p == -1:
        return log ** (k + 1) / (k + 1)
    rest = k * _power_times_log(power * log ** (k - 1)) if k else 0
    return (_U ** (p + 1) * log**k - rest) / (p + 1)
