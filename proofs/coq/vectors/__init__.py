"""Theorems about vectors in Coq (docs/coq.md)."""
