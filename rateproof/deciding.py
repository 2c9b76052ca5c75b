"""Settle one conjecture: by a counterexample, or by a proof whose hypotheses can be met."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from numerics.refutation import NoWitness, find_witness, refute
from proofs.certificate.counterexample import Counterexample
from proofs.certificate.encoding import Certificate
from proofs.errors import InputError
from proofs.formula.text import chains
from proofs.formula.tree import ZERO, Rel, Term
from proofs.prover import Open, Proof, holds, prove
from proofs.study.conjecture import Conjecture, Recurrence
from proofs.study.model import Hint, Status

FIRST_LOOK_SECONDS = 1.0
NO_WITNESS = {
    "parameters": "no parameters were found that satisfy `assume`",
    "sequence": "no infinite sequence was found that satisfies the recurrence",
    "when": "no case was found in which `when` holds",
}


@dataclass(frozen=True)
class Outcome:
    verdict: Status
    certificate: Certificate | None = None
    counterexample: Counterexample | None = None
    reason: str = ""


def decide(
    conjecture: Conjecture,
    hints: Sequence[Hint] = (),
    *,
    offered: Sequence[Hint] = (),
    seconds: float = 30,
) -> Outcome:
    """Raises `InputError` if the hypotheses contradict each other."""
    deadline = time.monotonic() + seconds

    def share(part: float) -> float:
        return part * max(deadline - time.monotonic(), 0)

    result = prove(conjecture, hints, seconds=share(0.3), rounds=0)
    if isinstance(result, Open) and (
        found := refute(conjecture, holds=holds, seconds=share(0.3), effort="quick")
    ):
        return Outcome("refuted", counterexample=found)
    witness = find_witness(conjecture, holds=holds, seconds=min(share(0.1), FIRST_LOOK_SECONDS))
    if isinstance(witness, NoWitness):
        _refuse_contradiction(conjecture, share(0.5))
        witness = find_witness(conjecture, holds=holds, seconds=share(0.4))
    if isinstance(result, Open):
        result = prove(
            conjecture, hints, offered=offered, seconds=share(0.8 if hints else 0.5), rounds=1
        )
    if isinstance(result, Open):
        if found := refute(conjecture, holds=holds, seconds=share(0.4), effort="thorough"):
            return Outcome("refuted", counterexample=found)
        result = prove(conjecture, hints, offered=offered, seconds=share(1))
    if isinstance(result, Open):
        return Outcome("undecided", reason=result.reason)
    if isinstance(witness, NoWitness):
        reason = (
            f"The claim follows from its hypotheses, but {NO_WITNESS[witness.missing]}, so it may"
            " hold only because they contradict each other.\nTry: check them against a case that"
            " you know."
        )
        return Outcome("undecided", reason=reason)
    return Outcome("proved", certificate=result.certificate)


def _refuse_contradiction(conjecture: Conjecture, seconds: float) -> None:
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
        if relations and isinstance(prove(attempt, seconds=seconds / 3, rounds=1), Proof):
            listed = ", ".join(chains(relations, conjecture.index))
            others = "" if key == "assume" else " along with the other hypotheses"
            raise InputError(
                f"these conditions are contradictory: nothing satisfies {listed}{others}. "
                "Every claim would follow from them; correct or remove one",
                key=key,
            )
