"""The replay, which alone decides whether a counterexample is one. It imports none of the search.

Read it in this order: aggregates, valuation, ranges, past, ties, shape, transition,
leap, trajectory.
"""

from numerics.refutation.replay.trajectory import Replayed, replay

__all__ = ["Replayed", "replay"]
