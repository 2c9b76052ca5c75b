"""A rate from nothing: a derived step, as a recurrence of numbers, goes to the scalar search."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import count

from proofs.budget import OutOfWork
from proofs.decision import Refuter
from proofs.discovery.answer import MethodStep, Offer
from proofs.discovery.inquiry import Inquiry
from proofs.discovery.methods.bench import MethodBench
from proofs.discovery.methods.steps import usual_steps
from proofs.discovery.search import search
from proofs.formula.constants import neat, plus, times
from proofs.formula.tree import (
    ONE,
    ZERO,
    Expr,
    Rel,
    Sym,
    T,
    Term,
    at,
    lift,
    rewrite,
    sequence_names,
)
from proofs.one_step.quantities import restored
from proofs.rates.potentials.coefficients import combined, value_at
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
        if step.factor == ONE and not step.added and not step.spent:
            yield self._of_last_iterate(Sym(self.first), ())
            return
        inquiry = Inquiry(
            self._study(), None, [], None, self.spent if step.spent else self.potential
        )
        offers: tuple[Offer, ...] = search(
            inquiry, refuter, self.bench.remaining() / 2, _ignore
        ).offers
        for claim in (offer.claim for offer in offers if not offer.claim.step):
            (relation,) = claim.statement
            if step.spent:
                statement = (self._restored(relation),)
                yield Claim(claim.name, statement, (*claim.when, *self.method.since(start)))
            elif relation.op == "<=" and relation.left == Term(self.potential):
                yield self._of_last_iterate(relation.right, claim.when)

    def _study(self) -> Study:
        step, theorem, is_plain = self.step, self.method.theorem, self.method.setting.is_plain
        potential, spent = Term(self.potential), Term(self.spent)
        weight = next(iter(step.spent.values()), ZERO)
        right = times(step.factor, potential)
        right = plus(
            right - times(weight, spent) if step.spent else right, step.written(step.added)
        )
        own, needed = theorem.recurrence, {*sequence_names(right)}

        def kept(relations: tuple[Rel, ...]) -> tuple[Rel, ...]:
            return tuple(r for r in relations if is_plain(r) and {*sequence_names(r)} <= needed)

        signs = (Rel(">=", term, ZERO) for term in (potential, spent) if term.name in needed)
        recurrence = Recurrence(
            own.start,
            (Rel("==", at(potential, own.start), Sym(self.first)), *kept(own.initial)),
            (Rel("<=", Term(self.potential, 1), right), *kept(own.step)),
            (*signs, *kept(own.always)),
        )
        assume = (*filter(is_plain, theorem.assume), Rel(">=", Sym(self.first), ZERO))
        study = self.bench.study
        return Study(
            study.origin,
            index=study.index,
            assume=assume,
            integers=study.integers,
            recurrence=recurrence,
        )

    def _of_last_iterate(self, bound: Expr, when: tuple[Rel, ...]) -> Claim:
        step, error, start = self.step, self.error.error, self.method.start
        weight = step.potential.get(next(iter(error)), ONE)
        relation = self._restored(Rel("<=", ZERO, neat(bound / weight)))
        is_late = weight != ONE or step.first > start
        when = (*when, *[Rel(">=", T, lift(start + 1))] * is_late)
        return Claim("rate", (replace(relation, left=step.written(error)),), when)

    def _restored(self, relation: Rel) -> Rel:
        step, method = self.step, self.method

        def at_start(measure: Expr) -> Expr:
            values = {term: method.first_value(term) for term in method.carried}
            return at(rewrite(measure, lambda part: values.get(part, part)), method.start)

        first = combined(
            (1, {at_start(m): value_at(c, method.start) for m, c in step.potential.items()})
        )
        meanings = {
            self.first: method.written(first, in_mean=False),
            self.spent: step.written(dict.fromkeys(step.spent, ONE)),
        }
        return neat(restored(relation, meanings))


def _ignore(_: object) -> None:
    """Only the scalar search's last answer matters."""
