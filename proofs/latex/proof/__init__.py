"""A typed proof as a mathematician would write it.

induction lays out lemmas, base cases and steps; argument proves one relation, as plan decides: by a
chain of estimates or a plain sum, with an identity only where a reader needs one; dependencies says
what rests on what; signs decides what is routine or elementary; forms keeps formulas short.
condensed first takes out the bookkeeping, and increments finds the inductions that telescope.
"""

from proofs.latex.proof.induction import proof_text

__all__ = ["proof_text"]
