"""Follow a counterexample from its head to its tail, and read the claim at its index.

A hypothesis is met only if it is decided to be true, exactly or in Arb, or if a choice ties its
two sides and both are shown to be defined.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from math import inf

from numerics.arithmetic.balls import precision
from numerics.refutation.replay.aggregates import aggregates, newest
from numerics.refutation.replay.leap import Leap
from numerics.refutation.replay.ranges import Range, Unsure, decide
from numerics.refutation.replay.shape import formulas, shaped, shaping_parameters
from numerics.refutation.replay.ties import restates, tied
from numerics.refutation.replay.transition import Box, Transition, parts, require_scope
from numerics.refutation.replay.valuation import MAX_SUMMED, Real, Valuation
from proofs.certificate.counterexample import Choice, Counterexample, Stretch, Zero
from proofs.certificate.encoding import encode_theorem
from proofs.checker import Rejected, check, read_theorem
from proofs.checker.syntax import require
from proofs.checker.versions import version_needed
from proofs.formula.integers import fractional_part
from proofs.formula.text import text
from proofs.formula.tree import (
    Expr,
    Num,
    Over,
    Rel,
    Sym,
    T,
    Term,
    TermAt,
    at,
    leaves,
    sequence_names,
    terms,
    walk,
    whole_number,
)
from proofs.study.conjecture import Conjecture

MIN_BITS, MAX_BITS = 64, 4096
MAX_FIRST_TERMS = 1000
MAX_STEPS = 100_000
"""Of the stretches together, and of the plain steps in a leap."""
MAX_WORK = 100_000_000
"""The steps, times the size of the formulas that are read at each."""
MAX_LEAP_DIGITS, MAX_LEAP_BITS = 210, 1024


@dataclass(frozen=True)
class Replayed:
    """What the replay computed. Use it at the counterexample's precision."""

    point: Valuation
    box: Box | None = None
    """Where the terms lie at the index, if they are only bounded."""


def replay(conjecture: Conjecture, found: Counterexample) -> Replayed:
    """Raises `Rejected` unless this is shown to be a counterexample to the conjecture."""
    require(conjecture.setting is None, "a theorem about vectors needs an instance")
    require(MIN_BITS <= found.bits <= MAX_BITS, f"the precision is {MIN_BITS} to {MAX_BITS} bits")
    point = Valuation(start=conjecture.recurrence.start)
    with precision(found.bits):
        try:
            return _replay(
                _shaped(conjecture, found), sequence_names(*formulas(conjecture)), found, point
            )
        except Rejected:
            require(point.work >= 0, f"the sums take more than {MAX_SUMMED:,} operations")
            raise


def _replay(
    conjecture: Conjecture, names: Sequence[str], found: Counterexample, point: Valuation
) -> Replayed:
    transition = _transition(conjecture, names, found)
    _require_limits(conjecture, found, transition)
    _head(conjecture, found, transition, point)
    head, t = point.copy(), found.first
    for stretch in found.stretches:
        _follow(point, stretch, transition, t)
        t += stretch.length
    ranges = _tail(point, found, transition, t)
    if found.reach == "box":
        return Replayed(point, _failure_in_box(conjecture, found, ranges, t))
    if found.reach == "horizon":
        point = _leap(conjecture, found, head)
    _require_failure(conjecture, found, point)
    return Replayed(point)


