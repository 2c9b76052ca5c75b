"""Ambiguous, malformed and oversized formulas, and a seeded fuzz of both notations."""

import random
from contextlib import suppress
from fractions import Fraction

import pytest

from proofs.errors import InputError
from proofs.formula.text import text
from proofs.formula.tree import Num, Op, Sym
from proofs.language import Vocabulary, parse_formula, parse_number, parse_relations

KNOWN = Vocabulary({"L", "Lt", "x0"}, {"x"})


def refusal(written, parse=parse_formula):
    with pytest.raises(InputError) as caught:
        parse(written, vocabulary=KNOWN)
    return str(caught.value)


@pytest.mark.parametrize(
    ("written", "first", "second"),
    [
        (r"$1/2\mu$", "1/(2*mu)", "(1/2)*mu"),
        ("1/2μ", "1/(2*mu)", "(1/2)*mu"),
        (r"$1/\mu(t+1)$", "1/(mu*(t + 1))", "(1/mu)*(t + 1)"),
        (r"$1/{2\mu}$", "1/(2*mu)", "(1/2)*mu"),
        (r"$\ln 2t$", "log(2)*t", "log(2*t)"),
        (r"$\log L/\mu$", "log(L)/mu", "log(L/mu)"),
        (r"$\ln(t)^2$", "log(t)^2", "log(t^2)"),
        (r"$\mathbb{E}(s-1)^2$", "mean(s - 1)^2", "mean((s - 1)^2)"),
        (r"$2\frac12$", "2*(1/2)", "2 + 1/2"),
        (r"$\eta(t)$", "eta[t]", "eta*(t)"),
        ("$x(t+1)$", "x[t + 1]", "x*(t + 1)"),
        ("ηt", "eta*t", "eta[t]"),
        ("$Lt$", "L t", r"\mathit{Lt}"),
        ("$x_0$", "x[0]", "x0"),
    ],
)
def test_an_ambiguous_formula_gets_both_readings(written, first, second):
    message = refusal(written)
    assert "ambiguous" in message and first in message and second in message


@pytest.mark.parametrize(
    ("written", "advice"),
    [
        ("", "empty"),
        ("$x - $", "ends too early"),
        ("(a + b", "never closed"),
        ("a + b)", "closes nothing"),
        ("(a + b]", "expected )"),
        ("2 mu", "needs *"),
        ("mu(t + 1)", "mu*(...)"),
        ("sqr(t)", "did you mean sqrt?"),
        ("max(a)", "two or more"),
        ("log(a, 2)", "one argument"),
        ("a < b", "not a comparison"),
        ("0,5", "decimals take a point"),
        ("x[t-101]", "past the limit of t-100"),
        (r"\mu", "$ at each end"),
        (r"$\mu", "must end with $"),
        (r"$\alfa$", r"did you mean \alpha?"),
        (r"$\sum_i a$", "both limits"),
        ("$t^12$", "t^{12}"),
        ("$a^b^c$", "double superscript"),
        ("${a+b}^2$", "do not show"),
        (r"$a \text{ for all } t$", "a condition on the formula"),
        (r"$a \text{ in general}$", "words"),
        ("$D_f(x, y)$", "D_f(...) is a function"),
        ("(a, b)", "one formula is needed"),
        (r"$\begin{cases} a & t < 1 \\ b & t > 1 \end{cases}$", "otherwise"),
        ("$\frac{1}{t}$", "single quotes"),
        ("$\nu$", "single quotes"),
        ("$2\theta$", "single quotes"),
        ("__import__('os').getcwd()", "not part of the formula language"),
    ],
)
def test_a_malformed_formula_gets_its_fix(written, advice):
    assert advice in refusal(written)


@pytest.mark.parametrize(
    ("written", "advice"),
    [
        ("mu", "not a comparison"),
        ("mu > 0,5", "decimals take a point"),
        ("a != b", "not supported"),
        ("0 < a, b < 1", "ambiguous"),
        (r"$K \in \mathbb{N}$", "K >= 0 or as K > 0"),
        ("a > ∞", "can only end"),
        ("integer(2*K)", "only a parameter"),
    ],
)
def test_a_malformed_relation_gets_its_fix(written, advice):
    assert advice in refusal(written, parse_relations)


def nested_chains(levels):
    formula = "1"
    for _ in range(levels):
        formula = f"(1 if 0 < a < b < c < 1 else {formula})"
    return formula


