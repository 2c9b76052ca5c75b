"""What `find` achieves on the bundled lemmas: `python -m benchmarks.finding [NAME ...]`.

The order of a bound is judged without `find`: against the file's own claim, at very large t.
"""

from __future__ import annotations

import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import sympy

import rateproof.studies
from numerics.refutation import find_witness
from proofs.certificate.witness import Witness
from proofs.claims.conjectures import pose
from proofs.discovery.claim_text import statement_text
from proofs.discovery.families import interior
from proofs.discovery.repairs import ANOTHER
from proofs.formula.text import chains
from proofs.formula.tree import Rel, T, lift, substitute, terms, walk
from proofs.prover import certify
from proofs.study.model import Claim, Study
from proofs.symbolic import INDEX, symbol, to_sympy
from rateproof.api.check.function import check
from rateproof.api.find.function import find

LEMMAS = Path(rateproof.studies.__file__).parent / "lemmas"
LIMIT, BOUNDS_WANTED, REPAIRS_WANTED = 60, 14, 20
HORIZONS, DRIFT = (10**20, 10**60), 1.5
"""Between the horizons a logarithm grows threefold, so even that counts as a worse order."""


def of_right_order(study: Study, found: Claim) -> bool:
    """Whether the bound falls behind the file's own by no more than a constant factor."""
    own = next((c for c in study.claims if c.expect == "proved"), study.claims[0])
    ours, theirs = found.statement[0], own.statement[0]
    if (ours.left, ours.op) != (theirs.left, theirs.op):
        return False
    when = tuple(r for r in (*own.when, *found.when) if T not in walk(r))
    case = find_witness(interior(pose(study, replace(own, when=when))), certify=certify)
    if not isinstance(case, Witness):
        return False
    near, far = (_ratio(ours, theirs, dict(case.parameters), t) for t in HORIZONS)
    return bool(far <= DRIFT * near if ours.op == "<=" else far * DRIFT >= near > 0)


def _ratio(ours: Rel, theirs: Rel, parameters: dict[str, Fraction], t: int) -> sympy.Float:
    values = {symbol(name): sympy.Rational(value).evalf(200) for name, value in parameters.items()}
    quotient = substitute(ours.right / theirs.right, dict.fromkeys(terms(ours.right), lift(1)))
    return to_sympy(quotient).xreplace(values | {INDEX: sympy.Float(t, 200)}).evalf(30)


def _is_confirmed(study: Study, claim: Claim) -> bool:
    """Whether `check` proves the claim once it is part of the study."""
    pasted = replace(study, claims=(*study.claims, claim))
    return check(pasted, claim.name, timeout=LIMIT, evidence=False).verdicts[0].verdict == "proved"


def _row(name: str, success: bool, seconds: float, claim: Claim | None, note: str = "") -> bool:
    success = success and seconds <= LIMIT
    when = f" when {', '.join(chains(claim.when))}" if claim and claim.when else ""
    shown = f"{note}{statement_text(claim, 't')}{when}" if claim else "nothing"
    print(f"{name:44}{'yes' if success else 'no':4}{seconds:5.1f} s  {shown}", flush=True)
    return success


def bounds(studies: dict[str, Study]) -> Iterator[bool]:
    for name, study in studies.items():
        bare, began = replace(study, claims=()), time.monotonic()
        claims = [offer.claim for offer in find(bare).offers]
        seconds = time.monotonic() - began
        good = [c for c in claims if of_right_order(study, c) and _is_confirmed(bare, c)]
        yield _row(name, bool(good), seconds, next(iter(good + claims), None))


def repairs(studies: dict[str, Study]) -> Iterator[bool]:
    for name, study in studies.items():
        for claim in (claim for claim in study.claims if claim.expect == "refuted"):
            began = time.monotonic()
            offer = next(iter(find(study, claim.name).offers), None)
            seconds = time.monotonic() - began
            small = bool(offer and offer.kind != ANOTHER and _is_confirmed(study, offer.claim))
            note = f"{offer.kind}: " if offer else ""
            yield _row(f"{name} {claim.name}", small, seconds, offer.claim if offer else None, note)


def main(names: Sequence[str] = ()) -> None:
    chosen = names or sorted(path.stem for path in LEMMAS.glob("*.toml"))
    studies = {name: rateproof.studies.load(name) for name in chosen}
    for title, rows, wanted in (
        ("A proved bound of the right order, with the claims removed", bounds, BOUNDS_WANTED),
        ("A proved small repair of a false claim", repairs, REPAIRS_WANTED),
    ):
        print(title)
        results = list(rows(studies))
        print(f"{sum(results)} of {len(results)} within {LIMIT} s each (target: {wanted})\n")


if __name__ == "__main__":
    main(sys.argv[1:])
