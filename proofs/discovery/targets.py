"""Which sequence a user most likely wants a bound for."""

from __future__ import annotations

from dataclasses import replace

from proofs.claims.conjectures import pose
from proofs.discovery.motion import Motion
from proofs.discovery.region import Unsupported
from proofs.formula.tree import Rel, Term, terms
from proofs.study.conjecture import Conjecture
from proofs.study.model import Claim, Study


def main_sequence(study: Study, found: list[Motion], asked: str | None = None) -> str:
    """Unless one is asked for: a problem's error, the first claim's, or one that drives none."""
    names = list(dict.fromkeys(motion.name for motion in found))
    if asked in names:
        return asked
    if asked or not names:
        raise Unsupported(f"no step bounds the next term of {asked or 'a sequence'}")
    driving = set().union(*(motion.inputs for motion in found))
    claimed = [term.name for claim in study.claims for term in terms(*claim.statement)]
    preferred = ["Y"] * bool(study.problem) + claimed + [n for n in names if n not in driving]
    return next(name for name in (*preferred, *names) if name in names)


def about_sequences(study: Study, claim: Claim) -> Conjecture:
    """The hypotheses that the claim would have if it spoke of the study's sequences."""
    some = Term(study.recurrence.sequences[0] if study.recurrence else "Y")
    return pose(study, replace(claim, statement=(Rel("==", some, some),)))
