"""Each fact on the checker's list holds for members of its class, and fails for an outsider."""

import copy
import random
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import pytest

from proofs.checker import Rejected, read_theorem
from proofs.checker.syntax import read_formula
from proofs.checker.vectors import facts
from proofs.checker.vectors.expansion import Expansion
from proofs.checker.vectors.timeline import Timeline
from tests.proofs.soundness.concrete import (
    LOPSIDED,
    ORIGIN,
    Curve,
    Function,
    Matrix,
    Point,
    World,
)
from tests.proofs.soundness.notation import listed, term, theorem

HALF = Fraction(1, 2)
CONSTANTS = {"L": 2, "mu": HALF, "G": 5, "D": 5, "x_star": ORIGIN}
STEEP, FLAT, CONCAVE = Function(Curve(2)), Function(Curve(HALF)), Function(Curve(-2))
TOO_STEEP, TOO_CONCAVE = Function(Curve(Fraction(21, 10))), Function(Curve(Fraction(-21, 10)))
BENT = Function(Curve(2, changes=((0, -3 * HALF),)), Curve(HALF, changes=((1, 3 * HALF),)))
HUBER = Function(*(Curve(tilt=-g, changes=((-g * HALF, 2), (g * HALF, -2))) for g in (3, 4)))
WAVY = Function(Curve(2, changes=((1, -4), (2, 4))))
DIPPING = Function(Curve(2, changes=((1, -3), (Fraction(3, 2), 3))))
"""It is not convex, but it meets the PL inequality with 1/2."""
POINTED, BLUNT = Function(Curve(kink=3), Curve(kink=4)), Function(Curve(HALF, kink=1))
BOX = Function(Curve(ends=(-1, 2)), Curve(ends=(-2, 2)))
WALLED = Function(Curve(1, 1, 1, ends=(-2, 2)))
TURN, SPIRAL = Matrix((0, 2), (-2, 0)), Matrix((HALF, 1), (-1, HALF))
BACKWARDS = Matrix((Fraction(-1, 10), 1), (-1, 0))


class Corners(Function):
    """The four corners of a box, which are not a convex set."""

    def has(self, x):
        return all(k in curve.ends for curve, k in zip(self.curves, x, strict=True))

    def prox(self, step, v):
        return self.lowest(Point(HALF, 0) - v)


class Example(NamedTuple):
    calls: str
    """The arguments of the fact, for each way to use it."""
    let: str = ""
    members: tuple = ({},)
    outsider: dict | None = None
    lines: str = ""


def of(name, let, calls, members, outsider, lines=""):
    return Example(calls, f"{name} = {let}", [{name: m} for m in members], {name: outsider}, lines)


def function(properties, calls, members, outsider, more="", lines=""):
    return of("f", f"function({properties}); {more}", calls, members, outsider, lines)


SMOOTH, CONVEX = [STEEP, CONCAVE, WAVY, BENT], [STEEP, HUBER, BENT]
AT_TWO, LEAST, CORNERS = "f, L, x0, y0", "x_star = minimizer(f)", Corners(*BOX.curves)
TANGENTS = "slope(f, x0), y0; {0}g[0], y0; {0}prox(f, w, x0), y0; {0}x_star, y0"
CHOICE = "g[0] = subgradient(f, x0)"
NOISE = "g[t] ~ unbiased(x0, w^2); c[t] ~ near(g[t], 4); b[t] ~ bernoulli(1/3)"
LOUD = {"noise": tuple((p, c * Fraction(11, 10)) for p, c in LOPSIDED)}
AVERAGE = "sum((k + w)*x[k], k, 0, 2)/(3 + 3*w)"
SUMMED = f"{AVERAGE}, 1/(3 + 3*w), sum((k + w)*x[k], k, 0, 2)"

