"""The arithmetics in which formulas are evaluated: exact numbers, balls and ranges."""
