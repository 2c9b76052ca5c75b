"""The store of facts, handed no search but a look at what it holds."""

import numpy as np
import pytest

from proofs.budget import Budget, OutOfWork
from proofs.formula.ratio import Ring, constant_of
from proofs.formula.tree import ONE, ZERO, Rel, Sym, lift
from proofs.prover.facts.known import Contradiction, Known, algebra
from proofs.prover.facts.store import FactStore

a, b, n, x = map(Sym, "abnx")


def look_up(store, poly, allowance, strict):
    if poly.is_constant():
        return Known.number(store.ring, constant_of(poly)) if constant_of(poly) > 0 else None
    known = store.proved.get(str(poly))
    return known if known and (known.strict or not strict) else None


def store_of(given):
    store = FactStore(Ring(given.cloud.order), given.cloud, Budget(work=1000), look_up)
    for fact in given.facts:
        store.add(Known(poly(store, fact.claim.right - fact.claim.left), fact.claim.op, fact))
    return store


def poly(store, expr):
    return store.ring.ratio(expr).top


def last_known(given, store):
    """The sign and polynomial of the latest inequality, once the checker has confirmed it."""
    known = store.knowns[-1]
    given.check(algebra(Rel(known.sign, ZERO, store.ring.formula(known.poly)), known.term))
    return known.sign, known.poly


def test_an_equation_removes_its_variable_from_earlier_facts(premises):
    given = premises(Rel("<=", ONE, x), Rel("==", x, a + b))
    store = store_of(given)
    assert last_known(given, store) == ("<=", poly(store, a + b - 1))


def test_a_positive_factor_is_dropped(premises):
    given = premises(Rel("<", ZERO, a), Rel("<=", ZERO, 2 * a * (x - 1)))
    store = store_of(given)
    assert last_known(given, store) == ("<=", poly(store, x - 1))


def test_a_factor_that_may_vanish_stays(premises):
    given = premises(Rel("<=", ZERO, a), Rel("<=", ZERO, a * (x - 1)))
    store = store_of(given)
    assert last_known(given, store) == ("<=", poly(store, a * (x - 1)))


@pytest.mark.parametrize(("v", "sign", "bound"), [(n, "<=", 4), (x, "<", 3)])
def test_only_an_integer_above_3_is_at_least_4(premises, v, sign, bound):
    given = premises(Rel("<", lift(3), v))
    store = store_of(given)
    assert last_known(given, store) == (sign, poly(store, v - bound))


@pytest.mark.parametrize(
    "relations", [[Rel("<=", a, x), Rel("<=", x, a)], [Rel("<=", (x - a) ** 2, ZERO)]]
)
def test_inequalities_can_amount_to_an_equation(premises, relations):
    store = store_of(premises(*relations))
    assert store.reduce(poly(store, x - a))[0].is_zero()


@pytest.mark.parametrize(
    "relations",
    [
        [Rel("<", a, x), Rel("<=", x, a)],
        [Rel("==", x, a), Rel("==", x, a + 1)],
        [Rel("<", (x - a) ** 2, ZERO)],
    ],
)
def test_a_contradiction_comes_with_its_proof(premises, relations):
    given = premises(*relations)
    with pytest.raises(Contradiction) as raised:
        store_of(given)
    assert raised.value.fact.claim == Rel("<", ZERO, ZERO)
    given.check(raised.value.fact)


def test_a_branch_learns_apart_from_its_parent(premises):
    store = store_of(premises(Rel("<", ZERO, a)))
    branch = store.branch(Rel("<=", ZERO, x))
    branch.add(Known(poly(store, x), "<=", ZERO.value))
    assert branch.allows(poly(store, x)) and branch.prove(poly(store, x), 0)
    assert not store.allows(poly(store, x)) and not store.prove(poly(store, x), 0)


def test_a_brief_attempt_cannot_use_up_the_work(premises):
    store = store_of(premises())
    with store.briefly(10):
        while True:
            store.budget.spend(1)
    assert store.budget.work == 1000 - 11
    with pytest.raises(OutOfWork):
        store.budget.spend(1000)


def test_sample_points_meet_the_hypotheses_and_reach_their_edges(premises):
    point = premises(Rel("<", ZERO, a), Rel("<=", a, x), Rel("<=", x, 2 * a)).cloud.point
    share = point[x] / point[a]
    assert point[a].min() > 0
    assert (share.min(), share.max()) == pytest.approx((1, 2))
    assert np.array_equal(point[n], np.round(point[n]))
