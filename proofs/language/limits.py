"""Limits on formulas, checked before anything is expanded or computed."""

from __future__ import annotations

import math
import re
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from proofs.errors import InputError
from proofs.formula.operators import OPERATORS
from proofs.formula.rationals import FRACTIONS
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

MAX_CHARACTERS = 20_000
MAX_DEPTH = 100
MAX_RELATIONS = 500
MAX_NODES = 50_000
MAX_WRITTEN_DIGITS = 1000
MAX_DIGITS = 4000
MAX_DEGREE = 1000
MAX_MONOMIALS = 10**6
MAX_EXPONENT = 10**6
MAX_OFFSET = 100
MAX_INDEX = 10_000
MAX_NESTED_SUMS = 4

NUMBER = r"(?:[0-9]+(?:_[0-9]{3})*(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
TOO_DEEP = f"the formula is nested more than {MAX_DEPTH} levels deep, which is the limit"


def read_number(written: str) -> Fraction:
    """The exact value of a decimal such as `0.1` or `1e-30`."""
    mantissa, _, exponent = written.lower().partition("e")
    digits = len(re.sub(r"\D", "", mantissa))
    if len(exponent) > 9 or max(digits, abs(int(exponent or 0))) > MAX_WRITTEN_DIGITS:
        raise InputError(
            f"the number {written[:20]}{'...' * (len(written) > 20)} is past the limit of "
            f"{MAX_WRITTEN_DIGITS} digits and exponents up to ±{MAX_WRITTEN_DIGITS}"
        )
    return Fraction(written)


@dataclass(frozen=True)
class Size:
    """What a formula would come to with its abbreviations and powers written out."""

    nodes: int = 1
    depth: int = 1
    degree: float = 0
    digits: float = 0
    summands: int = 1
    value: Fraction = Fraction(1)
    """Its value with each name a little above 1: only the order of magnitude is used."""
    sums: int = 0
    """How deeply sums, products and extrema over a range nest."""


def check_size(node: Expr | Rel) -> None:
    """Refuse a formula that is too large. Shared abbreviations are measured only once."""
    measured: dict[int, Size] = {}

    def measure(part: Expr | Rel, level: int) -> Size:
        if level > MAX_DEPTH:
            raise InputError(TOO_DEEP)
        if id(part) not in measured:
            size = _size(part, [measure(child, level + 1) for child in children(part)])
            _refuse_if_large(size)
            measured[id(part)] = size
        return measured[id(part)]

    measure(node, 1)


def _refuse_if_large(size: Size) -> None:
    if size.depth > MAX_DEPTH:
        raise InputError(TOO_DEEP)
    if size.sums > MAX_NESTED_SUMS:
        raise InputError(
            f"sums and products are nested more than {MAX_NESTED_SUMS} deep, which is the limit; "
            "make an inner one a sequence with a step of its own"
        )
    if size.nodes > MAX_NODES:
        raise InputError(
            f"with its abbreviations written out, the formula is past the limit of {MAX_NODES} "
            "symbols; make a large abbreviation a parameter, and bound it in `assume`"
        )
    _refuse_growth(size.degree, size.digits)


def _refuse_growth(degree: float | Fraction, digits: float | Fraction) -> None:
    if digits > MAX_DIGITS:
        raise InputError(
            f"a number in the formula is too large: the limit is {MAX_DIGITS} digits; "
            "use a parameter in its place"
        )
    if degree > MAX_DEGREE:
        raise InputError(
            f"the formula's degree is past the limit of {MAX_DEGREE}; "
            "use a parameter for a large exponent"
        )


