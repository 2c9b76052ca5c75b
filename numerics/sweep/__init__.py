"""Check a claim at every t over a grid of parameters.

`job` says what to check and `run` splits it into tasks for the `engines`. `judge` decides what they
cannot, and `tally` and `summary` count. `ranges` covers a study that allows many sequences.
"""
