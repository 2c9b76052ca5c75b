"""Proofs of theorems with sums, from proofs about their running sequences."""
