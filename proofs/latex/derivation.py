"""A problem and its derivation, as aligned steps."""

from __future__ import annotations

from proofs.claims.conjectures import assumptions_of
from proofs.derivation import Derivation
from proofs.formula.tree import Expr, Named, Rel, Sym, Term, walk
from proofs.latex.hypotheses import without_needless
from proofs.latex.page import Chain, Page, chains, paragraphs
from proofs.latex.problem import problem_text
from proofs.latex.prose import prose
from proofs.latex.theorem import (
    abbreviations,
    as_written,
    assumptions,
    definitions,
    rule_sentence,
    sequences,
)
from proofs.latex.vectors.statement import setting_in_words
from proofs.study.conjecture import Conjecture, Recurrence
from proofs.study.model import Study
from proofs.study.step_rules import rule_of


def formulas_of(derivation: Derivation) -> list[Expr | Rel]:
    found: list[Expr | Rel] = [f for step in derivation.steps for c in step.chains for f in c]
    for formula in derivation.formulas.values():
        found += formula if isinstance(formula, tuple) else [formula]
    return found


def derivation_text(page: Page, study: Study, derivation: Derivation, problem: str = "") -> str:
    """`problem` takes the place of the words that state a `[problem]`."""
    nodes = walk(*formulas_of(derivation))
    names = {node.name for node in nodes if isinstance(node, Sym | Named | Term)} | {
        study.index,
        "f",
    }
    steps = [
        page.heading(prose(page, f"{step.title}.", names).strip())
        + f" {prose(page, step.note, names)}"
        + (page.display([Chain.equal(*chain) for chain in step.chains], ".") if step.chains else "")
        for step in derivation.steps
    ]
    notes = [prose(page, note, names) for note in derivation.notes if derivation.steps]
    return paragraphs(
        _setting(page, study, problem), *steps, _conditions(page, derivation, names), *notes
    )


def _setting(page: Page, study: Study, problem: str) -> str:
    assumed = assumptions_of(study)
    if study.setting:
        recurrence = study.recurrence or Recurrence()
        bare = Conjecture(
            "", (), (), assumed, study.integers, recurrence, study.index, study.setting
        )
        return setting_in_words(page, as_written(page, bare))
    needed = without_needless(page.printer, Conjecture("", (), (), assumed, study.integers))
    opening = assumptions(page, needed.assume, study.integers)
    if study.problem is not None:
        return (
            opening
            + definitions(page, assumed)
            + (problem or problem_text(page, study))
            + _steps(page, study)
        )
    if study.recurrence is None:
        return opening
    defined = definitions(page, (*assumed, *study.recurrence.relations))
    return opening + defined + sequences(page, study.recurrence)


def _steps(page: Page, study: Study) -> str:
    rule = rule_of(study) or "optimal"
    if isinstance(rule, str):
        text = rule_sentence(rule)
    else:
        text = f"The step sizes are{page.phrase([Rel('==', Term('eta'), rule)], '.')}"
        text += definitions(page, [rule], abbreviations(assumptions_of(study)))
    if study.always:
        text += f"At every step,{page.phrase(chains(study.always), '.')}"
    return text


def _conditions(page: Page, derivation: Derivation, names: set[str]) -> str:
    by_reason: dict[str, list[Rel]] = {}
    for condition in derivation.conditions:
        by_reason.setdefault(condition.reason, []).extend(condition.relations)
    clauses = [
        f"{prose(page, reason, names).strip()}:"
        + page.phrase(chains(dict.fromkeys(relations)), "." if k == len(by_reason) else ";")
        for k, (reason, relations) in enumerate(by_reason.items(), 1)
    ]
    if not clauses:
        return ""
    return f"{page.heading('Side conditions.')} The assumptions ensure that {''.join(clauses)}"
