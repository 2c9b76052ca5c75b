"""Sums as papers write them, against their meanings, which were written down by hand."""

import json
from fractions import Fraction

import pytest
import sympy

import rateproof
from numerics.arithmetic.formula import Formula
from proofs.certificate.encoding import encode_theorem
from proofs.checker import FORMAT
from proofs.claims.conjectures import pose
from proofs.errors import InputError
from proofs.formula.text import chains, text
from proofs.formula.tree import Op, expand, rewrite
from proofs.latex.printer import latex
from proofs.study.loader import study_from_data
from proofs.symbolic import from_sympy, to_sympy

ASSUME = ["integer(T)", "T >= 1", "integer(H)", "H >= 1", "integer(tau)", "tau >= 1"]
ASSUME += ["mu > 0", "L > 0", "0 < beta < 1", "b > 0", "sigma > 0", "D > 0", "f_star > 0"]
ALWAYS = [f"{name}[t] >= 0" for name in ("a", "g", "r", "f", "eta")]

PAPERS = [
    (r"$\sum_{k=0}^{t-1} a_k$", "sum(a[k], k, 0, t - 1)"),
    (r"$\frac1T\sum_{t=1}^T g_t$", "1/T*sum(g[t], t, 1, T)"),
    (r"$\frac{1}{T}\sum\limits_{t=0}^{T-1}g_t^2$", "1/T*sum(g[t]^2, t, 0, T - 1)"),
    (r"$\sum^{T}_{k=1} \eta_k g_{k-1}$", "sum(eta[k]*g[k-1], k, 1, T)"),
    (r"$\min_{0 \le k < T} g_k$", "min_over(g[k], k, 0, T - 1)"),
    (r"$\max_{k=0,\dots,t} a_k$", "max_over(a[k], k, 0, t)"),
    (r"$\min_{k \in [T]} g_k^2$", "min_over(g[k]^2, k, 1, T)"),
    (r"$\min_{t\in\{0,1,\ldots,T-1\}} g_t$", "min_over(g[t], t, 0, T - 1)"),
    (r"$\underset{1\leq i\leq t}{\min}\; f_i$", "min_over(f[i], i, 1, t)"),
    (r"$\sum_{k<t} a_k$", "sum(a[k], k, 0, t - 1)"),
    (r"$\prod_{k=0}^{t-1}(1-\mu\eta_k) r_0$", "prod(1 - mu*eta[k], k, 0, t - 1)*r[0]"),
    (
        r"$\sum_{k=1}^t \prod_{i=k+1}^t (1-\mu\eta_i)\eta_k^2$",
        "sum(prod(1 - mu*eta[i], i, k + 1, t)*eta[k]^2, k, 1, t)",
    ),
    (r"$\sum_{j=0}^{t} \beta^{t-j} a_j$", "sum(beta^(t - j)*a[j], j, 0, t)"),
    (
        r"$\frac{D^2 + L^2\sum_{k=1}^T \eta_k^2}{2\sum_{k=1}^T\eta_k}$",
        "(D^2 + L^2*sum(eta[k]^2, k, 1, T))/(2*sum(eta[k], k, 1, T))",
    ),
    (
        r"$\sum_{t=1}^T \frac{a_t}{\sqrt{\sum_{s=1}^t a_s}}$",
        "sum(a[t]/sqrt(sum(a[s], s, 1, t)), t, 1, T)",
    ),
    (r"$\sqrt{\sum_{i=1}^t g_i^2 + b}$", "sqrt(sum(g[i]^2, i, 1, t) + b)"),
    (r"$\left(\sum_{k=0}^T a_k\right)^2$", "sum(a[k], k, 0, T)^2"),
    (r"$\sum_{k=0}^T w_k g_k + \mu r_{T+1}$", "sum(w[k]*g[k], k, 0, T) + mu*r[T+1]"),
    (r"$\sum_{k=0}^T a_k + \sum_{k=0}^T g_k$", "sum(a[k], k, 0, T) + sum(g[k], k, 0, T)"),
    (r"$\sum_{k=0}^T a_k - a_{k+1}$", "sum(a[k] - a[k+1], k, 0, T)"),
    (r"$\sum_{k=1}^T (f_k - f^*) + D$", "sum(f[k] - f_star, k, 1, T) + D"),
    (r"$\sum_{k=1}^T a_k + \sigma^2 T$", "sum(a[k], k, 1, T) + sigma^2*T"),
    (r"$\sum_{k=1}^T a_k \sum_{j=1}^T g_j$", "sum(a[k], k, 1, T)*sum(g[j], j, 1, T)"),
    (r"$\sum_{k=1}^T a_k \sum_{j=1}^k g_j$", "sum(a[k]*sum(g[j], j, 1, k), k, 1, T)"),
    (
        r"$\sum_{k=1}^T \eta_k g_k / \sum_{k=1}^T \eta_k$",
        "sum(eta[k]*g[k], k, 1, T)/sum(eta[k], k, 1, T)",
    ),
    (r"$\sum_{k=1}^T 1/k$", "sum(1/k, k, 1, T)"),
    (r"$\sum_{k=\lceil T/2\rceil}^{T} \frac{1}{k(k+1)}$", "sum(1/(k*(k + 1)), k, ceil(T/2), T)"),
    (r"$r_T + r_{\lfloor \frac{T}{2} \rfloor}$", "r[T] + r[floor(T/2)]"),
    (r"$r_{\max\{0, t-\tau\}} + r_{tH} + r_{2t}$", "r[max(0, t - tau)] + r[t*H] + r[2*t]"),
    (r"$r_{t-1} + r_\tau w_{T}$", "r[t-1] + r[tau]*w[T]"),
    (r"$\max_{(t-\tau) \le s \le t} |a_s|$", "max_over(abs(a[s]), s, t - tau, t)"),
    (
        r"$\sum_{k=0}^T \binom{T}{k} \frac{b^k}{k!}$",
        "sum(binomial(T, k)*(b^k/factorial(k)), k, 0, T)",
    ),
    (r"${T+H \choose H} + (2T)!$", "binomial(T + H, H) + factorial(2*T)"),
    (r"$\exp\Big(-\mu\sum_{\ell=0}^{t-1}\eta_\ell\Big)$", "exp(-mu*sum(eta[ell], ell, 0, t - 1))"),
    (r"$\displaystyle\sum_{k=1}^{T}\,\ln(1+a_k)$", "sum(log(1 + a[k]), k, 1, T)"),
    ("∑_{k=0}^{T−1} η_k g_k", "sum(eta[k]*g[k], k, 0, T - 1)"),
    ("∏ₖ₌₀ᵗ (1 − μ ηₖ)", "prod(1 - mu*eta[k], k, 0, t)"),
    ("(1/T) ∑T−1 t=0 g_t", "(1/T)*sum(g[t], t, 0, T - 1)"),
    ("min_{0≤k<T} g_k + r_{T+1}", "min_over(g[k], k, 0, T - 1) + r[T+1]"),
    ("sum(a_k*g_{k+1}, k, 0, T)/T!", "sum(a[k]*g[k+1], k, 0, T)/factorial(T)"),
]
PAPERS += [
    (r"$\min\{g_k + b : k = 0, 1, \ldots, T\} b$", "min_over(g[k] + b, k, 0, T)*b"),
    (r"$\sum_{k=1}^t a_k + \frac{D^2}{2\mu}$", "sum(a[k], k, 1, t) + D^2/(2*mu)"),
    (r"$\sum_{k=1}^3 a_k + \sum_{k=1}^Tg_k$", "sum(a[k], k, 1, 3) + sum(g[k], k, 1, T)"),
    ("∑_{k=1}^T (a_k − g_k)", "sum(a[k] - g[k], k, 1, T)"),
    (r"$\sum_{k=0}^{T^2} r_{2^k}$", "sum(r[floor(2^k)], k, 0, floor(T^2))"),
]


