import random
from itertools import combinations, product

import pytest
import sympy

from proofs.classes.bounds import limit
from proofs.classes.definitions import (
    A_SGD,
    F_ESM,
    F_SM,
    F_SMC,
    F_STR,
    AlgorithmClass,
    FunctionClass,
    Rate,
)
from proofs.classes.inclusions import Inclusion, coordinate_example, inclusions
from proofs.classes.transfer import Basis, carry
from proofs.formula.text import text
from proofs.language import parse_formula

PROVED = Basis("proved")


@pytest.mark.parametrize("side", ["lower", "upper"])
def test_carried_bounds_hold_of_a_finite_game(side):
    """Classes are the subsets of three problems and of three algorithms, with random errors."""
    draw = random.Random(0)
    error = {pair: draw.random() for pair in product(range(3), repeat=2)}
    subsets = [set(s) for size in (1, 2, 3) for s in combinations(range(3), size)]
    problems = {FunctionClass(str(s), ()): s for s in subsets}
    methods = {AlgorithmClass(str(s), ""): s for s in subsets}
    members = problems | methods
    known = [
        Inclusion(a, b)
        for kind in (problems, methods)
        for a, b in product(kind, repeat=2)
        if kind[a] < kind[b] and len(kind[b] - kind[a]) == 1
    ]

    def gamma(rate):
        worst = (
            max(error[f, a] for f in members[rate.functions]) for a in members[rate.algorithms]
        )
        return min(worst)

    rates = [Rate(*pair) for pair in product(problems, methods)]
    for start in rates:
        reached = carry(side, {start: PROVED}, known)
        for rate in rates:
            low, high = (start, rate) if side == "lower" else (rate, start)
            harder = members[low.functions] <= members[high.functions]
            weaker = members[high.algorithms] <= members[low.algorithms]
            assert (rate in reached) == (harder and weaker)
            assert rate not in reached or gamma(low) <= gamma(high)


def test_the_strongest_route_is_kept():
    routes = [
        Inclusion(F_SMC, F_STR, "conditional"),
        Inclusion(F_SMC, F_SM),
        Inclusion(F_SM, F_STR),
    ]
    start, end = Rate(F_SMC, A_SGD), Rate(F_STR, A_SGD)
    assert carry("lower", {start: PROVED}, routes)[end] == PROVED
    weak = carry("lower", {start: PROVED}, routes[:1])[end]
    assert weak.status == "cited" and weak.is_conditional


def test_carrying_never_strengthens_and_a_false_inclusion_carries_nothing():
    reached = carry("upper", {Rate(F_ESM, A_SGD): Basis("undecided")}, inclusions())
    assert {basis.status for basis in reached.values()} == {"undecided"}
    assert Rate(F_SMC, A_SGD) in reached and Rate(F_SM, A_SGD) not in reached


def test_smooth_f_is_not_expected_smooth_from_dimension_five():
    for d in (1, 4, 5):
        assert coordinate_example(d) == (d, 2 * sympy.sqrt(d))
    (false,) = (inclusion for inclusion in inclusions() if inclusion.status == "false")
    assert (false.smaller, false.larger) == (F_SM, F_ESM)
    assert "d = 5" in false.reason


def test_limits_see_past_logarithms():
    assert text(limit(parse_formula("6*a*t/(2*t + b*log(t + 1) + 7)"))) == "3*a"
