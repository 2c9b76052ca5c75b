"""What formulas mean. Expected trees are built by hand, or are those of the plain spelling."""

from fractions import Fraction

import pytest

from proofs.formula.tree import ONE, If, Num, Op, Rel, Sym, T, Term, call, lift
from proofs.language import (
    Vocabulary,
    canonical_name,
    parse_conditions,
    parse_formula,
    parse_number,
    parse_relations,
)

a, b, c, mu = map(Sym, ("a", "b", "c", "mu"))
KNOWN = Vocabulary({"L", "a0", "lam", "MG", "Uhat", "Lt"}, {"Y", "eta", "err", "x1"})


@pytest.mark.parametrize(
    ("written", "tree"),
    [
        ("a - b + c", Op("+", (a, -b, c))),
        ("a*b*c", Op("*", (a, b, c))),
        ("a/b*c", (a / b) * c),
        ("a/b/c", (a / b) / c),
        ("-a^2", -(a**2)),
        ("a^-b*c", a ** (-b) * c),
        ("a^b^c", a ** (b**c)),
        ("a**b", a**b),
        ("a*-b", a * -b),
        ("a/a", Op("/", (a, a))),
        ("0.1", Num(Fraction(1, 10))),
        ("1e-30", Num(Fraction(1, 10**30))),
        ("ln(t)", call("log", T)),
        ("log2(a)", call("log", a) / call("log", 2)),
        ("max(a, b, c)", call("max", a, b, c)),
        ("Y[t+1]*Y[2+t]/Y[0]", Term("Y", 1) * Term("Y", 2) / Term("Y", 0, fixed=True)),
        ("a if 0 < t <= 1 else b", If(Rel("<", lift(0), T), If(Rel("<=", T, ONE), a, b), b)),
        (r"$\mu(t+1)$", mu * (T + 1)),
        ("$T+t$", Sym("T") + T),
        (r"$\log a$", call("log", a)),
    ],
)
def test_trees(written, tree):
    assert parse_formula(written) == tree


@pytest.mark.parametrize("name", ["N", "S", "E", "I", "O", "e", "pi", "gamma", "beta", "lambda"])
def test_no_name_is_special(name):
    assert parse_formula(f"2*{name}") == 2 * Sym(name)


@pytest.mark.parametrize(
    ("copied", "plain"),
    [
        ("4·G²/(λ²·t) − μ", "4*G^2/(lam^2*t) - mu"),
        ("2µ + 𝜇 × 𝐿", "2*mu + mu*L"),
        ("μη(t + L)", "mu*eta*(t + L)"),
        ("4μ²t", "4*mu^2*t"),
        ("10⁻³⁰ + t¹²", "10^-30 + t^12"),
        ("Yₜ₊₁ + Y₀ + a₀ + η_t + Y_{t+2}", "Y[t+1] + Y[0] + a0 + eta[t] + Y[t+2]"),
        ("√t + √(a + b) + ½", "sqrt(t) + sqrt(a + b) + (1/2)"),
        ("a\u00a0+\u2009b\u200b", "a + b"),
        ("|a − b| + ⌈L/μ⌉ + ‖w‖²", "abs(a - b) + ceil(L/mu) + norm(w)^2"),
        ("max{a, b}", "max(a, b)"),
        ("ϵ + ε", "epsilon + epsilon"),
    ],
)
def test_text_copied_from_a_pdf(copied, plain):
    assert parse_formula(copied, vocabulary=KNOWN) == parse_formula(plain)


