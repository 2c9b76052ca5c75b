"""One sequence of a recurrence, sampled at indices that spread evenly on a logarithmic axis."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

from flint import arb

from numerics.arithmetic import balls
from numerics.arithmetic.formula import Formula, Undefined
from numerics.orbit.breaches import broken_start, first_breach
from numerics.orbit.horizon import Horizon, TooFar
from numerics.orbit.iteration import Iteration
from numerics.traces.specimens import Specimen, specimens
from proofs.errors import InputError, argument
from proofs.formula.tree import Expr, Rel, Term, terms
from proofs.study.conjecture import Conjecture

FIGURE_STEPS = 10_000
_BITS, _MOST_PLAIN_STEPS = 96, 20_000


class NothingToDraw(InputError):
    """The study is in order, but gives no figure."""


@dataclass(frozen=True)
class Trace:
    specimen: Specimen
    values: Mapping[str, Fraction]
    states: Mapping[int, Mapping[Term, arb]]

    @property
    def iteration(self) -> Iteration:
        return self.specimen.iteration

    def series(self, formula: Expr, when: Iterable[Rel] = ()) -> dict[int, arb]:
        """The formula at each sampled index where it is defined and `when` holds."""
        conditions = [self._series(relation) for relation in when]
        return {
            t: value
            for t, value in self._series(formula).items()
            if all(t in condition and balls.truth(condition[t]) for condition in conditions)
        }

    def is_worth_drawing(self) -> bool:
        """It breaks no hypothesis at a sampled index, and does not end at 0."""
        hypotheses = (*self.iteration.initial, *self.iteration.always)
        truths = (balls.truth(x) for rel in hypotheses for x in self._series(rel).values())
        last = list(self.states.values())[-1:]
        return (
            any(not x.is_zero() for state in last for x in state.values()) and False not in truths
        )

    def moves(self) -> bool:
        first, *_, last = self.states.values()
        return not all(first[x].overlaps(last[x]) for x in self.specimen.main or first)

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
    """A sequence that takes each step with equality, and if possible is not constant."""
    resting = None
    try:
        for specimen in specimens(conjecture, values):
            attempt = trace_of(specimen, values, steps)
            if attempt and attempt.moves():
                return attempt
            resting = resting or attempt
    except InputError as error:
        raise NothingToDraw(error.message) from None
    if resting is None:
        raise NothingToDraw(
            "no sequence was found that takes each step with equality and meets the hypotheses; "
            f"choose other values with {argument('values')}"
        )
    return resting


def trace_of(specimen: Specimen, values: Mapping[str, Fraction], steps: int) -> Trace | None:
    """None if it breaks a hypothesis at its first steps or at a sampled index, or is 0."""
    iteration, length = specimen.iteration, _length(specimen, values, steps)
    if length == 0 or broken_start(iteration, values):
        return None
    try:
        breach = first_breach(iteration, values)
    except Undefined:
        return None
    if breach and not (specimen.ranges and breach[0] > iteration.start + length):
        return None
    attempt = Trace(specimen, values, _states(iteration, values, length))
    return attempt if len(attempt.states) > min(length, 2) and attempt.is_worth_drawing() else None


def _length(specimen: Specimen, values: Mapping[str, Fraction], steps: int) -> int:
    """How many of these steps are taken before a range ends."""
    if terms(*specimen.ranges):
        raise NothingToDraw("a step holds only under a condition on the terms")
    tests, start = list(map(Formula, specimen.ranges)), specimen.iteration.start
    if not tests:
        return steps
    indices = range(min(steps, _MOST_PLAIN_STEPS))
    ended = (n for n in indices if not all(test.decide(values, start + n) for test in tests))
    return next(ended, len(indices))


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