def load(statement="r[t] >= 0", assume=ASSUME, **recurrence):
    data = {
        "assume": assume,
        "define": {"w": "t + 1"},
        "recurrence": {"start": 0, "always": ALWAYS, **recurrence},
        "claim": [{"name": "c", "statement": statement}],
    }
    return study_from_data(data, "study")


def bounded(formula):
    return load(f"{formula[:-1]} \\le L$" if formula.endswith("$") else f"{formula} <= L")


def meaning(study):
    """The left side as text, whichever way its products are grouped."""

    def flat(expr):
        if not (isinstance(expr, Op) and expr.name == "*"):
            return expr
        rows = (a.args if isinstance(a, Op) and a.name == "*" else (a,) for a in expr.args)
        return Op("*", tuple(factor for row in rows for factor in row))

    return text(rewrite(expand(study.claims[0].statement[0].left), flat))


@pytest.mark.parametrize(("written", "meant"), PAPERS)
def test_an_ordinary_form_has_one_reading(written, meant):
    study = bounded(written)
    assert meaning(study) == meaning(bounded(meant))
    assert not study.doubts


@pytest.mark.parametrize(
    "formula",
    [
        *(meant for _, meant in PAPERS),
        "prod(a[k]*b, k, 0, T)*b",
        "sum(a[t], t, 0, T) + a[t]",
        "sum(a[b], b, 0, T) + b",
        "sum(a[k]*w[t], k, 0, T)",
        "max_over(-a[k], k, 0, T)*b - 1",
        "b^sum(a[k]/2, k, 0, T)",
        "factorial(T)^2 + 2^factorial(T) + factorial(factorial(T))",
    ],
)
def test_what_is_printed_reads_back(formula):
    study = bounded(formula)
    left = study.claims[0].statement[0].left
    assert meaning(bounded(text(left))) == meaning(study)
    assert meaning(bounded(f"${latex(left)}$")) == meaning(study)


