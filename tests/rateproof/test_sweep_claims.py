"""What sweeps decide, against brute force in fractions and against each other."""

import json
import random
import re
from dataclasses import replace
from fractions import Fraction

import pytest

from proofs.errors import InputError
from proofs.language import parse_relations
from proofs.study.files import study_from_text
from proofs.study.model import Claim
from rateproof.api.sweep.function import sweep
from rateproof.studies import load

ENGINES = pytest.mark.parametrize("engine", ["fast", "mpmath"])


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("RATEPROOF_CACHE", str(tmp_path))


def run(initial, step, claim, *, when=(), always=(), assume=(), start=0, **options):
    def listed(relations):
        return json.dumps([relations] if isinstance(relations, str) else list(relations))

    study = f"""
        assume = {listed(assume)}
        [recurrence]
        start = {start}
        initial = {listed(initial)}
        step = {listed(step)}
        always = {listed(always)}
        [[claim]]
        name = "claim"
        statement = "{claim}"
        when = {listed(when)}
    """
    return sweep(study_from_text(study, "study.toml"), **{"steps": 60, "workers": 1, **options})


def counts(result):
    return result.comparisons, result.violations, result.undecided


@pytest.mark.parametrize("seed", range(6))
def test_both_engines_count_as_brute_force_does(seed):
    generator = random.Random(seed)
    a, b, c, d = (generator.randint(1, 5) for _ in range(4))
    expected = []
    for p in map(Fraction, ("1/2", "1", "3/2", "2", "3")):
        x, y = p, Fraction(d)
        for t in range(41):
            if 2 * t >= c:
                expected.append((t, p, not x + y <= Fraction(a + 3 * d, t + c)))
            x, y = (1 - Fraction(a, t + 6)) * x + y / (b * (t + 1)), max(y / 2, x / (t + 3))
    failures = sorted((t, p) for t, p, fails in expected if fails)
    for engine in ("fast", "mpmath"):
        result = run(
            ["x[0] == p", f"y[0] == {d}"],
            [
                f"x[t+1] == (1 - {a}/(t + 6))*x[t] + y[t]/({b}*(t + 1))",
                "y[t+1] == max(y[t]/2, x[t]/(t + 3))",
            ],
            f"x[t] + y[t] <= {a + 3 * d}/(t + {c})",
            when=f"2*t >= {c}",
            grid={"p": "1/2,1,1.5,2,3"},
            steps=40,
            engine=engine,
        )
        assert counts(result) == (len(expected), len(failures), 0)
        first = result.first_violation
        assert ([(first.t, first.parameters["p"])] if first else []) == failures[:1]


@ENGINES
def test_the_posters_theorem_holds_with_a_tie_at_the_start(engine):
    result = sweep(
        claim="theorem", values={"μ": 1}, grid={"L": [10, 19, "1e6"]}, steps=200, engine=engine
    )
    assert (result.points, result.skipped, *counts(result)) == (3, 1, 402, 0, 0)
    assert (result.tightest.t, result.tightest.margin) == (0, "0")
    closest = result.tightest_apart_from_ties
    assert (closest.t, closest.parameters["L"]) == (1, 10**6)
    assert float(closest.left) == pytest.approx(1 - 3 * (10**6 - 1) / 2e12, abs=1e-14)
    assert "optimal step" in result.notes[0]


@pytest.mark.parametrize("name", ["sgd-lower-bound", "ridge", "heavy-ball", "averaging"])
def test_the_engines_agree_on_the_error_under_optimal_steps(name):
    """The fast engine takes the parabola's least value, and the reference takes the step."""
    claim = Claim("rises", parse_relations("Y[t]*(t + 1) <= 0"), when=parse_relations("t == 40"))
    study = replace(load(name), claims=(replace(claim, step="optimal"),))
    values = {"mu": 1, "L": 19} if name == "sgd-lower-bound" else {}
    fast, reference = (sweep(study, values=values, steps=40, engine=e) for e in ("fast", "mpmath"))
    assert float(fast.tightest.left) == pytest.approx(float(reference.tightest.left), rel=1e-6)


@ENGINES
def test_the_printed_recurrence_first_fails_at_step_91(engine):
    result = sweep(claim="recurrence_printed", values=["mu=1", "L=19"], steps=120, engine=engine)
    assert result.first_violation.t == 91


