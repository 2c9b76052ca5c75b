"""Derived quantities set beside the formulas that a study claims for them."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction

import sympy

from proofs.derivation.claims import pose
from proofs.formula.text import text
from proofs.formula.tree import Expr, Named, Num, Op, Sym, depends_on_index, terms
from proofs.study.model import Claim, Study
from proofs.symbolic import factored, from_sympy, to_sympy
from proofs.views import Part


@dataclass(frozen=True, repr=False)
class Comparison(Part):
    claim: str
    name: str
    """The derived quantity: `N`, or `mean(s)`."""
    derived: Expr
    claimed: Expr
    ratio: Fraction | None
    """derived/claimed, if that is a rational constant. It is for display, and is no verdict."""


def comparisons(study: Study) -> tuple[Comparison, ...]:
    """One for each claim that equates a derived scalar with a formula in the parameters."""
    claims = study.claims if study.problem else ()
    return tuple(filter(None, (_comparison(study, claim) for claim in claims)))


def _comparison(study: Study, claim: Claim) -> Comparison | None:
    identity, *others = claim.statement
    if others or identity.op != "==" or depends_on_index(identity) or terms(identity, *claim.when):
        return None
    sides = (identity.left, identity.right)
    place = next((place for place, side in enumerate(sides) if _is_derived(side)), None)
    if place is None or Sym("w_star") in sides:
        return None
    posed = pose(study, claim, concrete=False).statement[0]
    derived, claimed = (posed.left, posed.right)[:: -1 if place else 1]
    top, bottom = to_sympy(derived), to_sympy(claimed)
    ratio = sympy.S.One if top == bottom else factored(top / bottom)
    constant = from_sympy(ratio) if ratio.is_Rational else None
    value = constant.value if isinstance(constant, Num) else None
    body = derived.body if isinstance(derived, Named) else derived
    return Comparison(claim.name, text(sides[place]), body, claimed, value)


def _is_derived(side: Expr) -> bool:
    match side:
        case Named(_, body):
            return _is_derived(body)
        case Sym("N" | "W" | "Y0" | "F") | Op("mean" | "sup" | "inf", _):
            return True
    return False
