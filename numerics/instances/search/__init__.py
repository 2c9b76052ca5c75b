"""The search for instances. It is not trusted: whatever it returns has passed the replay."""

from numerics.instances.search.cases import find_witness, refute

__all__ = ["find_witness", "refute"]
