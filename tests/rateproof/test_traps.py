"""False claims that look true, true ones that look false, and studies that invite a misreading."""

from fractions import Fraction
from itertools import product
from math import inf

import pytest

import rateproof
from numerics import refutation
from proofs.claims.conjectures import pose
from proofs.decision import decide
from proofs.errors import InputError
from proofs.prover import certify

NOISE = {
    "component": "mu*norm(w - xi)^2/2",
    "start": "xi",
    "random": {"xi": "gaussian(m, T)"},
}
RIDGE = {
    "component": "s*norm(w - xi)^2/2 + norm(w)^2/2",
    "Y0": "D",
    "random": {"xi": "gaussian(m, T)", "s": "uniform(0, 2)"},
}


def study(statement, when=(), **keys):
    claim = {"name": "trap", "statement": statement, "when": list(when)}
    return rateproof.study(claim=[claim], **keys)


def verdict(statement, seconds=20, **keys):
    loaded = study(statement, **keys)
    return decide(pose(loaded, loaded.claims[0]), refuter=refutation, seconds=seconds).verdict


@pytest.mark.parametrize(
    ("statement", "assume"),
    [
        ("x/x == 1", []),
        ("0*log(x) == 0", ["x >= 0"]),
        ("max(1, 1/x) >= 1", []),
        ("(1 if 1/x > 0 else 1) == 1", []),
        ("(x^2)^(1/2) == x", []),
        ("x^y > 0", ["x >= 0", "y >= 0"]),
        ("0^t == 0", []),
        ("(-1)^K <= 1", ["K > 0"]),
        ("K^2 >= K", ["K > 0"]),
        ("sqrt(2)*sqrt(3) < sqrt(6)", []),
        ("x >= 1e-400", ["x > 0"]),
        ("1/(t - 123456789)^2 > 0", []),
        ("x > 1", ["x^2 == 2"]),
    ],
)
def test_a_claim_that_fails_only_at_an_edge_is_refuted(statement, assume):
    assert verdict(statement, assume=assume) == "refuted"


@pytest.mark.parametrize(
    ("statement", "assume"),
    [
        ("x^0 == 1", []),
        ("K^2 >= K", ["integer(K)"]),
        ("1/(2*t - 1)^2 > 0", []),
        ("(1/x if x > 0 else 0) >= 0", []),
        ("x^4 == 4", ["x^2 == 2"]),
    ],
)
def test_a_claim_that_only_seems_to_fail_at_an_edge_is_proved(statement, assume):
    assert verdict(statement, assume=assume) == "proved"


@pytest.mark.parametrize(
    ("statement", "recurrence", "lasting"),
    [
        # Each is true only because the sequences that break it cannot go on for ever.
        (
            "x[0] == 0",
            {"step": "x[t+1] == (1 + 1e-9)*x[t]", "always": "-1 <= x[t] <= 1"},
            "x[t+1] == (1 - 1e-9)*x[t]",
        ),
        (
            "a <= 0",
            {"step": "x[t+1] == x[t] + a/(t + 1)", "always": "x[t] <= 1e6"},
            "x[t+1] == x[t] - a/(t + 1)",
        ),
        (
            "a <= 0",
            {"step": "x[t+1] == x[t] - a + 0*log(x[t])"},
            "x[t+1] == x[t] + a + 0*log(x[t])",
        ),
        ("x[t] >= 0", {"initial": "x[0] == 1", "step": "x[t+1]^2 == x[t]"}, "x[t+1]^2 == x[t]^2"),
    ],
)
def test_a_prefix_that_cannot_be_continued_refutes_nothing(statement, recurrence, lasting):
    def counterexample(rules):
        loaded = study(statement, recurrence=rules)
        # With no deadline, the search ends only when it has done all its work.
        claim = pose(loaded, loaded.claims[0])
        return refutation.refute(claim, certify=certify, seconds=inf, effort="quick")

    assert counterexample(recurrence) is None
    assert counterexample(recurrence | {"step": lasting})


def test_hypotheses_that_clash_only_late_prove_nothing():
    recurrence = {"initial": "x[0] == 1", "step": "x[t+1] == x[t] - 1e-9", "always": "x[t] >= 0"}
    assert verdict("x[t] >= 0", seconds=2, recurrence=recurrence) == "undecided"


def test_a_step_that_becomes_undefined_proves_nothing():
    keys = {"problem": NOISE, "algorithm": {"step": "sqrt(1 - t/1000)"}}
    assert verdict("Y[t] >= 0", seconds=2, assume=["mu, T > 0"], **keys) == "undecided"


def test_rounding_errors_that_grow_do_not_refute_a_fixed_point():
    recurrence = {"initial": "x[0] == 1/3", "step": "x[t+1] == 4*x[t] - 1"}
    assert verdict("x[t] == 1/3", recurrence=recurrence) == "proved"


