"""Formulas and text as LaTeX."""

from proofs.latex.characters import escape
from proofs.latex.printer import Printer, latex

__all__ = ["Printer", "escape", "latex"]
