"""A theorem about vectors, its proof and its counterexample, as a paper has them.

statement puts the declarations and the method in words, and instance a counterexample. outline
decides which links of a proof the reader is shown. combination writes a sum of inequalities, and
scalars the telescoping or induction after it. letters and short_forms keep the formulas short.
"""
