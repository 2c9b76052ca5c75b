"""The bridge between formula trees and SymPy.

SymPy simplifies as it builds (`x/x` is 1), so a round trip may widen a formula's domain. Whoever
needs the side conditions takes them from the original tree.
"""

from proofs.symbolic.expressions import (
    INDEX,
    Scalar,
    apply,
    compare,
    gram_symbols,
    symbol,
    to_sympy,
)
from proofs.symbolic.factors import factored
from proofs.symbolic.forms import grouped, simplest, tidy
from proofs.symbolic.trees import from_sympy

__all__ = [
    "INDEX",
    "Scalar",
    "apply",
    "compare",
    "factored",
    "from_sympy",
    "gram_symbols",
    "grouped",
    "simplest",
    "symbol",
    "tidy",
    "to_sympy",
]
