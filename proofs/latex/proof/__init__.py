"""A typed proof as a mathematician would write it.

induction lays out lemmas, base cases and steps; argument proves one relation, by a chain of
estimates and then an identity; dependencies says what rests on what; signs decides what is
routine; forms keeps formulas short. With sums, condensed first takes out the bookkeeping, and
increments finds the inductions that telescope.
"""

from proofs.latex.proof.induction import proof_text

__all__ = ["proof_text"]
