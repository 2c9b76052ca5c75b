"""The replay of instances that were worked out on paper, and of the same with one thing changed."""

import json
import re
import subprocess
import sys
from copy import deepcopy
from pathlib import Path

import pytest
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st

import rateproof
from numerics.arithmetic.intervals import INFINITY, Interval
from numerics.instances.replay.enclosure import RIGOROUS, range_of, variable
from proofs.certificate.encoding import encode_theorem
from proofs.claims.conjectures import pose
from proofs.prover import certify

HALF_SQUARE = ["1", "0", "0"]
COIN_FLIP = [["1/2", ["1"]], ["1/2", ["-1"]]]
LINE = {"low": None, "high": None, "strict": False}
SGD = ["g[t] ~ unbiased(grad(f, x[t]), L^2)", "x[t+1] = x[t] - g[t]/L"]


def curve(*pieces, knots=(), low=None, high=None):
    return {"curves": [{"pieces": list(pieces), "knots": list(knots), "low": low, "high": high}]}


def stored(let, members, points, statement="L <= 0", t=0, when=(), recurrence=None, **instance):
    """The file of a counterexample with L = 1."""
    study = rateproof.study(
        assume=["L > 0"],
        let=let,
        claim=[{"name": "c", "statement": statement, "when": list(when)}],
        **({"recurrence": recurrence} if recurrence else {}),
    )
    tail = {"first": 0, "box": {}, "period": 1, "split": False, "certificate": None}
    tail |= instance.pop("tail", {})
    bare = {"dimension": 1, "noises": {}, "picks": {}, "values": [["L", "1"]], "rules": []}
    return {
        "format": "rateproof-counterexample",
        "version": 3,
        "refutes": encode_theorem(pose(study, study.claims[0])),
        "instance": bare | {"members": members, "points": points, "tail": tail} | instance,
        "failure": {"index": str(t), "relation": 0},
    }


def sgd(step=SGD, always=(), statement="mean(f(x[t])) <= L/3", t=1, box=LINE, **changes):
    """With f = x²/2, each step lands on minus the noise, so the mean of f is 1/2."""
    let = {"f": "function(smooth(L), convex)", "x_star": "minimizer(f)", "x0": "vector"}
    recurrence = {"initial": ["x[0] = x0"], "step": step, "always": list(always)}
    instance = {
        "members": {"f": curve(HALF_SQUARE)},
        "points": {"x_star": ["0"], "x0": ["0"]},
        "noises": {"g": [{"outcomes": COIN_FLIP, "signed": False, "until": None}]},
        "tail": {"box": {"x": [box]}},
    }
    return stored(let, statement=statement, t=t, recurrence=recurrence, **instance | changes)


def noise(*outcomes):
    return {"g": [{"outcomes": list(outcomes), "signed": False, "until": None}]}


def between(low, high):
    return {"low": low, "high": high, "strict": False}


def test_an_instance_is_accepted_with_its_exact_sides():
    result = rateproof.verify(sgd())
    assert result.accepted
    assert "left side 1/2, right side 1/3" in result.theorem
    assert "g[t] = grad(f, x[t]) + 1 or grad(f, x[t]) - 1, with equal chance" in result.theorem


