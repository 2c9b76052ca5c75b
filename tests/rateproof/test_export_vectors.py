"""A study with [let], from the file to a compiled report."""

import re
import shutil
import subprocess

import pytest

import rateproof
from benchmarks.reports import complaints

STUDY = """
assume = ["0 < mu <= L", "0 < eta <= 1/L", "sigma >= 0"]

[let]
f = "function(smooth(L), strongly_convex(mu))"
x_star = "minimizer(f)"
x0 = "vector"

[define]
r = "mean(norm(x[t] - x_star)^2)"

[recurrence]
initial = ["x[0] = x0"]
step = ["g[t] ~ unbiased(grad(f, x[t]), sigma^2)", "x[t+1] = x[t] - eta*g[t]"]

[latex.symbols]
x_star = 'x_\\circ'

[[claim]]
name = "step"
statement = "r[t+1] <= (1 - mu*eta)*r[t] + eta^2*sigma^2"

[[claim]]
name = "rate"
statement = "r[t] <= (1 - mu*eta)^t*norm(x0 - x_star)^2 + eta*sigma^2/mu"

[[claim]]
name = "wrong"
statement = "r[t] <= (1 - mu*eta)^t*norm(x0 - x_star)^2"
"""


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    path = tmp_path_factory.mktemp("vectors") / "sgd.toml"
    path.write_text(STUDY, encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def exported(study):
    return rateproof.export(study, out=study.parent / "out")


def fragment(study, name):
    return (study.parent / "out" / f"{name}.tex").read_text(encoding="utf-8")


def test_there_is_a_fragment_for_each_claim_and_no_figure_for_a_theorem(exported):
    assert exported.verdicts == {"step": "proved", "rate": "proved", "wrong": "refuted"}
    assert {"claim-step.tex", "claim-rate.tex", "claim-wrong.tex"} <= set(exported.files)
    assert not {"figure-step.tex", "figure-rate.tex", "figure-bounds.tex"} & set(exported.files)


def test_the_rate_cites_the_step_in_the_studys_own_notation(study, exported):
    rate = fragment(study, "claim-rate")
    (cited,) = set(re.findall(r"Theorem~\\ref\{(.*?)\}", rate.partition(r"\end{theorem}")[2]))
    assert rf"\label{{{cited}}}" in fragment(study, "claim-step")
    assert "convexity" not in rate
    assert r"r_t = \mathbb{E}[\lVert x_t - x_\circ \rVert^2]" in rate
    assert "Write" not in rate
    assert r"\rpClaimStep}{r_{t+1} \le (1 - \mu \eta) r_t" in fragment(study, "macros")


def test_a_false_claim_gets_its_function_and_its_noise(study, exported):
    wrong = fragment(study, "claim-wrong")
    for words in ("In dimension $1$", "f(x) = ", "Let $g_t$ be", "so the claim fails"):
        assert words in wrong


def test_a_second_export_finds_nothing_stale(study, exported):
    assert not rateproof.export(study, out=study.parent / "out", check=True).to_json()["stale"]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs TeX")
def test_the_report_compiles_with_its_references(study, exported):
    assert complaints(study.parent / "out") == []


@pytest.mark.parametrize(
    ("claims", "in_full"), [(["step", "rate", "wrong"], 1), (["wrong", "step", "rate"], 2)]
)
def test_the_first_theorem_in_a_paper_states_the_setting(
    study, exported, publishers, tmp_path, claims, in_full
):
    body = "".join(fragment(study, f"claim-{name}") for name in claims)
    head = r"\documentclass{article}\usepackage{amsmath,amssymb,amsthm}\begin{document}"
    (tmp_path / "paper.tex").write_text(head + body + r"\end{document}", encoding="utf-8")
    assert complaints(tmp_path, "paper.tex") == []
    text = subprocess.check_output(["pdftotext", tmp_path / "paper.pdf", "-"], text=True)
    assert text.count("with a minimizer") == in_full
    assert text.count("Assume the setting of Theorem 1.") == 3 - in_full


def test_a_notebook_shows_a_proof_that_stands_alone(study):
    cell = rateproof.check(study, "rate", evidence=False)["rate"]._repr_markdown_()
    assert r"\tag*{(1)}" in cell
    assert "by (1) and the induction hypothesis" in cell
    assert r"\eqref" not in cell
