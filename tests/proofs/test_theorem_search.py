"""Whole theorems about vectors. The checker has accepted whatever comes back as `Certified`."""

from dataclasses import replace
from pathlib import Path

import pytest

from proofs import checker
from proofs.certificate.encoding import encode_theorem
from proofs.certificate.vector_proof import ByScalars
from proofs.claims.conjectures import find_claim, pose
from proofs.claims.hints import earlier_claims, hints_of
from proofs.formula.text import text
from proofs.prover import Certified, Open
from proofs.rates import TheoremSearch, guesses
from proofs.study.files import read_study, study_from_text

ROOT = Path(__file__).parents[2]
THEOREMS = sorted((ROOT / "tests/data/theorems").glob("*.toml"))
METHODS = ROOT / "rateproof/studies/methods"
DESCENT = """
assume = ["0 < mu <= L"]
[let]
f = "function(smooth(L), strongly_convex(mu))"
x_star = "minimizer(f)"
x0 = "vector"
[recurrence]
initial = ["x[0] = x0"]
step = ["x[t+1] = x[t] - grad(f, x[t])/L"]
"""
STEP = "norm(x[t+1] - x_star)^2 <= (1 - mu/L)^{}*norm(x[t] - x_star)^2"
RATE = "norm(x[t] - x_star)^2 <= (1 - mu/L)^({}*t)*norm(x0 - x_star)^2"


@pytest.fixture
def no_guesses(monkeypatch):
    monkeypatch.setattr(guesses, "one_step_guesses", lambda *_: iter(()))


def search_for(study, name="rate", **given):
    claim = find_claim(study, name)
    conjecture = pose(study, claim)
    given = given or {"offered": earlier_claims(study, claim, conjecture)}
    return TheoremSearch(conjecture, hints_of(study, claim), **given)


def descent(**claims):
    tables = (
        f'[[claim]]\nname = "{name}"\nstatement = "{said}"\n' for name, said in claims.items()
    )
    return study_from_text(DESCENT + "".join(tables))


def assert_proves(found, study):
    assert isinstance(found, Certified), found.reason
    checker.check(found.certificate)
    assert found.certificate["theorem"] == encode_theorem(pose(study, find_claim(study, "rate")))


@pytest.mark.parametrize("path", THEOREMS, ids=lambda path: path.stem)
def test_what_the_file_states_leads_to_its_rate(path, no_guesses):
    study = read_study(path)
    assert_proves(search_for(study).run(120), study)


def test_the_potential_is_one_quantity_and_the_step_is_cited():
    found = search_for(read_study(METHODS / "gd-convex.toml")).run(120, rounds=0)
    rule = found.proof.conclusion.rule
    assert isinstance(rule, ByScalars)
    assert text(rule.quantities["V"]) == "t*(f(x[t]) - f(x_star)) + L/2*norm(x[t] - x_star)^2"
    ((number, name),) = found.citations.items()
    assert name == "one_step"
    assert text(found.proof.links[number].statement[0]).startswith("(t + 1)*(f(x[t+1])")


def test_a_false_step_is_named_and_proves_nothing(no_guesses):
    found = search_for(descent(step=STEP.format(3), rate=RATE.format(3))).run(120, rounds=1)
    assert isinstance(found, Open)
    assert "The rest of a proof was found" in found.reason
    assert STEP.format(3) in found.reason


def test_a_step_that_is_too_weak_is_shown_beside_the_claim(no_guesses):
    found = search_for(descent(step=STEP.format(1), rate=RATE.format(3))).run(120, rounds=0)
    assert isinstance(found, Open)
    assert STEP.format(1) in found.reason
    assert RATE.format(3) in found.reason


def test_with_no_step_the_report_asks_for_one(no_guesses):
    found = search_for(descent(rate=RATE.format(3))).run(120, rounds=0)
    assert isinstance(found, Open)
    assert "No one-step inequality" in found.reason
    assert not found.timed_out


def test_a_corollary_of_a_rate_whose_step_is_guessed():
    gradient = "norm(grad(f, x[t]))^2 <= L^2*exp(-mu*t/L)*norm(x0 - x_star)^2"
    study = descent(distance=RATE.format(1), rate=gradient)
    found = search_for(study).run(120)
    assert_proves(found, study)
    assert list(found.citations.values()) == ["distance"]


@pytest.mark.parametrize(
    ("name", "is_helped"),
    [
        ("heavy-ball-average", False),
        ("gd-step-range", True),
        ("subgradient-anytime", True),
        ("accelerated-three-sequences", False),
        ("proximal-point-free-steps", False),
    ],
)
def test_variations_of_the_gallery(name, is_helped):
    study = read_study(next(ROOT.glob(f"benchmarks/cases/*-methods/{name}.toml")))
    search = search_for(study) if is_helped else search_for(study, offered=())
    assert_proves(search.run(120), study)


def test_a_step_is_guessed_for_a_claim_at_one_late_index():
    study = descent(rate="norm(x[20] - x_star)^2 <= (1 - mu/L)^20*norm(x0 - x_star)^2")
    assert_proves(search_for(study).run(120), study)


def test_a_step_that_divides_by_a_norm():
    study = study_from_text("""
        [let]
        f = "function(convex)"
        x0 = "vector"
        [recurrence]
        initial = "x[0] = x0"
        step = ["g[t] = subgradient(f, x[t])", "x[t+1] = x[t] - g[t]/norm(g[t])^2"]
        always = "norm(g[t]) > 0"
        [[claim]]
        name = "rate"
        statement = "dot(x[t] - x[t+1], g[t]) <= 2 + t"
    """)
    assert_proves(search_for(study).run(120), study)


def test_a_power_too_large_to_expand_is_no_fault():
    study = descent(rate="norm(x[t+1] - x[t])^40 <= norm(x0 - x_star)^40")
    assert isinstance(search_for(study).run(120, rounds=0), Open)


def test_a_fault_in_the_search_leaves_the_claim_open(monkeypatch):
    monkeypatch.setattr(guesses, "one_step_guesses", lambda *_: 1 / 0)
    with pytest.warns(RuntimeWarning, match="ZeroDivisionError"):
        assert isinstance(search_for(descent(rate=RATE.format(1))).run(120, rounds=0), Open)


def test_a_search_goes_on_after_its_time_ran_out():
    study = descent(rate=RATE.format(1))
    search = search_for(study)
    assert search.run(0).timed_out
    assert_proves(search.run(120), study)


def test_an_earlier_proof_is_taken_over_only_under_the_same_hypotheses(no_guesses):
    study = descent(step=STEP.format(1), rate=RATE.format(1))
    earlier = search_for(study, "step").run(120).certificate
    found = search_for(study, proved=[earlier]).run(120)
    assert_proves(found, study)
    assert list(found.citations.values()) == ["step"]
    weaker = replace(study, assume=study.assume[:1])
    assert isinstance(search_for(weaker, proved=[earlier]).run(120, rounds=0), Open)
