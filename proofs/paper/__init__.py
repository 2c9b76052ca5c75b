"""A LaTeX paper as a source of macros and labelled displays. Nothing in it is run."""
