"""The replay of a counterexample."""
