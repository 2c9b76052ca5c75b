"""The verdicts on a study's claims, under every reading: stored ones, and searches for the rest."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import cache
from itertools import takewhile

from numerics.executors import Progress
from proofs.agreement import under_every_reading
from proofs.certificate.verdict import Verdict
from proofs.claims.conjectures import pose
from proofs.claims.hints import hints_of
from proofs.claims.readings import other_readings
from proofs.errors import InputError
from proofs.study.conjecture import Conjecture
from proofs.study.model import Claim, Study
from proofs.study.step_rules import claim_rule
from rateproof.api.check.claims import as_first_read
from rateproof.api.check.job import ClaimJob
from rateproof.api.check.process import woken_worker
from rateproof.api.check.workers import ClaimWorkers
from rateproof.api.export.names import stems
from rateproof.api.export.stored.archive import Archive, SearchInput

SEARCHES = "claims.searches.json"
SUFFIXES = (SEARCHES, ".certificate.json", ".counterexample.json")


class _NotStored(Exception):
    """A second reading has no stored result."""


def verdicts_on(
    study: Study, archive: Archive, seconds: float, progress: Progress | None
) -> tuple[Verdict, ...]:
    posed = [pose(study, claim) for claim in study.claims]
    inputs = {
        claim: SearchInput(posed[place], seconds, hints_of(study, claim), tuple(posed[:place]))
        for place, claim in enumerate(study.claims)
    }
    readings = {claim: other_readings(study, claim) for claim in study.claims}
    known = {c: v for c, own in inputs.items() if (v := archive.recall(own)) is not None}
    changed = [claim for claim in study.claims if claim not in known]
    with ExitStack() as stack:

        @cache
        def workers() -> ClaimWorkers:
            started = stack.enter_context(ClaimWorkers(len(changed), woken_worker()))
            for claim, verdict in known.items():
                started.settle(claim, verdict)
            return started

        def decide(reading: Study, claim: Claim) -> Verdict:
            asked = _search_input(reading, claim, seconds)
            if archive.frozen and archive.recall(asked) is None:
                raise _NotStored
            return archive.verdict(
                asked, lambda: workers().verdict(ClaimJob.of(reading, claim, seconds))
            )

        def agreed(claim: Claim) -> Verdict:
            step = claim_rule(study, claim)
            with suppress(_NotStored):
                if claim in known:
                    first = replace(known[claim], claim=claim, step=step)
                    return under_every_reading(study, first, readings[claim], decide)
            return replace(archive.absent(inputs[claim].conjecture), claim=claim, step=step)

        if changed and not archive.frozen:
            jobs = [ClaimJob.of(study, claim, seconds) for claim in changed]
            for verdict in as_first_read(study, jobs, workers(), progress):
                known[verdict.claim] = archive.keep(inputs[verdict.claim], verdict)
        return tuple(map(agreed, study.claims))


def _search_input(study: Study, claim: Claim, seconds: float) -> SearchInput:
    earlier: list[Conjecture] = []
    for other in takewhile(lambda other: other.name != claim.name, study.claims):
        # A fault in an earlier claim is reported when that claim is checked.
        with suppress(InputError):
            earlier.append(pose(study, other))
    return SearchInput(pose(study, claim), seconds, hints_of(study, claim), tuple(earlier))


def evidence_files(archive: Archive, verdicts: Iterable[Verdict]) -> dict[str, str]:
    """Each claim's certificate or counterexample, as `verify` reads it, and all the rest."""
    by_name = {verdict.name: verdict for verdict in verdicts}
    apart: dict[str, object] = {}
    for name, stem in stems(by_name).items():
        if found := by_name[name].counterexample:
            apart[f"claim-{stem}.counterexample.json"] = found.to_json()
        elif certificate := by_name[name].certificate:
            apart[f"claim-{stem}.certificate.json"] = certificate
    return archive.files(apart) if by_name else {}
