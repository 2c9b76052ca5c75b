"""Exact multipliers and squares for linear forms with parameters. Nothing here is trusted.

`problem` has the types, and `search` the method.
"""

from proofs.one_step.multipliers.screen import is_feasible, solve_at
from proofs.one_step.multipliers.search import solutions

__all__ = ["is_feasible", "solutions", "solve_at"]
