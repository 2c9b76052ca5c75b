"""The old and new bounds on γ_t. Their formulas are claims of bundled studies.

The lower bounds have the poster's construction for their hard problem, so the constants of the
classes are its own: μ ≤ L/2, N and Y0.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from proofs.certificate.verdict import Verdict
from proofs.claims.conjectures import find_claim, resolve
from proofs.classes.bounds import UNIT, Bound, Factor, limit
from proofs.classes.definitions import (
    A_EXTSGD,
    A_SGD,
    A_STOCH,
    F_ESM,
    F_LIP,
    F_SMC,
    FunctionClass,
    Rate,
)
from proofs.classes.inclusions import Inclusion, inclusions
from proofs.classes.ledger import Ledger, Y, bound_in
from proofs.classes.membership import membership_of
from proofs.classes.transfer import Basis, carry
from proofs.classes.upper_bounds import BOUNDS, RECURRENCE_STUDY, THEOREMS, about_sgd
from proofs.formula.tree import Expr, Rel, Sym, expand, substitute
from proofs.study.model import Claim, Study
from proofs.symbolic import tidy

DIMENSION = Sym("d")
CITED_FACTOR = 775 * DIMENSION
"""From the abstract of the poster's paper. The poster does not give enough to derive it."""

CITED = (
    "The paper's abstract puts its lower bound 775·d above the earlier one. That factor is not "
    "derived here, and this bound is B over it, as t grows."
)
DETERMINISTIC = (
    "For deterministic steps only, which may depend on Y_t and N. On the same problem the "
    "running-mean rule, which is in A_stoch, reaches Y0/(t + 1) and so goes below this bound."
)
ORACLE = (
    "The poster's claim for steps that see ∇F(w_t). It rests on deterministic steps being the best "
    "of those"
)
SECOND_MOMENT = (
    "It needs Assumption 5 in mean square. The certificate starts from what that and Assumption 6 "
    "give: E‖∇f(w; ξ)‖² ≤ 4L(F(w) − F(w*)) + 2N."
)


@dataclass(frozen=True)
class Landscape:
    inclusions: tuple[Inclusion, ...]
    bounds: Mapping[str, Bound]
    factors: tuple[Factor, ...]
    conventions: Mapping[str, Expr]
    """What the first factor becomes when B is written with another N."""
    step: Expr
    """The schedule that attains the upper bounds."""
    verdicts: tuple[Verdict, ...]
    """Every claim that was decided on the way, with its certificate."""


def landscape(bundled: Callable[[str], Study], *, ledger: Ledger) -> Landscape:
    """From the bundled studies of the poster's construction and of its upper bounds."""
    known, poster = inclusions(), bundled("sgd-lower-bound")
    found = (*_lower_bounds(poster, ledger, known), *_upper_bounds(bundled, ledger, known))
    bounds = {bound.name: bound for bound in found}
    conventions = {
        name: _on_construction(poster, bounds["burn-in"].formula / bound_in(find_claim(poster, c)))
        for name, c in (("Assumption 6", "theorem_derived"), ("printed", "theorem"))
    }
    factors = _factors(bounds, poster, ledger)
    step = expand(bundled(RECURRENCE_STUDY).defines["eta"])
    return Landscape(known, bounds, factors, conventions, step, tuple(ledger.verdicts))


def _lower_bounds(poster: Study, ledger: Ledger, known: tuple[Inclusion, ...]) -> list[Bound]:
    # B with the N of the recurrence inequality, which is twice that of Assumption 6.
    doubled: dict[Expr, Expr] = {Sym(name): 2 * Sym(name) for name in ("N", "W")}
    b = tidy(substitute(bound_in(find_claim(poster, "theorem_derived")), doubled))
    sharp = bound_in(find_claim(poster, "theorem_sharp"))
    homes = _homes(poster, ledger)

    def deterministic(name: str, formula: Expr) -> dict[Rate, Basis]:
        proof = ledger.basis(poster, Claim(name, (Rel(">=", Y, formula),), step="any"))
        proof += Basis("proved", caveats=(DETERMINISTIC,))
        return {Rate(functions, A_SGD): proof + basis for functions, basis in homes.items()}

    def lower(name: str, origin: str, formula: Expr, rates: Mapping[Rate, Basis]) -> Bound:
        return Bound(name, "lower", origin, formula, (), carry("lower", rates, known))

    cited = tidy(limit(b / UNIT) * UNIT / CITED_FACTOR)
    refuted = ledger.verdict(poster, "oracle").verdict == "refuted"
    doubt = f"{ORACLE}, which is refuted here (the claim oracle)." if refuted else f"{ORACLE}."
    claimed = {Rate(functions, A_EXTSGD): Basis("cited", caveats=(doubt,)) for functions in homes}
    earlier = {Rate(F_LIP, A_STOCH): Basis("cited", caveats=(CITED,))}
    return [
        replace(lower("earlier", "old", cited, earlier), asymptotic=True),
        lower("B", "poster", b, deterministic("B", b) | claimed),
        lower("sharp", "new", sharp, deterministic("sharp", sharp)),
    ]


