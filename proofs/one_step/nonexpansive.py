"""A proximal step, a projection or a resolvent brings no point further from the solution.

Using that first, as an author does, takes the new point out of the lemma. The noise of a step is
then orthogonal to all that is left, and the search is much smaller.
"""

from __future__ import annotations

from dataclasses import dataclass

from proofs.certificate.vector_proof import ListedFact
from proofs.checker.vectors.atoms import difference
from proofs.checker.vectors.facts import tangent
from proofs.formula.tree import ONE, Expr, Op, Rel, VectorName, call, lift, rewrite, walk
from proofs.one_step.frame import LinearFrame, inner
from proofs.one_step.scene import STEPS
from proofs.one_step.summands import Summand
from proofs.one_step.translation import formula_of, tree_of


@dataclass(frozen=True)
class BeforeTheStep:
    """The relation follows from this one, about the point before the step, and from the terms."""

    relation: Rel
    terms: list[Summand]


def shortcut(frame: LinearFrame, relation: Rel) -> BeforeTheStep | None:
    """If the relation has the new point only in its distance to a solution."""
    for part in walk(relation.left):
        match part:
            case Op("norm", (Op("+", (point, Op("neg", (VectorName() as solution,)))) as after,)):
                step = frame.line(point)
                if isinstance(step, Op) and step.name in STEPS:
                    return _before(frame, relation, after, step, solution)
    return None


def _before(
    frame: LinearFrame, relation: Rel, after: Op, step: Op, solution: Expr
) -> BeforeTheStep | None:
    (point, _), h, start = after.args, step.args[0], step.args[-1]
    size = _step_size(frame, start) if step.name == "project" else step.args[1]
    if not frame.timeline.declared.is_plain(formula_of(size)):
        return None
    if step.name == "resolvent":
        slope = call("apply", h, solution)
        facts = [(2 * size, ListedFact("monotone", (h, point, solution)))]
    elif found := tangent(frame.here, formula_of(h), formula_of(solution)):
        slope = tree_of(found[1], frame.timeline)
        name, first = ("normal", lift(2)) if step.name == "project" else ("convex", 2 * size)
        facts = [
            (first, ListedFact(name, (h, point, solution))),
            (2 * size, ListedFact(name, (h, solution, point))),
        ]
    else:
        return None
    before = _less(frame, start - solution, size, slope)
    facts.append((ONE, ListedFact("norm_square", (_less(frame, start - point, size, slope),))))
    earlier = rewrite(relation, lambda part: before if part == after else part)
    if point in walk(earlier):
        return None
    lost = frame.columns(difference(frame.gap(relation), frame.gap(earlier)))
    is_averaged = not frame.is_random(frame.gap(relation))
    gain = frame.value(inner(before, before) - inner(after, after))
    gained = frame.columns(frame.mean(gain) if is_averaged else gain)
    if not lost or lost.keys() != gained.keys():
        return None
    times, ratio = next(lost[k] / gained[k] for k in lost), frame.coefficients.ratio
    mean = is_averaged and frame.is_random(gain)
    return BeforeTheStep(
        earlier, [Summand(frame.formula(times * ratio(w)), f, mean) for w, f in facts]
    )


def _less(frame: LinearFrame, vector: Expr, size: Expr, slope: Expr) -> Expr:
    """vector − size·slope, as one would write it."""
    if not frame.value(size * slope).numerator:
        return vector
    if isinstance(slope, Op) and slope.name == "neg":
        return vector + size * slope.args[0]
    return vector - size * slope


def _step_size(frame: LinearFrame, start: Expr) -> Expr:
    """The eta of x − eta·g, where g stands for a gradient."""
    columns = frame.columns(frame.value(start))
    slopes = (c for k, c in columns.items() if frame.atoms[k[-1]].op in ("grad", "subgradient"))
    return frame.formula(-sum(slopes, frame.coefficients.zero))
