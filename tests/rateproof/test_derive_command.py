import json
from fractions import Fraction

import pytest
import sympy
from typer.testing import CliRunner

import rateproof
from proofs.formula.tree import symbols
from proofs.language import parse_formula, parse_relations
from rateproof.cli import app
from rateproof.studies import bundled_text
from tests.proofs.derivation.problems import value

EXAMPLES = ("ridge", "additive-noise", "heavy-ball", "averaging", "mini-batch")


def run(*args):
    return CliRunner().invoke(app, ["derive", *map(str, args)])


def test_json_text_can_be_evaluated_on_its_own():
    formulas = json.loads(run("--json").stdout)["formulas"]
    values = {"mu": 1, "L": Fraction(19), "T": 1, ("Y", 0): 1, ("eta", 0): Fraction(27, 361)}
    expected = {"Y0": 1, "N": "361/54", "W": "361/108", "eta_optimal": "27/361"}
    for name, number in expected.items():
        assert value(parse_formula(formulas[name]["text"]), values) == Fraction(number)
    (step,) = parse_relations(formulas["recurrence"]["text"])
    assert value(step.right, values) == Fraction(334, 361)
    assert formulas["F"]["text"] == "mu*norm(w - m)^2/2 + mu*T/2"
    assert formulas["w_star"] == {"text": "m", "latex": "m"}


def test_the_printed_formulas_stand_beside_the_derived_ones():
    assert "N_poster = mu*L^2*T/(6*(L - mu)), which is 1/2 of N" in run().stdout
    ratios = {found.claim: found.ratio for found in rateproof.derive().comparisons}
    assert [ratios[name] for name in ("objective", "N_printed", "W_printed")] == [1, 2, 2]


def test_the_api_gives_sympy_in_the_users_own_symbols():
    mu, size = sympy.symbols("mu L")
    assert rateproof.derive().formulas["W"].sympy.subs({mu: 1, size: 19}) == sympy.Rational(
        361, 108
    )


def test_latex_is_one_aligned_block():
    lines = run("--latex").stdout.splitlines()
    assert (lines[0], lines[-1]) == (r"\begin{align*}", r"\end{align*}")
    assert any(line.startswith(r"  N &= \frac{\mu L^2 T}") for line in lines)


@pytest.mark.parametrize("name", EXAMPLES)
def test_coupled_recurrences_are_written_in_the_studys_parameters(name):
    assert "The exact recurrence" in run(name).stdout
    relations = parse_relations(rateproof.derive(name).formulas["recurrence"].text)
    assert set(symbols(*relations)) <= {*symbols(*rateproof.load(name).assume), "m"}


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_examples_are_settled_as_they_expect(name):
    verdicts = rateproof.check(name, evidence=False).verdicts
    assert [v.verdict for v in verdicts] == [claim.expect for claim in rateproof.load(name).claims]


def test_a_stated_recurrence_is_shown():
    assert "Y[t+1] <=" in run("nguyen-hogwild").stdout


def test_an_adaptive_method_has_constants_but_no_recurrence(tmp_path):
    path = tmp_path / "adam.toml"
    path.write_text(bundled_text("ridge").replace("[algorithm]", '[algorithm]\nmethod = "adam"'))
    result = json.loads(run(path, "--json").stdout)
    assert "N" in result["formulas"] and "recurrence" not in result["formulas"]
    assert "simulate" in result["notes"][0]


def test_bad_input_names_the_file_and_the_key(tmp_path):
    path = tmp_path / "quartic.toml"
    path.write_text(bundled_text("ridge").replace("norm(w)^2", "norm(w)^4"))
    result = run(path)
    assert result.exit_code == 2
    assert "quartic.toml: problem.component: the component is not quadratic" in result.stderr
