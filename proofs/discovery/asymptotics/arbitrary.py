"""The constants in an expansion that depend on the start, such as the C of 1/t + C/t²."""

from __future__ import annotations

from fractions import Fraction

from proofs.formula.tree import Expr, Named, Num, walk


class _Arbitrary(Num):
    def __reduce__(self) -> str:
        """It is recognised by its identity, in whichever process."""
        return "ARBITRARY"


ARBITRARY = _Arbitrary(Fraction(137, 101))
"""What a constant that depends on the start is worth at the sample points."""


def arbitrary_constants(*formulas: Expr) -> tuple[str, ...]:
    found = (e for e in walk(*formulas) if isinstance(e, Named) and e.body is ARBITRARY)
    return tuple(dict.fromkeys(constant.name for constant in found))
