"""`a^e` with an exponent that is not a whole number as written."""

from __future__ import annotations

from fractions import Fraction

from proofs.certificate.proof import Fact
from proofs.formula.ratio import INDEX, Poly, Ratio, constant_of
from proofs.formula.tree import ONE, ZERO, Expr, Op, Rel, Term, depends_on_index, lift
from proofs.prover.algebra.context import Context
from proofs.prover.algebra.functions import root
from proofs.prover.facts.known import lemma


def rewrite(context: Context, atom: Op) -> bool:
    a, e = atom.args
    base, exponent = context.ratio(a), context.ratio(e)
    if base.constant == 1:
        return context.use("pow_of_one", Rel("==", atom, ONE), Rel("==", a, ONE), solve_for=atom)
    if _vanishes(context, atom):
        return True
    if exponent.constant is not None:
        return _with_rational_exponent(context, atom, exponent.constant)
    negative = context.allows(-exponent.top * exponent.bottom) and not context.allows(
        exponent.top * exponent.bottom
    )
    if negative and _split(context, atom, ZERO, e, context.ring.quotient(-exponent)):
        return True
    if _is_of_a_power(context, atom, base) and (law := _law(context, atom)):
        context.learn(law, solve_for=atom)
        return True
    for other in context.atoms:
        if other.name == "^" and other != atom and context.ratio(other.args[0]) == base:
            b, f = other.args
            if context.ratio(f) == exponent:
                return _same(context, atom, b, f)
            if (parts := summands(context, e, f)) and _split(context, atom, *parts):
                return True
    return _without_whole_part(context, atom, exponent)


def _without_whole_part(context: Context, atom: Op, exponent: Ratio) -> bool:
    """a^(1 + p) is a·a^p, which shows the factor that it shares with a."""
    (a, e), ring = atom.args, context.ring
    if context.is_integer(e) or depends_on_index(e) or not exponent.bottom.is_one():
        return False
    whole = constant_of(exponent.top.subs(dict.fromkeys(ring.variables(exponent.top), 0)))
    if not whole and isinstance(a, Term):
        whole = Fraction(1)
    rest = exponent.top - ring.constant(whole)
    plain = whole.denominator == 1 and whole > 0 and context.allows(rest)
    return plain and _split(context, atom, e, ring.formula(rest), lift(whole))


def _is_of_a_power(context: Context, atom: Op, base: Ratio) -> bool:
    """Whether it is a real power of a product in which another real power is a factor."""
    ring = context.ring
    factors = [ring.meanings[x] for x in ring.variables((base.top * base.bottom).term_content())]
    return not context.is_integer(atom.args[1]) and any(
        isinstance(factor, Op) and factor.name == "^" and not root.order(context, factor)
        for factor in factors
    )


def _vanishes(context: Context, atom: Op) -> bool:
    a, e = atom.args
    premises = Rel("==", a, ZERO), Rel("<", ZERO, e)
    return context.use("pow_of_zero", Rel("==", atom, ZERO), *premises, solve_for=atom)


def _same(context: Context, atom: Op, b: Expr, f: Expr) -> bool:
    a, e = atom.args
    premises = Rel("==", a, b), Rel("==", e, f)
    return context.use("pow_equal", Rel("==", atom, b**f), *premises, solve_for=atom)


def _with_rational_exponent(context: Context, atom: Op, exponent: Fraction) -> bool:
    a, e = atom.args
    if exponent.denominator == 1:
        return _same(context, atom, a, lift(exponent))
    if exponent < 0:
        return _split(context, atom, ZERO, e, lift(-exponent))
    if exponent.numerator == 1:
        return root.rewrite(context, atom)
    unit, n = lift(Fraction(1, exponent.denominator)), lift(exponent.numerator)
    premises = Rel("<=", ZERO, a), Rel("<=", ZERO, unit), Rel("==", e, n * unit)
    return context.use("pow_multiple", Rel("==", atom, (a**unit) ** n), *premises, solve_for=atom)


