"""The search for multipliers, on lemmas written as linear forms."""

from dataclasses import replace
from fractions import Fraction
from inspect import signature
from itertools import islice

import pytest

from proofs.budget import Budget, OutOfTime, OutOfWork
from proofs.one_step.multipliers import is_feasible, solutions, solve_at
from proofs.one_step.multipliers.pins import Pins
from proofs.one_step.multipliers.problem import Premise, Requirement
from tests.proofs.one_step.multipliers.lemma_forms import (
    NAMES,
    ONE,
    STAR,
    ZERO,
    L,
    Linear,
    check,
    cocoercive,
    eta,
    interpolation,
    mu,
    p,
    requirement,
    sample,
    t,
)
from tests.proofs.one_step.multipliers.lemma_list import LEMMAS, SHORT, fx, fy, g, h, x, y

POINTS = sample(SHORT)
OVERSTATED = [name for name, lemma in LEMMAS.items() if "wrong" in signature(lemma).parameters]


def point(**values):
    return {NAMES.index(name): Fraction(value) for name, value in values.items()}


def solved(requirements, points=POINTS):
    solution = next(solutions(requirements, points, Budget()))
    check(requirements, solution, points[:10])
    return solution


def used(decomposition):
    return [weight for weight in decomposition.weights if not weight.is_zero]


def number(value):
    return value.terms[1]


@pytest.mark.parametrize("name", LEMMAS)
def test_a_true_lemma_gets_an_identity_whose_signs_hold_at_other_points(name):
    requirements, domain = LEMMAS[name]()
    assert is_feasible(requirements, sample(domain, count=4), Budget())
    check(requirements, solved(requirements, sample(domain)), sample(domain, count=10, seed=1))


@pytest.mark.parametrize("name", OVERSTATED)
def test_an_overstated_lemma_gets_nothing(name):
    requirements, domain = LEMMAS[name](wrong=1)
    assert not is_feasible(requirements, sample(domain, count=4), Budget())
    assert list(solutions(requirements, sample(domain), Budget())) == []


def test_sgd_gets_the_textbook_proof():
    (found,) = solved(LEMMAS["sgd"]()[0]).decompositions
    assert used(found) == [number(2 * eta), number(2 * eta), number(eta**2)]
    assert [square.weight for square in found.squares] == [number(eta * (1 - L * eta) / L)]


def test_tight_gradient_descent_gets_its_only_proof():
    requirements, domain = LEMMAS["tight_gradient_descent"]()
    (found,) = solved(requirements, sample(domain)).decompositions
    (square,) = found.squares
    assert used(found) == [number(2 * eta * (1 - mu * eta))] * 2
    assert square.weight == number(eta * (2 - eta * (L + mu)) / (L - mu))
    assert square.vector[:2] == [number(mu), number(-ONE)]


def test_a_lemma_that_fails_at_one_extreme_point_gets_nothing():
    requirements, _ = LEMMAS["tight_gradient_descent"]()
    beyond = POINTS[0] | point(L=10**6, mu=1, eta=Fraction(21, 10**7))
    assert list(solutions(requirements, [*POINTS, beyond], Budget())) == []


@pytest.mark.parametrize("large", [Fraction(1, 10**12), 1, 10**12])
def test_the_answer_does_not_depend_on_units(large):
    at = point(L=large, mu=Fraction(large) / 5, eta=Fraction(1, 2) / large, t=3, lam=2)
    for name in OVERSTATED:
        assert is_feasible(LEMMAS[name]()[0], [at], Budget())
        assert not is_feasible(LEMMAS[name](wrong=1)[0], [at], Budget())


@pytest.mark.parametrize("name", ["convex_potential", "nesterov", "halpern"])
def test_a_late_step_is_still_feasible(name):
    late = [point(L=3, t=10**power, lam=10**power) for power in (3, 6, 9)]
    assert is_feasible(LEMMAS[name]()[0], late, Budget())


def test_points_on_the_boundary_are_kept_unless_the_problem_has_a_pole_there():
    edge = [point(L=2, mu=small, eta=Fraction(1, 2), t=0, lam=1) for small in (0, 1, 2)]
    inside = [{x: at[x] for x in edge[0]} for at in POINTS]
    for name in ("sgd", "nesterov", "convex_potential"):
        solved(LEMMAS[name]()[0], edge + inside)
    tight, _ = LEMMAS["tight_gradient_descent"]()
    check(tight, next(solutions(tight, edge + inside, Budget())), edge[:2])


