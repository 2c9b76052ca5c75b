"""The result of `derive`, with its JSON and its look in Jupyter."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from proofs.classes.membership import Membership, membership_of
from proofs.derivation import Derivation
from proofs.derivation.comparisons import Comparison
from proofs.formula.text import chains, text
from proofs.formula.tree import Expr, Rel, Sym, expand
from proofs.study.model import Study
from proofs.study.step_rules import as_written, rule_of
from proofs.symbolic import Scalar
from rateproof.report.notebook import Plottable, aligned, cell_page, rule_latex
from rateproof.report.shown import Shown


@dataclass(frozen=True, repr=False)
class DerivedFormula:
    """A derived formula, written out in the study's own parameters."""

    text: str
    latex: str
    sympy: Scalar
    """An expression in plain symbols, such as `Symbol("mu")`, or a tuple of relations."""

    def _repr_latex_(self) -> str:
        return f"${self.latex}$"

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"<DerivedFormula {self.text}>"


@dataclass(frozen=True, repr=False)
class Derived(Shown, Plottable):
    study: Study
    derivation: Derivation
    """The compact formulas, with the steps that lead to them."""
    formulas: Mapping[str, DerivedFormula]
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

    def _repr_markdown_(self) -> str:
        from proofs.latex.cells import titled
        from proofs.latex.derivation import derivation_text

        page = cell_page(self.study)
        return titled(page, self.study, derivation_text(page, self.study, self.derivation))

    def _repr_latex_(self) -> str:
        from proofs.latex.theorem import telling

        page, relations = cell_page(self.study), list[Rel]()
        for name, value in self.derivation.formulas.items():
            relations += [Rel("==", Sym(name), value)] if isinstance(value, Expr) else value
        rows = [f"& {page.line(relation)}" for relation in telling(page, relations)]
        if self.study.algorithm:
            rows.append(rf"& \text{{step: }} {rule_latex(page, self.study.algorithm.step)}")
        return aligned(rows)

    _view = "rateproof.api.derive.view:full"

    def _gist(self) -> str:
        return f"from {self.study.origin}: {', '.join(self.formulas)}"
