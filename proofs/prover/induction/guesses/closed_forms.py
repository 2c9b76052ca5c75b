"""The solution of a linear step, as a bound."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from proofs.budget import OutOfWork
from proofs.certificate.proof import Position
from proofs.formula.equations import guess_line
from proofs.formula.ratio import Ring
from proofs.formula.tree import (
    Expr,
    If,
    Op,
    Rel,
    T,
    Term,
    at,
    call,
    depends_on_index,
    rewrite,
    substitute,
    terms,
    walk,
)
from proofs.prover.induction.guesses.sequences import advanced, first_bounds, standing_conditions
from proofs.prover.induction.hypotheses import instance
from proofs.study.conjecture import Conjecture
from proofs.study.model import Hint


def closed_forms(conjecture: Conjecture) -> Iterator[Hint]:
    when = standing_conditions(conjecture)
    for x in advanced(conjecture):
        with suppress(OutOfWork):
            yield from (replace(h, when=when + h.when) for h in _bounds(conjecture, x))


def _bounds(conjecture: Conjecture, x: Term) -> Iterator[Hint]:
    """Bounds in closed form for a step x' ≤ a·x + b, or x' ≥ a·x + b."""
    following, start = Term(x.name, 1), conjecture.recurrence.start
    steps = instance(conjecture.recurrence.step, Position(0))
    defined: dict[Expr, Expr] = {
        r.left: r.right
        for r in steps
        if r.op == "==" and r.left in terms(r) and r.left != following
    }
    lower, upper = first_bounds(conjecture, x)
    for step in steps:
        if following not in (step.left, step.right):
            continue
        is_upper = step.left == following
        update = substitute(step.right if is_upper else step.left, defined)
        for phase, guards in _first_phases(update):
            ring = Ring()
            line = guess_line(ring, phase, x)
            if line is None or terms(*line):
                continue
            if is_upper or step.op == "==":
                for bound in _solutions(ring, *line, upper[0], start):
                    yield Hint((Rel("<=", x, bound),), guards)
            if not is_upper or step.op == "==":
                for bound in _solutions(ring, *line, lower[0], start):
                    yield Hint((Rel(">=", x, bound),), guards)


def _first_phases(update: Expr) -> Iterator[tuple[Expr, tuple[Rel, ...]]]:
    """The step itself, and the first phase of a piecewise schedule with the indices it reaches."""
    yield update, ()
    for condition in dict.fromkeys(e.condition for e in walk(update) if isinstance(e, If)):
        if depends_on_index(condition) and not terms(condition):
            phase = rewrite(update, lambda e: e.then if isinstance(e, If) else e)
            yield phase, (substitute(condition, {T: T - 1}),)


def _is_steady(ring: Ring, expr: Expr) -> bool:
    return not depends_on_index(ring.tidy(expr))


def _ratio_of_terms(ring: Ring, b: Expr) -> Expr | None:
    """r, if b is a constant times r^t."""
    for node in walk(b):
        if isinstance(node, Op) and node.name == "^" and depends_on_index(node.args[1]):
            base, exponent = node.args
            if _is_steady(ring, base + b / node) and _is_steady(ring, exponent - T):
                return base
    return None


def _solutions(ring: Ring, a: Expr, b: Expr, first: Expr, start: int) -> Iterator[Expr]:
    elapsed = T - start if start else T
    if _is_steady(ring, a) and (r := _ratio_of_terms(ring, b)):
        # Noise that decays like r^t: add the solution b/(r − a), and let the rest decay like a^t.
        if not ring.ratio(r - a).top.is_zero():
            yield a**elapsed * (first - at(b, start) / (r - a)) + b / (r - a)
    elif ring.ratio(a).constant == 1:
        yield first + elapsed * b
    elif _is_steady(ring, a) and _is_steady(ring, b):
        level = ring.tidy(b / (1 - a))
        yield a**elapsed * first + level
        yield a**elapsed * (first - level) + level
        yield call("max", first, level)
    elif line := guess_line(ring, 1 / (1 - a), T):
        # a = 1 − p/u with u = t + constant: the start decays like u^−p, and noise c/u² like 1/u.
        p, u = ring.tidy(1 / line[0]), ring.tidy(T + line[1] / line[0])
        u0, c = ring.tidy(at(u, start)), ring.tidy(b * u**2)
        if _is_steady(ring, c) and ring.ratio(p).constant != 1:
            level = ring.tidy(c / (p - 1))
            yield first * ring.tidy(u0 / u) ** p + ring.tidy(level / u)
            yield call("max", ring.tidy(u0 * first), level) / u
            early = ring.tidy((1 + 1 / u0) * c / u0)
            yield call("max", ring.tidy(u0 * first), level, early) / u
