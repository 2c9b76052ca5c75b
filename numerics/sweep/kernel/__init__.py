"""Compile a recurrence and a claim into soundly rounded vector code.

`reals` has the two number formats, `affine` and `functions` the error bounds, `source` the loop,
and `lanes` runs it. docs/rounding.md gives the rounding argument.
"""
