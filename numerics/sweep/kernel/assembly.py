"""Write a loop over vectors as LLVM IR.

The text is made of fixed templates and hexadecimal numbers, so nothing a user wrote can reach it.
No instruction carries a fast-math flag: LLVM may not reorder or simplify the arithmetic.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import TypeAlias

BLOCK = 65536
"""The most steps in one call."""
STRIDE = BLOCK + 24
"""The length of a column of the table. The padding keeps columns out of each other's cache sets."""
VECTOR = 4
TYPES = {
    "W": str(VECTOR),
    "V": f"<{VECTOR} x double>",
    "I": f"<{VECTOR} x i64>",
    "M": f"<{2 * VECTOR} x i32>",
    "B": f"<{VECTOR} x i1>",
}
INTRINSICS = {"fabs": 1, "sqrt": 1, "floor": 1, "fmuladd": 3}


@dataclass(frozen=True, eq=False)
class Node:
    """One instruction. Its template has {0}, {1}, ... for the inputs, and {V}, {I}, {M}, {B} for
    vectors of doubles, integers, masks and booleans, and {lane} for the vector's first lane."""

    template: str
    inputs: tuple[Node, ...] = ()
    varies: bool = False
    """Whether it has to be computed again at each step."""


def node(template: str, *inputs: Node) -> Node:
    return Node(template, inputs, any(source.varies for source in inputs))


def splat(kind: str, scalar: str, *inputs: Node) -> Node:
    """The same scalar in every lane."""
    first = node(f"insertelement {kind} poison, {scalar}, i32 0", *inputs)
    return node(f"shufflevector {kind} {{0}}, {kind} poison, <{{W}} x i32> zeroinitializer", first)


def slot(place: int) -> Node:
    """The address of a vector of the workspace."""
    return _lanes(node(f"getelementptr [{{width}} x double], ptr %work, i64 {place}"))


def cell(column: int) -> Node:
    """The address of this step's entry in a column of the table."""
    head = node(f"getelementptr double, ptr %table, i64 {column * STRIDE}")
    return Node("getelementptr double, ptr {0}, i64 %i", (head,), varies=True)


def cells(column: int) -> Node:
    """The address of the entries from this step on, one for each lane."""
    return _lanes(cell(column))


def _lanes(address: Node) -> Node:
    return node("getelementptr double, ptr {0}, i64 {lane}", address)


def load(address: Node, *, varies: bool = True) -> Node:
    return Node("load {V}, ptr {0}, align 8", (address,), varies)


def broadcast(address: Node) -> Node:
    return splat("{V}", "double {0}", node("load double, ptr {0}, align 8", address))


@dataclass(frozen=True)
class Mask:
    """A truth value for each lane, held as 64 equal bits.

    LLVM would pack and unpack vectors of booleans around every logical operation.
    """

    bits: Node

    @staticmethod
    def of(flags: Node) -> Mask:
        return Mask(node("bitcast {I} {0} to {M}", node("sext {B} {0} to {I}", flags)))

    @property
    def flags(self) -> Node:
        return node("icmp slt {I} {0}, zeroinitializer", node("bitcast {M} {0} to {I}", self.bits))

    def __and__(self, other: Mask) -> Mask:
        if TRUE in (self, other):
            return other if self == TRUE else self
        return Mask(node("and {M} {0}, {1}", self.bits, other.bits))

    def __or__(self, other: Mask) -> Mask:
        if FALSE in (self, other):
            return other if self == FALSE else self
        return Mask(node("or {M} {0}, {1}", self.bits, other.bits))

    def __invert__(self) -> Mask:
        if self in (TRUE, FALSE):
            return FALSE if self == TRUE else TRUE
        return Mask(node("xor {M} {0}, {1}", self.bits, TRUE.bits))


FALSE, TRUE = (Mask.of(splat("{B}", f"i1 {value}")) for value in (0, 1))

Stores: TypeAlias = Sequence[tuple[Node, Node]]
"""Addresses with their new values."""


@dataclass(frozen=True)
class Loop:
    """`void name(work, table, count)`. A list of stores is computed before any is made."""

    stores: Stores
    gated: Sequence[tuple[Mask, Stores]] = ()
    """Stores that change nothing outside a mask, and are skipped while it is empty."""
    across_steps: bool = False
    """Whether the lanes are consecutive steps instead of grid points."""


def module(loops: Mapping[str, Loop], width: int) -> str:
    """Each loop on `width` lanes, as several vectors whose chains of dependence can overlap."""
    lines = [
        f"declare {TYPES['V']} @llvm.{name}.v{VECTOR}f64({', '.join([TYPES['V']] * arity)})"
        for name, arity in INTRINSICS.items()
    ]
    for name, loop in loops.items():
        lines += _Listing(width).function(name, loop)
    return "\n".join(lines)


class _Listing:
    def __init__(self, width: int) -> None:
        self._width = width
        self._names: dict[Node, tuple[str, ...]] = {}
        self._texts: dict[str, str] = {}
        self._entry: list[str] = []
        self._body: list[str] = []

    def function(self, name: str, loop: Loop) -> list[str]:
        self._name(*(part for store in loop.stores for part in store))
        for number, (mask, stores) in enumerate(loop.gated):
            self._gate(f"gate{number}", mask, stores)
        self._store(loop.stores)
        return [
            f"define void @{name}(ptr noalias %work, ptr noalias %table, i64 %count) nounwind {{",
            *("entry:", *self._entry, "br label %step"),
            *("step:", "%i = phi i64 [0, %entry], [%next, %end]", *self._body, "br label %end"),
            *("end:", f"%next = add i64 %i, {self._width if loop.across_steps else 1}"),
            *("%more = icmp slt i64 %next, %count", "br i1 %more, label %step, label %done"),
            *("done:", "ret void", "}"),
        ]

    def _name(self, *roots: Node) -> None:
        pending = list(reversed(roots))
        while pending:
            top = pending[-1]
            if missing := [source for source in top.inputs if source not in self._names]:
                pending += missing
            else:
                lanes = range(0, self._width, VECTOR)
                self._names[top] = tuple(self._instruction(top, lane) for lane in lanes)
                pending.pop()

    def _instruction(self, top: Node, lane: int) -> str:
        inputs = (self._names[source][lane // VECTOR] for source in top.inputs)
        return self._emit(
            top.template.format(*inputs, **TYPES, lane=lane, width=self._width), top.varies
        )

    def _emit(self, text: str, varies: bool = True) -> str:
        if text not in self._texts:
            self._texts[text] = name = f"%v{len(self._entry) + len(self._body)}"
            (self._body if varies else self._entry).append(f"{name} = {text}")
        return self._texts[text]

    def _store(self, stores: Stores) -> None:
        self._name(*(part for store in stores for part in store))
        for address, value in stores:
            for place, name in zip(self._names[address], self._names[value], strict=True):
                self._body.append(f"store {TYPES['V']} {name}, ptr {place}, align 8")

    def _gate(self, label: str, mask: Mask, stores: Stores) -> None:
        self._name(flags := mask.flags)
        lanes = reduce(lambda a, b: self._emit(f"or {TYPES['B']} {a}, {b}"), self._names[flags])
        bits = self._emit(f"bitcast {TYPES['B']} {lanes} to i{VECTOR}")
        taken = self._emit(f"icmp ne i{VECTOR} {bits}, 0")
        self._body += [f"br i1 {taken}, label %{label}, label %{label}.after", f"{label}:"]
        visible = dict(self._names), dict(self._texts)
        self._store(stores)
        self._names, self._texts = visible
        self._body += [f"br label %{label}.after", f"{label}.after:"]
