"""Check a claim at every t over a grid of parameters.

`job` says what to check and `run` splits it into tasks. `fast`, `reference` and `far` are the
engines, `judge` decides what they cannot, and `tally` and `summary` count. Where a study allows
many sequences, `coverage` follows their `region` through its `stages`, hands the engines an
`envelope`, and reports the violations of `witnesses`.
"""