@ENGINES
@pytest.mark.parametrize(
    ("claim", "violations"),
    [
        ("x[t] <= 1/(t + 1)", 0),
        ("x[t] == 1/(t + 1)", 0),
        ("x[t] < 1/(t + 1)", 61),
        ("1/x[t] <= t + 1", 0),
        ("x[t] <= 1/(t + 1) - (1e-30 if t == 45 else 0)", 1),
        ("x[t] <= 1/(t + 1) - (1e-200 if t == 45 else 0)", 1),
        ("x[t] <= 1/(t + 1) + (t - 50)*(t - 52)*1e-30", 1),
        ("x[t] <= 1/(t + 1) + min(0, 57 - t)", 3),
        ("0 < x[t+1] < x[t] <= x[0]", 0),
        ("x[t+2] <= x[3]", 1),
        ("t^2 >= 3*t", 2),
    ],
)
def test_no_tolerance_decides(engine, claim, violations):
    result = run("x[0] == 1", "x[t+1] == x[t]/(1 + x[t])", claim, engine=engine, digits=15)
    assert counts(result) == (61, violations, 0)


@pytest.mark.parametrize(
    ("step", "claim", "violations"),
    [
        ("q*x[t]", "x[t] <= q^t", 0),
        ("q*x[t]", "x[t] <= q^t*(1 - 1e-30)", 20_001),
        ("q*x[t]", "0 < x[t] <= (q + 1e-9)^t", 0),
        ("-q*x[t]", "x[t] > 0", 10_000),
        ("x[t]/q", "x[t] >= (1 + q)^t", 0),
        ("q*x[t] + (1 - q)/2", "x[t] > 1/2", 0),
        ("q*x[t] + 1/7", "x[t] <= q^t + 1/(7*(1 - q))", 0),
        ("q*x[t] + 2*(1 - q)", "x[t] < max(2, q^t)", 0),
        ("sqrt(2 + x[t]) + 0*q", "x[t] < 2", 0),
        ("sqrt(q)*x[t]", "x[t] == exp(t*log(q)/2)", 0),
    ],
)
def test_geometric_sequences_are_decided_far_beyond_the_range_of_doubles(step, claim, violations):
    result = run("x[0] == 1", f"x[t+1] == {step}", claim, values={"q": "0.3"}, steps=20_000)
    assert counts(result) == (20_001, violations, 0)
    assert result.decided_by.get("arb", 0) + result.decided_by.get("exact", 0) < 200


@pytest.mark.parametrize("seed", range(8))
def test_bounds_that_solve_the_recurrence_count_as_brute_force_does(seed):
    """The factor may be negative or zero, and the claim's own factor changes sign."""
    generator = random.Random(seed)
    factor = generator.choice(
        ["-1/2", "(t - 9)/(t + 3)", "x[t]/(1 + x[t]^2)", "(1 if t < 40 else 0)/2"]
    )
    weight, bound = (
        generator.choice(["1", "(20 - t)", "(-1)"]),
        generator.choice(["2", "(1/(t + 1))"]),
    )
    step = f"{bound.replace('t', '(t + 1)')} + ({factor})*(x[t] - {bound})"
    relation = generator.choice(["<", "<=", "=="])
    claim = f"{weight}*x[t] {relation} min({weight}*{bound}, 30)"

    def exactly(formula, x, t):
        source = re.sub(r"\d+", r"Fraction(\g<0>)", formula.replace("x[t]", "x").replace("^", "**"))
        return eval(source, {"Fraction": Fraction, "x": x, "t": t})

    # Exact numbers triple in length at each nonlinear step, so only the tie is followed there.
    firsts = [exactly(bound, 0, 0), *([] if "x" in factor else [Fraction(1, 2), Fraction(3)])]
    violations = 0
    for x in firsts:
        for t in range(101):
            violations += not exactly(claim, x, t)
            x = exactly(step, x, t)
    result = run("x[0] == p", f"x[t+1] == {step}", claim, grid={"p": firsts}, steps=100)
    assert counts(result) == (101 * len(firsts), violations, 0)


def test_an_identity_that_begins_late_is_not_used_early():
    result = run("x[0] == 5", "x[t+1] == t*x[t]/(t + 1) + 1/(t + 1)", "x[t] <= 1", steps=5000)
    assert counts(result) == (5001, 1, 0)


@ENGINES
def test_what_cannot_be_decided_is_counted(engine):
    claim = "x[t]*sqrt(3 + 2*sqrt(2)) <= x[t]*(1 + sqrt(2))"
    result = run("x[0] == 1", "x[t+1] == x[t] + 1", claim, steps=110, engine=engine)
    assert counts(result) == (111, 0, 111)
    assert result.first_undecided.t == 0 and not result.holds


