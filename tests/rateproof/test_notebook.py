import matplotlib.figure
import pytest
import sympy

import rateproof
from proofs.errors import InputError
from proofs.study.files import study_from_text

STUDY = """
title = "Halving <b>$5</b>"
assume = ["c > 0"]
[recurrence]
initial = ["a[0] == c"]
step = ["a[t+1] == a[t]/2"]
[latex.symbols]
c = '\\kappa'
[[claim]]
name = "rate"
statement = "abs(a[t]) <= c/(t + 1)"
[[claim]]
name = "wrong"
statement = "a[t] <= c/(t + 2)"
"""


@pytest.fixture(scope="module")
def report():
    return rateproof.check(study_from_text(STUDY, "study"), timeout=300, evidence=False)


def axes():
    return matplotlib.figure.Figure().subplots()


def test_a_verdict_shows_its_theorem_and_proof_or_its_counterexample(report):
    proved, refuted = (verdict._repr_markdown_() for verdict in report)
    assert proved.startswith("**Theorem**")
    assert r"$$\lvert a_t \rvert \le \frac{\kappa}{t + 1}.$$" in proved
    assert "the induction hypothesis" in proved
    assert "*Counterexample.*" in refuted
    assert r"\emph" not in proved + refuted
    assert r"\text{refuted:}" in report["wrong"]._repr_latex_()


def test_a_report_is_a_table_whose_title_stays_text(report):
    title, _, *rows = report._repr_markdown_().splitlines()
    assert "<b>" not in title
    assert "$" not in title
    assert rows[-1] == r"| wrong | refuted | $a_t \le \frac{\kappa}{t + 2}$ |"


def test_a_verdict_gives_its_claim_to_sympy(report):
    c, t = sympy.symbols("c t")
    assert report["wrong"].sympy == (sympy.IndexedBase("a")[t] <= c / (t + 2))


def test_a_plot_has_the_sequence_and_the_bound(report):
    sequence, bound = report["wrong"].plot(values={"c": 8}, steps=10, ax=axes()).lines
    assert list(sequence.get_ydata()[:4]) == [8, 4, 2, 1]
    assert list(bound.get_xydata()[0]) == [1, 4]
    assert bound.get_label() == "wrong (refuted)"


def test_a_plot_can_be_drawn_and_an_unknown_kind_is_refused(report, tmp_path):
    report.plot(steps=10, ax=axes()).figure.savefig(tmp_path / "a.svg")
    assert "rate" in (tmp_path / "a.svg").read_text(encoding="utf-8")
    with pytest.raises(InputError, match="bounds, ratio"):
        report.plot("pie", steps=10)


def test_a_derivation_renders_and_plots():
    derived = rateproof.derive()
    assert r"\frac{\mu L^2 T}{3 (L - \mu)}" in derived._repr_markdown_()
    assert r"W = \frac{L^2}{6 (L - \mu)}" in derived._repr_latex_()
    assert derived.formulas["Y0"]._repr_latex_() == "$T$"
    [steps] = derived.plot("steps", values={"mu": 1, "L": 19}, steps=10, ax=axes()).lines
    assert steps.get_ydata()[0] == pytest.approx(27 / 361, rel=1e-5)
