"""Each move alone offers a proof of a goal of its kind, which the checker accepts."""

from fractions import Fraction

import pytest

from proofs.budget import OutOfWork
from proofs.formula.tree import ONE, ZERO, Rel, Sym, call
from proofs.prover.facts.known import algebra
from proofs.prover.moves import cases, elimination, interval, logarithms, quadratic, radicals
from proofs.prover.moves.goal import Goal

a, b, n, x = map(Sym, "abnx")
UNIT = Rel("<=", ZERO, x), Rel("<=", x, ONE)
ROOT, LARGER = call("sqrt", a * a + b * b), call("max", a, b)
# The move, its variable, the hypotheses, and what is non-negative.
GOALS = [
    (elimination.by_own_bounds, x, [Rel("<=", a * a + 1, x)], x - 2 * a),
    (elimination.by_contraposition, x, [Rel("<=", x**3 + x, ONE)], 1 - x),
    (quadratic.complete_the_square, x, [], x * x - a * x + a * a),
    (interval.interpolate, x, UNIT, x - x**3),
    (interval.bisect_alone, x, UNIT, x**4 - x + Fraction(1, 2)),
    (radicals.raise_to_power, ROOT, [Rel("<=", ZERO, a), Rel("<=", ZERO, b)], a + b - ROOT),
    (cases.on_extremum, LARGER, [], a * a + b * b - LARGER * LARGER),
    (cases.on_integer, n, [Rel("<=", ZERO, n)], n * n - n),
    (logarithms.take_logarithms, a**x, [Rel("<", ONE, a), Rel("<=", ONE, x)], a**x - a),
]


@pytest.mark.parametrize("case", GOALS, ids=lambda case: case[0].__name__)
def test_a_move_proves_a_goal_of_its_kind(premises, case):
    rule, variable, hypotheses, formula = case
    given, domain = premises(*hypotheses), []
    context = given.context()
    poly = context.translate(formula, domain).top
    context.saturate()
    moves = rule(Goal(context, poly, strict=False), context.ring.variable(variable))
    known = next(moves).attempt(2)
    given.check(algebra(Rel("<=", ZERO, formula), known.term, domain=tuple(domain)))


def test_a_goal_that_fails_at_a_sample_point_costs_no_work(premises):
    context = premises(*UNIT).context()
    work = context.budget.work
    assert context.prove(context.ratio(x * x - x).top, 5) is None
    assert context.budget.work == work


def test_a_goal_that_touches_zero_is_not_shown_positive(premises):
    context = premises().context()
    square = context.ratio((3 * x - 1) ** 2).top
    assert context.prove(square, 2, strict=True) is None
    assert context.prove(square, 2).sign == "<="


def test_the_search_stops_when_its_work_is_spent(premises):
    context = premises(*UNIT).context()
    context.budget.work = 1
    with pytest.raises(OutOfWork):
        context.prove(context.ratio(x - x**3).top, 2)
