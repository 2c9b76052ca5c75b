"""The certificate checker. It uses the standard library only, and nothing outside this folder.

Read it in this order: names, formulas, syntax, theorem; polynomials, ledger, signs, lemmas, pi;
rules, proof.
"""

from .proof import FORMAT, VERSION, check
from .syntax import Rejected
from .theorem import Theorem, read_theorem

__all__ = ["FORMAT", "VERSION", "Rejected", "Theorem", "check", "read_theorem"]
