"""Studies that use a paper's macros, displays and notation."""

import re
import tomllib
from pathlib import Path

import pytest

import rateproof
from proofs.errors import InputError
from proofs.formula.text import text
from proofs.formula.tree import expand
from proofs.study.files import read_study, study_from_text
from proofs.study.model import places
from proofs.study.spelling import Spelling

PAPERS = tomllib.loads((Path(__file__).parents[1] / "data/papers.toml").read_text("utf-8"))["paper"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "paper").mkdir()
    monkeypatch.chdir(tmp_path / "paper")


def content(study):
    found = ((key, [text(expand(n), study.index) for n in nodes]) for key, nodes in places(study))
    return {key: own for key, own in found if own}, study.recurrence and study.recurrence.start


def save(source, name="main.tex"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(source if isinstance(source, bytes) else source.encode())


def claiming(statement, **keys):
    return rateproof.study(claim={"name": "c", "statement": statement}, **keys)


def said(study):
    return "; ".join(text(rel, study.index) for rel in study.claims[0].statement)


def cited(source, statement=r"\eqref{x}", **keys):
    save(source)
    return claiming(statement, paper="main.tex", **keys)


def equation(body):
    return rf"\begin{{equation}}\label{{x}} {body} \end{{equation}}"


def align(*rows):
    return "\\begin{align}\n" + " \\\\\n".join(rows) + "\n\\end{align}"


@pytest.mark.parametrize("case", PAPERS, ids=lambda case: case["name"])
def test_a_paper_reads_as_the_study_typed_by_hand(case):
    save(case["tex"])
    study = study_from_text(f'paper = "main.tex"\n{case["study"]}')
    assert content(study) == content(study_from_text(case["plain"]))
    assert not study.doubts


A = equation(r"\a \le 1")


@pytest.mark.parametrize(
    ("source", "meant"),
    [
        (r"\newcommand*\a{b}" + A, "b"),
        (r"\newcommand{\a}{b}\providecommand{\a}{c}" + A, "b"),
        (r"\newcommand{\a}{b}\renewcommand{\a}{c}" + A + r"\renewcommand{\a}{d}", "c"),
        (r"\newcommand{\b}[2][p]{#1 + #2}\def\a{\b{q} + \b[r]s}" + A, "p + q + r + s"),
        (r"\def\b#1/#2;{\frac{#1}{#2}}\def\a{\b p+q/r;}" + A, "(p + q)/r"),
        (r"\def\b{p}\let\a\b\def\b{q}" + A, "p"),
        (r"\let\a\mu\let\mu\nu" + A, "mu"),
        (r"\def\b{p+q}\def\a{\frac\b r}" + A, "(p + q)/r"),
        (r"\def\b{p+q}\def\a{2\b}" + A, "2*p + q"),
        (r"\DeclareMathOperator{\a}{gap}" + A, "gap"),
        (
            r"\DeclarePairedDelimiter\c\lceil\rceil\def\a{\c*{p}+\c[\Big]{q}}" + A,
            "ceil(p) + ceil(q)",
        ),
        (r"\def\a{b}{\def\a{c}}\begin{proof}\def\a{d}\end{proof}" + A, "b"),
        (r"\def\a{b}\begin{proof}\gdef\a{d}\end{proof}" + A, "d"),
        ("\\def\\a{b}% \\def\\a{c}\n 5\\% \\verb|\\def\\a{d}|" + A, "b"),
        (r"\def\a{b}\begin{verbatim}" + A + r"\end{verbatim}" + A, "b"),
        (r"\iffalse\ifx ab\fi\def\a{c}\else\def\a{b}\fi $p \iff q$" + A, "b"),
        (r"\newif\iflong\longtrue\iflong\def\a{b}\else\def\a{c}\fi" + A, "b"),
        (r"\def\a{b}\newcommand{\hide}[1]{}\hide{" + A + "}" + A, "b"),
        (r"\def\a{b}\def\loop{\loop}\loop" + A + r"\end{document}" + A, "b"),
        (
            r"\newenvironment{e}{\begin{equation}}{\end{equation}}\begin{e}b\le1\label{x}\end{e}",
            "b",
        ),
        (r"\def\a{b}" + A + r"\input{not/yet/claim-rate}", "b"),
        (equation(r"\textcolor{red}{b} + \overbrace{c}^{>0} \le 1"), "b + c"),
        (b"\xef\xbb\xbf% caf\xe9\r\nna\xefve\\def\\a{b}\r\n" + A.encode(), "b"),
    ],
)
def test_macros(source, meant):
    assert said(cited(source)) == f"{meant} <= 1"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (r"\def\a{\a}" + A, "calls itself"),
        (r"\def\a{\b\b}\def\b{\a\a}" + A, "calls itself"),
        (r"\def\b#1{\b{#1#1}}\def\a{\b x}" + A, "limit of 50,000"),
        (r"\def\b{\def\c{}\b}\b" + A, "calls itself"),
        (r"\input{main}", "main.tex:1: main.tex is read again from within itself"),
        (r"\input{../secret}", "outside the paper's folder"),
        (r"\input{absent}", "there is no file absent"),
        (r"\ifx\p\q\def\a{b}\else\def\a{c}\fi" + A, "only running the paper"),
        (r"\ifdraft\def\a{b}\else\def\a{c}\fi" + A, "only running the paper"),
        (r"\def\a{b}\AtBeginDocument{\def\a{c}}" + A, "only running the paper"),
        ("\n" + A + "\n" + A, "more than once, at main.tex:2 and main.tex:3"),
        (A.replace("{x}", "{y}"), "main.tex has no label x"),
        (r"\section{A}\label{x}", "labels no display"),
        (
            "\n\n" + align(r"a &\le b \nonumber", r"&+ \foo \label{x}"),
            r"main.tex:5: unknown command \foo",
        ),
        (align(r"a &\le b \label{x}", r"&\le c \quad \forall t \ge 1"), "condition at the end"),
        (align(r"a \le b", r"-c \le d \label{x}"), "a statement of its own"),
        (equation(r"a - \underbrace{b + c}_{d} \le 1"), "may be meant to group"),
        (equation(r"\underbrace{b + c}_{d} \cdot a \le 1"), "may be meant to group"),
        (equation(r"2\boxed{b + c} \le 1"), "may be meant to group"),
        (r"\def\q#1#2{{#1}/{#2}}" + equation(r"\q{a}{b + c} \le 1"), "round this sum"),
        (equation(r"{a + b}/c \le 1"), "round this sum"),
        (A.encode("utf-16"), "not LaTeX source in UTF-8"),
        (r"\begin{equation}\label{x} a \le b", "never closed"),
    ],
)
def test_refusals(source, message):
    with pytest.raises(InputError, match=re.escape(message)):
        cited(source)


