"""Whether each member, point and law of an instance is what its declaration or its line says."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from dataclasses import replace
from itertools import combinations, pairwise, product
from typing import TypeAlias

from flint import fmpq

from numerics.arithmetic.intervals import Interval
from numerics.instances.replay.enclosure import ONE, ZERO
from numerics.instances.replay.interpreter import along, determinant, dot, jumps
from proofs.certificate.instance import (
    MOST_DIMENSIONS,
    AffineMap,
    Cast,
    Member,
    Noise,
    Piecewise,
    RandomFunction,
    Separable,
)
from proofs.checker import Rejected
from proofs.checker.syntax import require
from proofs.formula.text import text
from proofs.formula.tree import Expr, MapName, Op, Rel, Term, TermAt, walk
from proofs.study.setting import CHOICES, Declaration, Setting

Curve: TypeAlias = Piecewise[fmpq]
Piece: TypeAlias = tuple[fmpq, fmpq, fmpq]
Matrix: TypeAlias = Sequence[Sequence[fmpq]]
KINDS = {
    "function": (Separable,),
    "convex_set": (Separable,),
    "component": (RandomFunction,),
    "operator": (Separable, AffineMap),
}
NEEDS = {"grad": "differentiable", "subgradient": "convex", "prox": "convex"}
NEEDS |= {"resolvent": "monotone"}
"""What the formulas of the `Interpreter` take for granted."""


def require_form(setting: Setting, cast: Cast[fmpq]) -> None:
    """Everything is given, in the right dimension, and all laws are laws."""
    size = cast.dimension
    require(1 <= size <= MOST_DIMENSIONS, f"the dimension is 1 to {MOST_DIMENSIONS}")
    maps = {name for name, declaration in setting.declared.items() if declaration.kind in KINDS}
    whole = cast.members.keys() == maps and cast.points.keys() == setting.declared.keys() - maps
    require(whole, "the instance must give just the names that are declared")
    require(all(len(x) == size for x in cast.points.values()), "a point has another dimension")
    for name, member in cast.members.items():
        kind = setting.declared[name].kind
        require(isinstance(member, KINDS[kind]), f"{name} is not given as a {kind}")
        if isinstance(member, RandomFunction):
            _require_chances(name, [p for p, _ in member.outcomes])
        for one in outcomes_of(member):
            rows: Sequence[Sized] = (
                [one.curves]
                if isinstance(one, Separable)
                else [one.matrix, one.offset, *one.matrix]
            )
            require(all(len(row) == size for row in rows), f"{name} has another dimension")
            if isinstance(one, Separable) and one.axes:
                require(kind != "operator", f"the operator {name} cannot have axes of its own")
                require(_is_orthonormal(one.axes, size), f"the axes of {name} are not orthonormal")
            for curve in one.curves if isinstance(one, Separable) else ():
                _require_continuous(name, curve)
                flat = kind != "convex_set" or curve.pieces == ((ZERO, ZERO, ZERO),)
                require(flat, f"the set {name} must be given by the zero function")
    for line in setting.lines:
        name, op = line.term.name, line.value.name if isinstance(line.value, Op) else ""
        if op in CHOICES:
            require(0 <= cast.picks.get(name, -ONE) <= 1, f"the pick of {name} is from 0 to 1")
        elif op in ("unbiased", "near"):
            laws = cast.noises.get(name, ())
            require(laws and laws[-1].until is None, f"{name} needs a law at every step")
            for noise in laws:
                _require_noise(name, noise, size, unbiased=op == "unbiased")


def require_declared(
    setting: Setting,
    cast: Cast[fmpq],
    formulas: Iterable[Expr | Rel],
    bounds: Callable[[Expr], Interval],
) -> None:
    """`bounds` encloses the argument of a property."""
    for name, declaration in setting.declared.items():
        if name in cast.points:
            require(_is_point(declaration, cast), f"{name} is not a {_described(declaration)}")
            continue
        listed = {x.name for x in declaration.properties}
        if declaration.kind != "convex_set" and "closed_convex" not in listed:
            _require_property(declaration, cast, "finite")
        if declaration.kind == "operator":
            _require_property(declaration, cast, "continuous")
        for x in declaration.properties:
            _require_property(declaration, cast, x.name, *map(bounds, x.args), shown=text(x))
        if isinstance(member := cast.members[name], RandomFunction):
            mean = cast.members.get(declaration.of[0])
            same = isinstance(mean, Separable) and _is_mean(mean, member)
            require(same, f"the mean of {name} is not {declaration.of[0]}")
    for part in dict.fromkeys(walk(*formulas)):
        match part:
            case Op(use, (MapName(name) | Term(name) | TermAt(name), *_)) if use in NEEDS:
                require(name in cast.members, f"{use} needs a declared name")
                _require_property(setting.declared[name], cast, NEEDS[use])


def outcomes_of(member: Member[fmpq]) -> list[Separable[fmpq] | AffineMap[fmpq]]:
    return [x for _, x in member.outcomes] if isinstance(member, RandomFunction) else [member]


def _described(declaration: Declaration) -> str:
    return f"{declaration.kind.replace('_', ' ')} of {', '.join(declaration.of)}"


def _is_orthonormal(axes: Matrix, size: int) -> bool:
    is_square = all(len(row) == size for row in (axes, *axes))
    pairs = product(enumerate(axes), repeat=2)
    return is_square and all(dot(u, v) == int(i == j) for (i, u), (j, v) in pairs)


def _require_chances(name: str, chances: Sequence[fmpq]) -> None:
    is_law = all(p > 0 for p in chances) and sum(chances) == 1
    require(is_law, f"the probabilities of {name} must be positive and add up to 1")


def _require_noise(name: str, noise: Noise[fmpq], size: int, *, unbiased: bool) -> None:
    chances, steps = [p for p, _ in noise.outcomes], [c for _, c in noise.outcomes]
    _require_chances(name, chances)
    require(all(len(c) == size for c in steps), f"the noise of {name} has another dimension")
    centred = all(dot(chances, column) == 0 for column in zip(*steps, strict=True))
    require(centred or not unbiased, f"the noise of {name} is biased")
    require(dot(chances, [dot(c, c) for c in steps]) <= 1, f"the noise of {name} is too large")


def _require_continuous(name: str, curve: Curve) -> None:
    require(all(a < b for a, b in pairwise(curve.knots)), f"the knots of {name} must increase")
    sides = zip(curve.pieces, curve.pieces[1:], curve.knots, strict=False)
    require(all(_at(p, k) == _at(q, k) for p, q, k in sides), f"{name} is not continuous")
    require(_is_proper(curve), f"{name} is empty")


def _require_property(
    declaration: Declaration, cast: Cast[fmpq], name: str, *bounds: Interval, shown: str = ""
) -> None:
    for member in outcomes_of(cast.members[declaration.name]):
        if declaration.kind == "operator":
            has = _operator_has(member, name, *bounds)
        else:
            has = isinstance(member, Separable) and _function_has(member.curves, name, *bounds)
        if not has:
            raise Rejected(f"{declaration.name} is not {(shown or name).removesuffix('()')}")


def _function_has(curves: Sequence[Curve], name: str, *bounds: Interval) -> bool:
    """An irrational constant counts as the end of its interval at which the property is harder."""
    bends = [a for curve in curves for a, _, _ in curve.pieces]
    kinks = [jump for curve in curves for jump in jumps(curve)]
    finite = all(curve.low is None and curve.high is None for curve in curves)
    convex, differentiable = min(bends + kinks) >= 0, finite and all(x == 0 for x in kinks)
    match name, bounds:
        case "finite", ():
            return finite
        case "differentiable", ():
            return differentiable
        case "convex" | "closed_convex", ():
            return convex
        case "strongly_convex", (mu,):
            return convex and min(bends) >= mu.high
        case "smooth", (limit,):
            return differentiable and max(map(abs, bends)) <= limit.low
        case "lipschitz", (limit,):
            return finite and _is_within([_steepest(curve) for curve in curves], limit.low)
        case "diameter", (limit,):
            sides = [None if c.low is None or c.high is None else c.high - c.low for c in curves]
            return _is_within(sides, limit.low)
        case "bounded_below", (floor,):
            least = [x for curve in curves if (x := least_value(curve)) is not None]
            return len(least) == len(curves) and sum(least) >= floor.high
        case "pl", (mu,):
            return differentiable and all(_is_pl(curve, mu.high) for curve in curves)
    return False


def _operator_has(member: Separable[fmpq] | AffineMap[fmpq], name: str, *bounds: Interval) -> bool:
    """Each property is a convex condition on the Jacobian, so every piece's Jacobian is tested."""
    if name in ("finite", "continuous"):
        return isinstance(member, AffineMap) or _function_has(member.curves, "differentiable")
    match name, bounds:
        case "monotone", ():
            weights = ZERO, ONE, ZERO
        case "strongly_monotone", (mu,):
            weights = -max(mu.high, ZERO), ONE, ZERO
        case "cocoercive", (beta,):
            weights = ZERO, ONE, -max(beta.high, ZERO)
        case "lipschitz", (limit,) if limit.low >= 0:
            weights = limit.low**2, ZERO, -ONE
        case _:
            return False
    if isinstance(member, AffineMap):
        return _is_nonnegative_form(member.matrix, weights)
    bends = (a for curve in member.curves for a, _, _ in curve.pieces)
    return all(_is_nonnegative_form([[a]], weights) for a in bends)


