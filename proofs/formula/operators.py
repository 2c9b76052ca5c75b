"""What each operator of the formula language means, and how it is written.

To add one, give it a row of `OPERATORS`. If its value needs a new primitive, add that to
`Arithmetic`, and mypy lists the arithmetics that lack it. The checker keeps its own list.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from fractions import Fraction
from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeAlias, TypeVar

from proofs.formula.tree import ZERO, Expr, Op, Rel, call

Value = TypeVar("Value")
Domain: TypeAlias = tuple[tuple[Rel, ...], ...]
"""Cases. A value is defined where all the relations of some case hold."""


@dataclass(frozen=True, kw_only=True)
class Arithmetic(Generic[Value]):
    """The primitives of one kind of number. Outside a domain each gives its own "undefined"."""

    number: Callable[[Fraction], Value]
    add: Callable[[Value, Value], Value]
    subtract: Callable[[Value, Value], Value]
    negate: Callable[[Value], Value]
    multiply: Callable[[Value, Value], Value]
    divide: Callable[[Value, Value], Value]
    power: Callable[[Value, Value], Value]
    sqrt: Callable[[Value], Value]
    log: Callable[[Value], Value]
    exp: Callable[[Value], Value]
    absolute: Callable[[Value], Value]
    minimum: Callable[[Value, Value], Value]
    maximum: Callable[[Value, Value], Value]
    floor: Callable[[Value], Value]
    factorial: Callable[[Value], Value]
    binomial: Callable[[Value, Value], Value]
    """Of whole numbers n, k ≥ 0. It is 0 for k > n."""
    times_pi: Callable[[Value], Value]
    vanish: Callable[[Value], Value]
    """Zero, wherever the argument is defined."""
    positive: Callable[[Value], Any]
    nonnegative: Callable[[Value], Any]
    zero: Callable[[Value], Any]
    choose: Callable[[Any, Value, Value], Value]
    """One of two values, by the result of one of the three tests. Only it has to be defined."""

    @cached_property
    def operations(self) -> Mapping[str, Callable[..., Value]]:
        """The function for each instruction of a `Program`, bound once so that steps are cheap."""
        return {
            **{name: operator.value(self) for name, operator in OPERATORS.items()},
            "-": self.subtract,
            "vanish": self.vanish,
            "positive": self.positive,
            "nonnegative": self.nonnegative,
            "zero": self.zero,
            "if": self.choose,
        }


@dataclass(frozen=True)
class Change(Generic[Value]):
    """One argument of an operation, as a variable goes from x to y. For a derivative, y is x."""

    args: Sequence[Value]
    result: Value
    place: int
    """Which argument changes."""
    slope: Value
    """That argument's own slope."""
    moved: Callable[[Value], Value]
    """What a value at x is at y."""


class Binding(IntEnum):
    """How tightly a printed formula holds together. A looser operand gets brackets."""

    CONDITIONAL = 0
    SUM = 1
    SLASH = 2
    """`a/b` in LaTeX, where a reader cannot tell what `a/b c` divides by."""
    PRODUCT = 3
    POWER = 4
    CALL = 5
    ATOM = 6


class Latex(NamedTuple):
    """What stands before the arguments, and the brackets round them."""

    head: str
    opening: str = "("
    closing: str = ")"
    binding: Binding = Binding.POWER


@dataclass(frozen=True, kw_only=True)
class Operator:
    arity: int | None
    """None for two or more, which an arithmetic takes two at a time."""
    value: Callable[[Arithmetic[Any]], Callable[..., Any]]
    domain: Callable[..., Domain] | None = None
    """From the arguments. None if it is defined everywhere."""
    slope: Callable[[Arithmetic[Any], Change[Any]], Any]
    """What one argument adds to the slope. Over a ball with a jump or a kink it is undefined."""
    algebraic: bool = False
    """Whether `slope` is also the divided difference between two points."""
    plain: str
    binding: Binding = Binding.ATOM
    """Of the plain form. With ATOM and some arguments, it is typed as a function: `plain(x)`."""
    latex: Latex | None
    """None where the printer has a layout of its own, as for the signs of arithmetic."""
    coq: str
    sympy: str
    """Its name in SymPy or, where SymPy has no class for it, in the `operator` module."""

    @property
    def is_function(self) -> bool:
        return self.binding is Binding.ATOM and self.arity != 0


