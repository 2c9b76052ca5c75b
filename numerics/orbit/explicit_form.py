"""A conjecture with sums and computed indices as one that can be followed step by step.

Sums become running sequences. What a formula looks back at is carried along in the state, and a
claim at a horizon becomes one about the terms at t, to be compared where t is that horizon.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial

from numerics.orbit.iteration import MAX_OFFSET
from proofs.errors import InputError
from proofs.formula.constants import folded
from proofs.formula.operators import OPERATORS
from proofs.formula.text import text
from proofs.formula.tree import (
    ZERO,
    Expr,
    If,
    Node,
    Num,
    Op,
    Over,
    Rel,
    Sym,
    T,
    Term,
    TermAt,
    call,
    depends_on_index,
    expand,
    fold,
    free_variables,
    lift,
    offset_by,
    rewrite,
    sequence_names,
    shift,
    split_offset,
    substitute,
    symbols,
    terms,
    walk,
)
from proofs.study.conjecture import Conjecture
from proofs.study.indices import existence, first_met, floors_of, follows, least
from proofs.study.model import everywhere
from proofs.study.running_sums import EMPTY, combined, lowered, plus_offset, summand


@dataclass(frozen=True)
class March:
    conjecture: Conjecture
    """It has no `Over` and no `TermAt`. Its `statement` and `always` match the user's in order."""
    horizon: Expr | None = None
    """The one index at which a claim without t is compared."""
    provided: tuple[Rel, ...] = ()
    """Conditions on the parameters without which it says something else."""
    partial: bool = False
    """Whether a summand may be undefined for some sequences, which its step would then exclude."""
    written: Mapping[Rel, Rel] = field(default_factory=dict)
    """The user's own form of each relation."""


def march_of(conjecture: Conjecture, values: Mapping[str, Fraction]) -> March:
    """`values` may fix the length of a delay or a window. Raises `InputError` if it cannot be."""
    if not any(_unfollowed(*_relations(conjecture))):
        return March(conjecture)
    start, claim = conjecture.recurrence.start, (*conjecture.statement, *conjecture.when)
    pinned = _with_lags(conjecture, values)
    needs = existence((*pinned.statement, *pinned.when), start, floors_of(pinned.assume))
    plain, horizon, running = everywhere(pinned, _without_windows), None, list[Rel]()
    if low := lowered(plain):
        plain, horizon = everywhere(low.conjecture, _without_windows), low.horizon
        needs += low.provided
        running += (sequence.step for sequence in low.sequences)
    if horizon is None and not depends_on_index(*claim):
        plain, horizon = _at_far_term(plain)
    memory = _Memory(start, needs)
    plain = memory.of(plain)
    for part in _unfollowed(*_relations(plain)):
        raise _cannot_follow(text(low.restored(part) if low else part, conjecture.index))
    if horizon is not None:
        needs = [_at_horizon(need, horizon) for need in (Rel(">=", T, lift(start)), *needs)]
    known = (*pinned.assume, *pinned.when)
    provided = tuple(dict.fromkeys(need for need in needs if not follows(need, known, start)))
    for need in (n for n in provided if depends_on_index(n) or any(_unfollowed(n))):
        raise InputError(
            f"the claim can be followed only where {text(need, conjecture.index)}. Add that to its "
            "`when`, or use `rateproof check`"
        )
    own = (*plain.statement, *plain.recurrence.always)
    written = dict(zip(own, (*conjecture.statement, *conjecture.recurrence.always), strict=True))
    return March(plain, horizon, provided, any(map(_may_be_undefined, running)), written)


def _cannot_follow(shown: str) -> InputError:
    return InputError(
        f"{shown} cannot be followed step by step, since no state of a fixed size gives it. If an "
        f"integer sets how far it looks back, give that one value, up to {MAX_OFFSET}; or use "
        "`rateproof check`"
    )


def _relations(conjecture: Conjecture) -> tuple[Rel, ...]:
    claim = (*conjecture.statement, *conjecture.when)
    return (*conjecture.assume, *conjecture.recurrence.relations, *claim)


def _unfollowed(*nodes: Expr | Rel) -> Iterator[Over | TermAt]:
    return (part for part in walk(*nodes) if isinstance(part, Over | TermAt))


def _at_horizon(need: Rel, horizon: Expr) -> Rel:
    return substitute(expand(need), {T: horizon})


def _may_be_undefined(step: Rel) -> bool:
    for part in walk(step):
        match part:
            case Op("^", (_, Num(power))) if power >= 0 and power.denominator == 1:
                continue
            case Op(name, args) if OPERATORS[name].domain:
                if sequence_names(*args[name == "/" :]):
                    return True
    return False


def lags_in(*nodes: Expr | Rel) -> tuple[str, ...]:
    """The parameters that say how far a formula looks back."""
    places = (part.low if isinstance(part, Over) else part.index for part in _unfollowed(*nodes))
    return symbols(*filter(depends_on_index, places))


