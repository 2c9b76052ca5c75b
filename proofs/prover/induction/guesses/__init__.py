"""Guesses at the auxiliary statements that a mathematician would try. None is trusted."""
