"""A numerical look at a claim, to set beside its verdict."""

from __future__ import annotations

from numerics.refutation import find_witness
from proofs.certificate.witness import Witness
from proofs.errors import InputError
from proofs.prover import certify
from proofs.study.conjecture import Conjecture
from proofs.study.model import Study
from rateproof.api.sweep.function import sweep

STEPS, DIGITS, SECONDS_FOR_A_POINT = 200, 50, 1.0


def grid_evidence(study: Study, conjecture: Conjecture) -> str:
    """What mpmath sees on the study's grid or, without one, at one admissible point."""
    values = None
    if not study.grid:
        witness = find_witness(conjecture, certify=certify, seconds=SECONDS_FOR_A_POINT)
        if not isinstance(witness, Witness):
            return ""
        values = dict(witness.parameters)
    try:
        seen = sweep(
            study,
            conjecture.name,
            values=values,
            steps=conjecture.recurrence.start + STEPS,
            digits=DIGITS,
            engine="mpmath",
            workers=1,
        )
    except InputError:
        # A sweep needs an explicit step and a value for everything, which a claim need not have.
        return ""
    if not seen.comparisons:
        return ""
    points = seen.points - seen.skipped
    where = f"{points} grid points" if points > 1 else "one point"
    counts = {"undecided": seen.undecided - seen.uncovered, "not covered": seen.uncovered}
    open_ones = "".join(f", {count:,} {what}" for what, count in counts.items() if count)
    decided = seen.comparisons - seen.undecided
    how = f"mpmath at {DIGITS} digits" + " and exact intervals" * ("intervals" in seen.decided_by)
    return (
        f"{how}, {where}, {seen.indices}: "
        f"{seen.violations:,} violations in {decided:,} comparisons{open_ones}"
    )
