"""What the prover knows of each function. A value of one becomes a variable with bounds."""

from __future__ import annotations

from proofs.prover.algebra.context import FunctionTheory
from proofs.prover.algebra.functions import (
    exponential,
    extrema,
    factorial,
    floors,
    logarithm,
    pi,
    power,
    root,
)

FUNCTIONS: dict[str, FunctionTheory] = {
    "min": extrema,
    "max": extrema,
    "abs": extrema,
    "floor": floors,
    "ceil": floors,
    "sqrt": root,
    "^": power,
    "exp": exponential,
    "log": logarithm,
    "factorial": factorial,
    "binomial": factorial,
    "pi": pi,
}
