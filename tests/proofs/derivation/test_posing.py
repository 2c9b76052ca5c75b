from fractions import Fraction as Q

import pytest

from proofs.claims.conjectures import find_claim, pose, recurrence_of, resolve
from proofs.derivation import derive
from proofs.errors import InputError
from proofs.formula.text import text
from proofs.language import parse_formula
from proofs.study.conjecture import Recurrence
from proofs.study.files import study_from_text
from rateproof.studies import load
from tests.proofs.derivation.problems import iterate, problem, value

POSTER = load("sgd-lower-bound")
POINT = {"mu": Q(1), "L": Q(19), "T": Q(1)}
RIDGE = {"component": "s*norm(w - xi)^2/2 + norm(w)^2/2"}


def posed(name, **options):
    return pose(POSTER, find_claim(POSTER, name), **options)


def posed_claim(statement, *, when=(), **keys):
    study = problem(claim={"statement": statement, "when": list(when)}, **keys)
    return pose(study, study.claims[0])


def test_the_posters_values():
    formulas, run = derive(POSTER).formulas, iterate(recurrence_of(POSTER), POINT, 2)
    assert [value(formulas[name], POINT) for name in ("N", "W")] == [Q(361, 54), Q(361, 108)]
    assert [run["eta", 0], run["eta", 1]] == [Q(27, 361), Q(18036, 250895)]
    assert [run["Y", 1], run["Y", 2]] == [Q(334, 361), Q(77774906, 90573095)]


def test_the_oracles_step_beats_the_deterministic_optimum():
    relation, rho = posed("oracle").statement[0], Q(54, 361)
    assert value(relation.left, POINT) == 1 - 3 * rho / 5
    assert value(relation.right, POINT) == 1 - rho / 2


def test_the_recurrence_is_compact_and_uses_the_studys_names():
    (step,) = posed("theorem").recurrence.step
    assert text(step) == "Y[t+1] == (1 - 2*mu*eta[t] + S*eta[t]^2)*Y[t] + N*eta[t]^2"
    own = posed_claim("Y[t] > 0", define={"second": "mean(s^2)"}).recurrence.step[0]
    assert "second*eta[t]^2" in text(own)
    clash = posed_claim("Y[t] > S", when=["S < 0"]).recurrence.step[0]
    assert "S_1*eta[t]^2" in text(clash)


def test_a_conjecture_carries_only_what_it_needs():
    assert posed("N_printed").recurrence == Recurrence()
    assert set(posed("theorem").parameters) == {"mu", "L", "T"}
    assert posed("greedy_optimal").recurrence.sequences[0] == "Y"


def test_any_step_becomes_concrete_on_request():
    run = iterate(posed("greedy_optimal", concrete=True).recurrence, POINT, 2)
    assert run["Y", 2] == run["Y_optimal", 2] == Q(77774906, 90573095)
    assert text(recurrence_of(problem(step="1/(t + 1)"), "any", concrete=True).step[-1]) == (
        "eta[t] == 1/(t + 1)"
    )


@pytest.mark.parametrize(
    ("products", "when", "realisable"),
    [
        ((1, 1, 1), (), True),
        ((2, 1, 2), (), False),
        ((1, 1, -1), (), False),
        ((0, 0, 0), (), True),
        ((0, 0, 0), ["dimension == 2"], False),
    ],
)
def test_inner_products_are_those_of_real_vectors(products, when, realisable):
    conjecture = posed_claim("dot(a, b) + dot(a, c) + dot(b, c) > 0", when=when)
    values = dict(zip(("dot(a, b)", "dot(a, c)", "dot(b, c)"), products, strict=True))
    values |= dict.fromkeys(("norm(a)", "norm(b)", "norm(c)", "mu", "T"), 1)
    assert all(value(relation, values) for relation in conjecture.assume) == realisable


def test_an_initial_error_alone_leaves_the_first_moment_open():
    conjecture = posed_claim("Y[t] > 0", initial_error="T", **RIDGE)
    # c = E (s + 1)(s(w* − ξ) + w*) = −m/2 at μ = 1, so that |M0| ≤ 2·1 below.
    values = {"mu": Q(1), "T": Q(4), "norm(m)": Q(2)}
    allowed = [all(value(r, values | {"M0": m}) for r in conjecture.assume) for m in (2, Q(21, 10))]
    assert allowed == [True, False]


def test_w_keeps_its_denominator_where_y0_may_vanish():
    w = resolve(problem(assume=("mu > 0", "T >= 0")), parse_formula("W"))
    assert value(w, {"mu": Q(3), "T": Q(1)}) == 3
    with pytest.raises(ZeroDivisionError):
        value(w, {"mu": Q(3), "T": Q(0)})


def test_the_optimal_step_is_defined_after_the_error_reaches_zero():
    study = problem("mu*norm(w)^2/2", method="heavy-ball", step="optimal")
    run = iterate(recurrence_of(study), {"mu": Q(2), "T": Q(1), "norm(m)": Q(1)}, 3)
    assert [run["eta", 0], run["Y", 1], run["eta", 1]] == [Q(1, 2), 0, 0]


