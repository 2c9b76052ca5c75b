"""Formulas as linear forms in norms, gaps and means, however the user grouped them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce

from proofs.budget import OutOfWork
from proofs.formula.constants import folded, joined, neat, negated, plus, times
from proofs.formula.ratio import Ratio, is_arithmetic
from proofs.formula.tree import (
    ONE,
    ZERO,
    Expr,
    MapName,
    Node,
    Op,
    Over,
    Rel,
    Sym,
    Term,
    TermAt,
    VectorName,
    at,
    call,
    depends_on_index,
    expand,
    free_variables,
    lift,
    rewrite,
    shift,
    substitute,
    walk,
    whole_number,
)
from proofs.prover.induction.guesses.calculus import Calculus
from proofs.rates.fingerprint import fingerprint
from proofs.study.conjecture import Conjecture
from proofs.study.setting import DRAWS, Setting

MOST_UNROLLED = 4


@dataclass(frozen=True)
class QuantitySum:
    """Quantities with their coefficients, none of which is zero. `ONE` holds the plain part."""

    parts: Mapping[Expr, Ratio]

    def __add__(self, other: QuantitySum) -> QuantitySum:
        total = dict(self.parts)
        for quantity, coefficient in other.parts.items():
            total[quantity] = total[quantity] + coefficient if quantity in total else coefficient
        return QuantitySum({q: c for q, c in total.items() if not c.is_zero})

    def __neg__(self) -> QuantitySum:
        return QuantitySum({quantity: -c for quantity, c in self.parts.items()})

    def __sub__(self, other: QuantitySum) -> QuantitySum:
        return self + -other

    def __mul__(self, factor: Ratio) -> QuantitySum:
        return QuantitySum({} if factor.is_zero else {q: c * factor for q, c in self.parts.items()})

    def __bool__(self) -> bool:
        return bool(self.parts)

    def only(self, wanted: Callable[[Expr], bool]) -> QuantitySum:
        return QuantitySum({q: c for q, c in self.parts.items() if wanted(q)})

    def without(self, quantity: Expr) -> QuantitySum:
        return self.only(lambda other: other != quantity)

    @property
    def quantities(self) -> list[Expr]:
        return [quantity for quantity in self.parts if quantity != ONE]

    @property
    def moving(self) -> QuantitySum:
        return self.only(depends_on_index)

    @property
    def fixed(self) -> QuantitySum:
        """The part whose quantities do not move. Their coefficients may."""
        return self.only(lambda quantity: not depends_on_index(quantity))

    def ratios(self, other: QuantitySum) -> list[Ratio]:
        """Its coefficients over the other's, where both have one."""
        found = [c / other.parts[q] for q, c in self.parts.items() if q in other.parts]
        return [ratio for n, ratio in enumerate(found) if ratio not in found[:n]]