TAMPERED = {
    "not smooth": (sgd(members={"f": curve(["2", "0", "0"])}), "f is not smooth(L)"),
    "a wrong minimizer": (sgd(points={"x_star": ["1"], "x0": ["0"]}), "not a minimizer"),
    "biased": (sgd(noises=noise(["1", ["1"]])), "biased"),
    "too much variance": (sgd(noises=noise(["1/2", ["2"]], ["1/2", ["-2"]])), "too large"),
    "no law": (sgd(noises=noise(["1", ["1"]], ["1", ["-1"]])), "add up to 1"),
    "a parameter": (sgd(values=[["L", "0"]], members={"f": curve(["0"] * 3)}), "L > 0"),
    "a true claim": (sgd(statement="mean(f(x[t])) <= L/2"), "not shown to fail"),
    "too early": (sgd(t=0), "not shown to fail"),
    "a condition": (sgd(when=["t >= 2"]), "not shown to fail"),
    "a small box": (sgd(box=between("-1/2", "1/2")), "stay in the box"),
    "a start outside the box": (
        sgd(points={"x_star": ["0"], "x0": ["2"]}, box=between("-1", "1")),
        "stay in the box",
    ),
    "a bound that fails": (
        sgd(always=["norm(g[t]) <= 3/2"], box=between("-1", "1")),
        "norm(g[t]) <= 3/2 is not shown",
    ),
    "a bound that fails late": (
        sgd(always=["t*norm(x[t]) <= 1000"], box=between("-1", "1")),
        "at every t",
    ),
    "a mean that fails": (
        sgd(always=["mean(norm(x[t])^2) <= mean(norm(x[t] - x0))^2/2"], box=between("-1", "1")),
        "at every t",
    ),
    "a late zero denominator": (
        sgd([SGD[0], "x[t+1] = x[t] - g[t]/L + x0/(t - 1000)"]),
        "not shown to have a value",
    ),
    "a late negative variance": (
        sgd(["g[t] ~ unbiased(grad(f, x[t]), L^2 - t/1000)", SGD[1]]),
        "not shown to have a value",
    ),
    "a late coin": (
        sgd(["b[t] ~ bernoulli(t/1000)", SGD[0], "x[t+1] = x[t] - g[t]/L + b[t]*x0"]),
        "not shown to have a value",
    ),
    "a step that peeks at its draw": (
        sgd(
            [SGD[0], "x[t+1] = x[t] - eta[t]*g[t]"],
            always=["eta[t] >= 0"],
            rules=[[["shift", "eta", 0], ["norm", ["shift", "g", 0]]]],
        ),
        "no hypothesis lets eta[t] depend",
    ),
    "a series that diverges": (
        sgd(
            [SGD[0], "x[t+1] = x[t] - eta[t]*g[t]"],
            always=["sum(eta[k], k, 0, t) <= 1000"],
            rules=[[["shift", "eta", 0], ["/", "1", ["+", ["t"], "1"]]]],
        ),
        "at every t",
    ),
    "a term that has a line": (sgd(values=[["L", "1"], [["fixed", "x", 1], "5"]]), "is not free"),
}


@pytest.mark.parametrize("name", TAMPERED)
def test_a_tampered_instance_is_rejected(name):
    data, reason = TAMPERED[name]
    result = rateproof.verify(data)
    assert not result.accepted
    assert reason in result.reason


def test_a_bound_that_holds_is_accepted():
    assert rateproof.verify(sgd(always=["norm(g[t]) <= 2"], box=between("-1", "1"))).accepted


def test_equal_states_are_merged():
    assert "left side 1/2," in rateproof.verify(sgd(t=200)).theorem


ABSOLUTE = curve(["0", "-1", "0"], ["0", "1", "0"], knots=["0"])
HUBER = curve(["0", "-1", "-1/2"], HALF_SQUARE, ["0", "1", "-1/2"], knots=["-1", "1"])
CAP = curve(["0", "1", "1/2"], ["-1", "0", "0"], ["0", "-1", "1/2"], knots=["-1", "1"])
FLAT_BOTTOM = curve(["1", "1", "1/2"], ["0"] * 3, ["1", "-1", "1/2"], knots=["-1", "1"])
RAY = curve(["0"] * 3, low="0")
CLASSES = [
    ("function(convex)", ABSOLUTE, CAP),
    ("function(convex)", HUBER, curve(["0", "1", "0"], ["0", "-1", "0"], knots=["0"])),
    ("function(convex)", ABSOLUTE, curve(["0", "0", "0"], ["0", "0", "1"], knots=["0"])),
    ("function(convex)", ABSOLUTE, RAY),
    ("function(closed_convex)", RAY, curve(["0"] * 3, low="1", high="0")),
    ("function(strongly_convex(L))", curve(HALF_SQUARE), HUBER),
    ("function(smooth(L))", CAP, ABSOLUTE),
    ("function(smooth(L))", HUBER, curve(["-2", "0", "0"])),
    ("function(lipschitz(L))", HUBER, curve(HALF_SQUARE)),
    ("function(lipschitz(L))", ABSOLUTE, curve(["0", "2", "0"])),
    ("function(bounded_below(L - 1))", HUBER, CAP),
    ("function(bounded_below(L - 1))", ABSOLUTE, curve(["1", "1", "0"])),
    ("function(smooth(L), pl(L))", FLAT_BOTTOM, HUBER),
    ("function(smooth(L), pl(L))", curve(HALF_SQUARE), curve(["1/2", "0", "0"])),
    ("convex_set(diameter(L))", curve(["0"] * 3, low="0", high="1"), RAY),
    ("operator(monotone)", HUBER, CAP),
    ("operator(monotone)", HUBER, ABSOLUTE),
]
ROTATION, SHEAR = [["0", "-1"], ["1", "0"]], [["1", "3"], ["0", "1"]]
PLANAR = [
    ("operator(monotone)", ROTATION, SHEAR),
    ("operator(lipschitz(L))", ROTATION, [["1", "1"], ["0", "0"]]),
    ("operator(strongly_monotone(L))", [["1", "-5"], ["5", "1"]], ROTATION),
    ("operator(cocoercive(L))", [["1/2", "-1/2"], ["1/2", "1/2"]], ROTATION),
]


