"""A program's registers as affine forms.

What does not vary with t is enclosed beforehand, in Arb. What depends on t alone, such as
log(t + 1), is computed once for all lanes into a table. The rest is computed at every step.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import cast

from numerics.arithmetic.evaluator import Evaluator, Routine
from numerics.orbit.checklist import Checklist
from numerics.sweep.kernel import functions
from numerics.sweep.kernel.affine import Affine, Truth
from numerics.sweep.kernel.assembly import Loop, broadcast, cell, cells, load
from numerics.sweep.kernel.layout import Layout
from numerics.sweep.kernel.reals import Double, Packed
from proofs.formula.program import TESTS, Needs


class Registers:
    def __init__(self, checklist: Checklist, kind: type[Packed], layout: Layout) -> None:
        self.stepper, self.kind, self._layout = checklist.stepper, kind, layout
        self._program = program = checklist.stepper.program
        self._operations = functions.affine_forms(kind).operations
        self.t = Double(broadcast(cell(0)))
        self.constants: list[int] = []
        """The registers whose enclosures the host stores, each under ("constant", register)."""
        self.columns = 1
        self._tabulated: dict[int, range] = {}
        numbers = layout.read_all("state", kind, 2 * len(checklist.stepper.state))
        self.state = list(zip(numbers[::2], map(abs, numbers[1::2]), strict=True))
        """Midpoints and radii."""
        self._forms = {
            x: Affine(mid, kind.lift(kind.TINY) if kind.TINY else None, {i: radius})
            for i, (x, (mid, radius)) in enumerate(
                zip(checklist.stepper.state, self.state, strict=True)
            )
        }
        needed = program.needed([*checklist.outputs, *checklist.stepper.update])
        self._counting = set(program.needed(self._discrete(needed, checklist)))
        for register in needed:
            step = program[register]
            if step.needs > Needs.INDEX and step.args and step.op not in TESTS.values():
                self._forms[register] = self._apply(register, self.__getitem__)

    def __getitem__(self, register: int) -> Affine:
        if register not in self._forms:
            self._forms[register] = self._input(register)
        return self._forms[register]

    def truth(self, register: int, form: Callable[[int], Affine] | None = None) -> Truth:
        step = self._program[register]
        return cast("Truth", self._operations[step.op]((form or self.__getitem__)(step.args[0])))

    def table(self) -> Loop:
        """The loop that fills the table from its first column, which holds t."""
        forms: dict[int, Affine] = {}

        def form(register: int) -> Affine:
            return forms[register] if register in forms else self._literal(register)

        for register in self._program.needed(self._tabulated):
            step = self._program[register]
            if step.needs == Needs.INDEX and step.op not in TESTS.values():
                index = Affine(self.kind.widen(Double(load(cells(0)))))
                forms[register] = self._apply(register, form) if step.args else index
        stores = [
            (cells(column), part.node)
            for register, columns in self._tabulated.items()
            for column, part in zip(
                columns,
                (*forms[register].mid.parts(), *forms[register].radius.parts()),
                strict=True,
            )
        ]
        return Loop(stores, across_steps=True)

    def _apply(self, register: int, form: Callable[[int], Affine]) -> Affine:
        step = self._program[register]
        if step.op == "if":
            return functions.choose(self.truth(step.args[0], form), *map(form, step.args[1:]))
        operation = self._operations[step.op]
        counting = register in self._counting or step.needs == Needs.INDEX
        if step.op in functions.ON_MIDPOINTS and counting and Needs.STATE not in step.needs:
            return functions.keeping_integers(step.op, operation, *map(form, step.args))
        return operation(*map(form, step.args))

    def _discrete(self, needed: Iterable[int], checklist: Checklist) -> Iterable[int]:
        """The registers whose exact value decides a branch, a rounding or the sign of a power."""
        yield from checklist.when
        for step in (self._program[register] for register in needed):
            if step.op in ("if", "floor", "ceil", "^"):
                yield step.args[step.op == "^"]

    def _input(self, register: int) -> Affine:
        kind, step = self.kind, self._program[register]
        if step.needs == Needs.NOTHING:
            return self._literal(register)
        if step.needs == Needs.PARAMETERS:
            self.constants.append(register)
            mid, radius = self._layout.read_all(("constant", register), kind, 2, varies=False)
            return Affine(mid, abs(radius))
        if not step.args:
            return Affine(kind.widen(self.t))
        columns = self._tabulated[register] = range(self.columns, self.columns + 2 * kind.PARTS)
        self.columns = columns.stop
        return functions.joined(kind, [Double(broadcast(cell(column))) for column in columns])

    def _literal(self, register: int) -> Affine:
        routine = Routine(self._program, [register])
        constants = routine.constants({})
        return functions.literal(self.kind, lambda: Evaluator(routine, constants).balls[register])
