"""What `find` found."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import count

from proofs.certificate.counterexample import Counterexample
from proofs.certificate.encoding import Certificate
from proofs.formula.tree import Expr, Rel
from proofs.study.model import Claim, Status, StepRule, Study
from proofs.views import Part


@dataclass(frozen=True, repr=False)
class Offer(Part):
    """A claim whose proof the checker accepted, and whose hypotheses have a witness."""

    claim: Claim
    certificate: Certificate = field(repr=False)
    kind: str = ""

    def named(self, stem: str, kind: str, taken: set[str]) -> Offer:
        """Under a name that is not taken yet, and is from now on."""
        names = (f"{stem}_{number}" if number > 1 else stem for number in count(1))
        name = next(name for name in names if name not in taken)
        taken.add(name)
        return replace(self, claim=replace(self.claim, name=name, note="", expect=None), kind=kind)


@dataclass(frozen=True, repr=False)
class Asymptotics(Part):
    """The expansion in one regime of the parameters."""

    when: tuple[Rel, ...]
    terms: tuple[Expr, ...]
    obstacle: str = ""
    """Why there are no terms."""
    confirmed: int = 0
    """How many of the terms proved bounds on both sides confirm. The others are formal."""


@dataclass(frozen=True, repr=False)
class Bounds(Part):
    sequence: str
    regimes: tuple[Asymptotics, ...] = ()
    offers: tuple[Offer, ...] = ()
    alone: Offer | None = None
    """The first offer, with its conditions folded into the statement if that could be proved."""


@dataclass(frozen=True, repr=False)
class Averages(Part):
    """Bounds on the mean and the least of what a telescoping step spends."""

    quantity: Expr
    offers: tuple[Offer, ...]
    secondary: bool
    """Whether a bound on single terms comes first: the potential decays, or the quantity has a
    step of its own."""


@dataclass(frozen=True, repr=False)
class Tuning(Part):
    """Under `when`, no value of the step makes `bound` less than at `value`, over `factor`."""

    unknown: str
    horizon: str
    bound: Expr
    value: Expr
    factor: int
    when: tuple[Rel, ...]
    proved: bool = False


@dataclass(frozen=True, repr=False)
class BestConstant(Part):
    """The best value of an unknown."""

    proved: Expr | None = None
    refuted: Expr | None = None
    counterexample: Counterexample | None = None
    """To the claim with the refuted value."""
    formula: Expr | None = None
    """A proved value that depends on the parameters, where that is sharper than `proved`."""
    note: str = ""
    monotone: bool = True
    """If not, no value is best, and `proved` is one that works."""


@dataclass(frozen=True, repr=False)
class Constants(Part):
    values: Mapping[str, BestConstant]
    offer: Offer | None = None
    """The claim with all proved values filled in."""


@dataclass(frozen=True, repr=False)
class OptimalStep(Part):
    sequence: str
    formula: Expr
    proved: bool
    """Whether it was proved that no step size gives a smaller next term."""


@dataclass(frozen=True, repr=False)
class Schedule(Part):
    """The best member of a family of step sizes."""

    unknown: str
    regimes: tuple[Asymptotics, ...]
    """The expansions for the whole family."""
    value: Expr | None = None
    optimality: Rel | None = None
    """The proved inequality by which no other value gives a smaller leading term."""
    when: tuple[Rel, ...] = ()


@dataclass(frozen=True, repr=False)
class Repairs(Part):
    verdict: Status
    """Of the claim as it stands."""
    counterexample: Counterexample | None = None
    offers: tuple[Offer, ...] = ()


@dataclass(frozen=True, repr=False)
class MethodStep(Part):
    """The one-step inequality of a method for one of its claims, or for a usual error."""

    name: str
    """Of the claim, or else `distance`, `gap`, `gradient` or `residual`."""
    claim: Claim | None = field(default=None, repr=False)
    verdict: Status | None = None
    """Of the claim. It is `proved` only by way of this step."""
    offer: Offer | None = None
    rates: tuple[Offer, ...] = ()
    """What `find` made of it."""


@dataclass(frozen=True)
class Answer:
    """Only the parts that the question asked for are present."""

    study: Study = field(repr=False)
    claim: str | None = None
    constants: Constants | None = None
    repairs: Repairs | None = None
    optimal_step: OptimalStep | None = None
    schedule: Schedule | None = None
    bounds: Bounds | None = None
    averages: Averages | None = None
    tuning: Tuning | None = None
    tried: tuple[str, ...] = ()
    timed_out: bool = False
    step: StepRule | None = None
    """The step rule that the search ran under."""
    steps: tuple[MethodStep, ...] = ()

    @property
    def unknowns(self) -> tuple[str, ...]:
        if self.constants:
            return tuple(self.constants.values)
        part = self.schedule or self.tuning
        return (part.unknown,) if part else ()

    @property
    def offers(self) -> tuple[Offer, ...]:
        """The proved claims, ready to be pasted."""
        if self.constants:
            return (self.constants.offer,) if self.constants.offer else ()
        if self.steps:
            return tuple(rate for step in self.steps for rate in step.rates)
        part = self.repairs or self.bounds
        own, averages = part.offers if part else (), self.averages
        if averages is None:
            return own
        return (*own, *averages.offers) if averages.secondary else (*averages.offers, *own)

    @property
    def found(self) -> bool:
        true_already = self.repairs and self.repairs.verdict == "proved"
        best_value = self.schedule and self.schedule.value
        return bool(self.offers or true_already or best_value)