@pytest.mark.parametrize(
    ("latex", "plain"),
    [
        (r"\dfrac{N_{\mathrm{poster}}}{2\mu}", "N_poster/(2*mu)"),
        (r"\frac12\mu + \tfrac{1}{t} + {a \over b}", "(1/2)*mu + 1/t + a/b"),
        (r"\left(1-\mu\eta_t\right)^2Y_t+\eta^2_t N.", "(1 - mu*eta[t])^2*Y[t] + eta[t]^2*N"),
        (r"Y_{t+1} + Y_0 + Y_{12} + x_{1,t}", "Y[t+1] + Y[0] + Y[12] + x1[t]"),
        (r"a_0 + L_t + L_1 + L_{\max} + L_\text{f}", "a0 + Lt + L_1 + L_max + L_f"),
        (r"\max\{a, b\} + \min\left\{1,\frac2t\right\}", "max(a, b) + min(1, 2/t)"),
        (r"\max{(a,b)} + \operatorname{min}(a, b)", "max(a, b) + min(a, b)"),
        (r"e^{-\mu t} + e + \mathrm{e}^x + \exp(a)", "exp(-mu*t) + exp(1) + exp(x) + exp(a)"),
        (r"\|w - \xi\|_2^2 + \langle a, b\rangle", "norm(w - xi)^2 + dot(a, b)"),
        (r"\mathbb{E}[s^2] - \mathbb{E}[s]^2 + \sup s", "mean(s^2) - mean(s)^2 + sup(s)"),
        (r"||x|-|y|| + 2|x||y|", "abs(abs(x) - abs(y)) + 2*abs(x)*abs(y)"),
        (r"\left|a\left|b\right|\right| + \lvert c\rvert", "abs(a*abs(b)) + abs(c)"),
        (r"\lceil L/\mu\rceil \lfloor x \rfloor", "ceil(L/mu)*floor(x)"),
        (r"\hat U + \bar{x}_t + \bar{x_t} + \tilde L^2", "Uhat + x_bar[t] + x_bar[t] + L_tilde^2"),
        (r"\varepsilon + \lambda + w^* + L'", "epsilon + lam + w_star + L_prime"),
        (r"\sqrt[3]{x} \sqrt2 \sqrt{t}x", "x^(1/3)*sqrt(2)*sqrt(t)*x"),
        (r"\bigl(a+b\bigr)\,\Big[a-b\Big]\!\cdot\; c", "(a + b)*(a - b)*c"),
        (r"\log^2(t) + \ln^2 t + \ln\ln t + \ln t^2", "ln(t)^2 + ln(t)^2 + ln(ln(t)) + ln(t^2)"),
        (r"\log_2 t + \ln t \ln s + \ln\frac1a", "log2(t) + ln(t)*ln(s) + ln(1/a)"),
        (r"MG + err_t + ab + \mathit{gap}\,(1+x)", "MG + err[t] + a*b + gap*(1 + x)"),
        (r"10^{-30} 2^t + 1{,}000 + 0.5x + t^2 3", "10^-30*2^t + 1000 + 0.5*x + t^2*3"),
        (r"a b/c + a/\ln(b) + a/\sqrt{b} + a/b^2", "a*b/c + a/ln(b) + a/sqrt(b) + a/b^2"),
        (r"\|\nabla F\|^2", "norm(grad_F)^2"),
        (r"a \\ &\quad {}+ b", "a + b"),
        (
            r"\begin{cases} a & \text{if } t\le K \\ b, & t<L \\ c & \text{otherwise.}\end{cases}",
            "a if t <= K else b if t < L else c",
        ),
        (r"\begin{cases} a & t \le K \\ b & t > K \\ \end{cases}", "a if t <= K else b"),
    ],
)
def test_latex_as_papers_write_it(latex, plain):
    assert parse_formula(f"${latex}$", vocabulary=KNOWN) == parse_formula(plain)


@pytest.mark.parametrize(
    ("written", "each"),
    [
        ("0 < mu <= L", ["0 < mu", "mu <= L"]),
        ("a ≥ b ⩾ c", ["a >= b", "b >= c"]),
        ("a = b", ["a == b"]),
        ("a > 0 and b > 0", ["a > 0", "b > 0"]),
        ("a <= b if t < 3 else c", ["a <= (b if t < 3 else c)"]),
        (r"$\mu, L > 0$", ["mu > 0", "L > 0"]),
        (r"$q \in (0, 1]$", ["0 < q", "q <= 1"]),
        (r"$q \in [1, \infty)$", ["1 <= q"]),
        (r"\[ 0 < \mu \leqslant L < \infty \]", ["0 < mu", "mu <= L"]),
        (r"$$a &\ge 0 \\ b &\le 1$$", ["a >= 0", "b <= 1"]),
        (r"$a &\le b \\ &\le c,$", ["a <= b", "b <= c"]),
    ],
)
def test_relations(written, each):
    assert parse_relations(written) == tuple(parse_relations(one)[0] for one in each)


def test_integers():
    assert parse_conditions("integer(K)").integers == {"K"}
    found = parse_conditions(r"$K \in \mathbb{N}_0$")
    assert (found.integers, found.relations) == ({"K"}, (Rel(">=", Sym("K"), lift(0)),))


def test_another_index():
    assert parse_formula("$x_{k+1} + k + t$", "k") == Op("+", (Term("x", 1), T, Sym("t")))


def test_a_subscript_does_not_spell_a_greek_letter():
    assert parse_formula("$x_i$", vocabulary=Vocabulary({"xi"})) == Sym("x_i")


def test_e_can_be_a_parameter():
    assert parse_formula("$e^2$", vocabulary=Vocabulary({"e"})) == Sym("e") ** 2


@pytest.mark.parametrize(
    ("written", "value"),
    [("0.1", (1, 10)), ("-3/8", (-3, 8)), ("2^-3", (1, 8)), ("1e18", (10**18, 1)), (".5", (1, 2))],
)
def test_numbers_are_exact(written, value):
    assert parse_number(written) == Fraction(*value)


@pytest.mark.parametrize(
    ("spellings", "name"),
    [
        (["μ", "µ", r"\mu", r"$\mu$", " mu "], "mu"),
        (["μ₀", r"\mu_0", r"\mu_{0}"], "mu_0"),
        ([r"\hat U", r"\hat{U}"], "U_hat"),
        ([r"N_{\mathrm{poster}}"], "N_poster"),
        (["dot(α,m)"], "dot(alpha, m)"),
    ],
)
def test_one_name_for_all_spellings(spellings, name):
    assert {canonical_name(spelling) for spelling in spellings} == {name}
