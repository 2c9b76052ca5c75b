"""Norms that are not squared."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, permutations, product

from proofs.formula.tree import Expr, call
from proofs.one_step.scene import FactOffer, Scene, offer

MOST_NORMS = 6


def offers(scene: Scene) -> Iterator[FactOffer]:
    frame = scene.frame
    for number in frame.frozen:
        if number in frame.norms:
            yield offer("norm_sign", frame.norms[number])
            yield offer("norm_product", frame.norms[number])
        elif (pair := frame.sides(number)) and pair[0] == pair[1]:
            yield offer("norm_square", frame.atom(pair[0]))
    present = {x: frame.norms[x] for factors in scene.products for x in factors if x in frame.norms}
    vectors = list(present.values())[:MOST_NORMS]
    if not vectors:
        return
    are_multiplied = any(sum(x in present for x in factors) > 1 for factors in scene.products)
    has_squares = are_multiplied or bool(scene.vectors)

    def is_present(vector: Expr) -> bool:
        return next(iter(frame.value(call("norm", vector)).numerator))[0] in present

    for v in vectors:
        yield offer("norm_sign", v)
        if has_squares:
            yield offer("norm_product", v)
    for u, v in combinations(vectors, 2):
        for w in (v, -v):
            if is_present(u + w):
                yield offer("triangle", u, w)
            if has_squares:
                yield offer("cauchy_schwarz", u, w)
    for u, v in permutations(vectors, 2):
        first, second = (frame.columns(frame.value(vector)) for vector in (u, v))
        if first and first.keys() == second.keys():
            scale = frame.coefficients.formula(next(second[k] / c for k, c in first.items()))
            if is_present(scale * u):
                yield offer("norm_scale", scale, u)
    for f in scene.visited("function", "component"):
        for bound, (a, b) in product(f.constants("lipschitz"), permutations(f.points.values(), 2)):
            if is_present(a - b):
                yield offer("lipschitz", f.name, bound, a, b)