def _homes(poster: Study, ledger: Ledger) -> dict[FunctionClass, Basis]:
    """The classes that hold the construction, with its own μ and L for their constants."""
    membership = membership_of(poster)
    needs = (
        Rel(">=" if name == "mu" else "<=", value, Sym(name))
        for finding in membership.findings.values()
        for name, value in finding.constants.items()
    )
    basis = ledger.basis(poster, Claim("constants", tuple(dict.fromkeys(needs))))
    return dict.fromkeys(membership.classes(), basis) | dict.fromkeys(
        membership.classes("undecided"), Basis("undecided")
    )


def _upper_bounds(
    bundled: Callable[[str], Study], ledger: Ledger, known: tuple[Inclusion, ...]
) -> list[Bound]:
    recurrence, bounds = bundled(RECURRENCE_STUDY), []
    for name, origin in zip(BOUNDS, ("old", "new"), strict=True):
        proved = {}
        for functions, theorem in ((f, bundled(study)) for f, study in THEOREMS.items()):
            stated = replace(
                about_sgd(recurrence, name, theorem), name=f"{name} on {functions.name}"
            )
            proved[Rate(functions, A_SGD)] = ledger.basis(theorem, stated)
        proved[Rate(F_ESM, A_SGD)] += Basis("proved", caveats=(SECOND_MOMENT,))
        claim, rates = find_claim(recurrence, name), carry("upper", proved, known)
        label = name.replace("_", "-")
        bounds.append(Bound(label, "upper", origin, bound_in(claim), claim.when, rates))
    return bounds


def _factors(bounds: Mapping[str, Bound], poster: Study, ledger: Ledger) -> tuple[Factor, ...]:
    earlier, b, sharp = bounds["earlier"], bounds["B"], bounds["sharp"]
    old, new = bounds["burn-in"], bounds["improved"]
    steps = Rate(F_ESM, A_SGD)
    cited = _ratio(b, earlier), earlier.rates[Rate(F_LIP, A_STOCH)]

    def gap(upper: Bound, lower: Bound, *, every_t: bool) -> Factor:
        """The most by which the schedule can trail the best deterministic steps."""
        value, basis = _ratio(upper, lower), upper.rates[steps] + lower.rates[steps]
        within = Rel("<=", upper.formula, value * lower.formula)
        claim = Claim(f"{upper.name} over {lower.name}", (within,), upper.when)
        holds = every_t and ledger.basis(poster, claim).status == "proved"
        return Factor(upper, lower, value, basis, upper.when if holds else None)

    def cap(upper: Bound) -> Factor:
        """The most that any method can gain over SGD, in the worst case over the class."""
        basis = upper.rates[Rate(F_SMC, A_SGD)] + earlier.rates[Rate(F_SMC, A_STOCH)]
        return Factor(upper, earlier, _ratio(upper, b) * cited[0], basis)

    return (
        gap(old, b, every_t=False),
        gap(old, sharp, every_t=True),
        gap(new, sharp, every_t=True),
        Factor(b, earlier, *cited),
        cap(new),
        cap(old),
    )


def _ratio(larger: Bound, smaller: Bound) -> Expr:
    return tidy(larger.constant / smaller.constant)


def _on_construction(poster: Study, ratio: Expr) -> Expr:
    """The limit of a ratio, with N and the poster's abbreviations written out."""
    return limit(expand(resolve(poster, ratio)))
