"""Counterexamples are found where they hide, and only real ones are reported."""

import random
from fractions import Fraction
from math import inf

import pytest

from numerics.refutation import find_witness, refute
from numerics.refutation.replay.ranges import Range, Unsure, enclose
from proofs.certificate.witness import NoWitness
from proofs.claims.conjectures import find_claim, pose
from proofs.formula.tree import Sym
from proofs.language import parse_formula
from proofs.prover import certify
from rateproof.studies import load
from tests.numerics.conjectures import conjecture

HALVING = {"first": "y[0] == 1", "step": "y[t+1] == y[t]/2"}


def quick(*args, prover=certify, **options):
    return refute(conjecture(*args, **options), certify=prover, effort="quick")


def no_prover(goal):
    return False


@pytest.mark.parametrize(
    ("statement", "options", "t"),
    [
        ("t < 1e40", {}, 10**40),
        ("1/(t - 12345)^2 > 0", {}, 12345),
        ("y[t] <= (0 if t == 1e40 else 1)", HALVING, 10**40),
        ("y[t] < 1e40", {"first": "y[0] == 0", "step": "y[t+1] <= y[t] + 1"}, 10**40),
        ("y[t] >= 1", {"when": "t >= 1e40", **HALVING}, 10**40),
        ("y[t] >= 1", {"when": "t >= 1e40", **HALVING, "step": "y[t+1] == sqrt(y[t])/2"}, 10**40),
        # The harmonic series first passes 20 at this index.
        ("y[t] <= 20", {"first": "y[0] == 0", "step": "y[t+1] == y[t] + 1/(t + 1)"}, 272400600),
        ("y[t] >= 1e-30", HALVING, 100),
        ("y[t] <= 2^(-t)*(1 - 1e-30)", HALVING, 0),
        ("y[t] < 2^(-t)", HALVING, 0),
        ("y[t] >= y[3]", HALVING, 4),
        ("y[5] <= 1/33", HALVING, None),
        ("y[9000] >= 1e-100", HALVING, None),
        ("0 < y[t+2] < y[t]/(t + 1)", HALVING, 3),
        ("y[t+1] <= y[t]/3", {"when": "y[t] <= 1/1000", **HALVING}, 10),
        ("y[t] < 100", {"first": "y[0] == 0; y[1] == 1", "step": "y[t+2] == y[t+1] + y[t]"}, 12),
        ("y[t] <= 1/(t + 1)", {"first": "y[0] == 1", "step": "y[t+1] == y[t] - y[t+1]^2"}, 1),
        ("y[t] <= 1/(t + 1)", {"first": "y[0] == 1", "step": "y[t+1] + y[t+1]^3 == y[t]"}, 1),
    ],
)
def test_the_first_failing_index(statement, options, t):
    assert quick(statement, **options).t == t


@pytest.mark.parametrize(
    ("statement", "assume", "is_counterexample"),
    [
        ("(x - 1/3)^2 > 1e-60", "", lambda x: abs(x - Fraction(1, 3)) * 10**30 <= 1),
        ("x <= 1/3", "0 < x < 1/3 + 1e-30", lambda x: 0 < (x - Fraction(1, 3)) * 10**30 < 1),
        ("x < 0", "1/3 < x < 1/3 + 1e-30", lambda x: 0 < (x - Fraction(1, 3)) * 10**30 < 1),
        ("a < c", "1 <= a <= b <= c <= 1", lambda a, b, c: a == b == c == 1),
        ("a < 1/2", "a + b == 1; b*c == 3", lambda a, b, c: a + b == 1 <= 2 * a and b * c == 3),
        ("min(a, 7 - a) < 7/2", "", lambda a: a == Fraction(7, 2)),
        ("x*y*(1 - x - y) < 0.037", "x > 0; y > 0", lambda x, y: x * y * (1 - x - y) * 1000 >= 37),
    ],
)
def test_corners_slivers_and_narrow_peaks(statement, assume, is_counterexample):
    found = quick(statement, assume=assume)
    assert found.t is None
    assert is_counterexample(**found.parameters)


@pytest.mark.parametrize(
    ("statement", "x"), [("(x - 7/13)/(x - 7/13) == 1", "7/13"), ("1/(x^3 - 27/8)^2 > 0", "3/2")]
)
def test_a_zero_denominator_refutes(statement, x):
    found = quick(statement)
    assert (found.parameters, found.left) == ({"x": Fraction(x)}, "undefined")


