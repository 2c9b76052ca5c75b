import json
import os
import re
import shutil
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest
import sympy
from typer.testing import CliRunner

import rateproof
from benchmarks.reports import complaints
from proofs.certificate.verdict import Verdict
from proofs.claims.conjectures import find_claim, pose
from proofs.derivation import derive
from proofs.errors import InputError
from proofs.formula.tree import Named, Sym, Term, depends_on_index, rewrite
from proofs.language import Vocabulary, parse_formula
from proofs.latex.notation import printer_for
from proofs.latex.page import Page
from proofs.latex.theorem import statement
from proofs.study.files import study_from_text
from proofs.symbolic import symbol, to_sympy
from rateproof.api.export.files import claims
from rateproof.api.export.files.derivation import derivation
from rateproof.api.export.files.macros import macros
from rateproof.api.export.files.material import OPENING, Material
from rateproof.api.export.stored.archive import Archive
from rateproof.cli import app
from rateproof.report.figures import charts
from rateproof.studies import load

STUDY = r"""
title = 'Frank–Wolfe: 100% of $x_1 & \input{missing} #1 μ é 中'
source = "after https://example.org/a_very_long_address/that_has_no_place_to_break_at_all_anywhere"
assume = ["C > 0"]
[define]
eta = "2/(t + 2)"
[recurrence]
initial = ["h[0] == C"]
step = ["h[t+1] <= (1 - eta)*h[t] + eta^2*C/2"]
always = ["h[t] >= 0"]
[latex.symbols]
C = '\Curvature'
[latex.macros]
eta = "StepSize"
[[claim]]
name = "rate"
statement = "h[t] <= 2*C/(t + 2)"
note = '[sic] }{ ^^ ~ \end{document}'
[[claim]]
name = "too_good"
statement = "h[t] <= C/(t + 2)"
"""


def run(*arguments):
    return CliRunner().invoke(app, ["export", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    root = tmp_path_factory.mktemp("paper")
    (root / "study.toml").write_text(STUDY, encoding="utf-8")
    result = run(
        root / "study.toml", "--out", root / "generated", "--steps", 100, "--timeout", 300, "--json"
    )
    assert result.exit_code == 0, result.output
    return root, json.loads(result.stdout)


def test_the_files_are_those_listed(exported):
    root, answer = exported
    names = {Path(file).name for file in answer["files"]}
    assert names == {file.name for file in (root / "generated").iterdir()} - {
        "rateproof-files.json"
    }
    assert names >= {"macros.tex", "report.tex", "claim-rate.tex", "figure-ratio.dat"}
    assert r"\newcommand{\StepSize}{\frac{2}{t + 2}}" in (root / "generated/macros.tex").read_text()


def test_a_refuted_claim_is_no_theorem(exported):
    text = (exported[0] / "generated/claim-too_good.tex").read_text()
    assert "Counterexample" in text
    assert "at $t = 0$" in text
    assert r"\begin{theorem}" not in text


def test_the_data_is_the_recurrence(exported):
    header, *rows = (exported[0] / "generated/figure-bounds.dat").read_text().splitlines()
    assert header == "t h rate too_good"
    h, expected = Fraction(1), {}
    for t in range(101):
        expected[t] = [h, Fraction(2, t + 2), Fraction(1, t + 2)]
        h = h * t / (t + 2) + Fraction(2, (t + 2) ** 2)
    assert rows[-1].startswith("100 ")
    for t, *values in map(str.split, rows):
        assert list(map(float, values)) == pytest.approx(expected[int(t)], rel=1e-5)


def test_the_report_compiles_and_so_does_a_paper_that_inputs_its_parts(
    exported, pdflatex, tmp_path
):
    shutil.copytree(exported[0] / "generated", tmp_path / "generated")
    assert complaints(tmp_path / "generated") == []
    (tmp_path / "paper.tex").write_text(
        r"""\documentclass{article}\newcommand{\Curvature}{C_f}
        \input{generated/preamble}\input{generated/macros}
        \begin{document} $\StepSize$ \[\rpClaimRate\]
        \input{generated/claim-rate}\input{generated/claim-too_good}\input{generated/figure-ratio}
        \end{document}"""
    )
    assert complaints(tmp_path, "paper.tex") == []


def test_check_passes_under_another_hash_seed(exported):
    command = [sys.executable, "-m", "rateproof", "export", "study.toml", "--out", "generated"]
    options = ["--steps", "100", "--timeout", "300", "--check"]
    environment = {**os.environ, "PYTHONHASHSEED": "4242"}
    done = subprocess.run(
        [*command, *options], cwd=exported[0], env=environment, capture_output=True
    )
    assert done.returncode == 0, done.stdout + done.stderr


def test_check_reports_stale_files_and_writes_nothing(exported, tmp_path):
    shutil.copytree(exported[0] / "generated", tmp_path / "generated")
    (tmp_path / "study.toml").write_text(STUDY.partition("[[claim]]")[0], encoding="utf-8")
    arguments = (tmp_path / "study.toml", "--out", tmp_path / "generated", "--steps", 100)
    stale = run(*arguments, "--check", "--json")
    assert stale.exit_code == 1
    assert {"report.tex", "claim-rate.tex"} <= set(json.loads(stale.stdout)["stale"])
    assert (tmp_path / "generated/claim-rate.tex").exists()
    assert "removed" in run(*arguments).stdout
    assert not (tmp_path / "generated/claim-rate.tex").exists()
    assert run(*arguments, "--check").exit_code == 0


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (["--format", "word"], "latex, coq"),
        (["--set", "C=-1"], "C > 0"),
        (["--set", "D=1"], "no parameter D"),
        (["--width", "5"], "--width"),
        (["--steps", "1.5"], "--steps"),
    ],
)
def test_bad_options_write_nothing(exported, tmp_path, options, complaint):
    result = run(exported[0] / "study.toml", "--out", tmp_path / "new", *options)
    assert result.exit_code == 2
    assert complaint in result.stderr
    assert not (tmp_path / "new").exists()


