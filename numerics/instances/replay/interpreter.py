"""What formulas and lines mean on an instance, in any arithmetic. A vector is a tuple."""

from __future__ import annotations

import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import partial, reduce
from itertools import product
from types import MappingProxyType
from typing import Any, NamedTuple, TypeAlias

from numerics.instances.replay.agenda import Agenda, made_by
from numerics.instances.replay.enclosure import NoSuchValue
from numerics.refutation.replay.ranges import Unsure
from proofs.certificate.instance import AffineMap, Cast, Piecewise, RandomFunction, Separable
from proofs.checker.syntax import require
from proofs.formula.operators import OPERATORS, Arithmetic
from proofs.formula.program import TESTS
from proofs.formula.tree import (
    BoundVariable,
    Expr,
    If,
    Index,
    MapName,
    Named,
    Num,
    Op,
    Over,
    Rel,
    Sym,
    Term,
    TermAt,
    VectorName,
    children,
)
from proofs.study.setting import Line

Scalar: TypeAlias = Any
"""A number of the arithmetic. It has the operators + - * and /."""
Vector: TypeAlias = tuple[Scalar, ...]
Value: TypeAlias = Any
"""A scalar, a vector, or the outcome of a component."""
Terms: TypeAlias = Mapping[tuple[str, int], Value]
NOTHING: Mapping[Any, Any] = MappingProxyType({})


class Spot(NamedTuple):
    """Where a formula is read."""

    t: int
    terms: Terms = NOTHING
    """The random terms, on one outcome."""
    bound: Mapping[Any, Value] = NOTHING
    """Bound variables, independent draws of components, and what an `if` has narrowed."""


