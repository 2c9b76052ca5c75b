"""Real exponents, constants and factorials, against Arb and whole-number arithmetic."""

import itertools
import json
import math
import random
from fractions import Fraction

import pytest
from flint import arb, ctx

import rateproof
from proofs.claims.conjectures import pose
from proofs.prover import Certified, prove
from proofs.prover.induction import strategy


def attempt(statement, assume="", **recurrence):
    keys = {"recurrence": {"start": 0, **recurrence}} if recurrence else {}
    claims = [{"name": "c", "statement": statement}]
    study = rateproof.study(assume=[a for a in assume.split("; ") if a], claim=claims, **keys)
    return prove(pose(study, study.claims[0]), seconds=math.inf, rounds=1)


def is_open(result):
    """Neither proved, nor a false argument that only the checker stopped."""
    return not isinstance(result, Certified) and result.reason.startswith("Open: ")


@pytest.fixture
def little_work(monkeypatch):
    monkeypatch.setattr(strategy, "EFFORTS", (150, 150))


CLOSING_STEPS = {
    "(1 - x)^(-p) >= 1 + p*x": "x < 1; p > 0",
    "(1 + x)^p >= 1 + p*x": "x >= -1; p >= 1",
    "(1 + x)^(1 + p) >= 1 + (1 + p)*x": "x > -1; p > 0",
    "(a + b)^p <= a^p + b^p": "a >= 0; b >= 0; 0 < p <= 1",
    "(a^p)^(1/p) == a": "a > 0; p > 0",
    "v^(-p) >= u^(-p) + p*a": "p > 0; a >= 0; u > 0; 0 < v <= u - a*u^(1 + p)",
    "n^(1/n) <= 1 + 2/sqrt(n)": "integer(n); n >= 1",
    "(1 - 1/n)^n >= 1/4": "integer(n); n >= 2",
    "factorial(t) >= 2^(t - 1)": "",
    "log(x) <= x^p/p": "x > 0; p > 0",
    "log(T) <= sqrt(T)": "T >= 1",
    "exp(x) >= 5*x/2": "",
    "floor(T/2) + ceil(T/2) == T": "integer(T)",
    "a/(c + q*b + a) + log(1 + b/c) <= log(1 + (q*b + a)/c) - log(q)": (
        "0 < q <= 1; c > 0; a >= 0; b >= 0"
    ),
    "(1 - m*g)^T*R + g*s/m <= eps": (
        "m > 0; R > 0; s > 0; eps > 0; 0 < g < 1/m; g <= eps*m/(2*s); integer(T); T >= 0; "
        "T >= log(2*R/eps)/(m*g)"
    ),
    "sqrt(2*L/T)*(f/(1 - (1 + 2/T)^(-T)) + D) <= eps": (
        "L > 0; f >= 0; D >= 0; eps > 0; integer(T); T >= 1; T >= 2*L*(2*f + D)^2/eps^2"
    ),
    "p*(p + q)^(n/(d + 1)) + q*(p + q)^(k/(d + 1)) <= (p + q)^((n + 1)/(d + 1))": (
        "p >= 0; q > 0; p + q < 1; d >= 1; k >= n - d"
    ),
    "D/(T*(D/T)^(1/p)/s) + ((D/T)^(1/p)/s)^(p - 1)*s^p <= 2*s*(D/T)^((p - 1)/p)": (
        "D > 0; s > 0; T >= 1; 1 < p <= 2"
    ),
    "binomial(n + 1, k + 1) == binomial(n, k) + binomial(n, k + 1)": (
        "integer(n); integer(k); 0 <= k <= n"
    ),
    "factorial(n + 1) == factorial(1 + n)": "integer(n); n >= 0",
    "exp(3.14159*sqrt(163)) < 640320^3 + 744": "",
    "x*log(2) <= 0.69314718056*x": "x >= 0",
}


@pytest.mark.parametrize("statement", CLOSING_STEPS)
def test_a_closing_step_is_proved(statement):
    assert isinstance(attempt(statement, CLOSING_STEPS[statement]), Certified)


RECURRENCES = {
    "x[t] <= (a*c)^(-1/a)*(t + 1)^(-1/a)": {
        "assume": "0 < a < 1; 0 < c < 1",
        "step": "x[t+1] <= x[t]*(1 - c*x[t]^a)",
        "always": ["x[t] >= 0", "1 - c*x[t]^a > 0"],
    },
    "x[t] <= x0*(1 + p*x0^p*S[t])^(-1/p)": {
        "assume": "p > 0; x0 > 0",
        "initial": ["x[0] == x0", "S[0] == 0"],
        "step": ["x[t+1] <= x[t] - a[t]*x[t]^(1 + p)", "S[t+1] == S[t] + a[t]"],
        "always": ["x[t] > 0", "a[t] >= 0"],
    },
    "x[t] <= (x0^(1 - q) + (q - 1)*c*t)^(1/(1 - q))": {
        "assume": "q > 1; c > 0; x0 > 0",
        "initial": "x[0] == x0",
        "step": "x[t+1] <= x[t] - c*x[t]^q",
        "always": "x[t] > 0",
    },
    "x[t] <= 1/binomial(t + c, c)": {
        "assume": "integer(c); c >= 2",
        "initial": "x[0] == 1",
        "step": "x[t+1] <= (1 - c/(t + c + 1))*x[t]",
    },
}


