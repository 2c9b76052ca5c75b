"""What a descent gives at t once its steps are added up: the hints for the scalar induction."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial

from proofs.formula.constants import plus, times
from proofs.formula.ratio import Ratio
from proofs.formula.tree import (
    ONE,
    ZERO,
    BoundVariable,
    Expr,
    Over,
    Rel,
    Sym,
    T,
    at,
    depends_on_index,
    lift,
    offset_by,
    shift,
    split_offset,
    substitute,
    walk,
    whole_number,
)
from proofs.rates.argument import Conditions
from proofs.rates.descent import Descent, Share
from proofs.rates.forms import QuantitySum, factored
from proofs.rates.target import BoundedError
from proofs.study.model import Hint

STEP = BoundVariable("k")


@dataclass(frozen=True)
class Unrolling:
    """The steps from `first` on, where the potential is at most `opening`."""

    target: BoundedError
    descent: Descent
    first: int
    opening: QuantitySum
    is_capped: bool = False
    """Whether the potential is bounded at every t, and pays with that and not with its opening."""

    def closed_bound(self) -> QuantitySum | None:
        """A bound on the potential at t, if there is one in closed form."""
        forms, factor, noise = self.target.forms, self.descent.factor, self.descent.rest.fixed
        ring = forms.ring
        if factor == forms.one:
            totals = {q: self._closed_total(c) for q, c in noise.parts.items()}
            closed = {q: ring.shifted(c, -1) for q, c in totals.items() if c}
            return self.opening + QuantitySum(closed) if len(closed) == len(totals) else None
        if not all(map(ring.is_steady, [factor, *noise.parts.values()])):
            return None
        power = ring.of(forms.written(factor) ** (T - self.first))
        return self.opening * power + noise * (forms.one - factor) ** -1

    def falls_short(self, share: Share) -> bool:
        """Whether all that the steps give is, at sample parameters, more than the claim allows."""
        target, forms, factor = self.target, self.target.forms, self.descent.factor
        if (bound := self.closed_bound()) is None or not (level := target.level()):
            return False
        if factor != forms.one:
            power = forms.ring.of(forms.written(factor) ** (T - self.first))
            bound -= self.descent.rest.fixed * (power / (forms.one - factor))
        bound = forms.shifted(bound, -share.delay)
        level = level * forms.ring.shifted(share.weight, -share.delay)
        # Several quantities may bound one another.
        if len({*bound.quantities, *level.quantities}) > 1:
            return False
        when = (*target.goal.when, Rel("<=", lift(self.first + share.delay), target.index))
        written, zero = forms.ring.quotient, forms.ring.of(0)
        needs = (
            at(Rel("<=", written(c), written(level.parts.get(quantity, zero))), target.index)
            for quantity, c in bound.parts.items()
        )
        return any(target.argument.lemmas.seems_false(need, when) for need in needs)

    def held(self, share: Share) -> list[list[Hint]]:
        """The closed bound and the one that the claim suggests, the likelier first."""
        target, descent, forms = self.target, self.descent, self.target.forms
        since = partial(target.argument.since, steady=target.goal.steady)
        bound, level = self.closed_bound(), target.level()
        found = []
        if bound is not None:
            found.append(
                [Hint((Rel("<=", descent.formula, forms.formula(bound)),), since(self.first))]
            )
        if level and not any(map(is_open_ended, target.goal.when)):
            allowed = forms.formula(forms.shifted(level, share.delay) * share.weight)
            when = since(max(self.first, target.lowest - share.delay))
            # The claim is its own invariant if its error is the potential.
            hints = [Hint((Rel("<=", descent.formula, allowed),), when)]
            is_inductive = descent.factor != forms.one and depends_on_index(allowed)
            place = 0 if is_inductive else len(found)
            found.insert(place, [] if descent.formula == target.error else hints)
        weights = walk(forms.written(share.weight))
        sums = [Rel("<", ZERO, part) for part in weights if isinstance(part, Over)]
        signs = [Hint((sign,), since(max(self.first, target.lowest))) for sign in sums]
        return [[*signs, *hints] for hints in found or [[]]]

    def spent(self, share: Share) -> list[list[Hint]]:
        """The steps added up, as far as the claim's sum or minimum goes."""
        target, forms = self.target, self.target.forms
        assert target.error is not None
        if (over := target.aggregate) is None:
            # An error that never rises is the least so far.
            when = self._from(self.first + share.delay)
            return self._of_least(share, target.excess, -share.delay, when)
        low, (base, reach) = whole_number(over.low), split_offset(over.high)
        if low is None:
            return []
        over = replace(over, high=offset_by(T, reach if base else 0))
        last = split_offset(over.high)[1] - share.delay
        when = self._from(max(self.first - last, low - last - share.delay))
        floor = forms.formula(-forms.of(target.error).fixed)
        if over.name == "sum" and share.power == 1:
            return self._of_sum(share, over, last, when)
        if target.gains or factored(target.setting, over.body)[0] != ONE:
            return []
        count = offset_by(over.high, 1 - low)
        return self._of_least(
            share, plus(over / count if over.name == "sum" else over, floor), last, when
        )

    def _of_sum(self, share: Share, over: Over, last: int, when: Conditions) -> list[list[Hint]]:
        """Each step is scaled so that it spends the claim's own summand."""
        target, forms, ring = self.target, self.target.forms, self.target.forms.ring
        assert target.error is not None
        own = substitute(factored(target.setting, over.body)[0], {over.variable: T})
        weight = ring.shifted(ring.of(own), share.delay)
        scale, floor = (
            weight / share.weight,
            forms.shifted(forms.of(target.error).fixed, share.delay),
        )
        held = times(
            forms.written(ring.shifted(scale, last)), shift(self.descent.formula, last + 1)
        )
        bounds = []
        if not (self.is_capped or target.gains):
            opening = forms.formula(
                self.opening * ring.at_index(scale * self.descent.factor, self.first)
            )
            gained = self.descent.rest.fixed * scale + floor * weight
            bounds.append(plus(opening, self._totals(gained, last, forms.one)))
        if (allowed := target.allowance()) is not None:
            bounds.append(forms.formula(allowed))
        largest = (p for p in walk(target.goal.relation.right) if isinstance(p, Over))
        signs = [Hint((Rel("<=", ZERO, p),), when) for p in largest if p.name == "max_over"]
        return [[*signs, Hint((Rel("<=", held + over, bound),), when)] for bound in bounds]

    def _of_least(self, share: Share, least: Expr, last: int, when: Conditions) -> list[list[Hint]]:
        """`least` is at most the mean of the excesses that are spent, up to the step t + last."""
        forms, factor = self.target.forms, self.descent.factor
        if not forms.ring.is_steady(factor):
            return []
        count = offset_by(T, last + 1 - self.first)
        weights = self._total(share.weight, last, factor)
        opening = forms.formula(self.opening)
        opening = opening if factor == forms.one else forms.written(factor) ** count * opening
        bound = plus(opening, self._totals(self.descent.rest.fixed, last, factor))
        spent = weights * (least if share.power == 1 else least**share.power)
        sums = [part for part in walk(weights) if isinstance(part, Over)]
        sizes = [Rel("<", ZERO, s) if factor == forms.one else Rel("<=", count, s) for s in sums]
        sizes += [Rel("<=", ZERO, least)] if share.power > 1 and self.target.is_summed else []
        added = Rel("<=", shift(self.descent.formula, last + 1) + spent, bound)
        summed = [Hint((relation,), when) for relation in (*sizes, added)]
        is_plain = factor == forms.one and share.power == 1
        closed = self._by_last_weight(share, least, last, when) if sums and is_plain else []
        return [closed, summed] if closed else [summed]

    def _by_last_weight(self, share: Share, least: Expr, last: int, when: Conditions) -> list[Hint]:
        """Weights such as 1/sqrt(t) add up to at least their count times the last of them."""
        target, forms, ring = self.target, self.target.forms, self.target.forms.ring
        claim, over = target.relation, target.aggregate
        has_sums = any(isinstance(part, Over) for part in walk(claim.right))
        if has_sums or not ring.is_explicit(share.weight):
            return []
        if over and isinstance(horizon := split_offset(over.high)[0], Sym):
            claim = substitute(claim, {horizon: T})
        weight = ring.shifted(share.weight, last) * ring.of(offset_by(T, last + 1 - self.first))
        parts = ((forms.gap(claim) + forms.of(least)) * weight).parts.items()
        allowed = forms.formula(QuantitySum({q: forms.with_roots_on_top(c) for q, c in parts}))
        spent = forms.written(forms.with_roots_on_top(weight)) * least
        added = Rel("<=", shift(self.descent.formula, last + 1) + spent, allowed)
        # Stated one step on, a minimum up to t − 1 is not empty at the first index.
        ahead = max(-last, 0)
        when = self._from(target.argument.lowest(when) - ahead)
        return [Hint((shift(r, ahead),), when) for r in (Rel("<=", ZERO, least), added)]

    def _from(self, index: int) -> Conditions:
        steady = self.target.goal.steady
        return (*steady, Rel("<=", lift(index), T)) if index > self.first else steady

    def _totals(self, gain: QuantitySum, last: int, factor: Ratio) -> Expr:
        total: Expr = ZERO
        ring = self.target.forms.ring
        for quantity, coefficient in gain.parts.items():
            for piece in ring.pieces(coefficient, ring.unknowns(coefficient)):
                total = plus(total, times(self._total(piece, last, factor), quantity))
        return total

    def _total(self, gain: Ratio, last: int, factor: Ratio) -> Expr:
        """Its sum over the steps up to t + last, each grown by the factor since."""
        forms, ring = self.target.forms, self.target.forms.ring
        if factor == forms.one and (closed := self._closed_total(gain)):
            return forms.written(ring.shifted(closed, last))
        moving = self._moving_part(gain)
        body = at(forms.written(moving), STEP)
        high = offset_by(T, last)
        if factor != forms.one:
            body = times(forms.written(factor) ** (high - STEP), body)
        return times(forms.written(gain / moving), Over("sum", body, STEP, lift(self.first), high))

    def _closed_total(self, gain: Ratio) -> Ratio | None:
        ring = self.target.forms.ring
        if not ring.is_explicit(gain):
            return None
        exact, others = ring.antidifference(gain)
        return None if others else ring.shifted(exact, 1) - ring.at_index(exact, self.first)

    def _moving_part(self, gain: Ratio) -> Ratio:
        """Without its constant factors, and as the claim sums it if it does."""
        forms, ring = self.target.forms, self.target.forms.ring
        for over in walk(self.target.goal.relation):
            if isinstance(over, Over) and self.target.setting.is_plain(over):
                summand = ring.of(substitute(over.body, {over.variable: T}))
                if ring.is_steady(gain / summand):
                    return summand
        part = forms.one
        for poly, sign in ((gain.top, 1), (gain.bottom, -1)):
            for piece, power in ring.factor(poly)[1]:
                value = Ratio(piece, ring.one)
                part *= forms.one if ring.is_steady(value) else value ** (sign * power)
        return part


def is_open_ended(condition: Rel) -> bool:
    """Whether it limits t by something other than a number."""
    return depends_on_index(condition) and not is_first_index(condition)


def is_first_index(condition: Rel) -> bool:
    is_lower = condition.right == T and condition.op != "=="
    return is_lower and whole_number(condition.left) is not None
