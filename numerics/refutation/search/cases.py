"""Counterexamples, and witnesses that hypotheses are not contradictory. Each has been replayed."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import islice, product

from numerics.refutation.replay.aggregates import aggregates
from numerics.refutation.replay.shape import shaping_parameters
from numerics.refutation.replay.valuation import Real, Valuation
from numerics.refutation.search.effort import EFFORTS, Allowance, Certify, EffortName
from numerics.refutation.search.rounds import Rounds
from numerics.refutation.search.scheme import lay_out
from proofs.budget import Budget
from proofs.certificate.counterexample import Counterexample
from proofs.certificate.witness import NoWitness, Witness
from proofs.formula.tree import ZERO, Num, Rel, Sym, depends_on_index, leaves, walk
from proofs.study.conjecture import Conjecture, Recurrence

SHAPES = (1, 2, 3, 5, 0, 10, 4, 6, 7, 8, 9, 20, 50, -1)
FALSE = (Rel("<", ZERO, ZERO),)


def refute(
    conjecture: Conjecture,
    *,
    certify: Certify,
    seconds: float = 30.0,
    effort: EffortName = "thorough",
    seed: int = 0,
) -> Counterexample | None:
    """A counterexample, if the search finds one. `certify` is a prover for side goals."""
    return _search(conjecture, Allowance(EFFORTS[effort], Budget.of(seconds), certify), seed)


def find_witness(
    conjecture: Conjecture, *, certify: Certify, seconds: float = 30.0
) -> Witness | NoWitness:
    """Parameters, sequences and an index that meet all hypotheses, `when` included."""
    budget = Budget.of(seconds)

    def attempt(hypotheses: Conjecture, effort: EffortName) -> Counterexample | None:
        # A witness is a counterexample to the claim that is false everywhere.
        allowance = Allowance(EFFORTS[effort], budget, certify)
        return _search(replace(hypotheses, statement=FALSE), allowance, 0, shrink=False)

    unconditional = replace(conjecture, when=())
    if not attempt(replace(unconditional, recurrence=Recurrence()), "thorough"):
        return NoWitness("parameters")
    found = attempt(conjecture, "quick")
    if not found and conjecture.when and not attempt(unconditional, "thorough"):
        return NoWitness("sequence")
    if not (found := found or attempt(conjecture, "thorough")):
        return NoWitness("when" if conjecture.when else "sequence")
    t = found.t
    if t is None and depends_on_index(*conjecture.statement):
        t = conjecture.recurrence.start
    parameters = dict.fromkeys(conjecture.parameters, Fraction(1)) | dict(found.parameters)
    exact = {name: value for name, value in parameters.items() if name not in found.choices}
    return Witness(exact, t, found.choices, found.continuation, found)


def _search(
    conjecture: Conjecture, allowance: Allowance, seed: int, *, shrink: bool = True
) -> Counterexample | None:
    for shape in islice(_shapes(conjecture), allowance.effort.shapes):
        scheme = lay_out(conjecture, shape)
        if found := scheme and Rounds(scheme, allowance, seed, shrink=shrink).run():
            return found
        if scheme and not scheme.switching and allowance.effort.switches:
            # Sums may be written as sequences of their own, which a free sequence feeds.
            free = any(not unknown.plain for unknown in scheme.stage)
            scheme = lay_out(conjecture, shape, switching=True) if free else None
            brief = replace(
                allowance,
                effort=replace(allowance.effort, rounds=allowance.effort.switches, probes=0, far=0),
            )
            if found := scheme and Rounds(scheme, brief, seed, shrink=shrink).run():
                return found
    return None


def _shapes(conjecture: Conjecture) -> Iterator[dict[str, int]]:
    """Small values for the parameters that say which terms the hypotheses tie together."""
    names = shaping_parameters(conjecture)
    own = [r for r in (*conjecture.assume, *conjecture.when) if leaves(r) <= {*map(Sym, names)}]
    own = [r for r in own if not aggregates(r)]
    written = (int(node.value) for node in walk(*own) if isinstance(node, Num))
    values = [*dict.fromkeys([*SHAPES, *(n + more for n in written for more in (0, 1))])]
    for places in sorted(islice(product(range(len(values)), repeat=len(names)), 5000), key=sum):
        shape = {name: values[place] for name, place in zip(names, places, strict=True)}
        point = Valuation(parameters={name: Real.of(value) for name, value in shape.items()})
        if not names or all(point.truth(relation, 0) for relation in own):
            yield shape
