"""`verify`: run the independent checker on a certificate, or the replay on a counterexample."""

from __future__ import annotations

import json
import os
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NoReturn

from proofs import checker
from proofs.certificate import counterexample
from proofs.certificate.counterexample import Counterexample
from proofs.certificate.encoding import Certificate, encode_theorem
from proofs.errors import InputError, argument
from proofs.formula.text import chains, text
from proofs.formula.tree import Sym
from proofs.views import Printable

if TYPE_CHECKING:
    from proofs.study.conjecture import Conjecture
    from rateproof.studies import StudyLike

MOST_BYTES = 50_000_000


@dataclass(frozen=True, repr=False)
class Verification(Printable):
    accepted: bool
    theorem: str | None = None
    """What is established, or refuted. It is kept when only the match with a study fails."""
    reason: str = ""
    kind: Literal["proof", "refutation"] | None = None
    """Whether the file shows that theorem true or false. None if it shows neither."""
    notes: tuple[str, ...] = ()
    """What the answer leaves open."""

    def __bool__(self) -> NoReturn:
        raise TypeError("look at `.accepted`")

    def to_json(self) -> dict[str, Any]:
        return {
            "accepted": self.accepted,
            "kind": self.kind,
            "theorem": self.theorem,
            "reason": self.reason,
            "notes": list(self.notes),
        }

    def __repr__(self) -> str:
        return f"<Verification {f'of a {self.kind}: accepted' if self.accepted else 'rejected'}>"

    def __str__(self) -> str:
        answer = "accepted" if self.accepted else f"rejected: {self.reason}"
        notes = (f"note: {note}" for note in self.notes)
        return "\n\n".join(filter(None, (answer, self.theorem, *notes)))


def verify(
    certificate: Certificate | Counterexample | str | os.PathLike[str],
    study: StudyLike | None = None,
) -> Verification:
    """Check a certificate or a counterexample, or the file of one.

    With a study, it must settle that study's claim of the same name.
    """
    if isinstance(certificate, Counterexample):
        certificate = certificate.to_json()
    data = certificate if isinstance(certificate, dict) else _read(Path(certificate))
    found = None
    try:
        if isinstance(data, dict) and data.get("format") == counterexample.FORMAT:
            found, theorem = Counterexample.from_json(data), checker.read_theorem(data["refutes"])
            result = (_by_instance if found.instance else _refutation)(found, theorem)
        else:
            theorem = checker.check(data)
            result = Verification(True, str(theorem), kind="proof")
    except checker.Rejected as reason:
        return Verification(False, reason=str(reason))
    except RecursionError:
        return Verification(False, reason="the counterexample is nested too deeply")
    return result if study is None else _for_study(result, theorem, found, study)


def _refutation(found: Counterexample, theorem: checker.Theorem) -> Verification:
    # Imported here, so that checking a proof needs the standard library only.
    from numerics.refutation.readout import head_values, sides
    from numerics.refutation.replay import replay

    conjecture, index = found.conjecture, found.conjecture.index
    replayed = replay(conjecture, found)
    left, right, _ = sides(found, replayed)
    values = head_values(found, replayed) | ({} if found.t is None else {Sym(index): str(found.t)})
    # The replay assumes what a derivation guarantees, so that is no hypothesis but a proviso.
    proviso = [f"    {known}" for known in chains(conjecture.recurrence.known, index)]
    if proviso:
        proviso.insert(0, "This is provided that its hypotheses, step by step, guarantee that")
    lines = [
        "This is a refutation. The following statement is false.",
        *proviso,
        f"\n{replace(theorem, hypotheses={**theorem.hypotheses, 'known': ()})}",
        "\nIt fails" + " at" * bool(values),
        *(f"    {text(leaf)} = {value}" for leaf, value in values.items()),
        f"where {text(found.relation, index)} has left side {left}, right side {right}.",
    ]
    return Verification(True, "\n".join(lines), kind="refutation")