def test_integers_stay_integers():
    assert quick("n^2 >= n", integers=["n"]) is None
    assert quick("(2*n - 35)^2 > 1", integers=["n"]).parameters["n"] in (17, 18)


def test_slack_is_used_only_when_equality_does_not_suffice():
    rules = {"first": "y[0] == 1", "step": "y[t+1] <= 2 - y[t]", "always": "y[t] >= 0"}
    assert quick("y[t] < 1", **rules).choices == {}
    found = quick("y[t] <= 1", **rules)
    assert (found.t, found.choices, found.left) == (2, {"y[1]": "0"}, "2")


def test_free_steps_are_chosen_adversarially():
    # Only steps near the optimal 1/(t + 2) bring y[20] below 1.01/21.
    rules = {"first": "y[0] == 1", "step": "y[t+1] == (1 - eta[t])^2*y[t] + eta[t]^2"}
    found = quick("y[t] >= 1.01/(t + 1)", when="t >= 20", **rules)
    assert (found.t, found.left, min(found.choices)[:3]) == (20, "1/21", "eta")
    assert quick("y[t] >= 1/(t + 1)", **rules) is None


@pytest.mark.parametrize(
    ("step", "always"),
    [
        ("y[t+1] <= y[t] - 1/1000", "y[t] >= 0"),
        ("y[t+1] <= y[t] - 1/(1000*(t + 1))", "y[t] >= 0"),
        ("y[t+1] == y[t] + 1", "y[t] <= 1e40"),
        ("y[t+1] == y[t]/(t - 500)", ""),
        ("y[t+1] == sqrt(y[t]^2 - 1/1000)", ""),
        ("y[t+1]^2 == y[t]^2 - 1/1000", ""),
        ("y[t+1] == y[t]", "t <= 1e6"),
    ],
)
def test_a_prefix_that_cannot_go_on_refutes_nothing(step, always):
    def prover(goal):
        return certify(goal, seconds=0.1)

    assert quick("y[t] <= 0", first="y[0] == 1", step=step, always=always, prover=prover) is None


def test_the_prover_supplies_what_intervals_cannot():
    rules = {"first": "y[0] == 1/2", "step": "y[t+1] == y[t] - y[t]^2", "always": "y[t] >= 0"}
    assert quick("y[t] < 1/2", **rules, prover=no_prover) is None
    assert "every hypothesis holds" in quick("y[t] < 1/2", **rules).continuation


def test_only_first_terms_that_last_are_reported():
    rules = {"first": "y[0] >= 0", "step": "y[t+1] == 2*y[t]", "always": "y[t] <= 1"}
    assert quick("y[t] <= 0", **rules, prover=no_prover) is None
    assert quick("y[t] > 0", **rules).choices == {"y[0]": "0"}


@pytest.mark.parametrize("seed", range(25))
def test_random_recurrences_against_brute_force(seed):
    draw = random.Random(seed).randint
    p, shift, noise, square = draw(1, 4), draw(4, 9), draw(0, 5), draw(0, 1)
    bound = Fraction(draw(2, 60), 4)

    def first_failure(a):
        y = a
        for t in range(9 if square else 200):
            if y > bound / (t + shift):
                return t
            y = (
                (1 - Fraction(p, t + shift)) * y
                + Fraction(noise, (t + shift) ** 2)
                - square * y**2 / 9
            )
        return None

    step = f"y[t+1] == (1 - {p}/(t + {shift}))*y[t] + {noise}/(t + {shift})^2 - {square}*y[t]^2/9"
    when = f"t < {9 if square else 200}"
    found = quick(
        f"y[t] <= {bound}/(t + {shift})", when, "0 <= a <= 1", first="y[0] == a", step=step
    )
    if found:
        assert 0 <= found.parameters["a"] <= 1
        assert found.t == first_failure(found.parameters["a"])
    else:
        assert all(first_failure(Fraction(k, 4)) is None for k in range(5))


