from fractions import Fraction

import pytest
import sympy

from proofs.errors import InputError
from proofs.formula.text import text
from proofs.formula.tree import Named, Num, Sym, T
from proofs.language import parse_formula
from proofs.symbolic import from_sympy, symbol, tidy, to_sympy
from tests.proofs.derivation.problems import value


@pytest.mark.parametrize(
    "formula",
    [
        "mu*L^2*T/(3*(L - mu))",
        "mu*t + 4*L",
        "1 - 2*mu*eta[t] + S*eta[t]^2",
        "(1 - a)*(1 - b)",
        "sqrt(2)*log(t + 1)/Y[t+1]",
        "max(1, a)*exp(-a)",
        "1 if t < K else 1/t",
    ],
)
def test_formulas_come_back_as_people_write_them(formula):
    assert text(from_sympy(to_sympy(parse_formula(formula)))) == formula


@pytest.mark.parametrize(
    "formula",
    [
        "-(a - 1)^3/(b - a)",
        "a - (b + 1)",
        "(a - 1)^2/(1 - b)^3 - 1",
        "-(-a - 1)*(b - 1)",
        "sqrt((a - b)^2)",
        "(a^2 - b^2)/(2*a + 2*b) + 1/(1/a + 1/b)^2",
        "2^(-a*t)*(a if a > b else (1 if a == 2 else b))",
    ],
)
def test_tidying_keeps_the_value(formula):
    parsed, values = parse_formula(formula), {"a": Fraction(2), "b": Fraction(7, 2)}
    assert value(parse_formula(text(tidy(parsed))), values, 3) == value(parsed, values, 3)


def test_sympys_special_names_are_plain_parameters():
    names = ("E", "I", "N", "S", "gamma", "beta", "lambda")
    assert to_sympy(parse_formula("*".join(names))).free_symbols == set(map(symbol, names))


def test_numbers_stay_exact():
    assert to_sympy(parse_formula("0.1")) == sympy.Rational(1, 10)
    assert tidy(Num(Fraction(-9072, 12245))) == Num(Fraction(-9072, 12245))


def test_the_index_is_not_a_parameter_called_t():
    assert to_sympy(T - Sym("t")) != 0


def test_tidy_keeps_abbreviations():
    short = Named("k", Sym("a") + 1)
    assert tidy(short + short) == 2 * short


@pytest.mark.parametrize("formula", ["1/0", "1/((a + 1)^2 - a^2 - 2*a - 1)", "sqrt(-1)", "log(0)"])
def test_what_is_not_real_is_bad_input(formula):
    with pytest.raises(InputError):
        tidy(parse_formula(formula))
