"""What a reader is told of an instance that the replay has accepted."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import islice, takewhile

from flint import arb, fmpq

from numerics.arithmetic.balls import precision
from numerics.arithmetic.digits import confirmed
from numerics.arithmetic.exact import fraction
from numerics.arithmetic.intervals import finite
from numerics.instances.replay.agenda import made_by
from numerics.instances.replay.case import failures
from numerics.instances.replay.enclosure import ZERO, NoSuchValue, Rigorous, range_of
from numerics.instances.replay.interpreter import Spot, Value
from numerics.instances.replay.run import ExactRun, TermIsRandom
from numerics.refutation.replay.ranges import Unsure
from proofs.budget import Budget
from proofs.certificate.counterexample import Account, Counterexample
from proofs.certificate.exhibits import Alternative, Exhibit, exhibits_of, steps_between, vector
from proofs.certificate.instance import Side, VectorInstance
from proofs.formula.tree import Expr, Num, Op, Sym, Term, depends_on_index, terms, walk
from proofs.study.conjecture import Conjecture

SHORT, VERY_SHORT = 10**48, 10**12
MOST_ITERATES, MOST_VALUES = 4, 4


def account_of(found: Counterexample, instance: VectorInstance, run: ExactRun) -> Account:
    conjecture, index = found.conjecture, found.conjecture.index
    run.budget = Budget()
    spot = failures(conjecture, run, found.index, found.relation)[0]
    sides = [_side(run, side, spot) for side in (found.relation.left, found.relation.right)]
    numbers = [x for side in sides for x in (side if isinstance(side, tuple) else (side,))]
    left, right = (_shown(side, _digits(numbers)) for side in sides)
    checked = "exact" if all(x is None or isinstance(x, fmpq) for x in numbers) else "arb"
    parameters = {
        leaf.name: value.value
        for leaf, value in instance.values.items()
        if isinstance(leaf, Sym) and isinstance(value, Num)
    }
    exhibits = tuple(_exhibits(conjecture, instance, run))
    choices = {x.name(index): x.value(index) for x in exhibits}
    iterates = tuple(_iterates(found, run))
    onwards = _continuation(conjecture, instance, run)
    return Account(parameters, left, right, checked, choices, onwards, exhibits, iterates)


def _exhibits(conjecture: Conjecture, instance: VectorInstance, run: ExactRun) -> Iterator[Exhibit]:
    def root(variance: Expr) -> Fraction | None:
        if depends_on_index(variance) or terms(variance):
            return None
        size = run.arithmetic.sqrt(run.sure(variance, run.agenda.start))
        return fraction(size) if isinstance(size, fmpq) else None

    taken = {*conjecture.parameters, conjecture.index}
    yield from exhibits_of(run.agenda.setting, instance, taken, root)
    recurrence = conjecture.recurrence
    equations = (r for r in (*recurrence.initial, *recurrence.step) if r.op == "==")
    stated = {r.left for r in equations if r.left not in walk(r.right)}
    for leaf, value in instance.values.items():
        if leaf not in stated and not (isinstance(leaf, Sym) and isinstance(value, Num)):
            yield Exhibit(leaf, (Alternative(value),))
    for term, formula in instance.rules.items():
        if term not in stated:
            given = (
                x.offset for x in instance.values if isinstance(x, Term) and x.name == term.name
            )
            since = recurrence.start
            for until in (*sorted(k - term.offset for k in given), None):
                if until is None or until > since:
                    span = steps_between(since, until, recurrence.start)
                    yield Exhibit(term, (Alternative(formula),), span)
                since = since if until is None else max(since, until + 1)


def _side(run: ExactRun, side: Expr, spot: Spot) -> Value | None:
    try:
        return run.value(side, spot)
    except (NoSuchValue, Unsure, TermIsRandom):
        return None


def _iterates(found: Counterexample, run: ExactRun) -> Iterator[Exhibit]:
    """The first terms of the sequences that a step advances, as far as the claim reads."""
    agenda, relation = run.agenda, found.relation
    ahead = max((term.offset for term in terms(relation) if not term.fixed), default=0)
    last = found.index + ahead if depends_on_index(relation) else agenda.start + MOST_ITERATES
    last = min(last, agenda.start + MOST_ITERATES)
    advanced = {name for name, line in agenda.steps.items() if line.term.offset > 0}
    events = takewhile(lambda event: event[1] <= last, islice(agenda.events(), 200))
    made = [x for x in (made_by(*event) for event in events) if x[0] in advanced and x[1] <= last]
    for name, index in sorted(made, key=lambda x: (list(agenda.steps).index(x[0]), x[1])):
        law: dict[Expr, Rigorous] = {}
        for chance, value in run.all_of(name, index):
            shown = vector([_tree(x) for x in (value if isinstance(value, tuple) else (value,))])
            law[shown] = law.get(shown, ZERO) + chance
        if len(law) <= MOST_VALUES and all(isinstance(p, fmpq) for p in law.values()):
            values = (Alternative(x, _chance(p)) for x, p in law.items())
            yield Exhibit(Term(name, index, fixed=True), tuple(values))


def _chance(p: Rigorous) -> Fraction | None:
    return fraction(p) if isinstance(p, fmpq) and p != 1 else None


def _tree(x: Rigorous) -> Expr:
    """A number that is not a short rational is `about` its confirmed digits."""
    if isinstance(x, fmpq) and abs(x.p) * x.q < VERY_SHORT:
        return Num(fraction(x))
    return Op("about", (Sym(_decimal(x, 6)),))


def _shown(value: Value | None, digits: int) -> str:
    if value is None:
        return "undefined"
    if isinstance(value, tuple):
        listed = ", ".join(_shown(x, digits) for x in value)
        return f"({listed})" if value[1:] else listed
    if isinstance(value, fmpq) and abs(value.p) * value.q < SHORT:
        return str(value)
    return _decimal(value, digits)


def _ball(x: Rigorous) -> arb:
    within = range_of(x)
    return within.ball() if finite(within.low) and finite(within.high) else arb.nan()


def _decimal(x: Rigorous, digits: int) -> str:
    with precision(256):
        return confirmed(x if isinstance(x, fmpq) else _ball(x), digits) or str(_ball(x).str(3))


def _digits(numbers: list[Rigorous | None]) -> int:
    """Enough to tell the sides apart."""
    known = [x for x in numbers if x is not None]
    apart = (n for n in (12, 24, 48) if len({_decimal(x, n) for x in known}) == len(known))
    return next(apart, 12)


def _continuation(conjecture: Conjecture, instance: VectorInstance, run: ExactRun) -> str:
    if not run.agenda.steps and not instance.rules:
        return ""
    tail = instance.tail
    stays = [
        f"{name} stays in {' × '.join(map(_interval, sides))}"
        for name, sides in tail.box.items()
        if tail.period == 1 and any(side.low is not None or side.high is not None for side in sides)
    ]
    where = f"{', '.join(stays)}, and " if stays else ""
    steps = "every step is defined and meets the hypotheses"
    return f"from {conjecture.index} = {tail.first} on, {where}{steps}"


def _interval(side: Side) -> str:
    def end(value: Fraction | None, infinity: str) -> tuple[str, bool]:
        is_open = value is None or (side.strict and value == 0)
        return infinity if value is None else str(value), is_open

    if side.low == side.high is not None:
        return f"{{{side.low}}}"
    (low, low_open), (high, high_open) = end(side.low, "-∞"), end(side.high, "∞")
    return f"{'(' if low_open else '['}{low}, {high}{')' if high_open else ']'}"
