"""`log`: turns products into sums, increases, and lies below its tangents."""

from __future__ import annotations

from collections import Counter
from typing import Any

from flint import fmpq_mat, fmpz

from proofs.formula.ratio import Ratio
from proofs.formula.tree import ONE, ZERO, Expr, Op, Rel, call
from proofs.prover.algebra.context import Context
from proofs.prover.algebra.functions.constants import add_usual_bounds
from proofs.prover.facts.known import lemma

Product = list[tuple[Expr, int]]


def is_power(expr: Expr) -> bool:
    return isinstance(expr, Op) and expr.name in ("^", "exp")


def rewrite(context: Context, atom: Op) -> bool:
    (x,) = atom.args
    match x:
        case Op("exp", (exponent,)):
            return context.use("log_exp", Rel("==", atom, exponent), solve_for=atom)
        case Op("^", (base, exponent)) if context.glance(positive := Rel("<", ZERO, base)):
            claim = Rel("==", atom, exponent * call("log", base))
            return context.use("log_power", claim, positive, solve_for=atom)
        case Op("sqrt", (square,)) if call("log", square) in context.domains:
            premises = Rel("<", ZERO, x), Rel("<", ZERO, x), Rel("==", square, x * x)
            claim = Rel("==", call("log", square), atom + atom)
            return context.use("log_product", claim, *premises, solve_for=atom)
    value = context.ratio(x)
    if value.constant == 1:
        return context.use("log_one", Rel("==", atom, ZERO), Rel("==", x, ONE), solve_for=atom)
    product = _with_powers_apart(context, value) or _by_earlier_arguments(context, value)
    return bool(product) and _expand(context, atom, product, solve_for=atom)


def _with_powers_apart(context: Context, value: Ratio) -> Product:
    ring, product = context.ring, []
    for part, direction in ((value.top, 1), (value.bottom, -1)):
        content = part.term_content()
        for x in ring.variables(content):
            if is_power(ring.meanings[x]):
                times = direction * int(content.degrees()[x])
                product.append((ring.meanings[x], times))
                value = value / Ratio(ring.generators[x], ring.one) ** times
    return [*product, (ring.quotient(value), 1)] if product else []


def _by_earlier_arguments(context: Context, value: Ratio) -> Product:
    """The value as a product of whole powers of what earlier logarithms are taken of."""
    arguments = [atom.args[0] for atom in context.atoms if atom.name == "log"]
    vectors = [_exponents(context, ratio) for ratio in [*map(context.ratio, arguments), value]]
    primes = sorted({prime for vector in vectors for prime in vector})
    if not primes:
        return []
    matrix: Any = fmpq_mat([[vector[prime] for vector in vectors] for prime in primes])
    reduced, rank = matrix.rref()
    product = []
    for row in reduced.tolist()[:rank]:
        pivot = next(column for column, entry in enumerate(row) if entry != 0)
        if pivot == len(arguments) or row[-1].q != 1:
            return []
        if row[-1] != 0:
            product.append((arguments[pivot], int(row[-1].p)))
    return product


def _exponents(context: Context, value: Ratio) -> Counter[str]:
    found: Counter[str] = Counter()
    for part, direction in ((value.top, 1), (value.bottom, -1)):
        content, factors = context.ring.factor(part)
        for factor, times in factors:
            found[str(factor)] += direction * times
        for number, side in ((content.numerator, 1), (content.denominator, -1)):
            for prime, times in fmpz(number or 1).factor(trial_limit=100):
                found[str(prime)] += direction * side * int(times)
    return found


def _expand(context: Context, atom: Op, product: Product, solve_for: Expr) -> bool:
    """Learn that the logarithm of a product is the sum of the logarithms."""
    (x,), factors = atom.args, [base if k == 1 else base**k for base, k in product]
    logarithms = [call("log", factor) for factor in factors]
    if len(factors) == 1:
        claim, same = Rel("==", atom, logarithms[0]), Rel("==", x, factors[0])
        return logarithms[0] != atom and context.use("log_equal", claim, same, solve_for=solve_for)
    first, rest = factors[0], Op("*", tuple(factors[1:])) if len(factors) > 2 else factors[1]
    premises = Rel("<", ZERO, first), Rel("<", ZERO, rest), Rel("==", x, first * rest)
    claim = Rel("==", atom, logarithms[0] + call("log", rest))
    return context.use("log_product", claim, *premises, solve_for=solve_for)


def put_in_place(context: Context, joined: Expr, replaced: Expr) -> None:
    """Make `joined`, the logarithm of a product, the variable in place of `replaced`."""
    if isinstance(joined, Op) and joined not in context.domains:
        product = _by_earlier_arguments(context, context.ratio(joined.args[0]))
        context.domains[joined] = tuple(context.in_domain(joined))
        if product and _expand(context, joined, product, solve_for=replaced):
            context.atoms.append(joined)


def define(context: Context, atom: Op) -> None:
    compare(context, ONE, atom.args[0], sharp=False)


def bound(context: Context, atom: Op) -> None:
    (x,) = atom.args
    add_usual_bounds(context, atom)
    if context.ratio(x).constant is not None:
        return
    earlier = [
        other.args[0] for other in context.atoms[: context.atoms.index(atom)] if other.name == "log"
    ]
    for y in [ONE, *earlier]:
        compare(context, y, x, sharp=True)


def compare(context: Context, a: Expr, b: Expr, sharp: bool) -> None:
    """Bound each of log(a) and log(b) by the other."""
    for x, y in ((a, b), (b, a)):
        log_x, log_y = call("log", x), call("log", y)
        positive, ordered = context.require(Rel("<", ZERO, x)), context.glance(Rel("<=", x, y))
        if ordered:
            context.learn(lemma("log_monotone", Rel("<=", log_x, log_y), positive, ordered))
        tangent = Rel("<=", log_y, log_x + (y - x) / x)
        context.use("log_tangent", tangent, positive.claim, Rel("<", ZERO, y))
        if ordered and sharp:
            midpoint = Rel("<=", log_x + 2 * (y - x) / (y + x), log_y)
            context.learn(lemma("log_midpoint", midpoint, positive, ordered))
            trapezoid = Rel("<=", log_y, log_x + (y / x - x / y) / 2)
            context.learn(lemma("log_trapezoid", trapezoid, positive, ordered))