def _size(node: Expr | Rel, parts: Sequence[Size]) -> Size:
    if isinstance(node, Num):
        return Size(digits=_digits(node.value), value=node.value)
    if isinstance(node, Op) and not node.args:
        return Size(digits=1, value=Fraction(22, 7))
    if isinstance(node, Sym | Term | Index | BoundVariable | VectorName | MapName):
        return Size(degree=1, value=1 + Fraction(1 + zlib.crc32(repr(node).encode()) % 32, 127))
    name = node.name if isinstance(node, Op) else ""
    combine: Callable[[list[float]], float] = sum if name in ("*", "/") else max
    degree = combine([part.degree for part in parts])
    digits = combine([part.digits for part in parts])
    if name == "^":
        degree, digits = _power_growth(*parts)
    elif name == "exp":
        degree, digits = _power_growth(Size(digits=math.log10(math.e)), parts[0])
    elif isinstance(node, TermAt | Over):
        degree = max(degree, 1)
    _refuse_growth(degree, digits)
    branches = parts[1:] if isinstance(node, If) else parts[:1] if isinstance(node, Over) else parts
    value = _value(name, [part.value for part in branches])
    if isinstance(node, TermAt):
        value = Fraction(9, 8)
    if degree == 0:
        digits = _digits(value)
    elif _digits(value) > MAX_DIGITS:
        value = Fraction(10**MAX_DIGITS if abs(value) > 1 else 1)
    summed = name in ("+", "neg") or isinstance(node, Named)
    return Size(
        nodes=1 + sum(part.nodes for part in parts),
        depth=1 + max(part.depth for part in parts),
        degree=degree,
        digits=digits,
        summands=sum(part.summands for part in parts) if summed and degree else 1,
        value=value,
        sums=max(part.sums for part in parts) + isinstance(node, Over),
    )


def _power_growth(base: Size, exponent: Size) -> tuple[float, float]:
    times = abs(exponent.value)
    if times > MAX_EXPONENT:
        raise InputError(
            f"an exponent in the formula is too large: the limit is {MAX_EXPONENT:,}; "
            "use a parameter in its place"
        )
    if exponent.degree:
        return max(base.degree, 1), base.digits
    degree = base.degree * max(float(times), 1)
    _refuse_growth(degree, 0)
    if math.comb(int(times) + base.summands - 1, base.summands - 1) > MAX_MONOMIALS:
        raise InputError(
            f"a power of a sum would have more than {MAX_MONOMIALS:,} terms, which is the limit; "
            "make the sum a parameter"
        )
    return degree, base.digits * float(times)


def _value(name: str, values: list[Fraction]) -> Fraction:
    if name not in OPERATORS:
        return max(values, key=abs)
    operation = _MAGNITUDES.operations[name]
    if OPERATORS[name].arity is not None:
        return operation(*values)
    total = values[0]
    for value in values[1:]:
        if _digits(total) > MAX_DIGITS:
            break
        total = operation(total, value)
    return total


def _power(base: Fraction, exponent: Fraction) -> Fraction:
    if base and exponent.denominator == 1 and _digits(base) * abs(exponent) <= MAX_DIGITS:
        return base**exponent.numerator
    magnitude = max(-MAX_DIGITS, min(MAX_DIGITS, _log10(base) * float(exponent)))
    return Fraction(round(10 ** (magnitude % 1 + 12))) * Fraction(10) ** (int(magnitude // 1) - 12)


def _counted(n: Fraction, k: Fraction | None = None) -> Fraction:
    """Roughly n!, or the binomial coefficient."""
    top = int(abs(n))
    factors = top if k is None else min(int(abs(k)), max(top - int(abs(k)), 0))
    if factors > 4 * MAX_DIGITS or factors * _log10(n) > 8 * MAX_DIGITS:
        return Fraction(10 ** (MAX_DIGITS + 1))
    return Fraction(math.factorial(top) if k is None else math.comb(top, factors))


_MAGNITUDES = replace(
    FRACTIONS,
    divide=lambda x, y: x / (y or 1),
    power=_power,
    sqrt=lambda x: _power(x, Fraction(1, 2)),
    log=lambda x: Fraction(_log10(x) * math.log(10)),
    exp=lambda x: _power(Fraction(math.e), x),
    factorial=_counted,
    binomial=_counted,
    maximum=lambda x, y: max(x, y, key=abs),
)
"""Rough values of bounded length, which are never undefined."""


def _log10(value: Fraction) -> float:
    return math.log10(abs(value.numerator) or 1) - math.log10(value.denominator)


def _digits(value: Fraction) -> float:
    return math.log10(max(abs(value.numerator), value.denominator))
