"""Problems in one real variable, and the Bernoulli law, against every outcome of real SGD."""

from fractions import Fraction
from itertools import product

import pytest

import rateproof
from proofs.errors import InputError

HALF, THIRD = Fraction(1, 2), Fraction(1, 3)
VALUES = {"p": THIRD, "q": HALF}
# The slope is 1 + c, and the target 3c + d, for coins c and d.
DRAWS = [
    ((THIRD if c else 1 - THIRD) * HALF, 1 + c, 3 * c + d) for c, d in product((0, 1), repeat=2)
]
CURVATURE = sum(chance * a * a for chance, a, _ in DRAWS)
BEST = sum(chance * a * b for chance, a, b in DRAWS) / CURVATURE


def regression(*claims, step="1/(2*t + 8)", **problem):
    return rateproof.study(
        assume=["0 < p < 1", "0 < q < 1"],
        problem={
            "component": "((1 + c)*w - 3*c - d)^2/2",
            "start": 2,
            "random": {"c": "bernoulli(p)", "d": "bernoulli(q)"},
        }
        | problem,
        algorithm={"step": step},
        claim=[{"name": f"c{n}", **claim} for n, claim in enumerate(claims)],
        values=VALUES,
    )


def mean_of_coins(*claims, assume=("0 < p < 1",), component="(w - z)^2/2", law="bernoulli(p)"):
    return rateproof.study(
        assume=list(assume),
        problem={"component": component, "start": "z", "random": {"z": law}},
        algorithm={"step": "1/(t + 2)"},
        claim=[{"name": f"c{n}", "statement": claim} for n, claim in enumerate(claims)],
    )


def enumerated(steps, size):
    outcomes = [(Fraction(1), Fraction(2))]
    for t in range(steps):
        outcomes = [
            (chance * own, w - size(t, w, a * (a * w - b)) * a * (a * w - b))
            for chance, w in outcomes
            for own, a, b in DRAWS
        ]
    return sum(chance * (w - BEST) ** 2 for chance, w in outcomes)


def verdicts(study):
    return [v.verdict for v in rateproof.check(study, timeout=300, evidence=False)]


def test_the_derived_formulas_are_those_of_the_four_outcomes():
    formulas = rateproof.derive(regression()).formulas
    value = sum(chance * (a * 5 - b) ** 2 / 2 for chance, a, b in DRAWS)
    noise = sum(chance * (a * (a * BEST - b)) ** 2 for chance, a, b in DRAWS)
    expected = {"w_star": BEST, "N": noise, "Y0": (2 - BEST) ** 2, "F": value}
    assert {name: formulas[name].sympy.subs(VALUES | {"w": 5}) for name in expected} == expected
    assert not any("norm" in formula.text for formula in formulas.values())


def test_evaluation_and_simulation_follow_every_outcome():
    exact = enumerated(4, lambda t, *_: Fraction(1, 2 * t + 8))
    assert rateproof.eval(regression(), at=4).values[0].exact == exact
    run = rateproof.simulate(regression(), at=[4], runs=40_000, workers=1)
    assert run.dimension == 1
    assert abs(run.values[0].mean - exact) < 5 * run.values[0].standard_error


def test_a_step_may_see_the_iterate_and_the_gradient():
    rule = "(w + grad_f/4)/20"
    exact = enumerated(2, lambda _, w, slope: (w + slope / 4) / 20)
    claim = {"statement": f"Y[2] == {exact}", "when": ["p == 1/3", "q == 1/2"], "step": rule}
    assert verdicts(regression(claim)) == ["proved"]
    [found] = rateproof.simulate(regression(step=rule), at=[2], runs=40_000, workers=1).values
    assert abs(found.mean - exact) < 5 * found.standard_error


def test_claims_about_the_running_mean_of_coins():
    true = ["w_star == p", "grad_F == w - p", "F == (w - p)^2/2 + p*(1 - p)/2", "mean(z^3) == p"]
    true += ["mean(norm(grad_f)^2) == 2*F", "sup(z) == 1", "Y[t] == p*(1 - p)/(t + 1)"]
    false = ["w_star == 1/2", "grad_F >= 0", "Y[t] <= 1/(5*(t + 1))"]
    assert verdicts(mean_of_coins(*true, *false)) == ["proved"] * 7 + ["refuted"] * 3


def test_a_sweep_finds_where_the_variance_is_too_large():
    study = mean_of_coins("Y[t] <= 1/(5*(t + 1))")
    found = rateproof.sweep(study, grid={"p": ["0.1", "0.3", "0.5", "0.9"]}, steps=20)
    assert found.violating_points == 2  # p(1 - p) > 1/5 at 0.3 and 0.5


def test_a_coin_bounds_the_curvature():
    found = rateproof.derive(regression()).membership.to_json()["assumptions"].values()
    assert {"L": "4"} in [assumption["constants"] for assumption in found]


def test_a_vector_problem_takes_a_coin_too():
    problem = {"component": "c*norm(w - xi)^2/2", "start": "xi"}
    random = {"c": "bernoulli(p)", "xi": "gaussian(0, T)"}
    study = rateproof.study(assume=["0 < p <= 1", "T > 0"], problem=problem | {"random": random})
    assert rateproof.derive(study).formulas["N"].sympy.subs({"p": HALF, "T": 6}) == 3


@pytest.mark.parametrize(
    ("claims", "change", "message"),
    [
        ((), {"assume": ["p > 0"]}, "p <= 1"),
        ((), {"component": "(w - z)^4"}, "not quadratic"),
        ((), {"component": "abs(w - z)"}, "not quadratic"),
        ((), {"component": "(w - 1/z)^2"}, "z"),
        ((), {"component": "norm(w - z)^2"}, "leave out norm"),
        ((), {"law": "gaussian(0, p)"}, "takes w as a number"),
        ((), {"law": "bernoulli(p, 1)"}, r"bernoulli\(p\)"),
        (("N <= dimension",), {}, "the dimension is 1"),
    ],
)
def test_a_slip_is_named(claims, change, message):
    with pytest.raises(InputError, match=message):
        rateproof.derive(mean_of_coins(*claims, **change))


def test_a_simulation_has_no_other_dimension():
    with pytest.raises(InputError, match="dim: the component takes w as a number"):
        rateproof.simulate(regression(), dim=3)
