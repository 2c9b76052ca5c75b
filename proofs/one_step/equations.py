"""Equations between the parameters, removed by writing some of them in terms of the others.

The search then works with free parameters, at rational points. Its identity holds up to multiples
of the equations, and `cofactors` finds those.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import permutations, product

from proofs.formula.floats import Floats
from proofs.formula.ratio import Poly, Ratio, coefficients, degree, variables
from proofs.formula.rationals import rational_value
from proofs.formula.tree import (
    Expr,
    If,
    Op,
    Over,
    Sym,
    Term,
    TermAt,
    sequence_names,
    split_offset,
    walk,
)
from proofs.one_step.coefficients import Coefficients
from proofs.one_step.multipliers.parameters import size


@dataclass(frozen=True)
class Slope:
    """The variable of a curve's rational parametrisation: lam[t]/lam[t+1] for Nesterov's."""

    x: int
    meaning: Ratio
    curve: Poly
    pair: tuple[int, int]


class Elimination:
    def __init__(
        self, field: Coefficients, equations: Iterable[Ratio], zeros: Callable[[Poly], Floats]
    ) -> None:
        """`zeros` says at which samples of the domain a polynomial vanishes."""
        self._zeros = zeros
        self.field, self.ring = field, field.ring
        self.values: dict[int, Ratio] = {}
        """The variables that are removed, in terms of those that are left."""
        self.divisors: list[tuple[int, Poly]] = []
        """Polynomials that are zero, each with the variable whose degree it lowers."""
        self.slopes: list[Slope] = []
        self.curves: list[tuple[int, Poly]] = []
        """The divisors that have no rational parametrisation here."""
        self._reduced: dict[int, Ratio] = {}
        pending = list(equations)
        while solvable := next(self._solvable(pending), None):
            place, x, poly = solvable
            del pending[place]
            self.divisors.append((x, poly))
            self._put(x, _root(poly, x))
        for poly in [self._essential(self._substituted(e).top) for e in pending]:
            if not poly.is_constant():
                self.divisors.append((max(variables(poly), key=self._order), poly))
                if not self._parametrise(poly):
                    self.curves.append(self.divisors[-1])

    def _solvable(self, equations: list[Ratio]) -> Iterator[tuple[int, int, Poly]]:
        for place, equation in enumerate(equations):
            poly = self._essential(self._substituted(equation).top)
            linear = [x for x in variables(poly) if degree(poly, x) == 1]
            linear = [x for x in linear if not self._zeros(coefficients(poly, x)[1]).any()]
            if linear:
                yield place, max(linear, key=lambda x: self._preference(poly, x)), poly

    def _essential(self, poly: Poly) -> Poly:
        """The factor that vanishes. Clearing denominators and taking squares bring in others."""
        if poly.is_constant():
            return poly
        factors = (factor for factor, _ in self.ring.factor(poly)[1])
        return self.ring.primitive(next((f for f in factors if self._zeros(f).all()), poly))[1]

    def _preference(self, poly: Poly, x: int) -> tuple[object, ...]:
        """What is defined goes before what defines it, but mu = q²L goes before the root q."""
        meaning = self.ring.meanings[x]
        if isinstance(meaning, Op | If | Over):
            kind = 4 if sequence_names(meaning) else 0 if _is_root(meaning) else 2
        else:
            kind = 3 if isinstance(meaning, Term | TermAt) else 1
        # Of two sums the one with more terms goes, so that the other keeps its sign.
        length = (
            split_offset(meaning.high)[1] if isinstance(meaning, Over) else len([*walk(meaning)])
        )
        return kind, length, coefficients(poly, x)[1].is_constant(), self._order(x)

    def _order(self, x: int) -> tuple[int, ...]:
        return self.ring.ranks[x]

    def _put(self, x: int, value: Ratio) -> None:
        self.values = {y: v.at(x, value) if v.mentions(x) else v for y, v in self.values.items()}
        self.values[x] = value

    def _substituted(self, ratio: Ratio) -> Ratio:
        for x, value in self.values.items():
            ratio = ratio.at(x, value) if ratio.mentions(x) else ratio
        return ratio

    def _parametrise(self, poly: Poly) -> bool:
        """By the lines through a point of the curve, if each meets it in just one more."""
        taken = {x for slope in self.slopes for x in slope.pair}
        if taken & set(variables(poly)):
            return False
        field, curve = self.field, Ratio(poly, self.ring.one)
        x = self.ring.variable(Sym(f"slope {len(self.slopes)}"))
        pairs = permutations(sorted(variables(poly), key=self._order, reverse=True), 2)
        origins = product((field.zero, field.one), repeat=2)
        for (w, v), (w0, v0) in product(pairs, origins):
            run = field.variable(w) - w0
            line = v0 + field.variable(x) * run
            rest = curve.at(v, line).top
            while not rest.is_zero() and (rest % run.top).is_zero():
                rest /= run.top
            if degree(rest, w) == 1:
                self.slopes.append(Slope(x, (field.variable(v) - v0) / run, poly, (w, v)))
                self._put(v, line)
                self._put(w, _root(rest, w))
                return True
        return False

    def reduced(self, ratio: Ratio) -> Ratio:
        """A `shared` coefficient in the variables that are left."""
        if not self.divisors:
            return ratio
        if id(ratio) not in self._reduced:
            value = self._substituted(ratio)
            for x, curve in reversed(self.curves):
                value = self._modulo(value, curve, x)
            self._reduced[id(ratio)] = self.field.shared(value)
        return self._reduced[id(ratio)]

    def restored(self, ratio: Ratio) -> Ratio:
        """Without the slopes and the squares of roots, in the shortest of a few equal forms."""
        for slope in self.slopes:
            if ratio.mentions(slope.x):
                ratio = ratio.at(slope.x, slope.meaning)
                forms = [self._normal(ratio, slope.curve, x) for x in slope.pair]
                ratio = min([*forms, ratio], key=size)
        for _, poly in self.divisors:
            for root in (x for x in variables(poly) if _is_root(self.ring.meanings[x])):
                if (
                    1
                    < degree(poly, root)
                    <= max(degree(ratio.top, root), degree(ratio.bottom, root))
                ):
                    ratio = min([self._modulo(ratio, poly, root), ratio], key=size)
        return ratio

    def _modulo(self, ratio: Ratio, curve: Poly, x: int) -> Ratio:
        (a, _, top), (b, _, bottom) = (
            self.ring.divide(poly, curve, x) for poly in (ratio.top, ratio.bottom)
        )
        return Ratio.of(top * b, bottom * a)

    def _normal(self, ratio: Ratio, curve: Poly, x: int) -> Ratio:
        """On a curve that is quadratic in x: linear in x, with no x in the denominator."""
        ratio = self._modulo(ratio, curve, x)
        if degree(curve, x) != 2 or degree(ratio.bottom, x) != 1:
            return ratio
        (_, b, a), (low, high) = coefficients(curve, x), coefficients(ratio.bottom, x)
        conjugate = a * low - high * (b + a * self.ring.generators[x])
        return self._modulo(Ratio(ratio.top * conjugate, ratio.bottom * conjugate), curve, x)

    def cofactors(self, ratio: Ratio) -> list[Ratio] | None:
        """The multiples of the divisors that add up to it, if it is zero by the equations."""
        found = dict.fromkeys(range(len(self.divisors)), self.field.zero)
        linear = [n for n, (x, poly) in enumerate(self.divisors) if degree(poly, x) == 1]
        for n in (*linear, *(n for n in reversed(found) if n not in linear)):
            x, poly = self.divisors[n]
            times, quotient, rest = self.ring.divide(ratio.top, poly, x)
            found[n] = Ratio.of(quotient, ratio.bottom * times)
            ratio = Ratio.of(rest, ratio.bottom * times)
        return list(found.values()) if ratio.is_zero else None


def _is_root(meaning: Expr) -> bool:
    match meaning:
        case Op("^", (_, exponent)):
            return rational_value(exponent) is not None
    return isinstance(meaning, Op) and meaning.name == "sqrt"


def _root(poly: Poly, x: int) -> Ratio:
    constant, lead = coefficients(poly, x)
    return Ratio.of(-constant, lead)
