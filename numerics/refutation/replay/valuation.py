"""Parameters and terms with rigorous values, and what formulas come to there."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from operator import add, mul

from flint import arb, fmpq

from numerics.arithmetic import balls, exact
from numerics.arithmetic.digits import confirmed, dyadic
from numerics.arithmetic.evaluator import Evaluator, Routine
from numerics.arithmetic.exact import EXACT, RATIONALS, Exact, NoValue
from numerics.arithmetic.formula import Undefined
from numerics.refutation.replay.aggregates import GuardedProgram, Presence
from proofs.formula.program import TESTS, Needs, usual_needs
from proofs.formula.tree import (
    BoundVariable,
    Expr,
    Over,
    Rel,
    Sym,
    Term,
    TermAt,
    depends_on_index,
    free_variables,
    walk,
)

MAX_EXACT_BITS = 4000
"""Rationals can double in length at every step. Past this length only their balls are kept."""
MAX_FACTORED_BITS = 64
MAX_SUMMED = 10_000_000
"""The summands that are evaluated, times their size."""
FIELD_OPERATIONS = ("+", "-", "neg", "*", "/", *TESTS.values())
SHORT = 10**48
EXTREME = arb(2) ** 3000


@dataclass(frozen=True)
class Real:
    """One real number: a ball around it and, where known, its exact form."""

    ball: arb
    form: Exact = NoValue.UNKNOWN

    @staticmethod
    def of(value: Fraction | int) -> Real:
        return Real(balls.ball(value), exact.rational(value))

    @property
    def rational(self) -> Fraction | None:
        return exact.fraction(self.form) if isinstance(self.form, fmpq) else None

    @property
    def roughly(self) -> Fraction:
        """A rational at or near it, for making choices."""
        if isinstance(self.form, fmpq):
            return exact.fraction(self.form)
        size = abs(self.ball.mid())
        if size > EXTREME:
            return dyadic(EXTREME * self.ball.mid().sgn())
        return dyadic(self.ball) if size * EXTREME > 1 else Fraction(0)

    def below(self, other: Real) -> bool:
        """Whether it is certainly less."""
        if isinstance(self.form, fmpq) and isinstance(other.form, fmpq):
            return self.form < other.form
        return self.ball < other.ball

    def text(self, digits: int = 12) -> str:
        value = self.rational
        if value is not None and abs(value.numerator) * value.denominator < SHORT:
            return str(value)
        known = self.form if isinstance(self.form, fmpq) else self.ball
        return confirmed(known, digits) or self.ball.str(3)


UNKNOWN = Real(balls.NAN)
"""What is not shown to have a value. None stands for what certainly has none."""
ABSENT, PRESENT = Real(arb(0), fmpq(0)), Real(arb(1), fmpq(1))


class Compiled:
    """A formula ready to run: cheaply with rationals, or fully with `closed` forms."""

    def __init__(self, node: Expr | Rel, irrational: Collection[str], *, closed: bool) -> None:
        self.node = node
        """Held so that its id, by which this is looked up, is not reused."""

        def needs(leaf: Expr) -> Needs:
            # An irrational parameter is given as a ball at each run, like a term.
            given = isinstance(leaf, Sym) and leaf.name in irrational
            given |= isinstance(leaf, Over | TermAt | Presence | BoundVariable)
            return Needs.STATE if given else usual_needs(leaf)

        program = GuardedProgram(needs=needs)
        self.output = program.add(node)
        state = {x: r for x, r in program.leaves.items() if program[r].needs is Needs.STATE}
        self.inputs = tuple(state)
        self.aggregates = [x for x in state if isinstance(x, Over | TermAt)]
        roots = (x for x in program.instructions if x.op not in ("leaf", *FIELD_OPERATIONS))
        self.factors = any(x.needs for x in roots)
        """Whether closed forms may have to factor a value that the formula is given."""
        exactly = EXACT if closed else RATIONALS
        self.routine = Routine(program, [self.output], list(state.values()), exactly)


@dataclass
class Valuation:
    """Use it inside `balls.precision`. Terms are kept by name and absolute index."""

    compiled: dict[tuple[int, frozenset[str], bool], Compiled] = field(default_factory=dict)
    """Points may share these."""
    parameters: dict[str, Real] = field(default_factory=dict)
    terms: dict[tuple[str, int], Real] = field(default_factory=dict)
    _evaluators: dict[tuple[int, bool], tuple[Compiled, Evaluator]] = field(default_factory=dict)
    start: int = 0
    """A term at a computed index before this is undefined."""
    work: int = MAX_SUMMED
    """What is left for summands. Once it is negative, no further range has a known value."""
    _bound: dict[BoundVariable, int] = field(default_factory=dict)
    _partial: dict[Hashable, list[Real]] = field(default_factory=dict)
    """The values of a range up to each upper limit, so that a running sum adds one term a step."""

    def copy(self) -> Valuation:
        values = dict(self.parameters), dict(self.terms), dict(self._evaluators)
        return Valuation(self.compiled, *values, self.start, self.work)

    @property
    def rationals(self) -> dict[str, Fraction]:
        found = ((name, value.rational) for name, value in self.parameters.items())
        return {name: value for name, value in found if value is not None}

    def set(self, leaf: Expr, t: int, value: Real) -> None:
        if isinstance(leaf, Sym):
            self.parameters[leaf.name] = value
            self._evaluators.clear()
            self._partial.clear()
        elif isinstance(leaf, Term):
            small = isinstance(value.form, fmpq) and value.form.height_bits() <= MAX_EXACT_BITS
            kept = value if small or leaf.fixed else Real(value.ball)
            place = leaf.name, leaf.offset + (0 if leaf.fixed else t)
            if place in self.terms:
                self._partial.clear()
            self.terms[place] = kept

    def get(self, leaf: Expr, t: int) -> Real:
        if isinstance(leaf, Term):
            return self.terms.get((leaf.name, leaf.offset + (0 if leaf.fixed else t)), UNKNOWN)
        if isinstance(leaf, Sym):
            return self.parameters[leaf.name]
        return Real.of(self._bound[leaf]) if isinstance(leaf, BoundVariable) else UNKNOWN

    def value(self, formula: Expr, t: int, *, closed: bool = False) -> Real | None:
        """Its value, or None unless it is shown to be defined. `closed` keeps sqrt(2) as such."""
        try:
            value = self._settle(formula, t, closed=closed and self._modest(formula, t))
        except Undefined:
            return None
        return value if value.ball.is_finite() else None

    def defines(self, formula: Expr, t: int) -> bool:
        try:
            return self.enclose(formula, t).is_finite()
        except Undefined:
            return False

    def truth(self, relation: Rel, t: int, *, ties: bool = True) -> bool | None:
        """Whether it is defined and true, or None if this precision cannot tell."""
        try:
            return balls.truth(self.enclose(relation, t, ties=ties))
        except Undefined:
            return False

    def enclose(self, node: Expr | Rel, t: int, *, ties: bool = True) -> arb:
        """By Arb if that is enough, then rationals, then closed forms, which settle `ties`.

        Raises `Undefined` where the formula certainly is.
        """
        compiled, evaluator = self._evaluator(node, closed=False)
        ball = evaluator.run(t, [x.ball for x in self._inputs(compiled, t)])
        result = ball[compiled.output]
        if result.is_nan():
            result = self._settle(node, t, closed=False).ball
        if ties and result.is_nan() and self._modest(node, t):
            result = self._settle(node, t, closed=True).ball
        return result

    def _settle(self, node: Expr | Rel, t: int, *, closed: bool) -> Real:
        compiled, evaluator = self._evaluator(node, closed=closed)
        inputs = self._inputs(compiled, t)
        state, forms = [x.ball for x in inputs], [x.form for x in inputs]
        if NoValue.UNKNOWN in forms and (ball := evaluator.run(t, state)[compiled.output]) != 0:
            return Real(ball)
        if not closed:
            forms = [form if isinstance(form, fmpq) else NoValue.UNKNOWN for form in forms]
        ball = evaluator.settle(t, state, forms)[compiled.output]
        if (culprit := evaluator.undefined(compiled.output)) is not None:
            raise Undefined(culprit)
        return Real(ball, fmpq(0) if ball.is_zero() else evaluator.exact[compiled.output])

    def _inputs(self, compiled: Compiled, t: int) -> list[Real]:
        if not compiled.aggregates:
            return [self.get(leaf, t) for leaf in compiled.inputs]
        found: dict[Expr, Real] = {}
        for x in compiled.aggregates:
            value = self._over(x, t) if isinstance(x, Over) else self._term_at(x, t)
            found[x], found[Presence(x)] = (value, PRESENT) if value else (PRESENT, ABSENT)
        return [found.get(leaf) or self.get(leaf, t) for leaf in compiled.inputs]

    def _term_at(self, term: TermAt, t: int) -> Real | None:
        if not isinstance(index := self._integer(term.index, t), int):
            return index
        return None if index < self.start else self.terms.get((term.name, index), UNKNOWN)

    def _over(self, over: Over, t: int) -> Real | None:
        low, high = self._integer(over.low, t), self._integer(over.high, t)
        if not (isinstance(low, int) and isinstance(high, int)):
            return None if low is None or high is None else UNKNOWN
        if high < low:
            return {"sum": ABSENT, "prod": PRESENT}.get(over.name)
        moves, others, size = _traits(over)
        setting = t if moves else None, *(self._bound[variable] for variable in others)
        partial = self._partial.setdefault((over.name, over.body, over.variable, low, setting), [])
        missing = range(low + len(partial), high + 1)
        if missing and (missing.stop - missing.start) * size > self.work:
            self.work = -1
            return UNKNOWN
        outer = self._bound
        try:
            for k in missing:
                self._bound, self.work = {**outer, over.variable: k}, self.work - size
                summand = self._settle(over.body, t, closed=False)
                if not summand.ball.is_finite():
                    return UNKNOWN
                partial.append(_combined(over.name, partial[-1], summand) if partial else summand)
        except Undefined:
            return None
        finally:
            self._bound = outer
        return partial[high - low]

    def _integer(self, index: Expr, t: int) -> int | Real | None:
        if isinstance(index, BoundVariable):
            return self._bound[index]
        try:
            value = self._settle(index, t, closed=False)
        except Undefined:
            return None
        if isinstance(value.form, fmpq):
            return int(value.form.p) if value.form.q == 1 else UNKNOWN
        whole = value.ball.is_exact() and abs(value.ball) < EXTREME and value.ball.is_integer()
        return int(dyadic(value.ball)) if whole else UNKNOWN

    def _modest(self, node: Expr | Rel, t: int) -> bool:
        """Whether closed forms are affordable: they factor the rationals under each root."""
        compiled = self._evaluator(node, closed=False)[0]
        if not compiled.factors:
            return True
        inputs = self._inputs(compiled, t)
        forms = (x.form for x in (*inputs, *self.parameters.values()))
        return all(not isinstance(x, fmpq) or x.height_bits() <= MAX_FACTORED_BITS for x in forms)

    def _evaluator(self, node: Expr | Rel, *, closed: bool) -> tuple[Compiled, Evaluator]:
        if (id(node), closed) not in self._evaluators:
            values = self.rationals
            irrational = frozenset(self.parameters.keys() - values)
            if (key := (id(node), irrational, closed)) not in self.compiled:
                self.compiled[key] = Compiled(node, irrational, closed=closed)
            routine = self.compiled[key].routine
            evaluator = Evaluator(routine, routine.constants(values))
            self._evaluators[id(node), closed] = self.compiled[key], evaluator
        return self._evaluators[id(node), closed]


@lru_cache(maxsize=1024)
def _traits(over: Over) -> tuple[bool, tuple[BoundVariable, ...], int]:
    """Whether its summands depend on t, the outer variables that they depend on, and their size."""
    others = sorted(free_variables(over.body) - {over.variable}, key=lambda variable: variable.name)
    return depends_on_index(over.body), tuple(others), sum(1 for _ in walk(over.body))


def _combined(name: str, x: Real, y: Real) -> Real:
    exactly, roughly = _COMBINATIONS[name]
    if isinstance(x.form, fmpq) and isinstance(y.form, fmpq):
        result = exactly(x.form, y.form)
        return Real(
            arb(result), result if result.height_bits() <= MAX_EXACT_BITS else NoValue.UNKNOWN
        )
    return Real(roughly(x.ball, y.ball))


_COMBINATIONS: dict[str, tuple[Callable[[fmpq, fmpq], fmpq], Callable[[arb, arb], arb]]] = {
    "sum": (add, add),
    "prod": (mul, mul),
    "min_over": (min, arb.min),
    "max_over": (max, arb.max),
}
