"""Statements as an author would write them: notation, notes, laws, and no needless hypothesis."""

import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rateproof
from proofs.claims.conjectures import pose
from proofs.formula.text import text
from proofs.language import parse_formula
from proofs.latex.hypotheses import without_needless
from proofs.latex.laws import laws
from proofs.latex.notation import printer_for
from proofs.latex.notes import note
from proofs.latex.page import Page
from proofs.latex.printer import Printer
from proofs.latex.problem import problem_text
from proofs.study.spelling import Spelling

SPELLINGS = {
    "h": Spelling("f(x^{#0}) - f^*", "sum"),
    "d": Spelling(r"\mathbb{E}\|x^{#1} - x^{#0}\|^2", "product"),
    "D": Spelling(r"\|x^0\|^2", "power"),
}


@pytest.mark.parametrize(
    ("formula", "printed"),
    [
        ("h[t] + 1", "(f(x^t) - f^*) + 1"),
        ("1 - h[t+1]", "1 - (f(x^{t+1}) - f^*)"),
        ("2*h[0]^2", "2 (f(x^0) - f^*)^2"),
        ("h[t]/2", r"\frac{f(x^t) - f^*}{2}"),
        ("2*d[t]", r"2 \mathbb{E}\|x^{t+1} - x^t\|^2"),
        ("d[9]*c", r"(\mathbb{E}\|x^{10} - x^9\|^2) c"),
        ("d[t]^2", r"(\mathbb{E}\|x^{t+1} - x^t\|^2)^2"),
        ("d[K - 1]", r"\mathbb{E}\|x^K - x^{K-1}\|^2"),
        ("D^2*D", r"(\|x^0\|^2)^2 \|x^0\|^2"),
    ],
)
def test_a_spelling_gets_the_brackets_that_it_needs(formula, printed):
    assert Printer(spellings=SPELLINGS)(parse_formula(formula)) == printed


@pytest.mark.parametrize(
    ("written", "printed"),
    [
        ("Only $mu <= L/2$.", r"Only $\mu \le L/2$."),
        (r"A $\mathcal{O}(1/\sqrt{T})$-rate", r"A $\mathcal{O}(1/\sqrt{T})$-rate"),
        ("$μ ≤ x^*$ and $10^6$", r"$\mu  \le  x^*$ and $10^6$"),
    ],
)
def test_marked_mathematics_is_set(written, printed):
    assert note(Page(), written) == printed


@pytest.mark.parametrize(
    "written",
    [
        *(r"$\input{x}$", r"$\def\a{}$", "$x^^5c$", "$a & b$", "$x % y$", "${x$", "$x}{$", "$#1$"),
        *(r"$\frac{a}$", r"$\left( x$", "${x}_a_b$", r"$\sqrt[$", "$5 or $6", "$$x$$", r"$\\$"),
    ],
)
def test_all_else_stays_text(written):
    assert note(Page(), written) == Page().words(written)


def test_whatever_is_set_as_mathematics_compiles(pdflatex, tmp_path):
    pieces = r"x 1 ^ _ ' { } ( [ * \left \right \frac \hat \sqrt \max \mu \, \bigl \text{a} \mathbb"
    found = set()

    @settings(max_examples=1500)
    @given(st.lists(st.sampled_from(pieces.split()), min_size=1, max_size=6))
    def collect(tokens):
        found.add(note(Page(), f"${' '.join(tokens)}$"))

    collect()
    body = "\n\n".join(mathematics := [line for line in found if line.startswith("$")])
    assert len(mathematics) > 50
    (tmp_path / "notes.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{amsmath,amssymb}}\begin{{document}}{body}"
        r"\end{document}"
    )
    run = [pdflatex, "-halt-on-error", "notes"]
    done = subprocess.run(run, cwd=tmp_path, stdin=subprocess.DEVNULL, capture_output=True)
    assert done.returncode == 0, done.stdout[-600:]


@pytest.mark.parametrize(
    ("assume", "when", "kept"),
    [
        (["0 < a <= b", "b > 0"], [], ["0 < a", "a <= b"]),
        (["0 < a <= b/2", "c > 0"], ["a < b/18"], ["0 < a", "a < b/18", "c > 0"]),
        (["a > 0", "b^2 >= 0"], [], ["a > 0"]),
        (["a >= 0", "2*a >= 0"], [], ["2*a >= 0"]),
        (["b > 0", "0 < a <= 1/b"], [], ["b > 0", "0 < a", "a <= 1/b"]),
        (["a >= 0", "sqrt(a) >= 2"], [], ["a >= 0", "sqrt(a) >= 2"]),
        (["a > 0", "b >= a - 1/10^30"], ["b > 0"], ["a > 0", "b >= a - 1/10^30", "b > 0"]),
    ],
)
def test_only_what_follows_exactly_is_left_out(assume, when, kept):
    claim = {"name": "c", "statement": "a <= a + 1", "when": when}
    study = rateproof.study(assume=assume, claim=[claim])
    needed = without_needless(printer_for(study), pose(study, study.claims[0]))
    assert [text(relation) for relation in needed.assume] == kept


@pytest.mark.parametrize(
    ("spelling", "is_kept"),
    [(r"\mathbb{E}\|x_t\|^2", False), (r"\|x_t\| - \|y_t\|", True), ("f(x_t) - f^*", True)],
)
def test_the_sign_of_a_named_norm_goes_without_saying(spelling, is_kept):
    study = rateproof.study(
        notation={spelling: "r[t]"},
        recurrence={"step": "r[t+1] <= r[t]", "always": "r[t] >= 0"},
        claim=[{"name": "c", "statement": "r[t] <= r[0]"}],
    )
    needed = without_needless(printer_for(study), pose(study, study.claims[0]))
    assert bool(needed.recurrence.always) == is_kept


@pytest.mark.parametrize(
    ("law", "printed"),
    [
        ("uniform(0, L)", r"s \sim \mathcal{U}[0, L]"),
        ("exponential(2)", r"s \sim \mathrm{Exp}(\text{mean } 2)"),
        ("density(exp(-x), 0, inf)", r"\mathrm{d}x \text{ on } [0, \infty)"),
        ("mixture(p, 1, q, mixture(u, 2, v, 3))", r"\delta_3 & \text{with probability } q v"),
        ("gaussian(m, T)", r"s \sim \mathcal{N}(m, \Sigma); \operatorname{Tr} \Sigma = T"),
    ],
)
def test_a_law_is_mathematics(law, printed):
    problem = {"component": "s*norm(w)^2", "Y0": "1", "random": {"s": law}}
    random = rateproof.study(problem=problem).problem.random
    assert printed in "; ".join(map(Page().line, laws(Page(), random)))


def test_a_method_is_stated_with_its_settings():
    study = rateproof.study(
        assume=["0 <= b < 1"],
        problem={"component": "norm(w - xi)^2/2", "Y0": "1", "random": {"xi": "gaussian(0, 1)"}},
        algorithm={"method": "nesterov", "momentum": "b", "batch": "4", "average": "t + 1"},
    )
    words = problem_text(Page(points=550), study)
    assert r"\eta_t \nabla f_t(w_t + b (w_t - w_{t-1}))" in words
    assert "the mean of $4$ fresh copies" in words
    assert r"\frac{\sum_{k=0}^{t} (k + 1) w_k}{\sum_{k=0}^{t} (k + 1)}" in words
