import re
import subprocess
from fractions import Fraction

import mpmath
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from proofs.claims.conjectures import pose
from proofs.errors import InputError
from proofs.formula.text import text
from proofs.formula.tree import If, Index, Num, Op, Sym, T, Term
from proofs.language import Vocabulary, parse_formula, parse_relations
from proofs.latex import Printer, escape, latex
from proofs.latex.lines import lines
from proofs.latex.notation import printer_for
from proofs.latex.page import MarkdownPage, Page, chains
from proofs.latex.theorem import statement
from proofs.latex.width import width
from proofs.study.files import study_from_text

NAMES = ["mu", "L", "x0", "N_poster", "gap", "L_mu", "U_hat", "w_star", "T_prime", "a_b_c", "Gamma"]
LEAVES = st.one_of(
    st.sampled_from(
        [*map(Sym, NAMES), T, Term("Y"), Term("eta", 1), Term("Y_avg"), Term("Y", 12, True)]
    ),
    st.sampled_from(["2", "-3", "1/2", "-7/3", "0.97", "1e-30", "3e12"]).map(Fraction).map(Num),
)


def compounds(inner):
    pairs = st.tuples(inner, inner)
    return st.one_of(
        st.builds(Op, st.sampled_from(["+", "+", "*", "*", "/", "/", "min", "max"]), pairs),
        st.builds(Op, st.sampled_from(["neg", "neg", "sqrt", "log", "abs"]), st.tuples(inner)),
        st.builds(
            Op, st.just("^"), st.tuples(inner, st.sampled_from([T, -T, T / 2, Num(Fraction(-2))]))
        ),
    )


FORMULAS = st.recursive(LEAVES, compounds, max_leaves=14)
MP = mpmath.mp.clone()
MP.dps = 120


def value(node):
    """At a point where every name has a value of its own."""
    match node:
        case Num(number):
            return MP.mpf(number.numerator) / number.denominator
        case Sym() | Term() | Index():
            return MP.mpf(int.from_bytes(text(node).encode()) % 1009 + 1) / 97
    a, *rest = map(value, node.args)
    operations = {
        "+": lambda: a + sum(rest),
        "*": lambda: a * MP.fprod(rest),
        "/": lambda: a / rest[0],
        "^": lambda: a ** rest[0],
        "neg": lambda: -a,
        "abs": lambda: abs(a),
        "sqrt": lambda: MP.sqrt(a),
        "log": lambda: MP.log(a),
        "min": lambda: min(a, *rest),
        "max": lambda: max(a, *rest),
    }
    if not isinstance(result := operations[node.name](), MP.mpf) or not MP.isfinite(result):
        raise ZeroDivisionError
    return result


@settings(max_examples=150)
@given(FORMULAS)
def test_a_formula_reads_back_with_the_same_value_on_one_line_or_several(formula):
    try:
        expected = value(formula)
    except ZeroDivisionError:
        assume(False)
    broken = " ".join(lines(Printer(), formula, 10))
    for printed in (latex(formula), Printer().inline(formula), broken):
        read = parse_formula(f"${printed}$", vocabulary=Vocabulary.of(formula))
        assert MP.almosteq(value(read), expected, 1e-40, 1e-70), printed


@pytest.mark.parametrize(
    ("source", "printed"),
    [
        ("mu*L^2*T/(3*(L - mu))", r"\frac{\mu L^2 T}{3 (L - \mu)}"),
        ("x - (y + 1)", "x - (y + 1)"),
        ("(-x)^2 - x^2*(-y)", "(-x)^2 - x^2 (-y)"),
        ("1/(t + L/mu)", r"\frac{1}{t + L/\mu}"),
        ("2*(1/3)", r"2 \cdot \frac{1}{3}"),
        ("Y0 + N_poster + eta[t+1]^2", r"Y_0 + N_{\mathrm{poster}} + \eta_{t+1}^2"),
        ("(1 - 1/t)^(t/2)", r"\left(1 - \frac{1}{t}\right)^{t/2}"),
        ("log(t + 1)^2", r"(\ln(t + 1))^2"),
        ("0.97 + 1e-30", r"0.97 + 10^{-30}"),
        ("ceil(abs(x))", r"\lceil \lvert x \rvert \rceil"),
    ],
)
def test_formulas_look_as_a_person_writes_them(source, printed):
    assert latex(parse_formula(source)) == printed


def test_cases_read_back_even_when_they_are_broken():
    formula = parse_formula("1/(2*L) if t <= 4*K else (a + b + c + d + g + f)*t if t < 9 else 0")
    assert isinstance(formula, If)
    assert parse_formula(f"${latex(formula)}$") == formula
    [narrow] = lines(Printer(), formula, 9)
    assert width(narrow) < width(latex(formula))


