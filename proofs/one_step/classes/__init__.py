"""Which of the checker's facts to try, and where: one file for each class or kind of draw.

A file may have `add_points(scene)`, and has `offers(scene)`. The facts themselves are stated once,
in proofs/checker/vectors/facts.py. Each file sees the columns that those before it have brought.
"""

from proofs.one_step.classes import (
    components,
    convex,
    draws,
    lower_bounds,
    means,
    norms,
    operators,
    quadratic,
    sets,
    smooth,
    solutions,
)

CLASSES = (
    solutions,
    components,
    lower_bounds,
    convex,
    smooth,
    operators,
    sets,
    draws,
    norms,
    quadratic,
    means,
)