def _shaped(conjecture: Conjecture, found: Counterexample) -> Conjecture:
    """The conjecture at the head's values of the parameters that say which terms it ties."""
    choices = [*found.head, *found.tail.choices, *(c for s in found.stretches for c in s.choices)]
    start = conjecture.recurrence.start
    early = any(x.fixed and x.offset < start for x in terms(*formulas(conjecture)))
    # Only in a theorem of version 1 is such a term a number like any other.
    exists = not early or version_needed(encode_theorem(conjecture)) == 1
    require(exists, "the theorem names a term before the start")
    if not (read := aggregates(*formulas(conjecture), *parts(choices), *found.tail.invariant)):
        return conjecture
    require(found.reach == "terms", "sums and computed indices need the terms themselves")
    for x in walk(*read):
        for index in (
            (x.low, x.high) if isinstance(x, Over) else (x.index,) if isinstance(x, TermAt) else ()
        ):
            if fractional_part(index, conjecture.integers):
                raise Rejected(f"{text(index)} must be an integer by its form")
    known = set(sequence_names(*formulas(conjecture)))
    require(set(sequence_names(*read)) <= known, "a choice names an unknown sequence")
    given = {choice.leaf: choice.value for choice in found.head}
    values = {}
    for name in shaping_parameters(conjecture):
        value = given.get(Sym(name))
        if not isinstance(value, Expr) or (whole := whole_number(value)) is None:
            raise Rejected(f"{name} must be given as a whole number")
        values[name] = whole
    result = replace(conjecture, recurrence=shaped(conjecture.recurrence, values))
    # Writing an index out may remove a parameter, which the head must still choose.
    lost = (Sym(name) for name in conjecture.parameters if name not in result.parameters)
    return replace(result, assume=(*result.assume, *(Rel("<=", x, x) for x in lost)))


def _transition(conjecture: Conjecture, names: Sequence[str], found: Counterexample) -> Transition:
    """Check that every parameter and every term is chosen exactly once, from earlier ones."""
    recurrence, start = conjecture.recurrence, conjecture.recurrence.start
    claim = (*conjecture.when, *conjecture.statement)
    rules = (*recurrence.step, *recurrence.always)
    mentioned = terms(*conjecture.assume, *recurrence.relations, *claim)
    require(all(x.fixed or x.offset >= 0 for x in mentioned), "the theorem looks back from t")
    require(0 <= found.failing < len(conjecture.statement), "the statement has no such relation")
    require(found.index >= start <= found.first, f"the sequences begin at {start}")

    chosen = [choice.leaf for choice in found.tail.choices]
    new = [x for x in chosen if isinstance(x, Term) and not x.fixed and x.offset >= 0]
    leads = {term.name: term.offset for term in new}
    whole = len(leads) == len(chosen) and leads.keys() == set(names)
    require(whole, "the tail must choose one term of each sequence")
    near = all(x.fixed or x.offset <= leads[x.name] for x in terms(*rules))
    near &= all(offset <= leads[name] for name, offset in newest(*rules))
    require(near, "a hypothesis looks past the terms that are chosen")

    back = min((offset for _, offset in newest(*rules)), default=0)
    require(-back <= MAX_FIRST_TERMS, f"a hypothesis looks back at most {MAX_FIRST_TERMS:,} steps")
    count = found.first - start + max(leads.values(), default=0)
    require(count <= MAX_FIRST_TERMS, f"a sequence has at most {MAX_FIRST_TERMS:,} first terms")
    constants = dict.fromkeys(choice.leaf for choice in found.head).keys()
    wanted: set[Expr] = {*map(Sym, conjecture.parameters)}
    for name, lead in leads.items():
        wanted |= {Term(name, t, fixed=True) for t in range(start, found.first + lead)}
    wanted |= {
        term for term in mentioned if term.fixed and term.offset < start and term in constants
    }
    require(constants == wanted, "the head must choose just the parameters and the first terms")
    needed = {x for x in terms(*rules) if x.fixed} | set(terms(*_once(conjecture)))
    needed |= {x for x in terms(*claim) if x.fixed and x.offset < start}
    require(needed <= constants, "a term that the theorem names is missing from the head")

    transition = Transition(recurrence, new, constants, found.first)
    require_scope(found.head, ())
    for choices in {found.tail.choices, *(stretch.choices for stretch in found.stretches)}:
        require({c.leaf for c in choices} == set(new), "a stretch and the tail choose other terms")
        require_scope(choices, (*constants, *transition.state, T))
    return transition


