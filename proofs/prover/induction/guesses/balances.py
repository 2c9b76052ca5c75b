"""Each step as a balance: what is held after it, what was held before, and the difference."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import product

from proofs.budget import OutOfWork
from proofs.formula.equations import solve
from proofs.formula.ratio import Ratio
from proofs.formula.tree import (
    ZERO,
    Expr,
    If,
    Op,
    Rel,
    Term,
    at,
    call,
    depends_on_index,
    shift,
    substitute,
    terms,
    walk,
)
from proofs.prover.induction.guesses.calculus import Calculus
from proofs.prover.induction.hypotheses import normal
from proofs.study.conjecture import Conjecture
from proofs.study.steps import later_terms, moving_terms


@dataclass(frozen=True)
class Balance:
    """after ≤ before + gain, in the step at t.

    It telescopes if `before` at t + 1 is at most `after` at t, which is left to the prover.
    """

    after: Ratio
    before: Ratio
    gain: Ratio

    def __add__(self, other: Balance) -> Balance:
        return Balance(self.after + other.after, self.before + other.before, self.gain + other.gain)

    def __mul__(self, weight: Ratio) -> Balance:
        return Balance(self.after * weight, self.before * weight, self.gain * weight)


class Accounts:
    """The steps of a conjecture, sorted into running sums, running extrema and the others."""

    def __init__(self, conjecture: Conjecture) -> None:
        self.conjecture, self.start = conjecture, conjecture.recurrence.start
        self.ring = Calculus()
        self.sums: dict[Term, Ratio] = {}
        """The summand of each S[t+1] == S[t] + summand."""
        self.extrema: dict[Term, Ratio] = {}
        """The newest member of each running minimum or maximum. A monotone sequence is its own."""
        self.products: dict[Term, Ratio] = {}
        """The factor, where a step multiplies a sequence by one that changes with t."""
        self.steps: list[Rel] = []
        for step in map(normal, conjecture.recurrence.step):
            if not any(isinstance(node, If) and depends_on_index(node) for node in walk(step)):
                with suppress(OutOfWork):
                    self._enter(step)

    def _enter(self, step: Rel) -> None:
        for later, value in ((step.left, step.right), (step.right, step.left)):
            if not (isinstance(later, Term) and later.offset == 1 and not later.fixed):
                continue
            x = Term(later.name)
            if value == x:
                self.extrema[x] = self.ring.of(later)
                return
            if isinstance(value, Op) and value.name in ("min", "max") and x in value.args:
                self.extrema[x] = self.ring.of(value.args[value.args[0] == x])
                return
            if step.op == "==" and not self._mentions(gain := self.ring.of(value - x), x):
                self.sums[x] = gain
                return
            factor = self.ring.of(value / x)
            if not (self._mentions(factor, x) or self.ring.is_steady(factor)):
                self.products[x] = factor
        self.steps.append(step)

    def _mentions(self, value: Ratio, x: Term) -> bool:
        return any(term.name == x.name for term in moving_terms(self.ring.quotient(value)))

    @property
    def has_running_sequences(self) -> bool:
        """Or a step of a Lyapunov function, which bounds several later terms at once."""
        joint = any(len(later_terms(step)) > 1 and step.op != "==" for step in self.steps)
        return bool(self.sums or self.extrema or self.products or joint)

    @cached_property
    def claimed(self) -> set[Term]:
        """The sequences that the claim speaks of, at t."""
        claim = (*self.conjecture.statement, *self.conjecture.when)
        return {Term(term.name) for term in moving_terms(*claim)}

    @property
    def plain_totals(self) -> set[Term]:
        """The running sums that are the smaller side of the claim, and occur nowhere else."""
        conjecture = self.conjecture
        claims = [normal(relation) for relation in conjecture.statement]
        elsewhere = terms(
            *self.steps,
            *conjecture.recurrence.always,
            *conjecture.when,
            *map(self.ring.quotient, self.sums.values()),
            *(claim.right for claim in claims),
        )
        alone = {Term(claim.left.name) for claim in claims if isinstance(claim.left, Term)}
        return (alone & set(self.sums)) - {Term(x.name) for x in elsewhere}

    def running(self, x: Term, lag: int) -> Balance:
        """The step of a running sum, taken `lag` steps earlier."""
        after, before = (self.ring.of(Term(x.name, offset - lag)) for offset in (1, 0))
        return Balance(after, before, self.ring.shifted(self.sums[x], -lag))

    def balance(self, step: Rel) -> Balance | None:
        """Whatever occurs at both t and t + 1 is held, and all else is gained or lost."""
        ring = self.ring
        if isinstance(step.right, Op) and step.right.name == "log":
            step = Rel(step.op, call("exp", step.left), step.right.args[0])
        gain = ring.of(step.right - step.left)
        after = before = ring.of(0)
        for x in ring.unknowns(gain):
            now = ring.of(ring.meanings[x])
            later = ring.shifted(now, 1)
            ahead = gain.coefficients(ring.moving(later)[0])
            if len(ahead) == 2:
                after -= ahead[1] * later
                gain = ahead[0]
                if len(behind := gain.coefficients(x)) > 1:
                    before += behind[1] * now
                    gain -= behind[1] * now
        return None if after.is_zero else Balance(after, before, gain)

    def initially(self, value: Ratio) -> Ratio:
        """The value in the first step. A running sum is continued by one index either way."""
        ring = self.ring
        earlier: dict[Expr, Expr] = {
            Term(x.name, -1): x - shift(ring.quotient(gain), -1) for x, gain in self.sums.items()
        }
        earlier |= {Term(x.name, 1): x + ring.quotient(gain) for x, gain in self.sums.items()}
        formula = at(substitute(ring.quotient(value), earlier), self.start)
        for _ in self._first_values:
            formula = substitute(formula, self._first_values)
        return ring.of(formula)

    @cached_property
    def _first_values(self) -> dict[Expr, Expr]:
        equations = [r for r in map(normal, self.conjecture.recurrence.initial) if r.op == "=="]
        return {r.left: r.right for r in equations if isinstance(r.left, Term)}

    def is_defined(self, *values: Ratio) -> bool:
        """Whether no term lies before the start, nor before t."""
        found = terms(*map(self.ring.quotient, values))
        return all(x.offset >= (self.start if x.fixed else 0) for x in found)

    def limits(self, unknown: Expr) -> list[Expr]:
        """The explicit bounds that `always` gives to a term or a function of it."""
        recurrence, found = self.conjecture.recurrence, []
        offset = max(term.offset for term in moving_terms(unknown))
        for relation in map(normal, (*recurrence.always, *recurrence.known)):
            moved = shift(relation, offset)
            if unknown in (moved.left, moved.right):
                found.append(moved.right if unknown == moved.left else moved.left)
            elif moved.left == call("abs", unknown):
                found += [moved.right, -moved.right]
            elif isinstance(unknown, Term) and (bound := solve(moved, unknown)):
                found.append(bound)
        return [bound for bound in dict.fromkeys(found) if not moving_terms(bound)]

    def extremes(self, gain: Ratio) -> Iterator[dict[int, Ratio]]:
        """The ways to put each unknown at one of its bounds, or else at zero."""
        ring, unknowns = self.ring, self.ring.unknowns(gain)
        choices = [self.limits(ring.meanings[x]) or [ZERO] for x in unknowns]
        for values in product(*choices):
            yield dict(zip(unknowns, map(ring.of, values), strict=True))

    def absorbed(self, balance: Balance, *, sparing: Term | None = None) -> Balance:
        """With as much of the gain as possible paid into the running sums."""
        ring = self.ring
        for x, lag in product(self.sums, (0, 1, -1)):
            running = self.running(x, lag)
            if x == sparing or ring.is_steady(running.gain):
                continue
            weight = self._share(balance.gain, running.gain)
            if weight and self.is_defined(running.after, self.initially(running.before)):
                balance += running * -weight
        return balance

    def _share(self, whole: Ratio, part: Ratio) -> Ratio | None:
        """A constant c for which whole − c·part has fewer summands than the whole."""
        ring = self.ring
        common = Ratio(whole.bottom * part.bottom / whole.bottom.gcd(part.bottom), ring.one)
        whole, part = whole * common, part * common
        among = sorted({*ring.moving(whole), *ring.moving(part)})
        ours, theirs = ring.pieces(whole, among), ring.pieces(part, among)
        for piece, other in product(ours, theirs):
            weight = piece / other
            left = ring.pieces(whole - weight * part, among) if ring.is_steady(weight) else ours
            if len(left) <= len(ours) - len(theirs):
                return weight
        return None

    def summed(self, gain: Ratio) -> Iterator[Ratio]:
        """The sum of the gain over the steps up to t, in running sums and closed forms."""
        ring, nothing = self.ring, self.ring.of(0)
        paid = self.absorbed(Balance(nothing, nothing, gain))
        if ring.is_explicit(paid.gain):
            for total in ring.totals(paid.gain, self.start):
                yield total + self.initially(paid.before) - paid.after
