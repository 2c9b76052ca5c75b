"""What `find` is asked. It needs no SymPy, so that only the process that searches loads it."""

from __future__ import annotations

from dataclasses import dataclass, replace

from proofs.claims.conjectures import find_claim, pose
from proofs.claims.readings import refuse_earlier_steps, require_one_reading, without_step_doubts
from proofs.claims.strays import refuse_strays
from proofs.discovery.answer import Answer, BestConstant, Constants, Repairs
from proofs.discovery.claim_text import reader_of
from proofs.errors import InputError, argument
from proofs.formula.tree import Expr, symbols
from proofs.language import canonical_name
from proofs.study.model import Claim, StepRule, Study
from proofs.study.reader import reading
from proofs.study.step_rules import claim_rule, rule_of

MOST_UNKNOWNS = 4


@dataclass(frozen=True)
class Inquiry:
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
    ) -> Inquiry:
        study = study if step is None else without_step_doubts(study)
        require_one_reading(study, *([find_claim(study, name)] if name else []))
        reader = reader_of(study)
        with reading(argument("unknowns")):
            symbols = (reader.vocabulary.symbol(canonical_name(each)) for each in unknowns)
            names = list(dict.fromkeys(symbol.name for symbol in symbols))
        if study.setting:
            name = _about_a_method(study, name, names, step, sequence)
        if len(names) > (MOST_UNKNOWNS if name else 1):
            raise InputError(
                f"a claim may have {MOST_UNKNOWNS} unknowns, and a step size one; fix the others",
                key=argument("unknowns"),
            )
        rule = None if step is None else reader.step_rule(step, argument("step"))
        if name is None:
            has_step = study.setting or (study.recurrence and study.recurrence.step)
            if not study.problem and not has_step:
                raise InputError(
                    "there is no sequence to bound: add a [recurrence] with a step, or a [problem]."
                    f" For a claim on the parameters alone, add {argument('claim', 'NAME')}",
                    study.origin,
                )
            return Inquiry(study, None, names, rule, sequence)
        if sequence:
            message = "a claim names its own sequences; leave out one of the two"
            raise InputError(message, study.origin, argument("sequence"))
        claim = find_claim(study, name)
        return Inquiry(study, replace(claim, step=rule or claim.step), names, rule, None)

    def unanswered(self) -> Answer:
        if self.claim is None:
            return Answer(self.study, step=self.rule or rule_of(self.study))
        found = Answer(self.study, self.claim.name, step=claim_rule(self.study, self.claim))
        if self.unknowns:
            return replace(found, constants=Constants(dict.fromkeys(self.unknowns, BestConstant())))
        return replace(found, repairs=Repairs("undecided"))

    def without_slips(self, found: Answer) -> Answer:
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


def require_method(study: Study, advice: str) -> None:
    if study.setting and all(line.first is None for line in study.setting.lines):
        message = f"there is no method: add a [recurrence] whose step assigns a vector. {advice}"
        raise InputError(message, study.origin, "recurrence")


def _about_a_method(
    study: Study, name: str | None, unknowns: list[str], step: object, sequence: str | None
) -> str | None:
    """The claim that is meant. An unknown that only one claim has says which."""
    if sequence or (step is not None and not name):
        raise InputError(
            "a study with [let] gets the rates of its distance, gap and gradient, under its own "
            "steps; for anything else, write a claim with an unknown constant",
            study.origin,
            argument("sequence" if sequence else "step"),
        )
    if len(unknowns) > 1:
        message = "a study with [let] may have one unknown; fix the others"
        raise InputError(message, study.origin, argument("unknowns"))
    if name is None and not unknowns:
        require_method(study, f"For a plain inequality, add {argument('claim', 'NAME')}")
    if name or not unknowns:
        return name
    own = [c for c in study.claims if unknowns[0] in symbols(*c.statement, *c.when)]
    if len(claims := own or study.claims) != 1:
        names = ", ".join(claim.name for claim in claims)
        advice = f"Add {argument('claim', 'NAME')}, one of {names}" if names else "Add a [[claim]]"
        raise InputError(f"for which claim is {unknowns[0]} to be best? {advice}", study.origin)
    require_one_reading(study, claims[0])
    return claims[0].name
