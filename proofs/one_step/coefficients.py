"""The rational functions of the parameters, in which weights are written."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction

from proofs.formula.ratio import Poly, Ratio, Ring, constant_of, ratio_of, variables
from proofs.formula.tree import ONE, Expr, If, Num, Op, lift


class Coefficients:
    """As for the checker, a root, a power or a maximum of equal arguments is one variable."""

    def __init__(self) -> None:
        self.ring = Ring()
        self.zero, self.one = (Ratio(top, self.ring.one) for top in (self.ring.zero, self.ring.one))
        self.arguments: dict[int, tuple[Ratio, ...]] = {}
        """Of each variable that stands for the value of a function.

        For an `if`: right − left of its condition, and its two branches.
        """
        self._calls: dict[tuple[str, ...], int] = {}
        self._shared: dict[str, Ratio] = {}
        self._variables: dict[int, frozenset[int]] = {}

    def ratio(self, formula: Expr) -> Ratio:
        return ratio_of(formula, self._atom)

    def _atom(self, formula: Expr) -> Ratio:
        if isinstance(formula, Num):
            return Ratio(self.ring.constant(formula.value), self.ring.one)
        if isinstance(formula, Op):
            arguments = [self.ratio(argument) for argument in formula.args]
            return self.variable(self.call(formula.name, arguments, formula))
        return self.variable(self.leaf(formula))

    def leaf(self, formula: Expr) -> int:
        """The variable for a formula that is taken as it is written."""
        x = self.ring.variable(formula)
        if isinstance(formula, If) and x not in self.arguments:
            condition = formula.condition.ascending()
            parts = (condition.right - condition.left, formula.then, formula.otherwise)
            self.arguments[x] = tuple(map(self.ratio, parts))
        return x

    def variable(self, x: int) -> Ratio:
        return Ratio(self.ring.generators[x], self.ring.one)

    def call(self, name: str, arguments: Sequence[Ratio], written: Expr | None = None) -> int:
        """The variable for a function's value. It is written as it was first met."""
        key = (name, *map(_text, arguments))
        if key not in self._calls:
            x = self.ring.variable(written or Op(name, tuple(map(self.formula, arguments))))
            self._calls[key], self.arguments[x] = x, tuple(arguments)
        return self._calls[key]

    def formula(self, ratio: Ratio, is_negative: Callable[[Poly], bool] | None = None) -> Expr:
        """A product over a product. A factor that `is_negative` is turned round."""
        if ratio.is_zero or not is_negative:
            return self.ring.quotient(ratio)
        number, sides = Fraction(1), list[list[Expr]]()
        for poly, exponent in ((ratio.top, 1), (ratio.bottom, -1)):
            content, factors = (
                (constant_of(poly), []) if poly.is_constant() else self.ring.factor(poly)
            )
            sides.append([])
            for factor, times in sorted(factors, key=lambda pair: len(pair[0])):
                if len(factor) > 1 and is_negative(factor):
                    factor, content = -factor, content * (-1) ** times
                written = self.ring.formula(factor)
                sides[-1].append(written**times if times > 1 else written)
            number *= content**exponent
        top, bottom = map(_product, (abs(number.numerator), number.denominator), sides)
        quotient = top if bottom == ONE else top / bottom
        return -quotient if number < 0 else quotient

    def shared(self, ratio: Ratio) -> Ratio:
        """One object for equal functions, so that `id` can key the work done on them."""
        return self._shared.setdefault(_text(ratio), ratio)

    def variables(self, ratios: Iterable[Ratio]) -> frozenset[int]:
        found: set[int] = set()
        for ratio in ratios:
            if id(ratio) not in self._variables:
                ratio = self.shared(ratio)
                used = frozenset((*variables(ratio.top), *variables(ratio.bottom)))
                self._variables[id(ratio)] = used
            found |= self._variables[id(ratio)]
        return frozenset(found)


def _product(number: int, factors: list[Expr]) -> Expr:
    factors = [lift(number), *factors] if number != 1 else factors
    return Op("*", tuple(factors)) if len(factors) > 1 else next(iter(factors), ONE)


def _text(ratio: Ratio) -> str:
    return f"{ratio.top}/{ratio.bottom}"