def test_a_schedule_may_guard_its_first_step():
    study = problem(step="1 if t == 0 else min(1, 1/t)")
    assert iterate(recurrence_of(study), POINT, 3)["eta", 2] == Q(1, 2)


def test_assumptions_may_speak_of_vectors_and_moments():
    study = problem(random={"s": "normal(k, 1)"}, assume=("mean(s) > 0", "norm(m) <= 1", "T > 0"))
    assert text(derive(study).formulas["mu_F"]) == "k"


@pytest.mark.parametrize(
    ("keys", "key", "message"),
    [
        ({"component": "s*norm(w - xi)^4"}, "problem.component", "not quadratic"),
        ({"component": "s*norm(w - xi)"}, "problem.component", "not quadratic"),
        ({"component": "norm(w)^2 + abs(dot(m, w))"}, "problem.component", "not quadratic"),
        ({"component": "norm(w)^2 + (1 if norm(w) > 1 else 0)"}, "problem.component", "not quad"),
        ({"component": "norm(w)^2 + dot(xi, w)^2"}, "problem.component", "Hessian a matrix"),
        ({"component": "norm(w)^2 + dot(m, w)^2"}, "problem.component", "Hessian a matrix"),
        ({"component": "norm(xi)^2*norm(w - m)^2 + norm(w)^2"}, "problem.component", "Tr Σ"),
        ({"component": "dot(xi, w)"}, "problem.component", "not strongly convex"),
        ({"component": "-s*norm(w)^2"}, "problem.component", "strongly convex.*is false"),
        ({"component": "(s - 1)*norm(w)^2"}, "problem.component", "could not be proved"),
        ({"component": "k/k*norm(w)^2"}, "problem.component", "may be undefined"),
        ({"component": "(w - xi)^2"}, "problem.random.xi", "takes w as a number"),
        ({"component": "norm(w - xi)^2 + w"}, "problem.component", "is a vector"),
        ({"component": "norm(w - s)^2"}, "problem.random.s", "law of a scalar"),
        ({"component": "N*norm(w)^2"}, "problem.component", "rename yours"),
        ({"start": "s"}, "problem.start", "vector is needed"),
        ({"initial_error": "-T"}, "problem.Y0", "is false"),
        ({"method": "adamw"}, "algorithm.method", "did you mean `adam`"),
        ({"method": "adam"}, "algorithm.method", "rateproof simulate"),
        ({"momentum": "1/2"}, "algorithm.momentum", "heavy-ball or nesterov"),
        ({"batch": "3/2"}, "algorithm.batch", "whole number"),
        ({"batch": "0"}, "algorithm.batch", "not empty"),
        ({"average": "tail"}, "algorithm.average", "or a weight"),
        ({"average": "1 - t"}, "algorithm.average", "not negative"),
        ({"step": "norm(grad_F)^2"}, "algorithm.step", "rateproof simulate"),
        ({"step": "1/(mu*t)"}, "algorithm.step", "undefined at t = 0"),
        ({"step": "1/log(t + 1)"}, "algorithm.step", "undefined at t = 0"),
        ({"step": "Y[t+1]"}, "algorithm.step", "the future"),
    ],
)
def test_a_bad_problem_is_refused_with_its_place(keys, key, message):
    with pytest.raises(InputError, match=message) as caught:
        recurrence_of(problem(**keys))
    assert (caught.value.file, caught.value.key) == ("test.toml", key)


@pytest.mark.parametrize(
    ("statement", "keys", "message"),
    [
        ("Y_last[t] > 0", {}, "no sequence"),
        ("W > 0", {"start": "m"}, "Y0 is 0"),
        ("Y[1] > 0", {"step": "norm(grad_F)^2"}, "dimension == 1"),
        ("Y[t] > 0", {"step": "norm(grad_F)^2"}, "no recurrence closes"),
        ("Y[1] > 0", {"step": "norm(grad_F)"}, "polynomial"),
        ("Y[1] > 0", {"step": "f/norm(grad_f)^2"}, "polynomial"),
        ("Y[3] > 0", {"step": "norm(grad_F)^8", "when": ["dimension == 1"]}, "past the limit"),
    ],
)
def test_a_claim_without_exact_meaning_is_refused(statement, keys, message):
    with pytest.raises(InputError, match=message):
        posed_claim(statement, **keys)


def test_a_stated_recurrence_has_an_optimal_step():
    study = study_from_text(
        """
        assume = ["mu > 0", "N > 0"]
        [recurrence]
        initial = ["Y[0] == 1"]
        step = ["Y[t+1] <= (1 - mu*eta[t])*Y[t] + eta[t]^2*N"]
        """
    )
    assert text(derive(study).formulas["eta_optimal"]) == "mu*Y[t]/(2*N)"