def summands(context: Context, new: Expr, old: Expr) -> tuple[Expr, Expr, Expr] | None:
    """(total, first, second) with total = first + second, relating a new exponent to an old one."""
    ring, value, earlier = context.ring, context.ratio(new), context.ratio(old)

    def moves(ratio: Ratio) -> bool:
        return any(ring.ranks[x][0] >= INDEX for x in ring.variables(ratio.top * ratio.bottom))

    if value == -earlier:
        return ZERO, old, new
    if value.constant is None and (value + earlier).constant == 1 and not moves(value):
        return ONE, old, new
    rest = value - earlier
    multiple = None if earlier.top.is_zero() else (value / earlier).constant
    whole = rest.constant is not None and rest.constant.denominator == 1
    if (
        multiple in (2, 3, 4)
        or (whole and value.constant is None)
        or (moves(earlier) and not moves(rest))
    ):
        return new, old, ring.quotient(rest)
    return None


def _split(context: Context, atom: Op, total: Expr, first: Expr, second: Expr) -> bool:
    a = atom.args[0]
    claim, parts = Rel("==", a**total, a**first * a**second), Rel("==", total, first + second)
    if context.glance(positive := Rel("<", ZERO, a)):
        return context.use("pow_sum", claim, positive, parts, solve_for=atom)
    signs = Rel("<=", ZERO, first), Rel("<=", ZERO, second)
    if context.is_integer(first) and context.is_integer(second):
        return context.use("pow_sum_integer", claim, *signs, parts, solve_for=atom)
    return context.use("pow_sum_nonneg", claim, Rel("<=", ZERO, a), *signs, parts, solve_for=atom)


def define(context: Context, atom: Op) -> None:
    if root.order(context, atom):
        root.define(context, atom)
    else:
        _sign(context, atom)


def revisit(context: Context, atom: Op) -> None:
    """A new case may have fixed the base or the exponent, or made the base positive."""
    if root.order(context, atom) or any(
        s.variable == context.ring.variable(atom) for s in context.solved
    ):
        return
    base, exponent = (context.ratio(arg).constant for arg in atom.args)
    if base in (0, 1) or (exponent is not None and exponent.denominator == 1):
        rewrite(context, atom)
    elif context.is_integer(atom.args[1]) or context.prove(context.ring.poly(atom), 0, True):
        _sign(context, atom)
    else:
        bound(context, atom)


def _sign(context: Context, atom: Op) -> None:
    a, e = atom.args
    if not context.use("pow_positive", Rel("<", ZERO, atom), Rel("<", ZERO, a)):
        context.use("pow_sign", Rel("<=", ZERO, atom), Rel("<=", ZERO, a), Rel("<=", ZERO, e))


def bound(context: Context, atom: Op) -> None:
    if root.order(context, atom):
        root.bound(context, atom)
        return
    a, e = atom.args
    _sign(context, atom)
    base_sign, exponent_sign = Rel("<=", ZERO, a), Rel("<=", ZERO, e)
    _compare_with_one(context, atom)
    if context.is_integer(e):
        context.use("pow_bernoulli", Rel("<=", 1 + e * (a - 1), atom), base_sign, exponent_sign)
        _compare_with_first_value(context, atom)
    elif not depends_on_index(e):
        _compare(context, ONE, a, e)
        _compare_inverses(context, a, ONE, e)
        _pass_signs_on(context, atom)
    for other in context.atoms[: context.atoms.index(atom)]:
        if other.name == "^" and context.ratio(other.args[1]) == context.ratio(e):
            _compare(context, a, other.args[0], e)
            _compare(context, other.args[0], a, e)


def _pass_signs_on(context: Context, atom: Op) -> None:
    """0 < y ≤ a·(1 − a^e) bounds the power, though y would hide that from the search."""
    ring, x = context.ring, context.ring.variable(atom)
    for known in list(context.knowns):
        y = ring.variables(known.poly)[0]
        if y != x and known.poly.degrees()[x] and known.poly.degrees()[y] == 1:
            rest = ring.coefficients(known.poly, y)[0]
            if rest.degrees()[x] > 0 and ring.is_product(rest):
                part = rest - known.poly
                if sign := context.prove(part, 0, strict=True) or context.prove(part, 0):
                    context.add((known + sign).gives(ring, rest))


def _compare_with_one(context: Context, power: Op) -> None:
    a, e = power.args
    signs = Rel("<=", ZERO, a), Rel("<=", a, ONE), Rel("<=", ZERO, e)
    context.use("pow_at_most_one", Rel("<=", power, ONE), *signs)
    context.use("pow_at_least_one", Rel("<=", ONE, power), Rel("<=", ONE, a), signs[2])


