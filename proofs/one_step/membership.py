"""That a point lies in a set, or where a function is finite: `outside(C, x[t]) <= 0`.

A point is taken apart into convex combinations, until each end is a projection, a proximal step, a
declared point, or an earlier term. The earlier terms are inside by induction.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace

from proofs.budget import Budget
from proofs.certificate.proof import Position
from proofs.certificate.vector_proof import Citation, Link, ListedFact
from proofs.formula.ratio import Ratio
from proofs.formula.text import text
from proofs.formula.tree import ONE, ZERO, Expr, If, Op, Rel, T, Term, TermAt, at, call, lift, shift
from proofs.one_step.demand import Demand
from proofs.one_step.premises import HERE, Premises, Unproved, settled
from proofs.one_step.samples import position
from proofs.one_step.summands import Summand
from proofs.one_step.workbench import LemmaBench
from proofs.prover import Open
from proofs.study.setting import CHOICES, DRAWS

MOST_STATES = 6


@dataclass(frozen=True)
class Hull:
    """By these facts, `outside` at a point is at most its sum over the earlier terms."""

    facts: tuple[ListedFact, ...] = ()
    earlier: tuple[Term | TermAt, ...] = ()


@dataclass(frozen=True)
class Enclosure:
    """A set or a function, at every t ≥ lowest, under some conditions on the parameters."""

    region: Expr
    lowest: int
    steady: tuple[Rel, ...]

    def outside(self, point: Expr) -> Expr:
        return call("outside", self.region, point)


class MembershipProofs:
    def __init__(self, bench: LemmaBench, premises: Premises) -> None:
        self.bench, self.premises = bench, premises
        self._inside: dict[Hashable, bool] = {}
        self._links: dict[Hashable, Link] = {}

    def place(self, region: Expr, when: Sequence[Rel]) -> Enclosure:
        return Enclosure(region, self.bench.lowest(when), self.bench.steady(when))

    def is_inside(self, place: Enclosure, point: Expr) -> bool:
        """Whether a proof can be expected. The signs are only tried on samples."""
        if (place, point) not in self._inside:
            hull = self._hull(place, point)
            if hull and hull.earlier == (point,) and isinstance(point, Term):
                found = self._steps(place, point) is not None
            else:
                moved = [self._from_t(place, term) for term in hull.earlier] if hull else []
                found = bool(hull) and all(m and self.is_inside(*m[:2]) for m in moved)
            self._inside[place, point] = found
        return self._inside[place, point]

    def prove(self, place: Enclosure, point: Expr, budget: Budget) -> Link:
        if not self.is_inside(place, point):
            index = self.bench.theorem.index
            where = f"the set or domain of {text(place.region, index)}"
            raise Unproved(Open(f"{text(point, index)} was not shown to lie in {where}"))
        if (place, point) not in self._links:
            self._links[place, point] = self._link(place, point, budget)
        return self._links[place, point]

    def _link(self, place: Enclosure, point: Expr, budget: Budget) -> Link:
        demand = Demand(Rel("<=", place.outside(point), ZERO), self._when(place))
        hull = self._hull(place, point)
        assert hull
        if hull.earlier == (point,) and isinstance(point, Term):
            if not self.bench.frame(place.lowest, 1).value(place.outside(point)).numerator:
                return self.premises.combination(demand, [], budget, depth=1)
            return self._by_induction(place, point, budget)
        terms = [Summand(ONE, fact) for fact in hull.facts]
        for term in hull.earlier:
            moved = self._from_t(place, term)
            assert moved
            terms.append(Summand(ONE, Citation(self.prove(*moved[:2], budget), 0, moved[2])))
        return self.premises.combination(demand, terms, budget)

    def _by_induction(self, place: Enclosure, point: Term, budget: Budget) -> Link:
        steps, when = self._steps(place, point), self._when(place)
        assert steps
        known = []
        for state, hull in steps.items():
            known.append(self.prove(place, at(state, place.lowest), budget))
            bound = (
                sum(map(place.outside, hull.earlier[1:]), place.outside(hull.earlier[0]))
                if hull.earlier
                else ZERO
            )
            step = Demand(Rel("<=", place.outside(shift(state, 1)), bound), when)
            terms = [Summand(ONE, fact) for fact in hull.facts]
            known.append(self.premises.combination(step, terms, budget))
        first, *others = (Rel("<=", place.outside(state), ZERO) for state in steps)
        citations = [Citation(link, 0, HERE) for link in known]
        joint = settled(self.premises.by_scalars(Demand(first, when), citations, budget, *others))
        if not others:
            return joint
        return self.premises.combination(
            Demand(first, when), [Summand(ONE, Citation(joint, 0, HERE))], budget
        )

    def _when(self, place: Enclosure) -> tuple[Rel, ...]:
        is_late = place.lowest > self.bench.start
        return (*place.steady, *[Rel("<=", lift(place.lowest), T)] * is_late)

    def _from_t(
        self, place: Enclosure, term: Term | TermAt
    ) -> tuple[Enclosure, Term, Position] | None:
        """x[t − 1] is x[t] one step earlier."""
        if isinstance(term, Term):
            return place, term, HERE
        if not (where := position(term)) or place.lowest + where.offset < self.bench.start:
            return None
        return replace(place, lowest=place.lowest + where.offset), Term(term.name), where

    def _steps(self, place: Enclosure, point: Term) -> dict[Term, Hull] | None:
        """The terms that stay inside together, each with the hull of its successor."""
        steps: dict[Term, Hull] = {}
        pending = [point]
        for state in pending:
            hull = self._hull(place, shift(state, 1))
            if not hull or len(pending) > MOST_STATES:
                return None
            if not all(isinstance(term, Term) for term in hull.earlier):
                return None
            if not self.is_inside(place, at(state, place.lowest)):
                return None
            steps[state] = hull
            pending += [
                t for t in dict.fromkeys(hull.earlier) if isinstance(t, Term) and t not in pending
            ]
        return steps

    def _hull(self, place: Enclosure, point: Expr) -> Hull | None:
        frame = self.bench.frame(place.lowest)
        if not frame.value(place.outside(point)).numerator:
            return Hull()
        if isinstance(point, Term | TermAt):
            if line := frame.line(point):
                is_formula = not (isinstance(line, Op) and line.name in (*DRAWS, *CHOICES))
                return self._hull(place, line) if is_formula else None
            return None if isinstance(point, Term) and point.fixed else Hull((), (point,))
        if isinstance(point, If):
            taken = If(point.condition, ONE, ZERO)
            choice = ListedFact("segment", (place.region, taken, point.otherwise, point.then))
            return self._joined(place, [choice], (point.then, point.otherwise))
        weights = self._weights(point)
        field = self.bench.field
        if not weights or point in weights or sum(weights.values(), field.zero) != field.one:
            return None
        samples = self.bench.samples(self._when(place))
        if not all(samples.allow(Rel("<=", ZERO, field.formula(w))) for w in weights.values()):
            return None
        (so_far, total), *others = weights.items()
        facts = []
        for end, weight in others:
            total += weight
            share = field.formula(weight / total)
            facts.append(ListedFact("segment", (place.region, share, so_far, end)))
            so_far = (1 - share) * so_far + share * end
        return self._joined(place, facts, weights)

    def _joined(
        self, place: Enclosure, facts: list[ListedFact], ends: Iterable[Expr]
    ) -> Hull | None:
        earlier: list[Term | TermAt] = []
        for end in ends:
            if not (hull := self._hull(place, end)):
                return None
            facts, earlier = [*facts, *hull.facts], [*earlier, *hull.earlier]
        return Hull(tuple(facts), tuple(earlier))

    def _weights(self, vector: Expr) -> dict[Expr, Ratio] | None:
        """The vector as a combination of those that it names, with plain coefficients."""
        field, setting = self.bench.field, self.bench.setting
        match vector:
            case Op("+", args):
                parts = [(field.one, argument) for argument in args]
            case Op("neg", (operand,)):
                parts = [(-field.one, operand)]
            case Op("*" | "/" as name, args):
                (inner,) = filter(setting.is_vector, args)
                scale = Op(name, tuple(ONE if argument is inner else argument for argument in args))
                if not setting.is_plain(scale):
                    return None
                parts = [(field.ratio(scale), inner)]
            case _:
                return {vector: field.one}
        total: dict[Expr, Ratio] = {}
        for times, part in parts:
            if (weights := self._weights(part)) is None:
                return None
            for end, weight in weights.items():
                total[end] = total.get(end, field.zero) + times * weight
        return {end: weight for end, weight in total.items() if not weight.is_zero}
