"""From formulas to polynomials: denominators go, and function values become variables."""
