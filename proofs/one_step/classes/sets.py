"""Convex sets, through projections, linear minimizers and constrained minimizers."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, product

from proofs.formula.tree import MapName
from proofs.one_step.scene import FactOffer, Scene, offer


def add_points(scene: Scene) -> None:
    """Any vector of the relation may be a point of a set."""
    frame = scene.frame
    vectors = [
        frame.atom(x)
        for x in scene.reached
        if frame.atoms[x].op == "opaque" and frame.atoms[x].is_vector
    ]
    for declaration in scene.setting.declarations:
        if declaration.kind == "convex_set":
            region = scene.visit(MapName(declaration.name))
            for vector in vectors:
                if scene.is_inside(region, vector):
                    scene.add_point(region, vector)


def offers(scene: Scene) -> Iterator[FactOffer]:
    for region in scene.visited("convex_set"):
        for tangent, b in scene.targets(region):
            yield offer("normal", region.name, tangent, b)
        if widths := region.constants("diameter"):
            inside = [point for point in region.points.values() if scene.is_inside(region, point)]
            for width, (a, b) in product(widths, combinations(inside, 2)):
                yield offer("diameter", region.name, width, a, b)
