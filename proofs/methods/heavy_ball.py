"""Polyak's heavy ball: w' = w − η∇f(w; ξ) + β(w − w_previous), with w₋₁ = w₀."""

from fractions import Fraction

from proofs.formula.tree import Num
from proofs.methods.method import Method

HEAVY_BALL = Method(
    "heavy-ball",
    {"momentum": Num(Fraction(9, 10))},
    lambda w, push, descent: w - descent(w) + push,
)
