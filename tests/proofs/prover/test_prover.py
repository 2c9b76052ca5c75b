"""The prover on true claims, on false ones built to look true, and against brute force."""

import math
import random
import tomllib
from fractions import Fraction
from pathlib import Path

import pytest

import rateproof
from numerics import refutation
from proofs import checker
from proofs.claims.conjectures import pose
from proofs.decision import decide
from proofs.prover import Certified, prove
from proofs.prover.induction import strategy

TRUE = tomllib.loads((Path(__file__).parents[2] / "data" / "true-claims.toml").read_text())


def posed(statement, when=(), assume=(), invariant=(), **recurrence):
    claim = {"name": "c", "statement": statement, "when": list(when), "invariant": list(invariant)}
    keys = {"recurrence": {"start": 0, **recurrence}} if recurrence else {}
    study = rateproof.study(assume=list(assume), claim=[claim], **keys)
    return pose(study, study.claims[0]), study.claims[0].invariants


@pytest.mark.parametrize("name", TRUE)
def test_a_true_claim_is_proved_without_hints(name):
    result = prove(*posed(**TRUE[name]), seconds=math.inf)
    assert isinstance(result, Certified), result
    assert checker.check(result.certificate).name == "c"


COUNTING = {"initial": "x[0] == 0", "step": "x[t+1] == x[t] + 1"}
DECEPTIVE = {
    "only at t = 10^40": {"statement": "x[t] < 10^40", **COUNTING},
    "only at one huge t": {"statement": "(x[t] - 10^40)^2 > 0", **COUNTING},
    "only in a sliver": {"statement": "(a - 1/3)^2 >= 1e-60", "assume": ["0 < a < 1"]},
    "by 1e-30": {"statement": "x[t] <= (1 - 1e-30)*t", **COUNTING},
    "through a negative factor": {
        "statement": "x[t] <= 1/(t + 1)",
        "initial": "x[0] <= 1",
        "step": "x[t+1] == (t - 1/2)/(t + 2)*x[t]",
    },
    "where a denominator is zero": {"statement": "(a - 7/13)/(a - 7/13) == 1", "assume": ["a > 0"]},
    "where the index zeroes a denominator": {"statement": "1/(x[t] - 10^9)^2 > 0", **COUNTING},
    "outside the domain of a root": {"statement": "sqrt(a - 1e-30) >= 0", "assume": ["a > 0"]},
    "at 0^0": {"statement": "a^t <= t", "assume": ["a == 0"]},
    "between integers": {
        "statement": "a >= 1",
        "assume": ["a > 0", "a*(1 - a) < 1e-30", "a > 1/2"],
    },
}


@pytest.mark.parametrize("name", DECEPTIVE)
def test_a_false_claim_that_looks_true_is_not_proved(name, monkeypatch):
    # A whole round, guesses included, with work enough for a few cases in each obligation.
    monkeypatch.setattr(strategy, "EFFORTS", (80,))
    result = prove(*posed(**DECEPTIVE[name]), seconds=math.inf, rounds=1)
    # Neither out of time, nor a false argument that only the checker stopped.
    assert result.reason.startswith("Open: ")


def test_a_false_hint_is_not_trusted_and_is_named():
    claim = posed("x[t] <= 1", invariant=["x[t] <= 0"], **COUNTING)
    assert "The hint x[t] <= 0 was not proved" in prove(*claim, seconds=math.inf, rounds=1).reason


WALLIS = {"start": 1, "initial": "x[1] == 1/2", "step": "x[t+1] == x[t]*(2*t + 1)/(2*t + 2)"}


def test_a_stronger_invariant_settles_a_claim_and_an_open_one_says_why():
    assert isinstance(
        prove(*posed("x[t] < 1/sqrt(3*t)", invariant=["x[t] <= 1/sqrt(3*t + 1)"], **WALLIS)),
        Certified,
    )
    reason = prove(*posed("x[t] < 1/sqrt(3*t)", **WALLIS), rounds=0).reason
    assert "Open: the step from t to t + 1" in reason
    assert "It seems to fail at t = " in reason
    assert "Try: an `invariant`" in reason


def random_case(seed):
    """A recurrence and a bound near the truth, as text and as Python functions."""
    chooser = random.Random(seed)
    p, q, first = (Fraction(chooser.randint(1, 8), 2) for _ in range(3))
    e, r = chooser.randint(1, 6), Fraction(chooser.randint(-3, 9), 10)
    text, step = chooser.choice([
        (f"(1 - ({p})/(t + {e}))*x[t] + a*({q})/(t + {e})^2",
         lambda x, t, a: (1 - p / (t + e)) * x + a * q / (t + e) ** 2),
        (f"({r})*x[t] + a*({q})/(t + {e})", lambda x, t, a: r * x + a * q / (t + e)),
        (f"x[t]/(1 + a*({p})*x[t])", lambda x, t, a: x / (1 + a * p * x)),
        (f"max(({r})*x[t], a/(t + {e}))", lambda x, t, a: max(r * x, a / (t + e))),
    ])  # fmt: skip

    def orbit(a, steps):
        values = [first]
        for t in range(steps):
            values.append(step(values[-1], t, a))
        return values

    scaled = [x * (t + e) for a in (Fraction(1), Fraction(2)) for t, x in enumerate(orbit(a, 40))]
    constant = (
        max(scaled) * chooser.choice([Fraction(99, 100), 1, Fraction(5, 4), 2])
    ).limit_denominator(50)
    study = {
        "statement": f"x[t] <= ({constant})/(t + {e})",
        "assume": ["1 <= a <= 2"],
        "initial": f"x[0] == {first}",
        "step": f"x[t+1] == {text}",
    }
    return study, orbit, lambda t: constant / (t + e)


# True, but their steps multiply by a negative number, and no guess bounds both sides at once.
BEYOND_THE_PROVER = {6, 10}


@pytest.mark.parametrize("seed", range(30))
def test_the_verdict_on_a_random_recurrence_is_that_of_exact_iteration(seed):
    study, orbit, bound = random_case(seed)
    orbits = (orbit(a, 300) for a in (Fraction(1), Fraction(3, 2), Fraction(2)))
    true = all(x <= bound(t) for values in orbits for t, x in enumerate(values))
    outcome = decide(*posed(**study), refuter=refutation, seconds=600)
    if seed in BEYOND_THE_PROVER:
        assert true and outcome.reason.startswith("Open: "), study
        return
    assert outcome.verdict == ("proved" if true else "refuted"), study
    if found := outcome.counterexample:
        assert 1 <= found.parameters["a"] <= 2
        assert orbit(found.parameters["a"], found.t)[-1] > bound(found.t), study