def _is_nonnegative_form(matrix: Matrix, weights: Piece) -> bool:
    """Whether a‖v‖² + b⟨Mv, v⟩ + c‖Mv‖² ≥ 0 for every v, by all principal minors."""
    columns, axes = list(zip(*matrix, strict=True)), range(len(matrix))

    def entry(i: int, j: int) -> fmpq:
        parts = int(i == j), (matrix[i][j] + matrix[j][i]) / 2, dot(columns[i], columns[j])
        return fmpq(dot(weights, parts))

    subsets = (subset for size in axes for subset in combinations(axes, size + 1))
    return all(determinant([[entry(i, j) for j in s] for i in s]) >= 0 for s in subsets)


def _is_point(declaration: Declaration, cast: Cast[fmpq]) -> bool:
    x = cast.points[declaration.name]
    members = [cast.members.get(name) for name in declaration.of]
    separable = [member for member in members if isinstance(member, Separable)]
    if declaration.kind in ("zero", "fixed_point"):
        images = [_image(m, x) for m in members if isinstance(m, Separable | AffineMap)]
        wanted = x if declaration.kind == "fixed_point" else (ZERO,) * len(x)
        total = tuple(map(sum, zip(*images, strict=True)))
        return len(images) == len(members) and total == wanted
    if declaration.kind == "vector" or not members or len(separable) < len(members):
        return declaration.kind == "vector"
    if len({member.axes for member in separable}) > 1:
        # What minimises each part minimises their sum.
        return all(_is_point(replace(declaration, of=(name,)), cast) for name in declaration.of)
    by_axis = zip(*(member.curves for member in separable), strict=True)
    for coordinate, curves in zip(along(separable[0].axes, x), by_axis, strict=True):
        curve = _total([(ONE, curve) for curve in curves])
        if _clamp(coordinate, curve.low, curve.high) != coordinate or not _is_proper(curve):
            return False
        least = _at(_piece(curve, coordinate), coordinate) == least_value(curve)
        if declaration.kind == "minimizer" and not least:
            return False
    return True


