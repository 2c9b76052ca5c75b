"""The fragments of a scalar study, a problem and a method, together in one paper."""

import re
import subprocess

import pytest

import rateproof
from benchmarks.reports import complaints

SCALAR = r"""
index = "k"
assume = ['$0 < \mu \le L_{\max}$', '$0 < \gamma \le 1/L_{\max}$', '$\sigma_f^* \ge 0$']
[notation]
'\mathbb{E}\|x^k - x^*\|^2' = "r[k]"
'\|x^0 - x^*\|^2' = "r[0]"
[recurrence]
step = '$r_{k+1} \le (1 - \gamma\mu) r_k + 2\gamma^2\sigma_f^*$'
[[claim]]
name = "rate"
title = 'Scalar, with $\gamma \le 1/L_{\max}$'
note = 'It is $\mathcal{O}(\gamma)$, for $5 or $6, and $\input{missing}$ stays text.'
statement = '$r_k \le (1 - \gamma\mu)^k r_0 + \frac{2\gamma\sigma_f^*}{\mu}$'
"""
PROBLEM = """
assume = ["0 < mu <= L/2", "T > 0"]
[problem]
component = "s*norm(w - xi)^2/2"
start = "xi"
[problem.random]
s = "mixture(1 - mu/L, uniform(0, mu/(1 - mu/L)), mu/L, uniform(0, L))"
xi = "gaussian(m, T)"
[[claim]]
name = "rate"
step = "any"
statement = "Y[t] >= N/(mu*(mu*t + 2*W))"
[[claim]]
name = "wrong"
step = "1/L"
statement = "Y[t] <= T/2"
"""
METHOD = r"""
index = "k"
assume = ["0 < mu <= L", "0 < eta <= 1/L", "norm(x0 - x_star) <= R"]
[let]
f = "function(smooth(L), strongly_convex(mu))"
x_star = "minimizer(f)"
x0 = "vector"
[recurrence]
initial = "x[0] = x0"
step = '$x^{k+1} = x^k - \eta \nabla f(x^k)$'
[[claim]]
name = "step"
statement = "norm(x[k+1] - x_star)^2 <= (1 - mu*eta)*norm(x[k] - x_star)^2"
[[claim]]
name = "rate"
statement = "norm(x[k] - x_star)^2 <= (1 - mu*eta)^k*norm(x0 - x_star)^2"
"""
# Two of them have one file name, and all have a claim `rate`.
STUDIES = {"a/study": SCALAR, "b/sgd": PROBLEM, "c/study": METHOD}
STYLES = {
    "jmlr": (r"\documentclass{jmlr}", 345),
    "llncs": (r"\documentclass{llncs}", 345),
    "twocolumn": (r"\documentclass[twocolumn]{article}", 229),
}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("paper")
    for name, text in STUDIES.items():
        (root / name).parent.mkdir()
        (root / f"{name}.toml").write_text(text)
    return root


def exported(root, width):
    """The parts of all studies. Only the first call searches."""
    parts = []
    for name in STUDIES:
        out = (root / name).parent
        result = rateproof.export(
            f"{root / name}.toml", out=out, width=width, steps=10, timeout=300
        )
        assert result.verdicts["rate"] == "proved"
        parts += [f"{out.name}/{file}" for file in result.files if file.endswith(".tex")]
    return [part for part in parts if not part.endswith("report.tex")]


def compiled(root, style, parts, words=""):
    early = [part for part in parts if part.endswith(("preamble.tex", "macros.tex"))]
    late = [part for part in parts if part not in early]
    head, body = ("".join(f"\\input{{{part}}}\n\n" for part in group) for group in (early, late))
    (root / "paper.aux").unlink(missing_ok=True)
    (root / "paper.tex").write_text(
        rf"{style}{head}\begin{{document}}{body}{words}\end{{document}}"
    )
    assert complaints(root, "paper.tex") == []
    return " ".join(
        subprocess.check_output(["pdftotext", "-raw", root / "paper.pdf", "-"], text=True).split()
    )


@pytest.mark.parametrize("name", STYLES)
def test_all_fragments_share_a_paper(name, root, publishers):
    style, width = STYLES[name]
    words = r"Old:\ref{rateproof:rate}, new:\ref{rateproof:sgd:rate}. $\rpSgdYZero \rpYZero$"
    text = compiled(root, style, exported(root, width), words)
    assert "Old:1, new:2." in text
    assert text.count("We minimise") == 1
    assert re.search(r"Theorem 4.*Proof.*Theorem 3", text)


def test_a_theorem_about_a_problem_stands_alone_and_speaks_of_sgd(root, publishers):
    exported(root, 345)
    parts = ["b/preamble.tex", "b/table-verdicts.tex", "b/claim-wrong.tex"]
    assert "We minimise" in compiled(root, STYLES["llncs"][0], parts)
    fragment = (root / "b/claim-rate.tex").read_text()
    theorem = fragment.partition(r"\begin{theorem}")[2].partition(r"\end{theorem}")[0]
    assert theorem.startswith(r"\label")
    assert r"Y_t = \mathbb{E}[\lVert w_t - w_* \rVert^2]" in theorem
    assert "Y_{t+1}" not in theorem
    assert not re.search("real sequence|mixture|uniform|gaussian", fragment)


def test_the_papers_notation_comes_back(root):
    exported(root, 345)
    scalar, method = ((root / name / "claim-rate.tex").read_text() for name in "ac")
    assert r"\begin{theorem}[{Scalar, with $\gamma \le 1/L_{\max}$}]" in scalar
    assert r"\mathbb{E}\|x^{k+1} - x^*\|^2" in scalar
    assert r"\|x^0 - x^*\|^2 + \frac{2 \gamma \sigma_f^*}{\mu}" in scalar
    assert r"x^{k+1} = x^k - \eta \nabla f(x^k)" in method
    assert "Start from any $x^0$" in method
