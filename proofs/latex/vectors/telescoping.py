"""Whether a statement at every t is one inequality summed, or iterated, over the steps before t."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from proofs.formula.constants import folded, joined
from proofs.formula.tree import (
    ONE,
    Expr,
    Op,
    Over,
    Rel,
    Sym,
    Term,
    depends_on_index,
    expand,
    lift,
    rewrite,
    shift,
    substitute,
    terms,
)
from proofs.latex.proof.atoms import Atoms
from proofs.latex.proof.dependencies import gap
from proofs.latex.proof.forms import Factoring


@dataclass(frozen=True)
class Telescoping:
    """From t to t + 1 the statement gains `weight` times the inequality at t + `ahead`."""

    weight: Expr
    ahead: int
    extrema: tuple[str, ...]
    """`min_over` or `max_over`, if that stands for each of its terms in the sum."""


def telescoping(
    statement: Rel, step: Rel, sums: Mapping[str, Expr], is_plain: Callable[[Expr], bool]
) -> Telescoping | None:
    """`sums` are the running sums and extrema that the statement has by name."""
    now = expand(gap(statement))
    extrema: dict[Expr, Expr] = {}
    kinds = []
    for term in terms(later := shift(now, 1)):
        if isinstance(total := sums.get(term.name), Over) and total.name.endswith("_over"):
            extrema[_newest(total, term.offset)] = Sym(term.name)
            kinds.append(total.name)

    def opened(part: Expr) -> Expr:
        if not (isinstance(part, Term) and isinstance(total := sums.get(part.name), Over)):
            return part
        if total.name != "sum":
            return part if total.name == "prod" else Sym(part.name)
        added = [_newest(total, offset) for offset in range(1, part.offset + 1)]
        return part if part.fixed else joined("+", [Term(part.name), *added])

    gain = substitute(folded(rewrite(later - now, opened)), extrema)
    for ahead in (0, 1):
        size = substitute(folded(shift(expand(gap(step)), ahead)), extrema)
        ring = Atoms([gain, size])
        if not (ring.value(size).is_zero or ring.value(gain).is_zero):
            ratio = ring.value(gain) / ring.value(size)
            weight = Factoring(ring, lambda atom: atom, lambda _: False).product(ratio)
            if is_plain(weight):
                return Telescoping(weight, ahead, tuple(dict.fromkeys(kinds)))
    return None


def contraction(statement: Rel, step: Rel, is_plain: Callable[[Expr], bool]) -> Expr | None:
    """The constant c, if the step is V[t+1] ≤ c·V[t] and the statement V[t] ≤ a bound that each
    step multiplies by c."""
    quantity, bound = statement.left, expand(statement.right)
    if not isinstance(quantity, Term) or step.left != shift(quantity, 1) or step.op != "<=":
        return None

    def advanced(part: Expr) -> Expr:
        if not (isinstance(part, Op) and part.name == "^" and depends_on_index(part.args[1])):
            return part
        base, exponent = part.args
        rise = Atoms([exponent]).value(shift(exponent, 1) - exponent).constant
        return part * base ** lift(rise) if rise else shift(part, 1)

    later, factor = rewrite(bound, advanced), substitute(expand(step.right), {quantity: ONE})
    ring = Atoms([later, bound, step.right, factor])
    is_linear = (
        ring.value(step.right) == ring.value(factor * quantity) if ring.covers(quantity) else False
    )
    is_constant = is_plain(factor) and not depends_on_index(factor)
    only_powers = not depends_on_index(rewrite(bound, lambda x: ONE if advanced(x) != x else x))
    holds = (
        is_linear
        and is_constant
        and only_powers
        and ring.value(later) == ring.value(factor * bound)
    )
    return folded(factor) if holds else None


def _newest(total: Over, offset: int) -> Expr:
    """The last term of the range at t + offset."""
    last = (
        total.high.args[1]
        if isinstance(total.high, Op) and total.high.name == "max"
        else total.high
    )
    return folded(substitute(total.body, {total.variable: folded(shift(last, offset))}))
