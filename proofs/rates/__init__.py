"""Whole theorems about vectors: one-step inequalities, chained to a claim about every t."""

from proofs.rates.search import TheoremSearch

__all__ = ["TheoremSearch"]
