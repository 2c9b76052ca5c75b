"""The best constants: for each the best value that is proved, and a nearby one that is refuted."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import islice, product

from proofs.claims.conjectures import pose
from proofs.discovery.answer import BestConstant, Constants
from proofs.discovery.asymptotics.tightness import OBSTACLES
from proofs.discovery.dial import SMALLEST, Dial, simplest_between, surd_between
from proofs.discovery.template import RUNGS, NotMonotone, Template, direction_of, formal_directions
from proofs.discovery.tight_values import tight_values
from proofs.discovery.weights import balancing_weights
from proofs.discovery.workbench import Workbench
from proofs.formula.constants import neat
from proofs.formula.tree import (
    ONE,
    ZERO,
    Comparison,
    Expr,
    Num,
    Rel,
    Sym,
    lift,
    sequence_names,
    symbols,
)
from proofs.prover import holds
from proofs.study.conjecture import Conjecture
from proofs.study.model import Claim
from proofs.study.steps import moving_terms

COARSE, FINE = Fraction(1, 100), Fraction(1, 10**7)
NEARBY = tuple(Fraction(1, n) for n in (1000, 100, 10, 2))
MOST_FORMULAS, BISECTIONS = 5, 6
GENEROSITY = (4, 2, 1, 100)
MOST_STARTS, MOST_WEIGHTS = 60, 24


class ConstantSearch:
    def __init__(
        self,
        template: Template,
        name: str,
        others: Mapping[str, Expr],
        keep: Callable[[BestConstant], None] = lambda _: None,
    ) -> None:
        """`others` holds the values of the other unknowns. `keep` hears of each advance."""
        self.template, self.name, self.bench = template.given(others), name, template.bench
        self.dial = Dial(lambda value: self.template.case({name: value}), template.is_whole(name))
        self.direction = 0
        self._found, self._keep = BestConstant(), keep
        self._closeness = Fraction(1)

    @property
    def found(self) -> BestConstant:
        return self._found

    @found.setter
    def found(self, constant: BestConstant) -> None:
        self._found = constant
        self._keep(constant)

    def search(self) -> BestConstant:
        name, formula = self.name, None
        with self.bench.task():
            try:
                self.direction = direction_of(self.template, name, self.dial)
            except NotMonotone as turning:
                self._any_value(f"The claim is not monotone in {name}: {turning}.")
                return self.found
            with self.bench.task(f"formulas for {name}", 0.45):
                formula = self._formula()
            if formula:
                self.found = BestConstant(formula)
                self._refute_nearby(formula)
            if not (formula and is_number(formula) and self.found.refuted and self._is_exact()):
                with self.bench.task(f"numbers for {name}", 0.5 if formula else 1):
                    self._number(formula)
        return self.found

    def _any_value(self, note: str) -> None:
        self.found = BestConstant(note=f"{note} So no value is best.", monotone=False)
        with self.bench.task(f"values of {self.name} that work"):
            if values := _first_proved(self.template, self._working_values()):
                self.found = replace(self.found, proved=values[self.name])

    def _working_values(self) -> Iterator[dict[str, Expr]]:
        """A plain positive number if one will do."""
        rungs = self.template.rungs(self.name, RUNGS)
        rungs.sort(key=lambda rung: (rung <= 0, abs(rung.numerator) + rung.denominator))
        numbers = ({self.name: lift(r)} for r in rungs if self.dial.state(r) == "passes")
        yield from islice(numbers, 1)
        yield from _weights(self.template, [self.name])
        yield from numbers
        for self.direction in (1, -1):
            yield from ({self.name: formula} for formula in self.formulas())

    def formulas(self) -> Iterator[Expr]:
        """Where the claim is tight, and then multiples of that."""
        conjecture, tight = self.template.conjecture, list[Expr]()
        if conjecture is None or self.dial.whole or not self.direction:
            return
        region = self.bench.region(conjecture)
        stated = pose(self.template.study, self.template.claim)
        with suppress(*OBSTACLES):
            tight = tight_values(stated, Sym(self.name), self.direction, region)
        yield from tight
        yield from (values[self.name] for values in _weights(self.template, [self.name]))
        for slack in (2, 4):
            for formula in tight[::-1][:3]:
                if not is_number(formula) and region.nonnegative(formula):
                    yield neat(lift(Fraction(slack) ** self.direction) * formula)

    def _formula(self) -> Expr | None:
        attempts = 0
        for formula in self.formulas():
            case = self.dial.case(formula)
            if case and not case.fails():
                if case.offer():
                    return formula
                if (attempts := attempts + 1) == MOST_FORMULAS:
                    break
        return None

    def _is_exact(self) -> bool:
        """A value at which the claim is tight, with a counterexample close by."""
        return self._closeness <= NEARBY[1]

    def _refute_nearby(self, value: Expr) -> None:
        self._closeness = Fraction(1)
        for share in (Fraction(1),) if self.dial.whole else NEARBY:
            for nearby in self._stricter(value, share):
                case = self.dial.case(nearby)
                if found := case and case.counterexample():
                    self.found = replace(self.found, refuted=nearby, counterexample=found)
                    self._closeness = share
                    return

    def _stricter(self, value: Expr, share: Fraction) -> list[Expr]:
        if isinstance(value, Num):
            size = 1 if self.dial.whole else abs(value.value) or 1
            return [lift(value.value - self.direction * share * size)]
        # Which multiple is the stricter one depends on the formula's sign.
        return [neat(lift(1 - sign * share) * value) for sign in (self.direction, -self.direction)]

    def _number(self, formula: Expr | None) -> None:
        bad, good = self._bracket()
        if good is None:
            if not formula and bad is not None:
                self._refuted_at(bad, "Every number that was tried is refuted.")
        elif bad is None:
            self._never_refuted(good)
        else:
            bad, good = self.dial.narrowed(bad, good, COARSE)
            if not formula:
                self._refuted_at(bad)
            values = list(self.dial.weaker(bad, good))
            attempts = [(value, 1) for value in values] + [(values[0], 2), (values[0], 3)]
            for value, rounds in attempts[:1] if formula else attempts:
                if self.dial.offer(value, rounds):
                    self._accept(value, bad, formula)
                    return

    def _bracket(self) -> tuple[Fraction | None, Fraction | None]:
        rungs = self.template.rungs(self.name, RUNGS)
        if self.direction < 0:
            return self.dial.first_passing(rungs[::-1])
        bad, good = self.dial.first_passing(rung for rung in rungs if rung > 0)
        for rung in (rung for rung in rungs[::-1] if rung <= 0 and bad is None and good):
            bad, good = (bad, rung) if self.dial.state(rung) == "passes" else (rung, good)
        return bad, good

    def _accept(self, value: Fraction, bad: Fraction, formula: Expr | None) -> None:
        if formula and (value == 0 or (is_number(formula) and self._beats(formula, value))):
            return  # zero says nothing, where a formula does
        varying = formula if formula and not is_number(formula) else None
        self.found = BestConstant(lift(value), formula=varying)
        self._refuted_at(bad)
        self._refute_nearby(lift(value))
        if self.dial.whole or self.dial.state(bad) == "void":
            return
        hair = value - self.direction * FINE * max(abs(value), SMALLEST)
        if self.dial.state(hair) == "passes":
            self._improve(bad, hair)

    def _beats(self, number: Expr, value: Fraction) -> bool:
        op: Comparison = "<=" if self.direction > 0 else ">="
        return holds(Conjecture(self.name, (Rel(op, number, lift(value)),)))

    def _improve(self, bad: Fraction, proved: Fraction) -> None:
        """The threshold lies short of the proved value: it may be a less simple number."""
        bad, good = self.dial.narrowed(bad, proved, FINE)
        fraction = simplest_between(bad + (good - bad) / 1000, good)
        surd = surd_between(bad, good)
        exact = [surd, lift(fraction)] if fraction.denominator > 1000 else [lift(fraction), surd]
        if any(self._adopt(value) for value in exact if value):
            return
        # Otherwise close in on where the prover stops.
        for _ in range(BISECTIONS):
            middle = simplest_between((2 * good + proved) / 3, (good + 2 * proved) / 3)
            if abs(proved - good) <= COARSE * abs(proved):
                break
            good, proved = (good, middle) if self._adopt(lift(middle)) else (middle, proved)

    def _adopt(self, value: Expr) -> bool:
        case = self.dial.case(value)
        if not case or case.fails() or not case.offer():
            return False
        self.found = replace(self.found, proved=value)
        self._refute_nearby(value)
        return True

    def _refuted_at(self, value: Fraction, note: str = "") -> None:
        case = self.dial.case(lift(value))
        if found := case and case.counterexample():
            self.found = replace(self.found, refuted=lift(value), counterexample=found, note=note)

    def _never_refuted(self, strictest: Fraction) -> None:
        """Perhaps the unknown is in a condition that `assume` implies from some value on."""
        value: Expr | None = lift(strictest)
        note = f"No value of {self.name} was refuted."
        if idle := self.template.conditions_as_claim(self.name):
            value = ConstantSearch(idle, self.name, {}).search().proved or value
            note += " Beyond this one, its condition already follows from `assume`."
        case = self.dial.case(value) if value else None
        self.found = BestConstant(value if case and case.offer(2) else None, note=note)


def is_number(expr: Expr) -> bool:
    return not symbols(expr) and not sequence_names(expr)


def best_constants(bench: Workbench, claim: Claim, names: list[str]) -> None:
    """Start from values that work together, and sharpen each in turn, in the order of `names`."""
    template, found = Template.of(bench, claim, names), dict.fromkeys(names, BestConstant())
    values: dict[str, Expr] = {}

    def keep(name: str, constant: BestConstant) -> None:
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
        keep(names[0], BestConstant())
    for done, name in enumerate(names):
        with bench.task(share=0.95 / (len(names) - done)):
            others = {other: value for other, value in values.items() if other != name}
            found[name] = ConstantSearch(template, name, others, partial(keep, name)).search()
        if proved := found[name].proved or values.get(name):
            values[name] = proved
    if values:
        bench.keep(constants=_rechecked(template, values, found, 3))


def _rechecked(
    template: Template, values: dict[str, Expr], found: dict[str, BestConstant], rounds: int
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
    def candidates() -> Iterator[dict[str, Expr]]:
        yield from _weights(template, names)
        choices = [list(dict.fromkeys(_starts(template, name, names))) for name in names]
        places = sorted(product(*(range(len(values)) for values in choices)), key=sum)
        for place in islice(places, MOST_STARTS):
            yield {name: own[k] for name, own, k in zip(names, choices, place, strict=True)}

    return _first_proved(template, candidates())


def _first_proved(template: Template, candidates: Iterable[dict[str, Expr]]) -> dict[str, Expr]:
    doubtful = []
    for values in candidates:
        case = template.case(values)
        if case and not case.fails():
            if case.offer():
                return values
            doubtful.append((values, case))
    return next((values for values, case in doubtful[:MOST_FORMULAS] if case.offer(2)), {})


def _weights(template: Template, names: list[str]) -> Iterator[dict[str, Expr]]:
    """For a claim that combines several terms, with an unknown among their weights."""
    conjecture = template.conjecture
    if conjecture and len(moving_terms(*conjecture.statement)) > 1:
        found = balancing_weights(conjecture, names, template.bench.region(conjecture))
        yield from islice(found, MOST_WEIGHTS)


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