@pytest.mark.parametrize(("declared", "member", "other"), CLASSES)
def test_a_class_takes_its_members_and_no_others(declared, member, other):
    results = (rateproof.verify(stored({"f": declared}, {"f": x}, {})) for x in (member, other))
    assert [result.accepted for result in results] == [True, False]


@pytest.mark.parametrize(("declared", "member", "other"), PLANAR)
def test_a_class_of_operators_takes_its_members_and_no_others(declared, member, other):
    members = ({"A": {"matrix": matrix, "offset": ["0", "0"]}} for matrix in (member, other))
    results = (rateproof.verify(stored({"A": declared}, x, {}, dimension=2)) for x in members)
    assert [result.accepted for result in results] == [True, False]


@pytest.mark.parametrize(
    ("declared", "good", "bad"),
    [
        ("minimizer(f + h)", "1", "2"),
        ("minimizer(f, C)", "0", "2"),
        ("minimizer(f + h, C)", "0", "-1"),
        ("point(C)", "-1", "1"),
        ("zero(A)", "1", "2"),
        ("fixed_point(A)", "2", "1"),
    ],
)
def test_a_declared_point_is_checked(declared, good, bad):
    let = {"f": "function(smooth(L))", "h": "function(convex)", "C": "convex_set()"}
    let |= {"A": "operator(monotone)", "z": declared}
    members = {"f": curve(["1", "-2", "0"]), "h": ABSOLUTE, "C": curve(["0"] * 3, high="0")}
    members["A"] = {"matrix": [["2"]], "offset": ["-2"]}
    results = (rateproof.verify(stored(let, members, {"z": [x]})) for x in (good, bad))
    assert [result.accepted for result in results] == [True, False]


@pytest.mark.parametrize(
    ("first", "second", "reason"),
    [("1", "0", ""), ("1", "1", "the mean of f_i is not f"), ("2", "-1", "f_i is not convex")],
)
def test_components_are_members_whose_mean_is_the_function(first, second, reason):
    outcomes = [["1/2", curve([bend, "0", "0"])] for bend in (first, second)]
    members = {"f": curve(["1/2", "0", "0"]), "f_i": {"outcomes": outcomes}}
    let = {"f": "function(convex)", "f_i": "component(f, convex)"}
    assert rateproof.verify(stored(let, members, {})).reason == reason


@pytest.mark.parametrize(
    ("formula", "x", "value"),
    [
        ("f(x)", "-3", "5/2"),
        ("f(x)", "1/2", "1/8"),
        ("dot(grad(f, x), x)", "-3", "3"),
        ("dot(prox(f, 2, x), x)", "3/2", "3/4"),
        ("dot(prox(f, 2, x), x)", "-5", "15"),
        ("dot(prox(h, 2, x), x)", "3/2", "0"),
        ("dot(prox(h, 2, x), x)", "3", "3"),
        ("dot(resolvent(A, 2, x), x)", "1", "1/5"),
    ],
)
def test_formulas_have_their_textbook_values(formula, x, value):
    let = {"f": "function(smooth(L), convex)", "h": "function(convex)", "A": "operator(monotone)"}
    members = {"f": HUBER, "h": ABSOLUTE, "A": {"matrix": [["2"]], "offset": ["0"]}}
    data = stored(let | {"x": "vector"}, members, {"x": [x]}, statement=f"{formula} <= -L")
    assert f"left side {value}," in rateproof.verify(data).theorem


