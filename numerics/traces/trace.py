"""One sequence of a recurrence, sampled at indices that spread evenly on a logarithmic axis."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

from flint import arb

from numerics.arithmetic import balls
from numerics.arithmetic.formula import Formula, Undefined
from numerics.orbit.breaches import first_breach
from numerics.orbit.horizon import Horizon, TooFar
from numerics.orbit.iteration import Iteration, iteration_of
from proofs.errors import InputError, argument
from proofs.formula.text import text
from proofs.formula.tree import Expr, Rel, Term, terms
from proofs.study.conjecture import Conjecture

FIGURE_STEPS = 10_000
_BITS, _MOST_PLAIN_STEPS = 96, 20_000
_OPEN_VALUES = tuple(map(Fraction, ("1", "1/2", "3/2", "1/10", "0")))
"""What to try for first terms and free sequences that the study leaves open."""


class NothingToDraw(InputError):
    """The study is in order, but gives no figure."""


@dataclass(frozen=True)
class Trace:
    iteration: Iteration
    values: Mapping[str, Fraction]
    states: Mapping[int, Mapping[Term, arb]]

    def series(self, formula: Expr, when: Iterable[Rel] = ()) -> dict[int, arb]:
        """The formula at each sampled index where it is defined and `when` holds."""
        conditions = [self._series(relation) for relation in when]
        return {
            t: value
            for t, value in self._series(formula).items()
            if all(t in condition and balls.truth(condition[t]) for condition in conditions)
        }

    def is_worth_drawing(self) -> bool:
        """It breaks no hypothesis at its first steps or at a sampled index, and it moves."""
        hypotheses = (*self.iteration.initial, *self.iteration.always)
        truths = (balls.truth(x) for rel in hypotheses for x in self._series(rel).values())
        last = list(self.states.values())[-1:]
        moves = any(not x.is_zero() for state in last for x in state.values())
        allowed = False not in truths and first_breach(self.iteration, self.values) is None
        return len(self.states) > 2 and moves and allowed

    def _series(self, node: Expr | Rel) -> dict[int, arb]:
        explicit = self.iteration.explicit
        formula = Formula(
            Rel(node.op, explicit(node.left), explicit(node.right))
            if isinstance(node, Rel)
            else explicit(node)
        )
        series = {}
        for t, state in self.states.items():
            try:
                series[t] = formula.enclose(self.values, t, state, _BITS)
            except Undefined:
                continue
        return {t: value for t, value in series.items() if value.is_finite()}


def trace(conjecture: Conjecture, values: Mapping[str, Fraction], steps: int) -> Trace:
    """The sequence that takes each step with equality."""
    failure = (
        "taking each step with equality breaks a hypothesis; "
        f"choose other values with {argument('values')}"
    )
    for completed in _completions(conjecture, values):
        uses = (*conjecture.statement, *conjecture.when)
        try:
            iteration = iteration_of(conjecture.recurrence, completed, conjecture.index, uses)
        except InputError as error:
            failure = error.message
            continue
        attempt = Trace(iteration, completed, _states(iteration, completed, steps))
        if attempt.is_worth_drawing():
            return attempt
    raise NothingToDraw(failure)


def _completions(
    conjecture: Conjecture, values: Mapping[str, Fraction]
) -> Iterator[Mapping[str, Fraction]]:
    recurrence = conjecture.recurrence
    bounded = terms(*(relation for relation in recurrence.initial if relation.op != "=="))
    stepped = {term.name for term in terms(*recurrence.step) if term.offset and not term.fixed}
    stepped |= {step.left.name for step in recurrence.step if isinstance(step.left, Term)}
    free = [Term(name) for name in recurrence.sequences if name not in stepped]
    labels = [text(term, conjecture.index) for term in (*bounded, *free)]
    yield values
    for value in _OPEN_VALUES if set(labels) - set(values) else ():
        yield {**dict.fromkeys(labels, value), **values}


def _states(
    iteration: Iteration, values: Mapping[str, Fraction], steps: int
) -> dict[int, Mapping[Term, arb]]:
    """As far as the state can be had quickly, and stays of a size that can be drawn."""
    states: dict[int, Mapping[Term, arb]] = {}
    horizon = Horizon(iteration, values, _BITS, limit=_MOST_PLAIN_STEPS)
    with suppress(TooFar, Undefined):
        for t in _indices(iteration.start, steps):
            state = horizon.at(t)
            if not all(x.is_finite() and abs(x) < 1e100 for x in state):
                break
            states[t] = dict(zip(iteration.state, state, strict=True))
            if state and all(abs(x) < 1e-100 for x in state) and t > iteration.start + 8:
                break
    return states


def _indices(start: int, steps: int) -> Sequence[int]:
    offsets = [0]
    while (last := offsets[-1]) < steps:
        offsets.append(min(last * 9 // 8 + 1 if last < 10_000 else last * 2, steps))
    return [start + offset for offset in offsets]
