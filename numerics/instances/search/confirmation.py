"""From a candidate that fails in floats to the simplest one that the replay accepts."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

import numpy as np

from numerics.instances.readout import account_of
from numerics.instances.replay import replay
from numerics.instances.replay.case import begun, failures
from numerics.instances.replay.run import ExactRun, TermIsRandom
from numerics.instances.search.batch import Excesses, excesses
from numerics.instances.search.boxes import Certify, tail_of
from numerics.instances.search.draft import exact_instance
from numerics.instances.search.family import InstanceFamily
from numerics.instances.search.knobs import Array, KnobTable
from numerics.instances.search.outline import TheoremOutline
from proofs.budget import Budget, OutOfWork
from proofs.certificate.counterexample import Counterexample
from proofs.certificate.encoding import Certificate
from proofs.certificate.instance import Noise, VectorInstance
from proofs.checker import Rejected
from proofs.formula.tree import Sym, terms, whole_number
from proofs.study.conjecture import Conjecture

Fails = Callable[[Excesses], Array]
SLACKS = (Fraction(1, 4), Fraction(1, 32), Fraction(1, 1000), Fraction(1, 10**7))
PLAIN_CANDIDATES = 4096
OPERATIONS = 1_500_000
MOST_CERTIFICATES, MOST_DRAWS_TO_RECHECK = 3, 7


class InstanceConfirmer:
    def __init__(self, outline: TheoremOutline, budget: Budget, certify: Certify) -> None:
        self.outline, self.budget, self._certify = outline, budget, certify
        self.conjecture = outline.conjecture
        self.had_members = False
        """Whether some instance met the declarations and `assume`."""
        self._certificates = MOST_CERTIFICATES
        self._tried: set[str] = set()

    def is_rounding(self, family: InstanceFamily, table: KnobTable, column: int, t: int) -> bool:
        """Whether the claim holds after all. One exact run costs less than making it simple."""
        knobs = {x: table.scales[x].exactly(row[column]) for x, row in table.rows.items()}
        with suppress(Rejected, ArithmeticError, OutOfWork, TermIsRandom):
            if family.draws <= MOST_DRAWS_TO_RECHECK:
                run = self._begun(exact_instance(self.outline, family, knobs, SLACKS[-1]))
                return not any(
                    failures(self.conjecture, run, t, x) for x in self.conjecture.statement
                )
        return False

    def simplified(
        self, family: InstanceFamily, table: KnobTable, column: int, t: int, fails: Fails
    ) -> tuple[dict[str, Fraction], int]:
        """Each knob in turn gets the simplest value at which the claim fails no later."""
        plain = KnobTable(table.random, PLAIN_CANDIDATES >> max(family.draws - 3, 0), plain=True)
        found = excesses(self.outline, family, plain, t)
        if (failing := fails(found)).any():
            lateness = np.where(failing.any(axis=0), failing.argmax(axis=0), np.inf)
            table, column = plain, int(np.argmin(plain.oddness() + lateness))
            t = found.first + int(lateness[column])
        knobs = {x: table.scales[x].exactly(row[column]) for x, row in table.rows.items()}
        for _ in range(2):
            before = dict(knobs)
            for name, scale in table.scales.items():
                self.budget.check_time()
                if knobs[name] == scale.simple[0]:
                    continue
                options = [*scale.near(float(knobs[name])), knobs[name]]
                rows = {x: np.full(len(options), float(value)) for x, value in knobs.items()}
                rows[name] = np.array(options, dtype=float)
                found = excesses(
                    self.outline, family, KnobTable(table.random, len(options), rows), t
                )
                if (failing := fails(found)).any():
                    best = int(np.argmax(failing.any(axis=0)))
                    knobs[name], t = options[best], found.first + int(np.argmax(failing[:, best]))
            if knobs == before:
                break
        return knobs, t

    def confirmed(
        self, family: InstanceFamily, knobs: Mapping[str, Fraction], t: int
    ) -> Counterexample | None:
        for slack in SLACKS:
            with suppress(Rejected, ArithmeticError, OutOfWork, TermIsRandom):
                instance = exact_instance(self.outline, family, knobs, slack)
                if (key := repr((vars(instance), t))) not in self._tried:
                    self._tried.add(key)
                    if found := self._replayed(instance, t):
                        return found
        return None

    def _begun(self, instance: VectorInstance) -> ExactRun:
        return begun(self.conjecture, instance, self.budget.with_work(OPERATIONS))

    def _replayed(self, drafted: VectorInstance, t: int) -> Counterexample | None:
        conjecture = self.conjecture
        for instance in self._endings(drafted, t):
            run = self._begun(instance)
            self.had_members = True
            relations = enumerate(conjecture.statement)
            failing = next((n for n, x in relations if failures(conjecture, run, t, x)), None)
            if failing is None and instance is drafted:
                return None
            if failing is not None and (tail := tail_of(conjecture, run, self._certified)):
                whole = replace(instance, tail=tail)
                found = Counterexample.of_instance(conjecture, whole, t, failing)
                accepted = replay(conjecture, whole, t, failing)
                return replace(found, account=account_of(found, whole, accepted))
        return None

    def _certified(self, goal: Conjecture) -> Certificate | None:
        self._certificates -= 1
        return self._certify(goal) if self._certificates >= 0 else None

    def _endings(self, instance: VectorInstance, t: int) -> Iterator[VectorInstance]:
        """As it is, and with no noise once the claim has failed."""
        yield instance
        cast = instance.cast
        quiet = Noise(((Fraction(1), (Fraction(0),) * cast.dimension),))
        if any(laws[-1] != quiet for laws in cast.noises.values()):
            indices = (x.offset + (0 if x.fixed else t) for x in terms(*self.conjecture.statement))
            horizons = (instance.values[Sym(name)] for name in self.outline.indices)
            last = max([t, *indices, *(whole_number(x) or 0 for x in horizons)])
            for end in (last, last + 1):
                noises = {
                    name: (
                        *(x for x in laws[:-1] if (x.until or 0) < end),
                        replace(_law_at(laws, end - 1), until=end),
                        quiet,
                    )
                    for name, laws in cast.noises.items()
                }
                yield replace(instance, cast=replace(cast, noises=noises))


def _law_at(laws: tuple[Noise[Fraction], ...], index: int) -> Noise[Fraction]:
    return next(noise for noise in laws if noise.until is None or index < noise.until)
