"""Formulas: the tree, what its operators mean, and algebra on it."""