def _with_lags(conjecture: Conjecture, values: Mapping[str, Fraction]) -> Conjecture:
    lags = lags_in(*_relations(conjecture))
    numbers: dict[Expr, Expr] = {
        Sym(name): Num(values[name]) for name in lags if name in values.keys() & conjecture.integers
    }
    if not numbers:
        return conjecture
    pinned = everywhere(conjecture, lambda node: substitute(node, numbers))
    recurrence = pinned.recurrence
    unguarded = partial(_unguarded, start=recurrence.start)
    step, always = (tuple(map(unguarded, part)) for part in (recurrence.step, recurrence.always))
    return replace(
        pinned,
        assume=(*conjecture.assume, *(Rel("==", name, number) for name, number in numbers.items())),
        recurrence=replace(recurrence, step=step, always=always),
    )


def _unguarded(relation: Rel, start: int) -> Rel:
    """What holds for t ≥ 3 is the same relation, moved on by three steps."""
    match relation:
        case Rel("<=" | "==" | ">=" as op, If(test, left, idle), If(same, right, other)):
            first = first_met(expand(test)) if test.op == ">=" else None
            if (same, other) == (test, idle) and first is not None and first - start <= MAX_OFFSET:
                return _unguarded(shift(Rel(op, left, right), max(first - start, 0)), start)
    return relation


def _without_windows(node: Node) -> Node:
    """With each moving range of bounded length written out, from its newest term back."""

    def rule(over: Expr) -> Expr:
        if not (isinstance(over, Over) and depends_on_index(over.low)) or free_variables(over):
            return over
        low, high = expand(over.low), expand(over.high)
        back = least(low - high, {})
        if back is None or not 0 <= -back <= MAX_OFFSET:
            return over
        idle = EMPTY.get(over.name) or summand(over, high)
        places = (plus_offset(high, -n) for n in range(1 - back))
        tests = ((Rel("<=", low, place), summand(over, place)) for place in places)
        parts = (term if follows(test, (), None) else If(test, term, idle) for test, term in tests)
        return fold(partial(combined, over.name), parts)

    return rewrite(node, rule)


def _at_far_term(conjecture: Conjecture) -> tuple[Conjecture, Expr | None]:
    """A numbered term that is too far to write out, as in a sum up to 1000, is a horizon."""
    claim, start = (*conjecture.statement, *conjecture.when), conjecture.recurrence.start
    far = [term for term in terms(*claim) if term.offset - start > MAX_OFFSET]
    if not far:
        return conjecture, None
    last = max(term.offset for term in far)
    # The floor keeps an earlier one from becoming a numbered term again.
    moved: dict[Expr, Expr] = {
        x: Term(x.name) if x.offset == last else TermAt(x.name, call("floor", x.offset))
        for x in far
    }
    statement, when = (
        tuple(substitute(relation, moved) for relation in part)
        for part in (conjecture.statement, conjecture.when)
    )
    pinned = (*when, Rel("==", T, lift(last)))
    return replace(conjecture, statement=statement, when=pinned), lift(last)


@dataclass
class _Memory:
    """Sequences that keep earlier terms. Their first values are never read."""

    start: int
    needs: list[Rel]
    steps: dict[str, Rel] = field(default_factory=dict)

    def of(self, conjecture: Conjecture) -> Conjecture:
        def changed(relations: Iterable[Rel], rule: Callable[[Expr], Expr]) -> tuple[Rel, ...]:
            return tuple(_outside_ranges(relation, rule) for relation in relations)

        given = conjecture.recurrence
        step, always = changed(given.step, self.delayed), changed(given.always, self.delayed)
        statement, when = (
            changed(conjecture.statement, self.kept),
            changed(conjecture.when, self.kept),
        )
        firsts = (Rel("==", Term(name, self.start, fixed=True), ZERO) for name in self.steps)
        recurrence = replace(
            given,
            initial=(*given.initial, *firsts),
            step=(*step, *self.steps.values()),
            always=always,
        )
        return replace(conjecture, statement=statement, when=when, recurrence=recurrence)

    def delayed(self, term: Expr) -> Expr:
        """x[t - n] is the term at t of a sequence that takes over x[t - n + 1] at each step."""
        if not isinstance(term, TermAt):
            return term
        base, offset = split_offset(folded(expand(term.index)))
        if base != T or offset < -MAX_OFFSET:
            return term
        newer = Term(term.name, max(offset, 0))
        for lag in range(1, 1 - offset):
            name = f"{term.name}({text(offset_by(T, -lag))})"
            self.steps[name] = Rel("==", Term(name, 1), newer)
            newer = Term(name)
        return newer

    def kept(self, term: Expr) -> Expr:
        """From t = m on, x[m] is the term of a sequence that takes it over then and keeps it."""
        if not isinstance(term, TermAt) or depends_on_index(term) or sequence_names(term.index):
            return self.delayed(term)
        name = f"{term.name}({text(term.index)})"
        value = If(Rel("==", T, term.index), Term(term.name), Term(name))
        self.steps[name] = Rel("==", Term(name, 1), value)
        self.needs += (Rel(">=", term.index, lift(self.start)), Rel(">=", T, term.index))
        return value


def _outside_ranges(relation: Rel, rule: Callable[[Expr], Expr]) -> Rel:
    """A relation that still has a range is refused as it was written."""
    return relation if any(isinstance(p, Over) for p in walk(relation)) else rewrite(relation, rule)
