"""A theorem about vectors, its proof and its counterexample, as a paper has them.

statement puts the declarations and the method in words. outline decides which links of a proof the
reader is shown; combination and scalars write the two kinds that do the work, with the help of
inequalities (what each is called), letters (names for quantities) and short_forms.
"""
