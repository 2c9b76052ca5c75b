"""Relations at one point: Arb, exact arithmetic and closed forms."""

import random
from fractions import Fraction

import mpmath
import pytest
from flint import arb, ctx

from numerics.arithmetic import balls
from numerics.arithmetic.formula import Formula, Undefined
from numerics.arithmetic.values import number_text
from numerics.sweep.grid import Grid, Span
from proofs.formula.tree import Term
from proofs.language import parse_formula, parse_relations


def decide(relation, t=0, terms=None, **values):
    (parsed,) = parse_relations(relation)
    return Formula(parsed).decide({n: Fraction(x) for n, x in values.items()}, t, terms)


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ("0.1 + 0.2", "0.3"),
        ("log(1)", "0"),
        ("log(6)", "log(2) + log(3)"),
        ("exp(2*log(x))", "x^2"),
        ("exp(1)*exp(x)", "exp(1 + x)"),
        ("sqrt(4/9)", "2/3"),
        ("(8/27)^(2/3)", "4/9"),
        ("sqrt(8)", "2*sqrt(2)"),
        ("4*x/(2*sqrt(x))^2", "1"),
        ("1/(1 + sqrt(2))", "sqrt(2) - 1"),
        ("sqrt(1 + sqrt(x))^2", "1 + sqrt(x)"),
        ("floor(log(8)/log(2))", "3"),
        ("ceil(-x)", "0"),
        ("0^0", "1"),
        ("(-2)^3", "-8"),
        ("(1/0 if x > 1 else 1)", "1"),
    ],
)
def test_a_tie_holds_and_its_strict_form_fails(left, right):
    verdicts = [decide(f"{left} {op} {right}", x="1/3") for op in ("<=", "==", ">=", "<", ">")]
    assert verdicts == [True, True, True, False, False]
    assert decide(f"{left} + 1e-300 <= {right}", x="1/3") is False


def test_a_tie_that_no_rule_shows_is_left_undecided():
    assert decide("sqrt(3 + 2*sqrt(2)) <= 1 + sqrt(2)") is None
    assert decide("sqrt(3 + 2*sqrt(2)) < 1 + sqrt(2)") is None


@pytest.mark.parametrize("relation", ["Y[t] <= 1", "Y[t] > 1", "Y[t] == 1"])
def test_overlapping_balls_decide_nothing(relation):
    overlapping = arb(1, 1e-9)
    assert not (overlapping > 1 or overlapping <= 1)
    assert decide(relation, terms={Term("Y"): overlapping}) is None


def test_the_exponential_that_mpmath_iv_gets_wrong():
    x = Fraction(3893924827815215, 2**50)
    term, total = Fraction(1), Fraction(0)
    for k in range(1, 100):
        total, term = total + term, term * x / k
    upper = Fraction(float(mpmath.iv.exp(mpmath.iv.mpf(float(x))).b))
    assert upper < total, "the partial sum is below exp(x), and already above iv's upper end"
    assert decide("exp(x) <= u", x=x, u=upper) is False


@pytest.mark.parametrize(
    "formula",
    ["x/(x - x)", "0*log(-x)", "sqrt(-x)^0", "(-x)^x", "(x - x)^(-1)", "1/(sqrt(8) - 2*sqrt(2))"],
)
def test_undefined_values_are_never_compared(formula):
    with pytest.raises(Undefined, match="undefined"):
        decide(f"{formula} <= 1", x="1/3")


def test_closed_forms_agree_with_mpmath_on_random_formulas():
    generator = random.Random(5)

    def positive(depth):
        if depth == 0:
            p, q = generator.randint(1, 12), generator.randint(1, 4)
            return f"({p}/{q})", mpmath.mpf(p) / q
        (a, x), (b, y) = positive(depth - 1), positive(generator.randrange(depth))
        return generator.choice(
            [
                (f"({a} + {b})", x + y),
                (f"({a}*{b})", x * y),
                (f"({a}/{b})", x / y),
                (f"sqrt({a})", mpmath.sqrt(x)),
                (f"({a}^(-4/3))", x ** (mpmath.mpf(-4) / 3)),
                (f"log(1 + {a})", mpmath.log(1 + x)),
                (f"exp(1/(1 + {a}))", mpmath.exp(1 / (1 + x))),
            ]
        )

    with mpmath.workdps(60), balls.precision(200):
        for _ in range(120):
            formula, expected = positive(3)
            found = Formula(parse_formula(formula)).enclose({}, bits=200)
            assert abs(found / arb(expected) - 1) < 1e-45, formula


def test_precision_is_put_back():
    before = ctx.prec
    decide("exp(1) < 3")
    assert ctx.prec == before


@pytest.mark.parametrize(("low", "high"), [(19, 10**6), (1, Fraction(1000001, 1000000))])
def test_a_logarithmic_axis_rises_between_exact_ends_in_short_decimals(low, high):
    values = list(Span(Fraction(low), Fraction(high), 1000, logarithmic=True))
    assert (values[0], values[-1]) == (low, high)
    assert values == sorted(set(values))
    assert all(len(number_text(value)) < 15 and "/" not in number_text(value) for value in values)
    assert float(values[333]) == pytest.approx(low * (high / low) ** (1 / 3), rel=1e-5)


def test_a_grid_is_a_product_whose_last_axis_varies_fastest():
    grid = Grid({"c": Fraction(7)}, {"a": (1, 2), "b": Span(Fraction(0), Fraction(1), 4)})
    points = [tuple(grid.point(place).values()) for place in range(grid.size)]
    assert points == [(7, a, Fraction(b, 3)) for a in (1, 2) for b in range(4)]
