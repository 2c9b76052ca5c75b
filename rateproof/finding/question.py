"""A question to `find`, and the searches that answer it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from numerics import refutation
from proofs.claims.conjectures import find_claim, pose, recurrence_of
from proofs.claims.readings import refuse_earlier_steps, require_one_reading, without_step_doubts
from proofs.claims.strays import refuse_strays
from proofs.decision import decide
from proofs.discovery.schedules import best_step
from proofs.discovery.targets import about_sequences
from proofs.discovery.writing import reader_of
from proofs.errors import InputError
from proofs.formula.tree import Expr, terms
from proofs.language import canonical_name
from proofs.study.model import Claim, StepRule, Study
from proofs.study.reader import reading
from proofs.study.step_rules import claim_rule, rule_of
from rateproof.finding.bounding import BoundSearch
from rateproof.finding.repairing import repair
from rateproof.finding.results import Constant, Constants, Finding, Repairs
from rateproof.finding.scheduling import best_schedule, optimal_step
from rateproof.finding.unknowns import best_constants
from rateproof.finding.workbench import Workbench

MOST_UNKNOWNS = 4


@dataclass(frozen=True)
class Question:
    study: Study
    claim: Claim | None
    unknowns: list[str]
    rule: StepRule | None
    sequence: str | None

    @staticmethod
    def read(
        study: Study,
        name: str | None,
        unknowns: list[str],
        step: str | Expr | None,
        sequence: str | None,
    ) -> Question:
        study = study if step is None else without_step_doubts(study)
        require_one_reading(study, *([find_claim(study, name)] if name else []))
        reader = reader_of(study)
        with reading("--unknown"):
            symbols = (reader.vocabulary.symbol(canonical_name(each)) for each in unknowns)
            names = list(dict.fromkeys(symbol.name for symbol in symbols))
        if len(names) > (MOST_UNKNOWNS if name else 1):
            raise InputError(
                f"a claim may have {MOST_UNKNOWNS} unknowns, and a step size one; fix the others",
                key="--unknown",
            )
        rule = None if step is None else reader.step_rule(step, "--step")
        if name is None:
            if not study.problem and not (study.recurrence and study.recurrence.step):
                raise InputError(
                    "there is no sequence to bound: add a [recurrence] with a step, or a "
                    "[problem]. For a claim on the parameters alone, add --claim NAME",
                    study.origin,
                )
            return Question(study, None, names, rule, sequence)
        if sequence:
            message = "a claim names its own sequences; leave out one of the two"
            raise InputError(message, study.origin, "--sequence")
        claim = find_claim(study, name)
        return Question(study, replace(claim, step=rule or claim.step), names, rule, None)

    def unanswered(self) -> Finding:
        if self.claim is None:
            return Finding(self.study, step=self.rule or rule_of(self.study))
        found = Finding(self.study, self.claim.name, step=claim_rule(self.study, self.claim))
        if self.unknowns:
            return replace(found, constants=Constants(dict.fromkeys(self.unknowns, Constant())))
        return replace(found, repairs=Repairs("undecided"))

    def without_slips(self, found: Finding) -> Finding:
        """A value of an unknown is refuted only by what may refute a claim. Proofs stand."""
        if self.claim is None or found.constants is None:
            return found
        values = dict(found.constants.values)
        for name, constant in values.items():
            try:
                if constant.counterexample:
                    posed = pose(self.study, self.claim)
                    refuse_strays(self.study, self.claim, posed, self.unknowns)
                    refuse_earlier_steps(self.study, self.claim, constant.counterexample)
            except InputError as slip:
                if constant.proved is None:
                    raise
                note = f"A better value may hold: {slip.message}"
                values[name] = replace(constant, refuted=None, counterexample=None, note=note)
        return replace(found, constants=replace(found.constants, values=values))

    def answer(self, seconds: float, report: Callable[[Finding], None]) -> Finding:
        """`report` hears of each advance, since the process may be stopped at any point."""
        bench = Workbench(self.unanswered(), seconds, report)
        try:
            with np.errstate(all="ignore"), bench.task():
                if self.claim is None:
                    self._without_claim(bench)
                elif self.unknowns:
                    best_constants(bench, self.claim, self.unknowns)
                else:
                    repair(bench, self.claim)
        except InputError as error:
            ours = self.rule is not None and str(error.key).endswith(".step")
            key = "--step" if ours else error.key
            raise InputError(error.message, error.file or self.study.origin, key) from None
        return replace(bench.finding, timed_out=bench.timed_out)

    def _without_claim(self, bench: Workbench) -> None:
        study, rule, sequence = self.study, self.rule, self.sequence
        newest = (x for x in terms(*recurrence_of(study, rule).step) if x.offset and not x.fixed)
        advanced = {term.name for term in newest}
        if not advanced:
            raise InputError(
                f"no step gives a next term, such as x[{study.index}+1], so there is no sequence "
                "to bound",
                key="recurrence",
            )
        if sequence and sequence not in advanced:
            message = f"no step advances {sequence}: choose one of {', '.join(sorted(advanced))}"
            raise InputError(message, key="--sequence")
        _refuse_contradiction(bench, rule)
        if self.unknowns:
            best_schedule(bench, self.unknowns[0], rule, sequence)
            return
        own = study.algorithm.step if study.algorithm else "optimal"
        free = (rule or own) == "optimal" or (not rule and own == "any")
        if best := best_step(study) if free else None:
            bench.keep(optimal_step=optimal_step(bench, best))
            if study.recurrence or own != "optimal":
                rule = best.rule
                bench.keep(step=rule)
        BoundSearch(bench, Claim("", (), step=rule)).search(sequence, bench.keep_bounds)


def _refuse_contradiction(bench: Workbench, rule: StepRule | None) -> None:
    """Hypotheses that nothing satisfies are an error, as they are for `check`."""
    conjecture = about_sequences(bench.study, Claim("", (), step=rule))
    with bench.task(share=0.3):
        if not bench.has_witness(conjecture):
            decide(conjecture, refuter=refutation, seconds=bench.remaining())
