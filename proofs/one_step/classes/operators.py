"""Operators. A resolvent is one more point, at which the checker knows the operator's value."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations

from proofs.one_step.scene import FactOffer, Scene, offer

FACTS = {
    "monotone": "monotone",
    "strongly_monotone": "strongly_monotone",
    "cocoercive": "cocoercive",
    "lipschitz": "lipschitz_operator",
}


def offers(scene: Scene) -> Iterator[FactOffer]:
    for operator in scene.visited("operator"):
        for a, b in combinations(operator.points.values(), 2):
            for name, listed in operator.properties.items():
                for constants in listed:
                    yield offer(FACTS[name], operator.name, *constants, a, b)
