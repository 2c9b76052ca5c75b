"""`check` and `verify` as users run them, and the bundled studies against their labels."""

import json
from fractions import Fraction
from pathlib import Path

import pytest
from typer.testing import CliRunner

import rateproof
from numerics import refutation
from proofs.claims.conjectures import pose
from proofs.decision import decide
from rateproof.cli import app
from rateproof.studies import bundled_text, load

STUDIES = Path(rateproof.__file__).parent / "studies"
LEMMAS = sorted([*STUDIES.glob("lemmas/*.toml"), *STUDIES.glob("sums/*.toml")])
HALVING = """
assume = ["a > 0"]
[recurrence]
start = 0
initial = ["x[0] == a"]
step = ["x[t+1] == x[t]/2"]
"""
# From an audit of the poster by exact fractions and 40-digit iteration, model-labelled.
AUDIT = {
    "proved": "mean_curvature objective initial_error components_smooth theorem theorem_derived "
    "theorem_sharp sandwich_lower sandwich_upper greedy_optimal robbins_monro recurrence",
    "refuted": "N_printed W_printed theorem_mixed recurrence_printed lipschitz_class oracle",
}


def run(*arguments):
    return CliRunner().invoke(app, [str(argument) for argument in arguments])


def saved(tmp_path, *claims, head=HALVING):
    path = tmp_path / "study.toml"
    tables = (f'[[claim]]\nname = "c{n}"\n{claim}\n' for n, claim in enumerate(claims))
    path.write_text(head + "".join(tables), encoding="utf-8")
    return path


@pytest.mark.parametrize("path", LEMMAS, ids=lambda path: path.stem)
def test_each_claim_of_a_bundled_lemma_gets_its_expected_verdict(path):
    study = load(path)
    for claim in [claim for claim in study.claims if claim.expect != "undecided"]:
        outcome = decide(pose(study, claim), claim.invariants, refuter=refutation, seconds=120)
        assert outcome.verdict == claim.expect, (claim.name, outcome.reason)


def test_the_main_job_reaches_the_audits_verdicts_with_certificates(tmp_path):
    result = run("check", "--json", "--certificates", tmp_path, "--timeout", 120)
    claims = {claim["name"]: claim for claim in json.loads(result.stdout)["claims"]}
    assert result.exit_code == 0
    for verdict, names in AUDIT.items():
        for name in names.split():
            assert claims[name]["verdict"] == verdict
            stored = json.loads((tmp_path / f"{name}.json").read_text())
        assert ("refutes" in stored) == (verdict == "refuted")
    assert claims["theorem_mixed"]["counterexample"]["t"] == 0
    assert "0 violations in 4,020 comparisons" in claims["theorem"]["evidence"]
    assert run("verify", tmp_path / "theorem.json", "--study", "sgd-lower-bound").exit_code == 0

    found = claims["recurrence_printed"]["counterexample"]
    mu, big, trace = (Fraction(found["parameters"][name]) for name in ("mu", "L", "T"))
    moment, eta, error, failures = mu * big**2 / (3 * (big - mu)), 1 / (2 * big), trace, []
    for _ in range(found["t"] + 1):
        following = (1 - 2 * mu * eta + moment * eta**2) * error + eta**2 * moment * trace
        failures.append(following > (1 - mu * eta) * error + eta**2 * moment * trace / 2)
        error = following
    assert failures.index(True) == found["t"]


@pytest.mark.parametrize(
    ("claims", "status"),
    [
        (['statement = "x[t] <= a"'], 0),
        (['statement = "x[t] < a"'], 1),
        (['statement = "x[t] < a"\nexpect = "refuted"'], 0),
        (['statement = "x[t] <= a"\nexpect = "refuted"'], 1),
    ],
)
def test_the_exit_status_follows_the_verdicts_and_expectations(tmp_path, claims, status):
    assert run("check", saved(tmp_path, *claims)).exit_code == status


