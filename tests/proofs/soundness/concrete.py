"""Theorems run on concrete members in the plane, over every outcome of their draws.

This is a second opinion, so it takes from the product only the checker's trees, and no evaluation.
Numbers are fractions. Only a root is rounded, to 60 digits.
"""

import math
import operator
from dataclasses import dataclass, field
from fractions import Fraction
from functools import reduce
from itertools import pairwise

from proofs.checker import formulas as tree

ROUNDING = Fraction(1, 10**40)


class Undefined(ArithmeticError):
    pass


class Point(tuple):
    def __new__(cls, *coordinates):
        return super().__new__(cls, map(Fraction, coordinates))

    def __add__(self, other):
        return Point(*map(operator.add, self, other or ORIGIN))

    def __mul__(self, scale):
        return Point(*(x * scale for x in self))

    def __truediv__(self, scale):
        return self * (1 / Fraction(scale))

    def __neg__(self):
        return self * -1

    def __sub__(self, other):
        return self + -other

    __radd__, __rmul__ = __add__, __mul__


ORIGIN = Point(0, 0)


def dot(u, v):
    return sum(map(operator.mul, u, v))


def root(x):
    if x < 0:
        raise Undefined
    return Fraction(math.isqrt(x.numerator * x.denominator * 10**120), x.denominator * 10**60)


@dataclass(frozen=True)
class Curve:
    """bend·x²/2 + tilt·x + kink·|x| + Σ c·max(x − k, 0)²/2, between the ends if it has any."""

    bend: Fraction = 0
    tilt: Fraction = 0
    kink: Fraction = 0
    changes: tuple = ()
    """Pairs (k, c): at k the curvature changes by c."""
    ends: tuple | None = None

    def has(self, x):
        return not self.ends or self.ends[0] <= x <= self.ends[1]

    def __call__(self, x):
        if not self.has(x):
            raise Undefined
        bent = self.bend * x * x + sum(c * max(x - k, 0) ** 2 for k, c in self.changes)
        return Fraction(bent) / 2 + self.tilt * x + self.kink * abs(x)

    def slope(self, x):
        bent = self.bend * x + sum(c * max(x - k, 0) for k, c in self.changes)
        return bent + self.tilt + self.kink * (1 if x >= 0 else -1)

    def prox(self, step, v):
        """The best of the knots and of each piece's stationary point."""
        knots = sorted({0, *(k for k, _ in self.changes), *(self.ends or ())})
        candidates = list(knots)
        for low, high in pairwise([knots[0] - 1, *knots, knots[-1] + 1]):
            a, b = Fraction(2 * low + high, 3), Fraction(low + 2 * high, 3)
            at_a, at_b = (x + step * self.slope(x) - v for x in (a, b))
            candidates += [a - at_a * (b - a) / (at_b - at_a)] if at_a != at_b else []
        return min(filter(self.has, candidates), key=lambda x: step * self(x) + (x - v) ** 2 / 2)


class Function:
    """One curve for each coordinate. A box is the function that is 0 between its ends."""

    def __init__(self, first, second=None):
        self.curves = first, first if second is None else second

    def __call__(self, x):
        return sum(curve(k) for curve, k in zip(self.curves, x, strict=True))

    def has(self, x):
        return all(curve.has(k) for curve, k in zip(self.curves, x, strict=True))

    def slope(self, x):
        return Point(*(curve.slope(k) for curve, k in zip(self.curves, x, strict=True)))

    def prox(self, step, v):
        if step <= 0:
            raise Undefined
        return Point(*(curve.prox(step, k) for curve, k in zip(self.curves, v, strict=True)))

    def lowest(self, v):
        return Point(*(curve.ends[k < 0] for curve, k in zip(self.curves, v, strict=True)))


@dataclass(frozen=True)
class Mixture:
    """Pairs of a chance and a function. It is a component or, used as a function, their mean."""

    law: tuple

    def __call__(self, x):
        return sum(p * f(x) for p, f in self.law)

    def slope(self, x):
        return sum(p * f.slope(x) for p, f in self.law)


class Matrix:
    def __init__(self, *rows):
        self.rows = rows

    def __call__(self, x):
        return Point(*(dot(row, x) for row in self.rows))

    def prox(self, step, v):
        (a, b), (c, d) = (Point(*row) * step for row in self.rows)
        return Matrix((1 + d, -b), (-c, 1 + a))(v) / ((1 + a) * (1 + d) - b * c)


def _power(base, exponent):
    if exponent.denominator != 1:
        return _power(root(base), 2 * exponent)
    return base**exponent.numerator


