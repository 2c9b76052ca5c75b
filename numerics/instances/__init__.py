"""Instances of theorems about vectors: `search` proposes them, and `replay` accepts them."""