def domain(node: Op) -> Domain:
    """Where the operator is defined, given that its arguments are."""
    cases = OPERATORS[node.name].domain
    return cases(*node.args) if cases else ((),)


def _power_domain(base: Expr, exponent: Expr) -> Domain:
    """0^0 is 1."""
    return (
        (Rel("<", ZERO, base),),
        (Rel("<=", ZERO, exponent), Rel("<=", ZERO, base)),
        (Rel("<", base, ZERO), Rel("==", exponent, call("floor", exponent))),
    )


def _whole_numbers(*args: Expr) -> Domain:
    return (tuple(r for n in args for r in (Rel("<=", ZERO, n), Rel("==", n, call("floor", n)))),)


def _ceil(a: Arithmetic[Value]) -> Callable[[Value], Value]:
    negate, floor = a.negate, a.floor
    return lambda x: negate(floor(negate(x)))


def _product_slope(a: Arithmetic[Value], d: Change[Value]) -> Value:
    left, right = d.args
    return a.multiply(d.slope, d.moved(left) if d.place else right)


def _quotient_slope(a: Arithmetic[Value], d: Change[Value]) -> Value:
    bottom = d.args[1]
    if d.place == 0:
        return a.divide(d.slope, bottom)
    return a.negate(a.divide(a.multiply(d.slope, d.moved(d.result)), bottom))


def _power_slope(a: Arithmetic[Value], d: Change[Value]) -> Value:
    base, exponent = d.args
    scaled = a.multiply(d.slope, d.result)
    return a.multiply(scaled, a.log(base) if d.place else a.divide(exponent, base))


def _root_slope(a: Arithmetic[Value], d: Change[Value]) -> Value:
    # Where both roots are zero, so is their difference, and any slope will do.
    both = a.add(d.result, d.moved(d.result))
    return a.choose(a.zero(both), a.number(Fraction(0)), a.divide(d.slope, both))


def _extreme_slope(a: Arithmetic[Value], d: Change[Value], lead: Value) -> Value:
    """The first argument is the one taken where `lead` is positive."""
    zero = a.number(Fraction(0))
    return a.choose(a.positive(lead), *((zero, d.slope) if d.place else (d.slope, zero)))


def flat(a: Arithmetic[Value], value: Value) -> Value:
    """The slope of a step function: zero, where its value over the ball is a single number."""
    zero = a.number(Fraction(0))
    return a.choose(a.zero(a.subtract(value, value)), zero, zero)


