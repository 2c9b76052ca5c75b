"""From formulas to polynomials: domains, denominators, and what is known of each function."""

from fractions import Fraction

import pytest

from proofs.formula.tree import ONE, PI, ZERO, If, Rel, Sym, call, lift
from proofs.prover.facts.store import OpenCase, UnmetCondition

a, b, n, x = map(Sym, "abnx")
POSITIVE = Rel("<", ZERO, a), Rel("<", ZERO, b)
CONSEQUENCES = {
    "a denominator": Rel("<", ONE, (a + b) / a),
    "a negative denominator": Rel("<", 1 / -a, ZERO),
    "min": Rel("<=", call("min", a, x), a),
    "abs": Rel("==", call("abs", -a), a),
    "floor": Rel("<", x - 1, call("floor", x)),
    "ceil": Rel("<=", ONE, call("ceil", a)),
    "sqrt": Rel("==", call("sqrt", a * a * b), a * call("sqrt", b)),
    "exp": Rel("<=", 1 + x, call("exp", x)),
    "log": Rel("==", call("log", a * b), call("log", a) + call("log", b)),
    "a logarithm of a number": Rel("<", call("log", 2), lift(Fraction(7, 10))),
    "a power": Rel("==", a**x * a, a ** (x + 1)),
    "pi": Rel("<", PI, lift(Fraction(355, 113))),
    "if": Rel("==", If(Rel("<", a, a + b), x, b), x),
}


@pytest.mark.parametrize("name", CONSEQUENCES)
def test_the_checker_accepts_what_is_shown(premises, name):
    given, relation = premises(*POSITIVE), CONSEQUENCES[name]
    context = given.context()
    context.cleared(relation, [])
    context.saturate()
    fact = context.show(relation)
    assert fact.claim == relation
    given.check(fact)


@pytest.mark.parametrize(
    ("formula", "condition"),
    [
        (x / x, Rel("<", ZERO, x)),
        (x**-2, Rel("<", ZERO, x)),
        (0 * call("log", a - b), Rel("<", ZERO, a - b)),
        (call("sqrt", x), Rel("<=", ZERO, x)),
        (x**a, Rel("<=", ZERO, x)),
    ],
)
def test_a_formula_that_may_be_undefined_names_its_condition(premises, formula, condition):
    with pytest.raises(UnmetCondition) as raised:
        premises(*POSITIVE).context().translate(formula, [])
    assert raised.value.condition == condition


def test_a_condition_that_can_go_either_way_asks_for_cases(premises):
    with pytest.raises(OpenCase) as raised:
        premises(*POSITIVE).context().translate(If(Rel("<=", a, b), a, b), [])
    assert raised.value.condition == Rel("<=", a, b)


def test_a_lemma_is_used_only_if_its_premises_are_shown(premises):
    context = premises(*POSITIVE).context()
    for v, used in ((x, False), (a, True)):
        claim = Rel("<=", ZERO, v**n)
        assert context.use("pow_positive", claim, Rel("<", ZERO, v)) == used
