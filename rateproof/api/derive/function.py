"""Derive a study's formulas."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import sympy

from proofs import derivation
from proofs.claims.conjectures import find_claim, resolve
from proofs.claims.readings import require_one_reading
from proofs.classes.membership import Membership, membership_of
from proofs.derivation import Derivation
from proofs.derivation.comparisons import Comparison, comparisons
from proofs.derivation.exposition import written_out
from proofs.formula.text import chains, text
from proofs.formula.tree import Expr, Rel, Sym, expand
from proofs.latex.notation import printer_for
from proofs.study.model import Study
from proofs.study.step_rules import as_written, rule_of
from proofs.symbolic import Scalar, compare, to_sympy
from rateproof.conventions import DEFAULT_STUDY
from rateproof.report.notebook import DerivationDisplay
from rateproof.studies import StudyLike, load


@dataclass(frozen=True)
class Formula:
    """A derived formula, written out in the study's own parameters."""

    text: str
    latex: str
    sympy: Scalar
    """An expression in plain symbols, such as `Symbol("mu")`, or a tuple of relations."""

    def _repr_latex_(self) -> str:
        return f"${self.latex}$"


@dataclass(frozen=True)
class Derived(DerivationDisplay):
    study: Study
    derivation: Derivation
    """The compact formulas, with the steps that lead to them."""
    formulas: Mapping[str, Formula]
    comparisons: tuple[Comparison, ...]

    @cached_property
    def membership(self) -> Membership | None:
        """Which of the poster's assumptions a `[problem]` meets, and so its classes."""
        return membership_of(self.study) if self.study.problem else None

    def to_json(self) -> dict[str, object]:
        index = self.study.index
        return {
            "study": self.study.origin,
            "step": as_written(rule_of(self.study), index),
            "always": chains(self.study.always, index),
            "formulas": {
                name: {"text": formula.text, "latex": formula.latex}
                for name, formula in self.formulas.items()
            },
            "comparisons": [
                {
                    "claim": found.claim,
                    "name": found.name,
                    "derived": text(expand(found.derived), index),
                    "claimed": text(expand(found.claimed), index),
                    "ratio": None if found.ratio is None else str(found.ratio),
                }
                for found in self.comparisons
            ],
            "steps": [
                {
                    "title": step.title,
                    "equalities": [[text(part, index) for part in chain] for chain in step.chains],
                    "note": step.note,
                }
                for step in self.derivation.steps
            ],
            "conditions": [
                {"reason": condition.reason, "relations": chains(condition.relations, index)}
                for condition in self.derivation.conditions
            ],
            "notes": list(self.derivation.notes),
            **(self.membership.to_json() if self.membership else {}),
        }


def derive(study: StudyLike = DEFAULT_STUDY) -> Derived:
    """F, w*, Y0, N, W, the exact recurrence and the optimal step, from a study's definitions."""
    loaded = load(study)
    compared = comparisons(loaded)
    require_one_reading(loaded, *(find_claim(loaded, found.claim) for found in compared))
    found = derivation.derive(loaded)
    formulas = {name: _formula(loaded, name, value) for name, value in found.formulas.items()}
    return Derived(loaded, found, formulas, compared)


def _formula(study: Study, name: str, value: Expr | tuple[Rel, ...]) -> Formula:
    if isinstance(value, tuple):
        relations = [expand(relation) for relation in value]
        return Formula(
            " and ".join(text(relation, study.index) for relation in relations),
            r",\quad ".join(printer_for(study)(relation) for relation in relations),
            tuple(map(plain_relation, relations)),
        )
    formula = written_out(value) if name == "eta_optimal" else expand(value)
    scalar = resolve(study, Sym("F")) if name == "F" else formula
    printed = text(formula, study.index), printer_for(study)(formula)
    return Formula(*printed, _plain(to_sympy(scalar)))


def plain_relation(relation: Rel) -> Scalar:
    """The relation in SymPy, unevaluated and in plain symbols."""
    sides = (_plain(to_sympy(side)) for side in (relation.left, relation.right))
    return compare(relation.op, *sides, evaluate=False)


def _plain(value: Scalar) -> Scalar:
    """Without assumptions, so that a user's own `Symbol("mu")` is the same symbol."""
    bases = {base: sympy.IndexedBase(base.name) for base in value.atoms(sympy.IndexedBase)}
    return value.xreplace({s: sympy.Symbol(s.name) for s in value.atoms(sympy.Symbol)} | bases)
