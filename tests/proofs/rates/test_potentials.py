"""The guesses of a one-step inequality, against the steps that the papers give."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from proofs.budget import Budget
from proofs.claims.conjectures import find_claim, pose
from proofs.discovery.claim_text import reader_of
from proofs.formula.ratio import Ring
from proofs.formula.text import text
from proofs.formula.tree import Sym
from proofs.language import parse_formula
from proofs.latex.vectors.checker_view import CheckerView
from proofs.one_step.scalar_links import tidy
from proofs.one_step.search import LemmaSearch
from proofs.rates.potentials import one_step_guesses
from proofs.rates.potentials.coefficients import growth, increment, simplified
from proofs.rates.potentials.formulas import Monomials
from proofs.study.files import study_from_text
from rateproof.studies import load

ROOT = Path(__file__).parents[3]


def study_named(name):
    folders = (ROOT / "benchmarks" / "cases", ROOT / "rateproof" / "studies")
    return load(next(p for f in folders for p in f.glob(f"*methods/{name}.toml")))


def first_guess(theorem):
    theorem = replace(theorem, statement=tidy(theorem.statement), when=tidy(theorem.when))
    with np.errstate(all="ignore"):
        return next(one_step_guesses(theorem, LemmaSearch(theorem), Budget()), None)


@pytest.mark.parametrize(
    ("name", "multiple"),
    [
        ("sgd-components-constant", "1"),
        ("gd-convex", "2/L"),
        ("sgd-abc", "2/eta"),
        ("sgd-free-steps", "2"),
        ("sgd-convex-average", "1/(2*eta)"),
        ("subgradient-best", "1/(2*eta)"),
        ("stochastic-heavy-ball", "1"),
        ("nesterov-lambda", "1"),
        ("nesterov-strongly-convex", "1"),
        ("optimized-gradient", "1"),
        ("ef21", "2/gamma"),
        ("halpern", "1"),
    ],
)
def test_the_first_guess_is_a_multiple_of_the_published_step(name, multiple):
    study = study_named(name)
    theorem = pose(study, find_claim(study, "rate"))
    (guess,), (known,) = (
        first_guess(theorem).statement,
        find_claim(study, "one_step").statement,
    )
    scaled = reader_of(study).formula(multiple, "multiple") * (known.right - known.left)
    assert CheckerView(theorem).are_equal(guess.right - guess.left, scaled)


@pytest.mark.parametrize(
    ("initial", "step", "rate", "expected"),
    [
        (
            ["x[0] = x0"],
            ["eta[t] = (f(x[t]) - f(u))/L^2", "x[t+1] = x[t] - eta[t]*grad(f, x[t])"],
            "min_over(f(x[k]), k, 0, t) - f(u) <= L*norm(x0 - u)/sqrt(t + 1)",
            "norm(x[t] - u)^2 - norm(x[t+1] - u)^2 - (f(x[t]) - f(u))^2/L^2",
        ),
        (
            ["x[-1] = x0", "x[0] = x0"],
            ["x[t+1] = x[t] - grad(f, x[t])/(L*(t + 2)) + t/(t + 2)*(x[t] - x[t-1])"],
            "f(x[t]) - f(u) <= L*norm(x0 - u)^2/(2*(t + 1))",
            "t*(f(x[t-1]) - f(u))/L + norm(x[t] + t*(x[t] - x[t-1]) - u)^2/2"
            " - (t + 1)*(f(x[t]) - f(u))/L - norm(x[t+1] + (t + 1)*(x[t+1] - x[t]) - u)^2/2",
        ),
    ],
    ids=["Polyak's steps", "the heavy ball"],
)
def test_a_step_is_found_that_is_unlike_the_claim(initial, step, rate, expected):
    kinds = "convex, smooth(L)" + ", lipschitz(L)" * ("min_over" in rate)
    study = study_from_text(
        f'assume = "L > 0"\n[let]\nf = "function({kinds})"\nu = "minimizer(f)"\nx0 = "vector"\n'
        f"[recurrence]\ninitial = {initial}\nstep = {step}\n"
        f'[[claim]]\nname = "rate"\nstatement = "{rate}"',
        "study",
    )
    theorem = pose(study, study.claims[0])
    (guess,) = first_guess(theorem).statement
    expected = reader_of(study).formula(expected, "step")
    assert CheckerView(theorem).are_equal(guess.right - guess.left, expected)


def test_a_method_that_may_diverge_gets_no_guess():
    study = study_named("gd-strongly-convex")
    theorem = pose(study, find_claim(study, "rate"))
    unlimited = tuple(r for r in theorem.assume if r.ascending().left != Sym("eta"))
    assert len(unlimited) == len(theorem.assume) - 1
    assert first_guess(replace(theorem, assume=unlimited)) is None


@pytest.mark.parametrize(
    ("change", "formula", "expected"),
    [
        (growth, "3*(1 - a)^(2*t + 1)", "(1 - a)^2"),
        (growth, "1/(t + 2)", "(t + 2)/(t + 3)"),
        (growth, "prod(1 - s[k], k, 0, t - 1)", "1 - s[t]"),
        (increment, "a*sum(s[k]^2, k, 0, t - 1) + t^2", "a*s[t]^2 + 2*t + 1"),
    ],
)
def test_a_bound_is_followed_by_one_step(change, formula, expected):
    assert Ring().ratio(change(parse_formula(formula)) - parse_formula(expected)).is_zero


@pytest.mark.parametrize(
    ("formula", "expected"), [("-1/(a - 1)", "1/(1 - a)"), ("a^2 - 2*a + 1", "(1 - a)^2")]
)
def test_coefficients_are_written_without_needless_signs(formula, expected):
    assert text(simplified(parse_formula(formula))) == expected


A, B = np.random.default_rng(1).uniform(0.1, 0.9, (2, 12))


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (3 * A**2 / B, "3*a^2/b"),
        (2 / (A + B), "2/(a + b)"),
        ((1 - A * B) ** 2, "(1 - a*b)^2"),
        (((1 - A) / (1 + A)) ** 2, "((1 - a)/(1 + a))^2"),
    ],
)
def test_a_formula_is_recovered_from_rough_values(values, expected):
    monomials = Monomials([Sym("a"), Sym("b")], np.array([A, B]))
    found = next(monomials.through(values * (1 + 1e-6 * np.cos(np.arange(12)))))
    assert Ring().ratio(found - parse_formula(expected)).is_zero


def test_the_plainest_product_within_a_range_is_taken():
    monomials = Monomials([Sym("a"), Sym("b")], np.array([A, B]))
    assert text(next(monomials.between(0.9 * A / B, 1.3 * A / B, "simplest"))) == "a/b"
