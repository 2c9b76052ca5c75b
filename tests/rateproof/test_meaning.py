"""A verdict is about the study that was meant: second readings, stray names and `always`."""

from dataclasses import replace
from fractions import Fraction

import pytest

import rateproof
from numerics import refutation
from proofs.claims.conjectures import pose
from proofs.claims.readings import other_readings
from proofs.decision import decide
from proofs.errors import InputError
from proofs.study.model import Doubt
from rateproof.api.derive.view import algorithm_lines

NOISE = {"component": "mu*norm(w - xi)^2/2", "start": "xi", "random": {"xi": "gaussian(0, 1)"}}
HALVING = {"step": "r[t+1] <= r[t]/2", "always": "r[t] >= 0"}
FROM_ONE = HALVING | {"initial": "r[0] == 1"}
DAMPED = {"initial": "x[0] == 1", "step": "x[t+1] == (1 - h[t])^2*x[t]"}
ANY, SMALL = {"step": "any"}, "0 <= eta[t] <= 1/mu"


def study(statement, claim=None, **keys):
    return rateproof.study(claim=[{"name": "c", "statement": statement} | (claim or {})], **keys)


def sgd(statement="Y[t] <= 1", claim=None, problem=None, assume=(), **keys):
    keys |= {"assume": ["mu > 0", *assume], "problem": NOISE | (problem or {})}
    return study(statement, claim, **keys)


def checked(loaded):
    return rateproof.check(loaded, evidence=False)["c"]


def decided(loaded):
    return decide(pose(loaded, loaded.claims[0]), refuter=refutation, seconds=20)


def test_a_verdict_that_holds_under_both_starts_stands():
    recurrence = HALVING | {"initial": "r[1] == 1"}
    assert checked(study("r[t+1] <= r[t]", recurrence=recurrence)).verdict == "proved"
    assert checked(study("r[2] <= 1/4", recurrence=recurrence)).verdict == "refuted"


@pytest.mark.parametrize(
    ("statement", "recurrence", "edit"),
    [
        ("r[t] <= 1", HALVING | {"initial": "r[2] <= 1"}, "start = 2 or start = 0"),
        ("r[t] <= 1/t", HALVING | {"always": "r[t] <= 1/(t + 1)"}, "undefined at t = 0"),
        ("r[t] <= r_0", HALVING, r"r\[0\] == r_0"),
    ],
)
def test_readings_that_disagree_are_put_to_the_user(statement, recurrence, edit):
    with pytest.raises(InputError, match=edit):
        checked(study(statement, assume=["r_0 > 0"] * ("r_0" in statement), recurrence=recurrence))


def test_doubts_are_taken_together():
    """The claim is false unless the sequence starts at 1 and r1 is its first term."""
    loaded = study("r[t] <= r1", assume="r1 > 0", recurrence=HALVING)
    readings = other_readings(loaded, loaded.claims[0])
    assert [decided(r.study).verdict for r in readings] == ["refuted", "refuted", "proved"]
    with pytest.raises(InputError, match=r"(?s)start = 1.*r\[1\] == r1"):
        checked(loaded)


def test_two_doubts_within_one_formula_are_combined():
    def reading(a, b):
        return study(f"{a} + {b} <= 3")

    doubts = Doubt("k", "a?", reading(2, 1)), Doubt("k", "b?", reading(1, 2))
    with pytest.raises(InputError, match="proved under one reading, and refuted"):
        checked(replace(reading(1, 1), doubts=doubts))


@pytest.mark.parametrize(
    "keys",
    [
        {"assume": "r0 > 0", "recurrence": HALVING | {"initial": "r[0] <= r0"}},
        {"assume": ["r0 > 0", "real(r0)"], "recurrence": HALVING},
        {"assume": "r0 > 0", "recurrence": HALVING | {"start": 1}},
        {"assume": "r0 > 0", "recurrence": {"step": ["h[t] == r0/(t + 2)", "r[t+1] == h[t]"],
                                            "initial": "r[0] == r0"}},
    ],
)  # fmt: skip
def test_a_study_that_says_what_it_means_has_no_doubts(keys):
    assert study("r[t] <= r0", **keys).doubts == ()


def test_a_bound_on_eta_t_is_not_proved_for_constant_steps_alone():
    recurrence = {"initial": "x[0] == 1", "step": "x[t+1] == (1 - h_t)*x[t]"}
    with pytest.raises(InputError, match="one constant or a sequence"):
        checked(study("x[2] == x[1]^2", assume="0 < h_t < 1", recurrence=recurrence))


def test_a_constant_does_not_bound_the_sequence_of_its_name():
    with pytest.raises(InputError, match=r"nothing ties it to the sequence h\[t\]"):
        study("x[t] <= 1", assume="0 < h < 1", recurrence=DAMPED)
    with pytest.raises(InputError, match="one constant or a sequence"):
        checked(study("x[t+1] <= (1 - h)*x[t]", assume="0 < h < 1", recurrence=DAMPED))
    with pytest.raises(InputError, match=r"ignores eta and leaves h\[t\] free"):
        study("x[t] <= 1", assume="0 < eta < 1", recurrence=DAMPED)


