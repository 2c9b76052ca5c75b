"""Nesterov's momentum: v = w + β(w − w_previous) and w' = v − η∇f(v; ξ), with w₋₁ = w₀."""

from fractions import Fraction

from proofs.formula.tree import Num
from proofs.methods.method import Method

NESTEROV = Method(
    "nesterov",
    {"momentum": Num(Fraction(9, 10))},
    lambda w, push, descent: w + push - descent(w + push),
)
