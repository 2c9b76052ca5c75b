"""Studies with the constant π, through each verb."""

from dataclasses import replace

import mpmath
import pytest
import sympy
from typer.testing import CliRunner

import rateproof
from proofs.errors import InputError
from proofs.formula.tree import PI, Rel, Sym
from proofs.latex.notation import printer_for
from rateproof.cli import app

STUDY = """
assume = ["0 < c <= 6/π^2"]
[recurrence]
initial = ["r[0] == 1"]
step = ["r[t+1] == (1 - 1/π)*r[t] + c/π"]
[[claim]]
name = "rate"
statement = "r[t] <= (1 - 1/π)^t + 0.6"
"""


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def study(tmp_path):
    (tmp_path / "study.toml").write_text(STUDY, encoding="utf-8")
    return tmp_path / "study.toml"


@pytest.mark.parametrize(
    ("statement", "verdict"),
    [
        ("c <= 1", "proved"),
        (r"$\pi < 22/7$", "proved"),
        ("r[t] <= (1 - 1/π)^t + 0.61", "proved"),
        ("π < 3.14159", "refuted"),
        ("π < 3.14159265358979323846264338327950288", "refuted"),
        ("sqrt(π)^2 < π", "refuted"),
        ("r[t] <= (1 - 1/π)^t + 0.6", "refuted"),
    ],
)
def test_verdicts(study, statement, verdict):
    study.write_text(f"{STUDY}[[claim]]\nname = 'it'\nstatement = '{statement}'", encoding="utf-8")
    assert rateproof.check(study, "it", timeout=300)["it"].verdict == verdict


def test_eval_agrees_with_the_closed_form(study):
    with mpmath.workdps(40):
        expected = mpmath.nstr((1 + (1 - 1 / mpmath.pi) ** 5) / 2, 30)
    assert expected[:19] in run("eval", study, "--set", "c=1/2", "--at", 5).stdout


@pytest.mark.parametrize("engine", [[], ["--engine", "mpmath"]])
def test_a_sweep_finds_the_first_violation(study, engine):
    # r[t] = q^t + c·(1 − q^t) with q = 1 − 1/π.
    first = next(t for t in range(99) if 0.607 * (1 - (1 - 1 / mpmath.pi) ** t) > 0.6)
    result = run("sweep", study, "--grid", "c=0.5,0.607", "--steps", 20, *engine)
    assert result.exit_code == 1
    assert f"c = 0.607, t = {first}" in result.stdout


def test_find_gives_the_exact_constant(study):
    # At equality t·(t + 1)·r[t] grows by about π a step, so t·r[t] tends to π.
    study.write_text(
        """
        [recurrence]
        initial = ["r[0] == 0"]
        step = ["r[t+1] <= (1 - 2/(t + 2))*r[t] + π/(t + 2)^2"]
        [[claim]]
        name = "k"
        statement = "r[t] <= K/(t + 2)"
        """,
        encoding="utf-8",
    )
    assert "K = π" in run("find", study, "--claim", "k", "--unknown", "K", "--timeout", 300).stdout


def verdict_of(statement, **keys):
    built = rateproof.study(claim=[{"name": "it", "statement": statement}], **keys)
    return rateproof.check(built, timeout=300)["it"].verdict


def test_sympy_input_keeps_the_constant_apart_from_a_symbol():
    x, pi = sympy.Symbol("x", positive=True), sympy.Symbol("pi")
    assert verdict_of(sympy.pi * x > 3 * x) == "proved"
    assert verdict_of(pi * x > 3 * x) == "refuted"
    for statement, assume in ((sympy.pi * x >= pi * x, []), (sympy.pi * x > 3 * x, ["pi > 0"])):
        with pytest.raises(InputError, match=r"both sympy\.pi and a name pi"):
            verdict_of(statement, assume=assume)


def test_latex_keeps_the_constant_apart_from_a_parameter():
    loaded = rateproof.study(assume=["pi > 0"], claim=[{"name": "it", "statement": "pi >= 0"}])
    assert printer_for(loaded)(Sym("pi")) == r"\pi"
    both = replace(loaded, assume=(Rel("<", PI, Sym("pi")),))
    assert printer_for(both)(both.assume[0]) == r"\pi < \mathrm{pi}"
