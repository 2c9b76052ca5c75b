"""The certificate checker. It uses the standard library only, and nothing outside this folder.

Read it in this order: names, formulas, polynomials, lemmas, pi, scope, proof.
"""

from .formulas import Rejected
from .proof import FORMAT, VERSION, Theorem, check, read_theorem

__all__ = ["FORMAT", "VERSION", "Rejected", "Theorem", "check", "read_theorem"]
