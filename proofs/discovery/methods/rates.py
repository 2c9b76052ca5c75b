"""A rate from nothing: a derived step, as a recurrence of numbers, goes to the scalar search."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import count

from proofs.budget import OutOfWork
from proofs.decision import Refuter
from proofs.discovery.answer import MethodStep
from proofs.discovery.inquiry import Inquiry
from proofs.discovery.methods.bench import MethodBench
from proofs.discovery.methods.steps import usual_steps
from proofs.discovery.search import search
from proofs.formula.constants import folded, neat, plus, times
from proofs.formula.tree import (
    ONE,
    ZERO,
    Comparison,
    Expr,
    Op,
    Over,
    Rel,
    Sym,
    T,
    Term,
    at,
    call,
    lift,
    rewrite,
    sequence_names,
    substitute,
    term_at,
    terms,
    walk,
)
from proofs.one_step.quantities import restored
from proofs.rates.potentials.coefficients import Combination, combined, simplified
from proofs.rates.potentials.step import OneStep
from proofs.rates.potentials.usual import UsualError
from proofs.study.conjecture import Recurrence
from proofs.study.model import Claim, Hint, Study


def find_rates(bench: MethodBench, scalar_refuter: Refuter) -> None:
    taken = {claim.name for claim in bench.study.claims}
    for error, step, offer in usual_steps(bench):
        found = MethodStep(error.name, offer=offer)
        bench.keep(steps=(*bench.answer.steps, found))
        with bench.task(f"rates for the {error.name}", 0.5), suppress(OutOfWork):
            hint = Hint(offer.claim.statement, offer.claim.when)
            for claim in ScalarStep(bench, error, step).claims(scalar_refuter):
                rate = bench.proved(claim) or bench.proved(replace(claim, invariants=(hint,)))
                if rate:
                    rate = rate.named(f"{error.name}_{claim.name}", "", taken)
                    found = replace(found, rates=(*found.rates, rate))
                    bench.keep(steps=(*bench.answer.steps[:-1], found))


class ScalarStep:
    """V[t+1] <= factor*V[t] - weight*e[t] + added, with V[start] = V0."""

    def __init__(self, bench: MethodBench, error: UsualError, step: OneStep) -> None:
        self.bench, self.error, self.step, self.method = bench, error, step, step.method
        theorem, setting = self.method.theorem, self.method.setting
        used = {*theorem.parameters, *theorem.recurrence.sequences, *setting.assigned}
        used |= {*setting.declared, *bench.study.defines, theorem.index}
        self.potential, self.spent, self.first = (
            next(name for n in count() if (name := stem + "x" * n) not in used)
            for stem in ("V", "e", "W")
        )

    def claims(self, refuter: Refuter) -> Iterator[Claim]:
        step, start = self.step, self.method.start
        if step.spent:
            for claim in self._found(self.spent, refuter)[:1]:
                (mean,) = claim.statement
                over = next(part for part in walk(mean.left) if isinstance(part, Over))
                least = replace(over, name="min_over", body=term_at(self.spent, over.variable))
                for name, side in (("mean", mean.left), ("least", least)):
                    yield Claim(name, (self._restored(replace(mean, left=side)),), claim.when)
            return
        bounds: list[tuple[Expr, tuple[Rel, ...]]] = [(Sym(self.first), ())]
        if step.factor != ONE or step.added:
            bounds = self._limits(Term(self.potential), "<=", refuter)
        weight = step.potential.get(next(iter(self.error.error)), ONE)
        late = [Rel(">=", T, lift(start + 1))] * (weight != ONE or step.first > start)
        # A weight such as lam[t]^2 gives way to a formula in t that lies below it.
        for term in terms(weight):
            for below, _ in self._limits(term, ">=", refuter)[:1]:
                weight = simplified(substitute(weight, {term: below}))
        for bound, when in bounds:
            rate = Rel("<=", step.written(self.error.error), bound / weight)
            yield Claim("rate", (self._restored(rate),), (*when, *late))

    def _limits(
        self, term: Term, op: Comparison, refuter: Refuter
    ) -> list[tuple[Expr, tuple[Rel, ...]]]:
        stated = ((claim.statement[0], claim.when) for claim in self._found(term.name, refuter))
        return [(r.right, when) for r, when in stated if (r.op, r.left) == (op, term)]

    def _found(self, sequence: str, refuter: Refuter) -> list[Claim]:
        inquiry = Inquiry(self._study(sequence), None, [], None, sequence)
        offers = search(inquiry, refuter, 0.8 * self.bench.remaining(), lambda _: None).offers
        return [offer.claim for offer in offers if not offer.claim.step]

    def _study(self, sequence: str) -> Study:
        """The step and the sequences in it, or else one of the method's own sequences alone."""
        step, theorem, is_plain = self.step, self.method.theorem, self.method.setting.is_plain
        potential, spent, own = Term(self.potential), Term(self.spent), theorem.recurrence
        right = times(step.factor, potential)
        for weight in list(step.spent.values())[:1]:
            right -= times(weight, spent)
        right = plus(right, step.written(step.added))
        needed = {sequence} if sequence in own.sequences else {*sequence_names(right)}

        def kept(*relations: Rel) -> tuple[Rel, ...]:
            return tuple(r for r in relations if is_plain(r) and {*sequence_names(r)} <= needed)

        recurrence = Recurrence(
            own.start,
            kept(Rel("==", at(potential, own.start), Sym(self.first)), *own.initial),
            kept(Rel("<=", Term(self.potential, 1), right), *own.step),
            kept(Rel(">=", potential, ZERO), Rel(">=", spent, ZERO), *own.always),
        )
        return Study(
            self.bench.study.origin,
            index=theorem.index,
            assume=kept(*theorem.assume, Rel(">=", Sym(self.first), ZERO)),
            integers=theorem.integers,
            recurrence=recurrence,
        )

    def _restored(self, relation: Rel) -> Rel:
        step = self.step
        first = combined(*(self._at_start(c, measure) for measure, c in step.potential.items()))
        meanings = {
            self.first: self.method.written(first, in_mean=False),
            self.spent: step.written(dict.fromkeys(step.spent, ONE)),
        }
        return neat(restored(relation, meanings))

    def _at_start(self, coefficient: Expr, measure: Expr) -> tuple[Expr, Combination]:
        """In the given vectors, and without a norm of zero."""
        method = self.method
        known = {r.left: r.right for r in method.theorem.recurrence.initial if r.op == "=="}
        known |= {at(term, method.start): method.first_value(term) for term in method.carried}

        def tidied(part: Expr) -> Expr:
            match part:
                case Op("norm", (vector,)) if not method.parts(vector):
                    return ZERO
                case Op("norm", (vector,)):
                    return call("norm", simplified(vector))
            return part

        weight, value = (substitute(at(e, method.start), known) for e in (coefficient, measure))
        value = folded(rewrite(value, tidied))
        return weight, {} if value == ZERO else {value: ONE}
