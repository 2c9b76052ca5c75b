"""The guesses that add steps up, against direct sums and brute force."""

import math
import random
import tomllib
from fractions import Fraction
from pathlib import Path

import pytest

import rateproof
import rateproof.studies
from proofs import checker
from proofs.claims.conjectures import pose
from proofs.formula.rationals import rational_value
from proofs.formula.tree import T, at, lift
from proofs.prover import Certified, prove
from proofs.prover.induction import strategy
from proofs.prover.induction.guesses.calculus import Calculus

TRUE = tomllib.loads((Path(__file__).parents[2] / "data" / "summed-claims.toml").read_text())


def attempt(statement, when=(), assume=(), **recurrence):
    claim = {"name": "c", "statement": statement, "when": list(when)}
    study = rateproof.study(
        assume=list(assume), claim=[claim], recurrence={"start": 0, **recurrence}
    )
    return prove(pose(study, study.claims[0]), seconds=math.inf, rounds=1)


@pytest.mark.parametrize("name", TRUE)
def test_a_claim_is_proved_in_the_first_round_without_hints(name):
    result = attempt(**TRUE[name])
    assert isinstance(result, Certified), result
    assert checker.check(result.certificate).name == "c"


@pytest.mark.parametrize("name", ["nesterov-estimate-sequence", "wirth-open-loop"])
def test_a_route_replaces_the_hints_of_a_bundled_lemma(name):
    study = rateproof.studies.load(Path(rateproof.studies.__file__).parent / f"lemmas/{name}.toml")
    assert isinstance(prove(pose(study, study.claims[0]), seconds=math.inf, rounds=1), Certified)


@pytest.mark.parametrize(
    "summand",
    [
        lambda k, two: 3 * k**3 - k + 5,
        lambda k, two: 1 / (k * (k + 3)),
        lambda k, two: (2 * k + 1) / (k**2 * (k + 1) ** 2) + k,
        lambda k, two: 5 / two ** (2 * k + 1) + two**k,
    ],
)
def test_a_sum_in_closed_form_is_the_direct_sum(summand):
    ring = Calculus()
    (total,) = ring.totals(ring.of(summand(T, lift(2))), 2)
    for last in range(2, 7):
        direct = sum(summand(Fraction(k), Fraction(2)) for k in range(2, last + 1))
        assert rational_value(at(ring.quotient(total), last)) == direct


def telescoping_case(chooser):
    """r[t+1] ≤ a(t)·r[t] − b·s[t] + c, and a bound on Σ w(k)·s[k] near its largest value."""
    first, b, c = (Fraction(chooser.randint(1, 6), 2) for _ in range(3))
    (a_text, a), (w_text, w) = chooser.choice([
        (("1", lambda t: 1), ("1", lambda k: 1)),
        (("3/4", lambda t: Fraction(3, 4)), ("1", lambda k: 1)),
        (("(t + 1)/(t + 2)", lambda t: Fraction(t + 1, t + 2)), ("(k + 2)", lambda k: k + 2)),
    ])  # fmt: skip
    # As w(k + 1)·a(k + 1) ≤ w(k), nothing is gained by saving: the most is had by spending all.
    largest = [
        sum(w(k) * (c + (a(0) * first if k == 0 else 0)) / b for k in range(t + 1))
        for t in range(30)
    ]
    square = 1 + (w(1) > w(0))
    scale = max(value / (t + 1) ** square for t, value in enumerate(largest))
    claim = {
        "initial": f"r[0] == {first}",
        "step": f"r[t+1] <= ({a_text})*r[t] - ({b})*s[t] + {c}",
        "always": ["r[t] >= 0", "s[t] >= 0"],
    }
    return claim, f"sum({w_text}*s[k], k, 0, t) <= ({{}})*(t + 1)^{square}", scale


def convergent_case(chooser):
    """A constant near the sum of c/((k + e)(k + e + gap)), which is c/gap times `gap` terms."""
    c, e, gap = (chooser.randint(1, 3) for _ in range(3))
    step = f"S[t+1] == S[t] + {c}/((t + {e})*(t + {e + gap}))"
    limit = Fraction(c, gap) * sum(Fraction(1, e + k) for k in range(gap))
    return {"initial": "S[0] == 0", "step": step}, "S[t] <= {}", limit


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("case", [telescoping_case, convergent_case])
def test_a_random_sum_has_its_least_bound_and_no_smaller_one(case, seed, monkeypatch):
    recurrence, statement, least = case(random.Random(seed))
    assert isinstance(attempt(statement.format(least), **recurrence), Certified)
    monkeypatch.setattr(strategy, "EFFORTS", (20,))
    monkeypatch.setattr(strategy, "GUESSES", ())
    # Too close for the sample points to tell. Nor may it be only the checker that stops it.
    smaller = least * (1 - Fraction(1, 10**30))
    assert attempt(statement.format(smaller), **recurrence).reason.startswith("Open: ")