@pytest.mark.parametrize(
    "verb", ["evaluate", "sweep", "find", "derive", "simulate", "compare", "classes"]
)
def test_no_verb_reports_on_a_guess(verb):
    loaded = sgd(define={"gamma": "1/(2*mu)"}, values={"mu": 1})
    with pytest.raises(InputError, match='step = "gamma" or step = "optimal"'):
        getattr(rateproof, verb)(loaded)


def test_a_bound_on_the_step_is_not_proved_for_the_default_step_alone():
    # Steps of 0 keep the error at 1. The optimal ones give 1/(t + 1).
    with pytest.raises(InputError, match='step = "any" or step = "optimal"'):
        checked(sgd("Y[t] <= 1/(t + 1)", {"always": SMALL}))


@pytest.mark.parametrize(
    ("loaded", "slip"),
    [
        (lambda: study("r[t] <= sigma", recurrence=FROM_ONE), r"real\(sigma\)"),
        (lambda: study("mu <= LL", assume="0 < mu <= L"), r"did you mean L\?"),
        (lambda: study("r[t] <= 1", recurrence=FROM_ONE | {"step": "r[t+1] <= R[t]/2"}), "ence R"),
        (lambda: study("r[t] >= 0", recurrence=FROM_ONE | {"always": "R[t] >= 0"}), "ence R"),
        (lambda: sgd("Y[t] <= norm(u - w_star)^2", algorithm={"step": "optimal"}), r"real\(u\)"),
        (lambda: sgd(problem={"start": "XI"}), r"XI occurs only here \(did you mean xi"),
        (lambda: sgd(["Y[t] <= norm(w0)^2", "Y[1] <= norm(w0)^2"]), "w0 is no iterate"),
    ],
)
def test_a_name_written_once_refutes_nothing(loaded, slip):
    with pytest.raises(InputError, match=slip):
        checked(loaded())


def test_a_name_written_once_can_be_meant():
    assert checked(study("x^2 >= 0")).verdict == "proved"
    assert checked(study("x >= 0", assume="real(x)")).counterexample.parameters["x"] < 0


def test_find_repairs_no_typo():
    with pytest.raises(InputError, match=r"real\(K\)"):
        rateproof.find(study("r[t] <= K", recurrence=FROM_ONE), "c")


def with_law(law):
    return {"component": "s*norm(w - xi)^2/2", "random": NOISE["random"] | {"s": law}}


@pytest.mark.parametrize(
    ("keys", "key", "slip"),
    [
        ({"problem": with_law("mu")}, "problem.random.s", "a constant, not a law"),
        ({"problem": with_law("poisson(mu)")}, "problem.random.s", r"laws are uniform\(a, b\)"),
        ({"problem": with_law(r"$\mathrm{Pois}(\mu)$")}, "problem.random.s", "laws are"),
        ({"problem": with_law("2*uniform(1, 2)")}, "problem.random.s", "stands alone"),
        ({"problem": {"random": {"xi": "normal(0, 1)"}}}, "problem.random.xi", "gaussian"),
        ({"problem": {"random": {"xi": "laplace(0, 1)"}}}, "problem.random.xi", "laws are"),
        (
            {"problem": {"random": NOISE["random"] | {"s": "uniform(1, 2)"}}},
            "problem.random.s",
            "nothing uses",
        ),
        ({"problem": {"component": "norm(w - xi_k)^2"}}, "problem.random.xi", "constant xi_k"),
        (
            {"problem": {"random": NOISE["random"] | {"batch": 4}}},
            "problem.random.batch",
            r"under \[algorithm\]",
        ),
        ({"problem": {"step": "1/mu"}}, "problem.step", r"under \[algorithm\]"),
        ({"algorithm": {"statement": "Y[t] <= 1"}}, "algorithm.statement", "claim"),
        ({"algorithm": {"momentum": "1/2"}}, "algorithm.momentum", "sgd has no setting"),
        ({"define": {"lr": "1/mu"}, "algorithm": ANY}, "define.lr", 'step = "lr"'),
        ({"define": {"eta_t": "1/(t + 1)"}}, "define.eta_t", "ignores eta_t"),
        ({"define": {"batch": 4}}, "define.batch", r"under \[algorithm\]"),
        ({"assume": ["batch >= 1"]}, "assume", "ignores batch"),
        ({"values": {"step": "1/2"}}, "values.step", r"under \[algorithm\]"),
        ({"assume": ["0 < gamma <= 1/mu"], "algorithm": ANY}, "assume", "ignores gamma"),
        ({"problem": with_law("mixture(1/2, 1, 1/2, poisson(1))")}, "problem.random.s", "poisson"),
        ({"assume": ["0 < eta <= 1/mu"]}, "assume", "ignores eta"),
        ({"assume": ["0 < eta_t <= 1/mu"], "algorithm": ANY}, "assume", "always"),
        (
            {"assume": ["0 < beta < 1"], "algorithm": {"method": "heavy-ball"}},
            "assume",
            'momentum = "beta"',
        ),
    ],
)
def test_what_is_declared_is_used(keys, key, slip):
    with pytest.raises(InputError, match=slip) as caught:
        sgd(**keys)
    assert caught.value.key == key


