"""Generate the loop that takes one step and makes one comparison in every lane."""

from __future__ import annotations

from collections.abc import Iterable
from functools import reduce
from math import inf
from operator import and_, or_

from numerics.orbit.checklist import Check, Checklist
from numerics.sweep.kernel.affine import Truth
from numerics.sweep.kernel.assembly import FALSE, TRUE, Loop, Mask, Stores, module
from numerics.sweep.kernel.layout import Layout
from numerics.sweep.kernel.reals import Double, Packed
from numerics.sweep.kernel.registers import Registers
from numerics.sweep.kernel.state import next_state

COUNTS = ("holds", "fails", "open", "unsure")
"""`open` counts the steps left undecided, `unsure` those among them where `always` is."""
RECORDS = ("violation", "closest", "tie", "opened")
"""Each keeps the least key so far, with its t and its state."""


class Source:
    """The code for a checklist in one number format, and where it keeps its data."""

    def __init__(self, checklist: Checklist, kind: type[Packed], width: int) -> None:
        self.checklist, self.kind, self.width = checklist, kind, width
        self.layout = layout = Layout()
        # The tally comes first, so that a block of steps can be taken back out of it as a slice.
        for name in (*COUNTS, "ended"):
            layout.places(name)
        for name in RECORDS:
            layout.places((name, "key")), layout.places((name, "t"))
            layout.places((name, "state"), 2 * kind.PARTS * len(checklist.stepper.state))
        self.tally = slice(0, layout.size)
        self.registers = Registers(checklist, kind, layout)
        self._t = self.registers.t
        steps = self._steps()
        self.text = module({"steps": steps, "tabulate": self.registers.table()}, width)

    def _steps(self) -> Loop:
        registers, layout, checklist = self.registers, self.layout, self.checklist
        always, when, claim = (
            _conjunction(map(registers.truth, tests))
            for tests in (
                checklist.always,
                checklist.when,
                [check.truth for check in checklist.checks],
            )
        )
        running = layout.read("ended") > self._t if checklist.always else TRUE
        present = running & ~always.fails
        defined = _all((radius * 0).equals(0) for _, radius in registers.state)
        compared = running & always.holds & when.holds & defined
        decided = compared & (claim.holds | claim.fails)
        masks = {
            "holds": compared & claim.holds,
            "fails": compared & claim.fails,
            "open": present & ~decided & ~(always.holds & when.fails),
            "unsure": present & ~always.holds,
        }
        ties = [registers[check.difference].zero().holds for check in checklist.checks]
        margins = (
            self._margin(c).where(~tie, inf) for c, tie in zip(checklist.checks, ties, strict=True)
        )
        margin, tie = reduce(Double.min, margins).where(decided, inf), decided & reduce(or_, ties)
        closer = margin < layout.read(("closest", "key"))
        unusual = [
            *layout.update("ended", running & always.fails, self._t),
            *self._first("violation", masks["fails"]),
            *self._first("opened", masks["open"]),
            *self._first("tie", tie),
            *(store for name in COUNTS[1:] for store in self._count(name, masks[name])),
        ]
        eventful = running & (~masks["holds"] & ~(always.holds & when.fails) | tie)
        return Loop(
            [*next_state(registers, layout), *self._count("holds", masks["holds"])],
            [(closer, self._record("closest", closer, margin)), (eventful, unusual)],
        )

    def _count(self, name: str, mask: Mask) -> Stores:
        return self.layout.write(name, self.layout.read(name) + Double.lift(1).where(mask, 0))

    def _margin(self, check: Check) -> Double:
        left, right = (abs(self.registers[side].mid) for side in (check.left, check.right))
        margin = (self.registers[check.difference].mid / left.max(right)).rank()
        return -abs(margin) if self.checklist.is_equation(check) else margin

    def _first(self, name: str, mask: Mask) -> Stores:
        return self._record(name, mask & (self._t < self.layout.read((name, "key"))), self._t)

    def _record(self, name: str, mask: Mask, key: Double) -> Stores:
        state = [part for ball in self.registers.state for part in ball]
        return [
            *self.layout.update((name, "key"), mask, key),
            *self.layout.update((name, "t"), mask, self._t),
            *self.layout.update((name, "state"), mask, *state),
        ]


def _all(masks: Iterable[Mask]) -> Mask:
    return reduce(and_, masks, TRUE)


def _conjunction(truths: Iterable[Truth]) -> Truth:
    truths = list(truths)
    return Truth(_all(t.holds for t in truths), reduce(or_, (t.fails for t in truths), FALSE))
