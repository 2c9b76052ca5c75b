"""Truncated series as t → ∞, in the scales rate^t · t^power · log(t)^k with symbolic exponents.

SymPy's `series` cannot order t^−p against 1/t, and may not return. Here the region settles each
comparison, and every result carries the scale of what was dropped.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cmp_to_key, reduce
from typing import TypeAlias

import sympy

from proofs.discovery.asymptotics.region import TIME, Region, Unsupported
from proofs.formula.text import text
from proofs.formula.tree import Expr, If, Op, T, depends_on_index, rewrite, substitute, terms
from proofs.symbolic import Scalar

ZERO, ONE = sympy.S.Zero, sympy.S.One


class Imprecise(Unsupported):
    def __init__(self) -> None:
        super().__init__("too many terms cancel")


@dataclass(frozen=True)
class Scale:
    power: Scalar = ZERO
    log: Scalar = ZERO
    rate: Scalar = ONE
    stretch: Scalar = ZERO
    """The logarithm of a factor that outruns every power, such as exp(−√t)."""
    trend: int = 0
    """The sign of `stretch`."""

    def __mul__(self, other: Scale) -> Scale:
        return Scale(self.power + other.power, self.log + other.log, self.rate * other.rate)

    def __pow__(self, exponent: Scalar) -> Scale:
        return Scale(self.power * exponent, self.log * exponent, self.rate**exponent)

    @property
    def value(self) -> Scalar:
        slow = TIME**self.power * sympy.log(TIME) ** self.log
        return self.rate**TIME * sympy.exp(self.stretch) * slow


Monomial: TypeAlias = tuple[Scalar, Scale]
CONSTANT, RECIPROCAL = Scale(), Scale(-ONE)


@dataclass(frozen=True)
class Series:
    terms: tuple[Monomial, ...]
    """Largest first, and no coefficient is zero."""
    error: Scale | None = None

    @property
    def leading(self) -> Monomial:
        if not self.terms:
            raise Imprecise if self.error else Unsupported("a quantity vanishes identically")
        return self.terms[0]

    @property
    def size(self) -> Scale | None:
        """The scale that bounds it. None for zero."""
        return self.terms[0][1] if self.terms else self.error


@dataclass(frozen=True)
class Expander:
    region: Region
    length: int = 4

    def compare(self, a: Scale, b: Scale) -> int:
        sign = self.region.sign
        return (
            (sign(a.rate - b.rate) * sign(a.rate + b.rate) if a.rate != b.rate else 0)
            or a.trend - b.trend
            or sign(a.power - b.power)
            or sign(a.log - b.log)
        )

    def of(self, value: Scalar) -> Series:
        if not value.has(TIME):
            return self._made([(value, CONSTANT)])
        if value == TIME:
            return Series(((ONE, Scale(ONE)),))
        if value.is_Add:
            return self._sum(map(self.of, value.args))
        if value.is_Mul:
            return reduce(self._product, map(self.of, value.args))
        if isinstance(value, sympy.log):
            return self._log(self.of(value.args[0]))
        base, exponent = value.as_base_exp()
        if base == value:
            raise Unsupported(f"{text(self.region.written(value))} has no expansion")
        if not exponent.has(TIME):
            return self._power(self.of(base), exponent)
        if not base.has(TIME) and not (slope := exponent.diff(TIME)).has(TIME):
            return self._made([(base ** exponent.subs(TIME, 0), Scale(rate=base**slope))])
        return self._exp(self._product(self.of(exponent), self._log(self.of(base))))

    def eventually(self, expr: Expr) -> Scalar:
        """The formula with the branches that it takes for large t, where terms are small."""

        def sign(gap: Expr) -> int:
            guessed = substitute(gap, {x: 1 / T for x in terms(gap) if not x.fixed})
            series = self.of(self.region.scalar(guessed))
            return self.region.sign(series.leading[0], generic=True) if series.size else 0

        def branch(node: Expr) -> Expr:
            if not isinstance(node, Op | If) or not depends_on_index(node):
                return node
            match node:
                case Op("min" | "max" as name, args):
                    wanted = 1 if name == "max" else -1
                    return reduce(lambda a, b: b if sign(b - a) == wanted else a, args)
                case Op("abs", (inner,)):
                    return inner if sign(inner) >= 0 else -inner
                case Op("floor" | "ceil"):
                    raise Unsupported(f"{text(node)} has no expansion")
                case If(condition, then, otherwise):
                    rising = condition.ascending()
                    taken = {"<": (1,), "<=": (0, 1), "==": (0,)}[rising.op]
                    return then if sign(rising.right - rising.left) in taken else otherwise
            return node

        return self.region.scalar(rewrite(expr, branch))

    def _made(self, monomials: Iterable[Monomial], *errors: Scale | None) -> Series:
        order = cmp_to_key(self.compare)
        error = max(filter(None, errors), key=order, default=None)
        pending: list[Monomial] = list(monomials)
        kept: list[Monomial] = []
        # By selection: a full sort would ask about, and split on, terms that are dropped anyway.
        while pending:
            scale = max((scale for _, scale in pending), key=order)
            if error and self.compare(scale, error) <= 0:
                break
            same = [self.compare(other, scale) == 0 for _, other in pending]
            total = sympy.Add(
                *(c for (c, _), is_same in zip(pending, same, strict=True) if is_same)
            )
            pending = [term for term, is_same in zip(pending, same, strict=True) if not is_same]
            if not self.region.is_zero(total):
                if len(kept) == self.length:
                    return Series(tuple(kept), scale)
                kept.append((total, scale))
        return Series(tuple(kept), error)

    def _sum(self, summands: Iterable[Series]) -> Series:
        parts = list(summands)
        return self._made((term for s in parts for term in s.terms), *(s.error for s in parts))

    def _product(self, a: Series, b: Series) -> Series:
        errors = [x.error * y.size for x, y in ((a, b), (b, a)) if x.error and y.size]
        return self._made(((c * d, r * s) for c, r in a.terms for d, s in b.terms), *errors)

    def _taylor(self, small: Series, coefficient: Callable[[int], Scalar]) -> Series:
        power, parts = self.of(ONE), []
        for k in range(self.length + 1):
            parts.append(self._product(self.of(coefficient(k)), power))
            power = self._product(power, small)
        return self._sum([*parts, Series((), power.size)])

    def _relative(self, series: Series) -> Series:
        """ε, where the series is its leading term times 1 + ε."""
        coefficient, scale = series.leading
        rest = Series(series.terms[1:], series.error)
        return self._product(rest, Series(((1 / coefficient, scale**-ONE),)))

    def _power(self, series: Series, exponent: Scalar) -> Series:
        if exponent.is_Integer and 0 < exponent <= self.length:
            return reduce(self._product, [series] * int(exponent))
        if not series.terms and self.region.sign(exponent) > 0:
            return Series((), series.error and series.error**exponent)
        coefficient, scale = series.leading
        if scale.rate != 1:
            scale = Scale(scale.power, scale.log, self.region.tidy(scale.rate))
        leading = Series(((self.region.power(coefficient, exponent), scale**exponent),))
        binomial = self._taylor(
            self._relative(series),
            lambda k: sympy.prod((exponent - j) / (j + 1) for j in range(k)) * ONE,
        )
        return self._product(leading, binomial)

    def _log(self, series: Series) -> Series:
        coefficient, scale = series.leading
        if scale.log != 0:
            raise Unsupported("it needs iterated logarithms")
        large = [(sympy.log(scale.rate), Scale(ONE)), (scale.power, Scale(log=ONE))]
        small = self._taylor(self._relative(series), lambda k: -((-ONE) ** k) / k if k else ZERO)
        return self._sum([self._made([*large, (sympy.log(coefficient), CONSTANT)]), small])

    def _exp(self, series: Series) -> Series:
        if series.error and self.compare(series.error, CONSTANT) >= 0:
            raise Imprecise
        factor, outer, small = ONE, CONSTANT, []
        for coefficient, scale in series.terms:
            if self.compare(scale, CONSTANT) < 0:
                small.append((coefficient, scale))
            elif scale == CONSTANT:
                factor = sympy.exp(coefficient)
            elif scale == Scale(ONE):
                outer *= Scale(rate=sympy.exp(coefficient))
            elif scale == Scale(log=ONE):
                outer *= Scale(coefficient)
            else:
                raise Unsupported("an exponential in it is neither geometric nor a power")
        rest = self._taylor(Series(tuple(small), series.error), lambda k: 1 / sympy.factorial(k))
        return self._product(Series(((factor, outer),)), rest)
