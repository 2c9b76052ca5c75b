"""Study files as users save them."""

from fractions import Fraction
from pathlib import Path

import pytest

from proofs.errors import InputError
from proofs.formula.text import text
from proofs.formula.tree import Named, Num, Sym, T, Term, expand, symbols, terms
from proofs.language import parse_relations
from proofs.study.files import read_study, study_from_text

CONSTRUCTION = (Path(__file__).parents[1] / "data" / "construction.toml").read_text()
LEMMA = """
assume = ["0 < mu <= L", "r0 >= 0"]
[define]
eta = "1/(L*(t + 1))"
[recurrence]
initial = ["r[0] == r0"]
step = ["r[t+1] <= (1 - mu*eta)*r[t]"]
[[claim]]
name = "rate"
statement = "r[t] <= r0"
"""


def read(toml):
    return study_from_text(toml, "s.toml")


def changed(toml, old, new):
    assert old in toml
    return toml.replace(old, new)


def statement(toml, claim="r[t] <= r0", by=None):
    return read(changed(toml, f'"{claim}"', f"'{by}'")).claims[0].statement[0]


def test_a_problem():
    study = read(CONSTRUCTION)
    assert text(study.problem.random["xi"]) == "gaussian(m, T)"
    assert (study.algorithm.step, study.claims[0].step) == ("optimal", "any")
    assert study.claims[2].statement[0].right == Named("N_poster", study.defines["N_poster"])
    assert study.warnings == ()


def test_a_lemma_in_latex_is_the_same_study():
    latex = r"""
    assume = ['$0 < \mu \le L$', "r0 ≥ 0"]
    [define]
    '\eta' = '$\frac{1}{L(t+1)}$'
    [recurrence]
    initial = "r[0] == r0"
    step = '$r_{t+1} \leqslant (1 - \mu\eta_t) r_t$'
    [claim]
    name = "rate"
    statement = '$r_t \le r_0$'
    """
    assert read(latex) == read(LEMMA)


def test_a_file_from_windows(tmp_path):
    path = tmp_path / "s.toml"
    path.write_bytes(b"\xef\xbb\xbf" + LEMMA.replace("\n", "\r\n").encode())
    assert read_study(path) == study_from_text(LEMMA, str(path))
    path.write_text(LEMMA, encoding="utf-16")
    with pytest.raises(InputError, match="save it as UTF-8"):
        read_study(path)


def test_numbers_without_quotes_are_exact():
    toml = changed(CONSTRUCTION, '"optimal"', "0.1\nmomentum = 0.30000000000000000001\nbatch = 4")
    toml = changed(toml, "batch = 4", 'batch = 4\nmethod = "nesterov"')
    study = read(toml + '[values]\n"μ" = 1e-30\nL = "1/3"\n[grid]\nT = [0.1, 2]')
    assert study.algorithm.step == Num(Fraction(1, 10))
    assert study.algorithm.settings["momentum"] == Num(Fraction(3 * 10**19 + 1, 10**20))
    assert study.values == {"mu": Fraction(1, 10**30), "L": Fraction(1, 3)}
    assert study.grid == {"T": "0.1,2"}


@pytest.mark.parametrize(
    ("written", "meaning"),
    [
        (r"$\eta_{t+1} > 0$", "1/(L*(t + 1 + 1)) > 0"),
        (r"$\eta_0 > r_1$", "1/(L*(0 + 1)) > r[1]"),
        ("eta[t] > r_t", "1/(L*(t + 1)) > r[t]"),
        (r"$r_0 > L_0$", "r0 > L_0"),
        ("$e^t > 0$", "exp(t) > 0"),
    ],
)
def test_subscripts_are_settled_by_the_study(written, meaning):
    assert text(expand(statement(LEMMA, by=written))) == meaning


def test_a_first_term_without_a_name():
    toml = changed(changed(LEMMA, ', "r0 >= 0"', ""), '"r[0] == r0"', "'$r_0 \\ge 0$'")
    assert statement(toml, by=r"$r_t \le r_0$").right == Term("r", 0, fixed=True)


def test_a_first_term_beside_an_unrelated_parameter_is_ambiguous():
    with pytest.raises(InputError, match=r"ambiguous.*r\[0\].*r0"):
        statement(changed(LEMMA, "r[0] == r0", "r[0] <= r0"), by=r"$r_t \le r_0$")


