"""Exact multipliers and squares for linear forms with parameters. Nothing here is trusted."""

from proofs.one_step.multipliers.search import is_feasible, solutions, solve_at

__all__ = ["is_feasible", "solutions", "solve_at"]
