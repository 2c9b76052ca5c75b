"""`factorial`: n! is n·(n − 1)!. A `binomial` is a quotient of factorials, or zero."""

from __future__ import annotations

from proofs.formula.tree import ONE, ZERO, Expr, Op, Rel, call
from proofs.prover.algebra.context import Context
from proofs.prover.facts.store import OpenCase

MOST_STEPS = 30


def rewrite(context: Context, atom: Op) -> bool:
    if atom.name == "binomial":
        return _by_factorials(context, atom)
    (n,) = atom.args
    value = context.ratio(n)
    if value.constant == 0:
        claim = Rel("==", atom, ONE)
        return context.use("factorial_zero", claim, Rel("==", n, ZERO), solve_for=atom)
    earlier = [other.args[0] for other in context.atoms if other.name == "factorial"]
    for m in [ZERO, *earlier]:
        steps = (value - context.ratio(m)).constant
        if steps is not None and abs(steps) <= MOST_STEPS and (m != n or steps):
            # An equal argument is reached by one step up and one down.
            nearer = m if abs(steps) == 1 else _moved(context, n, -1 if steps > 0 else 1)
            return _step(context, atom, *((nearer, n) if steps > 0 else (n, nearer)))
    return False


def _moved(context: Context, n: Expr, by: int) -> Expr:
    tidy = context.ring.quotient(context.ratio(n + by))
    return tidy if context.is_integer(tidy) else n + by


def _step(context: Context, atom: Op, m: Expr, n: Expr) -> bool:
    claim = Rel("==", call("factorial", n), n * call("factorial", m))
    premises = Rel("<=", ZERO, m), Rel("==", n, m + 1)
    return context.use("factorial_step", claim, *premises, solve_for=atom)


def _by_factorials(context: Context, atom: Op) -> bool:
    n, j = atom.args
    signs = Rel("<=", ZERO, n), Rel("<", n, j)
    if context.use("binomial_zero", Rel("==", atom, ZERO), *signs, solve_for=atom):
        return True
    m = _moved(context, n - j, 0)
    claim = Rel("==", atom * (call("factorial", j) * call("factorial", m)), call("factorial", n))
    premises = Rel("<=", ZERO, j), Rel("<=", ZERO, m), Rel("==", n, j + m)
    if not context.use("binomial_value", claim, *premises, solve_for=atom):
        del context.domains[atom]
        raise OpenCase(Rel("<=", j, n))
    return True


def define(context: Context, atom: Op) -> None:
    sign = Rel("<=", ZERO, atom.args[0])
    context.use("factorial_sign", Rel("<", ZERO, atom), sign)


def bound(context: Context, atom: Op) -> None:
    """Whatever else holds of a factorial takes an induction."""