@pytest.mark.parametrize(
    ("assume", "when", "expected"),
    [(["M0 == 0"], [], "proved"), ([], ["M0 == 0"], "proved"), ([], [], "refuted")],
)
def test_a_study_can_constrain_the_open_first_moment(assume, when, expected):
    # With h = s + 1 and η = 1/2: Y₁ = E(1 − h/2)²·Y₀ + M₀/2 + N/4, and E(1 − h/2)² = 1/12.
    keys = {"assume": ["T, D > 0", *assume], "problem": RIDGE, "algorithm": {"step": "1/2"}}
    assert verdict("Y[1] == Y0/12 + N/4", when=when, **keys) == expected


def test_a_parameter_of_the_problem_called_like_the_first_moment_stays_apart():
    keys = {"assume": ["T, M0 > 0"], "problem": RIDGE | {"Y0": "M0"}}
    assert verdict("M[0] == M0", **keys) == "refuted"


@pytest.mark.parametrize(
    "setting",
    [{"momentum": "norm(grad_F)^2"}, {"batch": "ceil(1 + F^2)"}, {"average": "1 + norm(w)^2"}],
)
def test_a_setting_that_sees_the_iterate_is_not_taken_for_a_constant(setting):
    algorithm = {"method": "heavy-ball", "step": "1/mu", **setting}
    with pytest.raises(InputError, match="sees the iterate"):
        verdict("Y[2] >= 0", assume=["mu, T > 0"], problem=NOISE, algorithm=algorithm)


def test_every_setting_at_once_matches_an_enumeration_of_the_runs():
    """Nesterov with a changing batch, momentum and weight, a drift, and a random start."""
    law = [(Fraction(1, 3), 1), (Fraction(2, 3), 4)]
    best = Fraction(-3, 4)  # The gradient is (s + 1)w + s, and E s = 3.
    runs = [(p, [Fraction(s)] * 2) for p, s in law]
    for t, size in enumerate([1, 2, 1]):
        earlier, runs = runs, []
        for (p, path), batch in product(earlier, product(law, repeat=size)):
            ahead = path[-1] + Fraction(t, t + 3) * (path[-1] - path[-2])
            s = Fraction(sum(s for _, s in batch), size)
            chance = p * batch[0][0] * (batch[1][0] if size == 2 else 1)
            runs.append((chance, [*path, ahead - ((s + 1) * ahead + s) / (t + 5)]))
    error = sum(
        p * (sum(2**k * w for k, w in enumerate(path[1:])) / 15 - best) ** 2 for p, path in runs
    )
    problem = {
        "component": "(s + 1)*norm(w)^2/2 + s*dot(m, w)",
        "start": "s*m",
        "random": {"s": "mixture(1/3, 1, 2/3, 4)"},
    }
    algorithm = {
        "method": "nesterov",
        "step": "1/(t + 5)",
        "momentum": "t/(t + 3)",
        "batch": "2 if t == 1 else 1",
        "average": "2^t",
    }
    keys = {"assume": ["norm(m) == 1"], "problem": problem, "algorithm": algorithm}
    assert verdict(f"Y[3] == {error}", seconds=60, **keys) == "proved"


@pytest.mark.parametrize("formula", ["log²(t)", "log|t|", "sqrt{t}", "exp{-t}", "floor{t}"])
def test_a_function_without_brackets_is_not_read_as_a_parameter(formula):
    with pytest.raises(InputError, match="needs brackets"):
        study(f"{formula} >= 0")


HALVING = {"start": 1, "step": "x_{t+1} <= x_t/2"}


@pytest.mark.parametrize(
    ("statement", "keys", "advice"),
    [
        ("x_t <= x_1", {"recurrence": HALVING}, r"write x\[1\]"),
        ("Y_1 <= T", {"assume": ["mu, T > 0"], "problem": NOISE}, r"write Y\[1\]"),
        ("eta <= 1/mu", {"assume": ["mu, T > 0"], "problem": NOISE}, r"write eta\[t\]"),
    ],
)
def test_a_term_without_brackets_is_not_read_as_a_free_parameter(statement, keys, advice):
    with pytest.raises(InputError, match=advice):
        study(statement, **keys)


def test_a_parameter_named_like_a_term_is_kept_once_it_is_tied_to_it():
    recurrence = HALVING | {"initial": "x[1] == x_1"}
    assert verdict("x_t <= x_1", assume=["x_1 > 0"], recurrence=recurrence) == "proved"


@pytest.mark.parametrize(
    ("step", "expected"),
    [("1/(t + 2)", "proved"), ("optimal", "proved"), ("1/2", "refuted"), ("any", "refuted")],
)
def test_a_claims_step_fixes_the_free_sequence_of_a_recurrence(step, expected):
    recurrence = {
        "initial": "x[0] == 1",
        "step": "x[t+1] == (1 - h[t])^2*x[t] + h[t]^2",
        "always": "x[t] >= 0",
    }
    claim = {"name": "mean", "statement": "x[t] == 1/(t + 1)", "step": step}
    loaded = rateproof.study(recurrence=recurrence, claim=[claim])
    assert (
        decide(pose(loaded, loaded.claims[0]), refuter=refutation, seconds=20).verdict == expected
    )
