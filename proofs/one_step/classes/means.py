"""Means of vectors, squares of means, and vectors whose mean square is zero."""

from __future__ import annotations

from collections.abc import Iterator

from proofs.formula.tree import ZERO, Op
from proofs.one_step.scene import FactOffer, Scene, offer


def offers(scene: Scene) -> Iterator[FactOffer]:
    frame, vectors = scene.frame, scene.vectors
    for hypothesis in scene.hypotheses:
        sides = (hypothesis.left, hypothesis.right)
        for side, other in (sides, sides[::-1]) if hypothesis.op == "==" else (sides,):
            match side:
                case Op("mean", (Op("^", (Op("norm", (v,)), _)),)) | Op("^", (Op("norm", (v,)), _)):
                    if other == ZERO:
                        basis = scene.basis()
                        scene.zeros.append(v)
                        yield from (offer("vanishing", v, basis.vector(u)) for u in basis.atoms)
    steady = [frame.atom(u) for u in vectors if not frame.atoms[u].sources]
    for number in scene.reached:
        if (atom := frame.atoms[number]).op != "mean":
            continue
        if atom.is_vector:
            inside = frame.written(atom.args[0], is_vector=True)
            yield from (offer("mean_dot", inside, u) for u in steady)
        elif (number, number) in scene.products:
            yield offer("mean_square", frame.written(atom.args[0]))