def _image(member: Separable[fmpq] | AffineMap[fmpq], x: Sequence[fmpq]) -> list[fmpq]:
    if isinstance(member, AffineMap):
        return [dot(row, x) + b for row, b in zip(member.matrix, member.offset, strict=True)]
    return [
        dot(_piece(curve, k), (k, ONE, ZERO)) for curve, k in zip(member.curves, x, strict=True)
    ]


def _is_mean(mean: Separable[fmpq], law: RandomFunction[fmpq]) -> bool:
    if any(outcome.axes != mean.axes for _, outcome in law.outcomes):
        return False
    for axis, curve in enumerate(mean.curves):
        average = _total([(p, outcome.curves[axis]) for p, outcome in law.outcomes])
        gap = _total([(ONE, average), (-ONE, curve)])
        same_ends = (average.low, average.high) == (curve.low, curve.high)
        if not same_ends or any(x != 0 for piece in gap.pieces for x in piece):
            return False
    return True


def _total(parts: Sequence[tuple[fmpq, Curve]]) -> Curve:
    """A weighted sum, which is finite where all the parts are."""
    weights, curves = [w for w, _ in parts], [curve for _, curve in parts]
    knots = sorted({knot for curve in curves for knot in curve.knots})
    pieces = []
    for x in (knots[0] - 1 if knots else ZERO, *knots):
        a, b, c = (dot(weights, k) for k in zip(*(_piece(f, x) for f in curves), strict=True))
        pieces.append((a, b, c))
    low = max((curve.low for curve in curves if curve.low is not None), default=None)
    high = min((curve.high for curve in curves if curve.high is not None), default=None)
    return Piecewise(tuple(pieces), tuple(knots), low, high)


