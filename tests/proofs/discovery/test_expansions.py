"""Formal expansions, against long runs of the recurrence and against what is known of them."""

import math
from fractions import Fraction

import numpy as np
import pytest
import sympy

from proofs.discovery.asymptotics.arbitrary import arbitrary_constants
from proofs.discovery.asymptotics.expansion import expansion_regimes
from proofs.discovery.asymptotics.motion import about_sequences, motions
from proofs.discovery.asymptotics.region import TIME, Region
from proofs.discovery.asymptotics.series import Expander
from proofs.discovery.dial import simplest_between, surd_between
from proofs.formula.text import chains, text
from proofs.study.files import study_from_text
from proofs.study.model import Claim
from proofs.symbolic import INDEX, symbol, to_sympy

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def setting(steps, assume=(), first="x[1] == 1/2", always=()):
    source = f"assume = {list(assume)}\n[recurrence]\nstart = 1\ninitial = ['{first}']\n"
    study = study_from_text(f"{source}step = {list(steps)}\nalways = {list(always)}", "test")
    conjecture = about_sequences(study, Claim("", ()))
    return conjecture.recurrence, Region.of(conjecture, lambda: None)


def expansions(*steps, **hypotheses):
    run, region = setting(steps, **hypotheses)
    return {
        ", ".join(chains(regime.region.conditions)): (
            regime.result.formulas(regime.region) if regime.result else regime.obstacle
        )
        for regime in expansion_regimes(motions(run, region), "x", run, region)
    }


def value(formula, t, **parameters):
    values = {symbol(name): number for name, number in parameters.items()}
    return float(to_sympy(formula).subs(values | {INDEX: t}))


def iterated(step, t, x=0.5):
    for index in range(1, t):
        x = step(x, index)
    return x


@pytest.mark.parametrize(
    ("step", "function"),
    [
        ("x[t+1] == (1 - 4/(t + 4))*x[t] + 1/t^2", lambda x, t: (1 - 4 / (t + 4)) * x + 1 / t**2),
        ("x[t+1] <= (1 - 1/sqrt(t))*x[t] + 1/t", lambda x, t: (1 - t**-0.5) * x + 1 / t),
        ("x[t+1] == x[t]/2 + 3/t", lambda x, t: x / 2 + 3 / t),
        ("x[t+1] == sqrt(2 + x[t] + 1/t)", lambda x, t: math.sqrt(2 + x + 1 / t)),
        ("x[t+1] <= x[t] - x[t]^2 + 2/t^(3/2)/10", lambda x, t: x - x * x + 0.2 / t**1.5),
    ],
)
def test_the_next_term_is_what_a_long_run_leaves_over(step, function):
    ((leading, following),) = expansions(step).values()
    t = 50_000
    rest = iterated(function, t) - value(leading, t)
    assert rest == pytest.approx(value(following, t), rel=0.1)


@pytest.mark.parametrize(
    ("step", "function"),
    [
        ("x[t+1] == x[t] - x[t]^2", lambda x, t: x - x * x),
        ("x[t+1] == x[t] + 1/x[t]", lambda x, t: x + 1 / x),
        ("x[t+1] == log(1 + x[t])", lambda x, t: math.log1p(x)),
        ("x[t+1] <= x[t] - x[t+1]^2", lambda x, t: 2 * x / (1 + math.sqrt(1 + 4 * x))),
        ("x[t+1] == (1 - 2/t)*x[t] + 1/t^2", lambda x, t: (1 - 2 / t) * x + 1 / t**2),
    ],
)
def test_a_logarithmic_term_has_the_right_coefficient(step, function):
    ((leading, following),) = expansions(step).values()
    # The rest is (k·log t + constant) times a power, so two horizons give k.
    powers = {t: value(following, t) / math.log(t) for t in (4_000, 40_000)}
    near, far = ((iterated(function, t) - value(leading, t)) / power for t, power in powers.items())
    assert far - near == pytest.approx(math.log(10), rel=0.03)


