"""The certificate checker. It uses the standard library only, and nothing outside this folder.

Read it in this order: names, formulas, syntax, theorem; polynomials, ledger, signs, lemmas, series,
termwise; rules, versions, proof.
"""

from .proof import check
from .syntax import Rejected
from .theorem import Theorem, read_theorem
from .versions import FORMAT, VERSION, version_needed

__all__ = ["FORMAT", "VERSION", "Rejected", "Theorem", "check", "read_theorem", "version_needed"]
