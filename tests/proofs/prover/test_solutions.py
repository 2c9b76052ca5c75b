"""Closed forms and far terms, against exact iteration."""

import math
import random
import tomllib
from fractions import Fraction
from pathlib import Path

import pytest

import rateproof
from numerics import refutation
from proofs.claims.conjectures import pose
from proofs.decision import decide
from proofs.prover import Certified, certify, prove
from proofs.prover.induction import strategy
from proofs.prover.induction.stand_ins import begun_later, with_formulas

SOLVED = tomllib.loads((Path(__file__).parents[2] / "data" / "solved-claims.toml").read_text())


def posed(statement, when=(), assume=(), **recurrence):
    claim = {"name": "c", "statement": statement, "when": list(when)}
    study = rateproof.study(
        assume=list(assume), claim=[claim], recurrence={"start": 0, **recurrence}
    )
    return pose(study, study.claims[0])


@pytest.mark.parametrize("name", SOLVED)
def test_a_claim_that_needs_the_solution_is_proved(name):
    result = prove(posed(**SOLVED[name]), seconds=math.inf, rounds=1)
    assert isinstance(result, Certified), result


def random_recurrence(chooser):
    """A step of order two, as text and as a function of t, x[t] and x[t+1]."""
    p, q, c = (Fraction(chooser.randint(-4, 4) or 1, 2) for _ in range(3))
    roots = f"({p + q})*x[t+1] - ({p * q})*x[t]"
    return chooser.choice([
        (f"({p})*x[t+1] + ({q})*x[t] + ({c})", lambda t, a, b: p * b + q * a + c),
        (f"{roots} + ({c})*t", lambda t, a, b: (p + q) * b - p * q * a + c * t),
        (f"{roots} + 2^t", lambda t, a, b: (p + q) * b - p * q * a + 2**t),
        (f"(x[t+1] + {c * c})*{c * c}/x[t]", lambda t, a, b: (b + c * c) * c * c / a),
    ])  # fmt: skip


@pytest.mark.parametrize("seed", range(12))
def test_a_random_far_term_has_the_value_of_exact_iteration_and_no_other(seed, monkeypatch):
    monkeypatch.setattr(strategy, "EFFORTS", (600,))
    for kinds in ("GUESSES", "SUMMING"):
        monkeypatch.setattr(strategy, kinds, ())
    chooser = random.Random(seed)
    (text, step), n = random_recurrence(chooser), chooser.randint(66, 130)
    x = [Fraction(chooser.randint(1, 5)) for _ in range(2)]
    recurrence = {"initial": [f"x[0] == {x[0]}", f"x[1] == {x[1]}"], "step": f"x[t+2] == {text}"}
    for t in range(n):
        x.append(step(t, x[-2], x[-1]))
    true, false = (
        prove(posed(f"x[{n}] == {value}", **recurrence), seconds=math.inf, rounds=1)
        for value in (x[n], x[n] + Fraction(1, 10**30))
    )
    assert isinstance(true, Certified), (recurrence, n)
    # Not a false argument that only the checker stopped.
    assert false.reason.startswith("Open: "), (recurrence, n)


TURNING = ["x[t+1] == sqrt(3)*x[t] - y[t]", "y[t+1] == sqrt(3)*y[t] + x[t]"]


def test_a_later_term_gives_the_earlier_ones():
    # A step turns x + iy by 30 degrees and doubles it.
    claim = posed("x[0] == 3/2^72", initial=["x[72] == 3", "y[72] == 4"], step=TURNING)
    assert isinstance(prove(claim, seconds=math.inf, rounds=1), Certified)
    assert refutation.find_witness(begun_later(claim, certify), certify=certify, seconds=600)


@pytest.mark.parametrize(
    "recurrence",
    [
        {"step": "x[t+1] == (t - 3)*x[t]"},
        {"step": "x[t+1] == x[t]*(t - 3)/(t - 3)"},
        {"step": "x[t+1] == x[t]^2 + 2"},
        {"step": "x[t+1] == x[t] + 1", "always": "x[t] >= 0"},
        {"step": ["x[t+1] == x[t] + 1", "x[t+1] >= 0"]},
        {"step": "x[t+1] == x[t] + x[0]^2 + x[0]"},
    ],
    ids=lambda recurrence: str(recurrence["step"]),
)
def test_a_witness_may_not_begin_later_unless_it_goes_back(recurrence):
    claim = posed("x[t] <= 1", initial="x[9] == 1", **recurrence)
    assert begun_later(claim, certify) is claim


def test_a_formula_is_a_witness_only_if_it_obeys_every_hypothesis():
    step = "x[t+1]^2 - x[t]*x[t+2] == 1"
    linear = "x[t+2] == (x[0] + x[2])/x[1]*x[t+1] - x[t]"
    claim = posed(linear, step=step, always="x[t]^2 > 0")
    assert decide(claim, refuter=refutation, seconds=600).verdict == "proved"
    bounded = posed(linear, step=step, always="0 < x[t] < 10^30")
    assert with_formulas(bounded, certify) is bounded