def test_files_beneath_the_folder_are_read_and_no_others():
    save(r"\newcommand{\a}{b}", "defs.sty")
    save("\n" + A, "parts/one.tex")
    assert said(cited(r"\usepackage{amsmath, defs}\include{parts/one}")) == "b <= 1"
    with pytest.raises(InputError, match=r"parts/one\.tex:2: unknown command"):
        cited(r"\input parts/one.tex")
    save(A, "../secret.tex")
    Path("link.tex").symlink_to("../secret.tex")
    with pytest.raises(InputError, match="outside the paper's folder"):
        cited(r"\input{link}")


def test_a_macro_that_changes_is_refused_outside_the_displays():
    source = r"\def\a{b}\begin{document}" + A + r"\def\a{c}"
    assert said(cited(source)) == "b <= 1"
    with pytest.raises(InputError, match="its meaning changes"):
        cited(source, r"$\a \le 1$")


def test_an_edit_to_the_paper_changes_the_verdict():
    save(
        'paper = "../main.tex"\nassume = "a > 0"\nclaim = {name = "c", statement = \'\\ref{x}\'}',
        "s/s.toml",
    )
    verdicts = []
    for bound in ("2a", "3a"):
        save(equation(rf"a^2 + 1 \ge {bound}"))
        verdicts.append(rateproof.check(read_study("s/s.toml"))["c"].verdict)
    assert verdicts == ["proved", "refuted"]