def test_a_symbol_that_is_a_formula_gets_brackets():
    symbols = {"D": "f(x_0) - f^*", "w": "w^*", "a": "a_i"}
    assert (
        latex(parse_formula("2*D*w^2*a[k]", "k"), "k", symbols)
        == "2 (f(x_0) - f^*) (w^*)^2 a_{i,k}"
    )


def test_chains_are_joined_only_in_one_direction():
    relations = (*parse_relations("0 < a <= b"), *parse_relations("b >= c"))
    assert [Page().line(chain) for chain in chains(relations)] == [r"0 < a \le b", r"b \ge c"]


def study_with(initial="a[0] <= a0", extra=""):
    return study_from_text(
        f'assume = ["a0 > 0", "c > 0"]\n[recurrence]\ninitial = ["{initial}"]\n'
        'step = ["a[t+1] <= a[t]/(1 + c)"]\n'
        f'[[claim]]\nname = "c"\nstatement = "a[t] <= a0"\n{extra}',
        "study.toml",
    )


def test_a_parameter_looks_like_a_first_term_only_if_it_is_that_term():
    def stated(study):
        return statement(Page(printer_for(study)), pose(study, study.claims[0]))

    assert r"with $a_0 \le \mathrm{a0}$" in stated(study_with())
    assert "a0" not in stated(study_with("a[0] == a0"))
    assert "a_0 = a_0" not in stated(study_with("a[0] == a0"))


@pytest.mark.parametrize(
    ("entry", "complaint"),
    [
        (r"c = '\input{secret}'", "cannot be part of a symbol"),
        ("c = '50%'", "cannot be part of a symbol"),
        ("c = 'x}'", "braces"),
        ("c = ''", "empty"),
        ("c = 'a_t'", "would look like"),
        ("cc = 'x'", "did you mean c"),
    ],
)
def test_bad_symbols_are_refused(entry, complaint):
    with pytest.raises(InputError, match=complaint):
        printer_for(study_with(extra=f"[latex.symbols]\n{entry}"))


@pytest.mark.parametrize("written", [r"\kappa", r"$\kappa$", "κ"])
def test_a_symbol_may_be_typed_in_several_ways(written):
    assert printer_for(study_with(extra=f"[latex.symbols]\nc = '{written}'"))(Sym("c")) == r"\kappa"


def test_text_stays_text():
    assert escape("50% of a_b & #1") == r"50\% of a\_b \& \#1"
    assert r"\input" not in escape(r"\input{x}")
    assert escape("é\n\nμ") == r"\'{e} \ensuremath{\mu}"
    assert escape("e\u0301") == escape("é")
    assert not re.search(r"[$*]|<script", MarkdownPage().words("$x$ *a* <script>"))


def test_tex_sets_any_text_and_no_formula_wider_than_estimated(pdflatex, tmp_path):
    sources = [
        "mu*L^2*T/(6*(L - mu)) + W_poster*M*N",
        "max(theta^2*M^2/(2*c*theta - 1), D^2)*(1 - 1/t)^(t + 1)",
        "(1 + sqrt(1 + 4*s[t+1]^2))/2 - abs(x[t] - sqrt(2))*exp(-t*log(t + 1))",
        "1/(2*L) if t <= 4*K else (2*t + 1)/((t + 1)^2*mu)",
    ]
    formulas = [latex(parse_formula(source)) for source in sources]
    characters = "".join(map(chr, [*range(1, 0x180), *range(0x391, 0x3CA), *range(0x2010, 0x2090)]))
    boxes = (rf"\setbox0\hbox{{$\displaystyle {f}$}}\typeout{{WIDTH \the\wd0}}" for f in formulas)
    (tmp_path / "a.tex").write_text(
        r"\documentclass{article}\usepackage{amsmath,amssymb}\begin{document}\raggedright "
        + "\n".join([escape(characters + " 中 😀 ≤"), *boxes, r"\end{document}"]),
        encoding="ascii",
    )
    command = [pdflatex, "-interaction=nonstopmode", "a.tex"]
    subprocess.run(command, cwd=tmp_path, capture_output=True, check=True)
    log = (tmp_path / "a.log").read_text(encoding="latin-1")
    assert "Missing character" not in log
    measured = [float(points) / 10 for points in re.findall(r"WIDTH ([\d.]+)pt", log)]
    for formula, ems in zip(formulas, measured, strict=True):
        assert ems <= width(formula) <= 1.2 * ems
