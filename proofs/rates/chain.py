"""From a potential that descends to the claim: its two ends, and the induction between them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice, product
from typing import TypeVar

from proofs.budget import OutOfWork
from proofs.certificate.proof import Position
from proofs.certificate.vector_proof import ByFirstIndices, Citation, Link, WeightedFact
from proofs.formula.constants import plus, times
from proofs.formula.ratio import Ratio
from proofs.formula.tree import (
    ONE,
    ZERO,
    Expr,
    Op,
    Over,
    Rel,
    at,
    children,
    depends_on_index,
    expand,
    shift,
    walk,
)
from proofs.one_step.quantities import QuantityNames
from proofs.one_step.scalar_links import hypotheses
from proofs.prover import Open
from proofs.rates.argument import (
    HERE,
    Conditions,
    Stage,
    VectorGoal,
    citations,
    joined,
    statement_of,
)
from proofs.rates.descent import Descent, Share
from proofs.rates.forms import QuantitySum, is_call
from proofs.rates.invariants import Unrolling
from proofs.rates.loose import respellings
from proofs.rates.roots import rooted
from proofs.rates.target import BoundedError, constant_measures
from proofs.study.model import Hint

Item = TypeVar("Item")
MOST_BEGINNINGS = 2


@dataclass(frozen=True)
class Beginning:
    """The potential at an early index is at most `bound`."""

    index: int
    bound: QuantitySum
    premises: tuple[Citation, ...] = ()


class RateChain:
    """The error is either held in the potential, or spent by each step."""

    def __init__(
        self, target: BoundedError, descent: Descent, step: Citation, known: Sequence[Link]
    ) -> None:
        """`step` gives the descent. The `known` links may bound its other terms."""
        assert isinstance(step.source, Link)
        self.target, self.descent, self.step, self.known = target, descent, step, known
        self.argument, self.forms, self.ring = target.argument, target.forms, target.forms.ring
        self.steady, self.potential = target.goal.steady, descent.formula
        self.given = step.source.statement[step.number]
        self.first = self.argument.lowest(step.source.when)
        self.when = self.argument.since(self.first, self.steady)
        self.excess = self.forms.of(target.excess)

    def links(self) -> Iterator[Link | None]:
        """One result for each attempt, the likeliest first."""
        routes = [self._by_holding(), self._by_spending()]
        is_held = self.descent.potential.ratios(self.excess)
        is_spent = self.target.is_summed or (not is_held and any(self._shares_in_step()))
        for route in routes[:: -1 if is_spent else 1]:
            for attempt in route:
                yield attempt
                if self.argument.is_broken(self.step):
                    return
        if not self.target.is_summed:
            yield self._by_invariant()

    def _by_holding(self) -> Iterator[Link | None]:
        if not (step := self._restated()):
            return
        for share in self._positive(self._held_shares()):
            lower = Rel("<=", self._written(share), self.potential)
            if lower.left == lower.right:
                known = []
            elif held := self.argument.promise(lower, self.when):
                known = [held]
            else:
                continue
            for beginning in self._beginnings(self._held_levels(share)):
                if (unrolling := self._unrolling(beginning)).falls_short(share):
                    self.argument.miss([self.given], [self.target.goal.relation], Stage.WEAK)
                    yield None
                    continue
                premises = [step, *beginning.premises, *known, *self._growth(share, beginning)]
                yield from self._conclusions(premises, share, unrolling.held(share))
        self.argument.note(
            Stage.ENDS,
            f"The open step is to bound the claim's {self.argument.shown(self.target.excess)} by "
            f"the potential {self.argument.shown(self.potential)}.",
        )

    def _by_spending(self) -> Iterator[Link | None]:
        floor = self.argument.promise(Rel("<=", ZERO, self.potential), self.when)
        for share in self._positive(self._spent_shares()) if floor else ():
            if not (step := self._restated(share)):
                continue
            known = [] if self.target.is_summed else self._falling(share)
            for ceiling in self._ceilings(share):
                capped = Unrolling(self.target, self.descent, self.first, QuantitySum({}), True)
                yield from self._conclusions([step, ceiling, *known], share, capped.spent(share))
            for beginning in self._beginnings(self._spent_levels(share)):
                is_least = self.target.is_summed or known
                hints = self._unrolling(beginning).spent(share) if is_least else []
                yield from self._conclusions([step, *beginning.premises, *known], share, hints)

    def _falling(self, share: Share) -> list[Citation]:
        """That the error never rises, from the first index at which it is spent."""
        falls = Rel("<=", shift(self.target.excess, 1), self.target.excess)
        found = self._promised(falls, self.argument.since(self.first + share.delay, self.steady))
        return [replace(citation, at=Position(share.delay)) for citation in found]

    def _unrolling(self, beginning: Beginning) -> Unrolling:
        return Unrolling(self.target, self.descent, beginning.index, beginning.bound)

    def _ceilings(self, share: Share) -> list[Citation]:
        """Under steps that shrink, the sum needs a bound on the potential at every t."""
        if self.ring.is_steady(share.weight) or self.descent.factor != self.forms.one:
            return []
        stated = [relation for link in self.known for relation in link.statement]
        stated += [relation for _, relation in hypotheses(self.argument.theorem)]
        properties = (p for d in self.argument.setting.declarations for p in d.properties)
        levels = [expand(p.args[0]) ** 2 for p in properties if p.name == "diameter"]
        for relation in stated:
            is_bound = depends_on_index(relation.left) and not depends_on_index(relation.right)
            if is_bound and not self.argument.setting.is_plain(relation):
                levels.append(
                    relation.right**2 if is_call(relation.left, "norm") else relation.right
                )
        known = citations(self.known)
        for weight, level in product(self.descent.potential.parts.values(), levels):
            ceiling = Rel("<=", self.potential, times(self.forms.written(weight), level))
            if self.argument.seems_local(ceiling, self.when, known):
                prove = partial(self.argument.local, ceiling, self.when, known)
                return citations([self.argument.pledge(ceiling, self.when, prove)])
        return []

    def _by_invariant(self) -> Link | None:
        """The potential's bound, and then a local lemma that uses it."""
        opening = self.forms.at_index(self.descent.potential, self.first)
        own = self.target.in_own_constants(opening)
        opening = opening if own is None else own
        if (
            not (step := self._restated())
            or (bound := self._unrolling(Beginning(self.first, opening)).closed_bound()) is None
        ):
            return None
        invariant = Rel("<=", self.potential, self.forms.formula(bound))
        first = Rel("<=", at(self.potential, self.first), self.forms.formula(opening))

        def prove() -> Link | None:
            known = [step, Citation(self.argument.pledge(first, self.steady), 0, HERE)]
            known += [sign for quantity in bound.quantities for sign in self._sign(quantity)]
            names = self.argument.names([self.potential])
            return self.argument.scalars(
                [invariant], self.when, known, quantities=names, start=self.first
            )

        known = [Citation(self.argument.pledge(invariant, self.when, prove), 0, HERE)]
        goal = self.target.goal
        if self.target.lowest < self.first or not depends_on_index(goal.relation):
            return None
        is_plausible = self.argument.seems_local(goal.relation, goal.when, known)
        return self.argument.local(goal.relation, goal.when, known) if is_plausible else None

    def _written(self, share: Share) -> Expr:
        excess = shift(self.target.excess, share.delay)
        return times(self.forms.written(share.weight), excess**2 if share.power > 1 else excess)

    def _positive(self, shares: Iterator[Share]) -> Iterator[Share]:
        for share in _distinct(shares):
            weight, seems = self.forms.written(share.weight), self.argument.seems_local
            # Sums that differ by their last term may cancel unseen.
            has_sums = any(isinstance(part, Over) for part in walk(weight))
            is_zero = has_sums and seems(Rel("<=", weight, ZERO), self.when)
            if not is_zero and seems(Rel("<=", ZERO, weight), self.when):
                yield share

    def _held_shares(self) -> Iterator[Share]:
        potential, ring = self.descent.potential, self.ring
        yield from map(Share, potential.ratios(self.excess))
        # The multiple that would make the first bound just enough.
        opening = self._natural_beginning
        level = self.target.level(None if self.descent.factor == self.forms.one else self._claimed)
        if opening and level:
            if self.descent.factor != self.forms.one:
                opening = opening * self.descent.factor ** (self._claimed - self.first)
            yield from (Share(c) for c in opening.ratios(level) if self._is_fit(c))
        for delay in (1, 0):
            yield from (Share(c, delay) for c in potential.parts.values() if not ring.is_steady(c))
        yield from (Share(c, 1) for c in potential.ratios(self.excess))
        yield from self._converted(potential)

    def _converted(self, form: QuantitySum) -> Iterator[Share]:
        """For an error of another kind than any that the form has."""
        weights = () if form.ratios(self.excess) else form.parts.values()
        return (Share(c * factor) for c in weights for factor in self.target.conversions)

    def _is_fit(self, weight: Ratio) -> bool:
        """A multiple that moves is for a potential whose weights do."""
        weights = self.descent.potential.parts.values()
        return self.ring.is_steady(weight) or not all(map(self.ring.is_steady, weights))

    def _shares_in_step(self) -> Iterator[Share]:
        spent = -self.descent.rest.moving
        for power, delay in product((1, 2), (0, 1)):
            excess = self.forms.of(self._written(Share(self.forms.one, delay, power)))
            yield from (Share(c, delay, power) for c in spent.ratios(excess))

    def _spent_shares(self) -> Iterator[Share]:
        yield from self._shares_in_step()
        spent = -self.descent.rest.moving
        opening, level = self._natural_beginning, self.target.level(self._claimed)
        weights = opening.ratios(level) if spent and opening and level else []
        yield from (Share(c, d) for c in (*weights, *spent.parts.values()) for d in (0, 1))
        yield from self._converted(spent)

    @property
    def _claimed(self) -> int:
        return max(self.target.lowest, self.first)

    def _restated(self, share: Share | None = None) -> Citation | None:
        """The step with the potential as one formula, and only the terms that the claim needs."""
        forms, descent = self.forms, self.descent
        left = shift(self.potential, 1)
        right = times(self.forms.written(descent.factor), self.potential)
        if share:
            left += self._written(share)
        for gain in self.target.gains:
            for delayed in (gain, shift(gain, 1)):
                for weight in descent.rest.ratios(forms.of(delayed).moving)[:1]:
                    right += times(self.forms.written(weight), delayed)
        relation = Rel("<=", left, plus(right, forms.formula(descent.rest.fixed)))
        if relation == self.given or self._is_in_own_terms(relation):
            return self.step
        if forms.gap(relation) == forms.gap(self.given) * descent.scale:
            terms = [WeightedFact(self.forms.written(descent.scale), self.step)]
            prove = partial(self.argument.combined, relation, self.when, terms)
            return Citation(self.argument.pledge(relation, self.when, prove), 0, HERE)
        known = [self.step, *citations(self.known)]
        if not self.argument.seems_local(relation, self.when, known):
            return None
        prove = partial(self.argument.local, relation, self.when, known)
        return Citation(self.argument.pledge(relation, self.when, prove), 0, HERE)

    def _is_in_own_terms(self, restated: Rel) -> bool:
        """Whether the scalar prover can read the step as it was given."""
        assert self.target.error is not None
        if self.forms.gap(restated) != self.forms.gap(self.given) * self.descent.scale:
            return False
        named = self.argument.names([self.potential, *self._errors, *self.target.gains])
        others = (QuantityNames([r], (), named).formulas.values() for r in (self.given, restated))
        return set(next(others)) <= set(next(others))

    @property
    def _errors(self) -> list[Expr]:
        return [self.target.excess] if self.target.error == self.target.excess else []

    @cached_property
    def _natural_beginning(self) -> QuantitySum | None:
        """The potential's first value. If the steps begin late, what they would have given."""
        forms, descent = self.forms, self.descent
        for origin in dict.fromkeys((self.first, self.argument.start)):
            with suppress(OutOfWork):
                value = forms.at_index(descent.potential, origin)
                for index in range(origin, self.first):
                    value = value * self.ring.at_index(descent.factor, index)
                    value += forms.at_index(descent.rest.fixed, index)
                if (own := self.target.in_own_constants(value)) is not None:
                    return own
        return None

    def _held_levels(self, share: Share) -> Iterator[tuple[int, QuantitySum]]:
        """The bounds that make the claim tight at its first index."""
        for index in dict.fromkeys((self.first, max(self._claimed - share.delay, self.first))):
            if (level := self.target.level(index + share.delay)) is not None:
                with suppress(OutOfWork):
                    weight = self.forms.at_index(self.forms.plain(share.weight), index)
                    if weight and index + share.delay >= self.target.lowest:
                        yield index, level * weight.parts[ONE]

    def _spent_levels(self, share: Share) -> Iterator[tuple[int, QuantitySum]]:
        if share.power == 1 and (level := self.target.level(self._claimed)) is not None:
            with suppress(OutOfWork):
                weight, factor = (
                    self.ring.at_index(c, self.first) for c in (share.weight, self.descent.factor)
                )
                noise = self.forms.at_index(self.descent.rest.fixed, self.first)
                yield self.first, (level * weight - noise) * factor**-1

    def _beginnings(self, levels: Iterator[tuple[int, QuantitySum]]) -> Iterator[Beginning]:
        """Plausible bounds on the potential at an early index, by the claim's constants."""

        def candidates() -> Iterator[tuple[int, QuantitySum]]:
            if self._natural_beginning is not None:
                yield self.first, self._natural_beginning
            yield from levels

        def plausible() -> Iterator[Beginning]:
            with suppress(OutOfWork):
                if self.ring.at_index(self.descent.factor, self.first).is_zero:
                    yield Beginning(self.first, QuantitySum({}))
            for index, bound in _distinct(candidates()):
                relation = Rel("<=", at(self.potential, index), self.forms.formula(bound))
                if relation.left == relation.right:
                    yield Beginning(index, bound)
                elif found := self._promised(relation, self.steady) or self._stepped(
                    relation, index
                ):
                    yield Beginning(index, bound, tuple(found))
            self.argument.note(
                Stage.ENDS,
                "The open step is to bound the first value of the potential "
                f"{self.argument.shown(self.potential)} by the constants of the claim.",
            )

        return islice(plausible(), MOST_BEGINNINGS)

    def _stepped(self, relation: Rel, index: int) -> list[Citation]:
        """A first bound that needs the draws of that step, which the next potential names."""
        argument, later = self.argument, Position(index + 1, fixed=True)
        known = [replace(sign, at=later) for sign in self._sign(self.potential)]
        if not (known and argument.seems_local(relation, self.steady, known)):
            return []
        prove = partial(argument.local, relation, self.steady, known)
        return citations([argument.pledge(relation, self.steady, prove)])

    def _growth(self, share: Share, beginning: Beginning) -> list[Citation]:
        """A weight such as lam[t]^2 is at least the formula in t that the claim calls for."""
        if self.ring.is_explicit(share.weight):
            return []
        level = self.target.level()
        when = self.argument.since(max(self._claimed - share.delay, self.first), self.steady)
        for least in beginning.bound.ratios(level)[:1] if level else ():
            needed = self.forms.written(self.ring.shifted(least, share.delay))
            relation = Rel("<=", needed, self.forms.written(share.weight))
            return citations(
                filter(None, [self.argument.scalars([relation], when, least_rounds=1)])
            )
        return []

    def _promised(self, relation: Rel, when: Conditions) -> list[Citation]:
        for link in self.known:
            if relation in link.statement and set(link.when) <= set(when):
                return [Citation(link, link.statement.index(relation), HERE)]
        return list(filter(None, [self.argument.promise(relation, when)]))

    def _sign(self, quantity: Expr) -> list[Citation]:
        when = self.when if depends_on_index(quantity) else self.steady
        return self._promised(Rel("<=", ZERO, quantity), when)

    def _opaque_factor(self, step: Citation) -> tuple[dict[str, Expr], list[Citation]]:
        """A name for a factor whose power the claim has, and its size, which is all that counts."""
        factor = self.forms.written(self.descent.factor)
        powers = (part for part in walk(self.target.goal.relation) if is_call(part, "^"))
        is_base = any(children(power)[0] == factor for power in powers)
        is_needed = bool(self.descent.rest.fixed) and not self.target.is_summed
        if not (is_base and isinstance(factor, Op) and factor in walk(statement_of(step))):
            return {}, []
        if is_needed or depends_on_index(factor) or self.argument.round > 1:
            return {}, []
        sign = citations([self.argument.pledge(Rel("<=", ZERO, factor), self.steady)])
        size = self._promised(Rel("<=", ONE, factor), self.steady) or sign
        return self.argument.names([factor], "c"), size

    def _conclusions(
        self, premises: list[Citation], share: Share, invariants: list[list[Hint]]
    ) -> Iterator[Link | None]:
        """Each round tries one more of the invariants, and at last none."""
        for hints in islice(_distinct(iter([*invariants, []])), self.argument.round + 1):
            goal = self.target.goal
            if share.power == 1:
                yield self._concluded(goal, premises, share, hints)
                continue
            squares = Rel(goal.relation.op, goal.relation.left**2, goal.relation.right**2)
            square = self._concluded(VectorGoal(squares, goal.when), premises, share, hints)
            yield square and rooted(self.argument, goal, square)

    def _concluded(
        self, goal: VectorGoal, premises: list[Citation], share: Share, hints: Sequence[Hint]
    ) -> Link | None:
        argument, target = self.argument, self.target
        assert target.error is not None
        is_least = target.aggregate and target.aggregate.name == "min_over" and share.power == 1
        # Each premise slows the scalar prover, and a minimum seldom needs its sign.
        is_signed = any(r.op == "<=" and r.left == ZERO for h in hints for r in h.statement)
        errors = [] if is_least and not is_signed and argument.round < 2 else [target.excess]
        signed = [self.potential, *errors, *target.gains, *target.constants]
        signs = [sign for quantity in dict.fromkeys(signed) for sign in self._sign(quantity)]
        plain = [link for link in self.known if argument.setting.is_plain(*link.statement)]
        respelt = respellings(target, constant_measures(goal.relation))
        known = [*premises, *signs, *citations(plain), *respelt]
        errors, (factors, sizes) = self._errors, self._opaque_factor(premises[0])
        known += sizes
        domains: tuple[Citation, ...] = ()
        found = argument.lemmas.domain(target.error, self.when, argument.budget)
        if isinstance(found, Open):
            # It may be infinite at the first index, which the claim then leaves out.
            errors = [shift(error, share.delay) for error in errors]
        elif share.delay:
            domains = found

        def since(when: Conditions) -> Link | None:
            return argument.scalars(
                [goal.relation],
                when,
                known,
                hints=hints,
                quantities=argument.names([self.potential, *errors, *target.gains]) | factors,
                start=self.first,
                domains=domains,
            )

        if not depends_on_index(goal.relation, *goal.when):
            link = since(argument.since(self.first, goal.when))
            place = Position(self.first, fixed=True) if self.first > argument.start else HERE
            return link and joined([Citation(link, 0, place)], goal.when)
        begun = self.first if target.is_summed else self.first + share.delay
        if target.lowest >= begun:
            return since(goal.when)
        if not (rest := since(argument.since(begun, goal.when))):
            return None
        firsts = []
        for index in range(target.lowest, begun):
            when = tuple(at(relation, index) for relation in goal.when)
            if not (link := argument.local(at(goal.relation, index), when)):
                return None
            firsts.append(link)
        return Link(goal.when, (goal.relation,), ByFirstIndices(tuple(firsts), rest))


def _distinct(items: Iterator[Item]) -> Iterator[Item]:
    seen: list[Item] = []
    for item in items:
        if item not in seen:
            seen.append(item)
            yield item