def test_a_constant_near_the_best_fails_late():
    rules = {"first": "h[0] >= 0", "step": "h[t+1] <= (1 - 2/(t + 2))*h[t] + 2/(t + 2)^2"}
    found = quick("h[t] <= 1.998/(t + 2)", "t >= 1", always="h[t] >= 0", **rules)
    h, t = Fraction(1, 2), 1
    while h * (t + 2) <= Fraction(1998, 1000):
        h, t = (1 - Fraction(2, t + 2)) * h + Fraction(2, (t + 2) ** 2), t + 1
    assert found.t == t > 5000


def test_the_poster_s_printed_recurrence_fails_where_a_loop_says():
    study = load("sgd-lower-bound")
    claim = pose(study, find_claim(study, "recurrence_printed"))
    found = refute(claim, certify=certify, effort="quick")
    assert found == refute(claim, certify=certify, effort="quick")
    mu, big, trace = (found.parameters[name] for name in ("mu", "L", "T"))
    moment, eta, y, t = mu * big**2 / (3 * (big - mu)), 1 / (2 * big), trace, 0
    while (after := (1 - 2 * mu * eta + moment * eta**2) * y + eta**2 * moment * trace) <= (
        (1 - mu * eta) * y + eta**2 * moment * trace / 2
    ):
        y, t = after, t + 1
    assert (found.t, mu, trace) == (t, 1, 1)
    assert big.denominator == 1


def test_no_time_means_no_result():
    assert refute(conjecture("y[t] < 0", **HALVING), certify=certify, seconds=-1) is None


def test_witnesses_reach_irrational_parameters_and_far_indices():
    found = find_witness(
        conjecture("y[t] < x", "t >= 1e40", "x^2 == 2; x > 0", **HALVING), certify=certify
    )
    assert found.t == 10**40
    assert found.choices["x"].startswith("1.41421356237309504880")
    assert "x" not in found.parameters


@pytest.mark.parametrize(
    ("options", "missing"),
    [
        ({"assume": "1 < x < 1"}, "parameters"),
        ({"assume": "2*x == 1", "integers": ["x"]}, "parameters"),
        ({**HALVING, "always": "y[t] >= 1/9"}, "sequence"),
        ({**HALVING, "when": "t < 0"}, "when"),
    ],
)
def test_a_missing_witness_says_what_is_missing(options, missing):
    found = find_witness(conjecture("x > 0", **options), certify=no_prover)
    assert found == NoWitness(missing)
    assert not found


@pytest.mark.parametrize("seed", range(4))
def test_ranges_hold_every_sampled_value(seed):
    generator = random.Random(seed)
    shapes = ["({}) + ({})", "({}) - ({})", "({})*({})", "({})/({})", "min({}, {})", "max({}, {})"]
    shapes += ["abs({})", "({})^2", "({})^3", "({})^(-1)"]

    def formula(depth):
        if not depth:
            return generator.choice(["x", "y", "x", "y", "x + 1"])
        return generator.choice(shapes).format(formula(depth - 1), formula(depth - 1))

    points = [Fraction(n, 2) for n in (-2000, -3, -1, 0, 1, 2, 2000)]
    checked = 0
    for _ in range(150):
        ends = (sorted(generator.sample([-inf, *points, inf], 2)) for _ in "xy")
        x, y = (Range(*pair, generator.random() < 0.5) for pair in ends)
        source = formula(2)
        try:
            image = enclose(parse_formula(source), {Sym("x"): x, Sym("y"): y})
        except Unsure:
            continue
        code = compile(source.replace("^", "**"), "formula", "eval")
        for a in (a for a in points if x.covers(Range(a, a))):
            for b in (b for b in points if y.covers(Range(b, b))):
                value, checked = eval(code, {"x": a, "y": b}), checked + 1
                assert image.covers(Range(value, value)), (source, x, y)
    assert checked > 300


def test_every_open_choice_is_recorded():
    found = quick("y[t] >= 0", first="y[0] == 1", step="y[t]/2 - 1 <= y[t+1] <= y[t]")
    assert Fraction(found.choices["y[1]"]) == Fraction(found.left) < 0
    found = quick("y[t] >= 0", first="y[0] == 1", step="y[t+1]^2 == y[t]^2")
    assert found.choices == {"y[1]": "-1"}
    assert "c[t]" in quick("y[t] <= 1", first="y[0] == 1", step="y[t+1] <= c[t]").choices
