"""The result of `classes`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from numerics import refutation
from proofs.certificate.verdict import Verdict
from proofs.classes.bounds import UNIT, Bound, Factor
from proofs.classes.definitions import ALGORITHM_CLASSES, Rate
from proofs.classes.inclusions import Inclusion
from proofs.classes.instance import Instance, instance
from proofs.classes.landscape import Landscape, landscape
from proofs.classes.ledger import Ledger
from proofs.classes.membership import Membership, membership_of
from proofs.classes.transfer import Basis
from proofs.decision import decide
from proofs.errors import InputError
from proofs.formula.text import chains, text
from proofs.formula.tree import Expr, Named, Sym, expand, walk
from proofs.study.conjecture import Conjecture
from proofs.study.model import Hint, Study
from rateproof.conventions import Exit
from rateproof.studies import bundled_study
from rateproof.theorems import decide_theorem

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Search = Callable[[Conjecture, Sequence[Hint]], Verdict]

SIGNS = {"lower": ">=", "upper": "<="}
MEANING = (
    "The ratio of an upper bound to a proved lower bound is the most by which the schedule trails "
    "the best deterministic steps. Its ratio to the earlier lower bound caps what any method in "
    "A_stoch gains over SGD, in the worst case over F_smc and not on each problem."
)
SETTING = (
    "The classes have the constants μ ≤ L/2, N and Y0 of the poster's construction, which is the "
    "hard problem. N is that of Assumption 6, so the recurrence inequality and B carry 2N."
)


@dataclass(frozen=True)
class Survey:
    study: Study = field(repr=False)
    membership: Membership = field(repr=False)
    landscape: Landscape = field(repr=False)
    instance: Instance | None = field(repr=False)
    omitted: str
    """Why there is no `instance`."""
    dimension: int = 1
    """The d of the figure."""
    files: tuple[Path, ...] = ()

    @property
    def bounds(self) -> tuple[Bound, ...]:
        return tuple(self.landscape.bounds.values())

    @property
    def factors(self) -> tuple[Factor, ...]:
        return self.landscape.factors

    @property
    def status(self) -> Exit:
        """The exit status of `rateproof classes`: whether the table's own claims were settled."""
        verdicts = self.landscape.verdicts
        settled = all(v.verdict == (v.claim.expect or "proved") for v in verdicts)
        return Exit.OK if settled else Exit.UNDECIDED

    @property
    def abbreviations(self) -> list[Named]:
        found = walk(*(bound.formula for bound in self.bounds))
        offset = Named("W", Sym("N") / (2 * Sym("mu") * Sym("Y0")))
        return [offset, *dict.fromkeys(node for node in found if isinstance(node, Named))]

    @property
    def notes(self) -> list[str | Inclusion]:
        """The caveats of the table, and every inclusion that is not by definition."""
        bases = [entry.basis for bound in self.bounds for entry in bound.entries]
        doubtful = (i for i in self.landscape.inclusions if i.status != "by definition")
        return [*dict.fromkeys(caveat for basis in bases for caveat in basis.caveats), *doubtful]

    def mark(self, basis: Basis) -> str:
        """The status, with the numbers of the notes that qualify it."""
        numbers = [n for n, x in enumerate(self.notes, 1) if x in (*basis.caveats, *basis.through)]
        status: str = "proved here" if basis.status == "proved" else basis.status
        status += ", conditional" * basis.is_conditional
        return f"{status} ({', '.join(map(str, numbers))})" if numbers else status

    @property
    def convention(self) -> str:
        first, others = self.factors[0], self.landscape.conventions
        return (
            f"The factor {text(first.value)} needs one N in both bounds. It is "
            f"{text(others['Assumption 6'])} if B has the N of Assumption 6, and "
            f"{text(others['printed'])} if B has the printed N."
        )

    def figure(self) -> Figure:
        """The old and new bounds, and the factors between them."""
        from rateproof.poster.ladder import ladder
        from rateproof.report.matplotlib import MathTextPage, figure

        return figure(ladder(MathTextPage(), self.landscape, self.dimension))

    def to_json(self) -> dict[str, object]:
        found = self.landscape
        return {
            "study": self.study.origin,
            **self.membership.to_json(),
            "algorithm_classes": {a.name: a.definition for a in ALGORITHM_CLASSES},
            "rate": Rate.STATEMENT,
            "setting": SETTING,
            "unit": text(UNIT),
            "inclusions": [_inclusion_json(inclusion) for inclusion in found.inclusions],
            "abbreviations": {name.name: text(name.body) for name in self.abbreviations},
            "bounds": [_bound_json(bound) for bound in self.bounds],
            "factors": [_factor_json(factor) for factor in self.factors],
            "conventions": {name: text(value) for name, value in found.conventions.items()},
            "claims": [{"name": v.name, "verdict": v.verdict} for v in found.verdicts],
            "problem": _instance_json(self.instance)
            if self.instance
            else {"omitted": self.omitted},
            "files": list(map(str, self.files)),
            "warnings": list(self.study.warnings),
        }


