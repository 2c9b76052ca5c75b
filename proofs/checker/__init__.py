"""The certificate checker. It uses the standard library only, and nothing outside this folder.

Read it in this order: names, formulas, syntax, declarations, theorem; polynomials, ledger, signs,
lemmas, series, termwise; rules, versions, proof; vectors; certificate.
"""

from .certificate import check
from .syntax import Rejected
from .theorem import Theorem, read_theorem
from .versions import FORMAT, VERSION, version_needed

__all__ = ["FORMAT", "VERSION", "Rejected", "Theorem", "check", "read_theorem", "version_needed"]
