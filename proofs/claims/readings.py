"""The other readings of a study that has doubts, and the refusal to guess among them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any

from proofs.certificate.counterexample import Counterexample
from proofs.claims.conjectures import find_claim
from proofs.errors import InputError
from proofs.formula.text import chains
from proofs.formula.tree import (
    Op,
    Over,
    Rel,
    TermAt,
    depends_on_index,
    has_moving_term,
    sequence_names,
    terms,
    walk,
)
from proofs.study.conjecture import Recurrence
from proofs.study.model import (
    Claim,
    Doubt,
    Study,
    claim_key,
    with_lines,
)
from proofs.study.setting import CHOICES, DRAWS
from proofs.study.step_rules import inputs_of, rule_of
from proofs.study.steps import advanced

MOST_DOUBTS = 4
"""For one claim. Each doubles the number of readings to decide."""

_MODEL = ("assume", "integers", "problem", "algorithm", "recurrence", "always", "setting")


@dataclass(frozen=True)
class Reading:
    doubts: tuple[Doubt, ...]
    """Those that are taken the other way."""
    study: Study


class _Conflict(Exception):
    """Two doubts change the same place in different ways."""


def question(study: Study, doubts: Iterable[Doubt], reason: str) -> InputError:
    """The error that asks which reading is meant, and says why it matters."""
    first, *others = doubts
    asked = [first.question, *(f"{doubt.key}: {doubt.question}" for doubt in others)]
    return InputError("\n".join([*asked, reason]), study.origin, first.key)


def require_one_reading(study: Study, *claims: Claim) -> None:
    """Refuse if a doubt touches the study's assumptions, its sequences or one of these claims."""
    for claim in (None, *claims):
        if doubts := doubts_about(study, claim):
            raise question(study, doubts, "The answer depends on which is meant.")


def without_step_doubts(study: Study) -> Study:
    """For a caller whose own `step` settles which step rule is meant."""
    return replace(study, doubts=tuple(d for d in study.doubts if d.key != "algorithm.step"))


def doubts_about(study: Study, claim: Claim | None) -> tuple[Doubt, ...]:
    distinct: dict[tuple[str, str], Doubt] = {}
    for doubt in _touching(study, claim.name if claim else None):
        distinct.setdefault((doubt.key, doubt.question), doubt)
    return tuple(distinct.values())


def other_readings(study: Study, claim: Claim) -> list[Reading]:
    """A reading for each set of the doubts that touch the claim, the smallest sets first."""
    doubts = doubts_about(study, claim)
    too_many = f"Together these leave the claim {claim.name} too many readings to check."
    if len(doubts) > MOST_DOUBTS:
        raise question(study, doubts, too_many)
    found = [Reading((), study)]
    for doubt in doubts:
        try:
            found += [
                Reading((*r.doubts, doubt), _both(study, r.study, doubt.other, claim.name))
                for r in found
            ]
        except _Conflict:
            raise question(study, doubts, too_many) from None
    return sorted(found[1:], key=lambda reading: len(reading.doubts))


def _touching(study: Study, name: str | None) -> Iterator[Doubt]:
    own = _subject(study, name)
    touching = [doubt for doubt in study.doubts if _subject(doubt.other, name) != own]
    yield from touching
    for doubt in touching:  # A second reading may raise doubts of its own.
        yield from _touching(doubt.other, name)


def _subject(study: Study, name: str | None) -> object:
    """All that an answer about the claim, or about no claim, rests on."""
    model = {key: getattr(study, key) for key in _MODEL}
    if name is None:
        return model
    claim = find_claim(study, name)
    relations = (*claim.statement, *claim.when, *claim.always, *study.always)
    if not (sequence_names(*relations) or depends_on_index(*relations)):
        del model["algorithm"]
    return model, replace(claim, invariants=())


def _both(base: Study, one: Study, other: Study, name: str) -> Study:
    """The study with the changes of both readings, as far as they concern the claim."""
    if one is base:
        return other
    studies = (base, one, other)
    claim = _merged(*(find_claim(study, name) for study in studies))
    return replace(
        one,
        claims=tuple(claim if c.name == name else c for c in one.claims),
        **{key: _merged(*(getattr(study, key) for study in studies)) for key in _MODEL},
    )


