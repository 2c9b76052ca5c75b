"""The terms of one sequence, to digits that an Arb enclosure confirms."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from flint import arb, fmpq
from mpmath import MPContext

from numerics.arithmetic import balls, exact
from numerics.arithmetic.digits import confirmed, is_confirmed, outward, printable
from numerics.arithmetic.evaluator import Evaluator
from numerics.arithmetic.formula import Undefined
from numerics.orbit.checklist import Checklist
from numerics.orbit.horizon import Horizon
from numerics.orbit.horizon.series import MAX_BITS as MAX_SERIES_BITS
from numerics.orbit.iteration import Iteration
from numerics.orbit.orbit import ExactOrbit
from numerics.orbit.reference import iterate
from proofs.errors import InputError, argument
from proofs.formula.tree import ZERO, Rel, Term, terms
from proofs.views import Part

MAX_BITS = 1 << 17
MAX_WORK = 2 * 10**10
"""Precision stops rising once steps times bits would pass this."""
MPMATH_STEPS = 10_000
EXACT_STEPS = 1000
SHORT_BITS = 200
"""An exact value is reported if its numerator and denominator are no longer than this."""


@dataclass(frozen=True, repr=False)
class Value(Part):
    """One term. It lies between `lower` and `upper`."""

    t: int
    value: str | None
    """Rounded to nearest. It has fewer digits than asked, or is None, if no more are confirmed."""
    lower: str
    upper: str
    exact: Fraction | None
    complete: bool
    """Whether all the digits asked for are confirmed."""
    methods: tuple[str, ...]
    violated: tuple[Rel, ...]
    """Conditions under `always` that are false at this t."""


def evaluate_sequence(
    iteration: Iteration,
    name: str,
    values: Mapping[str, Fraction],
    times: Sequence[int],
    digits: int,
    progress: Callable[[int, int], None] | None = None,
) -> list[Value]:
    """The terms at these indices. Raises `Undefined`, and `InputError` past a limit."""
    iteration = _only(iteration, name)
    checklist = Checklist.of(iteration, [Rel("==", Term(name), ZERO)], ())
    found: dict[int, Value | None] = {}
    pending, bits = sorted(set(times)), digits * 10 // 3 + 32
    while pending:
        horizon = Horizon(iteration, values, bits, progress=progress)
        found |= dict(_Pass(checklist, iteration, values, horizon, digits).run(pending))
        pending = [t for t in pending if not (value := found[t]) or not value.complete]
        bits *= 4
        ceiling = MAX_SERIES_BITS if horizon.methods else MAX_BITS
        if bits > ceiling or bits * horizon.steps > MAX_WORK:
            break
    for t in pending:
        if found[t] is None:
            raise InputError(
                f"{name}[{t}] cannot be enclosed: the steps before it amplify rounding errors "
                "too much, or come too close to being undefined. Choose an earlier index",
                key=argument("at"),
            )
    return [value for t in times if (value := found[t])]


def _only(iteration: Iteration, name: str) -> Iteration:
    """The iteration without the sequences that this one does not depend on."""
    needed, pending = set[str](), {name}
    while pending:
        needed |= pending
        firsts = (f for term, f in iteration.first_terms.items() if term.name in pending)
        formulas = (*firsts, *(iteration.rules[other].formula for other in pending))
        pending = {term.name for term in terms(*formulas)} - needed
    return replace(
        iteration,
        rules={other: rule for other, rule in iteration.rules.items() if other in needed},
        always=tuple(r for r in iteration.always if all(x.name in needed for x in terms(r))),
    )


class _Pass:
    """All terms at one precision."""

    def __init__(
        self,
        checklist: Checklist,
        iteration: Iteration,
        values: Mapping[str, Fraction],
        horizon: Horizon,
        digits: int,
    ) -> None:
        self.checklist, self.iteration, self.values = checklist, iteration, values
        self.horizon, self.digits = horizon, digits
        self.output, context = checklist.checks[0].left, MPContext()
        context.prec = horizon.precision
        self.reference = enumerate(iterate(checklist, values, context), iteration.start)
        self.exact = ExactOrbit(checklist.stepper, checklist.stepper.step.constants(values))

    def run(self, times: Sequence[int]) -> Iterator[tuple[int, Value | None]]:
        for t in times:
            state = self.horizon.at(t, goal=times[-1])
            with balls.precision(self.horizon.precision):
                value = self._value(t, state)
            yield t, value

    def _value(self, t: int, state: Sequence[arb]) -> Value | None:
        steps = t - self.iteration.start
        evaluator = Evaluator(self.checklist.claim, self.checklist.claim.constants(self.values))
        registers = evaluator.settle(t, state, self.exact.at(t) if steps <= EXACT_STEPS else ())
        if (culprit := evaluator.undefined(self.output)) is not None:
            raise Undefined(culprit)
        ball, form = registers[self.output], evaluator.exact[self.output]
        if not printable(ball):
            return None
        if ball.is_exact() and abs(ball.man_exp()[1]) < SHORT_BITS:
            form = ball.fmpq()
        known = form if isinstance(form, fmpq) else ball
        short = isinstance(form, fmpq) and form.height_bits() <= SHORT_BITS
        methods = [*self.horizon.methods] or ["Arb"]
        if steps <= MPMATH_STEPS and is_confirmed(ball.union(self._mpmath(t)), self.digits):
            methods.insert(0, "mpmath")
        truths = zip(self.iteration.always, self.checklist.always, strict=True)
        return Value(
            t,
            confirmed(known, self.digits),
            *outward(known, self.digits),
            exact.fraction(form) if short and isinstance(form, fmpq) else None,
            is_confirmed(known, self.digits),
            tuple(methods),
            tuple(rel for rel, register in truths if balls.truth(registers[register]) is False),
        )

    def _mpmath(self, t: int) -> arb:
        """The term by plain mpmath, which bounds no errors: it counts only where Arb agrees."""
        return arb(next(registers for s, registers in self.reference if s == t)[self.output])