class Interpreter(ABC):
    """It raises `NoSuchValue` where a formula is undefined, and `Unsure` where it cannot tell."""

    def __init__(self, agenda: Agenda, arithmetic: Arithmetic[Any], cast: Cast[Any]) -> None:
        self.agenda, self.arithmetic, self.cast = agenda, arithmetic, cast
        self.parameters: dict[str, Scalar] = {}
        self.known: dict[tuple[str, int], Value] = {}
        """The terms that need no outcome."""
        self.zero, self.one, self.two = (arithmetic.number(Fraction(n)) for n in range(3))

    @abstractmethod
    def term(self, name: str, index: int, spot: Spot) -> Value: ...

    @abstractmethod
    def mean(self, body: Expr, spot: Spot) -> Value: ...

    @abstractmethod
    def integer(self, value: Scalar) -> int: ...

    @abstractmethod
    def branch(self, node: If, spot: Spot) -> Value: ...

    @abstractmethod
    def provided(self, test: Scalar, value: Value) -> Value:
        """The value, where the test is known to hold."""

    def give(self, leaf: Expr, value: Scalar) -> None:
        """Set a parameter, or a single term of a scalar sequence."""
        if isinstance(leaf, Sym):
            self.parameters[leaf.name] = value
        elif isinstance(leaf, Term):
            require((leaf.name, leaf.offset) not in self.known, f"{leaf.name} is read too early")
            self.known[leaf.name, leaf.offset] = value

    def index(self, spot: Spot) -> Scalar:
        return self.arithmetic.number(Fraction(spot.t))

    def quadratic(self, piece: tuple[Scalar, Scalar, Scalar], x: Scalar) -> Scalar:
        a, b, c = piece
        return (a / 2 * x + b) * x + c

    def truth(self, relation: Rel, spot: Spot) -> Scalar:
        relation = relation.ascending()
        test = self.arithmetic.operations[TESTS[relation.op]]
        gap = each(operator.sub, self.value(relation.right, spot), self.value(relation.left, spot))
        if isinstance(gap, tuple) and relation.op != "==":
            raise Unsure
        return reduce(operator.mul, map(test, gap)) if isinstance(gap, tuple) else test(gap)

    def value(self, node: Expr, spot: Spot) -> Value:
        match node:
            case Op():
                return self._operation(node, spot)
            case Term(name, offset, fixed):
                return self.term(name, offset + (0 if fixed else spot.t), spot)
            case Sym(name) if name in self.parameters:
                return self.parameters[name]
            case Num(number):
                return self.arithmetic.number(number)
            case VectorName(name) if name in self.cast.points:
                return self.cast.points[name]
            case MapName(name) if name in self.cast.members:
                member = spot.bound.get(node, self.cast.members[name])
                if not isinstance(member, RandomFunction):
                    return member
            case Named(_, body):
                return self.value(body, spot)
            case Index():
                return self.index(spot)
            case BoundVariable() if node in spot.bound:
                return spot.bound[node]
            case TermAt(name, index):
                return self.term(name, self.integer(self.value(index, spot)), spot)
            case If():
                return self.branch(node, spot)
            case Over():
                return self._over(node, spot)
        raise Unsure

    def draws(self, nodes: Sequence[Expr | Rel], spot: Spot) -> Iterator[tuple[Scalar, Spot]]:
        """The outcomes of the independent draws that the formulas name, with their chances."""
        laws = {
            MapName(name): member.outcomes
            for name, member in self.cast.members.items()
            if isinstance(member, RandomFunction) and any(_names(x, name) for x in nodes)
        }
        for outcomes in product(*laws.values()):
            drawn = {name: member for name, (_, member) in zip(laws, outcomes, strict=True)}
            chance = reduce(operator.mul, (p for p, _ in outcomes), self.one)
            yield chance, spot._replace(bound={**spot.bound, **drawn})

    def over_draws(self, body: Expr, spot: Spot) -> Value:
        """The mean over those draws alone."""
        return weighted([(p, self.value(body, there)) for p, there in self.draws([body], spot)])

    def outcomes(self, line: Line, spot: Spot) -> list[tuple[Scalar, Value]]:
        """What a line may give its term, with the probabilities."""
        a, (name, index) = self.arithmetic, made_by(line, spot.t)
        match line.value:
            case Op("component") if isinstance(law := self.cast.members[name], RandomFunction):
                return list(law.outcomes)
            case Op("bernoulli", (chance,)):
                p = self.value(chance, spot)
                p = self.provided(a.nonnegative(p) * a.nonnegative(1 - p), p)
                return [(p, self.one), (1 - p, self.zero)]
            case Op("unbiased" | "near", (centre, variance)):
                noise = next(
                    x for x in self.cast.noises[name] if x.until is None or index < x.until
                )
                v, bound = self.value(centre, spot), self.value(variance, spot)
                size = a.sqrt(self.provided(a.nonnegative(bound), bound))
                sizes = [size * (2 * a.nonnegative(x) - 1) if noise.signed else size for x in v]
                return [
                    (p, tuple(x + s * k for x, s, k in zip(v, sizes, c, strict=True)))
                    for p, c in noise.outcomes
                ]
            case Op("subgradient" | "linear_minimizer" as kind, (member, argument)):
                choose = self._subgradient if kind == "subgradient" else self._extreme
                choice = partial(choose, pick=self.cast.picks[name])
                found = _by_axis(choice, self.value(member, spot), self.value(argument, spot))
                return [(self.one, found)]
        return [(self.one, self.value(line.value, spot))]

    def _over(self, over: Over, spot: Spot) -> Value:
        low, high = (self.integer(self.value(end, spot)) for end in (over.low, over.high))
        a = self.arithmetic
        if high < low:
            if over.name not in ("sum", "prod"):
                raise NoSuchValue
            if self.agenda.setting.is_vector(over):
                return (self.zero,) * self.cast.dimension
            return self.zero if over.name == "sum" else self.one
        join = {"sum": a.add, "prod": a.multiply, "min_over": a.minimum, "max_over": a.maximum}
        places = (
            {**spot.bound, over.variable: a.number(Fraction(k))} for k in range(low, high + 1)
        )
        parts = (self.value(over.body, spot._replace(bound=bound)) for bound in places)
        return reduce(lambda x, y: each(join[over.name], x, y), parts)

    def _operation(self, node: Op, spot: Spot) -> Value:
        a, name = self.arithmetic, node.name
        match (_opened(node.args[0]), node.args[1]) if name == "^" else None:
            case Op("norm", (v,)), Num(power) if (
                power % 2 == 0 and Op("norm", (v,)) not in spot.bound
            ):
                # An even power of a norm is rational, though the norm may not be.
                square = self._square(self.value(v, spot))
                return square if power == 2 else a.power(square, a.number(power / 2))
        if name == "mean":
            return self.mean(node.args[0], spot)
        args = [self.value(arg, spot) for arg in node.args]
        if name not in OPERATORS:
            return self._vector_operation(name, args)
        operation, vectors = a.operations[name], [x for x in args if isinstance(x, tuple)]
        if not vectors:
            return operation(*args or [self.one]) if len(args) < 3 else reduce(operation, args)
        if name in ("+", "neg") and len(vectors) == len(args):
            columns = zip(*args, strict=True)
            return tuple(reduce(operation, x) if x[1:] else operation(*x) for x in columns)
        if len(vectors) == 1 and (name == "*" or (name == "/" and vectors[0] is args[0])):
            others = [x for x in args if not isinstance(x, tuple)]
            return tuple(reduce(operation, others, x) for x in vectors[0])
        raise Unsure

    def _vector_operation(self, name: str, args: list[Value]) -> Value:
        a = self.arithmetic
        match name, args:
            case "origin", []:
                return (self.zero,) * self.cast.dimension
            case "norm", [v]:
                return a.sqrt(self._square(v)) if _is_long(v) else a.absolute(*_coordinates(v))
            case "dot", [tuple(u), tuple(v)]:
                return self._square(u) if u is v else dot(u, v)
            case "apply", [AffineMap(matrix, offset), tuple(v)]:
                return tuple(dot(row, v) + b for row, b in zip(matrix, offset, strict=True))
            case ("apply", [Gradient() as member, v]) | ("grad", [member, v]):
                return _by_axis(self.slope, member, v)
            case "apply", [Separable(curves, axes), tuple(v)]:
                return reduce(operator.add, map(self.height, curves, along(axes, v)))
            case "project", [member, v]:
                return _by_axis(lambda side, x: self.clamp(x, side.low, side.high), member, v)
            case "prox" | "resolvent", [member, step, tuple(v)]:
                step = self.provided(a.positive(step), step)
                if isinstance(member, AffineMap):
                    return self._solved(member, step, v)
                return _by_axis(lambda curve, x: self._prox(curve, step, x), member, v)
        raise Unsure

    def _square(self, v: Value) -> Scalar:
        return reduce(operator.add, (self.arithmetic.power(x, self.two) for x in _coordinates(v)))

    def clamp(self, x: Scalar, low: Scalar | None, high: Scalar | None) -> Scalar:
        x = x if low is None else self.arithmetic.maximum(x, low)
        return x if high is None else self.arithmetic.minimum(x, high)

    def _inside(self, curve: Piecewise[Scalar], x: Scalar) -> Scalar:
        """An infinite value refutes nothing, since a claim may be meant to allow it."""
        for end, side in ((curve.low, 1), (curve.high, -1)):
            if end is not None:
                x = self.provided(self.arithmetic.nonnegative((x - end) * side), x)
        return x

    # These three take no branch. Every piece is read at its nearest point to the answer, and all
    # but one of those points are knots, whose share is then taken off again.

    def height(self, curve: Piecewise[Scalar], x: Scalar) -> Scalar:
        x = self._inside(curve, x)
        parts = (self.quadratic(piece, self.clamp(x, *ends)) for piece, *ends in curve.cells)
        at_knots = map(self.quadratic, curve.pieces, curve.knots)
        return reduce(operator.sub, at_knots, reduce(operator.add, parts))

    def slope(self, curve: Piecewise[Scalar], x: Scalar) -> Scalar:
        """The derivative of a function that has one."""
        parts = (a * self.clamp(x, *ends) + b for (a, b, _), *ends in curve.cells)
        at_knots = (a * k + b for (a, b, _), k in zip(curve.pieces[1:], curve.knots, strict=True))
        return reduce(operator.sub, at_knots, reduce(operator.add, parts))

    def _prox(self, curve: Piecewise[Scalar], step: Scalar, v: Scalar) -> Scalar:
        """Of a convex function."""
        parts = (
            self.clamp((v - step * b) / (1 + step * a), *ends) for (a, b, _), *ends in curve.cells
        )
        free = reduce(operator.sub, curve.knots, reduce(operator.add, parts))
        return self.clamp(free, curve.low, curve.high)

    def _subgradient(self, curve: Piecewise[Scalar], x: Scalar, pick: Scalar) -> Scalar:
        """Of a convex function. `slope` leaves out the jumps that lie to the left of x."""
        slope = self.slope(curve, self._inside(curve, x))
        for knot, jump in zip(curve.knots, jumps(curve), strict=True):
            slope = slope + jump * self._step(x - knot, pick)
        return slope

    def _extreme(self, curve: Piecewise[Scalar], v: Scalar, pick: Scalar) -> Scalar:
        if curve.low is None or curve.high is None:
            raise Unsure
        return curve.low + (curve.high - curve.low) * self._step(-v, pick)

    def _step(self, x: Scalar, pick: Scalar) -> Scalar:
        """0 below zero, 1 above it, and the pick there."""
        return (1 - pick) * self.arithmetic.positive(x) + pick * self.arithmetic.nonnegative(x)

    def _solved(self, member: AffineMap[Scalar], step: Scalar, v: Vector) -> Vector:
        """The u with u + step·A(u) = v, by Cramer's rule."""
        rows = [
            [step * x + int(i == j) for j, x in enumerate(row)]
            for i, row in enumerate(member.matrix)
        ]
        target = [x - step * b for x, b in zip(v, member.offset, strict=True)]
        tops = (
            determinant([[*row[:j], x, *row[j + 1 :]] for row, x in zip(rows, target, strict=True)])
            for j in range(len(v))
        )
        return tuple(self.arithmetic.divide(top, determinant(rows)) for top in tops)


