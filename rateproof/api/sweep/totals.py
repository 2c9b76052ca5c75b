"""The totals of a sweep, in the study's own terms."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from numerics.sweep.job import DEFAULT_DIGITS, Job
from numerics.sweep.summary import Summary, margin_rank
from proofs.errors import argument
from proofs.formula.text import chains, text
from proofs.formula.tree import depends_on_index
from proofs.study.model import Claim, Study
from proofs.study.step_rules import as_written, claim_rule, rule_of
from rateproof.api.sweep.result import Margin, Place, Sweep


def report(
    study: Study, claim: Claim, job: Job, summary: Summary, resumed: int, files: tuple[Path, ...]
) -> Sweep:
    claim = replace(claim, step="optimal") if job.least else claim
    indexed = depends_on_index(*job.statement, *job.when)

    def finding(name: str) -> Margin | None:
        if (point := summary.leader(name)) is None:
            return None
        found = getattr(point, name)
        return Margin(
            job.grid.point(point.point),
            found.t if indexed else None,
            relation=text((job.written or job.statement)[found.relation], job.index),
            left=found.left,
            right=found.right,
            margin=found.margin,
        )

    def place(name: str, index: str | None = None, note: str | None = None) -> Place | None:
        if (point := summary.leader(name)) is None:
            return None
        t = getattr(point, index) if index and indexed else None
        return Place(job.grid.point(point.point), t, getattr(point, note) if note else "")

    least = summary.leader("closest")
    negative = least is not None and least.closest is not None and margin_rank(least.closest) < 0
    return Sweep(
        study=study.origin,
        claim=claim.name,
        statement=tuple(chains(claim.statement, job.index)),
        step=as_written(claim_rule(study, claim, concrete=True), job.index),
        always=tuple(chains((*study.always, *claim.always), job.index)),
        index=job.index,
        indices=_indices(job) if indexed else "",
        engine=job.engine,
        digits=(job.digits or DEFAULT_DIGITS) if job.engine == "mpmath" else job.digits,
        points=summary.counts["points"],
        skipped=summary.counts["skipped"],
        comparisons=summary.counts["comparisons"],
        violations=summary.counts["violations"],
        violating_points=summary.counts["violating_points"],
        undecided=summary.counts["undecided"],
        undefined=summary.counts["undefined"],
        uncovered=summary.counts["uncovered"],
        ended=summary.counts["ended"],
        decided_by={level: count for level, count in summary.decided_by.items() if count},
        first_violation=finding("violation"),
        tightest=finding("closest") if negative else finding("tie") or finding("closest"),
        tightest_apart_from_ties=finding("closest"),
        first_undecided=place("undecided", "first_undecided"),
        first_undefined=place("undefined", "first_undefined", "undefined_formula"),
        first_uncovered=place("uncovered", "first_uncovered"),
        first_skipped=place("skipped", note="skipped"),
        first_ended=place("ended", "ended"),
        resumed=resumed,
        notes=(
            *study.warnings,
            *_step_note(study, claim, job),
            *_caveats(job, summary),
        ),
        files=files,
    )


def _indices(job: Job) -> str:
    if job.horizon is not None:
        return f"{job.index} = {text(job.horizon, job.index)}"
    first, last = (_short(t) for t in (job.times[0], job.times[-1]))
    if first == last:
        return f"{job.index} = {first}"
    which = "every" if isinstance(job.times, range) else f"{len(job.times):,} values of"
    return f"{which} {job.index} from {first} to {last}"


def _short(t: int) -> str:
    figures = str(t).rstrip("0")
    return (
        f"{figures}e{len(str(t)) - len(figures)}" if t >= 10**9 and len(figures) == 1 else f"{t:,}"
    )


def _step_note(study: Study, claim: Claim, job: Job) -> list[str]:
    """Say which rule stands in for "any"."""
    if not job.stand_in or (used := rule_of(study, claim, concrete=True)) is None:
        return []
    rule = "the optimal step" if isinstance(used, str) else f"the step {text(used, study.index)}"
    scope = (
        ", which makes every Y the least that it can be"
        if job.least
        else ", so it can find a violation but covers no other steps. To sweep one rule, give it "
        "as the claim's `step`"
    )
    return [f"The claim is about any step sizes; this sweep uses {rule}{scope}."]


def _caveats(job: Job, summary: Summary) -> Iterator[str]:
    if job.iteration.chosen:
        yield (
            "The study allows many sequences. Each comparison is about all of them, and shows the "
            "worst case."
        )
    elif job.iteration.always and job.engine == "far" and not summary.counts["violations"]:
        yield "`always` was checked at the first steps and the chosen indices only."
    if summary.counts["uncovered"] and not summary.counts["violations"]:
        open_terms = sorted(
            text(x, job.index) for x in job.iteration.chosen if x.fixed or not x.offset
        )
        ways = f"{argument('values')} or {argument('grid')}"
        narrower = f", or fix {' and '.join(open_terms)} with {ways}" if open_terms else ""
        yield (
            "Where a comparison is not covered, the claim is not shown for all sequences, and none "
            f"that breaks it is shown to meet the hypotheses for ever. "
            f"Try `rateproof check`{narrower}."
        )