@pytest.mark.parametrize(
    ("rows", "whole", "ends"),
    [
        ((r"a &\le b \nonumber", r"&< c \label{x}"), "a <= b; b < c", "a < c"),
        ((r"a &= b \label{y}", r"&\le c \label{x}", r"&\le d"), "a == b; b <= c", "a <= c"),
        ((r"a &\le b \label{x}", r"&\le c \notag"), "a <= b; b <= c", "a <= b"),
        ((r"a &\le b, \nonumber", r"c &\le d \label{x}"), "a <= b; c <= d", "c <= d"),
        ((r"a &\le b", r"c &\le d \label{x}", r"&+ p \nonumber", r"p &\le q"), "c <= d + p", None),
        ((r"a &\le b + \nonumber", r"&+ c \label{x}"), "a <= b + c", None),
        ((r"a &\le b", r"-c &\le d \label{x}"), "-c <= d", None),
        ((r"a &\le b \notag", r"&- c \le d \label{x}"), "a <= b - c; b - c <= d", None),
        ((r"& a \nonumber", r"&\le b \label{x}"), "a <= b", None),
    ],
)
def test_what_a_labelled_row_means(rows, whole, ends):
    study = cited(align(*rows))
    assert said(study) == whole
    assert [said(doubt.other) for doubt in study.doubts] == ([ends] if ends else [])
    assert said(cited(align(*rows), r"\eqref[ends]{x}")) == (ends or whole)
    assert not cited(align(*rows), r"\eqref[all]{x}").doubts


NOTATION = {
    r"\mathbb{E}\|x_t - x^*\|^2": "r[t]",
    r"\|y_{t+1} - y_t\|": "d[t]",
    r"f(x^t) - f^*": "h[t]",
    r"\Delta u_t": "u[t]",
    r"\delta_t": "v[t]",
    r"L_{\max}": "M",
}


def named(formula, notation=NOTATION):
    recurrence = {"always": [f"{name}[t] >= 0" for name in "rdhuv"]}
    assume = ["integer(T)", "T >= 1", "gamma > 0"]
    return claiming(f"${formula} \\le 1$", notation=notation, recurrence=recurrence, assume=assume)


@pytest.mark.parametrize(
    ("formula", "meant"),
    [
        (r"\mathbb E\left[\left\lVert x^{t+1}-x^\star\right\rVert_2^{2}\right]", "r[t+1]"),
        (r"\mathbb{E}\bigl(\Vert {x}^{(t)} - {x^{\ast}} \Vert^2\bigr)", "r[t]"),
        (r"E[||x_0 - x^*||^2] + \mathbf{E}{\|x_{T} - x^*\|}^2", "r[0] + r[T]"),
        (r"\sum_{s=0}^{t} \mathbb{E}\|x_s - x^*\|^2", "sum(r[s], s, 0, t)"),
        (r"\|y_{T} - y_{T-1}\|^2 + \|y_1 - y_0\|", "d[T-1]^2 + d[0]"),
        (r"\gamma(f(x_t) - f^*) - \frac{f(x^0) - f^\star}{2}", "gamma*h[t] - h[0]/2"),
        (r"\mathbb{E}\|x_t - x^*\|^2 (1 - \gamma)", "r[t]*(1 - gamma)"),
        (r"1 + f(x^{t+1}) - f^* - 2", "1 + h[t+1] - 2"),
        (r"\min_{0 \le s \le t} f(x^s) - f^*", "min_over(h[s], s, 0, t)"),
        (r"2\Delta u_{t+1} + \delta_t^2 + \delta^{t+1}", "2*u[t+1] + v[t]^2 + v[t+1]"),
        (r"\gamma L_\max^2 + 2^{L_{\max}} + L + \hat L_{\max}", "gamma*M^2 + 2^M + L + L_hat_max"),
        (r"\delta^{-1} + \delta^{1/2} + \delta^{(2)}", "delta^(-1) + delta^(1/2) + v[2]"),
        (r"\delta + \delta^t + \delta^2", "delta + delta^t + delta^2"),
    ],
)
def test_notation_matches(formula, meant):
    assert said(named(formula)).replace(" ", "") == f"{meant}<=1".replace(" ", "")


@pytest.mark.parametrize(
    "formula",
    [
        r"\|x_t - x^*\|^2",
        r"\mathbb{E}\|x_t - x^*\|",
        r"\mathbb{E}\|x^2 - x^*\|^2",
        r"\mathbb{E}[\|x_t - x^*\|]^2",
        r"\mathbb{E}_t\|x_t - x^*\|^2",
        r"\mathbb{E}\|x_t - x^*\|^2 \|y_{t+1} - y_t\|",
        r"\mathbb{E}\|y_{t+1} - y_t\|",
        r"\|y_{t+2} - y_t\|",
        r"1 - f(x^t) - f^*",
        r"2 f(x^t) - f^*",
        r"f(x^t) - f^* \gamma",
        r"f(x^t) - f^*/2",
        r"\sum_{s=0}^t f(x^s) - f^*",
        r"\mathbb{E} f(x^t) - f^*",
        r"\nabla f(x^t) - f^*",
        r"f(\bar x^t) - f^*",
    ],
)
def test_notation_matches_no_part_of_something_else(formula):
    with pytest.raises(InputError, match=r"under \[notation\]"):
        named(formula)


