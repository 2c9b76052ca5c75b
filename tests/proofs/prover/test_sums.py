"""Theorems with sums: true ones are proved as stated, and false or undefined ones are not."""

import math
import random
import re
from fractions import Fraction

import pytest

import rateproof
from proofs import checker
from proofs.certificate.encoding import encode_theorem
from proofs.claims.conjectures import pose
from proofs.prover import Certified, prove

SIGNED = {"start": 1, "always": "a[t] >= 0"}
BOUNDED = {"start": 1, "always": "0 <= a[t] <= 1"}
FALLING = {"start": 0, "step": "r[t+1] <= r[t]"}
HORIZON = ["integer(T)", "T >= 1"]
DESCENT = {"start": 0, "initial": "f[0] == 1", "step": "f[t+1] <= f[t] - g[t]"}
DESCENT["always"] = "f[t] >= 0"


def posed(statement, recurrence=None, assume=(), when=(), invariant=(), name="c"):
    claim = {"name": name, "statement": statement, "when": [*when], "invariant": [*invariant]}
    keys = {"recurrence": recurrence} if recurrence else {}
    study = rateproof.study(assume=list(assume), claim=[claim], **keys)
    return pose(study, study.claims[0]), study.claims[0].invariants


def attempt(*arguments, rounds=1, **keys):
    return prove(*posed(*arguments, **keys), seconds=math.inf, rounds=rounds)


TRUE = {
    "a closed form": ("sum(k^2, k, 1, T) == T*(T + 1)*(2*T + 1)/6", None, HORIZON),
    "numbered limits": ("sum(1/k, k, 1, 5) == 137/60",),
    "a root in the summand": ("sum(1/sqrt(k), k, 1, T) <= 2*sqrt(T)", None, HORIZON),
    "a product": ("prod(1 + a[k], k, 1, t) <= exp(sum(a[k], k, 1, t))", SIGNED),
    "a minimum": ("t*min_over(a[k], k, 1, t) <= sum(a[k], k, 1, t)", SIGNED),
    "a minimum that begins empty": ("min_over(a[k], k, 1, t - 1) >= 0", SIGNED, [], ["t >= 2"]),
    "a convolution": (
        "sum(q^(T - k)*a[k], k, 1, T) <= 1/(1 - q)",
        BOUNDED,
        ["0 < q < 1", *HORIZON],
    ),
    "an unrolled step": (
        "x[t] == sum(b[k]*prod(c[j], j, k + 1, t - 1), k, 0, t - 1)",
        {"start": 0, "initial": "x[0] == 0", "step": "x[t+1] == c[t]*x[t] + b[t]"},
    ),
    "t in the summand": ("sum(a[k]/t, k, 1, t) <= 1", BOUNDED),
    "exchanged sums": (
        "sum(sum(a[j], j, 1, k), k, 1, t) == sum((t - k + 1)*a[k], k, 1, t)",
        SIGNED,
    ),
    "a sum in a denominator": (
        "sum(a[k]/(1 + sum(a[j], j, 1, k)), k, 1, t) <= log(1 + sum(a[j], j, 1, t))",
        SIGNED,
    ),
    "a short window": ("sum(a[k], k, t, t + 2) <= 3", BOUNDED),
    "a long window": ("sum(a[k], k, t, t + H - 1) <= H", BOUNDED, ["integer(H)", "H >= 1"]),
    "a late start": ("sum(1/k, k, T + 1, 2*T) >= 1/2", None, HORIZON),
    "an average at the horizon": ("sum(g[k], k, 0, T - 1)/T <= 1/T", DESCENT, HORIZON),
    "two indices": ("r[T] <= r[ceil(T/2)]", FALLING, HORIZON),
    "a window's maximum": (
        "V[t] <= 1",
        {"initial": "V[0] <= 1", "step": "V[t+1] <= max_over(V[k], k, max(0, t - d), t)"},
        ["integer(d)", "d >= 0"],
    ),
    "a sum in a hypothesis": (
        "y[t] <= (1 + c)^t",
        {"start": 0, "always": "0 <= y[t] <= 1 + c*sum(y[k], k, 0, t - 1)"},
        ["c >= 0"],
    ),
    "a moving average": (
        "sum(a[k]/(1 + sum(q^(k - j)*a[j], j, 1, k)), k, 1, t)"
        " <= log(1 + sum(q^(t - j)*a[j], j, 1, t)) - t*log(q)",
        SIGNED,
        ["0 < q <= 1"],
    ),
    "a term at a parameter": (
        "sum(r[k], k, m, t) <= (t - m + 1)*r[m]",
        FALLING,
        ["integer(m)", "m >= 0"],
        ["t >= m"],
    ),
    "a regret": (
        "sum((w[k] - u)*v[k], k, 1, T) <= u^2/(2*h) + h*sum(v[k]^2, k, 1, T)/2",
        {"start": 1, "initial": "w[1] == 0", "step": "w[t+1] == w[t] - h*v[t]"},
        ["h > 0", "real(u)", *HORIZON],
    ),
}


@pytest.mark.parametrize("name", TRUE)
def test_a_true_claim_is_proved_as_it_was_written(name):
    conjecture, _ = posed(*TRUE[name])
    result = prove(conjecture, seconds=math.inf, rounds=1)
    assert isinstance(result, Certified), result
    assert result.certificate["theorem"] == encode_theorem(conjecture)
    assert checker.check(result.certificate).name == "c"


