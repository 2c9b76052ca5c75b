"""Sweeps of a study that allows many sequences.

`coverage` follows their `region` through its `stages`, hands the engines an `envelope`, and reports
the violations of `witnesses`.
"""