def least_value(curve: Curve) -> fmpq | None:
    """None if it is not bounded below."""
    values = [_least(*cell) for cell in _finite_cells(curve)]
    known = [value for value in values if value is not None]
    return min(known) if len(known) == len(values) else None


def _finite_cells(curve: Curve) -> Iterator[tuple[Piece, fmpq | None, fmpq | None]]:
    for piece, left, right in curve.cells:
        low = max((end for end in (left, curve.low) if end is not None), default=None)
        high = min((end for end in (right, curve.high) if end is not None), default=None)
        if low is None or high is None or low <= high:
            yield piece, low, high


def _least(piece: Piece, low: fmpq | None, high: fmpq | None) -> fmpq | None:
    a, b, _ = piece
    if a > 0:
        return _at(piece, _clamp(-b / a, low, high))
    if (low is None and (a < 0 or b > 0)) or (high is None and (a < 0 or b < 0)):
        return None
    return min((_at(piece, end) for end in (low, high) if end is not None), default=piece[2])


def _is_pl(curve: Curve, mu: fmpq) -> bool:
    """On each piece, f'² - 2μ(f - f*) is another quadratic."""
    if (floor := least_value(curve)) is None:
        return False
    gaps = [
        _least((2 * a * (a - mu), 2 * b * (a - mu), b * b - 2 * mu * (c - floor)), low, high)
        for (a, b, c), low, high in curve.cells
    ]
    return all(gap is not None and gap >= 0 for gap in gaps)


def _steepest(curve: Curve) -> fmpq | None:
    if curve.pieces[0][0] != 0 or curve.pieces[-1][0] != 0:
        return None
    ends = ((a, b, end) for (a, b, _), *both in curve.cells for end in both)
    return max(abs(b if end is None else a * end + b) for a, b, end in ends)


def _is_within(sides: Sequence[fmpq | None], limit: fmpq) -> bool:
    """Whether a vector is finite, and at most this long."""
    return all(x is not None for x in sides) and limit >= 0 and dot(sides, sides) <= limit**2


def _is_proper(curve: Curve) -> bool:
    return curve.low is None or curve.high is None or curve.low <= curve.high


def _piece(curve: Curve, x: fmpq) -> Piece:
    return curve.pieces[bisect_right(curve.knots, x)]


def _at(piece: Piece, x: fmpq) -> fmpq:
    a, b, c = piece
    return (a / 2 * x + b) * x + c


def _clamp(x: fmpq, low: fmpq | None, high: fmpq | None) -> fmpq:
    return low if low is not None and x < low else high if high is not None and x > high else x
