import pytest
import sympy

from proofs.formula.text import text
from proofs.formula.tree import Rel, Sym, T, Term, lift, substitute
from proofs.study.steps import (
    advanced,
    bound_on,
    bounded_terms,
    explicit_steps,
    latest,
    reach,
)

x, x1, x2, x0 = Term("x"), Term("x", 1), Term("x", 2), Term("x", 5, fixed=True)
y, y1, eta = Term("y"), Term("y", 1), Term("eta")


def test_each_sequence_gets_one_step_and_an_equation_before_a_bound():
    below, above, rule = Rel(">=", x1, x / 3), Rel("<=", x1, eta * x), Rel("==", eta, 1 / T)
    steps, conditions = explicit_steps([rule, below, above, Rel("==", y1, y + x1)])
    assert [(step.term, step.formula) for step in steps] == [
        (y1, y + x1),
        (x1, eta * x),
        (eta, 1 / T),
    ]
    assert conditions == [below]


def test_a_step_gives_its_latest_term_as_sympy_solves_for_it():
    (step,), _ = explicit_steps([Rel("<=", 3 * (x2 - x1), T * x - x2 / 2)])
    a, b, c, t = sympy.symbols("a b c t")
    (expected,) = sympy.solve(3 * (c - b) - (t * a - c / 2), c)
    found = sympy.sympify(text(substitute(step.formula, {x: Sym("a"), x1: Sym("b")})))
    assert step.term == x2
    assert sympy.expand(found - expected) == 0


def test_an_implicit_step_has_no_formula():
    (step,), _ = explicit_steps([Rel("<=", x1 + x1**2, x)])
    assert (step.term, step.formula) == (x1, None)


def test_a_coupled_step_bounds_the_sequence_that_has_no_other():
    coupled, own, lower = Rel("<=", x1 + y1, x + y), Rel("<=", x1, x), Rel(">=", x1, x / 2)
    found = bounded_terms([coupled, own, lower, Rel("==", eta, lift(1))])
    assert found == [(own, x1), (lower, x1), (coupled, y1)]


@pytest.mark.parametrize(
    ("relation", "expected"),
    [
        (Rel("<=", x1, y), ("<=", y)),
        (Rel(">=", y, x1), ("<=", y)),
        (Rel("<", y, x1), (">=", y)),
        (Rel("<=", 2 * x1, y), None),
    ],
)
def test_the_direction_does_not_depend_on_how_a_bound_is_written(relation, expected):
    assert bound_on(x1, relation) == expected


def test_a_fixed_term_neither_advances_nor_lengthens_a_step():
    step = Rel("<=", x2, x + y + x0)
    assert (advanced(step), reach([step])) == ({"x"}, 2)
    assert advanced(Rel("<=", x, x0)) == set()


def test_a_condition_is_moved_up_until_it_meets_a_newest_term():
    leads = {"x": 2, "y": 1}
    assert latest(Rel("<=", x, x0), leads) == Rel("<=", x2, x0)
    assert latest(Rel("<=", x, y), leads) == Rel("<=", x1, y1)