def material(study, verdicts=()):
    archive = Archive("classes", {}, frozen=False)
    return Material(study, derive(study), verdicts, Page(printer_for(study)), {}, 100, archive)


def fragments(material):
    with claims.claim_arguments(material) as arguments:
        return list(claims.claims(material, arguments).files.values())


def test_workers_write_the_same_proofs_as_the_caller(monkeypatch):
    report = rateproof.check("jaggi-frank-wolfe", evidence=False)
    monkeypatch.setattr(claims, "local_cores", lambda: 1)
    alone = fragments(material(report.study, report.verdicts))
    monkeypatch.setattr(claims, "local_cores", lambda: 2)
    monkeypatch.setattr(claims, "_LONG_CERTIFICATE", 0)
    assert fragments(material(report.study, report.verdicts)) == alone
    assert r"\begin{proof}" in alone[0]


@pytest.mark.parametrize(
    ("entry", "complaint"),
    [
        ('eta = "step1"', "only the letters"),
        ('eta = "eta"', "already uses"),
        ('eta = "endstep"', "already uses"),
        ('eta = "X"\nrecurrence = "X"', "two formulas"),
        ('etaa = "X"', "did you mean eta"),
    ],
)
def test_bad_macro_names_are_refused(entry, complaint):
    study = study_from_text(STUDY.replace('eta = "StepSize"', entry), "study.toml")
    with pytest.raises(InputError, match=complaint):
        macros(material(study))


def test_a_default_macro_name_gives_way():
    study = study_from_text(STUDY.replace("StepSize", "rpRecurrence"), "study.toml")
    names = re.findall(r"newcommand\{(\\\w+)", macros(material(study)))
    assert len(names) == len(set(names)) > 2


