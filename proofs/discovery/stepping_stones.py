"""The bounds that `find` would offer, as facts for the proof of a claim."""

from __future__ import annotations

from contextlib import suppress

import numpy as np

from proofs.certificate.encoding import Certificate
from proofs.claims.conjectures import pose
from proofs.decision import Refuter
from proofs.discovery.answer import Answer
from proofs.discovery.bounds import BoundSearch
from proofs.discovery.workbench import Workbench
from proofs.errors import InputError
from proofs.formula.tree import depends_on_index, sequence_names
from proofs.study.model import Claim, Study
from proofs.study.steps import advanced


def stepping_stones(
    study: Study, claim: Claim, refuter: Refuter, seconds: float
) -> list[Certificate]:
    """Proofs of bounds on the claim's sequences, under its step rule and lasting conditions."""
    conjecture, found = pose(study, claim), list[Certificate]()
    stepped = advanced(*conjecture.recurrence.step)
    names = [name for name in sequence_names(*conjecture.statement) if name in stepped]
    when = tuple(guard for guard in claim.when if not depends_on_index(guard))
    base = Claim("", (), when, step=claim.step, always=claim.always, integers=claim.integers)
    for name in names:
        bench = Workbench(Answer(study), refuter, seconds / len(names), lambda _: None)
        with np.errstate(all="ignore"), suppress(InputError), bench.task():
            search = BoundSearch(bench, base)
            search.search(name, bench.keep_bounds, confirm=False)
            found += [offer.certificate for offer in search.offers]
    return found