class Gradient(Separable[Any]):
    """A separable member that is declared as an operator."""


def in_role(cast: Cast[Any], agenda: Agenda) -> Cast[Any]:
    """The cast as an `Interpreter` needs it."""
    members = dict(cast.members)
    for name, member in cast.members.items():
        if isinstance(member, Separable) and agenda.setting.declared[name].kind == "operator":
            members[name] = Gradient(member.curves)
    return Cast(cast.dimension, members, cast.points, cast.noises, cast.picks)


def each(operation: Callable[..., Scalar], *values: Value) -> Value:
    """On scalars, or coordinate by coordinate."""
    vectors = sum(isinstance(value, tuple) for value in values)
    if 0 < vectors < len(values):
        raise Unsure
    return tuple(map(operation, *values)) if vectors else operation(*values)


def along(axes: Sequence[Sequence[Scalar]], v: Vector) -> Vector:
    """The coordinates of v along the axes. With no axes they are its own."""
    return tuple(dot(axis, v) for axis in axes) or v


def _by_axis(
    change: Callable[[Piecewise[Scalar], Scalar], Scalar], member: Value, v: Value
) -> Vector:
    if not (isinstance(member, Separable) and isinstance(v, tuple)):
        raise Unsure
    changed = tuple(map(change, member.curves, along(member.axes, v)))
    return along(list(zip(*member.axes, strict=True)), changed)


