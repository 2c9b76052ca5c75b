"""Exact multipliers and squares for linear forms with parameters. Nothing here is trusted."""
