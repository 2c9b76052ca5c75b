"""Random functions. Each draw is a function of its own class, and its mean has the same points."""

from __future__ import annotations

from proofs.formula.tree import MapName
from proofs.one_step.scene import Level, Scene


def add_points(scene: Scene) -> None:
    for component in scene.visited("component"):
        mean = scene.visit(MapName(component.declaration.of[0]))
        for point in list(component.points.values()):
            scene.add_point(mean, point)
        if component.tangents and scene.level >= Level.FURTHER:
            # A proximal step on the draw bounds the mean only through the draw's own values.
            for point in list(mean.points.values()):
                scene.add_point(component, point)
        for solution, declaration in scene.solutions:
            if component.declaration.of[0] in declaration.of:
                scene.add_point(component, solution)