@ENGINES
@pytest.mark.parametrize(
    ("step", "claim", "first", "count", "formula"),
    [
        ("x[t]/2", "x[t] <= 1/t", 0, 1, "1/t"),
        ("x[t]/2", "x[t] <= 9 + 0*log(50 - t)", 50, 11, "log(50 - t)"),
        ("x[t] + 0/(t/10 - 4)", "x[t] <= 1", 41, 20, "0/(t/10 - 4)"),
        ("sqrt(x[t] - 2)", "x[t] <= 9", 1, 60, "sqrt(x[t] - 2)"),
    ],
)
def test_an_undefined_value_is_reported(engine, step, claim, first, count, formula):
    result = run("x[0] == 1", f"x[t+1] == {step}", claim, engine=engine)
    assert (result.undefined, result.undecided, result.violations) == (count, count, 0)
    assert (result.first_undefined.t, result.first_undefined.note) == (first, formula)


@ENGINES
@pytest.mark.parametrize("threshold", ["t <= 30", "0.1*t <= 3", "floor(t/31) == 0"])
def test_a_schedule_switches_at_the_very_step_of_its_threshold(engine, threshold):
    step = f"x[t+1] == x[t] + (1 if {threshold} else -1)"
    result = run("x[0] == 0", step, "x[t] < 30.5", engine=engine)
    assert counts(result) == (61, 1, 0) and result.first_violation.t == 31


@ENGINES
def test_a_sequence_that_breaks_always_is_no_evidence_from_there_on(engine):
    result = run(
        "x[0] <= 10", "x[t+1] <= x[t] - 1", "x[t]^2 <= 100", always="x[t] >= 0", engine=engine
    )
    assert counts(result) == (61, 0, 51) and result.first_ended.t == 11


def test_when_selects_points_and_indices():
    result = run(
        "x[0] == 1",
        "x[t+1] == x[t] + 1",
        "x[t] <= n",
        assume=["integer(n)", "n > 0"],
        when=["n < 20", "x[t] <= 10"],
        grid=["n=-1,2.5,4,15,30"],
    )
    assert (result.points, result.skipped, *counts(result)) == (5, 3, 20, 6, 0)


@ENGINES
def test_steps_of_higher_order_and_steps_to_be_solved(engine):
    fibonacci = ["f[1] == 1", "f[2] == 1"], "f[t+2] - f[t+1] == f[t]"
    result = run(*fibonacci, "f[t] < 832040", start=1, engine=engine)
    assert (result.first_violation.t, result.first_violation.left) == (30, "832040")
    result = run("x[0] == 1", "x[t+1] == x[t] - 2*x[t+1]", "x[t] >= 1/81", engine=engine)
    assert result.first_violation.t == 5


def test_first_terms_and_free_sequences_can_be_set():
    study = "h[0] > 0", "h[t+1] <= c[t]*h[t]", "h[t] <= 100"
    assert run(*study).first_violation.t == run(*study, values=["c[t]=2"]).first_violation.t == 0
    result = run(*study, values=["c[t]=2"], grid=["h[0]=0,1,25"])
    assert (result.skipped, result.first_violation.t) == (1, 3)


@pytest.mark.parametrize(
    "step", ["x[t+1] <= x[t] - x[t+1]^2", ["x[t+1] == y[t+1]/2", "y[t+1] == x[t+1] + x[t]"]]
)
def test_an_implicit_step_is_refused(step):
    with pytest.raises(InputError, match="implicit"):
        run(["x[0] == 1", "y[0] == 1"][: 1 if isinstance(step, str) else 2], step, "x[t] <= 1")


def test_heavy_ball_stays_in_doubles():
    study = """
        assume = ["0 <= beta < 1"]
        [problem]
        component = "norm(w - xi)^2/2"
        start = "xi"
        random = { xi = "gaussian(m, 1)" }
        [algorithm]
        method = "heavy-ball"
        momentum = "beta"
        step = "1/(t + 20)"
        [[claim]]
        name = "no_better_than_the_mean"
        statement = "Y[t] >= 1/(t + 2)"
    """
    result = sweep(study_from_text(study, "ball"), grid=["beta=0.5,0.9,0.99"], steps=10**5)
    assert counts(result) == (300_003, 0, 0)
    assert result.decided_by == {"doubles": 300_003}


def test_far_indices_find_a_violation_that_no_loop_reaches():
    harmonic = "x[0] == 0", "x[t+1] == x[t] + 1/(t + 1)"
    result = run(*harmonic, "x[t] <= 35", steps=None, at="1:1e18:19:log")
    assert counts(result) == (19, 4, 0)
    assert result.first_violation.t == 10**15
    assert float(result.first_violation.left) == pytest.approx(15 * 2.302585092994 + 0.577215664902)
    assert result.to_json()["tightest"]["t"] == str(10**18)


def test_far_indices_respect_always():
    falling = "x[0] == 10", "x[t+1] == x[t] - 1"
    result = run(*falling, "x[t] >= -9", always="x[t]^2 >= 1", steps=None, at=[5, "1e9"])
    assert counts(result) == (2, 0, 1) and result.first_ended.t == 10
