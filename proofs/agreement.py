"""A verdict stands only if every reading of the study leads to it. Otherwise the user is asked."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from proofs.certificate.verdict import Verdict
from proofs.claims.conjectures import find_claim, pose, require_every_covariance
from proofs.claims.readings import Reading, doubts_about, earlier_steps, question
from proofs.claims.strays import refuse_strays
from proofs.errors import InputError
from proofs.study.conjecture import Conjecture
from proofs.study.model import Claim, Study
from proofs.study.range_ends import counts_steps, endless

Decider = Callable[[Study, Claim], Verdict]


def under_every_reading(
    study: Study, verdict: Verdict, readings: Sequence[Reading], decide: Decider
) -> Verdict:
    """The verdict on the study's claim, if the other `readings` lead to it too."""
    claim, found = verdict.claim, verdict.counterexample

    def agreeing(reading: Reading) -> Verdict:
        return _agreeing(study, verdict, reading, decide)

    for reading in readings:
        agreeing(reading)
    if verdict.verdict == "undecided":
        asked = (f"Try: {doubt.question}" for doubt in doubts_about(study, claim))
        return replace(verdict, reason="\n".join([verdict.reason, *asked]))
    if found is None:
        require_every_covariance(study, claim)
        return verdict
    refuse_strays(study, claim, verdict.conjecture)
    if doubt := earlier_steps(study, claim, found):
        # A counterexample whose steps all keep to the bound serves both readings.
        bounded = agreeing(Reading((doubt,), doubt.other))
        for reading in readings:
            if both := earlier_steps(reading.study, find_claim(reading.study, claim.name), found):
                agreeing(Reading((*reading.doubts, both), both.other))
        return replace(verdict, counterexample=bounded.counterexample)
    return verdict


def _settles(verdict: Verdict, other: Conjecture) -> bool:
    """What follows from a step up to some index follows from that step at every index. And a claim
    that counts the steps cannot mean that they go on."""
    own = verdict.conjecture
    goes_on = other == endless(own)
    return other == own or (goes_on and (verdict.verdict == "proved" or counts_steps(own)))


def _agreeing(study: Study, verdict: Verdict, reading: Reading, decide: Decider) -> Verdict:
    try:
        claim = find_claim(reading.study, verdict.name)
        posed = pose(reading.study, claim)
        other = verdict if _settles(verdict, posed) else decide(reading.study, claim)
    except InputError as error:
        result = f"under the other, {error.message}"
    else:
        if other.verdict == verdict.verdict:
            return other
        result = f"{other.verdict} under the other"
    reason = f"The claim {verdict.name} is {verdict.verdict} under one reading, and {result}."
    raise question(study, reading.doubts, reason)