@pytest.mark.parametrize(
    ("written", "first", "second"),
    [
        (r"$\sum_{k=1}^T a_k + b$", "sum(a[k], k, 1, T) + b", "sum(a[k] + b, k, 1, T)"),
        (
            r"$b\sum_{k=1}^T f_k - f^*$",
            "b*sum(f[k], k, 1, T) - f_star",
            "b*sum(f[k] - f_star, k, 1, T)",
        ),
        (r"$\sum_{t=1}^T a_t + g_t$", "sum(a[t] + g[t], t, 1, T)", "sum(a[t], t, 1, T) + g[t]"),
        (r"$\prod_{k=1}^T a_k / T$", "prod(a[k], k, 1, T)/T", "prod(a[k]/T, k, 1, T)"),
        (r"$\min_{k \in [T]} a_k b$", "min_over(a[k], k, 1, T)*b", "min_over(a[k]*b, k, 1, T)"),
        (r"$\sum_{k \le t} a_k$", "sum(a[k], k, 0, t)", "sum(a[k], k, 1, t)"),
        (r"$1/\sum_{k=1}^T a_k \cdot b$", "1/sum(a[k]*b, k, 1, T)", "1/sum(a[k], k, 1, T)*b"),
        ("r_t + r_t-1/2", "r[t] + r[t] - 1/2", "r[t] + r[t-1]/2"),
        ("∑_{k=1}^T a_k+1", "sum(a[k], k, 1, T) + 1", "sum(a[k+1], k, 1, T)"),
    ],
)
def test_both_readings_are_kept(written, first, second):
    study = bounded(written)
    assert meaning(study) == first
    assert second in [meaning(doubt.other) for doubt in study.doubts]


@pytest.mark.parametrize(
    ("written", "message"),
    [
        (r"$\sum_k a_k$", "needs its variable and both limits"),
        (r"$\sum_{k=0}^\infty a_k$", "infinite"),
        (r"$\sum_{k=0,2,\dots,T} a_k$", "steps of 1"),
        (r"$\sum_{k=0}^T-1 a_k$", "braces"),
        (r"$\sum_{k=1}^10 a_k$", "braces"),
        (r"$\sum_{k=1}^2T a_k$", "braces"),
        (r"$\sum_{k=0}^t-\tau a_k$", "braces"),
        ("∑_{k=0}^t-tau*a_k", "both limits"),
        ("min(a[t], t, 0, T)", r"min_over\(a\[t\], t, 0, T\)"),
        (r"$\log \sum_{k=1}^T a_k / T$", "can end before"),
        ("max(1/k, k, 1, T)", "max_over"),
        (r"$\sum_{k=0}^T$", "nothing follows"),
        (r"$\sum_{i=1}^T g_{t,i}$", "one index"),
        (r"$\sum_{i=1}^T \sum_{j=1}^T a_{ij}$", "one index"),
        (r"$\sum_{k=1}^T f_k(a_k)$", "function"),
        (r"$\sum_{k=1}^T w a_k$", r"w\[k\] or w\[t\]"),
        (r"$2^T!$", "ambiguous"),
        (r"$T!!$", "syntax error"),
        (r"$a_t^T g_t$", "transpose"),
        ("r[L]", r"integer\(L\)"),
        ("r[n]", 'index = "n"'),
        ("sum(a[k], k, 0, T/2)", r"floor\(T/2\)"),
        ("sum(a[k], k, 0)", "its two limits"),
        ("sum(c[k], k, 0, T)", "unknown sequence c"),
        ("sum(a[k], k, 0, T) + a[k]", r"integer\(k\)"),
        ("r[2^(t - T)]", "must be an integer"),
        ("∑T k=1 ak", "ambiguous"),
        ("sum(a[k] for k in range(T))", "its two limits"),
        ("r_T", r"write r\[T\]"),
        ("b_k+1", "ambiguous"),
        ("factorial(10^9)", "too large"),
        ("sum(" * 5 + "1" + ", k, 0, T)" * 5, "nested more than 4"),
    ],
)
def test_refusals(written, message):
    with pytest.raises(InputError, match=message):
        bounded(written)