def test_the_screen_shows_the_claim_as_read_and_both_sides_of_a_counterexample(tmp_path):
    shown = run("check", saved(tmp_path, r"statement = '$x_t \ge \frac{a}{t+1}$'")).stdout
    assert "x[t] >= a/(t + 1)" in shown
    assert "a = 1, t = 2" in shown
    assert "left side 1/4, right side 1/3" in shown


def test_a_claim_out_of_time_is_undecided():
    result = run("check", "wirth-open-loop", "--claim", "rate", "--timeout", "0.05", "--json")
    (claim,) = json.loads(result.stdout)["claims"]
    assert (result.exit_code, claim["verdict"]) == (3, "undecided")
    assert "--timeout" in claim["reason"]


def test_a_claim_may_use_an_earlier_one_which_is_proved_again(tmp_path):
    head = '[recurrence]\nstart = 1\ninitial = "x[1] == 1/2"\n'
    head += 'step = "x[t+1] == x[t]*(2*t + 1)/(2*t + 2)"\n'
    path = saved(
        tmp_path,
        'statement = "x[t] <= 1/sqrt(3*t + 1)"',
        'statement = "x[t] <= 1/sqrt(3*t)"\nuses = ["c0"]',
        'statement = "x[t] <= 1/(2*t)"',
        'statement = "x[t] <= 1/t"\nuses = ["c2"]',
        head=head,
    )
    report = rateproof.check(path, ["c1", "c3"], timeout=120)
    assert [verdict.verdict for verdict in report] == ["proved", "refuted"]
    assert len(report["c1"].certificate["lemmas"]) == 2
    for result in (report, report["c1"]):
        with pytest.raises(TypeError):
            bool(result)


@pytest.mark.parametrize(
    ("head", "claim", "key"),
    [
        (HALVING.replace('"a > 0"', '"a > 0", "a^2 + a < 0"'), "", "assume"),
        (HALVING + 'always = ["x[t] >= a/3"]\n', "", "recurrence"),
        (HALVING, 'when = ["t >= 3", "2*t < 5"]', 'claim "c0".when'),
    ],
)
def test_contradictory_hypotheses_are_an_error(tmp_path, head, claim, key):
    result = run("check", saved(tmp_path, f'statement = "x[t] <= a"\n{claim}', head=head))
    assert result.exit_code == 2
    assert f"study.toml: {key}: these conditions are contradictory" in result.stderr


def test_a_certificate_is_accepted_only_for_its_own_claim(tmp_path):
    assert run("check", "jaggi-frank-wolfe", "--certificates", tmp_path).exit_code == 0
    proof, other = tmp_path / "rate.json", tmp_path / "other.toml"
    verified = json.loads(run("verify", proof, "--json").stdout)
    assert verified["accepted"]
    assert "h[t] <= 2*C*(1 + delta)/(t + 2)" in verified["theorem"]
    for old, new in [("delta >= 0", "delta >= -1"), ("h[t] <= 2*C", "h[t] <= C"), ("rate", "x")]:
        other.write_text(bundled_text("jaggi-frank-wolfe").replace(old, new), encoding="utf-8")
        result = run("verify", proof, "--study", other, "--json")
        assert (result.exit_code, json.loads(result.stdout)["accepted"]) == (1, False)


@pytest.mark.parametrize(
    ("content", "status"), [("{", 2), ("[" * 100_000, 2), ("[]", 1), ('{"format": "x"}', 1)]
)
def test_a_malformed_certificate_gets_a_clear_refusal(tmp_path, content, status):
    (tmp_path / "c.json").write_text(content)
    result = run("verify", tmp_path / "c.json", "--json")
    assert result.exit_code == status
    assert json.loads(result.stdout)["accepted"] is False


def test_certificates_never_replace_another_file(tmp_path):
    (tmp_path / "rate.json").write_text("[1, 2]")
    assert run("check", "jaggi-frank-wolfe", "--certificates", tmp_path).exit_code == 2
    assert (tmp_path / "rate.json").read_text() == "[1, 2]"


@pytest.mark.parametrize("name", ["theorem", "rate"])
def test_certificates_of_format_version_1_still_verify(name):
    assert rateproof.verify(
        Path(__file__).parents[1] / "data" / "version-1" / f"{name}.json"
    ).accepted