@pytest.mark.parametrize(
    ("axes", "answer"),
    [
        ([["3/5", "4/5"], ["-4/5", "3/5"]], "left side 12,"),
        ([["1", "1"], ["-1", "1"]], "not orthonormal"),
    ],
)
def test_a_function_may_have_axes_of_its_own(axes, answer):
    """With a the first axis, f(x) = ⟨a, x⟩²/2, so ⟨∇f(x), y⟩ = ⟨a, x⟩⟨a, y⟩ = 3·4."""
    member = {"curves": [*curve(HALF_SQUARE)["curves"], *curve(["0"] * 3)["curves"]], "axes": axes}
    let = {"f": "function(smooth(L))", "x": "vector", "y": "vector"}
    points, claim = {"x": ["5", "0"], "y": ["0", "5"]}, "dot(grad(f, x), y) <= L"
    result = rateproof.verify(stored(let, {"f": member}, points, claim, dimension=2))
    assert answer in (result.theorem or result.reason)


def places(data, path=()):
    yield path
    if isinstance(data, dict | list):
        for key in data if isinstance(data, dict) else range(len(data)):
            yield from places(data[key], (*path, key))


@pytest.mark.parametrize("junk", [None, [], {}, "x", "-7", 10**9, [["1", ["1"]]]], ids=repr)
def test_a_damaged_file_is_answered_and_not_crashed_on(junk):
    data = sgd()
    answers = []
    for *path, last in (("instance", *place) for place in places(data["instance"])):
        holder = damaged = deepcopy(data)
        for key in path:
            holder = holder[key]
        holder[last] = junk
        answers.append(rateproof.verify(damaged).accepted)
    assert answers.count(False) > 0.8 * len(answers)


FORMULAS = st.recursive(
    st.sampled_from(["x", "x", "y", "1", "2", "-3"]),
    lambda inner: st.tuples(st.sampled_from("+-*/"), inner, inner) | st.tuples(st.just("^"), inner),
    max_leaves=8,
)


def worked_out(formula, leaves):
    if isinstance(formula, str):
        return leaves[formula] if formula in leaves else fmpq(int(formula))
    op, *args = formula[0], *(worked_out(part, leaves) for part in formula[1:])
    return RIGOROUS.operations[op](*args, *[fmpq(2)] * (op == "^"))


@given(FORMULAS, st.fractions(0, 1, max_denominator=6), st.sampled_from([-2, 0, 1]), st.booleans())
def test_an_enclosure_holds_the_value_at_each_point(formula, share, low, bounded):
    within = Interval(fmpq(low), fmpq(low + 1) if bounded else INFINITY, False, not bounded)
    x = low + share * (1 if bounded else 50)
    point = {"x": fmpq(x.numerator, x.denominator), "y": fmpq(low)}
    try:
        found = range_of(worked_out(formula, {"x": variable(within), "y": variable(within)}))
    except ArithmeticError:
        return
    assert range_of(worked_out(formula, point)).within(found)


def test_the_replay_loads_no_search(tmp_path):
    (path := tmp_path / "c.json").write_text(json.dumps(sgd()))
    code = "import rateproof, sys; print(rateproof.verify(sys.argv[1]).accepted, *sys.modules)"
    root = Path(__file__).parents[2]
    done = subprocess.run([sys.executable, "-c", code, path], capture_output=True, cwd=root)
    accepted, *modules = done.stdout.decode().split()
    assert accepted == "True"
    assert not [name for name in modules if ".search" in name or name.startswith("proofs.prover")]


STEPPED = [SGD[0], "x[t+1] = x[t] - eta[t]*g[t]"]
NORM_X0 = ["norm", ["vector", "x0"]]