def test_a_superscript_that_is_no_horizon_is_a_transpose():
    claim = {"name": "c", "statement": r"$x^T y \le 1$"}
    with pytest.raises(InputError, match="transpose"):
        study_from_data({"assume": "x, y > 0", "claim": [claim]}, "study")
    study = study_from_data({"assume": "x, y, T > 0", "claim": [claim]}, "study")
    assert meaning(study) == "x^T*y"


def test_sum_is_still_a_name_for_a_sequence():
    study = load(r"$\mathrm{sum}_t \ge 0$", step="sum[t+1] == sum[t] + a[t]")
    assert meaning(study) == "sum[t]"


@pytest.mark.parametrize(
    ("step", "meant"),
    [
        ("r[t] <= r[t-1]/2", "r[t+1] <= r[t]/2"),
        (r"$r_{t+1} \le r_t + r_{t-1}$", "r[t+2] <= r[t+1] + r[t]"),
        ("r[t] <= r[t-1] for t >= 2", "r[t+2] <= r[t+1]"),
        ("r[t+1] <= r[t-tau]", "(r[t+1] <= r[t-tau] for t - tau >= 0)"),
        ("r[t+1] <= r[floor(t/2)]", "r[t+1] <= r[floor(t/2)]"),
        ("r[t] <= sum(a[k-1], k, 1, t)", "r[t] <= sum(a[k-1], k, 1, t)"),
        ("r[t] <= sum(a[t-k], k, 0, t)", "r[t] <= sum(a[t-k], k, 0, t)"),
        ("r[t] <= sum(a[k], k, t - tau, t)", "(r[t] <= sum(a[k], k, t - tau, t) for t - tau >= 0)"),
        ("r[t] <= max_over(a[k], k, 0, t - 1)", "r[t+1] <= max_over(a[k], k, 0, t + 1 - 1)"),
        ("r[t] == (1 if t == 0 else r[t-1])", "r[t] == (1 if t == 0 else r[t-1])"),
        ("r[t] == (r[t-1] if t >= 1 else 1)", "r[t] == (r[t-1] if t >= 1 else 1)"),
        ("r[t+1] <= r[t] for t = 0, ..., T - 1", "(r[t+1] <= r[t] for t <= T - 1)"),
        ("r[t+1] <= r[t] for t >= T", "(r[t+1] <= r[t] for t >= T)"),
    ],
)
def test_a_step_holds_where_its_terms_exist(step, meant):
    assert chains(load(step=step).recurrence.step) == [meant]


@pytest.mark.parametrize("step", ["r[t] <= r[t-1] for t >= 0", "r[t] <= sum(a[k-1], k, 0, t)"])
def test_a_step_that_needs_a_term_before_the_start_is_refused(step):
    with pytest.raises(InputError, match="before the first index"):
        load(step=step)


def from_python(statement, **claim):
    claims = [{"name": "c", "statement": statement, **claim}]
    return rateproof.study(recurrence={"always": "a[t] >= 0"}, claim=claims)


def test_sympy_sums_are_read_and_their_variables_assume_nothing():
    a, t = sympy.IndexedBase("a"), sympy.Symbol("t")
    j, k, horizon = sympy.symbols("j k T", integer=True, positive=True)
    nested = sympy.Sum(a[k] * sympy.Product(a[j], (j, k + 1, t)), (k, 1, t))
    study = from_python(nested + a[horizon] / sympy.binomial(horizon, 2) <= 1)
    assert "sum(a[k]*prod(a[j], j, k + 1, t), k, 1, t)" in meaning(study)
    assert "a[T]/binomial(T, 2)" in meaning(study)
    assert study.integers == {"T"}


def test_a_sympy_range_that_may_be_reversed_is_refused():
    a, (k, m, t) = sympy.IndexedBase("a"), sympy.symbols("k m t", integer=True)
    claim = sympy.Sum(a[k], (k, m, t)) >= 0
    with pytest.raises(InputError, match="SymPy reverses"):
        from_python(claim)
    assert meaning(from_python(claim, when="t >= m")) == "sum(a[k], k, m, t)"


