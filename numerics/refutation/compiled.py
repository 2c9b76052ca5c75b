"""A formula compiled for the re-check: cheaply with rationals, or fully with closed forms."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, cast

from flint import fmpq

from numerics.arithmetic import exact
from numerics.arithmetic.evaluator import Routine
from numerics.arithmetic.exact import Exact, Failure
from proofs.formula.program import Code, Program
from proofs.formula.tree import Expr, Rel, Sym, Term, substitute


def _power(base: Exact, exponent: Exact) -> Exact:
    if isinstance(base, fmpq) and isinstance(exponent, fmpq) and base > 0 and base != 1:
        degree = min(int(exponent.q), base.height_bits() + 1)
        if any(part.root(degree) ** degree != part for part in (base.p, base.q)):
            return Failure.UNKNOWN
    return exact.OPERATIONS["^"](base, exponent)


RATIONAL_OPERATIONS: Mapping[str, Callable[..., Exact]] = {
    **exact.OPERATIONS,
    "^": _power,
    "sqrt": lambda x: _power(x, fmpq(1, 2)),
    "log": lambda x: fmpq(0) if x == fmpq(1) else Failure.UNKNOWN,
    "exp": lambda x: fmpq(1) if x == fmpq(0) else Failure.UNKNOWN,
    "pi": lambda _: Failure.UNKNOWN,
}
"""Exact where the value is rational. The rest is left to Arb."""


class _RationalProgram(Program):
    def code(self, registers: Iterable[int], operations: Mapping[str, Callable[..., Any]]) -> Code:
        cheap = operations is exact.OPERATIONS
        return super().code(registers, RATIONAL_OPERATIONS if cheap else operations)


class Compiled:
    def __init__(self, node: Expr | Rel, irrational: Collection[str], *, closed: bool) -> None:
        self.node = node
        """Held so that its id, by which this is looked up, is not reused."""
        # Programs take balls only for terms, so an irrational parameter goes in disguised as one.
        disguise: dict[Expr, Expr] = {Sym(x): Term(f"({x})", fixed=True) for x in irrational}
        program = Program() if closed else _RationalProgram()
        self.output = program.add(substitute(cast("Expr", node), disguise) if disguise else node)
        state = {x: register for x, register in program.leaves.items() if isinstance(x, Term)}
        original = {term: leaf for leaf, term in disguise.items()}
        self.inputs = tuple(original.get(term, term) for term in state)
        self.routine = Routine(program, [self.output], list(state.values()))
