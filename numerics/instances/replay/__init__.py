"""The replay, which alone decides whether an instance is one. It imports none of the search.

Read it in this order: quotient, enclosure, agenda, interpreter, members, run, tail, case.
"""

from numerics.instances.replay.case import replay

__all__ = ["replay"]
