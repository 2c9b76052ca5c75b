"""What runs in a worker. The process that waits for it loads none of the searches."""

from __future__ import annotations

from functools import partial

from numerics import refutation
from proofs.certificate.encoding import Certificate
from proofs.certificate.verdict import Verdict
from proofs.decision import decide
from proofs.formula.tree import sequence_names
from proofs.prover.relevance import relevant
from rateproof.api.check.job import ClaimJob

# The search stops early by itself, which leaves time to say what is open and to look at a grid.
SEARCH_SHARE = 0.85
GLANCE_SHARE = 0.2
LEAST_DISCOVERY_SECONDS = 2


def verdict(job: ClaimJob) -> Verdict:
    if job.conjecture.setting:
        from rateproof.theorems import decide_theorem

        return decide_theorem(job.conjecture, job.hints, job.offered, SEARCH_SHARE * job.seconds)
    # Where the user has shown the way, all the time goes into following it.
    has_steps = job.conjecture.recurrence.step and sequence_names(*job.conjecture.statement)
    return decide(
        job.conjecture,
        job.hints,
        refuter=refutation,
        offered=job.offered,
        proved=job.proved,
        discover=partial(_discover, job) if has_steps and not job.hints else None,
        seconds=SEARCH_SHARE * job.seconds,
    )


def _discover(job: ClaimJob, seconds: float) -> list[Certificate]:
    if seconds < LEAST_DISCOVERY_SECONDS:
        return []
    from proofs.discovery.stepping_stones import stepping_stones  # SymPy

    return stepping_stones(job.study, job.claim, refutation, seconds)


def glance(job: ClaimJob) -> Verdict | list[str]:
    """The verdict on a plain claim, or else the earlier claims that seem to help."""
    seconds = GLANCE_SHARE * job.seconds
    if not job.hints:
        found = decide(job.conjecture, refuter=refutation, seconds=seconds, first_turn_only=True)
        if found.verdict != "undecided":
            return found
    return relevant(job.conjecture, job.antecedents, seconds)


def evidence(job: ClaimJob) -> str:
    # Sweeps need SymPy, which a worker that only decides can do without.
    from rateproof.api.check.evidence import grid_evidence

    return grid_evidence(job.study, job.conjecture)
