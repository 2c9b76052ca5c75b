"""An expansion is formal until proved bounds on both sides of the worst case share its terms."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from proofs.claims.conjectures import resolve
from proofs.discovery.motion import opposite
from proofs.discovery.series import Expander
from proofs.discovery.tightness import OBSTACLES
from proofs.formula.tree import Rel, T, Term
from rateproof.finding.fitting import Fitter, Target
from rateproof.finding.results import Offer


def confirmed_terms(fitter: Fitter, targets: list[Target], offers: list[Offer]) -> int:
    """Sharper bounds that turn up on the way join the offers."""
    if len(targets) == 1:
        targets = [*_at_equality(targets[0]), *targets]
    if len(targets) < 2 or not targets[0].expansion.is_explicit(targets[0].regime.region):
        return 0
    counts: list[int] = []
    for target in targets:
        covering = (offer for offer in offers if _covers(offer, target, fitter))
        known = max((_shared(offer.claim.statement[0], target) for offer in covering), default=0)
        counts.append(known or _sharpened(fitter, target, offers))
        if not counts[-1]:
            break
    return min(counts)


def _at_equality(target: Target) -> list[Target]:
    """The other side of the worst case: of the sequence that meets its step with equality."""
    motion, run = target.motion, target.study.recurrence
    if run is None or motion.inputs or len(run.step) > 1:
        return []
    # The worst case has any step rule built in.
    worst = replace(run, step=(Rel("==", motion.following, motion.update),))
    other = replace(motion, side=opposite(motion.side), exact=True)
    return [replace(target, study=replace(target.study, recurrence=worst), motion=other)]


def _covers(offer: Offer, target: Target, fitter: Fitter) -> bool:
    """Whether the offer is on the target's side, and holds for all large t in its regime."""
    granted = (*target.regime.region.conditions, *fitter.base.when)
    same_side = offer.claim.statement[0].op == target.motion.side
    return same_side and all(c in granted or (c.left, c.op) == (T, ">=") for c in offer.claim.when)


def _sharpened(fitter: Fitter, target: Target, offers: list[Offer]) -> int:
    own = target.study is fitter.bench.study
    fitter = fitter if own else replace(fitter, base=replace(fitter.base, step=None))
    conditions = [target.regime.region.conditions]
    offer = fitter.first_proved(
        [target], conditions, wanted=lambda bound: _shared(bound, target), patient=False
    )
    offers += [offer] if offer and own else []
    return _shared(offer.claim.statement[0], target) if offer else 0


def _shared(bound: Rel, target: Target) -> int:
    """How many terms of the expansion the bound has too."""
    region = target.regime.region
    with suppress(*OBSTACLES):
        if isinstance(bound.left, Term):
            value = Expander(region).eventually(resolve(target.study, bound.right))
            return target.expansion.agrees(Expander(region).of(value).terms, region)
    return 0
