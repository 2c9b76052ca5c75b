"""From what the searches found to a verdict, and the order in which they are run."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Literal, Protocol

from proofs.budget import Budget
from proofs.certificate.counterexample import Counterexample
from proofs.certificate.encoding import Certificate, encode_theorem
from proofs.certificate.verdict import Verdict
from proofs.certificate.witness import NoWitness, Witness
from proofs.coverage import coverage, scalar_part
from proofs.errors import InputError
from proofs.formula.text import chains
from proofs.formula.tree import ZERO, Rel, Term
from proofs.prover import Certified, Open, ProofSearch, certify
from proofs.prover.induction.stand_ins import begun_later, with_formulas
from proofs.study.conjecture import Conjecture, Recurrence
from proofs.study.model import Claim, Hint
from proofs.study.range_ends import endless

FIRST_LOOK_SECONDS = 1.0
NO_WITNESS = {
    "parameters": "no parameters were found that satisfy `assume`",
    "members": "no parameters, functions, operators and sets were found that are as [let] declares "
    "and satisfy `assume`",
    "sequence": "no infinite sequence was found that satisfies the recurrence",
    "when": "no case was found in which `when` holds",
}
Certify = Callable[[Conjecture], Certificate | None]


class ResumableSearch(Protocol):
    def run(self, seconds: float, rounds: int = ...) -> Certified | Open:
        """Go on until this many rounds are done, or all. With none, try only the plainest way."""


class Prover(Protocol):
    def __call__(
        self,
        conjecture: Conjecture,
        hints: Sequence[Hint],
        *,
        offered: Sequence[Hint],
        proved: Sequence[Certificate],
    ) -> ResumableSearch: ...


class Refuter(Protocol):
    """A search for cases, each re-checked exactly or in Arb. `certify` proves its side goals."""

    def refute(
        self,
        conjecture: Conjecture,
        *,
        certify: Certify,
        seconds: float,
        effort: Literal["quick", "thorough"],
    ) -> Counterexample | None: ...

    def find_witness(
        self, conjecture: Conjecture, *, certify: Certify, seconds: float
    ) -> Witness | NoWitness: ...


def verdict_on(
    conjecture: Conjecture,
    *,
    attempt: Certified | Open | None = None,
    witness: Witness | NoWitness | None = None,
    counterexample: Counterexample | None = None,
) -> Verdict:
    """The one function that makes verdicts, from the answers of whichever searches were run.

    A counterexample refutes. A checked proof counts only beside a witness that its hypotheses
    can be met, since everything follows from a contradiction. All else is undecided.
    """
    claim = Claim(conjecture.name, conjecture.statement, conjecture.when)
    subject = conjecture, claim
    if counterexample:
        return Verdict(claim.name, "refuted", *subject, counterexample=counterexample)
    if not isinstance(attempt, Certified):
        return Verdict(claim.name, "undecided", *subject, reason=attempt.reason if attempt else "")
    # The searches reword a conjecture on their way, and the checker knows only what it is given.
    if attempt.certificate["theorem"] != encode_theorem(conjecture):
        reason = "The search proved a theorem, but not this claim."
        return Verdict(claim.name, "undecided", *subject, reason=reason)
    if isinstance(witness, Witness):
        return Verdict(
            claim.name,
            "proved",
            *subject,
            certificate=attempt.certificate,
            citations=attempt.citations,
            witness=witness,
        )
    missing = "parameters" if witness is None else witness.missing
    reason = (
        f"The claim follows from its hypotheses, but {NO_WITNESS[missing]}, so it may hold only "
        "because they contradict each other.\nTry: check them against a case that you know."
    )
    return Verdict(claim.name, "undecided", *subject, reason=reason)


def decide(
    conjecture: Conjecture,
    hints: Sequence[Hint] = (),
    *,
    refuter: Refuter,
    prover: Prover = ProofSearch,
    offered: Sequence[Hint] = (),
    proved: Sequence[Certificate] = (),
    discover: Callable[[float], Sequence[Certificate]] | None = None,
    seconds: float = 30,
    first_turn_only: bool = False,
) -> Verdict:
    """Prover and refuter take turns, with ever more effort.

    `proved` holds earlier claims. As a last resort, `discover` is given some seconds to prove more.

    Raises `InputError` if the hypotheses contradict each other.
    """
    budget = Budget.of(seconds)
    search = prover(conjecture, hints, offered=offered, proved=proved)
    refute = partial(refuter.refute, conjecture, certify=certify)

    def share(part: float) -> float:
        return part * budget.seconds

    attempt = search.run(share(0.3), rounds=0)
    if isinstance(attempt, Open) and (found := refute(seconds=share(0.3), effort="quick")):
        return verdict_on(conjecture, counterexample=found)
    if isinstance(attempt, Open) and first_turn_only:
        return verdict_on(conjecture, attempt=attempt)
    witness = _witness(conjecture, refuter, budget)
    if isinstance(attempt, Open):
        attempt = search.run(share(0.8 if hints else 0.5), rounds=1)
    if isinstance(attempt, Open):
        if found := refute(seconds=share(0.4), effort="thorough"):
            return verdict_on(conjecture, counterexample=found)
        attempt = search.run(share(0.5 if discover else 1))
    if isinstance(attempt, Open) and discover:
        if bounds := discover(share(0.5)):
            with_bounds = prover(conjecture, hints, offered=offered, proved=[*proved, *bounds])
            attempt = with_bounds.run(share(0.5), rounds=1)
        if isinstance(attempt, Open):
            attempt = search.run(share(1))
    return with_coverage(verdict_on(conjecture, attempt=attempt, witness=witness), refuter, budget)


def with_coverage(verdict: Verdict, refuter: Refuter, budget: Budget) -> Verdict:
    """A theorem about a method is not proved if some of its parameters leave it no run."""
    conjecture = verdict.conjecture
    if not conjecture.setting or verdict.verdict != "proved":
        return verdict
    seconds = 0.3 * budget.seconds
    covered = coverage(
        conjecture,
        lambda goal: certify(goal, min(seconds, FIRST_LOOK_SECONDS)),
        lambda goal: refuter.refute(goal, certify=certify, seconds=seconds, effort="quick"),
    )
    if covered.is_refused:
        return verdict_on(conjecture, attempt=Open(covered.words))
    return replace(verdict, reason=covered.words)


def _witness(conjecture: Conjecture, refuter: Refuter, budget: Budget) -> Witness | NoWitness:
    """A brief look, then one for a contradiction, and then a longer one."""
    lemmas: list[Certificate] = []

    def holds(goal: Conjecture) -> Certificate | None:
        found = certify(goal, min(budget.seconds / 10, FIRST_LOOK_SECONDS))
        lemmas.extend(filter(None, [found]))
        return found

    def find(hypotheses: Conjecture, seconds: float) -> Witness | NoWitness:
        found = refuter.find_witness(hypotheses, certify=certify, seconds=seconds)
        return replace(found, lemmas=tuple(lemmas)) if isinstance(found, Witness) else found

    if conjecture.setting:
        if not (witness := find(conjecture, seconds=0.3 * budget.seconds)):
            refuse_contradiction(scalar_part(conjecture), 0.2 * budget.seconds)
        return witness
    later = begun_later(conjecture, holds)
    # Whatever obeys a step for ever obeys it up to the end of its range.
    for easier in dict.fromkeys([endless(later), later]):
        if witness := find(easier, seconds=min(0.1 * budget.seconds, FIRST_LOOK_SECONDS)):
            return witness
    refuse_contradiction(conjecture, 0.5 * budget.seconds)
    solved = with_formulas(conjecture, holds)
    if solved is not conjecture and (witness := find(solved, seconds=0.1 * budget.seconds)):
        return witness
    return find(later, seconds=0.4 * budget.seconds)


def refuse_contradiction(conjecture: Conjecture, seconds: float) -> None:
    """Prove something false from ever more of the hypotheses, to name those at fault."""
    recurrence, absurd = conjecture.recurrence, (Rel("<", ZERO, ZERO),)
    bare = replace(conjecture, statement=absurd, when=(), recurrence=Recurrence(recurrence.start))
    attempts = [("assume", conjecture.assume, bare)]
    for steps in (0, 1, 3, 8) if recurrence.sequences else ():
        # Naming the terms makes the prover unroll the recurrence as far as them.
        reached = [Term(name, recurrence.start + steps, True) for name in recurrence.sequences]
        never = Rel("<", sum(reached, ZERO), sum(reached, ZERO))
        unrolled = replace(bare, statement=(never,), recurrence=recurrence)
        attempts.append(("recurrence", recurrence.relations, unrolled))
    guarded = replace(conjecture, statement=absurd)
    attempts.append((f'claim "{conjecture.name}".when', conjecture.when, guarded))
    for key, relations, attempt in attempts:
        if relations and isinstance(ProofSearch(attempt).run(seconds / 3, rounds=1), Certified):
            listed = ", ".join(chains(relations, conjecture.index))
            others = "" if key == "assume" else " along with the other hypotheses"
            raise InputError(
                f"these conditions are contradictory: nothing satisfies {listed}{others}. "
                "Every claim would follow from them; correct or remove one",
                key=key,
            )
