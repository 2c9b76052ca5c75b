"""Formulas as straight-line programs: the one form that every arithmetic here evaluates.

Each instruction fills one register from earlier ones, and no subformula is computed twice. A
relation is a test on the difference of its sides, and its value is 1 or 0.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, MutableSequence
from dataclasses import dataclass
from enum import IntFlag
from fractions import Fraction
from functools import reduce
from operator import itemgetter, or_
from typing import Any, TypeAlias, TypeVar

from proofs.formula.tree import Expr, Gram, If, Index, Named, Num, Op, Rel, Sym, Term, fold, terms

TESTS = {"<": "positive", "<=": "nonnegative", "==": "zero"}
LONGEST_PRODUCT = 64
"""Literal integer powers up to this one become products."""

Value = TypeVar("Value")
Meaning: TypeAlias = Callable[[Term], Expr | None]
Code: TypeAlias = list[tuple[int, Callable[..., Any], Callable[[Any], Any]]]


class Needs(IntFlag):
    """What the value of a register depends on."""

    NOTHING = 0
    PARAMETERS = 1
    INDEX = 2
    STATE = 4


LEAVES = {
    Num: Needs.NOTHING,
    Sym: Needs.PARAMETERS,
    Gram: Needs.PARAMETERS,
    Index: Needs.INDEX,
    Term: Needs.STATE,
}


@dataclass(frozen=True)
class Instruction:
    op: str
    """`leaf`, `if`, binary `-`, one of `TESTS`, the name of an `Op`, or `vanish`, which is zero
    wherever its argument is defined. Only leaves have no arguments, so `pi` is π times its one."""
    args: tuple[int, ...]
    needs: Needs
    source: Expr | None
    """The leaf itself, or the formula to name when the operation is undefined."""


class Program:
    """A growing list of instructions. `meaning` explains the terms that are not inputs."""

    def __init__(self, meaning: Meaning | None = None) -> None:
        self.instructions: list[Instruction] = []
        self.leaves: dict[Expr, int] = {}
        self._meaning = meaning
        self._terms: dict[Term, int] = {}
        self._operations: dict[tuple[str, tuple[int, ...]], int] = {}

    def __getitem__(self, register: int) -> Instruction:
        return self.instructions[register]

    def __len__(self) -> int:
        return len(self.instructions)

    def add(self, node: Expr | Rel) -> int:
        """The register that holds the formula, or the truth of the relation."""
        match node:
            case Rel():
                rel = node.ascending()
                return self.op(TESTS[rel.op], self.op("-", self.add(rel.right), self.add(rel.left)))
            case Named(_, body):
                return self.add(body)
            case If(condition, then, otherwise):
                return self.op("if", self.add(condition), self.add(then), self.add(otherwise))
            case Term():
                return self._term(node)
            case Op():
                return self._operation(node)
        return self.leaf(node)

    def number(self, value: int | Fraction) -> int:
        return self.leaf(Num(Fraction(value)))

    def op(self, name: str, *args: int, source: Expr | None = None) -> int:
        key = (name, tuple(sorted(args)) if name in ("+", "*") else args)
        if key not in self._operations:
            needs = reduce(or_, (self[arg].needs for arg in args))
            self._operations[key] = len(self)
            self.instructions.append(Instruction(name, key[1], needs, source))
        return self._operations[key]

    def needed(self, outputs: Iterable[int]) -> list[int]:
        """The registers that the outputs are computed from, in the order of evaluation."""
        wanted = set(outputs)
        for register in reversed(range(len(self))):
            if register in wanted:
                wanted.update(self[register].args)
        return sorted(wanted)

    def replaced(self, output: int, replacements: Mapping[int, int]) -> int:
        """A register for the output with some registers replaced by others, all at once."""
        image = dict(replacements)
        for register in self.needed([output]):
            step = self[register]
            if register not in image and any(arg in image for arg in step.args):
                args = (image.get(arg, arg) for arg in step.args)
                image[register] = self.op(step.op, *args, source=step.source)
        return image.get(output, output)

    def code(self, registers: Iterable[int], operations: Mapping[str, Callable[..., Any]]) -> Code:
        """The instructions that fill these registers, bound to one arithmetic, for `execute`."""
        steps = ((register, self[register]) for register in registers)
        return [(out, operations[step.op], _fetch(step.args)) for out, step in steps if step.args]

    def leaf(self, leaf: Expr) -> int:
        if leaf not in self.leaves:
            self.leaves[leaf] = len(self)
            self.instructions.append(Instruction("leaf", (), LEAVES[type(leaf)], leaf))
        return self.leaves[leaf]

    def _term(self, term: Term) -> int:
        # Earlier terms are added first, so that Y[100] does not nest a hundred formulas deep.
        pending = [term]
        while term not in self._terms:
            formula = self._meaning(pending[-1]) if self._meaning else None
            inner = () if formula is None else terms(formula)
            if missing := [earlier for earlier in inner if earlier not in self._terms]:
                pending.append(missing[0])
            else:
                ready = pending.pop()
                self._terms[ready] = self.leaf(ready) if formula is None else self.add(formula)
        return self._terms[term]

    def _operation(self, node: Op) -> int:
        match node:
            case Op("pi"):
                return self.op("pi", self.number(1))
            case Op("^", (base, Num(n))) if n.denominator == 1 and 0 < abs(n) <= LONGEST_PRODUCT:
                power = self._power(self.add(base), abs(n.numerator))
                return power if n > 0 else self.op("/", self.number(1), power, source=node)
            case Op("+" | "*" | "min" | "max" as name, args):
                # Constants are combined first, so that they cost nothing per step.
                operands = sorted(map(self.add, args), key=lambda register: self[register].needs)
                return fold(lambda left, right: self.op(name, left, right), operands)
        return self.op(node.name, *map(self.add, node.args), source=node)

    def _power(self, base: int, exponent: int) -> int:
        if exponent == 1:
            return base
        root = self._power(base, exponent // 2)
        square = self.op("*", root, root)
        return self.op("*", square, base) if exponent % 2 else square


def execute(code: Code, registers: MutableSequence[Value]) -> None:
    for out, operation, fetch in code:
        registers[out] = operation(*fetch(registers))


def _fetch(args: tuple[int, ...]) -> Callable[[Any], Any]:
    return itemgetter(*args) if len(args) > 1 else itemgetter(slice(args[0], args[0] + 1))