def _by_instance(found: Counterexample, theorem: checker.Theorem) -> Verification:
    from numerics.instances.readout import account_of
    from numerics.instances.replay import replay
    from proofs.certificate.failure import counterexample_lines

    assert found.instance
    conjecture, index = found.conjecture, found.conjecture.index
    run = replay(conjecture, found.instance, found.index, found.failing)
    told = replace(found, account=account_of(found, found.instance, run))
    place, *details, _ = counterexample_lines(told, index, in_full=True)
    lines = [
        "This is a refutation. The following statement is false.",
        f"\n{theorem}",
        f"\nIt {place}",
        *(f"  {line}" if line.startswith(" ") else line for line in details),
        f"where {text(found.relation, index)} has left side {told.left}, right side {told.right}.",
    ]
    return Verification(True, "\n".join(lines), kind="refutation")


def _read(path: Path) -> object:
    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"a certificate has at most {MOST_BYTES:,} bytes", str(path))
    try:
        return json.loads(path.read_bytes(), parse_int=_integer)
    except (ValueError, RecursionError) as error:
        writer = f"`check` writes one, given {argument('certificates', 'DIR')}"
        message = f"this is not JSON ({error}). {writer}"
        raise InputError(message, str(path)) from None


def _integer(digits: str) -> int:
    """Reading takes quadratic time, and Python's own limit is lifted for the sake of results."""
    if len(digits) > sys.int_info.default_max_str_digits:
        raise ValueError("a number is too long")
    return int(digits)


def _for_study(
    result: Verification, theorem: checker.Theorem, found: Counterexample | None, source: StudyLike
) -> Verification:
    # Imported here, so that checking a file alone needs neither the parser nor SymPy.
    from proofs.claims.conjectures import find_claim, pose
    from proofs.claims.readings import doubts_about, earlier_steps, question, steps_bounded
    from rateproof.studies import load

    def rejected(reason: str) -> Verification:
        return replace(result, accepted=False, reason=reason)

    study = load(source)
    claim = next((claim for claim in study.claims if claim.name == theorem.name), None)
    if claim is None:
        return rejected(f"{study.origin} has no claim named {theorem.name!r}")
    differing = _differences(theorem, pose(study, claim))
    if found and (bounded := steps_bounded(study, claim)):
        # A counterexample whose steps all keep to the bound serves both readings.
        if not _differences(theorem, pose(bounded.other, find_claim(bounded.other, claim.name))):
            differing = []
        elif not differing and earlier_steps(study, claim, found):
            return rejected(f"it refutes only one reading of the claim: {bounded.question}")
    if differing:
        return rejected(
            f"it {'refutes a statement' if found else 'proves a theorem'}, but not the claim "
            f"{claim.name!r} of {study.origin}: they differ in {', '.join(differing)}"
        )
    if doubts := doubts_about(study, claim):
        from rateproof.api.check.function import check

        # The file settles one reading. `check` refuses unless the others get the same verdict.
        if check(study, claim.name, evidence=False)[claim.name].verdict == "undecided":
            raise question(study, doubts, "The file settles only one reading.")
    notes = (f"The other reading gets the same verdict: {doubt.question}" for doubt in doubts)
    return replace(result, notes=tuple(notes))


def _differences(theorem: checker.Theorem, conjecture: Conjecture) -> list[str]:
    wanted = checker.read_theorem(encode_theorem(conjecture))
    own, given = (x.declared for x in (wanted, theorem))
    parts = {
        "let": (own and own.entities) == (given and given.entities),
        "assignments": (own and own.lines) == (given and given.lines),
        "statement": wanted.statement.conclusions == theorem.statement.conclusions,
        "when": wanted.statement.when == theorem.statement.when,
        "start": wanted.start == theorem.start,
        "integer parameters": wanted.integers == theorem.integers,
        "index": wanted.index == theorem.index,
        **{key: wanted.hypotheses[key] == theorem.hypotheses[key] for key in wanted.hypotheses},
    }
    if all(parts.values()) and theorem.version < wanted.version:
        return ["whether there are terms before the start, as there are in version 1"]
    return [part for part, same in parts.items() if not same]
