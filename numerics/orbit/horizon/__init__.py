"""Rigorous enclosures of a recurrence's state at any t. docs/evaluation.md has the bounds."""

from numerics.orbit.horizon.driver import Horizon, TooFar

__all__ = ["Horizon", "TooFar"]
