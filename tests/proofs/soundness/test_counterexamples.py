"""The counterexamples of the gallery and the traps, run again without the replay's interpreter."""

import math
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, pairwise, product
from pathlib import Path

import pytest

import rateproof
from proofs.certificate.encoding import encode
from proofs.certificate.instance import AffineMap, RandomFunction
from proofs.checker import formulas as tree
from proofs.checker import read_theorem
from proofs.checker.syntax import read_formula
from proofs.claims.conjectures import pose
from proofs.formula.tree import Sym, expand
from tests.numerics.test_instances import refuted
from tests.proofs.soundness.concrete import Mixture, Point, Undefined, Undrawn, World, dot, root

ROOT = Path(__file__).parents[3]
PATHS = [*ROOT.glob("rateproof/studies/methods/*.toml"), *ROOT.glob("tests/data/traps/*.toml")]
FALSE = [path for path in sorted(PATHS) if 'expect = "refuted"' in path.read_text("utf-8")]


@dataclass(frozen=True)
class Pieces:
    """It looks its piece up, where the replay adds up all of them."""

    curve: object

    def has(self, x):
        low, high = self.curve.low, self.curve.high
        return (low is None or low <= x) and (high is None or x <= high)

    def __call__(self, x):
        if not self.has(x):
            raise Undefined
        a, b, c = self.curve.pieces[sum(knot < x for knot in self.curve.knots)]
        return a * x * x / 2 + b * x + c

    def slope(self, x, share):
        sides = sum(k < x for k in self.curve.knots), sum(k <= x for k in self.curve.knots)
        left, right = (self.curve.pieces[n][0] * x + self.curve.pieces[n][1] for n in sides)
        return left + share * (right - left)

    def prox(self, step, v):
        ends = [end for end in (self.curve.low, self.curve.high) if end is not None]
        stationary = [(v - step * b) / (1 + step * a) for a, b, _ in self.curve.pieces]
        candidates = filter(self.has, [*ends, *self.curve.knots, *stationary])
        return min(candidates, key=lambda x: step * self(x) + (x - v) ** 2 / 2)

    def lowest(self, v, share):
        share = share if v == 0 else v < 0
        return self.curve.low + share * (self.curve.high - self.curve.low)


class Turned:
    """A sum of curves along some axes. As an operator it is its own gradient."""

    def __init__(self, member, is_operator=False):
        size = len(member.curves)
        usual = [[int(i == j) for j in range(size)] for i in range(size)]
        axes = (Point(*axis) for axis in member.axes or usual)
        self.parts = list(zip(map(Pieces, member.curves), axes, strict=True))
        self.is_operator = is_operator

    def __call__(self, x):
        return self.slope(x) if self.is_operator else sum(f(dot(u, x)) for f, u in self.parts)

    def has(self, x):
        return all(f.has(dot(u, x)) for f, u in self.parts)

    def slope(self, x, share=0):
        return sum(u * f.slope(dot(u, x), share) for f, u in self.parts)

    def prox(self, step, v):
        return sum(u * f.prox(step, dot(u, v)) for f, u in self.parts)

    def lowest(self, v, share):
        return sum(u * f.lowest(dot(u, v), share) for f, u in self.parts)


@dataclass(frozen=True)
class Affine:
    member: AffineMap

    def __call__(self, x):
        return Point(*(dot(row, x) for row in self.member.matrix)) + Point(*self.member.offset)

    def prox(self, step, v):
        """By elimination. The symmetric part is positive definite, so no pivot is 0."""
        sides = zip(self.member.matrix, self.member.offset, v, strict=True)
        rows = [
            Point(*(step * x + (i == j) for j, x in enumerate(row)), target - step * b)
            for i, (row, b, target) in enumerate(sides)
        ]
        for i in range(len(rows)):
            pivot = rows[i] / rows[i][i]
            rows = [pivot if j == i else row - pivot * row[i] for j, row in enumerate(rows)]
        return Point(*(row[-1] for row in rows))


