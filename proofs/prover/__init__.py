"""The search for a proof. Whatever it finds goes through the checker before it is returned."""

from proofs.prover.induction.strategy import Open, Proof, holds, prove

__all__ = ["Open", "Proof", "holds", "prove"]
