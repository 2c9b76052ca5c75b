"""`derive` and `find` on a study with [let]. The expected constants are those of the textbooks."""

import json
import re

import pytest
from typer.testing import CliRunner

import rateproof
from proofs import checker
from proofs.errors import InputError
from proofs.formula.ratio import Ring
from proofs.language import parse_formula
from rateproof.cli import app

PATIENT = 3000
METHOD = """
assume = ["L > 0", "eta > 0"{limit}]
[let]
f = "function(smooth(L), {kind})"
{solution}x0 = "vector"
[recurrence]
initial = "x[0] = x0"
step = "x[t+1] = x[t] - eta*grad(f, x[t])"
"""
ANY_STEP = METHOD.format(limit="", kind="convex", solution='x_star = "minimizer(f)"\n')
NONCONVEX = METHOD.format(limit=', "eta <= 1/L"', kind="bounded_below(0)", solution="")
LEAST = "min_over(norm(grad(f, x[k]))^2, k, 0, t - 1) <= {}*f(x0)/(eta*t)"


def claim(statement, *when, name="guess"):
    return f'\n[[claim]]\nname = "{name}"\nstatement = "{statement}"\nwhen = {list(when)}\n'


def is_formula(found, expected):
    return Ring().ratio(parse_formula(found) - parse_formula(expected)).is_zero


@pytest.fixture
def saved(tmp_path):
    def save(source):
        (tmp_path / "study.toml").write_text(source, encoding="utf-8")
        return str(tmp_path / "study.toml")

    return save


def test_derive_gives_a_checked_step_for_a_true_rate_and_none_for_a_false_one(saved):
    claims = claim(LEAST.format(2), "t >= 1", name="true")
    claims += claim(LEAST.format(1), "t >= 1", name="false")
    result = rateproof.derive(saved(NONCONVEX + claims), timeout=PATIENT)
    true, false = result.to_json()["one_step"]
    assert (true["verdict"], false["verdict"], false["statement"]) == ("proved", "refuted", None)
    checker.check(result.steps[0].offer.certificate)
    weights = {term["name"]: term["weight"] for term in true["cases"][0]["terms"]}
    assert is_formula(weights["smooth_above"], "2/eta")


def test_derive_says_when_no_step_was_proved(saved):
    result = CliRunner().invoke(app, ["derive", saved(ANY_STEP.replace("- eta", "+ eta"))])
    assert result.exit_code == 3
    assert "No one-step inequality was proved" in result.stdout


def test_a_rate_from_nothing_is_proved_once_pasted(saved):
    found = rateproof.find(saved(NONCONVEX), timeout=PATIENT).to_json()
    assert found["statement"] == "sum(norm(grad(f, x[k]))^2, k, 0, t - 1)/t <= 2*f(x0)/(eta*t)"
    assert [step["error"] for step in found["one_step"]] == ["gradient"]
    report = rateproof.check(saved(NONCONVEX + found["toml"]), timeout=600)
    assert report.verdicts[0].verdict == "proved"


@pytest.mark.parametrize(
    ("source", "unknown", "best"),
    [
        (ANY_STEP + claim("f(x[t+1]) <= f(x[t])"), "eta", "2/L"),
        (ANY_STEP + claim("f(x[t+1]) <= f(x[t])", "L*eta <= c"), "c", "2"),
        (
            ANY_STEP + claim("f(x[t+1]) <= f(x[t]) - K*norm(grad(f, x[t]))^2", "eta == 1/L"),
            "K",
            "1/(2*L)",
        ),
    ],
    ids=["a step size", "a limit", "a constant"],
)
def test_the_best_value_is_proved_and_a_better_one_refuted(saved, source, unknown, best):
    options = ["--unknown", unknown, "--json", "--timeout", str(PATIENT)]
    result = CliRunner().invoke(app, ["find", saved(source), *options])
    found = json.loads(result.stdout)["unknowns"][unknown]
    assert is_formula(found["proved"].replace("eta", "(1/L)"), best)
    assert found["refuted"] and found["counterexample"]


NOISY = """
assume = ["0 < a < 1", "sigma >= 0"]
[let]
x0 = "vector"
[recurrence]
initial = "x[0] = x0"
step = ["e[t] ~ unbiased(0, sigma^2)", "x[t+1] = a*x[t] + e[t]"]
"""


@pytest.mark.parametrize(
    ("source", "left", "wrong", "right"),
    [
        (NONCONVEX, "norm(grad(f, x0))^2", "L*f(x0)", "2*L*f(x0)"),
        (NOISY, "mean(norm(x[1])^2)", "a^2*norm(x0)^2 + sigma^2/2", "a^2*norm(x0)^2 + sigma^2"),
        (NOISY, "mean(norm(x[1])^2)", "a^2*norm(x0)^2/4 + sigma^2", "a^2*norm(x0)^2 + sigma^2"),
    ],
    ids=["the whole bound", "its last term", "its first term"],
)
def test_a_repair_changes_only_what_is_wrong(saved, source, left, wrong, right):
    study = saved(source + claim(f"{left} <= {wrong}"))
    found = rateproof.find(study, claim="guess", timeout=PATIENT)
    assert found.repairs.verdict == "refuted"
    (repair,) = found.to_json()["repairs"]
    bound = repair["statement"].partition(" <= ")[2]
    assert is_formula(*(re.sub(r"\w+\(x0\)", "size", x) for x in (bound, right)))
    checker.check(found.offers[0].certificate)


def test_a_misspelt_name_refutes_nothing(saved):
    with pytest.raises(InputError, match="sigmaa"):
        rateproof.find(saved(NOISY + claim("mean(norm(e[t])^2) <= sigmaa^2")), claim="guess")


def test_noise_about_zero_is_shown_as_it_is(saved):
    study = saved(NOISY + claim("mean(norm(e[t])^2) <= sigma^2/2"))
    found = rateproof.check(study).to_json()["claims"][0]["counterexample"]
    assert re.fullmatch(r"(\S+) or -\1, with equal chance", found["choices"]["e[t]"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"unknowns": "eta"}, "for which claim"),
        ({"unknowns": ["eta", "L"], "claim": "a"}, "one unknown"),
        ({"sequence": "x"}, "write a claim"),
    ],
)
def test_a_question_that_a_method_cannot_answer_is_refused(saved, options, message):
    claims = claim("f(x[t+1]) <= f(x[t])", name="a") + claim("f(x[t]) <= f(x0)", name="b")
    with pytest.raises(InputError, match=message):
        rateproof.find(saved(ANY_STEP + claims), **options)


@pytest.mark.parametrize("verb", ["derive", "find"])
def test_plain_inequalities_have_no_method(saved, verb):
    with pytest.raises(InputError, match="there is no method"):
        getattr(rateproof, verb)(saved('[let]\nu = "vector"' + claim("norm(u)^2 >= 0")))
