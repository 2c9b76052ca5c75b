"""The formulas of a study, under their keys."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from proofs.formula.tree import Expr, Rel
from proofs.study.model import Claim, Study
from proofs.study.schema import claim_key

Place = tuple[str, tuple[Expr | Rel, ...]]


def nodes_of(found: Iterable[Place]) -> list[Expr | Rel]:
    return [node for _, nodes in found for node in nodes]


def places(study: Study) -> Iterator[Place]:
    """All formulas of the study, under their keys."""
    yield from ((f"define.{name}", (body,)) for name, body in study.defines.items())
    yield "assume", study.assume
    yield from model_places(study)
    for claim in study.claims:
        yield from claim_places(claim)


def model_places(study: Study) -> Iterator[Place]:
    if recurrence := study.recurrence:
        yield "recurrence.initial", recurrence.initial
        yield "recurrence.step", recurrence.step
        yield "recurrence.always", recurrence.always
    if problem := study.problem:
        yield "problem.component", (problem.component,)
        yield "problem.start", _formulas(problem.start)
        yield "problem.Y0", _formulas(problem.initial_error)
        yield from ((f"problem.random.{name}", (law,)) for name, law in problem.random.items())
        yield "problem.always", study.always
    if algorithm := study.algorithm:
        yield "algorithm.step", _formulas(algorithm.step)
        yield from ((f"algorithm.{key}", (value,)) for key, value in algorithm.settings.items())


def claim_places(claim: Claim) -> Iterator[Place]:
    key = claim_key(claim.name)
    yield f"{key}.statement", claim.statement
    yield f"{key}.when", claim.when
    yield f"{key}.always", claim.always
    yield f"{key}.step", _formulas(claim.step)
    yield from ((f"{key}.invariant", hint.statement + hint.when) for hint in claim.invariants)


def _formulas(value: object) -> tuple[Expr, ...]:
    return (value,) if isinstance(value, Expr) else ()
