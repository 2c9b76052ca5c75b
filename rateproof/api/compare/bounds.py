"""The bounds that `compare` sets beside the methods."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, partial

from numerics.arithmetic.formula import Formula, Undefined
from numerics.simulation.process import Y
from proofs.claims.conjectures import find_claim, pose, resolve
from proofs.classes.ledger import Ledger, bound_in
from proofs.classes.transfer import Basis
from proofs.classes.upper_bounds import BOUNDS, RECURRENCE_STUDY, THEOREMS, about_sgd
from proofs.errors import InputError
from proofs.formula.text import chains, text
from proofs.formula.tree import Expr, Rel, call, symbols, terms
from proofs.study.model import Algorithm, Claim, Study
from proofs.study.step_rules import in_words, rule_of
from proofs.views import Part
from rateproof.api.check.function import check
from rateproof.api.simulate.bench import Bench
from rateproof.api.simulate.result import algorithm_text, described
from rateproof.studies import bundled_study
from rateproof.theorems import decide_theorem

SECONDS_PER_CLAIM = 15


@dataclass(frozen=True, repr=False)
class BoundCurve(Part):
    name: str
    side: str
    """`lower` or `upper`."""
    status: str
    """`proved` or `undecided`, as `check` finds."""
    formula: str
    applies_to: str
    values: Mapping[int, float]
    """At those of the times at which the bound's conditions hold."""


def lower_bounds(bench: Bench, times: Sequence[int]) -> tuple[list[BoundCurve], list[str]]:
    """The study's claims `Y[t] >= formula`, and a note on each that has to be left out."""
    study, found, reasons = bench.study, {}, {}
    for claim in study.claims:
        floors = [r.left for r in map(Rel.ascending, claim.statement) if _is_floor(r)]
        if floors and claim.expect != "refuted":
            floor = floors[0] if len(floors) == 1 else call("max", *floors)
            try:
                found[claim.name] = _lower_bound(bench, claim, floor, times)
            except InputError as error:
                reasons[claim.name] = error.message
    bounds = []
    verdicts = (
        check(study, found, timeout=SECONDS_PER_CLAIM, evidence=False).verdicts if found else ()
    )
    for verdict in verdicts:
        if verdict.verdict == "refuted":
            reasons[verdict.name] = "`rateproof check` refutes it"
        else:
            bounds.append(replace(found[verdict.name], status=verdict.verdict))
    return bounds, [f"The bound {name} is left out: {why}." for name, why in reasons.items()]


def _is_floor(relation: Rel) -> bool:
    return relation.op != "==" and relation.right == Y and not terms(relation.left)


def _lower_bound(bench: Bench, claim: Claim, floor: Expr, times: Sequence[int]) -> BoundCurve:
    study = bench.study
    when = pose(study, claim).when
    if (study.always or claim.always) and rule_of(study, claim) != "any":
        raise InputError("its `always` may rule out these parameters")
    if terms(*when):
        raise InputError("its `when` is about the run itself")
    if missing := [n for n in symbols(resolve(study, floor), *when) if n not in bench.space.values]:
        raise InputError(f"it needs a value for {', '.join(missing)}")
    whole = all(bench.space.values.get(name, 1).denominator == 1 for name in claim.integers)
    values = _curve(bench.space.values, resolve(study, floor), when, times) if whole else {}
    if not values:
        raise InputError("its `when` does not hold here")
    formula = text(floor, study.index)
    return BoundCurve(claim.name, "lower", "undecided", formula, _subject(study, claim), values)


def _subject(study: Study, claim: Claim) -> str:
    own = study.algorithm or Algorithm()
    algorithm = replace(own, step=claim.step or own.step)
    step, settings = described(study, algorithm)
    steps = "deterministic steps" if algorithm.step == "any" else f"step {in_words(step)}"
    if always := chains((*study.always, *claim.always), study.index):
        steps += f" that keep to {', '.join(always)}"
    return f"{'SGD' if own.method == 'sgd' else own.method} with {algorithm_text(steps, settings)}"


def hogwild_bounds(bench: Bench, times: Sequence[int]) -> list[BoundCurve]:
    """What the bundled study of that schedule claims, at this problem's constants."""
    solution = bench.solution
    if solution.noise == 0:
        raise InputError("it needs N > 0")
    constants = (
        *map(bench.space.number, bench.blueprint.curvatures()),
        solution.noise,
        solution.initial_error,
    )
    values = dict(zip(("mu", "L", "N", "Y0"), map(Fraction, constants), strict=True))
    bounds = []
    for claim, status in _upper_claims():
        if curve := _curve(values, bound_in(claim), claim.when, times):
            subject = "SGD with step 2/(mu*t + 4*L)"
            formula = text(bound_in(claim))
            bounds.append(BoundCurve(claim.name, "upper", status, formula, subject, curve))
    return bounds


@cache
def _upper_claims() -> list[tuple[Claim, str]]:
    """Each is `proved` if it is so from the assumptions of both classes, one of which applies."""
    recurrence = bundled_study(RECURRENCE_STUDY)
    theorems = [bundled_study(name) for name in THEOREMS.values()]
    ledger = Ledger(partial(decide_theorem, offered=(), seconds=SECONDS_PER_CLAIM))

    def status(name: str) -> str:
        bases = (ledger.basis(study, about_sgd(recurrence, name, study)) for study in theorems)
        return sum(bases, Basis("proved")).status

    return [(find_claim(recurrence, name), status(name)) for name in BOUNDS]


def _curve(
    values: Mapping[str, Fraction], formula: Expr, when: Sequence[Rel], times: Sequence[int]
) -> dict[int, float]:
    value, conditions, found = Formula(formula), [Formula(relation) for relation in when], {}
    for t in times:
        with suppress(Undefined):
            if all(condition.decide(values, t) for condition in conditions):
                found[t] = float(value.enclose(values, t))
    return found
