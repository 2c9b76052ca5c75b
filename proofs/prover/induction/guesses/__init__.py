"""Guesses at auxiliary statements."""