OVERSIZED = {
    "tower": "9^9^9^9",
    "LaTeX tower": "$9^{9^{9^9}}$",
    "exponent": "1e999999999",
    "digits": "1" * 5000,
    "brackets": "(" * 50_000 + "1" + ")" * 50_000,
    "fewer brackets": "(" * 5000 + "1" + ")" * 5000,
    "braces": "$" + "{" * 5000 + "1" + "}" * 5000 + "$",
    "fractions": "$" + r"\frac1{" * 1000 + "2" + "}" * 1000 + "$",
    "signs": "-" * 5000 + "1",
    "quotients": "a" + "/a" * 5000,
    "powers": "a" + "^a" * 5000,
    "degree": "(t + 1)^100000",
    "nested degree": "((t^100)^100)^100",
    "monomials": "(a + b + c + d + f + g)^500",
    "symbolic power": "2^(1e12*t)",
    "cancellation": "9^(10^30 + 10^12 - 10^30)",
    "near pole": "9^(1/(1 - 0.999999999999999999999))",
    "exponentials": "exp(exp(exp(100)))",
    "product": "*".join(["1e1000"] * 500),
    "chains": nested_chains(25),
    "offset": "x[t + 1000000000]",
    "term": "x[1e18]",
}


@pytest.mark.parametrize("kind", OVERSIZED)
def test_limits(kind):
    assert "limit" in refusal(OVERSIZED[kind])


@pytest.mark.parametrize(
    "written",
    ["2^(2^t)", "(1 - q)^(2000*t)", "1e-1000", "(t + 1)^200", "(" * 90 + "1" + ")" * 90, "1/0"],
)
def test_large_but_real_formulas_are_read(written):
    assert text(parse_formula(written))


@pytest.mark.parametrize("written", ["", "mu", "sqrt(2)", "1/0", "0,5", "1,000", "nan", "2^0.5"])
def test_what_is_not_an_exact_number(written):
    with pytest.raises(InputError):
        parse_number(written)


PLAIN = [
    *"()[]{}+-*/^,<>=|_.'$ abtx012μη²₀≤√⌈⌉∈ℕ∞½٣é",
    " if ",
    " else ",
    "max(",
    "log",
    "1e9",
    "x[",
]
COMMANDS = r"""\frac \sqrt \left \right \ln \max \{ \} \| \mu \hat \mathrm \mathbb E \\ \, \in
\le \begin{cases} \end{cases} \text{if} \text{otherwise} \over \rm \operatorname"""
LATEX = [
    *"(){}{}[]+-/^^__,<=|&.' abetx012μ²é",
    *COMMANDS.split(),
]


@pytest.mark.parametrize(("alphabet", "frame"), [(PLAIN, "{}"), (LATEX, "${}$")])
def test_fuzz_random_text_is_read_or_refused(alphabet, frame):
    generator, read = random.Random(1), 0
    for _ in range(4000):
        written = frame.format("".join(generator.choices(alphabet, k=generator.randint(1, 9))))
        for parse in (parse_formula, parse_relations):
            with suppress(InputError):
                read += bool(parse(written, vocabulary=KNOWN))
    assert read > 100


def random_formula(generator, depth):
    """One formula as plain text and as LaTeX, with its value at a = 2/3, mu = 5/7."""
    if depth == 0:
        leaves = [("a", "a", (2, 3)), ("μ", r"\mu ", (5, 7)), ("1.25", "1.25", (5, 4))]
        plain, latex, value = generator.choice(leaves)
        return plain, latex, Fraction(*value)
    (p, x, u), (q, y, v) = (random_formula(generator, generator.randrange(depth)) for _ in "12")
    return generator.choice(
        [
            (f"{p} + {q}", f"{x}+{y}", u + v),
            (f"{p} − ({q})", rf"{x}-\left({y}\right)", u - v),
            (f"({p})·({q})", rf"({x})\,\bigl[{y}\bigr]", u * v),
            (f"({p})/(1 + ({q})²)", rf"\frac{{{x}}}{{1+({y})^2}}", u / (1 + v**2)),
            (f"max({p}, -abs({q}))", rf"\max\{{{x}, -\left|{y}\right|\}}", max(u, -abs(v))),
        ]
    )


def value_of(expr):
    match expr:
        case Num(value):
            return value
        case Sym(name):
            return {"a": Fraction(2, 3), "mu": Fraction(5, 7)}[name]
        case Op(name, args):
            u, *rest = values = [value_of(arg) for arg in args]
            unary = {"neg": -u, "abs": abs(u), "+": sum(values), "max": max(values)}
            binary = {"*": Fraction.__mul__, "/": Fraction.__truediv__, "^": Fraction.__pow__}
            return unary[name] if name in unary else binary[name](u, *rest)


def test_fuzz_formulas_keep_their_value_and_survive_damage():
    generator = random.Random(2)
    for _ in range(250):
        plain, latex, value = random_formula(generator, 4)
        for written in (plain, f"${latex}$"):
            formula = parse_formula(written)
            assert value_of(formula) == value, written
            cut = generator.randrange(len(written))
            with suppress(InputError):
                parse_formula(written[:cut] + generator.choice(["", *LATEX]) + written[cut + 1 :])


@pytest.mark.parametrize("source", [r"$\exp{a}^2$", r"$\exp{|a - b|}^2$"])
def test_a_power_after_braces_may_be_of_the_exponential_or_of_its_argument(source):
    with pytest.raises(InputError, match=r"exp\(.*\)\^2 or as exp\(.*\^2\)"):
        parse_formula(source)
