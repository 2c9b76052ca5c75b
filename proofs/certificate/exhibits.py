"""An instance as formulas, for the terminal and for LaTeX."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import inf
from typing import TypeAlias

from proofs.certificate.instance import (
    AffineMap,
    Member,
    Noise,
    Piecewise,
    RandomFunction,
    Separable,
    VectorInstance,
)
from proofs.formula.constants import joined, neat, times
from proofs.formula.text import chains, text
from proofs.formula.tree import (
    ZERO,
    Expr,
    If,
    MapName,
    Num,
    Op,
    Rel,
    Sym,
    T,
    VectorName,
    call,
    lift,
    walk,
)
from proofs.study.setting import CHOICES, ORIGIN, Line, Setting
from proofs.views import Part

Root: TypeAlias = Callable[[Expr], Fraction | None]
"""The square root of a variance, if that is a rational constant."""
TUPLE = ""
"""The name of the `Op` that lists the coordinates of a vector, so that it prints as (1, 0)."""


@dataclass(frozen=True)
class Alternative:
    value: Expr
    chance: Fraction | None = None
    """None where nothing is random, or the probability is not a short rational."""
    within: tuple[Rel, ...] = ()
    """For a function, where it is finite. For a set, which of the points `value` it holds."""


@dataclass(frozen=True, repr=False)
class Exhibit(Part):
    """`subject` equals its one alternative, or each of them with its chance."""

    subject: Expr
    alternatives: tuple[Alternative, ...]
    span: tuple[Rel, ...] = ()
    """The t for which this holds, if not all."""
    remark: str = ""
    """Words that take the place of the alternatives."""

    def name(self, index: str) -> str:
        span = f" for {' and '.join(chains(self.span, index))}" if self.span else ""
        return text(self.subject, index).replace("((", "(").replace("))", ")") + span

    def value(self, index: str) -> str:
        return self._law(index) + f", where {self.convention}" * bool(self.convention)

    @property
    def convention(self) -> str:
        parts = [x for x in walk(*(x.value for x in self.alternatives)) if isinstance(x, Op)]
        names = {part.name for part in parts}
        by_coordinate = ", and signs multiply coordinate by coordinate" * (TUPLE in names)
        return f"sign(0) = 1{by_coordinate}" if "sign" in names else ""

    def _law(self, index: str) -> str:
        values = [self._worded(x, index) for x in self.alternatives]
        chances = [x.chance for x in self.alternatives]
        if len(values) < 2:
            return self.remark or values[0]
        if len(set(chances)) == 1:
            return f"{' or '.join(values)}, with equal chance"
        return ", or ".join(
            f"{x} with probability {p}" for x, p in zip(values, chances, strict=True)
        )

    def _worded(self, alternative: Alternative, index: str) -> str:
        value, within = text(alternative.value, index), ", ".join(chains(alternative.within))
        if isinstance(self.subject, MapName):
            return f"{{{value} : {within}}}" if within else "the whole space"
        if isinstance(alternative.value, If) and (within or alternative.chance):
            value = f"({value})"
        return value + (f" where {within}, and infinite elsewhere" if within else "")


def vector(coordinates: Sequence[Expr | Fraction]) -> Expr:
    parts = tuple(map(lift, coordinates))
    return Op(TUPLE, parts) if len(parts) > 1 else parts[0]


def exhibits_of(
    setting: Setting, instance: VectorInstance, taken: set[str], root: Root
) -> Iterator[Exhibit]:
    """`taken` are the names of parameters, which the coordinates must not have."""
    cast, unused = instance.cast, [x for x in "xuvwyzrspqabc" if x not in taken]
    letters = unused[:1] if cast.dimension == 1 else [x for x in unused if x != "x"]
    variables = [Sym(letter) for letter in letters[: cast.dimension]]
    for name, declaration in setting.declared.items():
        if name in cast.points:
            yield Exhibit(VectorName(name), (Alternative(vector(cast.points[name])),))
        else:
            yield _member(MapName(name), declaration.kind, cast.members[name], variables)
    for line in setting.lines:
        if isinstance(line.value, Op) and line.value.name in ("unbiased", "near"):
            yield from _laws(line, cast.noises[line.term.name], root)
        elif isinstance(line.value, Op) and line.value.name in CHOICES:
            pick = cast.picks[line.term.name]
            words = {0: "the least", 1: "the greatest", Fraction(1, 2): "the middle one"}
            which = words.get(pick, f"the one at {pick} of the way from the least to the greatest")
            remark = f"{which}, where there are several"
            yield Exhibit(
                line.term, (), remark=remark + " (in each coordinate)" * (variables[1:] != [])
            )


def _member(name: MapName, kind: str, member: Member[Fraction], x: Sequence[Expr]) -> Exhibit:
    subject = Op("apply", (name, vector(x)))
    if isinstance(member, AffineMap):
        rows = zip(member.matrix, member.offset, strict=True)
        image = [_sum([*zip(row, x, strict=True), (b, lift(1))]) for row, b in rows]
        return Exhibit(subject, (Alternative(vector(image)),))
    if isinstance(member, RandomFunction):
        outcomes = (_function(f, x, None if p == 1 else p) for p, f in member.outcomes)
        return Exhibit(subject, tuple(outcomes))
    if kind == "convex_set":
        return Exhibit(name, (Alternative(vector(x), within=_function(member, x).within),))
    if kind == "operator":
        slopes = [_cases(curve, k, slope=True) for curve, k in zip(member.curves, x, strict=True)]
        return Exhibit(subject, (Alternative(vector(slopes)),))
    return Exhibit(subject, (_function(member, x),))


def _function(
    member: Separable[Fraction], x: Sequence[Expr], chance: Fraction | None = None
) -> Alternative:
    parts, within = [], []
    turned = [_sum(list(zip(axis, x, strict=True))) for axis in member.axes]
    for curve, k in zip(member.curves, turned or x, strict=True):
        parts.append(_cases(curve, k))
        within += [] if curve.low is None else [Rel("<=", Num(curve.low), k)]
        within += [] if curve.high is None else [Rel("<=", k, Num(curve.high))]
    return Alternative(joined("+", [x for x in parts if x != ZERO]), chance, tuple(within))


def _cases(curve: Piecewise[Fraction], x: Expr, *, slope: bool = False) -> Expr:
    """An even function is written in |x|."""
    pieces, knots, one, linear = curve.pieces, curve.knots, lift(1), x
    mirrored = tuple((a, -b, c) for a, b, c in reversed(pieces)), tuple(-k for k in knots[::-1])
    if knots and not slope and (pieces, knots) == mirrored:
        knots = tuple(k for k in knots if k > 0)
        pieces, linear = pieces[-len(knots) - 1 :], call("abs", x)
    *earlier, formula = (
        _sum([(a, x), (b, one)] if slope else [(a / 2, x**2), (b, linear), (c, one)])
        for a, b, c in pieces
    )
    for piece, knot in zip(reversed(earlier), reversed(knots), strict=True):
        formula = If(Rel("<=", linear, Num(knot)), piece, formula)
    return formula


def _sum(terms: Sequence[tuple[Fraction, Expr]]) -> Expr:
    parts = [(k, neat(times(Num(abs(k)), x))) for k, x in terms if k]
    return joined("+", [x if k > 0 else -x for k, x in parts])


def _laws(line: Line, laws: Sequence[Noise[Fraction]], root: Root) -> Iterator[Exhibit]:
    assert isinstance(line.value, Op)
    (centre, variance), since = line.value.args, None
    size = call("sqrt", variance) if (number := root(variance)) is None else Num(number)
    for place, noise in enumerate(laws):
        end = inf if noise.until is None else noise.until
        if any(other.until is None or other.until >= end for other in laws[:place]):
            continue  # A term follows the first law that reaches it.
        values = (
            Alternative(_moved(centre, size, c, signed=noise.signed), None if p == 1 else p)
            for p, c in noise.outcomes
        )
        until = None if noise.until is None else noise.until - line.term.offset
        if line.term.fixed:
            if (since is None or since <= 0) and (until is None or until > 0):
                yield Exhibit(line.term, tuple(values))
        elif until is None or until > (line.first or 0):
            yield Exhibit(line.term, tuple(values), steps_between(since, until, line.first or 0))
        since = until


def steps_between(since: int | None, until: int | None, first: int) -> tuple[Rel, ...]:
    since = first if since is None else max(since, first)
    if until is None:
        return (Rel(">=", T, lift(since)),) if since > first else ()
    if until == since + 1:
        return (Rel("==", T, lift(since)),)
    return Rel("<=", lift(since), T), Rel("<=", T, lift(until - 1))


def _moved(centre: Expr, size: Expr, c: Sequence[Fraction], *, signed: bool) -> Expr:
    if not any(c) or size == ZERO:
        return centre
    if isinstance(size, Num):
        c, size = [size.value * x for x in c], lift(1)
    step = vector(c) if c[1:] else Num(abs(c[0]))
    factors = [x for x in (step, size, call("sign", centre) if signed else lift(1)) if x != lift(1)]
    move = joined("*", factors) if c[1:] or c[0] > 0 else -joined("*", factors)
    return move if centre == ORIGIN else centre + move
