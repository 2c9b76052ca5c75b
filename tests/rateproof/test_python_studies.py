"""Studies built in Python, and the bundled ones."""

import json
from fractions import Fraction

import pytest
import sympy
from typer.testing import CliRunner

import rateproof
from proofs.formula.text import text
from proofs.formula.tree import Sym
from rateproof.cli import app
from rateproof.studies import bundled_names

t, mu = sympy.symbols("t mu")
x = sympy.IndexedBase("x")


def claiming(statement, **keys):
    keys.setdefault("recurrence", {"step": "x[t+1] <= x[t]"})
    return rateproof.study(claim={"name": "c", "statement": statement}, **keys)


def read_as(statement, **keys):
    return text(claiming(statement, **keys).claims[0].statement[0])


def test_strings_build_the_study_that_a_file_does():
    built = rateproof.study(
        recurrence={"initial": "s[0] == 1", "step": "s[t+1] == (1 + sqrt(1 + 4*s[t]^2))/2"}
    )
    assert built.recurrence == rateproof.load("fista-momentum").recurrence


@pytest.mark.parametrize(
    ("statement", "meaning"),
    [
        (x[t + 1] <= x[0] / t, "x[t+1] <= x[0]/t"),
        (sympy.Eq(sympy.Function("x")(t), sympy.E), "x[t] == exp(1)"),
        (sympy.Symbol("x_t") < sympy.Symbol(r"\mu") / 3, "x[t] < mu/3"),
        (sympy.Symbol("E") > sympy.Symbol("t", integer=True, nonnegative=True), "E > t"),
        (sympy.Piecewise((x[t], t < 2), (mu, True)) >= 0, "(x[t] if t < 2 else mu) >= 0"),
    ],
)
def test_sympy_relations(statement, meaning):
    assert read_as(statement) == meaning


def test_the_index_is_whichever_symbol_the_study_names():
    k = sympy.Symbol("k")
    study = claiming(x[k] <= t, index="k", recurrence={"step": x[k + 1] <= x[k]})
    assert study.claims[0].statement[0].right == Sym("t")


def test_symbols_bring_their_assumptions():
    positive, count = sympy.Symbol("mu", positive=True), sympy.Symbol("n", integer=True)
    study = claiming(x[t] <= positive * count + mu, assume="n < 5")
    assert [text(relation) for relation in study.assume] == ["n < 5", "mu > 0"]
    assert study.integers == {"n"}


def test_a_problem_from_sympy():
    s, w, xi = sympy.symbols("s w xi")
    norm, uniform = sympy.Function("norm"), sympy.Function("uniform")
    random = {s: uniform(0, mu), xi: "gaussian(0, 1)"}
    study = rateproof.study(problem={"component": s * norm(w - xi) ** 2, "Y0": 1, "random": random})
    assert text(study.problem.random["s"]) == "uniform(0, mu)"
    assert "norm(w - xi)^2" in text(study.problem.component)


@pytest.mark.parametrize(
    ("statement", "fix"),
    [
        (x[t] <= 0.1 * mu, "sympy.Rational"),
        (x[t] == 1, "Eq"),
        (sympy.Symbol("p", positive=True) > 0, "already reduced"),
        (x[t] <= sympy.Symbol("n", even=True), "declared even"),
        (sympy.IndexedBase("x", positive=True)[t] <= 1, "recurrence.always"),
        (x[t] <= sympy.sin(t), "cannot express"),
        (sympy.Ne(x[t], 1), "not supported"),
        (sympy.Or(x[t] < 1, x[t] > 2), "not a scalar"),
        (x[t] <= mu**10**9, "limit"),
        (x[t] + 1, "not a comparison"),
    ],
)
def test_what_sympy_could_make_us_misread(statement, fix):
    with pytest.raises(rateproof.InputError, match=fix):
        claiming(statement)


def test_python_numbers():
    study = claiming("x[t] <= a*b", values={"a": 0.1, "b": Fraction(1, 3)})
    assert study.values == {"a": Fraction(1, 10), "b": Fraction(1, 3)}
    with pytest.raises(rateproof.InputError, match="looks rounded"):
        claiming("x[t] <= a", values={"a": 1 / 3})


@pytest.mark.parametrize("name", bundled_names())
def test_a_bundled_study_loads_without_warnings(name):
    study = rateproof.load(name)
    assert study.title and study.warnings == ()


def test_a_missing_study_gets_a_suggestion():
    with pytest.raises(rateproof.InputError, match="did you mean fista-momentum"):
        rateproof.load("fista-momentun")


def test_examples_lists_the_studies_and_prints_one_to_start_from(tmp_path):
    def run(*arguments):
        return CliRunner().invoke(app, ["examples", *arguments])

    assert all(name in run().stdout for name in bundled_names())
    listed = json.loads(run("--json").stdout)["studies"]
    assert tuple(entry["name"] for entry in listed) == bundled_names()
    (tmp_path / "mine.toml").write_bytes(run("ef21-pl").stdout_bytes)
    assert rateproof.load(tmp_path / "mine.toml").claims == rateproof.load("ef21-pl").claims
    assert run("ef22").exit_code == 2