@pytest.mark.parametrize(
    "keys",
    [
        {"problem": {"always": SMALL}, "algorithm": ANY},
        {"algorithm": ANY | {"always": SMALL}},
        {"claim": {"always": SMALL}, "algorithm": ANY},
    ],
)
def test_always_bounds_every_step(keys):
    """Y' = (1 - x)²Y + x² with x = μη in [0, 1] keeps Y at most 1, and x = 2 does not."""
    verdict = checked(sgd(**keys))
    assert verdict.verdict == "proved"
    assert rateproof.verify(verdict.certificate, sgd(**keys)).accepted
    assert "differ in always" in rateproof.verify(verdict.certificate, sgd(algorithm=ANY)).reason
    assert r"0 \le \eta_t \le " in verdict._repr_markdown_().partition("Proof")[0]


def test_always_without_a_sequence():
    assert decided(study("c <= 1", {"always": "c <= t + 1"})).verdict == "proved"
    assert decided(sgd("mu <= 1", {"always": "mu <= t + 1"})).verdict == "proved"


def test_an_earlier_claims_always_does_not_leak():
    bounded = {"name": "a", "statement": "x[t] <= 1", "always": "0 <= h[t] <= 1"}
    free = {"name": "b", "statement": "x[t] <= 1", "uses": "a"}
    report = rateproof.check(rateproof.study(recurrence=DAMPED, claim=[bounded, free]))
    assert [verdict.verdict for verdict in report] == ["proved", "refuted"]
    assert [c["always"] for c in report.to_json()["claims"]] == [["0 <= h[t] <= 1"], []]


def test_when_is_not_refuted_by_earlier_steps_unasked():
    when = {"when": "0 <= h[t] <= 1"}
    with pytest.raises(InputError, match="move it from `when` to `always`"):
        checked(study("x[t] <= 1", when, recurrence=DAMPED))
    assert checked(study("x[t] <= 1", when | {"always": []}, recurrence=DAMPED)).counterexample


def test_a_counterexample_to_both_readings_keeps_to_the_bound():
    found = checked(study("x[t] >= 1/2", {"when": "0 <= h[t] <= 1"}, recurrence=DAMPED))
    assert found.verdict == "refuted"
    assert all(0 <= Fraction(size) <= 1 for size in found.counterexample.choices.values())


def test_reports_name_the_step_rule():
    report = rateproof.check(sgd(), evidence=False)
    assert report.to_json()["claims"][0]["step"] == "optimal"
    shown = report._repr_markdown_(), report._repr_latex_(), report["c"]._repr_markdown_()
    derived = rateproof.derive(sgd())
    shown += derived._repr_markdown_(), derived._repr_latex_(), *algorithm_lines(report.study)
    assert all("one step" in text for text in shown)
    assert derived.to_json()["step"] == "optimal"
    assert rateproof.evaluate(sgd(algorithm=ANY), values={"mu": 1}).to_json()["step"] == "optimal"


PARALLEL = "dot(a, b)^2 == norm(a)^2*norm(b)^2"
ORTHOGONAL = ["dot(a, b) == 0", "dot(a, c) == 0", "dot(b, c) == 0"]


@pytest.mark.parametrize(
    ("statement", "when", "expected"),
    [
        (PARALLEL, ["dimension <= 1"], "proved"),
        (PARALLEL, ["dimension < 2"], "proved"),
        (PARALLEL, ["dimension <= 2"], "refuted"),
        ("norm(a)^2*norm(b)^2*norm(c)^2 <= 0", ["dimension <= 2", *ORTHOGONAL], "proved"),
        ("norm(a)^2*norm(b)^2*norm(c)^2 <= 0", ["dimension <= 3", *ORTHOGONAL], "refuted"),
        ("dimension >= 1", [], "proved"),
        ("dimension >= 2", ["dimension > 1"], "proved"),
    ],
)
def test_vectors_fit_into_the_dimension(statement, when, expected):
    assert decided(sgd(statement, {"when": when})).verdict == expected


def test_a_proof_for_isotropic_noise_needs_the_study_to_say_so():
    claim = {"step": "norm(grad_F)^2", "when": "dimension == 2"}
    with pytest.raises(InputError, match='covariance = "isotropic"'):
        checked(sgd("Y[1] >= 0", claim, assume=["mu == 1"]))
    stated = sgd("Y[1] >= 0", claim, {"covariance": "isotropic"}, ["mu == 1"])
    assert checked(stated).verdict == "proved"


def test_a_best_constant_is_proved_for_every_value_of_a_stray_name():
    best = rateproof.find(study("x^2 - 2*x >= K"), "c", "K").to_json()["unknowns"]["K"]
    assert (best["proved"], best["refuted"]) == ("-1", None)
    assert "real(x)" in best["note"]


def test_a_trace_may_use_the_dimension():
    noise = {"random": {"xi": "gaussian(0, dimension*v)"}}
    assert decided(sgd("Y0 >= v", problem=noise, assume=["v > 0"])).verdict == "proved"
