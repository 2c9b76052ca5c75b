"""Formulas as straight-line programs: the one form that every arithmetic evaluates.

Each instruction fills one register from earlier ones, and no subformula is computed twice. A
relation is a test on the difference of its sides, and its value is 1 or 0.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, MutableSequence
from enum import IntFlag
from fractions import Fraction
from functools import partial
from operator import itemgetter
from typing import Any, Generic, NamedTuple, TypeAlias

from proofs.formula.operators import OPERATORS, Arithmetic, Value
from proofs.formula.tree import Expr, If, Index, Named, Num, Op, Rel, Term, children, fold, terms

TESTS = {"<": "positive", "<=": "nonnegative", "==": "zero"}
LONGEST_PRODUCT = 64
"""Literal integer powers up to this one become products."""
_ASSOCIATIVE = frozenset(name for name, row in OPERATORS.items() if row.arity is None)

Meaning: TypeAlias = Callable[[Term], Expr | None]
Code: TypeAlias = list[tuple[int, Callable[..., Any], Callable[[Any], Any]]]


class Needs(IntFlag):
    """What the value of a register depends on."""

    NOTHING = 0
    PARAMETERS = 1
    INDEX = 2
    STATE = 4


_NEEDS = tuple(map(Needs, range(8)))
"""By value, since arithmetic on flags is slow."""
_LEAVES = {Num: Needs.NOTHING, Index: Needs.INDEX, Term: Needs.STATE}


def usual_needs(leaf: Expr) -> Needs:
    return _LEAVES.get(type(leaf), Needs.PARAMETERS)


class Instruction(NamedTuple):
    op: str
    """`leaf`, or a key of `Arithmetic.operations`. Only leaves have no arguments."""
    args: tuple[int, ...]
    needs: Needs
    source: Expr | None
    """The leaf itself, or the formula to name when the operation is undefined."""


class Program:
    """A growing list of instructions.

    `meaning` explains the terms that are not inputs, and `needs` says what each leaf counts as.
    Without `products`, literal powers stay powers, which gives an interval arithmetic closer ends.
    """

    def __init__(
        self,
        meaning: Meaning | None = None,
        *,
        needs: Callable[[Expr], Needs] = usual_needs,
        products: bool = True,
    ) -> None:
        self.instructions: list[Instruction] = []
        self.leaves: dict[Expr, int] = {}
        self._meaning, self._needs, self._products = meaning, needs, products
        # Comparing trees walks them, so a formula that comes again is known by its id.
        self._added: dict[int, tuple[Expr | Rel, int]] = {}
        self._terms: dict[Term, int] = {}
        self._operations: dict[tuple[str, tuple[int, ...]], int] = {}

    def __getitem__(self, register: int) -> Instruction:
        return self.instructions[register]

    def __len__(self) -> int:
        return len(self.instructions)

    def add(self, node: Expr | Rel) -> int:
        """The register that holds the formula, or the truth of the relation."""
        known = self._added.get(id(node))
        if known is None or known[0] is not node:
            known = self._added[id(node)] = node, self._compile(node)
        return known[1]

    def number(self, value: int | Fraction) -> int:
        return self.leaf(Num(Fraction(value)))

    def op(self, name: str, *args: int, source: Expr | None = None) -> int:
        if name in ("+", "*") and args[0] > args[1]:
            args = args[::-1]
        instructions = self.instructions
        register = self._operations.setdefault((name, args), len(instructions))
        if register == len(instructions):
            needs = 0
            for arg in args:
                needs |= int(instructions[arg].needs)
            instructions.append(Instruction(name, args, _NEEDS[needs], source))
        return register

    def needed(self, outputs: Iterable[int]) -> list[int]:
        """The registers that the outputs are computed from, in the order of evaluation."""
        wanted: set[int] = set()
        pending = list(outputs)
        while pending:
            if (register := pending.pop()) not in wanted:
                wanted.add(register)
                pending += self.instructions[register].args
        return sorted(wanted)

    def dependents(self, output: int, x: int) -> list[int]:
        """The registers between x and the output, both included. Empty if x plays no part."""
        found: dict[int, None] = {}
        for register in self.needed([output]):
            if register == x or any(arg in found for arg in self[register].args):
                found[register] = None
        return list(found)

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
        register = self.leaves.setdefault(leaf, len(self.instructions))
        if register == len(self.instructions):
            self.instructions.append(Instruction("leaf", (), self._needs(leaf), leaf))
        return register

    def _compile(self, node: Expr | Rel) -> int:
        match node:
            case Op():
                return self._operation(node)
            case Rel():
                rel = node.ascending()
                return self.op(TESTS[rel.op], self.op("-", self.add(rel.right), self.add(rel.left)))
            case Named(_, body):
                return self.add(body)
            case If(condition, then, otherwise):
                return self.op("if", self.add(condition), self.add(then), self.add(otherwise))
            case Term() if self._meaning:
                return self._term(node)
        if children(node):
            raise TypeError(f"not a formula that a program can hold: {node!r}")
        return self.leaf(node)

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
        name, args = node.name, node.args
        if not args:
            return self.op(name, self.number(1))
        if name in _ASSOCIATIVE:
            # Constants are combined first, so that they cost nothing per step.
            operands = sorted(map(self.add, args), key=lambda r: self.instructions[r].needs)
            return fold(partial(self.op, name), operands)
        if name == "^" and self._products and isinstance(args[1], Num):
            n = args[1].value
            if n.denominator == 1 and 0 < abs(n) <= LONGEST_PRODUCT:
                power = self._power(self.add(args[0]), abs(n.numerator))
                return power if n > 0 else self.op("/", self.number(1), power, source=node)
        return self.op(name, *map(self.add, args), source=node)

    def _power(self, base: int, exponent: int) -> int:
        if exponent == 1:
            return base
        root = self._power(base, exponent // 2)
        square = self.op("*", root, root)
        return self.op("*", square, base) if exponent % 2 else square


class Frame(Generic[Value]):
    """A program's registers in one arithmetic, each filled when it is first asked for.

    `leaf` gives the values of the leaves that are not numbers.
    """

    def __init__(
        self, program: Program, arithmetic: Arithmetic[Value], leaf: Callable[[Expr], Value]
    ) -> None:
        self.program, self.arithmetic, self.leaf = program, arithmetic, leaf
        self._values: dict[int, Value] = {}

    def __call__(self, node: Expr | Rel) -> Value:
        return self.value(self.program.add(node))

    def value(self, register: int) -> Value:
        found = self._values.get(register)
        if found is None:
            found = self._values[register] = self.compute(register)
        return found

    def compute(self, register: int) -> Value:
        op, args, _, source = self.program.instructions[register]
        if args or source is None:
            return self.arithmetic.operations[op](*map(self.value, args))
        return (
            self.arithmetic.number(source.value) if isinstance(source, Num) else self.leaf(source)
        )

    def function(self, expr: Expr, unknown: Expr) -> Callable[[Value], Value]:
        """The formula as a function of one leaf. What does not depend on it is computed once."""
        program = self.program
        output, x = program.add(expr), program.add(unknown)
        between = program.dependents(output, x)
        inputs = {output, *(arg for register in between for arg in program[register].args)}
        registers: list[Any] = [None] * len(program)
        for register in inputs.difference(between):
            registers[register] = self.value(register)
        code = program.code(between, self.arithmetic.operations)

        def evaluate(value: Value) -> Value:
            registers[x] = value
            execute(code, registers)
            result: Value = registers[output]
            return result

        return evaluate


def execute(code: Code, registers: MutableSequence[Value]) -> None:
    for out, operation, fetch in code:
        registers[out] = operation(*fetch(registers))


def _fetch(args: tuple[int, ...]) -> Callable[[Any], Any]:
    return itemgetter(*args) if len(args) > 1 else itemgetter(slice(args[0], args[0] + 1))
