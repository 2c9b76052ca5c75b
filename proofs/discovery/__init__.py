"""Expansions and guesses for `rateproof find`. Nothing here is trusted: the prover comes after."""
