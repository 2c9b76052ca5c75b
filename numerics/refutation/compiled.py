"""A formula compiled for the re-check: cheaply with rationals, or fully with closed forms."""

from __future__ import annotations

from collections.abc import Collection

from numerics.arithmetic.evaluator import Routine
from numerics.arithmetic.exact import EXACT, RATIONALS
from proofs.formula.program import Needs, Program, usual_needs
from proofs.formula.tree import Expr, Rel, Sym


class Compiled:
    def __init__(self, node: Expr | Rel, irrational: Collection[str], *, closed: bool) -> None:
        self.node = node
        """Held so that its id, by which this is looked up, is not reused."""

        def needs(leaf: Expr) -> Needs:
            # An irrational parameter is given as a ball at each run, like a term.
            given = isinstance(leaf, Sym) and leaf.name in irrational
            return Needs.STATE if given else usual_needs(leaf)

        program = Program(needs=needs)
        self.output = program.add(node)
        state = {x: r for x, r in program.leaves.items() if program[r].needs is Needs.STATE}
        self.inputs = tuple(state)
        exactly = EXACT if closed else RATIONALS
        self.routine = Routine(program, [self.output], list(state.values()), exactly)
