"""The search for instances: what it refutes, what it leaves, and the witnesses that it finds."""

import json
from fractions import Fraction
from functools import cache
from itertools import product
from pathlib import Path

import pytest

import rateproof
from numerics.instances.search import find_witness, refute
from proofs.certificate.witness import NoWitness, Witness
from proofs.claims.conjectures import pose
from proofs.prover import certify

ROOT = Path(__file__).parents[2]
METHODS = sorted((ROOT / "rateproof/studies/methods").glob("*.toml"))
TRAPS = sorted((ROOT / "tests/data/traps").glob("*.toml"))
FALSE_CLAIMS = sorted((ROOT / "tests/data/false-claims").glob("*.toml"))
SMOOTH = {"f": "function(smooth(L), convex)", "x_star": "minimizer(f)", "x0": "vector"}
STEEP = SMOOTH | {"f": "function(convex, lipschitz(L))"}
DESCENT = "x[t+1] = x[t] - grad(f, x[t])/L"
FREE_STEP = "x[t+1] = x[t] - eta[t]*grad(f, x[t])"
NOISE = "g[t] ~ unbiased(grad(f, x[t]), L^2)"
SUBGRADIENT = "g[t] = subgradient(f, x[t])"
TOO_FAST = "norm(x[t+1] - x_star)^2 <= norm(x[t] - x_star)^2/100"


def theorem(*step, let=SMOOTH, initial=(), always=(), assume=(), statement=TOO_FAST, **claim):
    study = rateproof.study(
        assume=["L > 0", *assume],
        let=let,
        recurrence={"initial": ["x[0] = x0", *initial], "step": list(step), "always": list(always)},
        claim=[{"name": "c", "statement": statement, **claim}],
    )
    return pose(study, study.claims[0])


def quickly(conjecture):
    return refute(conjecture, certify=certify, effort="quick")


@cache
def refuted(conjecture):
    return quickly(conjecture) or refute(conjecture, certify=certify)


def witness(conjecture):
    return find_witness(conjecture, certify=certify)


@pytest.mark.parametrize("path", [*METHODS, *TRAPS, *FALSE_CLAIMS], ids=lambda path: path.stem)
def test_false_claims_are_refuted_and_true_ones_have_a_witness(path):
    study = rateproof.load(path)
    for claim in study.claims:
        conjecture = pose(study, claim)
        if claim.expect == "refuted":
            stored = json.loads(json.dumps(refuted(conjecture).to_json()))
            result = rateproof.verify(stored, study)
            assert (result.accepted, result.kind) == (True, "refutation"), result.reason
        elif claim.expect == "proved":
            assert isinstance(witness(conjecture), Witness)


@pytest.mark.parametrize("name", ["gd-tight", "halpern", "beyond-textbook-inequalities"])
def test_a_claim_that_is_tight_is_not_refuted(name):
    study = rateproof.load(next(path for path in (*METHODS, *TRAPS) if path.stem == name))
    assert quickly(pose(study, study.claims[0])) is None


def test_an_empty_class_has_no_witness():
    study = rateproof.load(ROOT / "tests/data/traps/empty-class.toml")
    assert witness(pose(study, study.claims[0])) == NoWitness("members")


def test_the_sides_are_those_of_a_direct_enumeration():
    study = rateproof.load(ROOT / "rateproof/studies/methods/stochastic-extragradient.toml")
    found = refuted(pose(study, study.claims[-1]))
    cast, values = found.instance.cast, found.parameters
    ((slope,),), (x0,), eta = cast.members["A"].matrix, cast.points["x0"], values["eta"]
    assert (cast.members["A"].offset, cast.points["x_star"]) == ((0,), (0,))
    laws = [noise.outcomes for name in "gu" for noise in cast.noises[name]]
    total = 0
    for path in product(product(*laws), repeat=found.t):
        chance, x = 1, x0
        for (p, (first,)), (q, (second,)) in path:
            y = x - eta * (slope * x + values["sigma"] * first)
            chance, x = chance * p * q, x - eta * (slope * y + values["sigma"] * second)
        total += chance * x**2
    mu, sigma = values["mu"], values["sigma"]
    bound = (1 - mu * eta) ** found.t * x0**2 + eta * sigma**2 / (2 * mu)
    assert (Fraction(found.left), Fraction(found.right)) == (total, bound)
    assert total > bound


