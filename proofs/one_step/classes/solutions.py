"""Declared minimizers, zeros and fixed points."""

from __future__ import annotations

from collections.abc import Iterator

from proofs.formula.tree import MapName
from proofs.one_step.scene import FactOffer, Level, Scene, offer


def add_points(scene: Scene) -> None:
    for component in scene.visited("component"):
        scene.visit(MapName(component.declaration.of[0]))
    for solution, declaration in scene.solutions:
        names = [MapName(name) for name in declaration.of]
        if not any(name in scene.maps for name in names):
            continue
        members = [scene.visit(name) for name in names]
        points = [point for member in members for point in member.points.values()]
        for member in members:
            key = scene.add_point(member, solution)
            if declaration.kind == "minimizer":
                member.tangents[solution] = key
            is_set = member.declaration.kind == "convex_set"
            for point in points if is_set or scene.level >= Level.FURTHER else ():
                if scene.is_inside(member, point):
                    scene.add_point(member, point)


def offers(scene: Scene) -> Iterator[FactOffer]:
    for solution, declaration in scene.solutions:
        if declaration.kind != "minimizer" or MapName(declaration.of[0]) not in scene.maps:
            continue
        members = [scene.maps[MapName(name)] for name in declaration.of]
        for key, point in members[0].points.items():
            if all(key in m.points and scene.is_inside(m, point) for m in members):
                yield offer("minimal", solution, point)
                if len(members) == 1 and scene.level >= Level.FURTHER:
                    for bound in members[0].constants("smooth"):
                        yield offer(
                            "smooth_minimal", members[0].name, bound, solution, point, cost=1
                        )