def _require_limits(conjecture: Conjecture, found: Counterexample, transition: Transition) -> None:
    def size(choices: Iterable[Choice]) -> int:
        return sum(1 for _ in walk(*parts(choices)))

    lengths = [stretch.length for stretch in found.stretches]
    short = min(lengths, default=1) > 0 and sum(lengths) <= MAX_STEPS
    require(short, f"a stretch has at least one step, and together they have at most {MAX_STEPS:,}")
    each = sum(1 for _ in walk(*transition.hypotheses, *transition.guarantees))
    work = sum(stretch.length * (each + size(stretch.choices)) for stretch in found.stretches)
    require(work <= MAX_WORK, f"the stretches take more than {MAX_WORK:,} operations")
    if found.reach == "horizon":
        claimed = terms(*conjecture.when, *conjecture.statement)
        indices = [found.index, *(term.offset for term in claimed)]
        near = max(map(abs, indices)) < 10**MAX_LEAP_DIGITS and found.bits <= MAX_LEAP_BITS
        require(near, f"a leap goes up to 1e{MAX_LEAP_DIGITS}, with up to {MAX_LEAP_BITS} bits")


def _once(conjecture: Conjecture) -> list[Rel]:
    recurrence = conjecture.recurrence
    return [at(r, recurrence.start) for r in (*conjecture.assume, *recurrence.initial)]


def _head(
    conjecture: Conjecture, found: Counterexample, transition: Transition, point: Valuation
) -> None:
    start = conjecture.recurrence.start
    # An equation may force sqrt(2), and later ties need to know that it is.
    _choose(point, found.head, start, closed=True)
    for name in conjecture.integers & point.parameters.keys():
        value = point.parameters[name].rational
        require(value is not None and value.denominator == 1, f"{name} is not an integer")
    _require_met(point, [*_once(conjecture), *transition.before(found.first)], found.head, None)


def _follow(point: Valuation, stretch: Stretch, transition: Transition, first: int) -> None:
    choices = stretch.choices
    hypotheses = [r for r in transition.hypotheses if not any(restates(r, c) for c in choices)]
    for t in range(first, first + stretch.length):
        _choose(point, choices, t)
        _require_met(point, hypotheses, choices, t)
        for relation in transition.guarantees:
            if point.truth(relation, t, ties=False) is False:
                raise Rejected(f"{text(relation)} is false at t = {t}")


def _choose(point: Valuation, choices: Iterable[Choice], t: int, *, closed: bool = False) -> None:
    for choice in choices:
        if isinstance(choice.value, Zero):
            value = _zero(point, choice.leaf, choice.value, t)
        else:
            value = _value(point, choice.value, t, closed=closed)
        if value is None:
            raise Rejected(f"the choice of {text(choice.leaf)} is not shown to exist at t = {t}")
        point.set(choice.leaf, t, value)


def _value(point: Valuation, formula: Expr, t: int, *, closed: bool = False) -> Real | None:
    if isinstance(formula, Num):
        return Real.of(formula.value)
    return point.value(formula, t, closed=closed)


def _zero(point: Valuation, leaf: Expr, zero: Zero, t: int) -> Real | None:
    """By the intermediate value theorem. Arb gives no value across the jump of 0^x."""

    def formula_at(x: Real) -> Real | None:
        point.set(leaf, t, x)
        return point.value(zero.formula, t)

    a, b = (_value(point, end, t) for end in zero.ends)
    # An aggregate that has a value before the leaf does cannot vary with it.
    if not all(point.defines(x, t) for x in aggregates(zero.formula)):
        return None
    if a is None or b is None:
        return None
    between = a if zero.ends[0] == zero.ends[1] else Real(a.ball.union(b.ball))
    below, above, throughout = map(formula_at, (a, b, between))
    crosses = below and above and throughout and below.ball <= 0 and above.ball >= 0
    return between if crosses else None


