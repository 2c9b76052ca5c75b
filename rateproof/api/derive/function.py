"""Derive a study's formulas."""

from __future__ import annotations

from typing import TYPE_CHECKING

from proofs import derivation
from proofs.claims.conjectures import find_claim, resolve
from proofs.claims.readings import require_one_reading
from proofs.derivation.comparisons import comparisons
from proofs.derivation.exposition import written_out
from proofs.formula.text import text
from proofs.formula.tree import Expr, Rel, Sym, expand
from proofs.latex.notation import printer_for
from proofs.study.model import Study
from rateproof.api.derive.result import Derived, DerivedFormula
from rateproof.conventions import DEFAULT_STUDY, FIND_TIMEOUT, require_timeout
from rateproof.report.plain_sympy import plain_formula, plain_relation
from rateproof.studies import StudyLike, load

if TYPE_CHECKING:
    from numerics.executors import Progress
    from rateproof.api.derive.steps import DerivedSteps


def derive(
    study: StudyLike = DEFAULT_STUDY,
    *,
    timeout: float = FIND_TIMEOUT,
    progress: Progress | None = None,
) -> Derived | DerivedSteps:
    """F, w*, Y0, N, W, the exact recurrence and the optimal step, from a study's definitions.

    For a study with `[let]`, the one-step inequalities that can be proved within `timeout` seconds.
    """
    require_timeout(timeout)
    loaded = load(study)
    if loaded.setting:
        from rateproof.api.derive.method import derived_steps

        return derived_steps(loaded, timeout, progress)
    compared = comparisons(loaded)
    require_one_reading(loaded, *(find_claim(loaded, found.claim) for found in compared))
    found = derivation.derive(loaded)
    formulas = {name: _formula(loaded, name, value) for name, value in found.formulas.items()}
    return Derived(loaded, found, formulas, compared)


def _formula(study: Study, name: str, value: Expr | tuple[Rel, ...]) -> DerivedFormula:
    if isinstance(value, tuple):
        relations = [expand(relation) for relation in value]
        return DerivedFormula(
            " and ".join(text(relation, study.index) for relation in relations),
            r",\quad ".join(printer_for(study)(relation) for relation in relations),
            tuple(map(plain_relation, relations)),
        )
    formula = written_out(value) if name == "eta_optimal" else expand(value)
    scalar = resolve(study, Sym("F")) if name == "F" else formula
    printed = text(formula, study.index), printer_for(study)(formula)
    return DerivedFormula(*printed, plain_formula(scalar))