OPERATORS: Mapping[str, Operator] = {
    "+": Operator(
        arity=None,
        value=lambda a: a.add,
        slope=lambda _, d: d.slope,
        algebraic=True,
        plain="+",
        binding=Binding.SUM,
        latex=None,
        coq="+",
        sympy="Add",
    ),
    "neg": Operator(
        arity=1,
        value=lambda a: a.negate,
        slope=lambda a, d: a.negate(d.slope),
        algebraic=True,
        plain="-",
        binding=Binding.SUM,
        latex=None,
        coq="-",
        sympy="neg",
    ),
    "*": Operator(
        arity=None,
        value=lambda a: a.multiply,
        slope=_product_slope,
        algebraic=True,
        plain="*",
        binding=Binding.PRODUCT,
        latex=None,
        coq="*",
        sympy="Mul",
    ),
    "/": Operator(
        arity=2,
        value=lambda a: a.divide,
        domain=lambda _, bottom: ((Rel("<", ZERO, bottom),), (Rel("<", bottom, ZERO),)),
        slope=_quotient_slope,
        algebraic=True,
        plain="/",
        binding=Binding.PRODUCT,
        latex=None,
        coq="/",
        sympy="truediv",
    ),
    "^": Operator(
        arity=2,
        value=lambda a: a.power,
        domain=_power_domain,
        slope=_power_slope,
        plain="^",
        binding=Binding.POWER,
        latex=None,
        coq="power",
        sympy="Pow",
    ),
    "sqrt": Operator(
        arity=1,
        value=lambda a: a.sqrt,
        domain=lambda x: ((Rel("<=", ZERO, x),),),
        slope=_root_slope,
        algebraic=True,
        plain="sqrt",
        latex=Latex(r"\sqrt", "{", "}"),
        coq="sqrt",
        sympy="sqrt",
    ),
    "log": Operator(
        arity=1,
        value=lambda a: a.log,
        domain=lambda x: ((Rel("<", ZERO, x),),),
        slope=lambda a, d: a.divide(d.slope, d.args[0]),
        plain="log",
        latex=Latex(r"\ln"),
        coq="ln",
        sympy="log",
    ),
    "exp": Operator(
        arity=1,
        value=lambda a: a.exp,
        slope=lambda a, d: a.multiply(d.slope, d.result),
        plain="exp",
        latex=Latex(r"\exp"),
        coq="exp",
        sympy="exp",
    ),
    "abs": Operator(
        arity=1,
        value=lambda a: a.absolute,
        slope=lambda a, d: a.choose(a.positive(d.args[0]), d.slope, a.negate(d.slope)),
        plain="abs",
        latex=Latex("", r"\lvert", r"\rvert", Binding.ATOM),
        coq="Rabs",
        sympy="Abs",
    ),
    "ceil": Operator(
        arity=1,
        value=_ceil,
        slope=lambda a, d: flat(a, d.result),
        plain="ceil",
        latex=Latex("", r"\lceil", r"\rceil", Binding.ATOM),
        coq="ceil",
        sympy="ceiling",
    ),
    "floor": Operator(
        arity=1,
        value=lambda a: a.floor,
        slope=lambda a, d: flat(a, d.result),
        plain="floor",
        latex=Latex("", r"\lfloor", r"\rfloor", Binding.ATOM),
        coq="floor",
        sympy="floor",
    ),
    "min": Operator(
        arity=None,
        value=lambda a: a.minimum,
        slope=lambda a, d: _extreme_slope(a, d, a.subtract(d.args[1], d.args[0])),
        plain="min",
        latex=Latex(r"\min", r"\{", r"\}"),
        coq="Rmin",
        sympy="Min",
    ),
    "max": Operator(
        arity=None,
        value=lambda a: a.maximum,
        slope=lambda a, d: _extreme_slope(a, d, a.subtract(d.args[0], d.args[1])),
        plain="max",
        latex=Latex(r"\max", r"\{", r"\}"),
        coq="Rmax",
        sympy="Max",
    ),
    "factorial": Operator(
        arity=1,
        value=lambda a: a.factorial,
        domain=_whole_numbers,
        slope=lambda a, d: flat(a, d.result),
        plain="factorial",
        latex=None,
        coq="factorial",
        sympy="factorial",
    ),
    "binomial": Operator(
        arity=2,
        value=lambda a: a.binomial,
        domain=_whole_numbers,
        slope=lambda a, d: flat(a, d.result),
        plain="binomial",
        latex=None,
        coq="binomial",
        sympy="binomial",
    ),
    # In a program only leaves have no arguments, so there π multiplies the number 1.
    "pi": Operator(
        arity=0,
        value=lambda a: a.times_pi,
        slope=lambda a, d: a.times_pi(d.slope),
        plain="π",
        latex=Latex(r"\pi", "", "", Binding.ATOM),
        coq="PI",
        sympy="pi",
    ),
}
