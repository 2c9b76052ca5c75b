from fractions import Fraction

import pytest
import sympy
from flint import fmpz_mpoly_ctx

from proofs.budget import OutOfWork
from proofs.formula.ratio import MOST_DEGREE, Ratio, Ring
from proofs.formula.text import text
from proofs.formula.tree import Sym, call

x, y = Sym("x"), Sym("y")
X, Y = sympy.symbols("x y")
FUNCTIONS = [
    lambda x, y: (x**2 - y**2) / (x - y),
    lambda x, y: 1 / (2 * x) + 1 / (3 * y) - x / (6 * x * y),
    lambda x, y: (1 - x / y) ** -2 * (y - x),
    lambda x, y: x / (1 - 2 * y) + (x + y) ** 3 / (1 - 2 * y),
    lambda x, y: -(x + 1) / (-4 * y - 6) - 7,
    lambda x, y: (x + y) * (x - y) - x**2 + y**2,
]


def in_sympy(ring, ratio):
    return sympy.sympify(text(ring.quotient(ratio)), rational=True)


@pytest.mark.parametrize("function", FUNCTIONS)
def test_a_ratio_is_the_function_in_lowest_terms(function):
    ring = Ring([x, y])
    ratio, expected = ring.ratio(function(x, y)), sympy.cancel(function(X, Y))
    assert sympy.cancel(in_sympy(ring, ratio) - expected) == 0
    assert ratio.bottom.total_degree() == sympy.total_degree(sympy.denom(expected), X, Y)
    assert ratio.bottom.leading_coefficient() == 1
    assert ratio.is_zero == (expected == 0)


@pytest.mark.parametrize("function", FUNCTIONS)
def test_substitution_agrees_with_sympy(function):
    ring = Ring([x, y])
    found = ring.ratio(function(x, y)).at(ring.variable(x), ring.ratio((y + 2) / (3 * y)))
    assert sympy.cancel(in_sympy(ring, found) - function((Y + 2) / (3 * Y), Y)) == 0


def test_coefficients_exist_only_for_a_polynomial_in_the_variable():
    ring = Ring([x, y])
    ratio = ring.ratio((x**2 * y + 3) / (2 * y))
    expected = [3 / (2 * Y), 0, sympy.Rational(1, 2)]
    assert [in_sympy(ring, c) for c in ratio.coefficients(ring.variable(x))] == expected
    assert ratio.coefficients(ring.variable(y)) == []


def test_a_function_value_is_a_variable_like_any_other():
    ring, root = Ring(), call("sqrt", x)
    assert ring.ratio((3 * root + 3) / (2 * root + 2)).constant == Fraction(3, 2)
    assert ring.ratio(root**2 / x).constant is None


def test_over_the_integers_the_content_cancels_and_the_sign_goes_on_top():
    (z,) = fmpz_mpoly_ctx.get(("z", 1)).gens()
    ratio = Ratio.of(6 * z**2 + 6 * z, -4 * z)
    assert (ratio.top, ratio.bottom) == (-3 * z - 3, 2)
    assert Ratio.of(6 * z, -4 * z).constant == Fraction(-3, 2)


def test_only_a_limited_ratio_gives_up_on_size():
    ring = Ring([x])
    with pytest.raises(OutOfWork):
        ring.ratio(x ** (MOST_DEGREE + 1))
    unlimited = Ratio(ring.poly(x), ring.one, limited=False)
    assert ((-unlimited * unlimited) ** MOST_DEGREE).degree == 2 * MOST_DEGREE


def test_nothing_is_divided_by_zero():
    with pytest.raises(OutOfWork):
        Ring().ratio(1 / (x * y - y * x))