EXAMPLES = {
    # These speak of no class, so nothing lies outside it.
    "one": Example(" ,"),
    "square": Example("w"),
    "quotient": Example("w"),
    "norm_square": Example("x0"),
    "norm_sign": Example("x0"),
    "norm_product": Example("x0"),
    "norm_scale": Example("w, x0"),
    "cauchy_schwarz": Example("x0, y0; x0, w*x0"),
    "triangle": Example("x0, y0; x0, w*x0"),
    "outside_sign": Example("C, x0", "C = convex_set", [{"C": BOX}]),
    "vanishing": Example("max(w, 0)*g[0], y0", lines=NOISE),
    "variance_sign": Example("g[0]; c[1]", lines=NOISE),
    "coin": Example("b[t]", lines=NOISE),
    "mean_square": Example("dot(g[0], y0); w", lines=NOISE),
    "mean_dot": Example("c[0], y0", lines=NOISE),
    "mean_over": Example(
        "; ".join(f"{op}(dot(g[k], y0), k, 0, 1)" for op in ("sum", "min_over", "max_over")),
        lines=NOISE,
    ),
    # Each of the others has an outsider.
    "variance": Example("g[1], w; c[0], norm(g[0])^2; g[1], b[0]", outsider=LOUD, lines=NOISE),
    "convex": function(
        "convex", "f, " + TANGENTS.format("f, "), [*CONVEX, POINTED], WAVY, LEAST, CHOICE
    ),
    "strongly_convex": function(
        "strongly_convex(mu)",
        "f, mu, " + TANGENTS.format("f, mu, "),
        [FLAT, BENT, BLUNT],
        HUBER,
        LEAST,
        CHOICE,
    ),
    "chord": function("closed_convex", "f, w, x0, y0", [HUBER, POINTED, WALLED], WAVY),
    "smooth_above": function("smooth(L)", AT_TWO, SMOOTH, TOO_STEEP),
    "smooth_below": function("smooth(L)", AT_TWO, SMOOTH, TOO_CONCAVE),
    "smooth_gradient": function("smooth(L)", AT_TWO, SMOOTH, TOO_CONCAVE),
    "smooth_interpolation": function("smooth(L)", AT_TWO, SMOOTH, TOO_STEEP),
    "smooth_convex": function("smooth(L), convex", AT_TWO, CONVEX, WAVY),
    "interpolation": function(
        "smooth(L), strongly_convex(mu)", "f, mu, L, x0, y0", [STEEP, FLAT, BENT], HUBER
    ),
    "quadratic": function("smooth(L), strongly_convex(2)", "f, 2, L, x0, y0, z0", [STEEP], BENT),
    "lipschitz": function("lipschitz(G)", "f, G, x0, y0; f, G, 2*x0, x0", [POINTED, HUBER], STEEP),
    "bounded_slope": function(
        "lipschitz(G), convex", "f, G, slope(f, x0); f, G, prox(f, w, x0)", [POINTED, HUBER], STEEP
    ),
    "bounded_below": function("bounded_below(0)", "f, 0, x0", [STEEP, DIPPING], CONCAVE),
    "smooth_bounded_below": function(
        "smooth(L), bounded_below(0)", "f, L, 0, x0", [STEEP, DIPPING], TOO_STEEP
    ),
    "pl": function("smooth(L), pl(mu)", "f, mu, x0, y0; f, mu, x0, 0*y0", [FLAT, DIPPING], WAVY),
    "minimal": Example(
        "x_star, x0",
        "f = function(); h = function(closed_convex); C = convex_set; x_star = minimizer(f, h, C)",
        [{"f": DIPPING, "h": WALLED, "C": BOX}],
        {"f": CONCAVE, "h": WALLED, "C": BOX},
    ),
    "smooth_minimal": function("smooth(L)", "f, L, x_star, x0", [STEEP, DIPPING], CONCAVE, LEAST),
    "monotone": of("A", "operator(monotone)", "A, x0, y0", [TURN, SPIRAL], BACKWARDS),
    "strongly_monotone": of(
        "A", "operator(strongly_monotone(mu))", "A, mu, x0, y0", [SPIRAL], TURN
    ),
    "cocoercive": of(
        "A", "operator(cocoercive(mu))", "A, mu, x0, y0", [Matrix((1, 1), (-1, 1))], SPIRAL
    ),
    "lipschitz_operator": of(
        "A", "operator(lipschitz(L))", "A, L, x0, y0", [TURN, SPIRAL], Matrix((1, 2), (0, 1))
    ),
    "normal": of(
        "C",
        "convex_set",
        "C, project(C, x0), y0; C, s[0], y0; C, project(C, x0), project(C, y0)",
        [BOX],
        CORNERS,
        "s[0] = linear_minimizer(C, x0)",
    ),
    "diameter": of(
        "C",
        "convex_set(diameter(D))",
        "C, D, x0, y0; C, D, project(C, 9*x0), project(C, 9*y0)",
        [BOX],
        Function(Curve(ends=(-2, 2))),
    ),
    "segment": of(
        "C", "convex_set", "C, w, x0, y0; C, w, project(C, x0), project(C, y0)", [BOX], CORNERS
    ),
    "jensen": function(
        "convex",
        f"f({AVERAGE}) - f(y0), {SUMMED};norm(2*({AVERAGE}) - y0)^2 + dot({AVERAGE}, y0), {SUMMED}",
        [HUBER, POINTED],
        CONCAVE,
        lines="x[0] = x0; x[t+1] = y0 - x[t]/2",
    ),
}
WITHOUT_CLASS = set(list(EXAMPLES)[: list(EXAMPLES).index("variance")])


