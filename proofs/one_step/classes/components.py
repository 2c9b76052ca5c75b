"""Random functions. Each draw is a function of its own class, and its mean has the same points."""

from __future__ import annotations

from proofs.formula.tree import MapName
from proofs.one_step.scene import Scene


def add_points(scene: Scene) -> None:
    for component in scene.visited("component"):
        mean = scene.visit(MapName(component.declaration.of[0]))
        for point in list(component.points.values()):
            scene.add_point(mean, point)
        for solution, declaration in scene.solutions:
            if component.declaration.of[0] in declaration.of:
                scene.add_point(component, solution)
