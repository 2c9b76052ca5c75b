"""Exported fragments inside papers that have theorem and proof environments of their own."""

import shutil
import subprocess

import pytest

import rateproof
from benchmarks.reports import complaints

STUDY = """
assume = ["C > 0"]
[recurrence]
initial = ["h[0] == C"]
step = ["h[t+1] <= (1 - 2/(t+2))*h[t] + 2*C/(t+2)^2"]
[[claim]]
name = "rate"
statement = "h[t] <= 2*C/(t + 2)"
[[claim]]
name = "step"
statement = "h[t+1] <= t*h[t]/(t+2) + 2*C/(t+2)^2"
"""
OURS, AMSTHM = r"\input{preamble}", r"\usepackage{amsthm}"
ARTICLE = r"\documentclass{article}"
# Debian has neither jmlr2e.sty nor siamart.cls. These define the environments in the same ways.
LIKE_JMLR2E = r"""\newcommand{\BlackBox}{\rule{1.5ex}{1.5ex}}\newtheorem{theorem}{Theorem}
\newenvironment{proof}{\par\noindent{\bf Own proof\ }}{\hfill\BlackBox\\[2mm]}"""
LIKE_SIAM = r"""\usepackage{amsmath}\usepackage[amsmath,thmmarks]{ntheorem}
\newtheorem{theorem}{Theorem}[section]\theoremstyle{nonumberplain}\newtheorem{proof}{Own proof}"""
RENEWED = r"\renewenvironment{proof}{\par Own proof }{\par}"
PAPERS = {
    "plain": ARTICLE + OURS,
    "amsthm before": ARTICLE + AMSTHM + OURS,
    "amsthm after": ARTICLE + OURS + AMSTHM + r"\theoremstyle{plain}\newtheorem{theorem}{Theorem}",
    "amsthm renewed": ARTICLE + OURS + AMSTHM + RENEWED,
    "jmlr2e before": ARTICLE + LIKE_JMLR2E + OURS,
    "jmlr2e after": ARTICLE + OURS + LIKE_JMLR2E,
    "jmlr2e without our preamble": ARTICLE + r"\usepackage{amsmath,amssymb}" + LIKE_JMLR2E,
    "siam": ARTICLE + LIKE_SIAM + OURS,
    "jmlr": r"\documentclass{jmlr}" + OURS,
    "pmlr": r"\documentclass[pmlr]{jmlr}" + OURS,
    "llncs": r"\documentclass{llncs}" + OURS,
    "IEEEtran": r"\documentclass[onecolumn]{IEEEtran}" + OURS,
    "amsart": r"\documentclass{amsart}" + OURS,
}


@pytest.fixture(scope="module")
def generated(tmp_path_factory):
    root = tmp_path_factory.mktemp("styles")
    (root / "study.toml").write_text(STUDY, encoding="utf-8")
    rateproof.export(root / "study.toml", out=root / "generated", steps=10, timeout=300)
    assert r"\qedhere" + "\n" in (root / "generated/claim-step.tex").read_text()
    return root / "generated"


@pytest.mark.parametrize("paper", PAPERS)
def test_fragments_use_the_environments_of_the_paper(paper, generated, publishers, tmp_path):
    shutil.copytree(generated, tmp_path, dirs_exist_ok=True)
    body = r"\begin{document}\input{claim-rate}\input{claim-step}\end{document}"
    (tmp_path / "paper.tex").write_text(PAPERS[paper] + body)
    assert complaints(tmp_path, "paper.tex") == []
    text = subprocess.check_output(["pdftotext", tmp_path / "paper.pdf", "-"], text=True)
    assert text.count("Own proof" if "Own proof" in PAPERS[paper] else "Proof") == 2
    assert text.count("Theorem") == 2