OPERATIONS = {
    "+": lambda *args: reduce(operator.add, args),
    "*": lambda *args: reduce(operator.mul, args),
    "/": operator.truediv,
    "^": _power,
    "neg": operator.neg,
    "abs": abs,
    "min": min,
    "max": max,
    "sqrt": root,
    "origin": lambda: ORIGIN,
    "dot": dot,
    "norm": lambda v: root(dot(v, v)),
    "apply": lambda member, x: member(x),
    "outside": lambda member, x: Fraction(not member.has(x)),
    "project": lambda box, v: box.prox(1, v),
    "linear_minimizer": lambda box, v: box.lowest(v),
    **dict.fromkeys(["grad", "slope", "subgradient"], lambda f, x: f.slope(x)),
    **dict.fromkeys(["prox", "resolvent"], lambda member, step, v: member.prox(step, v)),
}
JOINS = {"sum": sum, "prod": math.prod, "min_over": min, "max_over": max}
LOPSIDED = ((Fraction(1, 5), Point("6/5", "8/5")), (Fraction(4, 5), Point("-3/10", "-2/5")))
"""A law with mean 0 and mean square 1. Its third moment is not 0, so no symmetry hides a fault."""


class Undrawn(Exception):
    """A draw that this outcome has not made is needed. The arguments are its key and its law."""


@dataclass
class World:
    """`given` holds the members, points and parameters, and `sequences` the unassigned terms."""

    theorem: object
    given: dict
    noise: tuple = LOPSIDED
    sequences: dict = field(default_factory=dict)
    """By name, the formula of the term at t."""

    def outcomes(self, read, known=None):
        """Pairs of a chance and what `read` gives, for as many draws as it looks at."""
        known = {} if known is None else known
        try:
            return [(1, read(known))]
        except Undrawn as undrawn:
            key, law = undrawn.args
        branches = ((p, self.outcomes(read, known | {key: value})) for p, value in law if p)
        return [(p * q, value) for p, branch in branches for q, value in branch]

    def holds(self, relation, t=0, when=()):
        """Whether it is defined and true on every outcome on which `when` is."""

        def read(known):
            return not all(self._is_true(r, t, known) for r in when) or self._is_true(
                relation, t, known
            )

        return all(true for _, true in self.outcomes(read))

    def _is_true(self, relation, t, known):
        try:
            gap = self.value(relation.right, t, known) - self.value(relation.left, t, known)
        except (Undefined, ZeroDivisionError):
            return False
        return {"<": gap > ROUNDING, "<=": gap >= -ROUNDING, "==": abs(gap) <= ROUNDING}[
            relation.op
        ]

    def meets_hypotheses(self, steps):
        groups = self.theorem.hypotheses.values()
        return all(self.holds(r, t) for group in groups for r in group for t in range(steps))

    def bears_out(self, steps):
        claim = self.theorem.statement
        return all(self.holds(r, t, claim.when) for r in claim.conclusions for t in range(steps))

    def value(self, node, t, known, bound=()):
        def of(part):
            return self.value(part, t, known, bound)

        match node:
            case tree.Application("mean", (body,)):
                found = self.outcomes(lambda fresh: self.value(body, t, fresh, bound))
                return sum(p * value for p, value in found)
            case tree.Application("^", (tree.Application("norm", (v,)), tree.Rational(2))):
                return dot(point := of(v), point)
            case tree.Application(op, args):
                return OPERATIONS[op](*map(of, args))
            case tree.Rational(number):
                return number
            case tree.Parameter(name):
                return Fraction(self.given[name])
            case tree.Declared(name):
                return self._declared(name, None, known)
            case tree.IndexVariable():
                return Fraction(t)
            case tree.BinderDepth(depth):
                return bound[depth]
            case tree.SequenceTerm(name, index):
                return self._term(name, int(of(index)), known)
            case tree.Conditional(tree.Relation(op, left, right), then, otherwise):
                test = {"<": operator.lt, "<=": operator.le, "==": operator.eq}[op]
                return of(then if test(of(left), of(right)) else otherwise)
            case tree.Aggregation(op, body, low, high):
                places = map(Fraction, range(int(of(low)), int(of(high)) + 1))
                return JOINS[op](self.value(body, t, known, (k, *bound)) for k in places)
        raise TypeError(node)

    def _declared(self, name, index, known):
        if self.theorem.declared.entities[name].kind != "component":
            return self.given[name]
        if (name, index) not in known:
            raise Undrawn((name, index), self.given[name].law)
        return known[name, index]

    def _term(self, name, index, known):
        if name in self.theorem.declared.entities:
            return self._declared(name, index, known)
        if (name, index) not in known:
            known[name, index] = self._assigned(name, index, known)
        return known[name, index]

    def _assigned(self, name, index, known):
        for line in self.theorem.declared.lines:
            t = index - line.offset
            if line.name == name and (t == 0 if line.first is None else t >= line.first):
                break
        else:
            if name not in self.sequences or index < self.theorem.start:
                raise Undefined
            return self.value(self.sequences[name], index, known)
        if line.op not in ("bernoulli", "unbiased", "near"):
            return self.value(line.value, t, known)
        *centre, size = (self.value(argument, t, known) for argument in line.value.args)
        if line.op == "bernoulli":
            raise Undrawn((name, index), [(size, Fraction(1)), (1 - size, Fraction(0))])
        law = [(p, c if line.op == "unbiased" else Point(*map(abs, c))) for p, c in self.noise]
        raise Undrawn((name, index), [(p, centre[0] + c * root(size)) for p, c in law])
