"""Slips of typing and of copying, each with what its author meant (model-labelled)."""

import pytest

import rateproof
from proofs.claims.conjectures import pose
from proofs.claims.strays import refuse_strays
from proofs.errors import InputError
from proofs.formula.text import chains

HALVING = {"initial": "x[0] == 1", "step": "x[t+1] == x[t]/2"}
LOOSE = {"step": "r[t+1] == r[t]/2", "always": "r[t] >= 0"}
PROBLEM = {"component": "3*norm(w - xi)^2/2", "start": "xi", "random": {"xi": "gaussian(0, 1)"}}


def study(statement, when=(), **keys):
    return rateproof.study(claim={"name": "c", "statement": statement, "when": when}, **keys)


def said(found):
    (claim,) = found.claims
    return "; ".join((*chains(claim.statement), *chains(claim.when)))


@pytest.mark.parametrize(
    ("written", "keys", "meant"),
    [
        (r"$(3) \quad a \ge 2a$", {}, "a >= 2*a"),
        (r"$a \overset{(i)}{\le} 2a \stackrel{(3)}{\le} 3a$", {}, "a <= 2*a <= 3*a"),
        ("log_2(a) <= 3", {}, "log(a)/log(2) <= 3"),
        ("a > 1 for 0 < a < inf", {}, "a > 1; 0 < a"),
        ("x_t <= x_0", {"recurrence": HALVING | {"initial": "x_0 = 1"}}, "x[t] <= x[0]"),
        ("$x_t \\le x_0$", {"recurrence": HALVING | {"initial": "x0 = 1"}}, "x[t] <= x[0]"),
        ("x_{t+1} <= x_t+1", {"recurrence": HALVING}, "x[t+1] <= x[t] + 1"),
        ("x_t + 1 >= 0", {"recurrence": HALVING}, "x[t] + 1 >= 0"),
        ("t^2 >= t for all integers t > 0", {}, "t^2 >= t; t > 0"),
        ("t^2 >= t for t = 0, 1, 2, ...", {}, "t^2 >= t; 0 <= t"),
        ("t^2 >= t for t > 0", {"index": "t"}, "t^2 >= t; t > 0"),
        ("2^t >= 1 + t for t >= 0", {}, "2^t >= 1 + t; t >= 0"),
        ("1/t <= 1 for t >= 1", {}, "1/t <= 1; t >= 1"),
        (r"$\mu(t+1) \le \mu(t+2)$", {"assume": "mu > 0"}, "mu*(t + 1) <= mu*(t + 2)"),
        ("√κ − 1 ≥ 0", {}, "sqrt(kappa) - 1 >= 0"),
        (r"$h(1-q) \le h(1+q)$", {"assume": "h > 0"}, "h*(1 - q) <= h*(1 + q)"),
        (r"$V(1-q) \le V$", {"assume": "V > 0"}, "V*(1 - q) <= V"),
        (r"$\Delta f^2 \le \Delta$", {}, "Delta*f^2 <= Delta"),
        (r"$\mathrm{L} \ge 0$", {"assume": "L > 0"}, "L >= 0"),
        ("r[t] <= R0", {"recurrence": LOOSE | {"initial": "r[0] <= 1"}}, "r[t] <= R0"),
        (
            ["x[t] <= 2", "x[t] < 1 for t >= 1"],
            {"recurrence": HALVING},
            "x[t] <= 2; (x[t] < 1 for t >= 1)",
        ),
    ],
)
def test_one_reading(written, keys, meant):
    found = study(written, **keys)
    assert (said(found), found.doubts) == (meant, ())


@pytest.mark.parametrize(
    ("written", "keys", "second"),
    [
        ("t^2 >= t for all t > 0", {}, "t_real^2 >= t_real; t_real > 0"),
        ("t^2 >= t", {"when": "t >= 1/2"}, "t_real^2 >= t_real; t_real >= 1/2"),
        ("t^2 >= t", {"when": "0 <= t <= 1"}, "t_real^2 >= t_real; 0 <= t_real <= 1"),
        ("t^2 >= t for t > a", {"assume": "a > 0"}, "t_real^2 >= t_real; t_real > a"),
        (["t^2 >= t for t > 0", "1 > 0"], {}, "(t_real^2 >= t_real for t_real > 0); 1 > 0"),
        ("x_t+1 <= x_t", {"recurrence": HALVING}, "x[t+1] <= x[t]"),
        ("1/√t + 1 ≤ 1", {}, "1/sqrt(t + 1) <= 1"),
        ("a^1/2 <= a", {}, "a^(1/2) <= a"),
        ("a^-1/2 <= a", {}, "a^(-1/2) <= a"),
        (r"$\mathrm{L} \le L$", {}, "L_rm <= L"),
        (
            "x[t] <= 1 for t >= 1 and x[t+1] < 0",
            {"recurrence": HALVING},
            "x[t] <= 1; x[t+1] < 0; t >= 1",
        ),
    ],
)
def test_a_second_reading(written, keys, second):
    (doubt,) = study(written, **keys).doubts
    assert said(doubt.other) == second