def _merged(base: Any, one: Any, other: Any) -> Any:
    if one in (base, other):
        return other
    if other == base:
        return one
    if not type(base) is type(one) is type(other):
        raise _Conflict
    versions = (base, one, other)
    if is_dataclass(base):
        parts = {f.name: _merged(*(getattr(v, f.name) for v in versions)) for f in fields(base)}
        return replace(one, **parts)
    if isinstance(base, dict) and base.keys() == one.keys() == other.keys():
        return {key: _merged(*(version[key] for version in versions)) for key in base}
    if isinstance(base, tuple) and _aligned(base, one) and _aligned(base, other):
        added = dict.fromkeys((*one[len(base) :], *other[len(base) :]))
        return (*map(_merged, base, one, other), *added)
    raise _Conflict


def _aligned(base: tuple[Any, ...], changed: tuple[Any, ...]) -> bool:
    """Whether each entry has kept its place: changed where it stands, or with more behind it."""
    return len(changed) == len(base) or changed[: len(base)] == base


def earlier_steps(study: Study, claim: Claim, found: Counterexample) -> Doubt | None:
    """The doubt of `steps_bounded`, if the counterexample takes steps before it fails."""
    start = (study.recurrence or Recurrence()).start
    stays_near = not _far_sequences(claim) and all(
        term.offset - start * term.fixed <= 1 for term in terms(*claim.statement)
    )
    return None if stays_near and found.t in (None, start) else steps_bounded(study, claim)


def _far_sequences(claim: Claim) -> set[str]:
    """Those that the statement reads over a range, or at a computed index."""
    far = (part for part in walk(*claim.statement) if isinstance(part, Over | TermAt))
    return set(sequence_names(*far))


def _bounds_a_norm(relation: Rel) -> bool:
    """As ‖x_t − x*‖ ≤ D and ‖∇f(x_t)‖² ≤ G² do, which theorems assume of all iterates."""
    rel = relation.ascending()
    norms = (part for part in walk(rel.left) if isinstance(part, Op) and part.name == "norm")
    return rel.op != "==" and has_moving_term(*norms) and not depends_on_index(rel.right)


def steps_bounded(study: Study, claim: Claim) -> Doubt | None:
    """`when` speaks of one index. On a free step size, summand or norm, it may be meant for all."""
    recurrence, rule = with_lines(study) or Recurrence(), rule_of(study, claim)
    if claim.pointwise or rule not in (None, "any"):
        return None
    free = {"eta"} if study.problem else set(inputs_of(study))
    for line in study.setting.lines if study.setting else ():
        is_open = isinstance(line.value, Op) and line.value.name in (*DRAWS, *CHOICES)
        free |= {line.term.name} if is_open else set()
    if not depends_on_index(*claim.statement):
        free |= _far_sequences(claim)
    elif not study.problem:
        free |= _far_sequences(claim) - advanced(*recurrence.step)
    bounds = tuple(
        relation
        for relation in claim.when
        if any(term.name in free and not term.fixed for term in terms(relation))
        or (study.setting and _bounds_a_norm(relation))
    )
    if not bounds:
        return None
    when = tuple(relation for relation in claim.when if relation not in bounds)
    meant = replace(claim, when=when, always=(*claim.always, *bounds))
    shown, index = " and ".join(chains(bounds, study.index)), study.index
    return Doubt(
        f"{claim_key(claim.name)}.when",
        f"{shown} can be meant at every {index}, or only at the {index} of the statement; move it "
        "from `when` to `always`, or add always = [] to the claim if earlier steps are free",
        replace(study, claims=tuple(meant if c.name == claim.name else c for c in study.claims)),
    )


def refuse_earlier_steps(study: Study, claim: Claim, found: Counterexample) -> None:
    if doubt := earlier_steps(study, claim, found):
        raise question(study, [doubt], f"What refutes the claim {claim.name} may depend on it.")
