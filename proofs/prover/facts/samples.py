"""Points that satisfy hypotheses, many of them on the boundary, where inequalities fail."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from itertools import islice

import numpy as np

from proofs.formula.floats import Floats
from proofs.formula.measures import Measured, Point, function_of, satisfied, with_only
from proofs.formula.tree import Expr, Index, Op, Rel, Sym, Term, rewrite, substitute, walk

SAMPLES, MOST_RESTARTS, LARGEST_IMPLIED, MOST_PIECES = 320, 4, 600, 8
TAME = np.arange(SAMPLES) < SAMPLES // 2
"""The samples that are on an edge or well away from it, and of moderate size."""
LEANING = np.resize([1, 0, 0, 1, 0, -1, 0], SAMPLES)
"""The samples in which every term is as large, or as small, as it can be."""
_SCALES = 10.0 ** np.arange(-7, 7.1, 0.5)
_GRID = np.concatenate([-_SCALES[::-1], [0.0], _SCALES])[:, None]


@dataclass(frozen=True)
class Constraint:
    """A relation that holds wherever its guards do."""

    relation: Rel
    guards: tuple[Rel, ...] = ()

    @cached_property
    def leaves(self) -> list[Expr]:
        return leaves_of(self.relation, *self.guards)

    def allows(self, point: Point) -> Floats:
        allowed = satisfied(self.relation, point)
        for guard in self.guards:
            allowed = allowed | ~satisfied(guard, point)
        return allowed


def leaves_of(*nodes: Expr | Rel) -> list[Expr]:
    return list(dict.fromkeys(e for e in walk(*nodes) if isinstance(e, Sym | Index | Term)))


@lru_cache(maxsize=256)  # The guesses for one claim often share hypotheses and cases.
def draw(
    order: tuple[Expr, ...], constraints: tuple[Constraint, ...], integers: frozenset[Expr]
) -> Point:
    """Choose the variables in order, each within the constraints in which it comes last."""
    position = {leaf: number for number, leaf in enumerate(order)}
    ending: dict[int, list[Constraint]] = defaultdict(list)

    def place(added: Iterable[Constraint]) -> None:
        for constraint in added:
            last = max((position[leaf] for leaf in constraint.leaves), default=-1)
            ending[last].append(constraint)

    place(constraints)
    random, projected = np.random.default_rng(0), set[int]()
    point: dict[Expr, Floats] = {}
    while len(point) < len(order) and all(c.allows({}) for c in ending[-1]):
        number, x = len(point), order[len(point)]
        point[x] = _choose(x, ending[number], point, x in integers, random)
        alive = np.flatnonzero(np.isfinite(point[x]))
        if len(alive) < SAMPLES / 3 and number not in projected and len(projected) < MOST_RESTARTS:
            # Most earlier choices leave x no room: start again, knowing what x asks of them.
            projected.add(number)
            if implied := list(_without(x, ending[number])):
                place(implied)
                point = {}
                continue
        if not len(alive):
            break
        if len(alive) < SAMPLES:
            halves = alive[TAME[alive]], alive[~TAME[alive]]
            kept = np.concatenate([np.resize(h if len(h) else alive, SAMPLES // 2) for h in halves])
            point = {leaf: values[kept] for leaf, values in point.items()}
    if len(point) == len(order) and np.isfinite(point[order[-1]]).all():
        return point
    return {leaf: np.zeros(0) for leaf in order}


def _without(x: Expr, constraints: list[Constraint]) -> Iterator[Constraint]:
    """What the constraints on x say of the other variables."""
    plain = [c.relation for c in constraints if not c.guards]
    lower = [r.left for r in plain if r.right == x and x not in leaves_of(r.left)]
    upper = [r.right for r in plain if r.left == x and x not in leaves_of(r.right)]
    values = [r.right for r in plain if r.op == "==" and r.left == x and r.right in upper]
    if values:
        for c in constraints:
            relation, *guards = (substitute(r, {x: values[0]}) for r in (c.relation, *c.guards))
            if relation.left != relation.right and len(list(walk(relation))) < LARGEST_IMPLIED:
                yield Constraint(relation, tuple(guards))
    else:
        yield from (Constraint(Rel("<=", low, high)) for low in lower for high in upper)


def _choose(
    x: Expr, constraints: list[Constraint], point: Point, whole: bool, random: np.random.Generator
) -> Floats:
    """A value of x for each sample, or NaN where none was found."""
    constraints = [
        Constraint(with_only(c.relation, x, point), tuple(with_only(g, x, point) for g in c.guards))
        for c in constraints
    ]
    candidates, score = _forced(x, constraints, whole) or _candidates(x, constraints, whole, random)
    for constraint in constraints:
        score = np.where(constraint.allows({x: candidates}), score, -np.inf)
    chosen = np.take_along_axis(candidates, score.argmax(axis=0)[None], axis=0)[0]
    return np.where(score.max(axis=0) > -np.inf, chosen, np.nan)


def _forced(x: Expr, constraints: list[Constraint], whole: bool) -> tuple[Floats, Floats] | None:
    """The value that an equation gives x, where cancellation has not spoilt it."""
    for c in constraints:
        value = c.relation.right
        defines = c.relation.op == "==" and c.relation.left == x and not (c.guards or whole)
        if defines and isinstance(value, Measured):
            accurate = (value.value == 0) | (abs(value.value) > 1e-5 * value.size)
            return np.where(accurate, value.value, np.nan) + np.zeros((1, SAMPLES)), np.zeros(
                (1, SAMPLES)
            )
    return None


def _candidates(
    x: Expr, constraints: list[Constraint], whole: bool, random: np.random.Generator
) -> tuple[Floats, Floats]:
    """Values on, between and beyond the constraints' edges, and how much each is preferred."""
    pieces = [p for c in constraints for r in (c.relation, *c.guards) for p in _pieces(r, x)]
    found = [root for piece in pieces for root in _roots(piece, x)]
    edges = np.array([np.broadcast_to(root, SAMPLES) for root in [*found, 0.0]])
    edges = np.sort(np.where(np.isfinite(edges), edges, 0.0), axis=0)
    decades = np.where(TAME | (random.random((4, SAMPLES)) < 0.35), 1, 3)
    reach = 10.0 ** (random.uniform(-1, 1, (4, SAMPLES)) * decades)
    reach[2:] *= np.where(edges[[0, -1]] == 0, 1, abs(edges[[0, -1]]))
    beyond = edges[[0, -1, 0, -1]] + reach * np.array([[-1], [1], [-1], [1]])
    share = random.random((len(edges) - 1, SAMPLES))
    spreads = [0.05 + 0.9 * share, 1e-3**share, 1 - 1e-3**share]
    kind = np.where(TAME, 0, random.integers(0, 3, share.shape))
    between = edges[:-1] + np.choose(kind, spreads) * np.diff(edges, axis=0)
    inside = np.concatenate([beyond, between])
    if whole:
        nearest = np.round(edges)
        edges, inside = np.concatenate([nearest - 1, nearest, nearest + 1]), np.round(inside)
    elif isinstance(x, Term) and any(c.relation.op == "<" for c in constraints):
        nudge = np.where(TAME, 1e-2, 1e-6) * abs(edges)
        edges = np.concatenate([edges - nudge, edges, edges + nudge])
    score = random.random((len(edges) + len(inside), SAMPLES))
    on_edge = random.random(SAMPLES) < (0.6 if isinstance(x, Term) else 0.3)
    score[: len(edges)] += np.where(on_edge, 1, -1)
    if isinstance(x, Term):
        extremeness = 1 + (LEANING * edges).argsort(axis=0).argsort(axis=0)
        score[: len(edges)] += 3 * abs(LEANING) * extremeness
    return np.concatenate([edges, inside]), score


