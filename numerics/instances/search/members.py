"""Members of the declared classes, built from knobs in any arithmetic.

Those that a minimiser, zero or fixed point ties together are built around it, as their centre.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import reduce
from typing import Any, TypeAlias

from numerics.instances.replay.interpreter import Gradient, Interpreter, Scalar, Spot, along, dot
from numerics.instances.search.family import InstanceFamily
from numerics.instances.search.knobs import (
    BALANCE,
    CHANCE,
    HALF_FIRST,
    LENGTH,
    ONE_FIRST,
    SHARE,
    SIGNED,
    SIZE,
    ZERO_FIRST,
    Knobs,
)
from proofs.certificate.instance import (
    AffineMap,
    Member,
    Noise,
    Piecewise,
    RandomFunction,
    Separable,
)
from proofs.formula.tree import MapName, Op, VectorName, call
from proofs.study.setting import CHOICES, Declaration, Line

Properties: TypeAlias = Mapping[str, Scalar]
Axes: TypeAlias = tuple[tuple[Scalar, ...], ...]
Rounding: TypeAlias = Callable[[Scalar, int], Scalar]
"""To a rational at or below (-1) or above (1) a number. Floats are left as they are."""
UNIT_VECTORS = {1: "1", 2: "3/5 4/5", 3: "2/3 2/3 1/3"}
HARDER_WHEN_LARGER = {"strongly_convex", "strongly_monotone", "cocoercive", "pl", "bounded_below"}


class Casting:
    """`conditions` gathers what must not be negative, and is not so by construction."""

    def __init__(
        self, reader: Interpreter, family: InstanceFamily, knob: Knobs, rounded: Rounding
    ) -> None:
        self.reader, self.family, self.knob, self.rounded = reader, family, knob, rounded
        self.declarations = reader.agenda.setting.declarations
        self.conditions: list[Scalar] = []
        a, self.axes, self.zero = reader.arithmetic, range(family.dimension), reader.zero
        self.least, self.most = a.minimum, a.maximum
        self.unit = [a.number(Fraction(x)) for x in UNIT_VECTORS[family.dimension].split()]
        groups = {x.name: {x.name, *x.of} for x in self.declarations}
        for names in [set(x) for x in groups.values()]:
            joined = set().union(*(groups[name] for name in names))
            groups |= dict.fromkeys(joined, joined)
        self.centres = {
            name: [
                knob(f"{min(group)}.{k}.centre", SIGNED) if family.shifted else self.zero
                for k in self.axes
            ]
            for name, group in groups.items()
        }
        optima = [x for x in self.declarations if x.kind in ("minimizer", "zero", "fixed_point")]
        self.optima = [x.of for x in optima]
        self.repeated = [x for n, x in enumerate(optima) if x.of in self.optima[:n]]
        self.properties = {x.name: self._properties(x) for x in self.declarations}
        for x in self.declarations:
            if x.kind == "component":
                self._inherit(self.properties[x.of[0]], self.properties[x.name])
        self.slopes = [self._slopes(axis) for axis in self.axes]

    def members(self) -> Iterator[tuple[str, Member[Scalar]]]:
        for x in self.declarations:
            if x.kind == "function":
                yield from self._function(x.name)
            elif x.kind == "operator":
                yield x.name, self._operator(x.name)
            elif x.kind == "convex_set":
                sides = tuple(self._side(x.name, axis) for axis in self.axes)
                yield x.name, Separable(sides, self._turn(x.name))

    def points(self) -> Iterator[tuple[str, tuple[Scalar, ...]]]:
        """Once the reader has the members."""
        members = self.reader.cast.members
        for x in (x for x in self.declarations if x.name not in members):
            point = self.centres[x.name]
            if x.kind == "vector" or x in self.repeated:
                ranges = [ONE_FIRST if x.kind == "vector" else SIGNED, SIGNED, SIGNED]
                point = [point[k] + self.knob(f"{x.name}.{k}", ranges[k]) for k in self.axes]
            elif x.kind == "point" and isinstance(box := members[x.of[0]], Separable):
                shares = [self.knob(f"{x.name}.{k}", SHARE) for k in self.axes]
                point = [_between(c.low, c.high, shares[k]) for k, c in enumerate(box.curves)]
                point = list(along(list(zip(*box.axes, strict=True)), tuple(point)))
            yield x.name, tuple(point)

    def test_optima(self) -> None:
        """A second minimiser or zero need not be the centre, but must be as good."""
        setting = self.reader.agenda.setting
        for x in self.repeated:
            point = VectorName(x.name)
            centre = VectorName(
                next(y.name for y in self.declarations if (y.kind, y.of) == (x.kind, x.of))
            )
            for name in map(MapName, x.of):
                if setting.declared[name.name].kind == "convex_set":
                    gap = call("project", name, point) - point
                else:
                    gap = call("apply", name, point) - call("apply", name, centre)
                    gap = gap + centre - point if x.kind == "fixed_point" else gap
                self.conditions.append(-self.reader.value(call("norm", gap), Spot(0)))

    def picks(self) -> Iterator[tuple[str, Scalar]]:
        for line in self.reader.agenda.setting.lines:
            if isinstance(line.value, Op) and line.value.name in CHOICES:
                yield line.term.name, self.knob(f"{line.term.name}.pick", HALF_FIRST)

    def noises(self) -> Iterator[tuple[str, tuple[Noise[Scalar], ...]]]:
        lines: dict[str, list[Line]] = {}
        for line in self.reader.agenda.setting.lines:
            if isinstance(line.value, Op) and line.value.name in ("unbiased", "near"):
                lines.setdefault(line.term.name, []).append(line)
        for name, drawn in lines.items():
            first = min(line.term.offset + (line.first or 0) for line in drawn)
            biased = all(isinstance(x.value, Op) and x.value.name == "near" for x in drawn)
            yield name, tuple(self._laws(name, first, biased=biased))

    def _properties(self, declaration: Declaration) -> dict[str, Scalar]:
        found, spot = dict[str, Scalar](), Spot(self.reader.agenda.start)
        for x in declaration.properties:
            side = 1 if x.name in HARDER_WHEN_LARGER else -1
            values = [self.rounded(self.reader.value(arg, spot), side) for arg in x.args]
            self._inherit(found, {x.name: values[0] if values else self.zero})
            self.conditions += values if x.name != "bounded_below" else []
        return found

    def _inherit(self, own: dict[str, Scalar], more: Properties) -> None:
        for name, value in more.items():
            stricter = self.most if name in HARDER_WHEN_LARGER else self.least
            own[name] = stricter(own.get(name, value), value)

    def _slopes(self, axis: int) -> dict[str, Scalar]:
        """The derivative of each function at the centre, and how hard each set is pushed there."""
        slopes: dict[str, Scalar] = {}
        sets = {x.name for x in self.declarations if x.kind == "convex_set"}
        for names in sorted(self.optima, key=len):
            *others, last = sorted(names, key=lambda name: (name in sets, name not in slopes))
            limits = [
                p["lipschitz"] for name in names if "lipschitz" in (p := self.properties[name])
            ]
            for name in others:
                slope = self.zero if self.family.turned else self.knob(f"{name}.{axis}.slope", SIZE)
                slopes.setdefault(
                    name, reduce(self.least, (x * self.unit[axis] for x in limits), slope)
                )
            slopes.setdefault(last, -sum((slopes[name] for name in others), self.zero))
        return slopes

    def _bends(self, has: Properties) -> tuple[Scalar | None, Scalar | None]:
        """The bounds on a second derivative."""
        limit = has.get("smooth")
        if has.keys() & {"convex", "closed_convex", "strongly_convex"}:
            return self.most(has.get("strongly_convex", self.zero), self.zero), limit
        return None if limit is None else -limit, limit

    def _chosen(self, name: str, low: Scalar | None, high: Scalar | None, *, top: bool) -> Scalar:
        if low is not None and high is not None:
            self.conditions.append(high - low)
            return _between(low, high, self.knob(name, SHARE if top else ZERO_FIRST))
        if low is not None:
            return low + self.knob(name, SIZE)
        return self.knob(name, SIGNED) if high is None else high - self.knob(name, SIZE)

    def _function(self, name: str) -> Iterator[tuple[str, Member[Scalar]]]:
        has = self.properties[name]
        curves = [self._curve(name, axis, has) for axis in self.axes]
        laws = {
            x.name: self._components(x.name, curves)
            for x in self.declarations
            if x.kind == "component" and x.of[0] == name
        }
        owned = [(has, curves)]
        owned += [(self.properties[x], each) for x, law in laws.items() for _, each in law]
        floors = [
            own["bounded_below"] - sum(map(self._lowest, each))
            for own, each in owned
            if "bounded_below" in own
        ]
        level = self.zero
        if floors:
            level = reduce(self.most, floors) + self.knob(f"{name}.level", SIZE)
            self.conditions.append(10**5 - level)
        elif self.family.shifted:
            level = self.knob(f"{name}.level", SIGNED)
        turn = self._turn(name)
        yield name, _raised(curves, level, turn)
        for x, law in laws.items():
            yield x, RandomFunction(tuple((p, _raised(each, level, turn)) for p, each in law))

    def _curve(self, name: str, axis: int, has: Properties) -> Piecewise[Scalar]:
        key, m = f"{name}.{axis}", self.centres[name][axis]
        steepest = has["lipschitz"] * self.unit[axis] if "lipschitz" in has else None
        slope = self.slopes[axis].get(name)
        is_lowest = slope is not None or bool(has.keys() & {"bounded_below", "pl"})
        if slope is None:
            free = not is_lowest and (self.family.pieces or self.family.shifted)
            slope = (
                self.knob(f"{key}.slope", SIGNED if steepest is None else BALANCE) if free else 0
            )
            slope = slope * (self.reader.one if steepest is None else steepest)
        if self.family.pieces:
            halves = (
                self._half(key, side, m, slope, has, steepest, is_lowest=is_lowest)
                for side in (-1, 1)
            )
            (left, left_knots), (right, right_knots) = halves
            curve = Piecewise((*reversed(left), *right), (*reversed(left_knots), m, *right_knots))
        else:
            bend = self._bend(f"{key}.bend", has, outer=True, inner=True, is_lowest=is_lowest)
            curve = Piecewise((_through(m, self.zero, slope, bend),))
        if (
            self.family.walled
            and "closed_convex" in has
            and not has.keys() & {"smooth", "lipschitz"}
        ):
            below, above = self.knob(f"{key}.below", SIZE), self.knob(f"{key}.above", LENGTH)
            return replace(curve, low=m - below, high=m + above)
        return curve

    def _bend(
        self, key: str, has: Properties, *, outer: bool, inner: bool, is_lowest: bool
    ) -> Scalar:
        low, high = self._bends(has)
        if (outer or inner) and is_lowest:
            floor = has.get("pl", self.zero) if outer else self.zero
            low = floor if low is None else self.most(low, floor)
        if outer and "lipschitz" in has:
            high = self.zero
            low = self.zero if low is None else self.most(low, self.zero)
        return self._chosen(key, low, high, top=inner)

    def _half(
        self,
        key: str,
        side: int,
        x: Scalar,
        slope: Scalar,
        has: Properties,
        steepest: Scalar | None,
        *,
        is_lowest: bool,
    ) -> tuple[list[Any], list[Scalar]]:
        """The pieces and knots on one side of the centre, from there outwards."""
        pieces, knots, height, rise = [], [], self.zero, side * slope
        for n in range(self.family.pieces):
            name, outer = (
                f"{key}.{0 if self.family.mirrored else side}.{n}",
                n + 1 == self.family.pieces,
            )
            if not has.keys() & {"smooth", "pl"}:
                kink = self.knob(
                    f"{name}.kink", SIZE if steepest is None else ZERO_FIRST if n else SHARE
                )
                rise = rise + (kink if steepest is None else kink * (steepest - rise))
            bend = self._bend(f"{name}.bend", has, outer=outer, inner=not n, is_lowest=is_lowest)
            if not outer:
                length = self.knob(f"{name}.length", LENGTH)
                if is_lowest:
                    bend = self.most(bend, self.least(-rise / length, self.zero))
                if steepest is not None:
                    bend = self.reader.clamp(
                        bend, (-steepest - rise) / length, (steepest - rise) / length
                    )
                    self.conditions.append(bend - has.get("strongly_convex", bend))
            pieces.append(_through(x, height, side * rise, bend))
            if not outer:
                height, rise = height + (rise + bend * length / 2) * length, rise + bend * length
                knots.append(x := x + side * length)
                self.conditions.append(rise * rise - 2 * has.get("pl", self.zero) * height)
        return pieces, knots

    def _components(
        self, name: str, mean: list[Piecewise[Scalar]]
    ) -> list[tuple[Scalar, list[Piecewise[Scalar]]]]:
        """Two functions with the mean's knots, which differ from it in opposite directions."""
        if not self.family.draws:
            return [(self.reader.one, mean)]
        p, has = self.knob(f"{name}.chance", CHANCE), self.properties[name]
        gaps = [
            self._gap(f"{name}.{axis}", curve, self.centres[name][axis], p, has)
            for axis, curve in enumerate(mean)
        ]
        law = [
            (p, list(map(_plus, mean, gaps, [1 - p] * 3))),
            (1 - p, list(map(_plus, mean, gaps, [-p] * 3))),
        ]
        if "lipschitz" in has:
            for _, curves in law:
                sizes = [self._steepest(curve) for curve in curves]
                self.conditions.append(has["lipschitz"] * has["lipschitz"] - dot(sizes, sizes))
        return law

    def _gap(
        self, key: str, mean: Piecewise[Scalar], m: Scalar, p: Scalar, has: Properties
    ) -> list[tuple[Scalar, Scalar, Scalar]]:
        """The pieces of the first component less the second."""
        (low, high), count, bends = self._bends(has), len(mean.pieces), []
        for n, (a, _, _) in enumerate(mean.pieces):
            outer = n in (0, count - 1)
            floor = self.zero if outer and has.keys() & {"bounded_below", "pl"} else low
            floor = self.most(has["pl"], self.zero) if "pl" in has else floor
            up, down = (
                (a + 1 if high is None else high - a),
                (a + 1 if floor is None else a - floor),
            )
            share = self.knob(
                f"{key}.{min(n, count - 1 - n) if self.family.mirrored else n}", ZERO_FIRST
            )
            widest = (
                self.zero if outer and "lipschitz" in has else self.least(up / (1 - p), down / p)
            )
            bends.append(share * widest)
        slope, middle = self.knob(f"{key}.slope", SIGNED), count // 2
        found = {}
        for numbers, side in ((range(middle, count), 0), (range(middle - 1, -1, -1), 1)):
            piece = (self.zero, slope, -slope * m)
            for n in numbers:
                x = mean.knots[n - 1 + side] if mean.knots else m
                at_x = self.reader.quadratic(piece, x), piece[0] * x + piece[1]
                found[n] = piece = _through(x, *at_x, bends[n])
        return [found[n] for n in range(count)]

    def _steepest(self, curve: Piecewise[Scalar]) -> Scalar:
        slopes = (b if x is None else a * x + b for (a, b, _), *ends in curve.cells for x in ends)
        return reduce(self.most, map(self.reader.arithmetic.absolute, slopes))

    def _lowest(self, curve: Piecewise[Scalar]) -> Scalar:
        """Very low if the function is not bounded below."""
        reader, tiny = self.reader, self.reader.arithmetic.number(Fraction(1, 10**12))
        values = [
            reader.quadratic((a, b, c), reader.clamp(-b / self.most(a, tiny), *ends))
            for (a, b, c), *ends in curve.cells
        ]
        return reduce(self.least, [*values, *map(reader.quadratic, curve.pieces, curve.knots)])

    def _side(self, name: str, axis: int) -> Piecewise[Scalar]:
        """The centre is at the lower end wherever a function pushes against the set."""
        key, has = f"{name}.{axis}", self.properties[name]
        if "diameter" in has:
            width = has["diameter"] * self.unit[axis] * self.knob(f"{key}.width", SHARE)
        else:
            width = self.knob(f"{key}.width", LENGTH.preferring(2))
        is_free = self.reader.arithmetic.zero(self.slopes[axis].get(name, self.zero))
        low = self.centres[name][axis] - width * self.knob(f"{key}.below", HALF_FIRST) * is_free
        return Piecewise(((self.zero,) * 3,), (), low, low + width)

    def _operator(self, name: str) -> Member[Scalar]:
        has, m, a = self.properties[name], self.centres[name], self.reader.arithmetic
        limit, beta = has.get("lipschitz"), has.get("cocoercive")
        low = None if limit is None else -limit
        if has.keys() & {"monotone", "strongly_monotone", "cocoercive"}:
            low = self.most(has.get("strongly_monotone", self.zero), self.zero)
        tops = [
            x
            for x in (limit, None if beta is None else a.divide(self.reader.one, beta))
            if x is not None
        ]
        high = reduce(self.least, tops) if tops else None
        is_fixed = any(x.kind == "fixed_point" and name in x.of for x in self.declarations)
        at_centre = [
            self.slopes[k][name] + m[k] * is_fixed
            if name in self.slopes[k]
            else self.knob(f"{name}.{k}.value", SIGNED)
            for k in self.axes
        ]
        if self.family.pieces:
            return Gradient(
                tuple(self._graph(f"{name}.{k}", m[k], at_centre[k], low, high) for k in self.axes)
            )
        rows = [[self.zero for _ in self.axes] for _ in self.axes]
        for k in self.axes[::2]:
            rows[k][k] = self._chosen(f"{name}.{k}.stretch", low, high, top=len(rows) == 1)
        if len(rows) > 1:
            x = rows[1][1] = rows[0][0]
            squares = [] if limit is None else [limit * limit - x * x]
            squares += [] if beta is None else [a.divide(x, beta) - x * x]
            turn = self.knob(f"{name}.turn", SHARE if squares else SIZE)
            if squares:
                turn = turn * self.rounded(
                    a.sqrt(self.most(reduce(self.least, squares), self.zero)), -1
                )
            rows[1][0], rows[0][1] = turn, -turn
        offset = tuple(value - dot(row, m) for value, row in zip(at_centre, rows, strict=True))
        return AffineMap(tuple(map(tuple, rows)), offset)

    def _graph(
        self, key: str, m: Scalar, value: Scalar, low: Scalar | None, high: Scalar | None
    ) -> Piecewise[Scalar]:
        """A function whose derivative is piecewise linear, with slopes between the bounds."""
        pieces, knots = {}, {0: m}
        for side in (-1, 1):
            piece, x = (self.zero, value, self.zero), m
            for n in range(self.family.pieces):
                name = f"{key}.{0 if self.family.mirrored else side}.{n}"
                if n:
                    knots[side * n] = x = x + side * self.knob(f"{name}.length", LENGTH)
                at_x = self.reader.quadratic(piece, x), piece[0] * x + piece[1]
                piece = _through(x, *at_x, self._chosen(f"{name}.bend", low, high, top=not n))
                pieces[side * (n + 1)] = piece
        return Piecewise(*(tuple(x[k] for k in sorted(x)) for x in (pieces, knots)))

    def _laws(self, name: str, first: int, *, biased: bool) -> Iterator[Noise[Scalar]]:
        family, one = self.family, self.reader.one
        since, until = family.noisy
        quiet = Noise(((one, (self.zero,) * family.dimension),))
        if not (family.draws or biased):
            yield quiet
            return
        yield from [replace(quiet, until=first + since)] if since else []
        for n in range(2 * family.varied + 1):
            key, end = f"{name}.{n}", first + since + n + 1 if n < 2 * family.varied else None
            direction = self._direction(key)
            if family.draws:
                size, skew = self.knob(f"{key}.size", SHARE), self.knob(f"{key}.skew", LENGTH)
                p = one / (1 + skew * skew)
                steps = [(p, size * skew), (1 - p, -size / skew)]
            else:
                steps = [(one, self.knob(f"{key}.bias", BALANCE))]
            outcomes = tuple((p, tuple(step * x for x in direction)) for p, step in steps)
            yield Noise(outcomes, not family.draws, end if until is None else first + until)
        yield from [] if until is None else [quiet]

    def _turn(self, name: str) -> Axes:
        """The first member keeps the usual axes. The centre of a turned family is the origin."""
        if not self.family.turned or name == self.declarations[0].name:
            return ()
        x, y = self._direction(name)
        return (x, y), (-y, x)

    def _direction(self, key: str) -> list[Scalar]:
        """A rational point of the circle."""
        if self.family.dimension == 1:
            return [self.reader.one]
        w = self.knob(f"{key}.direction", SIGNED)
        return [(1 - w * w) / (1 + w * w), 2 * w / (1 + w * w), self.zero][: self.family.dimension]


def _between(low: Any, high: Any, share: Scalar) -> Scalar:
    return low * (1 - share) + high * share


def _through(
    x: Scalar, value: Scalar, slope: Scalar, bend: Scalar
) -> tuple[Scalar, Scalar, Scalar]:
    return bend, slope - bend * x, value + (bend * x / 2 - slope) * x


def _plus(
    curve: Piecewise[Scalar], pieces: list[tuple[Scalar, Scalar, Scalar]], weight: Scalar
) -> Piecewise[Scalar]:
    pairs = zip(curve.pieces, pieces, strict=True)
    summed = ((a + weight * x, b + weight * y, c + weight * z) for (a, b, c), (x, y, z) in pairs)
    return replace(curve, pieces=tuple(summed))


def _raised(curves: list[Piecewise[Scalar]], level: Scalar, axes: Axes) -> Separable[Scalar]:
    first = replace(curves[0], pieces=tuple((a, b, c + level) for a, b, c in curves[0].pieces))
    return Separable((first, *curves[1:]), axes)
