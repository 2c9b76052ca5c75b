"""A claim read as a bound on an error: what it measures, and the constants that it may use."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from proofs.budget import OutOfWork
from proofs.formula.constants import folded
from proofs.formula.ratio import Ratio
from proofs.formula.tree import (
    ONE,
    ZERO,
    Expr,
    Op,
    Over,
    Rel,
    Sym,
    T,
    Term,
    TermAt,
    at,
    children,
    depends_on_index,
    expand,
    free_variables,
    has_moving_term,
    lift,
    rewrite,
    split_offset,
    substitute,
    term_at,
    walk,
)
from proofs.one_step.scalar_links import hypotheses
from proofs.rates.argument import Argument, VectorGoal
from proofs.rates.forms import QuantityForms, QuantitySum, factored, is_call, unrolled

UNKNOWN_ERROR = Sym("#error")


class BoundedError:
    """`error` is a formula in t. It is None if the left side is not of one error."""

    def __init__(self, argument: Argument, goal: VectorGoal) -> None:
        self.argument, self.goal, self.setting = argument, goal, argument.setting
        self.forms = QuantityForms(argument.theorem, goal.relation)
        self.lowest = argument.lowest(goal.when)
        left, right = goal.relation.left, goal.relation.right
        measured = list(dict.fromkeys(self._summands(left)))
        self.is_summed = bool(measured)
        self.gains = [z for z in dict.fromkeys(self._summands(right)) if z not in measured]
        """What the right side sums, or takes a maximum of."""
        self.index = T if self.is_summed else claimed_index(goal.relation, argument.start)
        """Where the claim takes its error: at t, at a horizon or at a number."""
        self.relation = self._in_t(goal.relation)
        if not measured and not self.setting.is_plain(left):
            measured = [factored(self.setting, self.relation.left)[1]]
        moving = self.forms.of(self.relation.right).moving.quantities
        is_one = len(measured) == 1 and all(
            isinstance(quantity, Over) or not has_moving_term(quantity) for quantity in moving
        )
        is_one = is_one and not self.setting.is_vector(measured[0])
        self.error = measured[0] if is_one and self.forms.of(measured[0]).moving else None

    def _summands(self, side: Expr) -> Iterator[Expr]:
        for over in walk(side):
            if isinstance(over, Over) and not self.setting.is_plain(over.body):
                core = factored(self.setting, over.body)[1]
                if free_variables(core) == {over.variable} and not depends_on_index(core):
                    yield substitute(core, {over.variable: T})

    def _in_t(self, relation: Rel) -> Rel:
        """A claim about x[T] or x[100], as one about x[t]."""
        if self.index == T:
            return relation
        if isinstance(self.index, Sym) and self.index not in walk(*self.setting.formulas):
            return substitute(relation, {self.index: T})
        return Rel(relation.op, moved_to_t(relation.left, self.index), relation.right)

    @cached_property
    def excess(self) -> Expr:
        """The error above its floor: f(x[t]) − f(x_star), for the error f(x[t])."""
        assert self.error is not None
        form = self.forms.of(self.error)
        return self.forms.formula(form.moving) if form.fixed else self.error

    @cached_property
    def aggregate(self) -> Over | None:
        """The sum or the minimum of the error."""
        found = (part for part in walk(self.goal.relation.left) if isinstance(part, Over))
        return next((over for over in found if not self.setting.is_plain(over)), None)

    @cached_property
    def constants(self) -> list[Expr]:
        """The quantities that do not move, such as the first distance."""
        found = self.forms.gap(self.relation).fixed.quantities
        # Some stand only under a root or a maximum.
        for other in self.forms.of(self.relation.right).quantities:
            inside = constant_measures(Rel("<=", ZERO, other))
            found += [q for m in inside for q in self.forms.of(m).quantities]
        return [q for q in dict.fromkeys(found) if not any(isinstance(p, Over) for p in walk(q))]

    @cached_property
    def factors(self) -> list[Ratio]:
        """For each power such as q^(2*t) in the bound, what one step multiplies it by."""
        ring, found = self.forms.ring, []
        for power in walk(self.relation.right):
            if isinstance(power, Op) and power.name == "^" and self.setting.is_plain(power):
                base, exponent = power.args
                match ring.of(exponent).coefficients(ring.variable(T)):
                    case [_, slope] if not depends_on_index(base):
                        found.append(ring.of(folded(base ** ring.quotient(slope))))
        return found

    @cached_property
    def conversions(self) -> list[Ratio]:
        """The factors by which a distance, a gap and a gradient's norm bound one another."""
        found = []
        for listed in (p for entry in self.setting.declarations for p in entry.properties):
            for constant in map(expand, listed.args):
                if listed.name in ("smooth", "lipschitz") and constant != ZERO:
                    found += [2 / constant, 1 / constant**2, 1 / (2 * constant)]
                elif listed.name in ("strongly_convex", "strongly_monotone", "pl"):
                    found += [constant / 2, 2 * constant, constant**2]
        return list(map(self.forms.ring.of, dict.fromkeys(found)))

    def allowance(self) -> QuantitySum | None:
        """What the claim allows its sum, if it is about one up to t."""
        if self.aggregate is None or not depends_on_index(self.aggregate):
            return None
        total = self.forms.spelt(self.aggregate)
        gap = self.forms.gap(self.goal.relation)
        return gap.without(total) * (-gap.parts[total]) ** -1 if total in gap.parts else None

    def level(self, index: int | None = None) -> QuantitySum | None:
        """What the claim allows the excess at t or, with sums written out, at a fixed index."""
        assert self.error is not None
        if self.gains or (self.is_summed and index is None):
            return None
        with suppress(OutOfWork):
            relation = self.relation
            if self.is_summed:
                limits = (over.high for over in walk(relation) if isinstance(over, Over))
                horizons: dict[Expr, Expr] = {
                    leaf: ONE for leaf in walk(*limits) if isinstance(leaf, Sym)
                }
                relation = rewrite(substitute(relation, horizons), self._with_unknown_error)
            else:
                relation = Rel(
                    "<=", factored(self.setting, relation.left)[0] * UNKNOWN_ERROR, relation.right
                )
            floor = self.forms.of(self.error).fixed
            if index is not None:
                relation = unrolled(at(relation, index))
                floor = self.forms.at_index(floor, index)
            rest = self.forms.gap(substitute(relation, {UNKNOWN_ERROR: ZERO}))
            weight = rest - self.forms.gap(substitute(relation, {UNKNOWN_ERROR: ONE}))
            if list(weight.parts) == [ONE]:
                return rest * weight.parts[ONE] ** -1 - floor
        return None

    def _with_unknown_error(self, part: Expr) -> Expr:
        if not isinstance(part, Over) or self.setting.is_plain(part.body):
            return part
        body = factored(self.setting, part.body)[0] * UNKNOWN_ERROR
        return Over(part.name, body, part.variable, part.low, part.high)

    def in_own_constants(self, form: QuantitySum) -> QuantitySum | None:
        """With the hypotheses' bounds in place of quantities that the claim does not have."""
        total = QuantitySum({})
        for quantity, coefficient in form.parts.items():
            if quantity == ONE or quantity in (*self.constants, *(q**2 for q in self.constants)):
                total += QuantitySum({quantity: coefficient})
            elif quantity in self._assumed:
                total += self._assumed[quantity] * coefficient
            else:
                return None
        return total

    @cached_property
    def _assumed(self) -> dict[Expr, QuantitySum]:
        bounds = {}
        stated = [relation for _, relation in hypotheses(self.argument.theorem)]
        for relation in (*stated, *self.goal.steady):
            if depends_on_index(relation) or self.setting.is_plain(relation):
                continue
            sides = [(relation.left, relation.right), (relation.right, relation.left)]
            for left, right in sides[: 2 if relation.op == "==" else 1]:
                for a, b in [(left, right), (left**2, right**2)][: 1 + is_call(left, "norm")]:
                    low, high = self.forms.of(a), self.forms.of(b)
                    for quantity in low.quantities[:1]:
                        rest = low.without(quantity)
                        bounds[quantity] = (high - rest) * low.parts[quantity] ** -1
        return bounds