def test_a_range_may_be_part_of_a_named_expression():
    notation = {r"\min_{0 \le s \le t} \|g_s\|": "r[t]", r"\sum_{t=1}^T \|g_t\|": "S"}
    formula = r"\min_{0 \le s \le T} \|g_s\| + \sum_{t=1}^{T} \|g_t\|"
    assert said(named(formula, notation)) == "r[T] + S <= 1"


def test_the_longest_match_wins_and_a_conflict_is_refused():
    notation = {"a_t": "r[t]", "a_t + b_t": "h[t]", r"\|z_t\|": "d[t]", r"\|z_t\|^2": "u[t]"}
    assert said(named(r"a_t + b_t + a_0 + \|z_t\|^2", notation)) == "h[t] + r[0] + u[t] <= 1"
    for other, formula in (({"b_t + c": "v[t]"}, "a_t + b_t + c"), ({"a_0": "D"}, "a_0")):
        with pytest.raises(InputError, match="both match here"):
            named(formula, notation | other)


@pytest.mark.parametrize(
    ("step", "meant"),
    [
        (r"\mathbb{E}[a_{t+1}] \le q \mathbb{E}[a_t]", "r[t+1] <= q*r[t]"),
        (r"f(x^{t+1}) - f^* \le q (f(x^t) - f^*) - \|\nabla f(x^t)\|^2", "r[t+1] <= q*r[t] - h[t]"),
        (
            r"\mathbb{E}\|x'_{t+1}\|^2 \le q \mathbb{E}\|x'_t\|^2 + \|x'_0\|^2",
            "r[t+1] <= q*r[t] + r[0]",
        ),
    ],
)
def test_the_lines_that_the_message_prints_mend_the_study(step, meant):
    keys = {"assume": "q > 0", "recurrence": {"step": f"${step}$"}}
    with pytest.raises(InputError) as refusal:
        rateproof.study(**keys)
    lines = tomllib.loads(refusal.value.message.partition("\n")[2])
    assert text(rateproof.study(notation=lines, **keys).recurrence.step[0]) == meant


def test_the_study_records_how_the_paper_writes():
    source = r"\def\Lmax{L_{\max}}\def\s{\sigma_f^*}" + equation(
        r"\mathbb{E}\|x^{t+1} - x^t\|^2 \le \Lmax^2 \s (f(x^t) - f^*) + \varepsilon"
    )
    notation = {r"\mathbb{E}\|x^t - x^{t-1}\|^2": "d[t-1]", "f(x^t) - f^*": "h[t]", r"\Lmax": "M"}
    study = cited(
        source, notation=notation, assume=r"$\s > 0$", recurrence={"always": "d[t] >= h[t]"}
    )
    assert study.symbols == {
        "M": r"L_{\max}",
        "sigma_star_f": r"\sigma_f^*",
        "epsilon": r"\varepsilon",
    }
    assert study.notation == {
        "d": Spelling(r"\mathbb{E}\|x^{#1} - x^{#0}\|^2", "product"),
        "h": Spelling("f(x^{#0}) - f^*", "sum"),
    }
    assert study.notation["d"].at(lambda n: str(4 + n)) == r"\mathbb{E}\|x^{5} - x^{4}\|^2"
    assert study.indices_above


def method(step, statement="norm(x[T]) >= 0"):
    let = {"h": "function(convex)", "A": "operator(monotone)", "C": "convex_set()", "g": "vector"}
    recurrence = {"initial": "x[0] = g", "step": step}
    return claiming(
        statement, assume=["eta > 0", "integer(T)", "T >= 1"], let=let, recurrence=recurrence
    )