def weighted(outcomes: Sequence[tuple[Scalar, Value]]) -> Value:
    chances = [p for p, _ in outcomes]
    return each(lambda *values: dot(chances, values), *(value for _, value in outcomes))


def dot(u: Sequence[Scalar], v: Sequence[Scalar]) -> Scalar:
    return reduce(operator.add, map(operator.mul, u, v))


def determinant(rows: Sequence[Sequence[Scalar]]) -> Scalar:
    if len(rows) == 1:
        return rows[0][0]
    minors = ([[*row[:j], *row[j + 1 :]] for row in rows[1:]] for j in range(len(rows)))
    return dot(rows[0], [determinant(minor) * (-1) ** j for j, minor in enumerate(minors)])


def jumps(curve: Piecewise[Scalar]) -> list[Scalar]:
    """By how much the derivative rises at each knot."""
    sides = zip(curve.pieces, curve.pieces[1:], curve.knots, strict=False)
    return [(right[0] - left[0]) * k + right[1] - left[1] for left, right, k in sides]


def _coordinates(value: Value) -> Vector:
    return value if isinstance(value, tuple) else (value,)


def _is_long(value: Value) -> bool:
    return len(_coordinates(value)) > 1


def _opened(node: Expr) -> Expr:
    return _opened(node.body) if isinstance(node, Named) else node


def _names(node: Expr | Rel, name: str) -> bool:
    """Whether a declared name occurs outside every `mean`."""
    if isinstance(node, Op) and node.name == "mean":
        return False
    return node == MapName(name) or any(_names(part, name) for part in children(node))
