"""An explicit member for each declaration of `[let]`, and a rule for all that a method leaves open.

The numbers are `Fraction`s when stored. The replay and the search put their own in their place.
Nothing here says that an instance meets any hypothesis: `numerics.instances.replay` does.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Generic, TypeAlias, TypeVar

from proofs.certificate.encoding import Certificate, decode, encode
from proofs.checker import Rejected
from proofs.checker.syntax import (
    NUMBER,
    read_formula,
    read_integer,
    read_list,
    read_name,
    read_record,
    require,
)
from proofs.formula.tree import Expr, Sym, Term, expand
from proofs.views import Part

N = TypeVar("N")
M = TypeVar("M")
Item = TypeVar("Item")
MOST_DIMENSIONS, MOST_ITEMS = 3, 1000


@dataclass(frozen=True)
class Piecewise(Generic[N]):
    """A function of one variable. It is infinite below `low` and above `high`."""

    pieces: tuple[tuple[N, N, N], ...]
    """(a, b, c) for a·x²/2 + b·x + c, from left to right."""
    knots: tuple[N, ...] = ()
    low: N | None = None
    high: N | None = None

    @property
    def cells(self) -> Iterator[tuple[tuple[N, N, N], N | None, N | None]]:
        """Each piece between its knots."""
        return zip(self.pieces, (None, *self.knots), (*self.knots, None), strict=True)

    def mapped(self, change: Callable[[N], M]) -> Piecewise[M]:
        pieces = tuple((change(a), change(b), change(c)) for a, b, c in self.pieces)
        low, high = (None if end is None else change(end) for end in (self.low, self.high))
        return Piecewise(pieces, tuple(map(change, self.knots)), low, high)


@dataclass(frozen=True)
class Separable(Generic[N]):
    """The sum of a function of each coordinate.

    As a set it is where that sum is finite, and as an operator it is the sum's gradient.
    """

    curves: tuple[Piecewise[N], ...]
    axes: tuple[tuple[N, ...], ...] = ()
    """The orthonormal vectors along which the coordinates are taken, if not the usual ones."""

    def mapped(self, change: Callable[[N], M]) -> Separable[M]:
        axes = tuple(tuple(map(change, axis)) for axis in self.axes)
        return Separable(tuple(curve.mapped(change) for curve in self.curves), axes)


@dataclass(frozen=True)
class AffineMap(Generic[N]):
    matrix: tuple[tuple[N, ...], ...]
    offset: tuple[N, ...]

    def mapped(self, change: Callable[[N], M]) -> AffineMap[M]:
        rows = tuple(tuple(map(change, row)) for row in self.matrix)
        return AffineMap(rows, tuple(map(change, self.offset)))


@dataclass(frozen=True)
class RandomFunction(Generic[N]):
    outcomes: tuple[tuple[N, Separable[N]], ...]
    """Each with its probability."""

    def mapped(self, change: Callable[[N], M]) -> RandomFunction[M]:
        return RandomFunction(tuple((change(p), f.mapped(change)) for p, f in self.outcomes))


Member: TypeAlias = Separable[N] | AffineMap[N] | RandomFunction[N]


@dataclass(frozen=True)
class Noise(Generic[N]):
    """The law of a draw `unbiased(v, V)` or `near(v, V)`: it is v + sqrt(V)·c."""

    outcomes: tuple[tuple[N, tuple[N, ...]], ...]
    """The probability of each c, and c."""
    signed: bool = False
    """Whether each coordinate of c changes its sign where that of v is negative."""
    until: int | None = None
    """The index of the first term that follows the next law instead."""

    def mapped(self, change: Callable[[N], M]) -> Noise[M]:
        outcomes = tuple((change(p), tuple(map(change, c))) for p, c in self.outcomes)
        return Noise(outcomes, self.signed, self.until)


@dataclass(frozen=True)
class Cast(Generic[N]):
    """What the declared names stand for, and how each line draws or chooses."""

    dimension: int
    members: Mapping[str, Member[N]]
    points: Mapping[str, tuple[N, ...]]
    noises: Mapping[str, tuple[Noise[N], ...]]
    picks: Mapping[str, N]
    """Where a subgradient or linear minimiser is not unique: from 0, the least, to 1."""

    def mapped(self, change: Callable[[N], M]) -> Cast[M]:
        return Cast(
            self.dimension,
            {name: member.mapped(change) for name, member in self.members.items()},
            {name: tuple(map(change, point)) for name, point in self.points.items()},
            {name: tuple(x.mapped(change) for x in laws) for name, laws in self.noises.items()},
            {name: change(pick) for name, pick in self.picks.items()},
        )


@dataclass(frozen=True)
class Side:
    """One side of a box. None is an infinite end, and a `strict` side leaves out an end at 0."""

    low: Fraction | None
    high: Fraction | None
    strict: bool = False


@dataclass(frozen=True)
class Onwards:
    """Why a run goes on for ever: from the step `first`, each `period` steps keep it in the box."""

    first: int = 0
    box: Mapping[str, tuple[Side, ...]] = field(default_factory=dict)
    period: int = 1
    split: bool = False
    """Whether negative, zero and positive coordinates of the newest vectors are separate cases."""
    certificate: Certificate | None = field(default=None, repr=False)
    """A proof that the rules meet the hypotheses on scalars, where intervals do not show it."""


@dataclass(frozen=True, repr=False)
class VectorInstance(Part):
    cast: Cast[Fraction]
    values: Mapping[Expr, Expr]
    """The parameters and single terms of scalar sequences, each from those before it."""
    rules: Mapping[Term, Expr]
    """For each scalar sequence without a line, such as eta[t] or lam[t+1]: its other terms."""
    tail: Onwards = field(default_factory=Onwards)

    def to_json(self) -> dict[str, Any]:
        cast = self.cast.mapped(str)
        box = {name: list(map(_encode_side, sides)) for name, sides in self.tail.box.items()}
        return {
            "dimension": cast.dimension,
            "members": {name: _encode_member(member) for name, member in cast.members.items()},
            "points": {name: list(point) for name, point in cast.points.items()},
            "noises": {name: list(map(_encode_noise, laws)) for name, laws in cast.noises.items()},
            "picks": dict(cast.picks),
            "values": [[encode(leaf), encode(expand(x))] for leaf, x in self.values.items()],
            "rules": [[encode(term), encode(expand(x))] for term, x in self.rules.items()],
            "tail": vars(self.tail) | {"box": box},
        }

    @staticmethod
    def from_json(data: object) -> VectorInstance:
        """Raises `Rejected` unless the data has the form of an instance."""
        keys = "dimension members points noises picks values rules tail"
        record = read_record(data, set(keys.split()))

        def formulas(key: str) -> dict[Any, Expr]:
            pairs = _items(record[key], lambda pair: _items(pair, lambda x: x, 2))
            for pair in pairs:
                for formula in pair:
                    read_formula(formula)
            found = {decode(leaf): decode(value) for leaf, value in pairs}
            require(len(found) == len(pairs), f"`{key}` names something twice")
            require(all(isinstance(x, Sym | Term) for x in found), f"`{key}` is for names or terms")
            return found

        cast = Cast(
            read_integer(record["dimension"]),
            _named(record["members"], _member),
            _named(record["points"], _vector),
            _named(record["noises"], lambda laws: _items(laws, _noise)),
            _named(record["picks"], _number),
        )
        return VectorInstance(cast, formulas("values"), formulas("rules"), _tail(record["tail"]))


def _encode_member(member: Member[str]) -> dict[str, Any]:
    match member:
        case AffineMap(matrix, offset):
            return {"matrix": list(map(list, matrix)), "offset": list(offset)}
        case RandomFunction(outcomes):
            return {"outcomes": [[p, _encode_member(function)] for p, function in outcomes]}
    curves = [
        {"pieces": list(map(list, c.pieces)), "knots": list(c.knots), "low": c.low, "high": c.high}
        for c in member.curves
    ]
    return {"curves": curves} | ({"axes": list(map(list, member.axes))} if member.axes else {})


def _encode_noise(noise: Noise[str]) -> dict[str, Any]:
    outcomes = [[p, list(c)] for p, c in noise.outcomes]
    return {"outcomes": outcomes, "signed": noise.signed, "until": noise.until}


def _encode_side(side: Side) -> dict[str, Any]:
    low, high = (None if end is None else str(end) for end in (side.low, side.high))
    return {"low": low, "high": high, "strict": side.strict}


def _items(data: object, read: Callable[[Any], Item], count: int = 0) -> tuple[Item, ...]:
    items = read_list(data)
    require(len(items) <= MOST_ITEMS, f"a list has at most {MOST_ITEMS:,} entries")
    require(count in (0, len(items)), f"expected a list of {count}, found {data!r:.60}")
    return tuple(map(read, items))


def _named(data: object, read: Callable[[Any], Item]) -> dict[str, Item]:
    if not isinstance(data, dict):
        raise Rejected(f"expected an object, found {data!r:.60}")
    return {read_name(name): read(item) for name, item in data.items()}


def _number(data: object) -> Fraction:
    if not (isinstance(data, str) and NUMBER.fullmatch(data)):
        raise Rejected(f"expected a number in quotes, of at most 4,000 digits, found {data!r:.60}")
    return Fraction(data)


def _end(data: object) -> Fraction | None:
    return None if data is None else _number(data)


def _flag(data: object) -> bool:
    require(isinstance(data, bool), f"expected true or false, found {data!r:.60}")
    return bool(data)


def _vector(data: object) -> tuple[Fraction, ...]:
    return _items(data, _number)


def _outcomes(data: object, read: Callable[[Any], Item]) -> tuple[tuple[Fraction, Item], ...]:
    pairs = _items(data, lambda pair: _items(pair, lambda x: x, 2))
    return tuple((_number(p), read(outcome)) for p, outcome in pairs)


def _curve(data: object) -> Piecewise[Fraction]:
    record = read_record(data, {"pieces", "knots", "low", "high"})
    pieces = _items(record["pieces"], lambda piece: _items(piece, _number, 3))
    knots, low, high = _vector(record["knots"]), _end(record["low"]), _end(record["high"])
    require(len(pieces) == len(knots) + 1, "a function has one more piece than knots")
    return Piecewise(tuple((a, b, c) for a, b, c in pieces), knots, low, high)


def _separable(data: object) -> Separable[Fraction]:
    record = read_record(data, {"curves"}, optional="axes")
    return Separable(_items(record["curves"], _curve), _items(record["axes"], _vector))


def _member(data: object) -> Member[Fraction]:
    if isinstance(data, dict) and "matrix" in data:
        record = read_record(data, {"matrix", "offset"})
        return AffineMap(_items(record["matrix"], _vector), _vector(record["offset"]))
    if isinstance(data, dict) and "outcomes" in data:
        return RandomFunction(_outcomes(read_record(data, {"outcomes"})["outcomes"], _separable))
    return _separable(data)


def _noise(data: object) -> Noise[Fraction]:
    record = read_record(data, {"outcomes", "signed", "until"})
    until = None if record["until"] is None else read_integer(record["until"])
    return Noise(_outcomes(record["outcomes"], _vector), _flag(record["signed"]), until)


def _side(data: object) -> Side:
    record = read_record(data, {"low", "high", "strict"})
    return Side(_end(record["low"]), _end(record["high"]), _flag(record["strict"]))


def _tail(data: object) -> Onwards:
    record = read_record(data, {"first", "box", "period", "split", "certificate"})
    if not ((certificate := record["certificate"]) is None or isinstance(certificate, dict)):
        raise Rejected("`certificate` is an object or null")
    box = _named(record["box"], lambda sides: _items(sides, _side))
    first, period = read_integer(record["first"]), read_integer(record["period"])
    return Onwards(first, box, period, _flag(record["split"]), certificate)