def survey(study: Study, decider: Search, dimension: int = 1) -> Survey:
    membership, found = membership_of(study), poster_landscape(decider)
    try:
        own, omitted = instance(study, membership, found, Ledger(decider)), ""
    except InputError as error:
        own, omitted = None, f"The bounds are not applied to this problem: {error.message}."
    return Survey(study, membership, found, own, omitted, dimension)


@lru_cache(maxsize=1)
def poster_landscape(decider: Search) -> Landscape:
    return landscape(bundled_study, ledger=Ledger(decider))


@lru_cache(maxsize=1)
def searching(seconds: float) -> Search:
    def verdict(conjecture: Conjecture, hints: Sequence[Hint]) -> Verdict:
        if conjecture.setting:
            return decide_theorem(conjecture, hints, (), seconds)
        return decide(conjecture, hints, refuter=refutation, seconds=seconds)

    return verdict


def note_text(note: str | Inclusion) -> str:
    return note if isinstance(note, str) else f"{note} is {note.status}. {note.reason}"


def product_text(value: Expr) -> str:
    return text(value).replace("(", "").replace(")", "")


def _inclusion_json(inclusion: Inclusion) -> dict[str, object]:
    names = {"smaller": inclusion.smaller.name, "larger": inclusion.larger.name}
    return {**names, "status": inclusion.status, "reason": inclusion.reason}


def _basis_json(basis: Basis) -> dict[str, object]:
    return {
        "status": basis.status,
        "conditional": basis.is_conditional,
        "through": list(map(str, basis.through)),
        "caveats": list(basis.caveats),
    }


def _bound_json(bound: Bound) -> dict[str, object]:
    return {
        "name": bound.name,
        "side": bound.side,
        "origin": bound.origin,
        "formula": text(bound.formula),
        "when": chains(bound.when),
        "asymptotic": bound.asymptotic,
        "constant": text(bound.constant),
        "entries": [
            {
                "functions": [functions.name for functions in entry.functions],
                "algorithms": [algorithms.name for algorithms in entry.algorithms],
                **_basis_json(entry.basis),
            }
            for entry in bound.entries
        ],
    }


def _factor_json(factor: Factor) -> dict[str, object]:
    return {
        "larger": factor.larger.name,
        "smaller": factor.smaller.name,
        "value": product_text(factor.value),
        "every_t": factor.when is not None,
        "when": chains(factor.when or ()),
        **_basis_json(factor.basis),
    }


def _instance_json(own: Instance) -> dict[str, object]:
    return {
        "constants": {name: text(expand(value)) for name, value in own.constants.items()},
        "when": chains(own.when),
        "upper": own.upper,
        "lower": own.lower.verdict,
        **({"fails_at": own.failure} if own.failure else {}),
    }