def test_eta_0_in_the_formula_for_eta_is_a_parameter():
    toml = changed(LEMMA, '"1/(L*(t + 1))"', r"'$\eta_0/(t + 2)$'")
    assert statement(toml, by=r"$\eta_0 > 0$").left == Sym("eta_0")
    toml = changed(CONSTRUCTION, '"optimal"', r"'$\eta_0/(t + 2)$'")
    assert read(toml).algorithm.step == Sym("eta_0") / (T + 2)


def test_e_is_a_parameter_once_it_is_bounded():
    toml = changed(LEMMA, '"r0 >= 0"', "'$e > 0$', 'r0 >= 0'")
    assert statement(toml, by="$e^t > 0$").left == Sym("e") ** T


def test_latex_in_a_problem():
    toml = changed(CONSTRUCTION, '"s*norm(w - xi)^2/2"', r"'$s\|w - \xi\|^2/2$'")
    toml = changed(toml, '"N == N_poster"', r"'$\tilde N + Y_0 = N_{\rm poster} \eta_t Y_1$'")
    study = read(toml + "[latex.symbols]\nW_poster = '\\tilde N'")
    assert study.problem == read(CONSTRUCTION).problem
    assert text(study.claims[2].statement[0]) == "W_poster + Y0 == N_poster*eta[t]*Y[1]"


def test_a_law_in_latex():
    law = r"xi = 'gaussian(m, T)'" + "\n" + r"z = '$\mathrm{density}(e^{-x}, 0, \infty)$'"
    toml = changed(changed(CONSTRUCTION, 'xi = "gaussian(m, T)"', law), '"s*norm', '"z*s*norm')
    study = read(toml)
    assert text(study.problem.random["z"]) == "density(exp(-x), 0, inf)"
    assert study.warnings == ()


def test_another_index():
    toml = 'index = "k"\n' + LEMMA.replace("[t", "[k").replace("(t", "(k")
    assert read(toml).recurrence == read(LEMMA).recurrence


def test_a_claim_name_with_a_separate_accent():
    assert read(changed(LEMMA, '"rate"', '"Po\u0301lya"')).claims[0].name == "P\u00f3lya"


def test_hints():
    more = """
    [[claim]]
    name = "later"
    statement = ["0 <= r[t] <= L", "r[t] < 2*L"]
    when = ["integer(K)", "t >= K"]
    uses = "rate"
    invariant = ["r[t] >= 0", {statement = "r[t] <= 1", when = "t >= 2"}]
    """
    claim = read(LEMMA + more).claims[1]
    assert (len(claim.statement), claim.integers, claim.uses) == (3, {"K"}, ("rate",))
    assert [hint.when for hint in claim.invariants] == [(), parse_relations("t >= 2")]


def test_claims_about_parameters_alone():
    study = read('assume = "a > 0"\n[[claim]]\nname = "am-gm"\nstatement = "a + 1/a >= 2"')
    assert study.recurrence is study.problem is None
    assert symbols(*study.claims[0].statement) == ("a",) and not terms(*study.claims[0].statement)


@pytest.mark.parametrize(
    ("old", "new", "warning"),
    [
        ("<= r0", "<= muu", "mentions muu, so it may be any real number (did you mean mu?)"),
        ("<= r0", "<= e", "exp(1)"),
    ],
)
def test_warnings(old, new, warning):
    (found,) = read(changed(LEMMA, old, new)).warnings
    assert warning in found


def test_one_greek_letter_is_no_slip_for_another():
    source = 'assume = "gamma > 0"\n[[claim]]\nname = "a"\nstatement = "gamma*sigma^2 >= 0"'
    (found,) = read(source).warnings
    assert found.endswith("mentions sigma, so it may be any real number")


def test_a_claims_own_condition_counts_as_a_mention():
    assert read(changed(LEMMA, '<= r0"', '<= K"\nwhen = "K >= r0"')).warnings == ()


RATE = 'claim "rate"'


