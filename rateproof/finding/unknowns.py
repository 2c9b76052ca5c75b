"""Several unknowns: start from values that work together, and sharpen each in turn."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import islice, product

from proofs.formula.tree import ONE, ZERO, Expr, lift
from proofs.study.model import Claim
from rateproof.finding.constant import ConstantSearch
from rateproof.finding.monotonicity import formal_directions
from rateproof.finding.results import Constant, Constants
from rateproof.finding.template import Template
from rateproof.finding.workbench import Workbench

GENEROSITY = (4, 2, 1, 100)
MOST_STARTS = 60


def best_constants(bench: Workbench, claim: Claim, names: list[str]) -> None:
    """An unknown that is named earlier is made sharp first."""
    template, found = Template.of(bench, claim, names), dict.fromkeys(names, Constant())
    values: dict[str, Expr] = {}

    def keep(name: str, constant: Constant) -> None:
        """Only what holds with all the values that the unknowns now have."""
        now = values | ({name: constant.proved} if constant.proved else {})
        if not now:
            bench.keep(constants=Constants({name: constant}))
        elif (result := _rechecked(template, now, found | {name: constant}, 1)).offer:
            bench.keep(constants=result)

    if len(names) > 1:
        with bench.task(f"values for {', '.join(names)} together", 0.4):
            values = _common_start(template, names)
        if not values:
            return
        keep(names[0], Constant())
    for done, name in enumerate(names):
        with bench.task(share=0.95 / (len(names) - done)):
            others = {other: value for other, value in values.items() if other != name}
            found[name] = ConstantSearch(template, name, others, partial(keep, name)).search()
        if proved := found[name].proved or values.get(name):
            values[name] = proved
    if values:
        bench.keep(constants=_rechecked(template, values, found, 3))


def _rechecked(
    template: Template, values: dict[str, Expr], found: dict[str, Constant], rounds: int
) -> Constants:
    """Each value is reported as proved, or as refuted, with the others at these values."""
    case = template.case(values)
    offer = case.offer(rounds) if case else None
    results = {}
    for name, constant in found.items():
        nearby = constant.refuted and template.case({**values, name: constant.refuted})
        counterexample = nearby.counterexample() if nearby else None
        results[name] = replace(
            constant,
            proved=values[name] if offer else None,
            refuted=constant.refuted if counterexample else None,
            counterexample=counterexample,
            formula=constant.formula if len(found) == 1 else None,
        )
    taken = {claim.name for claim in template.study.claims}
    return Constants(results, offer and offer.named(f"{template.claim.name}_best", "", taken))


def _common_start(template: Template, names: list[str]) -> dict[str, Expr]:
    choices = [list(dict.fromkeys(_starts(template, name, names))) for name in names]
    places = sorted(product(*(range(len(values)) for values in choices)), key=sum)
    for place in islice(places, MOST_STARTS):
        values = {name: own[k] for name, own, k in zip(names, choices, place, strict=True)}
        case = template.case(values)
        if case and not case.fails() and case.offer():
            return values
    return {}


def _starts(template: Template, name: str, names: list[str]) -> Iterator[Expr]:
    """Generous numbers, and the formulas that would do if the other unknowns were 0 or 1."""
    alone = template.given({other: ONE for other in names if other != name})
    direction = max(formal_directions(alone, name), default=1)
    for size in GENEROSITY:
        if direction > 0 or size == 1 or not template.is_whole(name):
            yield lift(Fraction(size) ** direction)
    for neutral in (ZERO, ONE):
        search = ConstantSearch(template, name, {n: neutral for n in names if n != name})
        search.direction = direction
        yield from islice(search.formulas(), 2)