def claimed_index(relation: Rel, start: int) -> Expr:
    """The horizon of a claim about x[T], the number of one about x[100], or else t."""
    if depends_on_index(relation):
        return T
    indices = (part.index for part in walk(relation.left) if isinstance(part, TermAt))
    if isinstance(horizon := split_offset(next(indices, ONE))[0], Sym):
        return horizon
    last = max((p.offset for p in walk(relation.left) if isinstance(p, Term)), default=start)
    return lift(last) if last > start else T


def moved_to_t(formula: Expr, index: Expr) -> Expr:
    """With the terms at this index, and a whole number of steps from it, put at t."""
    base, steps = split_offset(index)

    def rule(part: Expr) -> Expr:
        if isinstance(part, Term) and base is None and part.offset == steps:
            return Term(part.name)
        if isinstance(part, TermAt) and (place := split_offset(part.index))[0] == base:
            return term_at(part.name, T + (place[1] - steps))
        return part

    return rewrite(formula, rule)


def constant_measures(relation: Rel) -> list[Expr]:
    """Those that hold no term at t, at a horizon or in a sum."""
    found = (m for m in dict.fromkeys(measures(relation)) if not depends_on_index(m))
    return [m for m in found if not any(isinstance(part, TermAt) for part in walk(m))]


def measures(*nodes: Expr | Rel) -> Iterator[Expr]:
    """The outermost norms, squared norms, inner products, values and means."""
    for node in nodes:
        is_square = isinstance(node, Op) and node.name == "^" and is_call(node.args[0], "norm")
        is_square = is_square and children(node)[1] == lift(2)
        if isinstance(node, Op) and (is_square or node.name in ("norm", "dot", "mean", "apply")):
            yield node
        else:
            yield from measures(*children(node))