class QuantityForms:
    """A function's value counts as its gap, such as f(x) − f(x_star), plus the floor.

    Of the spellings of a quantity, the first one seen stands for all.
    """

    def __init__(self, theorem: Conjecture, claim: Rel) -> None:
        assert theorem.setting
        self.setting, self.ring = theorem.setting, Calculus()
        self.one = self.ring.of(1)
        self._spellings: dict[int, Expr] = {}
        self._floors = dict(_floors(self.setting, claim))
        equations = (expand(r) for r in theorem.recurrence.initial if r.op == "==")
        self._firsts = {r.left: r.right for r in equations if isinstance(r.left, Term)}
        self._phrases: list[tuple[Ratio, Expr]] = []
        self.gap(claim)
        self.learn(claim)

    def learn(self, relation: Rel) -> None:
        """Write coefficients as this relation does, from now on."""
        parts = (part for part in walk(relation) if isinstance(part, Op))
        for part in dict.fromkeys(parts):
            if self.setting.is_plain(part) and not (free_variables(part) or negated(part)):
                with suppress(OutOfWork):
                    self._phrases.append((self.ring.of(part), part))

    def written(self, value: Ratio) -> Expr:
        if value.constant is not None:
            return lift(value.constant)
        known = (phrase for other, phrase in self._phrases if other == value)
        return next(known, None) or _neat_outside(self.ring.quotient(value))

    def with_roots_on_top(self, value: Ratio) -> Ratio:
        """t/sqrt(t) as sqrt(t), which the scalar prover is slow to see."""
        ring = self.ring
        for factor, power in ring.factor(value.bottom)[1]:
            root = ring.formula(factor)
            if isinstance(root, Op) and root.name == "sqrt":
                value *= (ring.of(root) ** 2 / ring.of(root.args[0])) ** ((power + 1) // 2)
        return value

    def gap(self, relation: Rel) -> QuantitySum:
        return self.of(relation.right) - self.of(relation.left)

    def plain(self, value: Ratio) -> QuantitySum:
        return QuantitySum({ONE: self.one}) * value

    def of(self, formula: Expr) -> QuantitySum:
        """The formula is expanded."""
        if self.setting.is_plain(formula):
            return self.plain(self.ring.of(self.opened(formula)))
        factor, core = factored(self.setting, formula)
        if factor != ONE:
            return self.of(core) * self.ring.of(self.opened(factor))
        match formula:
            case Op("+", args):
                return reduce(QuantitySum.__add__, map(self.of, args))
            case Op("mean", (inner,)):
                parts = self.of(inner).parts.items()
                return sum((self._mean(quantity) * c for quantity, c in parts), QuantitySum({}))
            case Op("apply", (function, point)) if function in self._floors:
                return self._value(function, point)
            case Op("^", (base, two)) if two == lift(2) and not is_call(base, "norm"):
                return self._square(formula, self.of(base))
            case Op("norm", (vector,)) | Op("^", (Op("norm", (vector,)), _)):
                if fingerprint(self.opened(vector)) == 0:
                    return QuantitySum({})
        return self._single(formula)

    def _single(self, quantity: Expr) -> QuantitySum:
        return QuantitySum({self.spelt(quantity): self.one})

    def spelt(self, quantity: Expr) -> Expr:
        return self._spellings.setdefault(fingerprint(self.opened(quantity)), quantity)

    def _mean(self, quantity: Expr) -> QuantitySum:
        if quantity == ONE or is_call(quantity, "mean") or not self._may_be_random(quantity):
            return QuantitySum({quantity: self.one})
        return self._single(call("mean", quantity))

    def _may_be_random(self, quantity: Expr) -> bool:
        setting = self.setting
        components = {d.name for d in setting.declarations if d.kind == "component"}
        if not (components or any(is_call(line.value, *DRAWS) for line in setting.lines)):
            return False
        named = (p for p in walk(self.opened(quantity)) if isinstance(p, Term | TermAt | MapName))
        return any(part.name in components or not isinstance(part, MapName) for part in named)

    def _value(self, function: Expr, point: Expr) -> QuantitySum:
        others, floor, lowest = self._floors[function]
        if point == lowest:
            return self._single(call("apply", function, point))
        rest = [call("apply", other, point) for other in others]
        gap = reduce(Expr.__sub__, floor, sum(rest, call("apply", function, point)))
        return self._single(gap) + self.of(sum(floor, ZERO) - sum(rest, ZERO))

    def _square(self, formula: Expr, base: QuantitySum) -> QuantitySum:
        """(a·q + b)², multiplied out."""
        if len(base.quantities) != 1:
            return self._single(formula)
        (quantity,) = base.quantities
        a, b = base.parts[quantity], base.parts.get(ONE, self.ring.of(0))
        linear = self._single(quantity) * (a * b * self.ring.of(2))
        return self._single(quantity**2) * a**2 + linear + self.plain(b**2)

    def opened(self, formula: Expr) -> Expr:
        """With the values that `initial` gives put in, but not those that it draws."""

        def rule(part: Expr) -> Expr:
            if not (isinstance(part, Term) and part.fixed):
                return part
            given = (x.value for x in self.setting.lines if x.first is None and x.term == part)
            value = next(given, self._firsts.get(part))
            if value is None or is_call(value, *DRAWS) or part in walk(value):
                return part
            return self.opened(expand(value)) if part.name in self.setting.assigned else value

        return rewrite(formula, rule)

    def formula(self, form: QuantitySum) -> Expr:
        """With the terms that are added before those that are taken away."""
        added, taken = [], []
        for quantity in sorted(form.parts, key=lambda quantity: quantity == ONE):
            coefficient = form.parts[quantity]
            plain = self.ring.quotient(coefficient)
            top = plain.args[0] if isinstance(plain, Op) and plain.name == "/" else plain
            if negated(top):
                taken.append(times(self.written(-coefficient), quantity))
            else:
                added.append(times(self.written(coefficient), quantity))
        return reduce(plus, [*added, *(-term for term in taken)], lift(0))

    def shifted(self, form: QuantitySum, steps: int) -> QuantitySum:
        return self.of(shift(self.formula(form), steps))

    def at_index(self, form: QuantitySum, index: int) -> QuantitySum:
        """Its quantities with a coefficient of zero there are left out, unevaluated."""
        total = QuantitySum({})
        for quantity, coefficient in form.parts.items():
            if value := self.of(unrolled(at(self.ring.quotient(coefficient), index))).parts.get(
                ONE
            ):
                total += self.of(folded(self.opened(at(quantity, index)))) * value
        return total


def _neat_outside(formula: Expr) -> Expr:
    """As one fraction. Its powers and roots stay as they are, so that a name still fits them."""
    hidden: dict[Expr, Expr] = {}

    def masked(part: Expr) -> Expr:
        if not isinstance(part, Op):
            return part
        if is_arithmetic(part):
            return Op(part.name, tuple(map(masked, part.args)))
        return hidden.setdefault(part, Sym(f"#{len(hidden)}"))

    return substitute(neat(masked(formula)), {name: part for part, name in hidden.items()})


def unrolled(node: Node) -> Node:
    """With each sum, product, minimum or maximum of a few terms written out."""

    def rule(part: Expr) -> Expr:
        if not isinstance(part, Over):
            return part
        low, high = (whole_number(folded(limit)) for limit in (part.low, part.high))
        if low is None or high is None or high - low >= MOST_UNROLLED:
            return part
        terms = [substitute(part.body, {part.variable: lift(k)}) for k in range(low, high + 1)]
        if part.name in ("sum", "prod"):
            return joined("+" if part.name == "sum" else "*", terms)
        return terms[0] if terms else part

    return rewrite(node, rule)


def is_call(formula: Expr | Rel, *names: str) -> bool:
    return isinstance(formula, Op) and formula.name in names


def factored(setting: Setting, formula: Expr) -> tuple[Expr, Expr]:
    """A product or a quotient as its plain factor and the rest."""
    match formula:
        case Op("neg", (inner,)):
            factor, core = factored(setting, inner)
            return -factor, core
        case Op("/", (top, bottom)) if setting.is_plain(bottom):
            factor, core = factored(setting, top)
            return factor / bottom, core
        case Op("*", args) if len(rest := [a for a in args if not setting.is_plain(a)]) == 1:
            factor, core = factored(setting, rest[0])
            return reduce(times, [*(a for a in args if a not in rest), factor]), core
    return ONE, formula


def _floors(
    setting: Setting, claim: Rel
) -> Iterator[tuple[Expr, tuple[list[Expr], list[Expr], Expr | None]]]:
    """For a function: those added to it, the terms of the floor, and the point that reaches it.

    Where there are several, the last counts, and that is one which the claim names.
    """
    found: list[tuple[Expr, tuple[list[Expr], list[Expr], Expr | None]]] = []
    for entry in setting.declarations:
        for listed in (p for p in entry.properties if p.name == "bounded_below"):
            found.append((MapName(entry.name), ([], [expand(listed.args[0])], None)))
    for entry in (d for d in setting.declarations if d.kind == "minimizer"):
        point = VectorName(entry.name)
        summed: list[Expr] = [
            MapName(n) for n in entry.of if setting.declared[n].kind == "function"
        ]
        floor = [call("apply", function, point) for function in summed]
        found += [(summed[0], (summed[1:], floor, point))] if summed else []
    named = set(walk(claim))
    yield from sorted(found, key=lambda entry: entry[1][1][0] in named)
