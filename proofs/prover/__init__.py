"""The search for a proof. Whatever it finds goes through the checker before it is returned."""

from proofs.prover.induction.strategy import Certified, Open
from proofs.prover.sums.strategy import ProofSearch, certify, holds, prove

__all__ = ["Certified", "Open", "ProofSearch", "certify", "holds", "prove"]