@pytest.mark.parametrize(
    ("old", "new", "key", "fix"),
    [
        ("assume", "asume", "asume", "did you mean assume?"),
        ("statement", "statment", f"{RATE}.statment", "did you mean statement?"),
        ("[recurrence]", "[recurrence]\nassume = []", "recurrence.assume", "top of the file"),
        ('name = "rate"', "", "claim 1.name", "missing"),
        ('"rate"', '"rate"\nexpect = "true"', f"{RATE}.expect", "'proved'"),
        ('"rate"', '"rate"\nuses = "rate"', f"{RATE}.uses", "no earlier claim"),
        ('"rate"', '"../rate"', 'claim "../rate".name', "file name"),
        ("name =", "name\u00a0=", "name", "non-breaking space"),
        ('"rate"', '"NUL"', 'claim "NUL".name', "file name"),
        ("[[", '[[claim]]\nname = "Rate"\nstatement = "L > 0"\n[[', f"{RATE}.name", "rename"),
        ('"r[t] <= r0"', '"r[t] <= "', f"{RATE}.statement", "ends too early"),
        ('"r[t] <= r0"', "[]", f"{RATE}.statement", "nothing to prove"),
        ('"r[t] <= r0"', "true", f"{RATE}.statement", "in quotes"),
        ('"r[t] <= r0"', "r[t] <= r0", "statement", "in quotes"),
        ('"r[t] <= r0"', "“r[t] <= r0”", "statement", "curly"),
        ('"r[t] <= r0"', r'"$r_t \le 1$"', "statement", "single quotes"),
        ('"r[t] <= r0"', r'"$r_t < \frac1t$"', f"{RATE}.statement", "single quotes"),
        ('"rate"', '"rate"\nnote = "$\\theta$"', f"{RATE}.note", "single quotes"),
        ("r[t] <= r0", "R[t] <= r0", f"{RATE}.statement", "did you mean r?"),
        ("r[t] <= r0", "r <= r0", f"{RATE}.statement", "write r[t]"),
        ("r[t] <= r0", "mean(r[t]) <= r0", f"{RATE}.statement", "needs a [problem]"),
        ("r[t] <= r0", "integer(L)", f"{RATE}.statement", "belongs in `assume`"),
        ("r0 >= 0", "eta > 0", "assume", "recurrence.always"),
        ("r0 >= 0", "r[0] > 0", "assume", "recurrence.initial"),
        ("r0 >= 0", "integer(eta)", "assume", "abbreviation"),
        ("r[0] == r0", "r[t] == r0", "recurrence.initial", "number the term"),
        ("r[0] == r0", "c == 1", "recurrence.initial", "x[0]"),
        ("[recurrence]", "[recurrence]\nstart = 1", "recurrence.initial", "set start = 0"),
        ("[recurrence]", "[recurrence]\nstart = 0.5", "recurrence.start", "whole number"),
        ("(t + 1))", "eta)", "define.eta", "by itself"),
        ('(t + 1))"', 'K)"\nK = 2', "define.eta", "move it above"),
        ("[define]", '[define]\n"η" = 1', "define", "second spelling"),
        ("[define]", "[define]\nt = 1", "define.t", "another name"),
        ("[define]", "[define]\nK = inf", "define.K", "formula"),
        ("[define]", "[define]\nK = 1e999999999", "define.K", "limit"),
        ("[define]", "[algorithm]\n[define]", "algorithm", "needs a [problem]"),
        ("[define]", "[values]\nmuu = 1\n[define]", "values.muu", "did you mean mu?"),
        ("[define]", "[values]\nmu = 'L'\n[define]", "values.mu", "exact number"),
    ],
)
def test_an_error_names_file_key_and_fix(old, new, key, fix):
    with pytest.raises(InputError) as caught:
        read(changed(LEMMA, old, new))
    assert (caught.value.file, caught.value.key) == ("s.toml", key)
    assert fix in caught.value.message


@pytest.mark.parametrize(
    ("old", "new", "fix"),
    [
        ('start = "xi"', "", "exactly one"),
        ('start = "xi"', 'start = "xi"\nY0 = 1', "exactly one"),
        ("[define]", "[define]\nN = 1", "another name"),
        ("[define]", "[recurrence]\n[define]", "keep one"),
    ],
)
def test_errors_in_a_problem(old, new, fix):
    with pytest.raises(InputError, match=fix):
        read(changed(CONSTRUCTION, old, new))


@pytest.mark.parametrize(
    ("first", "rule"),
    [("L", "{0} + {0}"), ("L", "{0}^9"), ("9", "{0}*{0}"), ("9", "9^{0}"), ("t", "sqrt({0})")],
)
def test_abbreviations_cannot_multiply_past_the_limits(first, rule):
    chain = "".join(f'a{n + 1} = "{rule.format(f"a{n}")}"\n' for n in range(200))
    with pytest.raises(InputError, match="limit"):
        read(changed(LEMMA, "[define]\n", f'[define]\na0 = "{first}"\n{chain}'))


@pytest.mark.parametrize(
    "toml",
    ["", "a = " + "[" * 50_000, "a = " + "9" * 5000, "#" * 1_000_001],
    ids=["empty", "nested", "digits", "long"],
)
def test_files_that_are_no_study(toml):
    with pytest.raises(InputError, match=r"^s\.toml: "):
        read(toml)
