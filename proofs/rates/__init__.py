"""Whole theorems about vectors: one-step inequalities, chained to a claim about every t."""
