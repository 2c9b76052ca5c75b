"""Computed indices and limits: that they are integers, and from which t on their terms exist."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import replace
from typing import TypeAlias

from proofs.errors import InputError
from proofs.formula.integers import fractional_part
from proofs.formula.text import text
from proofs.formula.tree import (
    ZERO,
    BoundVariable,
    Expr,
    If,
    Index,
    Node,
    Op,
    Over,
    Rel,
    Sym,
    T,
    Term,
    TermAt,
    call,
    children,
    depends_on_index,
    expand,
    free_variables,
    lift,
    rewrite,
    substitute,
    symbols,
    term_at,
    walk,
    whole_number,
)

Floors: TypeAlias = Mapping[Expr, int]
"""Numbers that the index, some parameters and some bound variables do not go below."""
MOST_CASES = 6


def with_whole_indices(node: Node, integers: Set[str], floors: Floors) -> Node:
    """An index such as 2^k or n! is an integer by its value. A floor makes it one by its form."""
    ranges = [part for part in walk(node) if isinstance(part, Over)]
    known = dict(floors)
    for variable in dict.fromkeys(over.variable for over in ranges):
        lows = [least(expand(over.low), known) for over in ranges if over.variable == variable]
        known |= {variable: 0} if all(low is not None and low >= 0 for low in lows) else {}

    def rounded(part: Expr) -> Expr:
        match part:
            case Op("factorial" | "binomial", _):
                return call("floor", part)
            case Op("^", (_, exponent)) if _is_nonnegative(expand(exponent), known):
                if not any(fractional_part(arg, integers) for arg in part.args):
                    return call("floor", part)
            case Over(_, body, _, _, _) if not fractional_part(body, integers):
                return call("floor", part)
        return part

    def whole(place: Expr) -> Expr:
        return rewrite(place, rounded) if fractional_part(place, integers) else place

    def rule(part: Expr) -> Expr:
        if isinstance(part, Over):
            return replace(part, low=whole(part.low), high=whole(part.high))
        return TermAt(part.name, whole(part.index)) if isinstance(part, TermAt) else part

    return rewrite(node, rule) if ranges or any(type(p) is TermAt for p in walk(node)) else node


def require_integers(nodes: Iterable[Expr | Rel], integers: Set[str], index: str) -> None:
    for node in walk(*nodes):
        if isinstance(node, TermAt):
            role, places = f"the index of {text(node, index)}", [node.index]
        elif isinstance(node, Over):
            role, places = f"a limit of this {node.name}", [node.low, node.high]
        else:
            continue
        for place in places:
            if (part := fractional_part(place, integers)) is None:
                continue
            shown = text(part, index)
            fix = f"round it, as in floor({shown}) or ceil({shown})"
            if isinstance(part, Sym):
                fix = f"add integer({shown}) to `assume`"
                if len(shown) == 1 and shown.islower():
                    fix += f'. If {shown} is the index, put index = "{shown}" at the top'
            raise InputError(f"{role} must be an integer, and {shown} need not be one; {fix}")


def floors_of(assume: Iterable[Rel], start: int | None = None) -> dict[Expr, int]:
    """What assumptions such as `T >= 1` and `0 < m <= T` say."""
    floors: dict[Expr, int] = {} if start is None else {T: start}
    for rel in 2 * [relation.ascending() for relation in assume]:
        if (
            isinstance(rel.right, Sym | Index | BoundVariable)
            and (low := least(expand(rel.left), floors)) is not None
        ):
            floors[rel.right] = max(low, floors.get(rel.right, low))
    return floors


def least(expr: Expr, floors: Floors, cases: int = MOST_CASES) -> int | None:
    """A number that the formula does not go below where it is defined, if its form shows one."""
    form = linear_form(expr)
    total = form.pop(None, 0)
    for atom, weight in form.items():
        if cases and isinstance(atom, Op) and atom.name in ("min", "max"):
            others = (weight * (arg - atom) + expr for arg in atom.args)
            found = [least(other, floors, cases - 1) for other in others]
            known = [low for low in found if low is not None]
            if (atom.name == "max") == (weight > 0):
                return max(known, default=None)
            return min(known) if len(known) == len(found) else None
    for atom, weight in form.items():
        match atom:
            case Op("floor", (Op("/", (top, bottom)),)) if whole_number(bottom) == weight > 0:
                # n·⌊x/n⌋ ≥ x − n, which shows how long a window since a multiple of n is.
                rest = least(expr - weight * atom + top - weight, floors, cases)
                if rest is not None and any(other < 0 for other in form.values()):
                    return rest
    for atom, weight in form.items():
        low = floors.get(atom) if atom else None
        if isinstance(atom, Op) and atom.name in ("*", "/", "^", "floor", "ceil", "abs", "sqrt"):
            low = 0 if all(_is_nonnegative(arg, floors, cases) for arg in atom.args) else None
        elif isinstance(atom, Op) and atom.name in ("factorial", "binomial"):
            low = 0
        if low is None or weight < 0:
            return None
        total += weight * low
    return total


def _is_nonnegative(expr: Expr, floors: Floors, cases: int = MOST_CASES) -> bool:
    return (low := least(expr, floors, cases)) is not None and low >= 0


def linear_form(expr: Expr) -> dict[Expr | None, int]:
    """The whole multiples of its parts that a formula adds up. None stands for the number 1."""
    form: Counter[Expr | None] = Counter()
    pending = [(expr, 1)]
    while pending:
        part, weight = pending.pop()
        match part:
            case _ if (number := whole_number(part)) is not None:
                form[None] += weight * number
            case Op("+", summands):
                pending += ((summand, weight) for summand in summands)
            case Op("neg", (inner,)):
                pending.append((inner, -weight))
            case Op("*", (factor, inner)) if (number := whole_number(factor)) is not None:
                pending.append((inner, weight * number))
            case _:
                form[part] += weight
    return {part: weight for part, weight in form.items() if weight}


def existence(
    relations: Iterable[Node], start: int, floors: Floors, begins: Mapping[str, int] | None = None
) -> list[Rel]:
    """The conditions under which each term exists and no minimum or maximum is empty.

    `begins` has the first index of each sequence that does not begin at `start`.
    """

    def from_start(part: Expr) -> Expr:
        if not (begins and isinstance(part, Term | TermAt) and part.name in begins):
            return part
        if isinstance(part, Term) and part.fixed:
            return part
        place = part.index if isinstance(part, TermAt) else T + part.offset
        return term_at(part.name, place + (start - begins[part.name]))

    if begins:
        relations = [rewrite(relation, from_start) for relation in relations]
    known = {**floors, T: start}
    looking = (r for r in relations if any(isinstance(p, TermAt | Over) for p in walk(r)))
    found = (need for relation in looking for need in _needs(expand(relation), start, known))
    return list(dict.fromkeys(found))


def _needs(node: Expr | Rel, start: int, floors: Floors) -> Iterator[Rel]:
    """Each need is `a >= b`, and can be evaluated wherever those before it hold."""
    found: list[Rel] = []
    match node:
        case If(condition, then, otherwise):
            found += _needs(condition, start, floors)
            for need in _needs(then, start, _given(condition, floors)):
                found.append(_only_if(condition, need))
            for need in _needs(otherwise, start, _given(_opposite(condition, floors), floors)):
                found.append(Rel(">=", If(condition, need.right, need.left), need.right))
        case Over(name, body, variable, low, high):
            found += (*_needs(low, start, floors), *_needs(high, start, floors))
            extremum, filled = name.endswith("_over"), Rel(">=", high, low)
            found += [filled] if extremum else []
            inner = {leaf: floor for leaf, floor in floors.items() if leaf != variable}
            inner |= {} if (floor := least(low, floors)) is None else {variable: floor}
            for need in _needs(body, start, inner):
                worst = _at_worst(need, node)
                if not _is_met(worst, floors):
                    sure = extremum or _is_met(filled, floors)
                    found.append(worst if sure else _only_if(filled, worst))
        case _:
            found += (need for part in children(node) for need in _needs(part, start, floors))
            found += [Rel(">=", node.index, lift(start))] if isinstance(node, TermAt) else []
    return (need for need in found if not _is_met(need, floors))


def _given(test: Rel | None, floors: Floors) -> Floors:
    """The floors in a branch that is taken where `t >= 1`, or the like."""
    rel = test.ascending() if test else None
    if rel is None or not isinstance(rel.right, Index | BoundVariable):
        return floors
    if (low := least(rel.left, floors)) is None:
        return floors
    low += rel.op == "<"
    return {**floors, rel.right: max(low, floors.get(rel.right, low))}


def _opposite(test: Rel, floors: Floors) -> Rel | None:
    """What holds where the test fails. An equality fails upwards only if it is at the floor."""
    rel = test.ascending()
    if rel.op == "==" and not _is_met(Rel(">=", rel.left, rel.right), floors):
        return None
    return Rel("<=" if rel.op == "<" else "<", rel.right, rel.left)


def follows(need: Rel, conditions: Iterable[Rel], start: int | None) -> bool:
    """Whether the form of some condition shows that a comparison of integers holds."""
    known, rel = [expand(condition.ascending()) for condition in conditions], need.ascending()
    floors, gap = floors_of(known, start), expand(rel.right - rel.left)
    # An integer above -1 is not negative, so a strict condition has one to spare.
    spare = (gap - (c.right - c.left) + int(c.op == "<") for c in known)
    return any(_is_nonnegative(other, floors) for other in (gap, *spare))


def _is_met(need: Rel, floors: Floors) -> bool:
    return _is_nonnegative(need.left - need.right, floors)


def _only_if(condition: Rel, need: Rel) -> Rel:
    return Rel(">=", If(condition, need.left, need.right), need.right)


def _at_worst(need: Rel, over: Over) -> Rel:
    """The need for the whole of a range that is not empty."""
    gap, variable = need.left - need.right, over.variable
    form = linear_form(gap)
    weight = form.pop(variable, 0)
    if variable in free_variables(*filter(None, form)):
        return Rel(">=", Over("min_over", gap, variable, over.low, over.high), ZERO)
    return substitute(need, {variable: over.low if weight > 0 else over.high})


def first_met(need: Rel) -> int | None:
    """The 2 of `t - 2 >= 0`."""
    form = linear_form(need.left - need.right)
    constant = form.pop(None, 0)
    return -constant if form == {T: 1} else None


def is_never_met(need: Rel) -> bool:
    """Whether a numbered term is missing whenever it is asked for."""
    left = need.left
    while isinstance(left, If) and left.otherwise == need.right:
        left = left.then
    gap = left - need.right
    return not (symbols(gap) or depends_on_index(gap)) and _is_nonnegative(-gap - 1, {})
