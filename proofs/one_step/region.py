"""The domain of the parameters that a lemma mentions, as exact rational points."""

from __future__ import annotations

import math
import operator
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from itertools import islice, product

import numpy as np

from proofs.certificate.proof import Position
from proofs.formula.floats import Floats
from proofs.formula.measures import measure
from proofs.formula.ratio import Poly, Ratio, coefficients, degree, fraction
from proofs.formula.text import text
from proofs.formula.tree import (
    ZERO,
    Expr,
    If,
    Num,
    Op,
    Over,
    Rel,
    T,
    Term,
    TermAt,
    lift,
    substitute,
    terms,
    walk,
)
from proofs.one_step.coefficients import Coefficients
from proofs.one_step.equations import Elimination
from proofs.one_step.function_equations import function_equations
from proofs.one_step.multipliers.problem import Point
from proofs.one_step.samples import ParameterSamples, position

TAME_POINTS, WILD_POINTS, WIDEST = 24, 12, 1e4
Values = dict[int, Fraction]
COMPARE = {"<": operator.lt, "<=": operator.le, "==": operator.eq}
EXACT: Mapping[str, Callable[..., Fraction]] = {"min": min, "max": max, "abs": abs}


class ParameterRegion:
    def __init__(
        self, field: Coefficients, samples: ParameterSamples, used: frozenset[int]
    ) -> None:
        self.field, self.ring, self.samples, self.used = field, field.ring, samples, used
        meanings = [self.ring.meanings[x] for x in sorted(used)]
        self._terms = {part for part in walk(*meanings) if isinstance(part, Term | TermAt)}
        self._relations = list(dict.fromkeys(self._relevant()))
        self.splits: list[Rel] = []
        """Conditions that would decide a `min`, `max`, `abs` or `if`, the innermost first."""
        self.elimination = Elimination(field, list(self._equations()), self._zeros)
        self._tables: dict[int, tuple[Poly, list[tuple[Fraction, list[tuple[int, int]]]]]] = {}

    def _relevant(self) -> Iterator[Rel]:
        """The hypotheses about parameters, about these terms, and about what defines them."""
        start, lowest = self.samples.theorem.recurrence.start, self.samples.lowest
        own = [place for term in self._terms if (place := position(term))]
        places = {Position(p.offset - back, p.fixed) for p in own for back in range(3)}
        places |= {Position(k, True) for p in own if p.fixed for k in range(start, p.offset)}
        valid = [p for p in places if p.offset + (0 if p.fixed else lowest) >= start]
        valid.sort(key=lambda place: (place.fixed, -place.offset))
        instances = list(self.samples.instances(valid or [Position(0)]))
        for relation in [*instances[len(self.samples.once) :], *self.samples.once]:
            inside = [part for part in walk(relation) if isinstance(part, Term | TermAt)]
            places_inside = {term: position(term) or Position(0) for term in inside}
            if relation.op == "==" and all(
                p.fixed or p.offset >= 0 for p in places_inside.values()
            ):
                latest = max(inside, key=lambda term: places_inside[term].offset, default=None)
                self._terms.update(inside if latest in self._terms else ())
            if self._terms.issuperset(inside):
                yield relation
        yield Rel("<=", lift(lowest), T)
        yield from self._kept_from_the_start()

    def _kept_from_the_start(self) -> Iterator[Rel]:
        """Bounds such as 1 <= lam[t], which an initial value sets and every sample obeys."""
        moving = [term for term in self._terms if (place := position(term)) and not place.fixed]
        for relation, term in product(self.samples.once, sorted(moving, key=text)):
            if len(inside := terms(relation)) == 1 and inside[0].name == term.name:
                moved = substitute(relation, {inside[0]: term})
                sides = ((moved.left, moved.right), (moved.right, moved.left))
                yield from filter(self.samples.allow, (Rel("<=", *pair) for pair in sides))

    def _gap(self, relation: Rel) -> Ratio:
        return self.field.ratio(relation.right) - self.field.ratio(relation.left)

    def _zeros(self, poly: Poly) -> Floats:
        """The samples at which it vanishes, but for rounding."""
        positive = self.ring.flint.from_dict({m: c for m, c in poly.terms() if c > 0})
        return self.samples.is_equal(*map(self.ring.formula, (positive, positive - poly)))

    def is_negative(self, poly: Poly) -> bool:
        """Whether it is so at the first points at which it is not zero."""
        with suppress(KeyError, AssertionError, ArithmeticError, ValueError):
            values = (self._poly(poly, point) for point in self.points)
            return next(filter(None, values), 0) < 0
        return False

    def _equations(self) -> Iterator[Ratio]:
        """Those stated, those that two inequalities make, and those of the functions."""
        gaps = [
            self._gap(r)
            for r in self._relations
            if r.op == "==" or (r.op == "<=" and self.samples.is_equal(r.left, r.right).all())
        ]
        yield from gaps
        pending = sorted(self.used | self.field.variables(gaps))
        for x in pending:
            if cases := _cases(meaning := self.ring.meanings[x]):
                taken = self._taken(*cases, is_choice=isinstance(meaning, If))
                found = [self.field.variable(x) - self.field.ratio(branch) for branch in taken]
                inside = self.field.variables(found or self.field.arguments[x])
            else:
                found = list(islice(function_equations(self.field, x, pending), 1))
                inside = self.field.variables(found)
            yield from found
            pending += sorted(inside - set(pending))

    def _taken(self, condition: Rel, then: Expr, otherwise: Expr, is_choice: bool) -> list[Expr]:
        """The branch that every sample takes, if there is one."""
        weak = Rel("<=", condition.left, condition.right)
        if self.samples.allow(condition):
            return [then]
        if condition.op == "==":
            return [] if self.samples.is_equal(weak.left, weak.right).any() else [otherwise]
        is_tie_harmless = condition.op == "<" or not is_choice
        if self.samples.allow(Rel("<=" if is_tie_harmless else "<", weak.right, weak.left)):
            return [otherwise]
        self.splits.insert(0, weak if condition.op == "<=" else Rel("<=", weak.right, weak.left))
        return []

    @cached_property
    def _constraints(self) -> list[tuple[Rel, Ratio]]:
        reduced, shared = self.elimination.reduced, self.field.shared
        usable = (r for r in self._relations if not any(isinstance(p, Over) for p in walk(r)))
        return [(r, reduced(shared(self._gap(r)))) for r in usable if r.op != "=="]

    def _drawn(self) -> dict[int, Floats]:
        """The samples of the variables from which the others are worked out."""
        solved, field = self.elimination.values, self.field
        roots = field.variables(solved.values())
        pending = sorted(self.used | roots | field.variables(gap for _, gap in self._constraints))
        for x in pending:
            pending += sorted(field.variables(field.arguments.get(x, ())) - set(pending))
        slopes = {slope.x: field.formula(slope.meaning) for slope in self.elimination.slopes}
        return {
            x: self.samples.values(slopes.get(x, self.ring.meanings[x]))
            for x in pending
            if x not in solved
            and (x not in field.arguments or (x in roots and not _cases(self.ring.meanings[x])))
        }

    @cached_property
    def points(self) -> list[Values]:
        """Those of moderate size first. Many lie exactly on an edge."""
        floats = self._drawn()
        edges = [self.samples.is_equal(r.left, r.right) for r, _ in self._constraints]
        seen: set[tuple[Fraction, ...]] = set()

        def exact(numbers: range) -> Iterator[Values]:
            for n in numbers:
                with suppress(ArithmeticError, ValueError):
                    drawn = {x: float(values[n]) for x, values in floats.items()}
                    point = self._exact(drawn, [bool(edge[n]) for edge in edges])
                    key = tuple(self._variable(x, point) for x in sorted(self.used))
                    is_moderate = all(not v or 1 / WIDEST < abs(v) < WIDEST for v in key)
                    is_last_resort = not seen and n >= TAME_POINTS
                    if is_last_resort or (key not in seen and is_moderate):
                        seen.add(key)
                        yield point

        half = len(self.samples) // 2
        tame = list(islice(exact(range(min(half, 3 * TAME_POINTS))), TAME_POINTS))
        wild = range(half, min(len(self.samples), half + 3 * WILD_POINTS))
        return tame + list(islice(exact(wild), WILD_POINTS))

    def _exact(self, drawn: Mapping[int, float], edges: list[bool]) -> Values:
        """Short fractions near a sample. Raises `ValueError` if they leave the domain."""
        digits = 13 if self.elimination.curves else 4 if self.elimination.slopes else 3
        point = {x: Fraction(f"{value:.{digits}g}") for x, value in drawn.items()}
        settled: set[int] = set()
        for (_, gap), is_on_edge in zip(self._constraints, edges, strict=True):
            if is_on_edge:
                inside = self.field.variables([gap])
                linear = [x for x in inside - settled if x in drawn and degree(gap.top, x) == 1]
                linear = [x for x in linear if self.ring.meanings[x] != T]
                if linear and inside <= drawn.keys() and self._poly(gap.top, point):
                    x = max(linear)
                    constant, lead = coefficients(gap.top, x)
                    point[x] = -self._poly(constant, point) / self._poly(lead, point)
                settled |= inside
        for relation, gap in self._constraints:
            if (value := self.value(gap, point)) < 0 or (value == 0 and relation.op == "<"):
                raise ValueError
        return point

    def value(self, ratio: Ratio, point: Values) -> Fraction:
        top = self._poly(ratio.top, point)
        return top if ratio.bottom.is_one() else top / self._poly(ratio.bottom, point)

    def _poly(self, poly: Poly, point: Values) -> Fraction:
        if id(poly) not in self._tables:
            used, rows, numbers = self.ring.table(poly, str(poly))
            powers = ([(x, k) for x, k in zip(used, row, strict=True) if k] for row in rows)
            self._tables[id(poly)] = poly, list(zip(map(fraction, numbers), powers, strict=True))
        total = Fraction(0)
        for term, factors in self._tables[id(poly)][1]:
            for x, k in factors:
                term *= self._variable(x, point) ** k
            total += term
        return total

    def _variable(self, x: int, point: Values) -> Fraction:
        if x not in point and x in self.elimination.values:
            point[x] = self.value(self.elimination.values[x], point)
        elif x not in point and isinstance(choice := self.ring.meanings[x], If):
            gap, then, otherwise = self.field.arguments[x]
            holds = COMPARE[choice.condition.ascending().op](0, self.value(gap, point))
            point[x] = self.value(then if holds else otherwise, point)
        elif x not in point:
            meaning = self.ring.meanings[x]
            assert isinstance(meaning, Op)
            args = [self.value(argument, point) for argument in self.field.arguments[x]]
            if meaning.name in EXACT:
                point[x] = EXACT[meaning.name](*args)
            else:
                with np.errstate(all="ignore"):
                    rough, _ = measure(Op(meaning.name, tuple(map(Num, args))), {})
                point[x] = Fraction(f"{float(rough):.12g}")
        return point[x]

    def projected(self, kept: frozenset[int], with_edges: bool = True) -> list[Point]:
        """The distinct points, in just these variables."""
        points = [point for point in self.points if with_edges or not self._edges_at(point)]
        rows = (tuple((x, self._variable(x, point)) for x in sorted(kept)) for point in points)
        return [dict(row) for row in dict.fromkeys(rows)]

    def _edges_at(self, point: Values) -> list[Rel]:
        """The conditions that hold on just the edges on which a point lies."""
        tight = (r for r, gap in self._constraints if not (gap.is_zero or self.value(gap, point)))
        return [Rel("<=", relation.right, relation.left) for relation in tight]

    def edges_with_poles(self, weights: Sequence[Ratio]) -> list[Rel]:
        """Those on which most points make a weight undefined, first."""
        poles = (p for p in self.points if not all(self._poly(w.bottom, p) for w in weights))
        counts = Counter(edge for point in poles for edge in self._edges_at(point))
        return [edge for edge, _ in counts.most_common() if edge.left != T]

    def nearest(self, values: Mapping[Expr, Fraction], kept: frozenset[int]) -> Point:
        """A point with these values, and for the others those of the most similar sample."""
        given = {x: values[m] for x, m in enumerate(self.ring.meanings) if m in values}

        def distance(point: Values) -> float:
            return sum(abs(math.asinh(point.get(x, v)) - math.asinh(v)) for x, v in given.items())

        near = min(self.points, key=distance)
        point = {x: v for x, v in near.items() if x not in self.field.arguments} | given
        for slope in self.elimination.slopes:
            if given.keys() >= set(slope.pair):
                point[slope.x] = self.value(slope.meaning, point)
        return {x: self._variable(x, point) for x in kept}

    def described(self, point: Point, index: str) -> str:
        """Such as `mu = 0.5, L = 2`."""
        full = next(p for p in self.points if all(p[x] == v for x, v in point.items()))
        shown = [x for x in sorted(self.used) if x in point or x in self.elimination.values]
        named = [x for x in shown if not isinstance(self.ring.meanings[x], Op)] or shown
        return ", ".join(
            f"{text(self.ring.meanings[x], index)} = {float(full[x]):.4g}" for x in named
        )


def _cases(formula: Expr) -> tuple[Rel, Expr, Expr] | None:
    """A condition, the formula's value where it holds, and its value elsewhere."""
    match formula:
        case Op("min", (a, b)):
            return Rel("<=", a, b), a, b
        case Op("max", (a, b)):
            return Rel("<=", a, b), b, a
        case Op("abs", (a,)):
            return Rel("<=", ZERO, a), a, -a
        case If(condition, then, otherwise):
            return condition.ascending(), then, otherwise
    return None
