"""The formula tree: binding, computed indices and inner products."""

import pickle
import subprocess
import sys

import pytest

from proofs.formula.tree import (
    ONE,
    ZERO,
    BoundVariable,
    Gram,
    Over,
    Sym,
    T,
    Term,
    TermAt,
    at,
    depends_on_index,
    free_variables,
    gram,
    gram_entries,
    lift,
    parameter,
    shift,
    substitute,
    term_at,
)

k, j, horizon = BoundVariable("k"), BoundVariable("j"), Sym("T")


def total(body, variable=k, high=T):
    return Over("sum", body, variable, ZERO, high)


@pytest.mark.parametrize(
    ("index", "term"),
    [
        (T, Term("x")),
        (T - 1 + 3, Term("x", 2)),
        (lift(4) + 1, Term("x", 5, fixed=True)),
        (T - 1, TermAt("x", T - 1)),
        (1 + horizon + 1, TermAt("x", horizon + 2)),
        (k + 1 - 1, TermAt("x", k)),
    ],
)
def test_an_index_has_one_form(index, term):
    assert term_at("x", index) == term


def test_moving_a_formula_moves_each_index_once():
    assert shift(TermAt("x", T - 1) + Term("y"), 1) == Term("x") + Term("y", 1)
    assert at(TermAt("x", T - 1) + Term("y", 1), 3) == Term("x", 2, True) + Term("y", 4, True)
    assert at(Term("x", 1) * T, horizon) == TermAt("x", horizon + 1) * horizon


def test_a_sum_depends_on_the_index_only_through_t():
    assert depends_on_index(total(TermAt("x", k)))
    assert not depends_on_index(total(TermAt("x", k), high=horizon))


def test_a_bound_variable_is_not_replaced_but_a_limit_is():
    replaced = substitute(total(k, high=k), {k: ONE})
    assert replaced == total(replaced.variable, replaced.variable, ONE)


@pytest.mark.parametrize("put", [lambda sum_: at(sum_, k), lambda sum_: substitute(sum_, {T: k})])
def test_a_variable_is_not_captured(put):
    moved = put(total(k * T))
    assert moved.variable != k
    assert moved == total(moved.variable * k, moved.variable, k)


def test_free_variables():
    assert free_variables(total(k * j)) == {j}
    assert free_variables(total(k, high=k)) == {k}


def test_an_inner_product_is_a_parameter_that_knows_its_vectors():
    assert gram("m", "a").vectors == ("a", "m")
    assert gram("m", "a") == Sym("dot(a, m)")
    assert gram_entries(parameter("norm(m)") * Sym("m")) == (gram("m", "m"),)
    assert not isinstance(parameter("mean(s)"), Gram)


def test_a_formula_hashes_alike_in_another_process():
    formula = Sym("a") + Term("x") * gram("a", "b")
    hash(formula)
    script = (
        "import pickle, sys\n"
        "from proofs.formula.tree import *\n"
        "print(pickle.load(sys.stdin.buffer) in {Sym('a') + Term('x')*gram('a', 'b')})"
    )
    found = subprocess.check_output([sys.executable, "-c", script], input=pickle.dumps(formula))
    assert found.strip() == b"True"
