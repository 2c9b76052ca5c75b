"""Terms at indices that no loop can reach, where the same formulas are followed from the head."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from numerics.arithmetic.formula import Undefined
from numerics.orbit.horizon import Horizon, TooFar
from numerics.orbit.horizon.driver import GUARD_BITS
from numerics.orbit.iteration import Iteration, Rule
from numerics.refutation.replay.valuation import Real, Valuation
from proofs.certificate.counterexample import Choice
from proofs.checker import Rejected
from proofs.checker.syntax import require
from proofs.formula.tree import Expr, Num, Term


class Leap:
    """Encloses the terms and no more: that they meet the hypotheses is for the tail to show."""

    def __init__(
        self,
        head: Valuation,
        first: int,
        choices: Sequence[Choice],
        bits: int,
        *,
        steps: int,
        progress: Callable[[int, int], None] | None = None,
    ) -> None:
        self.point = head.copy()
        self._rules = {
            choice.leaf.name: Rule(choice.leaf.offset, choice.value)
            for choice in choices
            if isinstance(choice.leaf, Term) and isinstance(choice.value, Expr)
        }
        given: dict[Term, Expr] = {
            Term(*key, fixed=True): Num(value.rational)
            for key, value in head.terms.items()
            if value.rational is not None
        }
        rational = len(given) == len(head.terms) and len(head.rationals) == len(head.parameters)
        require(rational, "a leap needs rational parameters and first terms")
        require(len(self._rules) == len(choices), "a leap needs a formula for each choice")
        require(bits > GUARD_BITS, f"a leap needs more than {GUARD_BITS} bits")
        self._iteration = Iteration(first, self._rules, given)
        self._horizon = Horizon(
            self._iteration, head.rationals, bits - GUARD_BITS, limit=steps, progress=progress
        )

    def load(self, wanted: Iterable[Term], t: int) -> None:
        """Add these terms at t to `point`. Raises `Rejected` if they are out of reach."""
        for term in wanted:
            index = term.offset + (0 if term.fixed else t)
            if (term.name, index) not in self.point.terms:
                self._choose_at(index - self._rules[term.name].order)

    def _choose_at(self, t: int) -> None:
        try:
            state = self._horizon.at(t)
        except (TooFar, Undefined) as reason:
            raise Rejected(f"the terms at the index are out of reach: {reason}") from None
        for term, ball in zip(self._iteration.state, state, strict=True):
            self.point.terms.setdefault((term.name, t + term.offset), Real(ball))
        for name, rule in self._rules.items():
            if (value := self.point.value(rule.formula, t)) is None:
                raise Rejected(f"{name} is not shown to have a value at the index")
            self.point.set(Term(name, rule.order), t, value)