@pytest.mark.parametrize("statement", RECURRENCES)
def test_a_rate_is_proved(statement):
    assert isinstance(attempt(statement, **RECURRENCES[statement]), Certified)


@pytest.mark.parametrize(
    ("statement", "assume"),
    [
        ("(a*b)^p == a^p*b^p", "a < 0; b < 0; p > 0"),
        ("(a^2)^(1/p) == a^(2/p)", "p > 0"),
        ("(1 + x)^p >= 1 + p*x", "x >= -1; p >= 1 - 1e-30"),
        ("factorial(a) > 0", "a >= 0"),
        ("factorial(n - 1) > 0", "integer(n); n >= 0"),
        ("binomial(n, k) > 0", "integer(n); integer(k); n >= 0; 0 <= k <= 10^30*n"),
        ("sqrt(2)*sqrt(3) > sqrt(6)", ""),
        ("exp(log(2)) < 2", ""),
    ],
)
def test_a_false_or_undefined_claim_stays_open(statement, assume, little_work):
    assert is_open(attempt(statement, assume))


def random_constant(chooser, depth):
    """A positive constant as text, and as a ball."""
    if not depth:
        top, bottom = chooser.choice([2, 3, 5, 7]), chooser.choice([1, 4, 9])
        return chooser.choice([(f"({top}/{bottom})", arb(top) / bottom), ("π", arb.pi())])
    (a, x), (b, y) = random_constant(chooser, depth - 1), random_constant(chooser, 0)
    return chooser.choice([
        (f"sqrt({a} + 1/11)", (x + arb(1) / 11).sqrt()),
        (f"exp(-{a})", (-x).exp()),
        (f"exp(1/(1 + {a}))", (1 / (1 + x)).exp()),
        (f"log(1 + {a})", (1 + x).log()),
        (f"({a}^(2/3))", (x * x).root(3)),
        (f"({a}^sqrt({b}))", x ** y.sqrt()),
        (f"({a}*log(2 + {b}))", x * (2 + y).log()),
    ])  # fmt: skip


@pytest.mark.parametrize("seed", range(25))
def test_a_random_constant_lies_between_its_decimals_and_no_others(seed, little_work):
    chooser = random.Random(seed)
    places = chooser.choice([3, 12, 40, 85])
    with ctx.workdps(200):
        text, value = random_constant(chooser, chooser.choice([1, 2]))
        digits = (value * 10**places).floor().unique_fmpz()
    low, high = (f"{whole}/10^{places}" for whole in (digits, digits + 1))
    result = attempt(f"{low} < {text} < {high}")
    assert isinstance(result, Certified), text
    assert len(json.dumps(result.certificate)) < 100_000
    assert is_open(attempt(f"{text} <= {low}"))
    assert is_open(attempt(f"{text} >= {high}"))


@pytest.mark.parametrize("seed", range(12))
def test_bernoullis_inequality_is_proved_just_where_it_holds(seed, little_work):
    chooser = random.Random(seed)
    low, high = chooser.choice([(-3, -1), (-2, 0), (0, 1), (1, 4), (-1, 1), (0, 2)])
    op = chooser.choice(["<=", ">="])
    grid = itertools.product((-0.9, 0.5, 3), (low + (high - low) * k / 7 for k in range(1, 7)))
    true = all(((1 + x) ** p < 1 + p * x) == (op == "<=") for x, p in grid)
    result = attempt(f"(1 + x)^p {op} 1 + p*x", f"x > -1; {low} <= p <= {high}")
    assert isinstance(result, Certified) if true else is_open(result)


@pytest.mark.parametrize("seed", range(8))
def test_factorials_and_binomials_have_their_values(seed, little_work):
    chooser = random.Random(seed)
    n, k = chooser.randint(0, 14), chooser.randint(0, 10)
    text = f"binomial({n}, {k}) + 1/factorial({k})"
    value = math.comb(n, k) + Fraction(1, math.factorial(k))
    assert isinstance(attempt(f"{text} == {value}"), Certified)
    assert is_open(attempt(f"{text} >= {value} + 1e-30"))
