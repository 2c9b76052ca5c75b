"""`check` and `verify` on false theorems about vectors."""

import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

import rateproof
from proofs.errors import InputError
from rateproof.cli import app

TRAP = Path(__file__).parents[1] / "data" / "traps" / "noise-at-new-point.toml"


def run(*arguments):
    return CliRunner().invoke(app, [str(argument) for argument in arguments])


@pytest.fixture(scope="module")
def checked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("certificates")
    return rateproof.check(TRAP, certificates=folder), folder / "c.json"


def test_the_terminal_shows_the_theorem_and_the_instance():
    result = run("check", TRAP)
    shown = " ".join(result.output.split())
    assert result.exit_code == 0
    assert "g[t] ~ unbiased(grad(f, x[t]), sigma^2)" in shown
    assert "f(x) = x^2/2" in shown
    assert "g[t] = grad(f, x[t]) + 1 or grad(f, x[t]) - 1, with equal chance" in shown
    assert "left side 1/2, right side 1/4, checked exactly" in shown


def test_the_json_has_the_members_and_the_iterates(checked):
    found = checked[0].to_json()["claims"][0]["counterexample"]
    assert (found["dimension"], found["choices"]["f(x)"]) == (1, "x^2/2")
    assert found["iterates"]["x[1]"] == "-1 or 1, with equal chance"


def test_the_stored_file_refutes_its_own_study(checked):
    result = run("verify", checked[1], "--study", TRAP, "--json")
    assert (result.exit_code, json.loads(result.output)["kind"]) == (0, "refutation")


@pytest.mark.parametrize(
    ("old", "new", "part"),
    [
        ("smooth(L), convex", "smooth(L/2), convex", "let"),
        ("- eta*g[t]", "- eta*g[t]/2", "assignments"),
        ("~ unbiased", "~ near", "assignments"),
    ],
)
def test_the_stored_file_refutes_no_other_study(checked, tmp_path, old, new, part):
    (other := tmp_path / "other.toml").write_text(TRAP.read_text().replace(old, new))
    result = rateproof.verify(checked[1], other)
    assert not result.accepted
    assert result.reason.endswith(f"they differ in {part}")


def test_contradictory_scalar_assumptions_are_refused():
    study = rateproof.study(
        assume=["L > 0", "L < 0"],
        let={"v": "vector"},
        claim=[{"name": "c", "statement": "L*norm(v)^2 >= 0"}],
    )
    with pytest.raises(InputError, match="contradictory"):
        rateproof.check(study)
