"""`verify`: run the independent checker on a certificate."""

from __future__ import annotations

import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from proofs import checker
from proofs.certificate.encoding import Certificate, encode_theorem
from proofs.errors import InputError

if TYPE_CHECKING:
    from rateproof.studies import StudyLike

MOST_BYTES = 50_000_000


@dataclass(frozen=True)
class Verification:
    accepted: bool
    theorem: str | None = None
    """What the certificate establishes. It is kept when only the match with a study fails."""
    reason: str = ""

    def __bool__(self) -> NoReturn:
        raise TypeError("look at `.accepted`")

    def to_json(self) -> dict[str, Any]:
        return {"accepted": self.accepted, "theorem": self.theorem, "reason": self.reason}


def verify(
    certificate: Certificate | str | os.PathLike[str], study: StudyLike | None = None
) -> Verification:
    """Check a certificate, or the file of one. With a study, it must prove that study's claim."""
    data = certificate if isinstance(certificate, dict) else _read(Path(certificate))
    try:
        theorem = checker.check(data)
    except checker.Rejected as reason:
        return Verification(False, reason=str(reason))
    mismatch = "" if study is None else _mismatch(theorem, study)
    return Verification(not mismatch, str(theorem), mismatch)


def _read(path: Path) -> object:
    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"a certificate has at most {MOST_BYTES:,} bytes", str(path))
    try:
        return json.loads(path.read_bytes(), parse_int=_integer)
    except (ValueError, RecursionError) as error:
        message = f"this is not JSON ({error}). `rateproof check --certificates DIR` writes one"
        raise InputError(message, str(path)) from None


def _integer(digits: str) -> int:
    """Reading takes quadratic time, and Python's own limit is lifted for the sake of results."""
    if len(digits) > sys.int_info.default_max_str_digits:
        raise ValueError("a number is too long")
    return int(digits)


def _mismatch(theorem: checker.Theorem, source: StudyLike) -> str:
    # Imported here, so that checking a certificate alone needs neither the parser nor SymPy.
    from proofs.claims.conjectures import pose
    from proofs.claims.readings import require_one_reading
    from rateproof.studies import load

    study = load(source)
    claim = next((claim for claim in study.claims if claim.name == theorem.name), None)
    if claim is None:
        return f"{study.origin} has no claim named {theorem.name!r}"
    require_one_reading(study, claim)
    wanted = checker.read_theorem(encode_theorem(pose(study, claim)))
    parts = {
        "statement": wanted.statement.conclusions == theorem.statement.conclusions,
        "when": wanted.statement.when == theorem.statement.when,
        "start": wanted.start == theorem.start,
        "integer parameters": wanted.integers == theorem.integers,
        "index": wanted.index == theorem.index,
        **{key: wanted.hypotheses[key] == theorem.hypotheses[key] for key in wanted.hypotheses},
    }
    if differing := [part for part, same in parts.items() if not same]:
        return (
            f"it proves a theorem, but not the claim {claim.name!r} of {study.origin}: "
            f"they differ in {', '.join(differing)}"
        )
    return ""
