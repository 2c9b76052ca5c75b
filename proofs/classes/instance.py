"""What the new bounds say of plain SGD on one problem."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

from proofs.certificate.verdict import Verdict
from proofs.classes.definitions import A_SGD, EXPECTED_SMOOTH, F_ESM, SMOOTH_COMPONENTS, Rate
from proofs.classes.landscape import Landscape
from proofs.classes.ledger import Ledger, Y
from proofs.classes.membership import Membership
from proofs.derivation.objective import objective_of
from proofs.errors import InputError
from proofs.formula.tree import ZERO, Expr, Rel, Sym, substitute
from proofs.study.model import Algorithm, Claim, Status, Study
from proofs.symbolic import from_sympy, simplest
from proofs.views import Part


@dataclass(frozen=True, repr=False)
class Instance(Part):
    constants: Mapping[str, Expr]
    """The μ, L, N and Y0 of the bounds, in the study's own parameters."""
    when: tuple[Rel, ...]
    """What the bounds need beyond the study's assumptions."""
    upper: Status
    """Of `improved`, under its schedule."""
    lower: Verdict
    """Of `sharp`, for all deterministic steps. Being in a class does not make a problem hard."""

    @property
    def failure(self) -> str:
        """Where the lower bound fails, if it is refuted."""
        found = self.lower.counterexample
        if found is None:
            return ""
        values = {**found.parameters, **found.choices, self.lower.conjecture.index: found.t}
        return ", ".join(f"{name} = {value}" for name, value in values.items())


def instance(study: Study, membership: Membership, found: Landscape, ledger: Ledger) -> Instance:
    """Raises `InputError`, with the reason, if the bounds have nothing to say of the problem."""
    if membership.status(F_ESM) != "met":
        raise InputError("it is not shown to be in F_esm")
    objective = objective_of(study)
    sizes = {"N": objective.noise, "Y0": objective.initial_error}
    if vanishing := [name for name, value in sizes.items() if value == 0]:
        raise InputError(f"its {vanishing[0]} is 0")
    derived = {name: from_sympy(simplest(value)) for name, value in sizes.items()}

    def proved(relation: Rel) -> bool:
        return objective.facts_about(relation).imply(relation)

    mu = from_sympy(simplest(objective.convexity))
    smoothness = membership.findings[EXPECTED_SMOOTH].constants["L"]
    usual = membership.findings[SMOOTH_COMPONENTS].constants.get("L")
    if usual and proved(Rel("<=", smoothness, usual)):
        smoothness = usual
    when = tuple(
        Rel(">", Sym(n), ZERO) for n, e in derived.items() if not proved(Rel(">", e, ZERO))
    )
    meanings: dict[Expr, Expr] = {Sym("mu"): mu, Sym("W"): Sym("N") / (2 * mu * Sym("Y0"))}
    floor = Rel(">=", Y, substitute(found.bounds["sharp"].formula, meanings))
    plain = replace(study, algorithm=Algorithm("any"), claims=(), always=())
    lower = ledger.verdict(plain, Claim("sharp on this problem", (floor,), when))
    ceiling = found.bounds["improved"].rates[Rate(F_ESM, A_SGD)]
    upper: Status = "proved" if ceiling.status == "proved" else "undecided"
    return Instance({"mu": mu, "L": smoothness, **derived}, when, upper, lower)
