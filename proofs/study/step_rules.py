"""Which step sizes a claim is about, and how reports say so."""

from __future__ import annotations

from proofs.formula.text import text
from proofs.formula.tree import Term, sequence_names
from proofs.study.conjecture import Recurrence
from proofs.study.model import Claim, StepRule, Study
from proofs.study.steps import advanced, moving_terms

_GLOSSES = {
    "optimal": "optimal for one step at a time",
    "any": "any deterministic sequence",
}


def rule_of(study: Study, claim: Claim | None = None, *, concrete: bool = False) -> StepRule | None:
    """The rule in force, or None where a `[recurrence]` says it all.

    With `concrete`, "any" gives way to the study's own rule, or else to the optimal step.
    """
    own = claim.step if claim else None
    if study.algorithm is None:
        return own
    rules: tuple[StepRule | None, ...] = (own, study.algorithm.step, "optimal")
    return next(rule for rule in rules if rule is not None and not (concrete and rule == "any"))


def claim_rule(study: Study, claim: Claim, *, concrete: bool = False) -> StepRule | None:
    """The rule that a verdict rests on. A claim about the problem itself has none."""
    about_run = sequence_names(*claim.statement, *claim.when, *claim.always, *study.always)
    return rule_of(study, claim, concrete=concrete) if about_run else None


def as_written(rule: StepRule | None, index: str) -> str | None:
    """The rule as the key `step` takes it."""
    return rule if rule is None or isinstance(rule, str) else text(rule, index)


def in_words(written: str) -> str:
    return _GLOSSES.get(written, written)


def inputs_of(study: Study) -> tuple[str, ...]:
    """`free_sequences`, with the numbers that the lines of a method read and nothing fixes."""
    recurrence, setting = study.recurrence or Recurrence(), study.setting
    if setting is None:
        return free_sequences(recurrence)
    equations = [r.left for r in (*recurrence.step, *recurrence.always) if r.op == "=="]
    fixed = {*setting.assigned, *setting.declared, *advanced(*recurrence.step)}
    fixed |= {left.name for left in equations if isinstance(left, Term)}
    read = (*free_sequences(recurrence), *sequence_names(*setting.formulas))
    return tuple(name for name in dict.fromkeys(read) if name not in fixed)


def free_sequences(recurrence: Recurrence) -> tuple[str, ...]:
    """The inputs, such as step sizes: they drive another sequence, and nothing fixes them."""
    equations = [r for r in (*recurrence.step, *recurrence.always) if r.op == "=="]
    bound = {r.left.name for r in equations if isinstance(r.left, Term)}
    driving: list[str] = []
    for step in recurrence.step:
        names = [term.name for term in moving_terms(step)]
        driving += [name for name in names if advanced(step) and name not in advanced(step)]
        if len(set(names)) > 1 or step.op == "==":
            bound |= advanced(step)
    return tuple(name for name in dict.fromkeys(driving) if name not in bound)
