"""Whether a statement at every t is one inequality summed, or unrolled, over the steps before t."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from proofs.formula.constants import folded
from proofs.formula.ratio import Ratio
from proofs.formula.tree import (
    ONE,
    ZERO,
    Expr,
    Op,
    Over,
    Rel,
    Sym,
    T,
    Term,
    depends_on_index,
    expand,
    free_variables,
    lift,
    rewrite,
    shift,
    substitute,
    terms,
    walk,
)
from proofs.latex.proof.atoms import Atoms
from proofs.latex.proof.dependencies import gap
from proofs.latex.proof.forms import Factoring


@dataclass(frozen=True)
class Telescoping:
    """The statement at t + 1 is `factor` times that at t, plus `weight` times the inequality at
    t + `ahead`, plus `spare` times a maximum."""

    factor: Expr
    weight: Expr
    ahead: int
    extrema: tuple[str, ...]
    """`min_over` or `max_over`, if that stands for each of its terms in the sum."""
    spare: Expr


def telescoping(
    statement: Rel, step: Rel, sums: Mapping[str, Expr], is_plain: Callable[[Expr], bool]
) -> Telescoping | None:
    """`sums` are the running sums and extrema that the statement has by name."""
    now, inequality = expand(gap(statement)), expand(gap(step))
    extrema: dict[Expr, Expr] = {}
    kinds: dict[Expr, str] = {}
    for term in terms(later := shift(now, 1)):
        if isinstance(total := sums.get(term.name), Over) and total.name.endswith("_over"):
            extrema[_newest(total, term.offset)] = Sym(term.name)
            kinds[Sym(term.name)] = total.name

    def opened(part: Expr) -> Expr:
        if not (isinstance(part, Term) and isinstance(total := sums.get(part.name), Over)):
            return part
        if total.name != "sum":
            return part if total.name == "prod" else Sym(part.name)
        if part.fixed or not part.offset:
            return part
        earlier = opened(Term(part.name, part.offset - 1))
        return _discount(total) * earlier + _newest(total, part.offset)

    def alike(formula: Expr) -> Expr:
        return _with_plain_powers(substitute(folded(rewrite(formula, opened)), extrema))

    moving = [term for term in terms(inequality) if not is_plain(term)]
    for factor in _factors(inequality, moving, is_plain):
        for ahead in (0, 1) if moving else ():
            gain, size = alike(later - factor * now), alike(shift(inequality, ahead))
            newest = shift(max(moving, key=lambda term: term.offset), ahead)
            if (weight := _quotient(gain, size, newest)) is None or not is_plain(weight):
                continue
            rest = _tidy(gain - weight * size)
            most = next((name for name, kind in kinds.items() if kind == "max_over"), ONE)
            spare = _tidy(rest / most)
            if weight != ZERO and (
                rest == ZERO or (most != ONE and _is_free(spare, most, is_plain))
            ):
                return Telescoping(
                    factor, weight, ahead, tuple(dict.fromkeys(kinds.values())), spare
                )
    return None


def _is_free(formula: Expr, name: Expr, is_plain: Callable[[Expr], bool]) -> bool:
    return name not in walk(formula) and is_plain(formula)


def _factors(step: Expr, moving: list[Term], is_plain: Callable[[Expr], bool]) -> Iterator[Expr]:
    """1, and the constant c of a step that reads V[t+1] ≤ c·V[t] + …."""
    yield ONE
    for term in (term for term in moving if shift(term, 1) in moving and not term.fixed):
        ring = Atoms([step, term, shift(term, 1)])
        old, new = (_coefficient(ring, ring.value(step), x) for x in (term, shift(term, 1)))
        if old is not None and new is not None:
            factor = _written(ring, -old / new)
            yield from [factor] if is_plain(factor) and not depends_on_index(factor) else ()


def _quotient(top: Expr, bottom: Expr, term: Expr) -> Expr | None:
    """Of the coefficients that the term has in the two."""
    ring = Atoms([top, bottom, term])
    above, below = (_coefficient(ring, ring.value(x), term) for x in (top, bottom))
    return None if above is None or below is None else _written(ring, above / below)


def _coefficient(ring: Atoms, value: Ratio, term: Expr) -> Ratio | None:
    parts = value.coefficients(ring.atoms.index(term))
    return parts[1] if len(parts) == 2 else None


def _written(ring: Atoms, value: Ratio) -> Expr:
    return Factoring(ring, lambda atom: atom, lambda _: False).product(value)


def _tidy(formula: Expr) -> Expr:
    ring = Atoms([formula])
    return _written(ring, ring.value(formula))


def _with_plain_powers(formula: Expr) -> Expr:
    """With c^(t + 2) as c^t·c², and each base written in one way."""

    def rule(part: Expr) -> Expr:
        if not (isinstance(part, Op) and part.name == "^" and depends_on_index(part.args[1])):
            return part
        base, exponent = part.args
        at_zero = substitute(exponent, dict.fromkeys([T, *free_variables(exponent)], ZERO))
        whole = Atoms([at_zero]).value(at_zero).constant
        if whole is None or whole.denominator != 1:
            return part
        moving = _tidy(exponent - whole)
        return base ** lift(whole) * (ONE if moving == ZERO else _tidy(base) ** moving)

    return rewrite(formula, rule)


def _discount(total: Over) -> Expr:
    """By how much each summand grows from t to t + 1, as does c^(t − k)."""
    return _tidy(_with_plain_powers(shift(total.body, 1) / total.body))


def _newest(total: Over, offset: int) -> Expr:
    """The last term of the range at t + offset."""
    match total.high:
        case Op("max", (_, last)) | last:
            index = folded(shift(last, offset))
    return folded(substitute(shift(total.body, offset), {total.variable: index}))
