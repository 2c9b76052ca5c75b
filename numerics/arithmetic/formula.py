"""One formula or relation at one point: its exact value, an enclosure, or its truth."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from typing import TypeAlias

from flint import arb, fmpq

from numerics.arithmetic import balls, exact
from numerics.arithmetic.evaluator import Evaluator, Routine
from proofs.formula.program import Meaning, Program
from proofs.formula.text import text
from proofs.formula.tree import Expr, Rel, Term

Terms: TypeAlias = Mapping[Term, Fraction | arb]


class Undefined(ArithmeticError):
    """A zero denominator, or a logarithm, root or power outside its domain."""

    def __init__(self, formula: Expr) -> None:
        super().__init__(formula)
        self.formula = formula

    def __str__(self) -> str:
        return f"{text(self.formula)} is undefined"


class Formula:
    """A formula or relation, prepared once for evaluation at many points.

    Each method takes the parameters, the index and the values of the sequence terms, and raises
    `Undefined` where the formula certainly is.
    """

    def __init__(self, node: Expr | Rel, meaning: Meaning | None = None) -> None:
        program = Program(meaning)
        self._output = program.add(node)
        self._terms = {leaf: r for leaf, r in program.leaves.items() if isinstance(leaf, Term)}
        self._routine = Routine(program, [self._output], list(self._terms.values()))

    def exact(
        self, values: Mapping[str, Fraction], t: int = 0, terms: Terms | None = None
    ) -> Fraction | None:
        """The value, or None if it is not found to be a rational of manageable size."""
        value = self._settle(values, t, terms or {}, 64).exact[self._output]
        return exact.fraction(value) if isinstance(value, fmpq) else None

    def enclose(
        self,
        values: Mapping[str, Fraction],
        t: int = 0,
        terms: Terms | None = None,
        bits: int = 128,
    ) -> arb:
        """A ball around the value. It is NaN if this precision cannot show the formula defined."""
        return self._settle(values, t, terms or {}, bits).balls[self._output]

    def decide(
        self, values: Mapping[str, Fraction], t: int = 0, terms: Terms | None = None
    ) -> bool | None:
        """The truth of a relation, or None if neither exact arithmetic nor Arb can tell."""
        if not self._routine.varying:
            known = self._routine.constants(values)[self._output]
            if isinstance(known, fmpq):
                return known == exact.ONE
        for bits in balls.rising():
            if (verdict := balls.truth(self.enclose(values, t, terms, bits))) is not None:
                return verdict
        return None

    def _settle(self, values: Mapping[str, Fraction], t: int, terms: Terms, bits: int) -> Evaluator:
        given = [terms[term] for term in self._terms]
        with balls.precision(bits):
            evaluator = Evaluator(self._routine, self._routine.constants(values))
            evaluator.settle(
                t,
                [x if isinstance(x, arb) else balls.ball(x) for x in given],
                [exact.NoValue.UNKNOWN if isinstance(x, arb) else exact.rational(x) for x in given],
            )
            if (culprit := evaluator.undefined(self._output)) is not None:
                raise Undefined(culprit)
        return evaluator
