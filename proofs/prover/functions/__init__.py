"""What the prover knows of each function. A value of one becomes a variable with bounds."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol

from proofs.formula.tree import Op
from proofs.prover.facts.known import Fact
from proofs.prover.functions import exponential, extrema, logarithm, pi, power, root, rounding

if TYPE_CHECKING:
    from proofs.prover.context import Context


class Function(Protocol):
    def domain(self, context: Context, atom: Op) -> list[Fact]:
        """The facts that put the arguments in the domain. Raises `Undefined`."""

    def rewrite(self, context: Context, atom: Op) -> bool:
        """Express the value by simpler or earlier ones, if possible."""

    def define(self, context: Context, atom: Op) -> None:
        """Add what denominators and other domains may need at once, such as the sign."""

    def bound(self, context: Context, atom: Op) -> None:
        """Add the other bounds, now that all hypotheses are known."""


FUNCTIONS: dict[str, Function] = {
    "min": extrema,
    "max": extrema,
    "abs": extrema,
    "floor": rounding,
    "ceil": rounding,
    "sqrt": root,
    "^": power,
    "exp": exponential,
    "log": logarithm,
    "pi": pi,
}