def stated(example):
    return theorem(f"x0 = vector; y0 = vector; z0 = vector; {example.let}", example.lines)


def instances(name, data):
    """Each use of the fact, with the conditions that the checker asks for."""
    read = read_theorem(data)
    for call in listed(EXAMPLES[name].calls):
        here = Expansion(Timeline(read, read.declared), 0)
        args = term(f"{name}({call.strip(',')})")["fact"]["args"]
        relation = facts.instance(here, name, list(map(read_formula, args)))
        here.gap(relation)
        yield read, relation, here.missing


def trials(name, given):
    """For each use, whether the fact holds at each sampled point that meets its conditions."""
    chance = random.Random(name)
    for read, relation, conditions in instances(name, stated(EXAMPLES[name])):
        found = []
        for _ in range(16):
            numbers = [Fraction(chance.randint(-9, 9), 3) for _ in range(6)]
            points = {p: Point(*numbers[n::3]) for n, p in enumerate(("x0", "y0", "z0"))}
            values = CONSTANTS | points | given | {"w": Fraction(chance.randint(-2, 6), 4)}
            world = World(read, values, given.get("noise", LOPSIDED))
            if all(map(world.holds, conditions)):
                found.append(world.holds(relation))
        yield found


def test_every_listed_fact_has_an_example():
    assert EXAMPLES.keys() == {*facts.listed(), *facts.SPECIAL}
    assert len(facts.listed()) == facts.STATEMENTS.count("=>")


def test_the_manual_has_the_checkers_list():
    manual = (Path(__file__).parents[3] / "docs/vector-certificates.md").read_text("utf-8")
    assert f"```text{facts.STATEMENTS}```" in manual
    assert all(f"`{name}(" in manual for name in facts.SPECIAL)


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_fact_holds_for_members(name):
    for member in EXAMPLES[name].members:
        for found in trials(name, member):
            assert found and all(found)


@pytest.mark.parametrize("name", [name for name in EXAMPLES if name not in WITHOUT_CLASS])
def test_a_fact_fails_for_an_outsider(name):
    assert not all(map(all, trials(name, EXAMPLES[name].outsider)))


@pytest.mark.parametrize("name", [n for n in EXAMPLES if n not in {*WITHOUT_CLASS, "minimal"}])
def test_a_fact_is_refused_when_a_property_is_not_declared(name):
    whole = stated(EXAMPLES[name])
    for number, entity in enumerate(whole["let"]):
        for place, listed_property in enumerate(entity["properties"]):
            others = [[listed_property[0], "7"]] if listed_property[1:] else []
            for replacement in ([], others):
                data = copy.deepcopy(whole)
                data["let"][number]["properties"][place : place + 1] = replacement
                if replacement and (name, place) == ("pl", 0):
                    continue  # It needs a gradient, but not its constant.
                with pytest.raises(Rejected):
                    list(instances(name, data))
