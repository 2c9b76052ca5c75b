"""A claimed rate, taken apart: what it bounds, by which measures of the start, and the rest."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from proofs.formula.constants import folded, joined, signed_factors
from proofs.formula.tree import (
    ONE,
    ZERO,
    Expr,
    Op,
    Over,
    Rel,
    Sym,
    T,
    TermAt,
    depends_on_index,
    expand,
    free_variables,
    lift,
    rewrite,
    substitute,
    symbols,
    walk,
    whole_number,
)
from proofs.rates.potentials.coefficients import Combination, combined, linear_parts, simplified
from proofs.rates.potentials.method import MethodState
from proofs.rates.target import claimed_index, moved_to_t


@dataclass(frozen=True)
class IndexSpan:
    """The steps that a minimum, a sum or an average runs over."""

    low: Expr
    high: Expr
    weight: Expr
    """Of the step t."""
    total: Expr
    """What the bound is multiplied by to bound the weighted sum."""


@dataclass(frozen=True)
class ClaimedRate:
    """error <= start + rest, for the last iterate or else over a stretch."""

    method: MethodState
    error: Combination
    start: Combination
    rest: Combination
    """The plain part, under the measure 1, and constants such as a largest gradient."""
    in_mean: bool
    stretch: IndexSpan | None = None

    @property
    def is_length(self) -> bool:
        """A norm that is not squared goes with no other measure."""
        return any(map(is_length, self.error))

    @property
    def point(self) -> Expr | None:
        """The carried point that the error is about."""
        said = set(walk(*self.error))
        return next(iter(sorted(self.method.points, key=lambda p: p not in said)), None)


def targets(method: MethodState) -> Iterator[ClaimedRate]:
    """One for each inequality of the claim. A bound on a norm is also read as one on its square."""
    for written in method.theorem.statement:
        relation = expand(written).ascending()
        in_mean = method.is_random and any(_is(node, "mean") for node in walk(relation))
        left, right = (
            _by_start(method, _outside_means(s)) for s in (relation.left, relation.right)
        )
        readings = [(left, right)]
        if is_length(left):
            squares = (rewrite(folded(side**2), _squared_factors) for side in (left, right))
            readings.insert(0, (next(squares), next(squares)))
        for small, large in readings:
            if target := _target(method, small, large, in_mean):
                yield target


def _is(node: Expr | Rel, name: str) -> bool:
    return isinstance(node, Op) and node.name == name


def is_length(side: Expr) -> bool:
    return _is(side, "norm") or (isinstance(side, Over) and _is(side.body, "norm"))


def _squared_factors(expr: Expr) -> Expr:
    match expr:
        case Op("^", (Over(name, body, variable, low, high), two)) if two == lift(2):
            return expr if name != "min_over" else Over(name, body**2, variable, low, high)
        case Op("^", (Op("*" | "/") as product, two)) if two == lift(2):
            powers = ((folded(factor**2), power) for factor, power in signed_factors(product))
            return joined("*", [factor if power > 0 else 1 / factor for factor, power in powers])
    return expr


def _moves(formula: Expr) -> bool:
    has_place = any(isinstance(node, TermAt | Over) for node in walk(formula))
    return has_place or depends_on_index(formula) or bool(free_variables(formula))


def _outside_means(formula: Expr) -> Expr:
    def rule(expr: Expr) -> Expr:
        return expr.args[0] if isinstance(expr, Op) and _is(expr, "mean") and _moves(expr) else expr

    return rewrite(formula, rule)


def _by_start(method: MethodState, formula: Expr) -> Expr:
    """R, which `assume` makes a bound on a measure of the start, stands for that measure."""
    meanings: dict[Expr, Expr] = {}
    tuned = symbols(*method.setting.formulas)
    for relation in (expand(r).ascending() for r in method.theorem.assume):
        for measure, bound in ((relation.left, relation.right), (relation.right, relation.left)):
            if not method.is_initial(measure) or (relation.op != "==" and bound is relation.left):
                continue
            match bound, measure:
                case Sym(name), _ if name not in tuned:
                    meanings[bound] = measure
                case Op("^", (Sym(name), two)), Op("^", (length, power)) if two == power:
                    meanings |= {} if name in tuned else {Sym(name): length}
    return substitute(formula, meanings)


def _target(method: MethodState, left: Expr, right: Expr, in_mean: bool) -> ClaimedRate | None:
    is_plain = method.setting.is_plain
    stretch = None
    if over := next((n for n in walk(left) if isinstance(n, Over) and not is_plain(n)), None):
        left, stretch = _one_term(method, left, right, over)
    else:
        left, right = _at_any_index(left, right, method.start)
    floors = {floor: ZERO for floor in method.floors.values() if whole_number(floor) is None}
    gap = rewrite(left - right, lambda expr: floors.get(expr, expr))
    if not (parts := linear_parts(gap, lambda atom: not is_plain(atom))):
        return None
    error = {m: c for m, c in parts.items() if _moves(m) and not isinstance(m, Over)}
    if stretch:
        error = {m: c for m, c in error.items() if set(walk(m)) & set(walk(left)) >= {m}}
    bound = combined((-1, {m: c for m, c in parts.items() if not _moves(m) or isinstance(m, Over)}))
    start = {m: c for m, c in bound.items() if method.is_initial(m)}
    rest = {m: c for m, c in bound.items() if m not in start}
    return ClaimedRate(method, error, start, rest, in_mean, stretch) if error else None


def _at_any_index(left: Expr, right: Expr, start: int) -> tuple[Expr, Expr]:
    """A claim about the step T, or the step 100, read at t."""
    index = claimed_index(Rel("<=", left, right), start)
    if isinstance(index, Sym):
        return substitute(left, {index: T}), substitute(right, {index: T})
    return left if index == T else moved_to_t(left, index), right


def _one_term(method: MethodState, left: Expr, right: Expr, over: Over) -> tuple[Expr, IndexSpan]:
    """The left side with the term of step t in place of the aggregate."""
    is_plain = method.setting.is_plain
    term = substitute(over.body, {over.variable: T})
    if over.name != "sum":
        below = (factor for node in walk(right) for factor in _denominators(node))
        sums = [n for n in walk(*below) if isinstance(n, Over) and n.name == "sum" and is_plain(n)]
        weight = substitute(sums[0].body, {sums[0].variable: T}) if sums else ONE
        total = sums[0] if sums else simplified(over.high - over.low + 1)
        return _swapped(left, over, term), IndexSpan(over.low, over.high, weight, total)
    scalars, others = _plain_factors(method, term)
    products = (n for n in walk(left) if isinstance(n, Op) and n.name in ("*", "/"))
    average = next((n for n in products if (over, 1) in signed_factors(n)), over)
    total = simplified(1 / _plain_factors(method, average)[0])
    return _swapped(left, average, others), IndexSpan(over.low, over.high, scalars, total)


def _denominators(node: Expr | Rel) -> tuple[Expr, ...]:
    return node.args[1:] if isinstance(node, Op) and node.name == "/" else ()


def _plain_factors(method: MethodState, product: Expr) -> tuple[Expr, Expr]:
    """A product as its plain factors, and the others."""
    parts: dict[bool, list[Expr]] = {True: [], False: []}
    for factor, power in signed_factors(product):
        parts[method.setting.is_plain(factor)].append(factor if power > 0 else 1 / factor)
    return simplified(joined("*", parts[True])), joined("*", parts[False])


def _swapped(formula: Expr, old: Expr, new: Expr) -> Expr:
    return rewrite(formula, lambda expr: new if expr == old else expr)