def test_the_posters_macros_read_back_as_its_constants():
    text = macros(material(load("sgd-lower-bound")))
    assert "$" not in text
    bodies = dict(re.findall(r"newcommand\{\\(\w+)\}\{(.*)\}", text))
    mu, L, T = map(symbol, ("mu", "L", "T"))
    expected = {
        "rpYZero": T,
        "rpN": mu * L**2 * T / (3 * (L - mu)),
        "rpW": L**2 / (6 * (L - mu)),
        "rpWPoster": L**2 / (12 * (L - mu)),
    }
    for name, formula in expected.items():
        assert sympy.cancel(to_sympy(parse_formula(f"${bodies[name]}$")) - formula) == 0


SCALAR_STUDIES = [study.name for study in rateproof.examples().studies if study.kind != "let"]


@pytest.mark.parametrize("name", SCALAR_STUDIES)
def test_each_side_of_each_bundled_claim_and_step_reads_back(name):
    def opaque(node):
        if isinstance(node, Named) and node.name.isidentifier():
            return Term(node.name) if depends_on_index(node) else Sym(node.name)
        return node

    study = load(name)
    steps = study.recurrence.step if study.recurrence else ()
    for relation in (*steps, *(r for claim in study.claims for r in claim.statement)):
        for side in (relation.left, relation.right):
            plain, printed = rewrite(side, opaque), printer_for(study)(side)
            read = parse_formula(f"${printed}$", study.index, Vocabulary.of(plain))
            assert read == plain or sympy.simplify(to_sympy(read) - to_sympy(plain)) == 0


def test_no_bundled_lemma_or_the_posters_derivation_is_overfull(pdflatex, tmp_path):
    parts = list(derivation(material(load("sgd-lower-bound"))).files.values())
    for study in (study for study in map(load, SCALAR_STUDIES) if study.recurrence):
        page = Page(printer_for(study))
        stated = [statement(page, pose(study, claim)) for claim in study.claims]
        parts += [f"{OPENING}\\itshape {text}\\par\\endgroup" for text in stated]
    (tmp_path / "report.tex").write_text(
        r"\documentclass{article}\usepackage{amsmath,amssymb,booktabs}\begin{document}"
        + "\n\n".join(parts)
        + r"\end{document}"
    )
    assert complaints(tmp_path) == []


def test_an_undecided_claim_says_what_is_open():
    study = study_from_text(STUDY, "study.toml")
    claim = study.claims[0]
    reason = "Open: the step, which needs h[t] <= C.\nTry: a larger --timeout."
    verdict = Verdict(claim.name, "undecided", pose(study, claim), claim, reason=reason)
    [text] = fragments(material(study, (verdict,)))
    assert r"which needs $h_t \le \Curvature$." in text
    assert "Open claim" in text
    assert "proof" not in text.replace("rateproof", "")


def test_a_claim_about_a_step_that_sees_the_gradient_states_that_step():
    study = load("sgd-lower-bound")
    claim = find_claim(study, "oracle")
    verdict = Verdict(claim.name, "undecided", pose(study, claim), claim, step=claim.step)
    [text] = fragments(material(study, (verdict,)))
    assert r"\lVert \nabla F(w_t) \rVert^2" in text.partition("Suppose")[0]


def test_the_posters_ratio_is_drawn_along_its_grid():
    study = load("sgd-lower-bound")
    drawn = {c.name: c for c in charts(Page(), study, {"theorem": "proved"}, {}, 10)}
    sequence = drawn["bounds"].curves[0].points
    assert float(sequence[1]) == pytest.approx(334 / 361, rel=1e-5)
    assert float(drawn["steps"].curves[0].points[0]) == pytest.approx(27 / 361, rel=1e-5)
    ratios = drawn["ratio"].curves
    assert [curve.column for curve in ratios][:2] == ["L=19", "L=20"]
    assert {float(curve.points[0]) for curve in ratios} == {1.0}


def test_a_recurrence_that_cannot_be_iterated_has_no_figures_and_says_why(tmp_path):
    implicit = STUDY.partition("[[claim]]")[0].replace("<= (1 - eta)*h[t]", "<= h[t] - exp(h[t+1])")
    result = rateproof.export(study_from_text(implicit, "study.toml"), out=tmp_path)
    assert "implicit" in result.omitted["figures"]
    assert not any(name.startswith("figure") for name in result.files)