@pytest.mark.parametrize("name", ["R0", "r_init", "D_0", "R_0"])
def test_a_name_like_a_first_value_may_be_the_first_term(name):
    (doubt,) = study(f"r[t] <= {name}", assume=f"{name} > 0", recurrence=LOOSE).doubts
    assert chains(doubt.other.recurrence.initial) == [f"r[0] == {name}"]


@pytest.mark.parametrize(
    ("written", "keys", "advice"),
    [
        ("t^2 >= t for all real t > 0", {}, "a whole number"),
        ("t^2 >= t", {"assume": "t > 0"}, 'index = "n"'),
        ("a < 10−3", {}, "10^(-3)"),
        ("a ≤ 2.²", {}, "footnote"),
        ("f* -1 <= f", {}, "f_star"),
        (r"$V(x+1) \ge V(x-1)$", {"assume": "V > 0"}, "is a function"),
        (r"$V^2(x+1) \ge V^2(x+2)$", {"assume": "V > 0"}, "is a function"),
        (r"$E[X^2] \le E[X]^2$", {"assume": "E > 0"}, "mathbb{E}"),
        (r"$\Delta x_t \le 0$", {"recurrence": HALVING}, "one quantity"),
        (r"$\Delta f^2 \ge 0$", {"assume": r"$\Delta f > 0$"}, "one quantity"),
        ("$lr^2 > 0$", {"assume": "$lr > 0$"}, "one quantity"),
        ("$q^(t+1) > 0$", {}, "use braces"),
        ("x[t] <= 1 for t >= 0 and x[t] < 0 for t >= 2", {"recurrence": HALVING}, "list entry"),
        ("Y[t] <= 1 for t <= N", {"problem": PROBLEM}, "no number of steps"),
    ],
)
def test_a_refusal(written, keys, advice):
    with pytest.raises(InputError) as caught:
        study(written, **keys)
    assert advice in caught.value.message


def refute(found):
    refuse_strays(found, found.claims[0], pose(found, found.claims[0]))


@pytest.mark.parametrize(
    ("written", "keys", "advice"),
    [
        ("x[t] <= 2^(-k) for k >= 0", {}, "looks like the index"),
        ("x[t] <= 1/T", {"assume": "T >= 1"}, "t == T"),
        (r"$x_t \le C/(t+1)$, where $C > 0$", {}, "a suitable one"),
        (r"$x_t \le \rho^t$ with $\rho \in (0, 1)$", {}, "a suitable one"),
        (["x[t] <= G2", "x[t] <= 2*G2"], {"assume": "G > 1"}, "G^2"),
    ],
)
def test_what_cannot_carry_a_refutation(written, keys, advice):
    with pytest.raises(InputError) as caught:
        refute(study(written, recurrence=HALVING, **keys))
    assert advice in caught.value.message


@pytest.mark.parametrize(
    ("written", "keys"),
    [
        ("x[t] <= 1/(4*T) for t >= T", {"assume": "T >= 1"}),
        ("x[t] <= n", {"assume": "n > 0"}),
        ("x[t] <= C/(t + 1) for all C > 0", {}),
        ("x[t] <= q^t where q >= 1/4", {}),
    ],
)
def test_what_can_carry_one(written, keys):
    found = study(written, recurrence=HALVING, **keys)
    assert rateproof.check(found, evidence=False)["c"].verdict == "refuted"


def test_a_real_t_gets_a_verdict_only_if_it_does_not_matter():
    assert rateproof.check(study("t^2 + 1 > t for all t > 0"))["c"].verdict == "proved"
    with pytest.raises(InputError, match="any real number"):
        rateproof.check(study("t^2 >= t for all t > 0"))


@pytest.mark.parametrize("assume", [(), "mu_F > 0"])
def test_mu_f_is_the_strong_convexity(assume):
    found = study("mu_F == 3", problem=PROBLEM, assume=assume)
    assert rateproof.check(found)["c"].verdict == "proved"


def test_a_certificate_of_one_reading_does_not_settle_a_study_with_two():
    certificate = rateproof.check(study("t^2 >= t for t > 0", index="t"))["c"].certificate
    with pytest.raises(InputError, match="any real number"):
        rateproof.verify(certificate, study("t^2 >= t for t > 0"))