@pytest.mark.parametrize("name", ["tight_gradient_descent", "exact_line_search", "page"])
def test_interpolation_finds_what_factoring_would(name, monkeypatch):
    monkeypatch.setattr(Pins, "from_minors", lambda pins, most_terms: iter(()))
    requirements, domain = LEMMAS[name]()
    solved(requirements, sample(domain))


@pytest.mark.parametrize("costs", [(0, 1), (1, 0)])
def test_the_costlier_of_two_equal_premises_is_dropped(costs):
    asked = requirement(fx, [], [x])
    premises = [Premise(fx.terms, cost=cost) for cost in costs]
    (found,) = solved([replace(asked, premises=premises)]).decompositions
    assert [weight.is_zero for weight in found.weights] == [cost == 1 for cost in costs]


def test_an_equation_may_have_a_negative_weight():
    (found,) = solved([requirement(-t * fx, [], equations=[fx])]).decompositions
    assert found.weights == [number(-t)]
    assert not is_feasible([requirement(-fx, [fx])], POINTS[:1], Budget())


def test_gram_entries_may_repeat_or_be_combinations():
    # Two independent draws with one mean: both have the same product with x.
    a, b, c = (Linear({name: number(ONE)}) for name in ("xx", "xg", "gg"))
    repeated = [[f.terms for f in row] for row in ([a, b, b], [b, c, fx], [b, fx, c])]
    solved([Requirement((2 * a - 4 * b + c + fx).terms, [], [repeated])])
    solved([requirement((x - p * y) ** 2, [], [x + y, x - y])])


@pytest.mark.parametrize("points", [[], [{}], POINTS])
def test_forms_without_parameters(points):
    solved([requirement(2 * x**2 + 2 * y**2 - (x + y) ** 2, [], [x, y])], points)
    assert solved([requirement(ZERO, [])], points).decompositions[0].squares == []
    assert list(solutions([requirement(x @ y, [], [x, y])], points, Budget())) == []
    assert list(solutions([requirement(fx, [])], points, Budget())) == []


def test_a_parameter_with_no_value_is_an_error():
    with pytest.raises(ValueError, match="no value"):
        is_feasible([requirement(L * x**2, [], [x])], [point(mu=1)], Budget())


def test_solve_at_finds_the_best_contraction():
    facts = interpolation(STAR, (x, g, fx))
    asked = [requirement(-((x - eta * g) ** 2), facts, [x, g], unknowns={"rate": x**2})]
    for step in (Fraction(1, 1000), Fraction(19, 10000)):
        found = solve_at(asked, point(L=1000, mu=100, eta=step), Budget(), {"rate": 1})
        assert found["rate"] == pytest.approx(max(1 - 100 * step, 1000 * step - 1) ** 2, rel=1e-4)
    assert solve_at(asked, point(L=2, mu=1, eta=Fraction(1, 2)), Budget())["rate"] >= 1 / 4


def test_solve_at_finds_the_worst_case_of_a_gradient_step():
    facts = cocoercive(STAR, (x, g, fx), (x - g / L, h, fy))
    asked = [requirement(-fy, facts, [x, g, h], unknowns={"c": x**2})]
    assert solve_at(asked, point(L=12), Budget(), {"c": 1})["c"] == pytest.approx(2, rel=1e-4)
    assert solve_at(LEMMAS["two_steps"](wrong=1)[0], point(L=12), Budget()) is None


def test_later_solutions_differ_and_the_order_repeats():
    requirements, _ = LEMMAS["nesterov"]()
    first, again = (list(islice(solutions(requirements, POINTS, Budget()), 2)) for _ in range(2))
    assert first == again
    assert first[0] != first[1]
    check(requirements, first[1], POINTS[:10])


@pytest.mark.parametrize(
    ("budget", "error"), [(Budget(deadline=0), OutOfTime), (Budget(work=2), OutOfWork)]
)
def test_the_budget_is_obeyed(budget, error):
    with pytest.raises(error):
        next(solutions(LEMMAS["four_steps"]()[0], POINTS, budget))


def test_solve_at_gives_a_feasible_large_value_where_there_is_no_largest():
    asked = [requirement(-L * x**2, [], [x], unknowns={"c": x**2})]
    assert solve_at(asked, point(L=7), Budget(), {"c": 1})["c"] == pytest.approx(7)
    assert solve_at(asked, point(L=7), Budget(), {"c": -1})["c"] > 7000