def _pieces(relation: Rel, x: Expr) -> list[Rel]:
    """The relation with each smooth piece in place of an `abs`, `min` or `max` of x."""
    for node in walk(relation):
        if isinstance(node, Op) and node.name in ("abs", "min", "max"):
            values = (node.args[0], -node.args[0]) if node.name == "abs" else node.args
            swapped = (rewrite(relation, partial(_swap, node, value)) for value in values)
            return list(islice((p for each in swapped for p in _pieces(each, x)), MOST_PIECES))
    return [relation] if x in leaves_of(relation) else []


def _swap(old: Expr, new: Expr, expr: Expr) -> Expr:
    return new if expr == old else expr


def _roots(relation: Rel, x: Expr) -> list[Floats]:
    """Values of x at which the relation may turn from true to false."""
    for alone, other in ((relation.left, relation.right), (relation.right, relation.left)):
        if alone == x and isinstance(other, Measured):
            return [other.value]
    difference = relation.right - relation.left
    gap = function_of(x, difference)
    if _degree(difference, x) <= 1:
        at_zero = gap(np.float64(0))
        rough = at_zero / (at_zero - gap(np.float64(1)))
        return [np.where(rough == 0, 0.0, rough * at_zero / (at_zero - gap(rough)))]
    holds = np.broadcast_to(gap(_GRID) >= 0, (len(_GRID), SAMPLES))
    changes = holds[1:] != holds[:-1]
    cells = np.array([changes.argmax(axis=0), len(changes) - 1 - changes[::-1].argmax(axis=0)])
    low, high = _GRID[cells, 0], _GRID[cells + 1, 0]
    holds_low = np.take_along_axis(holds, cells, axis=0)
    for _ in range(46):
        middle = (low + high) / 2
        same = (gap(middle) >= 0) == holds_low
        low, high = np.where(same, middle, low), np.where(same, high, middle)
    return list(np.where(changes.any(axis=0), np.where(holds_low, low, high), np.nan))


def _degree(expr: Expr, x: Expr) -> float:
    match expr:
        case Op("+" | "neg", args):
            return max(_degree(arg, x) for arg in args)
        case Op("*", args):
            return sum(_degree(arg, x) for arg in args)
        case Op("/", (top, Measured())):
            return _degree(top, x)
        case Measured():
            return 0
    return 1 if expr == x else np.inf
