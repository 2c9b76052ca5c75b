"""Sweeps of studies that allow many sequences, against brute force in fractions."""

import csv
import json
import random
import re
import shutil
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import pytest
from typer.testing import CliRunner

import rateproof
from numerics.sweep.grid import Grid
from numerics.sweep.tally import PointResult, Record
from proofs.claims.conjectures import pose
from rateproof.api.check.evidence import grid_evidence
from rateproof.api.sweep.heatmap import HeatMap
from rateproof.cli import app
from rateproof.report.matplotlib import MathTextPage, figure
from rateproof.studies import load

DATA = Path(__file__).parents[1] / "data"
STEPS = 8


@pytest.fixture(autouse=True)
def workspace(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("RATEPROOF_CACHE", str(tmp_path_factory.getbasetemp()))
    monkeypatch.chdir(tmp_path)


def run(initial, step, claim, always=(), when=(), **options):
    def listed(relations):
        return json.dumps(relations.split("; ") if relations else [])

    Path("study.toml").write_text(f"""
        assume = {json.dumps([f"real({name})" for name in options.get("grid", ())])}
        [recurrence]
        start = 0
        initial = {listed(initial)}
        step = {listed(step)}
        always = {listed(always)}
        [[claim]]
        name = "claim"
        statement = "{claim}"
        when = {listed(when)}
    """)
    return rateproof.sweep("study.toml", **{"steps": 40, "workers": 1, **options})


def outcome(result):
    if result.violations:
        return result.first_violation.t
    return "holds" if result.holds else "not covered" if result.uncovered else "undecided"


def exactly(formula):
    source = re.sub(r"\d+", r"Fraction(\g<0>)", formula.replace("[t]", "").replace("^", "**"))
    return eval(f"lambda t, x=0, c=0: {source}", {"Fraction": Fraction})


def random_case(seed):
    """x[t+1] lies between `lower` and `upper`, which are linear in c and at most quadratic in x."""
    pick = random.Random(seed).choice
    factor = pick(["1/2", "(1 - 2/(t + 1))", "(1 - 3/(t + 2))", "(-1/2)", "(t - 3)/4", "(4 - t)/5"])
    curve = pick(["", "", " - x[t]^2/2", " - x[t]^2/3", " + x[t]^2/9"])
    forcing = pick(["1", "2/(t + 1)", "4/(t + 1)^2", "c[t]/(t + 1)", "(1 - c[t])"])
    upper = f"{factor}*x[t]{curve} + {forcing}"
    lower = pick(["0", "0", f"{upper} - 1/(t + 1)", upper])
    low = pick([0, 0, 1])
    size = pick([1, 2, 3, 5, 9, 30])
    claim = pick(
        [f"x[t] <= {size}", f"x[t] <= {size}/(t + 1)", f"x[t] < {size}", f"x[t] >= -{size}/4"]
    )
    return (low, low + pick([0, 1, 2])), lower, upper, claim


def brute_force(first, lower, upper, claim):
    """The t at which a sampled sequence breaks the claim, and those at which the hull does."""
    lower, upper, claim = map(exactly, (lower, upper, claim))
    low, high = map(Fraction, first)
    samples = {low + (high - low) * k / 12 for k in range(13)}
    sure, possible = set(), set()
    for t in map(Fraction, range(STEPS + 1)):
        moves = {x: [(lower(t, x, c), upper(t, x, c)) for c in (0, 1)] for x in samples}
        moves = {x: [(a, b) for a, b in pairs if a <= b] for x, pairs in moves.items()}
        # From a state with a move the sequence goes on for ever: at zero, or between its bounds.
        if any(pairs and not claim(t, x) for x, pairs in moves.items()):
            sure.add(t)
        if not (claim(t, low) and claim(t, high)):
            possible.add(t)
        found = sorted(
            {a + (b - a) * k / 4 for p in moves.values() for a, b in p for k in range(5)}
        )
        samples = {found[k * (len(found) - 1) // 24] for k in range(25)} if found else set()
        bend = upper(t, Fraction(1)) + upper(t, Fraction(-1)) - 2 * upper(t, Fraction(0))
        vertex = (upper(t, Fraction(-1)) - upper(t, Fraction(1))) / (2 * bend) if bend else low
        places = [(x, c) for x in (low, high, min(max(vertex, low), high)) for c in (0, 1)]
        low, high = min(lower(t, *p) for p in places), max(upper(t, *p) for p in places)
        if low > high:
            break
    return sure, possible


def judged(seed, engine):
    first, lower, upper, claim = case = random_case(seed)
    steps = f"x[t+1] <= {upper}" + f"; x[t+1] >= {lower}" * (lower != "0")
    always = ["x[t] >= 0"] * (lower == "0") + ["0 <= c[t] <= 1"] * ("c" in upper)
    result = run(
        f"{first[0]} <= x[0] <= {first[1]}",
        f"x[t+1] == {upper}" if lower == upper else steps,
        claim,
        "; ".join(always),
        steps=STEPS,
        engine=engine,
    )
    sure, possible = brute_force(*case)
    assert result.comparisons == STEPS + 1
    assert result.violations + result.undecided >= len(sure)
    assert result.violations <= len(possible)
    assert not result.violations or result.first_violation.t in possible
    return result, sure, possible


@pytest.mark.parametrize("seed", range(25))
def test_random_inequalities_against_brute_force(seed):
    result, sure, possible = judged(seed, "fast" if seed % 5 == 0 else "mpmath")
    assert result.violations or not sure
    assert result.holds or possible or result.ended


CASES = [
    # The claim bounds the other side.
    ("x[0] == 1", "x[t+1] <= x[t]", "x[t] >= 1/2", "x[t] >= 0", "", 1),
    ("x[0] == 1", "x[t+1] <= x[t]", "x[t] >= 0", "", "", 1),
    ("x[0] == 1", "x[t+1] <= x[t]", "0 <= x[t] <= 1", "x[t] >= 0", "", "holds"),
    ("x[0] >= 1", "x[t+1] >= 2*x[t]", "x[t] >= 2^t", "", "", "holds"),
    ("x[0] >= 0", "x[t+1] == x[t]/2", "x[t] <= 1000", "", "", 0),
    ("x[0] == 1", "x[t+1] <= x[t]/2", "x[t] == (1/2)^t", "x[t] >= 0", "", 1),
    # The worst term is inside the range: 4x(1 - x) is 1 at x = 1/2.
    ("0 <= x[0] <= 1", "x[t+1] <= 4*x[t]*(1 - x[t])", "x[t] <= 0.99", "x[t] >= 0", "t >= 1", 1),
    ("0 <= x[0] <= 1", "x[t+1] <= 4*x[t]*(1 - x[t])", "x[t] <= 1", "x[t] >= 0", "", "holds"),
    ("x[0] >= 0", "x[t+1] <= x[t] - x[t]^2", "x[t] <= 1/(t + 3)", "x[t] >= 0", "t >= 1", "holds"),
    ("x[0] == 2", "x[t+1] <= (3 if 1/2 < x[t] < 1 else 2)", "x[t] <= 2", "x[t] >= 0", "", 2),
    # Strict inequalities are not attained.
    ("x[0] < 1", "x[t+1] < x[t]/2", "x[t] < (1/2)^t", "x[t] > 0", "", "holds"),
    ("x[0] == 1", "x[t+1] < x[t]/2", "x[t] <= 0.999*(1/2)^t", "x[t] > 0", "t >= 3", 3),
    ("x[0] <= 1", "x[t+1] <= x[t]/2", "x[t] < (1/2)^t", "x[t] > 0", "", 0),
    ("x[0] == 1", "x[t+1] <= x[t]/2", "x[t] > 0", "x[t] > 0", "", "holds"),
    ("0 <= x[0] < 1", "x[t+1] == (x[t] if x[t] < 1 else 0)", "x[t] <= 1/2", "", "t >= 1", 1),
    # Free and coupled sequences.
    ("x[0] == 0", "x[t+1] == x[t] + c[t]", "x[t] <= t", "-1 <= c[t] <= 1", "", "holds"),
    ("x[0] == 0", "x[t+1] == x[t] + c[t]", "x[t] >= -9", "-1 <= c[t] <= 1", "", 10),
    (
        "x[0] == 0; y[0] == 1",
        "x[t+1] <= x[t] + 1 - y[t]; y[t+1] <= y[t]",
        "x[t] <= 3",
        "y[t] >= 0",
        "",
        5,
    ),
    (
        "x[0] <= 1; y[0] <= 1",
        "x[t+1] <= (x[t] + y[t])/2; y[t+1] <= x[t+1]/2",
        "x[t] + y[t] <= 2",
        "",
        "",
        "holds",
    ),
    ("x[0] == 1; x[1] == 1", "x[t+2] <= x[t+1] - x[t]/4 + 1", "x[t] <= 7/4", "x[t] >= 0", "", 3),
    # Claims about several terms, and conditions on terms.
    ("x[0] == 1", "x[t+1] <= x[t]/2", "x[t+1] <= x[t]", "x[t] >= 0", "", "holds"),
    ("x[0] == 1", "x[t+1] <= 1/(t + 2)", "x[t+1] <= x[t]", "x[t] >= 0", "", 1),
    ("x[0] == 3", "x[t+1] <= x[t]/2", "x[t] <= x[0]*(1/2)^t", "x[t] >= 0", "", "holds"),
    ("x[0] == 9", "x[t+1] <= x[t]", "x[t] <= 2", "x[t] >= 0", "x[t] <= 3", 1),
    ("x[0] == 9", "x[t+1] <= x[t]", "x[t]^2 <= 9", "x[t] >= 0", "x[t] <= 3", "holds"),
    # `always` caps the range, and a prefix that cannot go on is no sequence.
    ("x[0] == 1", "x[t+1] <= 2*x[t]", "x[t] <= 5", "x[t] <= 5", "", "holds"),
    ("x[0] == 1", "x[t+1] <= 2*x[t]", "x[t] <= 9/2", "x[t] <= 5", "", 3),
    ("x[0] <= 10", "x[t+1] <= x[t] - 1/1000", "x[t] <= 5", "x[t] >= 0", "", "not covered"),
    ("x[0] == 10", "x[t+1] == x[t] - 1/1000", "x[t] <= 5", "x[t] >= 0", "", "not covered"),
    ("x[0] == 1", "x[t+1] == (1 - (2*t + 1)/(t + 2)^2)*x[t]", "x[t] <= 1/2", "x[t] >= 0", "", 0),
    ("x[0] <= 4", "x[t+1] <= 1 - x[t]", "x[t] <= 2", "x[t] >= 0", "", "holds"),
    # The box of two sequences is too wide, which is no violation.
    (
        "x[0] == 0; y[0] == 0",
        "x[t+1] == x[t] + c[t]; y[t+1] == y[t] - c[t]",
        "x[t] + y[t] <= 0",
        "0 <= c[t] <= 1",
        "",
        "not covered",
    ),
]


@pytest.mark.parametrize(("initial", "step", "claim", "always", "when", "expected"), CASES)
def test_every_allowed_sequence_counts(initial, step, claim, always, when, expected):
    assert outcome(run(initial, step, claim, always, when, engine="mpmath")) == expected


def invoke(*arguments):
    return CliRunner().invoke(app, ["sweep", *map(str, arguments)])


def test_a_negative_first_coefficient_hides_no_violation():
    grid = "--grid", "mu=1,2", "--grid", "G=1,3", "--json"
    false = invoke(DATA / "sweep-cut-short.toml", *grid)
    # From d[1] = 0, d[2] = 1 ties with the bound and d[3] = 1/4 is below it, but d[4] = 7/36 is
    # followed by d[5] = 23/144 and d[6] = 163/1200, which is above 1/9.
    assert (false.exit_code, json.loads(false.stdout)["first_violation"]["t"]) == (1, 6)
    Path("true.toml").write_text(
        (DATA / "sweep-cut-short.toml").read_text().replace('*t^2)"', '*t)"')
    )
    true = invoke("true.toml", *grid)
    assert (true.exit_code, json.loads(true.stdout)["comparisons"]) == (0, 4004)
    found = rateproof.sweep(DATA / "sweep-not-extreme.toml", values={"G": 1}).first_violation
    assert (found.t, found.left, found.right) == (2, "4", "3")


@pytest.mark.parametrize(
    ("study", "values"),
    [
        ("jaggi-frank-wolfe", {"C": 1, "delta": 0}),
        ("rakhlin-lemma1", {"G": 1, "lam": 2}),
        ("beck-quadratic-decrease", {"gamma": 3}),
        ("cubic-newton-star-convex", {"L": 1, "D": 2}),
        ("sabach-shtern", {"gamma": "1/2", "M": 1}),
        ("nguyen-hogwild", {"mu": 1, "L": 2, "N": 1, "Y0": 1}),
    ],
)
def test_monotone_lemmas_run_in_the_kernel(study, values):
    result = rateproof.sweep(study, "rate", values=values, steps=10**5, workers=1)
    assert result.holds and result.decided_by["doubles"] > 99_900


def test_far_indices_follow_the_range():
    options = {"values": {"G": 1, "mu": 1}, "at": "1,1e9,1e18"}
    result = rateproof.sweep(DATA / "sweep-cut-short.toml", **options)
    assert (result.comparisons, result.violations, result.undecided) == (3, 2, 0)


def test_what_is_not_covered_is_not_holds_in_any_output():
    falling = "x[0] <= a", "x[t+1] <= x[t] - 1", "x[t] <= 100", "x[t] >= 0"
    result = run(*falling, grid={"a": "3,5"}, out="out.csv")
    with open("out.csv") as file:
        assert [row["status"] for row in csv.DictReader(file)] == ["not covered"] * 2
    assert not result.holds and result.to_json()["uncovered"] > 0
    assert invoke("study.toml", "--set", "a=3").exit_code == 3


def test_a_heat_map_cell_that_hides_an_open_point_is_grey():
    grid = Grid({}, {name: (Fraction(1), Fraction(2)) for name in "abc"})
    picture, closest = HeatMap(Path("map.png"), grid), Record(0, 0, "1", "2", "0.5")
    for place in range(8):
        picture.add(PointResult(place, comparisons=2, undecided=int(place == 1), closest=closest))
    cells = figure(picture.chart(MathTextPage(), "")).axes[0].images[0].get_array()
    assert cells.mask.tolist() == [[True, False], [False, False]]


def test_the_evidence_of_check_counts_only_what_was_covered():
    run("x[0] <= a", "x[t+1] <= x[t] - 1", "x[t] <= 100", "x[t] >= 0", grid={"a": [3]})
    study = replace(load("study.toml"), grid={"a": "3"})
    line = grid_evidence(study, pose(study, study.claims[0]))
    assert line.endswith("0 violations in 3 comparisons, 198 not covered")


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        ("Y[t] >= 1/(t + 1)", "holds"),
        ("(t + 1)*Y[t] >= 1", "holds"),
        # The study's own steps stay above this bound, but the optimal ones give 1/2 at t = 1.
        ("Y[t] >= 0.55/t^9", 1),
        # Both are false for some steps, though not for the study's own or the optimal ones.
        ("Y[t] <= 1", "not covered"),
        ("2 - Y[t] >= 0", "not covered"),
    ],
)
def test_one_rule_stands_for_any_steps_only_where_it_is_the_worst(claim, expected):
    Path("any.toml").write_text(f"""
        [problem]
        component = "norm(w - xi)^2/2"
        start = "xi"
        random = {{ xi = "gaussian(m, 1)" }}
        [algorithm]
        step = "1/10"
        [[claim]]
        name = "claim"
        step = "any"
        statement = "{claim}"
        when = "t >= 1"
    """)
    assert outcome(rateproof.sweep("any.toml", steps=20, engine="mpmath")) == expected


def test_version_1_files_resume_but_unchecked_rows_are_run_again():
    for name in ("sweep-cut-short.csv", "sweep-equations.csv"):
        shutil.copy(DATA / "version-1" / name, name)
    grid = ["mu=1,2", "G=1,3"]
    result = rateproof.sweep(DATA / "sweep-cut-short.toml", grid=grid, out="sweep-cut-short.csv")
    assert (result.resumed, result.violating_points) == (0, 4)
    job = {"grid": ["m=1,2", "c=1/2,3"], "steps": 50}
    resumed = rateproof.sweep("pu-nedic-product", "mutant", **job, out="sweep-equations.csv")
    rateproof.sweep("pu-nedic-product", "mutant", **job, out="fresh.csv")
    assert resumed.resumed == 4
    assert Path("sweep-equations.csv").read_text() == Path("fresh.csv").read_text()


def test_a_version_1_file_with_the_norm_of_a_vector_resumes():
    shutil.copy(DATA / "version-1" / "sweep-norm.csv", "norm.csv")
    assert rateproof.sweep("ridge", "noise", engine="mpmath", out="norm.csv").resumed == 1


def test_python_resumes_what_the_command_line_began():
    study, grid = str(DATA / "sweep-cut-short.toml"), ["mu=1", "G=1"]
    CliRunner().invoke(app, ["sweep", study, *(f"--grid={axis}" for axis in grid), "--out=a.csv"])
    assert rateproof.sweep(study, grid=grid, out="a.csv").resumed == 1


def coupled_case(seed):
    """Two sequences between 0 and 4, each free below a formula in both that is never negative."""
    pick = random.Random(seed).choice

    def formula():
        u, v = pick([("x[t]", "c[t]"), ("c[t]", "x[t]")])
        shapes = [
            f"{u}/2 + {v}/3",
            f"abs({u} - {v})",
            f"({u} - 1)^2/3",
            f"min({u}, 4 - {v})",
            f"{u}*{v}/4",
            f"{u}/(1 + {v})",
            f"(2 if {u} < 1 else {v}/2)",
            f"max(1 - {u}, {v}*t/(t + 2))",
        ]
        return f"{pick(shapes)} + {pick(['1/(t + 1)', '1/4', '1/2'])}"

    quantity = pick(["x[t]", "x[t] + c[t]", "x[t] - c[t]", "x[t]*c[t]", "abs(x[t] - 1)"])
    claim = f"{quantity} {pick(['<', '<='])} {pick(['1', '2', '3', '9/2', '8/(t + 1)'])}"
    return formula(), formula(), claim


def judged_in_pairs(seed, engine):
    one, other, claim = coupled_case(seed)
    steps, always = f"x[t+1] <= {one}; c[t+1] <= {other}", "0 <= x[t] <= 4; 0 <= c[t] <= 4"
    result = run("x[0] <= 1; c[0] == 1", steps, claim, always, steps=5, engine=engine)
    one, other, claim = map(exactly, (one, other, claim))
    sure = set()
    states = {(Fraction(k, 8), Fraction(1)) for k in range(9)}
    for t in map(Fraction, range(6)):
        if not all(claim(t, *state) for state in states):
            sure.add(t)
        tops = {(min(one(t, *state), 4), min(other(t, *state), 4)) for state in states}
        corners = {
            a for a in tops if not any(b != a and b[0] >= a[0] and b[1] >= a[1] for b in tops)
        }
        shares = [Fraction(k, 4) for k in range(5)]
        kept = sorted(corners)[:: max(1, len(corners) // 4)]
        states = {(x * i, c * j) for x, c in kept for i in shares for j in shares}
    assert result.comparisons == 6 and result.violations + result.undecided >= len(sure)
    return result, sure


@pytest.mark.parametrize("seed", range(10))
def test_random_coupled_inequalities_against_brute_force(seed):
    result, sure = judged_in_pairs(seed, "mpmath")
    assert result.violations or not sure
