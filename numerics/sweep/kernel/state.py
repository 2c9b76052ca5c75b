"""Carry the error of the state from one step to the next."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations_with_replacement

from numerics.sweep.kernel.affine import INFLATION, Affine, total
from numerics.sweep.kernel.assembly import Node
from numerics.sweep.kernel.layout import Layout
from numerics.sweep.kernel.reals import Packed, U
from numerics.sweep.kernel.registers import Registers


def pairs(size: int) -> list[tuple[int, int]]:
    """The entries of a symmetric matrix that are stored."""
    return list(combinations_with_replacement(range(size), 2))


def next_state(registers: Registers, layout: Layout) -> list[tuple[Node, Node]]:
    forms = [registers[register] for register in registers.stepper.update]
    tiny = registers.kind.TINY
    stores = []
    if registers.stepper.coupled:
        shape = _next_ellipsoid(registers, layout, forms)
        stores = layout.write("ellipsoid", *shape.values())
        radii = [abs(shape[i, i]).sqrt() * INFLATION for i in range(len(forms))]
    else:
        radii = [
            form.radius.multiply_add(INFLATION, 2 * tiny) if tiny else form.radius for form in forms
        ]
    # A midpoint below TINY is dropped, since subnormal numbers are slow. The radius covers it.
    mids = [form.mid.where(abs(form.mid) >= tiny, 0) if tiny else form.mid for form in forms]
    return stores + layout.write(
        "state", *(x for ball in zip(mids, radii, strict=True) for x in ball)
    )


def _next_ellipsoid(
    registers: Registers, layout: Layout, forms: Sequence[Affine]
) -> dict[tuple[int, int], Packed]:
    """P' = (1 + 1/n)·J·P·Jᵀ + (1 + n)·k·diag(δ²) holds J·e + δ for each e in the ellipsoid P.

    A box would have to grow at every step to hold its own rotated image.
    """
    kind, size = registers.kind, len(forms)
    stored = layout.read_all("ellipsoid", kind, len(pairs(size)))
    shape = {
        ij: p for (i, j), p in zip(pairs(size), stored, strict=True) for ij in ((i, j), (j, i))
    }
    inverses = [(kind.lift(1) / radius).where(radius > 0, 0) for _, radius in registers.state]
    jacobian = [{j: slope * inverses[j] for j, slope in form.slopes.items()} for form in forms]
    half = [
        [total(*((a, shape[m, j]) for m, a in row.items())) for j in range(size)]
        for row in jacobian
    ]
    n = abs(kind.widen(registers.t - (registers.stepper.start - 1)))
    growth, share = (kind.lift(1) / n + 1) * (1 + 8 * U), (n + 1) * (size * INFLATION)
    # Rounding moves entry (i, j) by at most γ·G_i·G_j, and such a matrix is below γ·k·diag(G²).
    rounding = 8 * size * (size + 2) * U
    result = {}
    for i, j in pairs(size):
        moved = total(*((half[i][m], a) for m, a in jacobian[j].items()))
        fresh = linear = None
        if i == j:
            fresh = total((forms[i].slack, INFLATION), (kind.lift(2 * kind.TINY), 1))
            linear = forms[i].linear
        entry = total(
            (moved, growth), (total((fresh, fresh)), share), (total((linear, linear)), rounding)
        )
        result[i, j] = entry or kind.lift(0)
    return result
