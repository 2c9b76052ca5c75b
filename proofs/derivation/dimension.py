"""What `dimension` means for the constant vectors: they have to fit into it."""

from __future__ import annotations

from itertools import combinations

from proofs.derivation.oracle import dimension_in
from proofs.derivation.variables import DIMENSION
from proofs.derivation.vectors import gram_determinant
from proofs.formula.tree import ONE, ZERO, Rel, Sym, gram_entries, lift, symbols
from proofs.laws.conditions import Facts


def is_open(facts: Facts, nodes: tuple[Rel, ...]) -> bool:
    """Whether the dimension is spoken of, and not fixed at a number."""
    return DIMENSION in symbols(*facts.assume, *nodes) and dimension_in(facts.assume) is None


def dimension_conditions(facts: Facts, nodes: tuple[Rel, ...]) -> tuple[Rel, ...]:
    """Vectors exist in dimension d exactly when their Gram matrix has rank at most d."""
    if DIMENSION not in symbols(*facts.assume, *nodes):
        return ()
    dimension, fixed = Sym(DIMENSION), dimension_in(facts.assume)
    pairs = (entry.vectors for entry in gram_entries(*nodes) if not entry.is_norm)
    vectors = sorted({name for pair in pairs for name in pair})
    found = [] if fixed else [Rel(">=", dimension, ONE)]
    whole = Facts((*facts.assume, *found), facts.integers | {DIMENSION})
    for size in range((fixed or 1) + 1, len(vectors) + 1):
        volumes = [gram_determinant(group) for group in combinations(vectors, size)]
        if fixed or whole.imply(Rel("<", dimension, lift(size))):
            return (*found, *(Rel("==", volume, ZERO) for volume in volumes))
        # No volume is negative, so this says that each is 0 unless there is room for it.
        found += [Rel(">=", volume * (dimension - size), ZERO) for volume in volumes]
    return tuple(found)