def _compare_with_first_value(context: Context, atom: Op) -> None:
    """For e ≥ m, a^e is a^m times a power on the same side of 1 as a."""
    a, e = atom.args
    least = context.cloud.values(e).min(initial=100)
    if not 1 <= least < 100:
        return
    m = lift(int(least))
    inner, rest = context.branch(), Op("^", (a, e - m))
    inner.domains[rest] = ()
    claim, signs = Rel("==", atom, rest * a**m), [Rel("<=", ZERO, part) for part in (e - m, m)]
    if inner.use("pow_sum_integer", claim, *signs, Rel("==", e, (e - m) + m), solve_for=atom):
        _compare_with_one(inner, rest)
        if fact := inner.show(Rel("<=", atom, a**m)) or inner.show(Rel("<=", a**m, atom)):
            context.learn(fact)


def _compare(context: Context, a: Expr, b: Expr, e: Expr) -> None:
    signs = Rel("<=", ZERO, a), Rel("<=", a, b), Rel("<=", ZERO, e)
    context.use("pow_monotone", Rel("<=", a**e, b**e), *signs)
    positive, tangent = (Rel("<", ZERO, a), Rel("<", ZERO, b)), a**e * (1 + e * (b - a) / a)
    context.use("pow_concave", Rel("<=", b**e, tangent), *positive, signs[2], Rel("<=", e, ONE))
    context.use("pow_convex", Rel("<=", tangent, b**e), *positive, Rel("<=", ONE, e))
    if not context.is_integer(e):
        _compare_inverses(context, a, b, e)


def _compare_inverses(context: Context, a: Expr, b: Expr, e: Expr) -> None:
    """b^(−e) lies above its tangent at a."""
    premises = Rel("<", ZERO, a), Rel("<", ZERO, b), Rel("<=", ZERO, e)
    context.use("pow_reciprocal", Rel("<=", b**e * (1 - e * (b - a) / a), a**e), *premises)


def distribute(context: Context, base: Expr, e: Expr) -> None:
    """Learn base^e as the product of the powers of the base's factors, where e ≥ 0."""
    atom, domain = Op("^", (base, e)), list[Fact]()
    for part in atom.args:
        context.translate(part, domain)
    if atom in context.domains or not (law := _law(context, atom)):
        context.translate(atom, [])
        return
    context.domains[atom] = (*domain, *context.in_domain(atom))
    context.learn(law, solve_for=atom)


def _law(context: Context, atom: Op) -> Fact | None:
    """The law of exponents that takes the base apart, if its parts have plain signs."""
    (base, e), ring = atom.args, context.ring
    if isinstance(base, Op) and base.name == "^":
        a, f = base.args
        g = ring.quotient(context.ratio(f * e))
        return _instance(context, "pow_power_nonneg", atom, a**g, (a, f, e), Rel("==", g, f * e))
    value = context.translate(base, [])
    if not value.bottom.is_one():
        sign = 1 if context.allows(value.bottom) else -1
        whole, b, c = ring.formula(sign * value.top), base, ring.formula(sign * value.bottom)
    elif len(factors := _factors(context, value.top)) > 1:
        whole, b, c = base, factors[0], Op("*", tuple(factors[1:])) if factors[2:] else factors[1]
    else:
        return None
    split = Rel("==", whole, b * c)
    law = _instance(context, "pow_product_nonneg", whole**e, b**e * c**e, (b, c, e), split)
    for part in (whole, b, c) if law else ():
        if part != base:
            distribute(context, part, e)
    return law


def _instance(
    context: Context, name: str, left: Expr, right: Expr, signed: tuple[Expr, ...], equation: Rel
) -> Fact | None:
    premises = [*(Rel("<=", ZERO, part) for part in signed), equation]
    facts = list(filter(None, map(context.glance, premises)))
    return lemma(name, Rel("==", left, right), *facts) if len(facts) == len(premises) else None


def _factors(context: Context, poly: Poly) -> list[Expr]:
    """The factors of a polynomial, each with the sign that makes it seem non-negative."""
    content, factors = context.ring.factor(poly)
    found = [] if abs(content) == 1 else [lift(abs(content))]
    for factor, times in factors:
        signed = context.ring.formula(factor if context.allows(factor) else -factor)
        found.append(signed if times == 1 else signed**times)
    return found