def test_an_empty_range_is_empty_in_sympy_too():
    total = to_sympy(bounded("sum(k, k, 5, T) + prod(k, k, 5, T)").claims[0].statement[0].left)
    (horizon,) = total.free_symbols
    assert [total.subs(horizon, n).doit() for n in (1, 6)] == [0 + 1, 11 + 30]


@pytest.mark.parametrize(
    "formula", ["sum(a[k+1], k, 0, T - 1)", "min_over(sum(a[j], j, 0, k), k, 1, t)", "a[t-1]"]
)
def test_a_sum_comes_back_from_sympy(formula):
    assert text(from_sympy(to_sympy(bounded(formula).claims[0].statement[0].left))) == formula


def test_a_problem_can_claim_a_sum_of_its_errors():
    data = {
        "assume": ["integer(T)", "T >= 1", "v > 0", "D > 0"],
        "problem": {"component": "norm(w - xi)^2/2", "random": {"xi": "gaussian(m, v)"}, "Y0": "D"},
        "algorithm": {"step": "1/2"},
        "claim": [{"name": "c", "statement": "sum(eta[k]*Y[k] - N, k, 0, T) <= Y0"}],
    }
    study = study_from_data(data, "study")
    conjecture = pose(study, study.claims[0])
    assert set(conjecture.recurrence.sequences) == {"Y", "eta"}
    assert text(expand(conjecture.statement[0])) == "sum(eta[k]*Y[k] - v, k, 0, T) <= D"


def test_a_step_whose_range_ends_may_also_go_on():
    (doubt,) = load(step="r[t+1] <= r[t] for t = 0, ..., T - 1").doubts
    assert chains(doubt.other.recurrence.step) == ["r[t+1] <= r[t]"]


def test_under_a_later_start_a_delay_begins_later():
    recurrence = {"initial": "r[1] == 1", "step": "r[t+1] <= r[t-tau]"}
    (doubt,) = study_from_data({"assume": ASSUME, "recurrence": recurrence}, "study").doubts
    applies = Formula(doubt.other.recurrence.step[0].left.condition)
    assert [applies.decide({"tau": Fraction(3)}, t) for t in (3, 4)] == [False, True]


def test_a_comparison_beside_one_that_looks_back_may_begin_earlier():
    study = load(step="g[t] <= 1, r[t] <= r[t-1]")
    (doubt,) = study.doubts
    assert chains(study.recurrence.step) == ["g[t+1] <= 1", "r[t+1] <= r[t]"]
    assert chains(doubt.other.recurrence.step) == ["g[t] <= 1", "r[t+1] <= r[t]"]
    assert not load(step="g[t] <= 1, r[t] <= r[t-1] for t >= 1").doubts


def bounded_at_one_index(statement, **claim):
    recurrence = {"start": 0, "initial": "r[0] == 0", "step": "r[t+1] == r[t] + g[t]"}
    claims = [{"name": "c", "statement": statement, **claim}]
    recurrence["always"] = ["0 <= a[t] <= 9", "0 <= g[t] <= 9", "a[t] + g[t] <= 10"]
    return rateproof.study(assume=ASSUME[:2], recurrence=recurrence, claim=claims)


@pytest.mark.parametrize(
    ("statement", "when"),
    [
        (r"$\sum_{t=1}^T a_t \le T \text{ if } a_t \le 1 \text{ for all } t$", []),
        ("sum(a[k], k, 1, t) <= t", "a[t] <= 1"),
        ("r[T] <= T", "g[t] <= 1"),
        ("r[3] <= 3", "g[t] <= 1"),
    ],
)
def test_a_bound_that_may_be_meant_for_every_summand_refutes_nothing(statement, when):
    with pytest.raises(InputError, match="can be meant at every t"):
        rateproof.check(bounded_at_one_index(statement, when=when))


def test_a_certificate_whose_sequences_have_no_start_proves_no_claim_that_looks_back(tmp_path):
    study = from_python("a[t-1]^2 >= 0")
    square = ["^", ["shift", "a", -1], "2"]
    stated = {"when": [], "statement": [[">=", square, "0"]]}
    fact = {"id": 1, "claim": stated["statement"][0], "rule": "algebra", "multiplier": "1"}
    lemma = {**stated, "bases": [], "step": [fact | {"term": ["square", square[1]]}]}
    theorem = encode_theorem(pose(study, study.claims[0])) | stated
    path = tmp_path / "c.json"
    path.write_text(
        json.dumps({"format": FORMAT, "version": 1, "theorem": theorem, "lemmas": [lemma]})
    )
    assert rateproof.verify(path).accepted
    assert "terms before the start" in rateproof.verify(path, study=study).reason