@pytest.mark.parametrize(
    ("latex", "plain"),
    [
        (r"(I + \eta A)^{-1}(x_t - g)", "resolvent(A, eta, x[t] - g)"),
        (r"(I + \eta \partial h)^{-1} x_t", "prox(h, eta, x[t])"),
        (r"\arg\min_x \eta h(x) + \frac12 \|x - x_t\|^2", "prox(h, eta, x[t])"),
        (r"\arg\min_u \{h(u) + \eta\|x_t - u\|^2\}", "prox(h, 1/(2*eta), x[t])"),
        (r"\underset{u \in C}{\arg\min} \|u - (x_t - g)\|", "project(C, x[t] - g)"),
        (
            r"\operatorname*{argmin}_{u \in C} \langle g, u - x_t\rangle "
            r"+ \frac{\|u - x_t\|^2}{2\eta}",
            "project(C, x[t] - eta*g)",
        ),
        (r"x_t - g, \quad t = 0, \dots, T-1", "x[t] - g"),
    ],
)
def test_other_ways_to_write_a_step(latex, plain):
    assert content(method(f"$x_{{t+1}} = {latex}$")) == content(method(f"x[t+1] = {plain}"))


@pytest.mark.parametrize(
    "objective", [r"h(u) - \|u - x_t\|^2", r"h(2u) + \|u\|^2", r"h(u) + \|u\|"]
)
def test_any_other_arg_min_is_refused(objective):
    with pytest.raises(InputError, match="an arg min is read only"):
        method(rf"$x_{{t+1}} = \arg\min_u {objective}$")


def test_a_claim_beside_a_method_that_stops_says_how_far_it_goes():
    step = "x[t+1] = x[t] - g for t = 0, ..., T-1"
    assert method(step, "norm(x[t]) >= 0 for t <= T").claims
    with pytest.raises(InputError, match="bound t in `when`"):
        method(step, "norm(x[t]) >= 0")


def test_a_logarithm_to_any_base():
    study = claiming(r"$\log_b a + \log_{1/q}(a + 1) \le 1$")
    assert said(study) == "log(a)/log(b) + log(a + 1)/log(1/q) <= 1"


def test_a_delta_before_a_term_is_asked_about_even_if_it_is_assumed():
    def study(product):
        return claiming(
            f"${product} \\ge 0$", assume="Delta > 0", recurrence={"always": "x[t] >= 0"}
        )

    with pytest.raises(InputError, match="one quantity"):
        rateproof.check(study(r"\Delta x_t"))
    assert not study(r"\Delta \cdot x_t").doubts


def test_a_markdown_fence_is_named():
    with pytest.raises(InputError, match="fence of a Markdown code block"):
        study_from_text('```toml\nassume = "a > 0"\n```\n')


SHRINKING = {"start": 0, "initial": "r[0] == 2", "step": "r[t+1] == r[t]/2"}


@pytest.mark.parametrize(
    "rows",
    [
        (r"r_t &\le 1, \label{x}", r"r_{t+1} &\le 1, \quad \forall t \ge 1"),
        (r"r_t &\le 1, \label{x}", r"r_{t+1} &\le 1, \qquad t \ge 1."),
        (r"\forall t \ge 1: \quad r_{t+1} &\le 1,", r"r_t &\le 1 \label{x}"),
    ],
)
def test_a_range_on_another_row_cannot_refute(rows):
    study = cited(align(*rows), recurrence=SHRINKING)
    with pytest.raises(InputError, match=r"(?s)whole display.*refuted under one reading"):
        rateproof.check(study)
    assert not cited(align(*rows), r"\eqref{x} for $t \ge 1$", recurrence=SHRINKING).doubts


def test_a_range_of_all_indices_or_a_row_with_its_own_leaves_no_doubt():
    for first, last in (("", r"\forall t \ge 0"), (r"\quad t \ge 2", r"\forall t \ge 1")):
        rows = rf"r_t &\le 1 {first} \label{{x}}", rf"r_{{t+1}} &\le 1 \quad {last}"
        assert not cited(align(*rows), recurrence=SHRINKING).doubts


def test_a_name_is_not_taken_for_the_papers_own_letter():
    source, gap = equation(r"f(x_t) - f^* \le r_t"), {"f(x_t) - f^*": "r[t]"}
    with pytest.raises(InputError, match="the paper's own r_"):
        cited(source, notation=gap, recurrence=SHRINKING)
    same = cited(source, notation={**gap, "r_t": "r[t]"}, recurrence=SHRINKING)
    assert (said(same), same.doubts) == ("r[t] <= r[t]", ())


def test_a_parameters_name_in_the_paper_has_a_second_reading():
    source, named = equation(r"L_{\max} \le L"), {r"L_{\max}": "L"}
    with pytest.raises(InputError, match="refuted under the other"):
        rateproof.check(cited(source, notation=named, assume="L > 0"))
    assert not cited(source, notation={**named, "L": "L"}, assume="L > 0").doubts