def _require_met(
    point: Valuation, hypotheses: Iterable[Rel], choices: Sequence[Choice], t: int | None
) -> None:
    """`t` is None for the head, where no formula has an index."""
    for relation in hypotheses:
        met = point.truth(relation, t or 0, ties=False)
        if met is None and tied(relation, choices):
            met = all(point.defines(side, t or 0) for side in (relation.left, relation.right))
        if not (met or point.truth(relation, t or 0)):
            place = "" if t is None else f" at t = {t}"
            raise Rejected(f"the hypothesis {text(relation)} is not shown to hold{place}")


def _tail(point: Valuation, found: Counterexample, transition: Transition, t: int) -> Box | None:
    """Check the induction from t on. If it is by intervals, the ranges of the terms at each t."""
    tail = found.tail
    box = {
        leaf: Range(-inf if x.low is None else x.low, inf if x.high is None else x.high, x.nonzero)
        for leaf, x in tail.box.items()
    }
    now = {x: Range.around(point.get(x, t)) for x in (*transition.constants, *transition.state)}
    recalled = set(transition.recalled(tail.choices))
    require(box.keys() <= now.keys() | recalled, "the box has a side that is not part of the state")
    require(recalled <= box.keys(), "the box has no side for a sequence that a sum reads")
    for leaf, values in now.items():
        if leaf in transition.constants and values.low == values.high:
            box.setdefault(leaf, values)
        inside = leaf in box and box[leaf].covers(values)
        require(inside, f"{text(leaf)} is not shown to be in the box at t = {t}")
    require(tail.certificate is not None or not tail.invariant, "an invariant needs a certificate")
    for relation in tail.invariant:
        require(leaves(relation) <= {*now, T}, f"{text(relation)} is not about the state")
        require(point.truth(relation, t), f"{text(relation)} is not shown to hold at t = {t}")
    if tail.certificate is not None:
        try:
            proved = check(tail.certificate)
        except Rejected as reason:
            raise Rejected(f"the certificate of the tail: {reason}") from None
        try:
            step = transition.induction_step(tail.choices, box, t, point, tail.invariant)
        except Unsure:
            raise Rejected("a sum or a term is not shown to be defined in the tail") from None
        require(
            proved == read_theorem(encode_theorem(step)),
            "the certificate of the tail proves something else",
        )
        return None
    if (ranges := transition.ranges(tail.choices, box, t, point)) is None:
        raise Rejected("the tail is not shown to meet the hypotheses throughout the box")
    image = transition.image(ranges, tail.choices)
    stays = all(box[term].covers(values) for term, values in image.items())
    require(stays, "the tail is not shown to stay in the box")
    return ranges


def _leap(conjecture: Conjecture, found: Counterexample, head: Valuation) -> Valuation:
    steady = all(stretch.choices == found.tail.choices for stretch in found.stretches)
    require(steady, "a leap needs the same choices from the first stretch on")
    leap = Leap(head, found.first, found.tail.choices, found.bits, steps=MAX_STEPS)
    leap.load(terms(*conjecture.when, conjecture.statement[found.failing]), found.index)
    return leap.point


def _require_failure(conjecture: Conjecture, found: Counterexample, point: Valuation) -> None:
    t, relation = found.index, conjecture.statement[found.failing]
    places = ((x.name, x.offset + (0 if x.fixed else t)) for x in terms(*conjecture.when, relation))
    require(all(place in point.terms for place in places), "the stretches end before the index")
    for condition in conjecture.when:
        require(point.truth(condition, t), f"{text(condition)} is not shown to hold at the index")
    require(
        point.truth(relation, t) is False, f"{text(relation)} is not shown to fail at the index"
    )


def _failure_in_box(
    conjecture: Conjecture, found: Counterexample, ranges: Box | None, first: int
) -> Box:
    relation, index = conjecture.statement[found.failing], Fraction(found.index)
    if ranges is not None and index >= first:
        there = {**ranges, T: Range(index, index)}
        with suppress(Unsure):
            bounded = leaves(*conjecture.when, relation) <= there.keys()
            applies = bounded and all(decide(condition, there) for condition in conjecture.when)
            if applies and decide(relation, there) is False:
                return there
    raise Rejected(f"{text(relation)} is not shown to fail throughout the box at the index")
