"""Counterexamples to theorems about vectors, and witnesses that their hypotheses can be met."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

import numpy as np

from numerics.instances.search.batch import CLEARLY, Excesses, excesses
from numerics.instances.search.boxes import Certify
from numerics.instances.search.confirmation import Fails, InstanceConfirmer
from numerics.instances.search.family import (
    EffortName,
    InstanceFamily,
    SearchPlan,
    plans,
    witness_families,
)
from numerics.instances.search.knobs import Array, KnobTable
from numerics.instances.search.outline import TheoremOutline
from proofs.budget import Budget, OutOfTime
from proofs.certificate.counterexample import Counterexample
from proofs.certificate.witness import NoWitness, Witness
from proofs.errors import giving_up_on_fault
from proofs.formula.tree import ONE, ZERO, Rel, depends_on_index
from proofs.study.conjecture import Conjecture

BROOD = 8
"""Each climber has this many children in a round."""
CONFIRMATIONS = {"quick": 2, "thorough": 12}
WITNESS_CANDIDATES, SIMPLEST = 256, 4
TIE = -0.03
"""What a tie counts for. Trivial runs tie, and would otherwise draw every climber."""

Suspect = tuple[InstanceFamily, KnobTable, int, int]
"""A column of a table, and the index at which it seems to fail."""


def refute(
    conjecture: Conjecture,
    *,
    certify: Certify,
    seconds: float = 30.0,
    effort: EffortName = "thorough",
    seed: int = 0,
) -> Counterexample | None:
    """A counterexample, if the search finds one. `certify` is a prover for side goals."""
    budget, random = Budget.of(seconds), np.random.default_rng([seed, effort == "quick"])
    with giving_up_on_fault("a counterexample"), np.errstate(all="ignore"), suppress(OutOfTime):
        outline = TheoremOutline(conjecture)
        confirmer = InstanceConfirmer(outline, budget, certify)

        def confirmed(suspect: Suspect, fails: Fails) -> Counterexample | None:
            return confirmer.confirmed(suspect[0], *confirmer.simplified(*suspect, fails))

        tries, odd = CONFIRMATIONS[effort], dict[tuple[InstanceFamily, Fails], Suspect]()
        oddities: list[Fails] = [_is_tied, _is_undefined]
        for plan in plans(outline, effort):
            for table, found in _climbs(outline, plan, random, budget):
                for fails in oddities:
                    if suspect := _earliest(plan.family, table, found, fails):
                        odd.setdefault((plan.family, fails), suspect)
                if suspect := _earliest(plan.family, table, found, _is_exceeded):
                    if confirmer.is_rounding(*suspect):
                        break
                    if counterexample := confirmed(suspect, _is_exceeded):
                        return counterexample
                    # The simplest may be the very one whose run ends.
                    for knobs, t in _simplest(table, found):
                        if counterexample := confirmer.confirmed(plan.family, knobs, t):
                            return counterexample
                    tries -= 1
                    break
            if tries <= 0:
                break
        # A claim that is false in the ordinary way should be shown so.
        for (_, fails), suspect in list(odd.items())[: CONFIRMATIONS[effort]]:
            if counterexample := confirmed(suspect, fails):
                return counterexample
    return None


def find_witness(
    conjecture: Conjecture, *, certify: Certify, seconds: float = 30.0
) -> Witness | NoWitness:
    """An instance and an index that meet all hypotheses, `when` included."""
    budget = Budget.of(seconds)
    found, had_members = _any_case(conjecture, budget, certify)
    if found is None:
        if conjecture.when and _any_case(replace(conjecture, when=()), budget, certify)[0]:
            return NoWitness("when")
        return NoWitness("sequence" if had_members else "members")
    t = found.index if depends_on_index(*conjecture.when, *conjecture.statement) else None
    unnamed = (name for name in conjecture.parameters if name not in found.choices)
    parameters = dict.fromkeys(unnamed, Fraction(1)) | dict(found.parameters)
    return Witness(parameters, t, found.choices, found.continuation, found)


def _any_case(
    conjecture: Conjecture, budget: Budget, certify: Certify
) -> tuple[Counterexample | None, bool]:
    """A witness is a counterexample to the claim that is false everywhere."""
    random = np.random.default_rng(0)
    with giving_up_on_fault("a case that meets the hypotheses"), np.errstate(all="ignore"):
        outline = TheoremOutline(replace(conjecture, statement=(Rel("<=", ONE, ZERO),)))
        confirmer = InstanceConfirmer(outline, budget, certify)
        with suppress(OutOfTime):
            for family in witness_families(outline):
                for knobs, t in _plainest(outline, family, random):
                    budget.check_time()
                    if found := confirmer.confirmed(family, knobs, t):
                        return found, True
        return None, confirmer.had_members
    return None, False


def _plainest(
    outline: TheoremOutline, family: InstanceFamily, random: np.random.Generator
) -> Iterator[tuple[dict[str, Fraction], int]]:
    """A run that rests at the centre is the easiest to follow for ever, so it comes first."""
    points = [x for x in outline.setting.declarations if x.kind in ("vector", "point")]
    yield {f"{x.name}.0": Fraction(x.kind == "point", 2) for x in points}, outline.first_index
    table = KnobTable(random, WITNESS_CANDIDATES)
    yield from _simplest(table, excesses(outline, family, table, every_outcome=False))


def _simplest(table: KnobTable, found: Excesses) -> Iterator[tuple[dict[str, Fraction], int]]:
    meets = _is_exceeded(found)
    order = np.argsort(table.oddness(), kind="stable")
    for column in order[meets[:, order].any(axis=0)][:SIMPLEST]:
        knobs = {x: Fraction(row[column]).limit_denominator(1000) for x, row in table.rows.items()}
        yield knobs, found.first + int(np.argmax(meets[:, column]))


def _climbs(
    outline: TheoremOutline, plan: SearchPlan, random: np.random.Generator, budget: Budget
) -> Iterator[tuple[KnobTable, Excesses]]:
    """Random batches, and then rounds in which each climber aims at an index of its own."""
    tables, scored, climbers = [], [], plan.candidates // BROOD
    for _ in range(plan.samples):
        budget.check_time()
        table = KnobTable(random, plan.candidates)
        yield table, (found := excesses(outline, plan.family, table))
        tables.append(table)
        scored.append(_scores(found))
    table, rows = KnobTable.joined(tables), min(map(len, scored))
    scores = np.hstack([x[:rows] for x in scored])
    if not len(reached := np.flatnonzero(np.isfinite(scores).any(axis=1))):
        return
    turns = np.arange(climbers)
    spread = turns * len(reached) // climbers if len(reached) > climbers else turns % len(reached)
    goals = reached[::-1][spread]
    parents = np.argsort(-scores[goals], axis=1, kind="stable")[turns, turns // len(reached)]
    for _ in range(plan.rounds):
        budget.check_time()
        table = table.bred(parents, BROOD)
        yield table, (found := excesses(outline, plan.family, table))
        scores = _scores(found)
        own = scores[np.minimum(goals, len(scores) - 1).repeat(BROOD), np.arange(table.size)]
        # A child that is as good as its parent takes over, so that plateaus are crossed.
        parents = turns * BROOD + BROOD - 1 - np.argmax(own.reshape(-1, BROOD)[:, ::-1], axis=1)


def _scores(found: Excesses) -> Array:
    values = np.where(np.isnan(found.values), -np.inf, found.values)
    return np.where(np.abs(values) < CLEARLY / 100, TIE, values)


def _is_exceeded(found: Excesses) -> Array:
    return found.values > CLEARLY


def _is_tied(found: Excesses) -> Array:
    return found.ties


def _is_undefined(found: Excesses) -> Array:
    return np.isnan(found.values)


def _earliest(
    family: InstanceFamily, table: KnobTable, found: Excesses, fails: Fails
) -> Suspect | None:
    if not (failing := fails(found)).any():
        return None
    row = int(np.argmax(failing.any(axis=1)))
    column = np.argmax(np.where(failing[row], np.nan_to_num(found.values[row]), -np.inf))
    return family, table, int(column), found.first + row