FALSE = {
    "a zero denominator in one term": ("sum(1/(k - 40)^2, k, 1, t) >= 0",),
    "an empty minimum": ("min_over(a[k], k, 1, t - 1) >= 0", SIGNED),
    "a term before the start": ("sum(a[k], k, m, t) >= 0", SIGNED, ["integer(m)", "m >= 0"]),
    "limits that cross": ("sum(1, k, 1, n) == n", None, ["integer(n)", "n >= -1"]),
    "a window that is empty": (
        "sum(a[k], k, t + 1, t + H) <= H",
        BOUNDED,
        ["integer(H)", "H >= -1"],
    ),
}


@pytest.mark.parametrize("name", FALSE)
def test_what_holds_only_of_the_running_sequences_is_not_proved(name):
    assert "Open: " in attempt(*FALSE[name], rounds=0).reason


def test_a_hint_may_hold_a_sum_that_the_claim_lacks():
    steps = {**DESCENT, "step": ["f[t+1] <= f[t] - g[t]", "g[t+1] <= g[t]"]}
    hints = ["f[t] + sum(g[k], k, 0, t - 1) <= 1", "t*g[t] <= sum(g[k], k, 0, t - 1)"]
    assert isinstance(attempt("t*g[t] <= 1", steps, invariant=hints), Certified)


def test_a_proved_claim_with_a_sum_is_cited():
    rate = attempt("sum(g[k], k, 0, t - 1) <= 1", DESCENT, name="rate")
    corollary, _ = posed("sum(g[k], k, 0, T - 1)/T <= 1/T", DESCENT, HORIZON)
    result = prove(corollary, proved=[rate.certificate], seconds=math.inf, rounds=0)
    assert list(result.citations.values()) == ["rate"]


def test_a_reason_speaks_of_the_sums():
    reason = attempt("sum(a[k], k, 1, t) <= 5", SIGNED, rounds=0).reason
    assert "sum(a[k], k, 1, t + 1) <= 5" in reason
    assert not re.search(r"\bS\d", reason)


SUMMANDS = {
    "k": lambda k, t: k,
    "(k - 2)": lambda k, t: k - 2,
    "1/(k + 1)": lambda k, t: 1 / (k + 1),
    "1/(k - 1)^2": lambda k, t: 1 / (k - 1) ** 2,
    "(1/2)^k": lambda k, t: Fraction(1, 2) ** k,
    "(1/2)^(t - k)": lambda k, t: Fraction(1, 2) ** (t - k),
    "(t - k)": lambda k, t: t - k,
    "sum(j, j, 1, k)": lambda k, t: k * (k + 1) / 2,
}
TOTALS = {"sum": sum, "prod": math.prod, "min_over": min, "max_over": max}
LOWER = {"0": lambda t: 0, "1": lambda t: 1, "3": lambda t: 3, "t": lambda t: t}
BOUNDS = {"0": lambda t: 0, "2": lambda t: 2, "t + 1": lambda t: t + 1, "t^3": lambda t: t**3}


def test_random_claims_are_proved_only_if_their_terms_add_up_to_it():
    choose, proved = random.Random(12).choice, 0
    for _ in range(40):
        name, body, low, bound = map(choose, map(list, (TOTALS, SUMMANDS, LOWER, BOUNDS)))
        past, first, sign = choose([-1, 0, 1]), choose([0, 1, 4]), choose([1, -1])
        statement = f"{name}({body}, k, {low}, t + {past}) {'<=' if sign > 0 else '>='} {bound}"
        result = attempt(statement, when=[f"t >= {first}"], rounds=0)
        if not isinstance(result, Certified):
            assert "checker" not in result.reason, statement
            continue
        proved += 1
        for t in range(first, 30):
            # An undefined term or an empty extremum raises, and so fails the test too.
            terms = [SUMMANDS[body](Fraction(k), t) for k in range(LOWER[low](t), t + past + 1)]
            assert sign * (BOUNDS[bound](t) - TOTALS[name](terms)) >= 0, (statement, t)
    assert proved >= 5


COUPLED = {
    "start": 0,
    "initial": ["F[0] == 1", "V[0] == 0"],
    "step": ["F[t+1] <= F[t] - G[t] - M[t] + V[t]", "V[t+1] <= (1 - b)*V[t] + c*M[t] + b^2"],
    "always": ["F[t] >= 0", "V[t] >= 0", "M[t] >= 0"],
}
SQUARED = {**DESCENT, "step": "f[t+1] <= f[t] - g[t]^2", "always": ["f[t] >= 0", "g[t] >= 0"]}
ENDINGS = {
    "a minimum whose square the step has": (
        "min_over(g[k], k, 0, T - 1) <= sqrt(1/T)",
        SQUARED,
        HORIZON,
    ),
    "a maximum by a mean": (
        "max_over(a[k], k, 1, t) >= 1",
        SIGNED,
        [],
        ["sum(a[k], k, 1, t) >= t"],
    ),
    "momentum": ("sum(G[k], k, 0, T - 1) <= 1 + b*T", COUPLED, ["0 < c <= b <= 1", *HORIZON]),
}


@pytest.mark.parametrize("name", ENDINGS)
def test_best_iterates_and_coupled_steps_need_no_hint(name):
    assert isinstance(attempt(*ENDINGS[name]), Certified)
