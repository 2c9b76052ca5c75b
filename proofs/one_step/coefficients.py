"""The rational functions of the parameters, in which weights are written."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from proofs.formula.ratio import Ratio, Ring, ratio_of, variables
from proofs.formula.tree import Expr, Num, Op


class Coefficients:
    """As for the checker, a root, a power or a maximum of equal arguments is one variable."""

    def __init__(self) -> None:
        self.ring = Ring()
        self.zero, self.one = (Ratio(top, self.ring.one) for top in (self.ring.zero, self.ring.one))
        self.arguments: dict[int, tuple[Ratio, ...]] = {}
        """Of each variable that stands for the value of a function."""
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
        return self.variable(self.ring.variable(formula))

    def variable(self, x: int) -> Ratio:
        return Ratio(self.ring.generators[x], self.ring.one)

    def call(self, name: str, arguments: Sequence[Ratio], written: Expr | None = None) -> int:
        """The variable for a function's value. It is written as it was first met."""
        key = (name, *map(_text, arguments))
        if key not in self._calls:
            x = self.ring.variable(written or Op(name, tuple(map(self.formula, arguments))))
            self._calls[key], self.arguments[x] = x, tuple(arguments)
        return self._calls[key]

    def formula(self, ratio: Ratio) -> Expr:
        return self.ring.quotient(ratio)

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


def _text(ratio: Ratio) -> str:
    return f"{ratio.top}/{ratio.bottom}"