class InstanceWorld(World):
    def __init__(self, theorem, instance):
        super().__init__(theorem, {name: Point(*x) for name, x in instance.cast.points.items()})
        self.cast, self.terms, self.rules = instance.cast, {}, {}
        for name, member in self.cast.members.items():
            if isinstance(member, RandomFunction):
                self.given[name] = Mixture(tuple((p, Turned(f)) for p, f in member.outcomes))
            elif isinstance(member, AffineMap):
                self.given[name] = Affine(member)
            else:
                self.given[name] = Turned(
                    member, theorem.declared.entities[name].kind == "operator"
                )
        for term, formula in instance.rules.items():
            self.rules[term.name] = term.offset, read_formula(encode(expand(formula)))
        for leaf, formula in instance.values.items():
            value = self.sure(read_formula(encode(expand(formula))))
            if isinstance(leaf, Sym):
                self.given[leaf.name] = value
            else:
                self.terms[leaf.name, leaf.offset] = value

    def sure(self, formula):
        return self.value(formula, 0, {})

    def _assigned(self, name, index, known):
        if (name, index) in self.terms:
            return self.terms[name, index]
        if name in self.rules:
            lead, formula = self.rules[name]
            return self.value(formula, index - lead, known)
        for line in self.theorem.declared.lines:
            t = index - line.offset
            if line.name != name or (t != 0 if line.first is None else t < line.first):
                continue
            if line.op in ("subgradient", "linear_minimizer"):
                member, x = (self.value(argument, t, known) for argument in line.value.args)
                choose = member.slope if line.op == "subgradient" else member.lowest
                return choose(x, self.cast.picks[name])
            if line.op in ("unbiased", "near"):
                v, variance = (self.value(argument, t, known) for argument in line.value.args)
                law = next(x for x in self.cast.noises[name] if x.until is None or index < x.until)
                signs = [-1 if law.signed and x < 0 else 1 for x in v]
                errors = [
                    (p, Point(*map(math.prod, zip(signs, c, strict=True)))) for p, c in law.outcomes
                ]
                assert sum(p * dot(c, c) for p, c in errors) <= 1
                assert line.op == "near" or not any(sum(c * p for p, c in errors))
                raise Undrawn((name, index), [(p, v + c * root(variance)) for p, c in errors])
        return super()._assigned(name, index, known)


def square(v):
    return dot(v, v)


PROPERTIES = {
    "convex": lambda f, x, y: f(x) + dot(f.slope(x), y - x) <= f(y),
    "closed_convex": lambda f, x, y: 2 * f((x + y) / 2) <= f(x) + f(y),
    "strongly_convex": lambda f, x, y, mu: (
        f(x) + dot(f.slope(x), y - x) + mu * square(y - x) / 2 <= f(y)
    ),
    "smooth": lambda f, x, y, limit: square(f.slope(x) - f.slope(y)) <= limit**2 * square(x - y),
    "lipschitz": lambda f, x, y, limit: square(_listed(f(x) - f(y))) <= limit**2 * square(x - y),
    "bounded_below": lambda f, x, y, floor: floor <= f(x),
    "pl": lambda f, x, y, mu: 2 * mu * (f(x) - f(y)) <= square(f.slope(x)),
    "monotone": lambda a, x, y: dot(a(x) - a(y), x - y) >= 0,
    "strongly_monotone": lambda a, x, y, mu: dot(a(x) - a(y), x - y) >= mu * square(x - y),
    "cocoercive": lambda a, x, y, beta: dot(a(x) - a(y), x - y) >= beta * square(a(x) - a(y)),
    "diameter": lambda c, x, y, limit: square(x - y) <= limit**2,
}


def _listed(value):
    return value if isinstance(value, Point) else Point(value)


def assert_declared(world):
    """The textbook definitions, at the declared points and a few others."""
    declared = [world.given[name] for name in world.cast.points]
    ticks = [-7, Fraction(-2, 3), Fraction(1, 5), 3]
    others = [Point(*(ticks * 2)[n : n + world.cast.dimension]) for n in range(4)]
    points = [*declared, *others, *((x + y) / 2 for x, y in pairwise(declared))]
    for name, entity in world.theorem.declared.entities.items():
        given, of = world.given[name], [world.given[other] for other in entity.of]
        members = [f for _, f in given.law] if entity.kind == "component" else [given]
        for member, listed in product(members, entity.properties):
            inside = [x for x in points if isinstance(member, Affine) or member.has(x)]
            bounds = [world.sure(argument) for argument in listed.args]
            assert all(
                PROPERTIES[listed.op](member, *xy, *bounds) for xy in combinations(inside, 2)
            )
        if entity.kind == "component":
            assert all(given(x) == of[0](x) for x in points)
        elif entity.kind in ("minimizer", "point"):
            feasible = [x for x in points if all(f.has(x) for f in of)]
            values = [sum(f(x) for f in of) for x in (given, *feasible)]
            assert values[0] == min(values)
        elif entity.kind in ("zero", "fixed_point"):
            assert sum(a(given) for a in of) == given * (entity.kind == "fixed_point")


@pytest.mark.parametrize("path", FALSE, ids=lambda path: path.stem)
def test_a_counterexample_meets_the_hypotheses_and_breaks_the_claim(path):
    study = rateproof.load(path)
    conjecture = pose(study, next(c for c in study.claims if c.expect == "refuted"))
    found = refuted(conjecture)
    data = found.to_json()
    world = InstanceWorld(theorem := read_theorem(data["refutes"]), found.instance)
    assert_declared(world)
    hypotheses = [relation for group in theorem.hypotheses.values() for relation in group]
    assert all(world.holds(r, theorem.start + k) for r in hypotheses for k in range(3))
    relation = theorem.statement.conclusions[data["failure"]["relation"]]
    assert not world.holds(relation, found.index, theorem.statement.when)
    if found.checked == "exact" and "." not in found.left + found.right:
        sides = world.outcomes(
            lambda known: {world.value(x, found.index, known) for x in tree.children(relation)}
        )
        printed = sorted({Fraction(found.left), Fraction(found.right)})
        assert any(sorted(both) == pytest.approx(printed, rel=1e-12) for _, both in sides)
