"""`check --certificates` stores each refutation, and `verify` accepts it for its claim alone."""

import json
from copy import deepcopy
from pathlib import Path

import pytest
from typer.testing import CliRunner

import rateproof
from numerics.refutation import refute
from proofs.claims.conjectures import pose
from proofs.prover import certify
from rateproof.cli import app

STUDIES = [study.name for study in rateproof.examples().studies if study.kind != "let"]
STORED = Path(__file__).parents[1] / "data" / "counterexamples-1"
HALVING = {"initial": "x[0] == a", "step": "x[t+1] == x[t]/2"}
DAMPED = {"initial": "x[0] == 1", "step": "x[t+1] == (1 - h[t])^2*x[t]"}


def run(*arguments):
    return CliRunner().invoke(app, [str(argument) for argument in arguments])


def study(statement, recurrence=HALVING, assume=("a > 0",), **claim):
    claims = [{"name": "c", "statement": statement, **claim}]
    return rateproof.study(claim=claims, recurrence=recurrence, assume=list(assume))


def checked(loaded, folder, **options):
    return rateproof.check(loaded, certificates=folder, evidence=False, **options)["c"].verdict


def test_every_bundled_false_claim_is_accepted_from_its_file():
    count = 0
    for loaded in map(rateproof.load, STUDIES):
        for claim in (claim for claim in loaded.claims if claim.expect == "refuted"):
            found = refute(pose(loaded, claim), certify=certify, effort="quick")
            result = rateproof.verify(json.loads(json.dumps(found.to_json())), loaded)
            assert (result.accepted, result.kind) == (True, "refutation"), result.reason
            count += 1
    assert count > 40


def test_the_command_line_says_that_it_is_a_refutation(tmp_path):
    run("check", "jaggi-frank-wolfe", "--claim", "mutant", "--certificates", tmp_path)
    for path in (tmp_path / "mutant.json", STORED / "mutant.json"):
        for options in ((), ("--study", "jaggi-frank-wolfe")):
            result = run("verify", path, *options)
            assert result.exit_code == 0
            assert result.stdout.startswith("accepted\n\nThis is a refutation.")
            assert "t = 54" in result.stdout
        assert json.loads(run("verify", path, "--json").stdout)["kind"] == "refutation"
        assert run("verify", path, "--study", "gower-constant").exit_code == 1


def test_it_is_accepted_only_for_the_claim_that_it_refutes(tmp_path):
    assert checked(study("x[t] >= a/5"), tmp_path) == "refuted"
    path = tmp_path / "c.json"
    assert rateproof.verify(path, study("x[t] >= a/5")).accepted
    others = {
        "statement": study("x[t] >= 0"),
        "when": study("x[t] >= a/5", when="t <= 2"),
        "assume": study("x[t] >= a/5", assume=["a == 0"]),
        "step": study("x[t] >= a/5", HALVING | {"step": "x[t+1] == x[t]"}),
    }
    for part, other in others.items():
        result = rateproof.verify(path, other)
        assert not result.accepted
        assert result.reason.endswith(f"they differ in {part}")
        data = json.loads(path.read_text())
        data["refutes"] = rateproof.check(other, evidence=False)["c"].certificate["theorem"]
        assert not rateproof.verify(data).accepted


def test_a_bound_on_the_steps_is_kept_under_both_of_its_readings(tmp_path):
    bound = "0 <= h[t] <= 1"
    both = study("x[t] >= 1/2", DAMPED, (), when=bound)
    assert checked(both, tmp_path) == "refuted"
    assert rateproof.verify(tmp_path / "c.json", both).accepted
    # This one is false only if earlier steps may break the bound.
    free = study("x[t] <= 1", DAMPED, (), when=bound, always=[])
    assert checked(free, tmp_path) == "refuted"
    assert rateproof.verify(tmp_path / "c.json", free).accepted
    result = rateproof.verify(tmp_path / "c.json", study("x[t] <= 1", DAMPED, (), when=bound))
    assert not result.accepted
    assert "only one reading" in result.reason


def test_a_study_with_two_readings_is_accepted_if_they_agree(tmp_path):
    doubtful = study("x[t] <= 0", HALVING | {"initial": "x[1] == a"})
    assert doubtful.doubts
    assert checked(doubtful, tmp_path) == "refuted"
    result = rateproof.verify(tmp_path / "c.json", doubtful)
    assert result.accepted
    assert doubtful.doubts[0].question in result.notes[0]


def test_what_a_derivation_guarantees_is_printed_as_a_proviso():
    data = json.loads((STORED / "mutant.json").read_text())
    assert "provided" not in rateproof.verify(data).theorem
    data["refutes"]["known"] = [[">=", ["shift", "h", 0], "1/1000"]]
    proviso, _, statement = rateproof.verify(data).theorem.partition("\nLet")
    assert "provided" in proviso
    assert "h[t] >= 1/1000" in proviso
    assert "1/1000" not in statement
    assert not rateproof.verify(data, "jaggi-frank-wolfe").accepted
    data["refutes"]["known"] = [[">=", ["shift", "h", 0], "1/2"]]
    assert not rateproof.verify(data).accepted


def test_the_file_follows_the_verdict(tmp_path):
    path, instant = tmp_path / "c.json", {"timeout": 1e-9}
    for statement, kind in [("x[t] < 0", "refutation"), ("x[t] > 0", "proof")] * 2:
        checked(study(statement), tmp_path)
        assert rateproof.verify(path, study(statement)).kind == kind
        assert list(tmp_path.iterdir()) == [path]
    assert checked(study("x[t] > 0"), tmp_path, **instant) == "undecided"
    assert rateproof.verify(path, study("x[t] > 0")).accepted
    assert checked(study("x[t] > a/9"), tmp_path, **instant) == "undecided"
    assert not rateproof.verify(path, study("x[t] > a/9")).accepted
    assert rateproof.verify(path, study("x[t] > 0")).accepted


@pytest.mark.parametrize("content", ["notes", '{"about": "rateproof-counterexample"}'])
def test_a_file_that_is_not_ours_is_left_alone(tmp_path, content):
    (tmp_path / "mutant.json").write_text(content)
    result = run("check", "jaggi-frank-wolfe", "--claim", "mutant", "--certificates", tmp_path)
    assert result.exit_code == 2
    assert (tmp_path / "mutant.json").read_text() == content


def places(data, path=()):
    entries = data.items() if isinstance(data, dict) else enumerate(data)
    for key, value in entries:
        yield *path, key
        if isinstance(value, dict | list) and key != "certificate":
            yield from places(value, (*path, key))


@pytest.mark.parametrize("name", ["bracketed-parameter", "slack", "box"])
def test_a_damaged_file_is_rejected_with_a_reason(name):
    original = json.loads((STORED / f"{name}.json").read_text())
    for *parents, key in places(original):
        for junk in ({}, 1.5, ["t", "t"], "?"):
            part = data = deepcopy(original)
            for parent in parents:
                part = part[parent]
            part[key] = junk
            result = rateproof.verify(data)
            assert result.accepted == ((key, junk) == ("name", "?")), (parents, key, junk)
            assert result.accepted or result.reason


def test_a_later_version_is_named():
    data = json.loads((STORED / "mutant.json").read_text()) | {"version": 4}
    assert "version 4 is unknown" in rateproof.verify(data).reason
