"""Exact multipliers and squares for linear forms with parameters. Nothing here is trusted.

`problem` has the types, and `search` the method. `identity` turns the requirements into linear
equations, which `family` solves exactly and `pencil` in floats. `support` drops premises; `pins`,
`interpolation` and `ansatz` propose equations; `answer` and `squares` finish.
"""

from proofs.one_step.multipliers.screen import is_feasible, solve_at
from proofs.one_step.multipliers.search import solutions

__all__ = ["is_feasible", "solutions", "solve_at"]
