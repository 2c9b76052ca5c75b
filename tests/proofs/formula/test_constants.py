import operator
from contextlib import suppress
from fractions import Fraction
from math import prod

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from proofs.formula.constants import folded, neat, negative, over, plus, times
from proofs.formula.text import text
from proofs.formula.tree import ONE, ZERO, Num, Op, Sym, T, call, lift

x, y = Sym("x"), Sym("y")
POINT = {x: Fraction(7, 3), y: Fraction(-5, 11)}
MEANINGS = {
    "+": lambda *parts: sum(parts),
    "*": lambda *parts: prod(parts),
    "/": operator.truediv,
    "^": operator.pow,
    "neg": operator.neg,
    "min": min,
}
formulas = st.recursive(
    st.sampled_from([x, y, *map(lift, (0, 1, -1, 2, 6, Fraction(-3, 4)))]),
    lambda parts: st.one_of(
        st.builds(call, st.sampled_from(["+", "*", "/", "min"]), parts, parts),
        st.builds(operator.neg, parts),
        st.builds(operator.pow, parts, st.integers(-2, 3)),
    ),
    max_leaves=8,
)


def value(expr):
    if isinstance(expr, Op):
        return MEANINGS[expr.name](*map(value, expr.args))
    return expr.value if isinstance(expr, Num) else POINT[expr]


def value_if_defined(expr):
    with suppress(ZeroDivisionError):
        return value(expr)
    return None


@settings(max_examples=200)
@given(formulas, formulas)
def test_folding_keeps_the_value_wherever_there_is_one(a, b):
    pairs = [(a + b, plus(a, b)), (a * b, times(a, b)), (a / b, over(a, b)), (-a, negative(a))]
    pairs += [(whole, tidy(whole)) for whole, _ in pairs for tidy in (folded, neat)]
    for original, shorter in pairs:
        if (expected := value_if_defined(original)) is not None:
            assert value(shorter) == expected


@pytest.mark.parametrize("tidy", [folded, neat])
@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        (T + 1 + 1, "t + 2"),
        (x * 0 + y**1, "y"),
        (call("exp", ZERO) * x + call("log", ONE), "x"),
        (2 * (3 * x), "6*x"),
        (y - x, "y - x"),
    ],
)
def test_numbers_are_gathered_and_the_rest_stays(tidy, formula, expected):
    assert text(tidy(formula)) == expected


def test_only_neat_makes_one_fraction():
    stacked = (x / 2) / (y / 3)
    assert folded(stacked) == stacked
    assert text(neat(stacked)) == "3*x/(2*y)"