def test_the_regimes_of_chungs_lemma():
    found = expansions("x[t+1] <= (1 - p/t)*x[t] + b/t^2", assume=["p > 0", "b > 0"])
    assert set(found) == {"p > 2", "p > 1, p < 2", "p < 1", "p == 1", "p == 2"}
    assert value(found["p > 2"][0], 10, p=3, b=4) == pytest.approx(4 / (3 - 1) / 10)
    assert value(found["p == 1"][0], 10, b=4) == pytest.approx(4 * math.log(10) / 10)
    assert [text(found[key][place]) for key, place in (("p < 1", 0), ("p > 1, p < 2", 1))] == [
        "C/t^p"
    ] * 2


def test_a_constant_factor_gives_the_exact_solution():
    assume = ["0 < a < 1", "b > 0"]
    (terms,) = expansions("x[t+1] <= a*x[t] + b", assume=assume).values()
    total = sum(value(term, 7, a=0.75, b=2) for term in terms)
    assert total == pytest.approx(iterated(lambda x, _: 0.75 * x + 2, 7))


def test_the_constant_of_the_start_avoids_the_names_of_parameters():
    (terms,) = expansions("x[t+1] == (1 - C/t)*x[t]", assume=["0 < C < 1"]).values()
    assert arbitrary_constants(*terms) == ("C1",)


def test_a_free_sequence_takes_its_worst_value():
    always = ["x[t] >= 0", "-1 <= c[t] <= 5"]
    (terms,) = expansions("x[t+1] <= x[t]/2 + c[t]", always=always).values()
    assert value(terms[0], 1) == 10


def test_sequences_that_drive_each_other():
    steps = ["x[t+1] == (1 - 3/(t + 3))*x[t] + y[t]/t", "y[t+1] == y[t]/2 + (x[t] + 1)/t"]
    ((leading,),) = expansions(*steps, first="x[1] == y[1]").values()
    x = y = 0.5
    for t in range(1, 20_000):
        x, y = (1 - 3 / (t + 3)) * x + y / t, y / 2 + (x + 1) / t
    assert x == pytest.approx(value(leading, 20_000), rel=0.01)


def test_a_fixed_point_that_the_start_runs_away_from_is_not_reported():
    assert "faster than any geometric" in expansions("x[t+1] == x[t]^2", first="x[1] == 2")[""]
    assert text(expansions("x[t+1] == x[t]^2")[""][0]) == "exp(-2^t*C)"


@pytest.mark.parametrize(
    "formula",
    [
        sympy.sqrt(TIME**2 + 3 * TIME) - TIME,
        (1 + 2 / TIME) ** TIME,
        sympy.log(TIME + 1) / (TIME + sympy.log(TIME + 1)) ** 2,
    ],
)
def test_a_series_is_within_its_own_error_term(formula):
    series = Expander(setting(["x[t+1] == x[t]"])[1], 3).of(formula)
    rest = formula - sum(coefficient * scale.value for coefficient, scale in series.terms)
    shares = [(rest / series.error.value).subs(TIME, sympy.Float(10**k, 120)) for k in (10, 20)]
    assert len(series.terms) >= 2
    assert np.all(np.abs(np.array(shares, dtype=float)) < 100)


def test_the_simplest_fraction_is_the_one_that_a_scan_finds():
    for low, high in [("0.33", "0.34"), ("-2.72", "-2.71"), ("0.92874", "0.92876")]:
        low, high = Fraction(low), Fraction(high)
        scanned = (Fraction(math.ceil(low * q), q) for q in range(1, 1000))
        assert simplest_between(high, low) == next(x for x in scanned if x <= high)
    golden = surd_between(Fraction("0.6180339"), Fraction("0.6180340"))
    assert sympy.expand(to_sympy(golden)) == (sympy.sqrt(5) - 1) / 2