ENDLESS = {
    "a quotient": theorem(
        "x[t+1] = x[t] - (f(x[t]) - f(x_star))/norm(grad(f, x[t]))^2*grad(f, x[t])"
    ),
    "a cycle": theorem("x[t+1] = x[t] - grad(f, x[t])/norm(grad(f, x[t]))/L"),
    "signs": theorem(SUBGRADIENT, "x[t+1] = x[t] - g[t]/norm(g[t])/sqrt(t + 1)", let=STEEP),
    "an implicit random step": theorem(
        NOISE,
        "b[t+1]^2 == b[t]^2 + norm(g[t])^2",
        "x[t+1] = x[t] - g[t]/b[t+1]",
        initial=["b[0] == L"],
        always=["b[t] > 0"],
    ),
    "an implicit root": theorem(
        "a[t+1]^2 - a[t+1] == a[t]^2",
        "x[t+1] = x[t] - grad(f, x[t])/(L*a[t+1])",
        initial=["a[0] == 1"],
    ),
    "falling steps": theorem(FREE_STEP, always=["0 < eta[t] <= 1/(t + 1)", "eta[t+1] < eta[t]"]),
    "summable steps": theorem(FREE_STEP, always=["eta[t] > 0", "sum(eta[k]^2, k, 0, t) <= L"]),
    "a line search": theorem(
        FREE_STEP,
        always=["eta[t] >= 1/(2*L)", "f(x[t+1]) <= f(x[t]) - eta[t]/2*norm(grad(f, x[t]))^2"],
    ),
    "a bounded moment": theorem(
        NOISE, "x[t+1] = x[t] - g[t]/(t + 2)", always=["mean(norm(g[t])^2) <= 1"]
    ),
    "a coin that changes": theorem(
        "b[t] ~ bernoulli(t/(t + 1))", "x[t+1] = x[t] - grad(f, x[t])/L if b[t] == 1 else x[t]"
    ),
    "an irrational parameter": theorem(
        "x[t+1] = x[t] - eta*grad(f, x[t])", assume=["eta == log(3)/(2*L)"]
    ),
}


@pytest.mark.parametrize("name", ENDLESS)
def test_the_run_is_shown_to_go_on_for_ever(name):
    assert isinstance(witness(ENDLESS[name]), Witness)
    assert rateproof.verify(refuted(ENDLESS[name])).accepted


def test_a_run_that_must_end_refutes_nothing():
    falling = ["f(x[t+1]) <= f(x[t]) - 1"]
    conjecture = theorem(SUBGRADIENT, "x[t+1] = x[t] - g[t]", let=STEEP, always=falling)
    assert quickly(conjecture) is None
    assert witness(conjecture) == NoWitness("sequence")


def test_a_condition_that_never_holds_has_no_witness():
    assert witness(theorem(DESCENT, when="f(x[t]) < f(x_star)")) == NoWitness("when")


def test_a_claim_that_fails_at_the_least_horizon_alone_is_refuted_at_once():
    # The tight bound is 1/(4*T + 2), which exceeds this one only at T = 1.
    rate = "f(x[T]) - f(x_star) <= L*norm(x0 - x_star)^2/(T + 7)"
    found = quickly(theorem(DESCENT, assume=["integer(T)", "T >= 1"], statement=rate))
    assert found.parameters["T"] == 1


def test_an_undefined_claim_is_refuted():
    found = quickly(theorem(DESCENT, statement="f(x[t]) - f(x_star) <= L*norm(x0 - x_star)^2/t"))
    assert (found.t, found.right) == (0, "undefined")


def test_a_strict_claim_is_refuted_by_equality():
    found = quickly(theorem(DESCENT, statement="f(x[t+1]) < f(x[t])"))
    assert found.left == found.right


def test_an_infinite_value_refutes_nothing():
    conjecture = theorem(
        "x[t+1] = prox(h, 1/L, x[t] - grad(f, x[t])/L)",
        let=SMOOTH | {"h": "function(closed_convex)"},
        statement="f(x[t+1]) + h(x[t+1]) <= f(x[t]) + h(x[t])",
    )
    assert quickly(conjecture) is None


def test_a_claim_outside_a_mean_fails_on_one_rare_outcome():
    steps = NOISE, "x[t+1] = x[t] - g[t]/L"
    assert quickly(theorem(*steps, statement="mean(f(x[t+1])) <= mean(f(x[t])) + 10*L")) is None
    found = quickly(theorem(*steps, statement="f(x[t+1]) <= f(x[t]) + 10*L"))
    assert Fraction(found.left) > Fraction(found.right)


def test_two_minimizers_need_not_be_one():
    let = SMOOTH | {"y_star": "minimizer(f)"}
    found = quickly(
        theorem(DESCENT, let=let, statement="norm(x[t] - y_star) <= norm(x[t] - x_star)")
    )
    assert found.choices["x_star"] != found.choices["y_star"]


def test_two_sets_may_meet_at_an_angle():
    let = {"C": "convex_set()", "E": "convex_set()", "x0": "vector"}
    step = "x[t+1] = project(C, project(E, x[t]))"
    found = refuted(theorem(step, let=let, statement="L*norm(x[t+2] - x[t+1]) <= 0"))
    assert found.instance.cast.dimension == 2
    assert rateproof.verify(found).accepted


def test_the_search_repeats():
    conjecture = theorem(NOISE, "x[t+1] = x[t] - g[t]/L", statement="mean(f(x[t])) <= f(x0) + L/3")
    assert quickly(conjecture).to_json() == quickly(conjecture).to_json()
