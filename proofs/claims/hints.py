"""What a study offers the prover on the way to one of its claims."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from itertools import takewhile

from proofs.claims.conjectures import find_claim, pose, resolve
from proofs.errors import InputError
from proofs.formula.tree import sequence_names, symbols
from proofs.study.conjecture import Conjecture
from proofs.study.model import Claim, Hint, Study


def hints_of(study: Study, claim: Claim) -> tuple[Hint, ...]:
    """The claims that it `uses`, each after its own hints, and then its invariants."""
    earlier = [find_claim(study, name) for name in claim.uses]
    used = [hint for c in earlier for hint in (*hints_of(study, c), _as_hint(study, c))]
    return tuple(dict.fromkeys([*used, *(_resolved(study, claim, h) for h in claim.invariants)]))


def earlier_claims(study: Study, claim: Claim, conjecture: Conjecture) -> tuple[Hint, ...]:
    """The claims before it that speak only of its parameters and sequences."""
    candidates = []
    for earlier in study.claims[: study.claims.index(claim)]:
        # A fault in an earlier claim is reported when that claim is checked.
        with suppress(InputError):
            candidates += [_as_hint(study, earlier)] if _is_about_a_run(study, earlier) else []
    return tuple(hint for hint in candidates if _speaks_of(conjecture, hint))


def antecedents(study: Study, claim: Claim, conjecture: Conjecture) -> dict[str, Hint]:
    """The claims before it that are about its own sequences, under no other step or `always`."""
    found, own = {}, conjecture.recurrence
    for earlier in takewhile(lambda other: other.name != claim.name, study.claims):
        if earlier.name in claim.uses or _is_about_a_run(study, earlier):
            with suppress(InputError):
                posed = pose(study, earlier)
                hint, shared = Hint(posed.statement, posed.when), set(own.relations)
                is_related = earlier.name in claim.uses or _speaks_of(conjecture, hint)
                if is_related and set(posed.recurrence.relations) <= shared:
                    found[earlier.name] = hint
    return found


def _is_about_a_run(study: Study, claim: Claim) -> bool:
    of_vectors = study.setting is not None and not study.setting.is_plain(*claim.statement)
    return of_vectors or bool(sequence_names(*claim.statement))


def _as_hint(study: Study, claim: Claim) -> Hint:
    posed = pose(study, claim)
    return Hint(posed.statement, posed.when, claim.name)


def _resolved(study: Study, claim: Claim, hint: Hint) -> Hint:
    """The hint with derived names given their meaning, which may need the claim's conditions."""
    posed = pose(study, replace(claim, statement=hint.statement, when=claim.when + hint.when))
    return Hint(posed.statement, tuple(resolve(study, relation) for relation in hint.when))


def _speaks_of(conjecture: Conjecture, hint: Hint) -> bool:
    relations = (*hint.statement, *hint.when)
    sequences = set(sequence_names(*relations))
    same_names = set(symbols(*relations)) <= set(conjecture.parameters)
    if setting := conjecture.setting:
        own = (*conjecture.recurrence.sequences, *sequence_names(*setting.formulas))
        return same_names and sequences <= {*own, *setting.declared}
    return same_names and bool(sequences) and sequences <= set(conjecture.recurrence.sequences)
