"""Close a problem's recurrence with a step rule, and add the run under optimal steps."""

from __future__ import annotations

from dataclasses import replace

from proofs.derivation.dynamics import Dynamics
from proofs.errors import InputError
from proofs.formula.text import text
from proofs.formula.tree import (
    ZERO,
    Expr,
    If,
    Over,
    Rel,
    Term,
    TermAt,
    at,
    rewrite,
    sequence_names,
    terms,
    walk,
)
from proofs.study.conjecture import Recurrence
from proofs.study.model import StepRule
from proofs.symbolic import from_sympy, to_sympy

_FIRST_STEPS = 4

OPTIMAL = "_optimal"
"""The suffix of the sequences under optimal steps, as in `Y_optimal[t]`."""


def stepped(dynamics: Dynamics, rule: StepRule, *nodes: Expr | Rel) -> Recurrence:
    """The recurrence under a deterministic rule, with all sequences that the formulas mention."""
    recurrence = dynamics.recurrence
    if rule != "any":
        size = _optimal_rule(dynamics) if isinstance(rule, str) else rule
        _check_causal(size)
        _check_first_steps(size, dynamics.study.index)
        recurrence = replace(recurrence, step=(*recurrence.step, Rel("==", Term("eta"), size)))
    mentioned = sequence_names(*nodes, *recurrence.step)
    own = dynamics.recurrence.sequences
    for name in mentioned:
        if name.removesuffix(OPTIMAL) not in own:
            choices = ", ".join((*own, f"Y{OPTIMAL}", f"eta{OPTIMAL}"))
            raise InputError(f"this problem has no sequence `{name}`: it has {choices}")
    if any(name.endswith(OPTIMAL) for name in mentioned):
        return _joined(recurrence, optimal_run(dynamics))
    return recurrence


def optimal_run(dynamics: Dynamics) -> Recurrence:
    def rename(node: Expr) -> Expr:
        return replace(node, name=node.name + OPTIMAL) if isinstance(node, Term) else node

    def renamed(relations: tuple[Rel, ...]) -> tuple[Rel, ...]:
        return tuple(rewrite(relation, rename) for relation in relations)

    run = stepped(dynamics, "optimal")
    return Recurrence(0, renamed(run.initial), renamed(run.step), (), renamed(run.known))


def _optimal_rule(dynamics: Dynamics) -> Expr:
    """A step that is always defined: under an undefined one, every claim would hold vacuously."""
    best = dynamics.optimal
    if dynamics.strictly_convex or not terms(best.step):
        return best.step
    return If(Rel(">", best.leading, ZERO), best.step, ZERO)


def _joined(first: Recurrence, second: Recurrence) -> Recurrence:
    return Recurrence(
        initial=first.initial + second.initial,
        step=first.step + second.step,
        known=first.known + second.known,
    )


def _check_first_steps(size: Expr, index: str) -> None:
    """Catch a schedule such as 1/t, written for a count from 1."""
    if any(isinstance(node, If | Term | Over) for node in walk(size)):
        return
    for t in range(_FIRST_STEPS):
        try:
            from_sympy(to_sympy(at(size, t)))
        except InputError:
            raise InputError(
                f"the step `{text(size, index)}` is undefined at {index} = {t}: "
                f"steps count from {index} = 0, so shift the schedule"
            ) from None


def _check_causal(size: Expr) -> None:
    if any(isinstance(node, TermAt) for node in walk(size)):
        raise InputError("a step rule may use the present, as in `Y[t]`, but no computed index")
    for term in terms(size):
        if term.name == "eta" or (term.offset > 0 and not term.name.endswith(OPTIMAL)):
            raise InputError(
                "a step rule may use the present, as in `Y[t]`, but not `eta` or the future"
            )
