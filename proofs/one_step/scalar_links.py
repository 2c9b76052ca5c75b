"""Links that the scalar prover gives: signs of weights, inductions, and sums that telescope."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from proofs.certificate.encoding import Certificate
from proofs.certificate.proof import HypothesisKind, Position
from proofs.certificate.vector_proof import ByScalars, Citation, Link
from proofs.formula.text import text
from proofs.formula.tree import (
    Expr,
    Rel,
    T,
    depends_on_index,
    expand,
    guarded,
    sequence_names,
    symbols,
    terms,
    whole_number,
)
from proofs.one_step.quantities import QuantityNames
from proofs.prover import Open, prove
from proofs.prover.induction.strategy import EFFORTS
from proofs.prover.relevance import seems_false
from proofs.study.conjecture import Conjecture, Recurrence
from proofs.study.model import Hint

KINDS: tuple[HypothesisKind, ...] = ("assume", "initial", "step", "always")


def tidy(relations: Sequence[Rel]) -> tuple[Rel, ...]:
    """As the checker compares them."""
    return tuple(expand(relation).ascending() for relation in relations)


def least_index(when: Sequence[Rel], start: int) -> int:
    """The first t that conditions such as `t >= 1` allow."""
    return max([start, *(n for relation in tidy(when) if (n := _bound(relation)) is not None)])


def _bound(relation: Rel) -> int | None:
    number = whole_number(relation.left)
    if number is None or relation.right != T or relation.op == "==":
        return None
    return number + (relation.op == "<")


def hypotheses(theorem: Conjecture) -> Iterator[tuple[Citation, Rel]]:
    """Each of them, at t if it holds at every index."""
    for kind in KINDS:
        place = Position(0) if kind in ("step", "always") else None
        for number, relation in enumerate(tidy(_of_kind(theorem, kind))):
            yield Citation(kind, number, place), relation


def _of_kind(theorem: Conjecture, kind: HypothesisKind) -> tuple[Rel, ...]:
    return theorem.assume if kind == "assume" else getattr(theorem.recurrence, kind)


def cited(
    theorem: Conjecture, citation: Citation, when: Sequence[Rel], lowest: int
) -> tuple[Rel, tuple[Rel, ...]]:
    """What it says to a link with this `when`, at t ≥ lowest, and which conditions are left."""
    source, place = citation.source, citation.at
    if isinstance(source, Link):
        relations, conditions = tuple(source.statement), tidy(source.when)
    else:
        relations, conditions = tuple(when) if source == "when" else _of_kind(theorem, source), ()
    (relation,) = tidy([relations[citation.number]])
    if place is None:
        return relation, ()
    least = place.offset + (0 if place.fixed else lowest)
    left = (place.of(c) for c in conditions if (n := _bound(c)) is None or n > least)
    return place.of(relation), tuple(c for c in left if c not in tidy(when))


def by_scalars(
    theorem: Conjecture,
    statement: Sequence[Rel],
    when: Sequence[Rel] = (),
    known: Sequence[Citation] = (),
    *,
    seconds: float,
    rounds: int = len(EFFORTS),
    hints: Sequence[Hint] = (),
    quantities: Mapping[str, Expr] | None = None,
    start: int | None = None,
    domains: Sequence[Citation] = (),
    screened: bool = False,
) -> Link | Open:
    """Prove the statement from the theorem's scalar hypotheses and from what is `known`.

    Norms, values and means are taken as arbitrary reals, as are the `quantities`. The induction
    begins at `start`. Premises that the proof does not use are dropped, but for the `domains`,
    which show that the statement's quantities are defined. If `screened`, a statement that fails
    along sampled sequences gets only the plainest attempt.
    """
    assert theorem.setting
    statement, when = tidy(statement), tidy(when)
    start = theorem.recurrence.start if start is None else start
    steady = [relation for relation in when if not depends_on_index(relation)]
    premises = {
        citation: relation
        for citation, relation in hypotheses(theorem)
        if theorem.setting.is_plain(relation)
        and all(term.offset >= start for term in terms(relation) if term.fixed)
    }
    premises |= {Citation("when", when.index(relation)): relation for relation in steady}
    for citation in (*known, *domains):
        is_when = citation.source == "when"
        premises[citation] = guarded(*cited(theorem, citation, when if is_when else steady, start))
    hints = [Hint(tidy(hint.statement), tidy(hint.when)) for hint in hints]
    said = [
        *statement,
        *when,
        *premises.values(),
        *(r for h in hints for r in h.statement + h.when),
    ]
    taken = {
        *symbols(*said),
        *sequence_names(*said),
        *theorem.parameters,
        *theorem.setting.declared,
    }
    names = QuantityNames(said, taken, {k: expand(v) for k, v in (quantities or {}).items()})

    def named(relations: Sequence[Rel]) -> tuple[Rel, ...]:
        return tuple(map(names.relation, relations))

    groups: dict[str, dict[Citation, Rel]] = {kind: {} for kind in KINDS}
    for citation, relation in premises.items():
        scalar = names.relation(relation)
        groups[_kind(scalar)][citation] = scalar
    assume, *others = (tuple(groups[kind].values()) for kind in KINDS)
    moving = [r for r in when if r not in steady and ((n := _bound(r)) is None or n > start)]
    conjecture = Conjecture(
        theorem.name,
        named(statement),
        named(moving),
        assume,
        theorem.integers - names.formulas.keys(),
        Recurrence(start, *others),
        theorem.index,
    )
    scalar_hints = [Hint(named(hint.statement), named(hint.when)) for hint in hints]
    if screened and seems_false(conjecture):
        rounds = 0
    found = prove(conjecture, scalar_hints, seconds=seconds, rounds=rounds)
    if isinstance(found, Open):
        return replace(found, reason=_in_full(found.reason, names.formulas, theorem.index))
    rows = {kind: list(groups[kind]) for kind in KINDS}
    certificate, used = _without_unused(found.certificate, rows, domains)
    return Link(when, statement, ByScalars(names.formulas, used, certificate))


def _kind(relation: Rel) -> HypothesisKind:
    if not depends_on_index(relation):
        return "initial" if any(term.fixed for term in terms(relation)) else "assume"
    return "step" if any(term.offset and not term.fixed for term in terms(relation)) else "always"


def _in_full(reason: str, quantities: Mapping[str, Expr], index: str) -> str:
    meanings = [
        f"{name}{f'[{index}]' * depends_on_index(formula)} is {text(formula, index)}"
        for name, formula in quantities.items()
        if name in reason
    ]
    return f"{reason}\nHere {', and '.join(meanings)}." if meanings else reason


def _without_unused(
    certificate: Certificate,
    rows: Mapping[HypothesisKind, list[Citation]],
    kept: Sequence[Citation],
) -> tuple[Certificate, tuple[Citation, ...]]:
    """The certificate with only the hypotheses that it cites, and their premises."""

    def given(data: Any) -> Iterator[dict[str, Any]]:
        if isinstance(data, dict):
            yield from [data] if data.get("rule") == "given" else ()
            for key in ("bases", "step", "cases", "block"):
                yield from given(data.get(key))
        elif isinstance(data, list):
            for item in data:
                yield from given(item)

    facts = list(given(certificate["lemmas"]))
    used: list[Citation] = []
    for kind, row in rows.items():
        own = [fact for fact in facts if fact["source"] == kind]
        numbers = sorted({f["number"] for f in own} | {n for n, c in enumerate(row) if c in kept})
        for fact in own:
            fact["number"] = numbers.index(fact["number"])
        certificate["theorem"][kind] = [certificate["theorem"][kind][n] for n in numbers]
        used += [row[n] for n in numbers]
    return certificate, tuple(used)
