"""What surrounds a formula changes the verdict as it would for a reader of the paper."""

import pytest

import rateproof
from proofs.formula.tree import Op, Sym, Term
from proofs.language import Vocabulary, parse_formula
from proofs.latex.printer import latex

HALVING = {"initial": "r[0] == 1", "step": "r[t+1] == r[t]/2"}
FROM_ONE = r"$r_{t+1} = r_t/2 \quad (t \ge 1)$"


def verdict(statement, assume=(), **recurrence):
    keys = {"recurrence": recurrence} if recurrence else {}
    study = rateproof.study(assume=assume, claim={"name": "c", "statement": statement}, **keys)
    (result,) = rateproof.check(study, timeout=20, evidence=False)
    return result.verdict


@pytest.mark.parametrize(
    ("statement", "status"),
    [
        (r"$r_t \le \frac12 \quad \forall t \ge 1$", "proved"),
        (r"$r_t \le \frac12 \quad \forall t \ge 0$", "refuted"),
        (r"$r_t \le \frac12 \qquad (2)$", "refuted"),
        (r"$r_t \le 1 \quad \forall t \in \mathbb{N}$", "proved"),
        (r"$r_t = \rho^t, \text{ where } \rho = 1/2$", "proved"),
        ([r"$r_t \le 1/2 \text{ for } t \ge 1$", r"$r_t \le 1$"], "proved"),
        ([r"$r_t \le 1 \text{ for } t \ge 1$", r"$r_t \le 1/2$"], "refuted"),
        ([r"$r_t \le 1/t, \ t \ge 1$", r"$r_t > 0$"], "proved"),
    ],
)
def test_a_range_limits_its_own_statement(statement, status):
    assert verdict(statement, **HALVING) == status


def test_the_range_of_a_step_is_its_start():
    assert verdict(r"$r_t \le 1/t$", initial="r[1] == 1", step=FROM_ONE) == "proved"


def test_a_step_says_nothing_before_its_range():
    assert verdict("r[1] <= 1", initial="r[0] == 1", step=FROM_ONE) == "refuted"
    assert verdict("r[t] <= 1", initial=["r[0] == 0", "r[1] == 1"], step=FROM_ONE) == "proved"


def test_a_step_size_after_where_is_the_one_used():
    step = r"$r_{t+1} = (1 - \eta_t) r_t, \text{ where } \eta_t = \frac{1}{t+2}$"
    assert verdict("r[t] == 1/(t + 1)", initial="r[0] == 1", step=step) == "proved"


def test_for_all_introduces_a_parameter():
    assert verdict(r"$x^2 \ge x \quad \forall x \in \mathbb{R}$") == "refuted"
    assert verdict("x >= 0", assume="real(x)") == "refuted"


def test_two_readings_that_differ_get_a_question():
    with pytest.raises(rateproof.InputError, match="can begin at 0 or at 1"):
        verdict(r"$r_t \le 1/2 \quad \forall t \in \mathbb{N}$", **HALVING)


def test_a_bold_vector_is_the_vector_of_the_problem():
    def component(written):
        problem = {"component": written, "start": "xi", "random": {"xi": "gaussian(0, 1)"}}
        return rateproof.study(problem=problem).problem.component

    assert component(r"$\|\mathbf{w} - \boldsymbol{\xi}\|^2$") == component("norm(w - xi)^2")


def test_names_that_look_different_print_so_and_read_back():
    names = (
        "L L_cal L_scr L_frak L_bb L_bf L_sf L_tt L_star L_ast L_hat L_cal_hat L_cal_0 L_bar_star"
    )
    names += " epsilon epsilon_var epsilon_var_0 mu_bf ell l E_bb a_cal x_hat_max x_prime_1"
    leaves = (*map(Sym, names.split()), Term("phi_var"), Term("phi"), Term("D_cal", 1))
    formula = Op("+", leaves)
    assert len(set(map(latex, leaves))) == len(leaves)
    assert [latex(Sym(name)) for name in ("L_cal", "epsilon_var", "L_ast")] == [
        r"\mathcal{L}",
        r"\varepsilon",
        "L^*",
    ]
    assert parse_formula(f"${latex(formula)}$", vocabulary=Vocabulary.of(formula)) == formula
