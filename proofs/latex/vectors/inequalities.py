"""What a paper calls each of the checker's facts about vectors."""

from __future__ import annotations

from typing import get_args

from proofs.certificate.vector_proof import ListedFact
from proofs.formula.tree import ONE, Expr, Op, VectorName
from proofs.latex.page import Page
from proofs.latex.vectors.checker_view import CheckerView
from proofs.study.setting import PointKind

SIGNS = frozenset({"one", "square", "norm_square", "norm_sign"})
"""They say that a term is non-negative, which the text then drops."""
SILENT = frozenset({"norm_product", "norm_scale", "quotient", "coin", "mean_dot", "outside_sign"})
"""Rules of calculation."""

_DASH = "\N{EN DASH}"
# {} is the fact's first argument.
NAMES = {
    "cauchy_schwarz": f"the Cauchy{_DASH}Schwarz inequality",
    "triangle": "the triangle inequality",
    "vanishing": "the fact that {} vanishes almost surely",
    "convex": "convexity of {}",
    "chord": "convexity of {}",
    "segment": "convexity of {}",
    "strongly_convex": "strong convexity of {}",
    "smooth_above": "smoothness of {}",
    "smooth_below": "smoothness of {}",
    "smooth_gradient": "smoothness of {}",
    "smooth_interpolation": "the interpolation inequality for {}",
    "smooth_convex": "co-coercivity of {}",
    "interpolation": "the interpolation inequality for {}",
    "quadratic": "the fact that {} is quadratic",
    "lipschitz": "Lipschitz continuity of {}",
    "lipschitz_operator": "Lipschitz continuity of {}",
    "bounded_slope": "Lipschitz continuity of {}",
    "bounded_below": "the lower bound on {}",
    "smooth_bounded_below": "the lower bound on {} after a gradient step",
    "pl": "the PL inequality",
    "minimal": "optimality of {}",
    "smooth_minimal": "minimality after a gradient step on {}",
    "monotone": "monotonicity of {}",
    "strongly_monotone": "strong monotonicity of {}",
    "cocoercive": "co-coercivity of {}",
    "normal": "convexity of {}",
    "diameter": "the diameter of {}",
    "variance": "the variance bound",
    "variance_sign": "the variance bound",
    "mean_square": "Jensen's inequality",
    "jensen": "Jensen's inequality",
    "mean_over": "taking the expectation term by term",
}
_BY_THE_POINT = {
    "prox": "the prox inequality",
    "project": "the projection inequality",
    "linear_minimizer": "the choice of {}",
}


def name_of(page: Page, view: CheckerView, fact: ListedFact) -> str:
    """The words after "by"."""
    words, subject = NAMES[fact.name], next(iter(fact.args), ONE)
    if fact.name in ("convex", "normal"):
        point = fact.args[1]
        if isinstance(point, VectorName):
            words, subject = NAMES["minimal"], point
        elif (made := _operation(view, point)) in _BY_THE_POINT:
            words, subject = _BY_THE_POINT[made], point
    elif fact.name == "strongly_convex" and _is_prox_of(view, fact.args[2], subject):
        words = "the prox inequality with strong convexity of {}"
    elif fact.name == "lipschitz_operator" and fact.args[1] == ONE:
        words = "nonexpansiveness of {}"
    elif fact.name == "variance" and _operation(view, subject) == "near":
        words = "the error bound on {}"
    maps = [d.symbol for d in view.setting.declarations if d.kind not in get_args(PointKind)]
    if maps == [subject] and words.endswith((" of {}", " for {}")):
        words = words.rsplit(" ", 2)[0]  # There is nothing else that it could be of.
    shown = page.printer(subject)
    shown = rf"\nabla {shown}" if fact.name == "smooth_convex" else shown
    return words.replace("{}", f"${shown}$").replace(_DASH, page.words(_DASH))


def _is_prox_of(view: CheckerView, point: Expr, function: Expr) -> bool:
    value = view.line(point) or point
    return isinstance(value, Op) and value.name == "prox" and value.args[0] == function


def _operation(view: CheckerView, point: Expr) -> str:
    """What made the point, such as `prox`."""
    value = view.line(point) or point
    return value.name if isinstance(value, Op) else ""