def test_a_rule_cannot_toss_a_coin():
    """No hypothesis makes eta random, so the claim is true."""
    coin = ["bernoulli", ["+", "1/2", NORM_X0]]
    statement = "mean(eta[t]^2) <= mean(eta[t])^2"
    data = sgd(STEPPED, ["eta[t] >= 0"], statement, rules=[[["shift", "eta", 0], coin]])
    assert "the rule of eta[t]" in rateproof.verify(data).reason


@pytest.mark.parametrize("exception", ["5", ["+", "5", NORM_X0]])
def test_a_certificate_about_a_rule_does_not_cover_an_exception_to_it(exception):
    """The claim is a hypothesis, and the rule eta[t] = 1 meets it."""
    bound = "eta[t] <= 1"
    scalars = rateproof.study(
        assume=["L == 1"],
        recurrence={"step": ["eta[t] == 1"]},
        claim=[{"name": "scalars", "statement": bound}],
    )
    tail = {"first": 1, "box": {"x": [LINE]}}
    tail["certificate"] = certify(pose(scalars, scalars.claims[0]), 60)

    def result(statement, *values):
        rules, values = [[["shift", "eta", 0], "1"]], [["L", "1"], *values]
        return rateproof.verify(
            sgd(STEPPED, [bound], statement, 0, rules=rules, values=values, tail=tail)
        )

    assert result("eta[t] <= 0").accepted
    assert "no exceptions" in result(bound, [["fixed", "eta", 0], exception]).reason


def test_a_rule_that_reads_a_random_rule_is_not_taken_for_steady():
    """From t = 3 on, a[t] = |g[t-3]| is 2 or 1/2, so the last hypothesis fails where it is 2."""
    always = ["b[t+1] <= norm(g[t])", "c[t+1] >= b[t]", "a[t+1] >= c[t]"]
    always += ["a[t]*mean(1) <= mean(a[t])"]
    step = ["g[t] ~ unbiased(x0, L^2)", "x[t+1] = x[t]"]
    rules = [
        [["shift", "a", 1], ["shift", "c", 0]],
        [["shift", "c", 1], ["shift", "b", 0]],
        [["shift", "b", 1], ["norm", ["shift", "g", 0]]],
    ]
    firsts = [[["fixed", name, 0], "0"] for name in "abc"]
    box = {name: [LINE] for name in "xabc"}
    changes = {"noises": noise(["1/5", ["2"]], ["4/5", ["-1/2"]]), "tail": {"box": box}}
    data = sgd(step, always, "L <= 0", 0, rules=rules, values=[["L", "1"], *firsts], **changes)
    assert "must come after" in rateproof.verify(data).reason


def test_a_law_that_no_term_follows_is_not_printed():
    laws = [{"outcomes": COIN_FLIP, "signed": False, "until": end} for end in (2, 1, None, None)]
    data = sgd(noises={"g": laws}, tail={"first": 2, "box": {"x": [LINE]}})
    spans = re.findall(r"g\[t\] for (.*?) = grad", rateproof.verify(data).theorem)
    assert spans == ["0 <= t <= 1", "t >= 2"]


def test_a_noise_that_follows_a_sign_says_what_it_does_at_zero():
    """At x0 = 0 the gradient is 0. With sign(0) = 0 the printed run would never move."""
    laws = [{"outcomes": COIN_FLIP, "signed": True, "until": None}]
    assert "sign(0) = 1" in rateproof.verify(sgd(noises={"g": laws})).theorem


def test_a_rule_is_printed_for_all_the_steps_that_follow_it():
    rules, values = [[["shift", "eta", 0], "1"]], [["L", "1"], [["fixed", "eta", 3], "0"]]
    tail = {"first": 4, "box": {"x": [LINE]}}
    shown = rateproof.verify(
        sgd(STEPPED, ["eta[t] >= 0"], rules=rules, values=values, tail=tail)
    ).theorem
    assert "eta[3] = 0" in shown and "eta[t] for 0 <= t <= 2 = 1" in shown
    assert "eta[t] for t >= 4 = 1" in shown
