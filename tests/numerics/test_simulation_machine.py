"""The vector machine, its random numbers, the samplers and the gradient."""

import math

import numpy as np
import pytest
from scipy import stats

from numerics.simulation.coordinates import covariance_root, vectors_with
from numerics.simulation.gradient import gradient
from numerics.simulation.laws import SAMPLERS, draw
from numerics.simulation.machine.assembler import Assembler
from numerics.simulation.machine.cells import Kind
from numerics.simulation.machine.executable import Block, Segment
from numerics.simulation.machine.random import EDGES, HEIGHTS, TAIL, generators
from numerics.simulation.quadratic import mean_product
from proofs.errors import InputError
from proofs.formula.tree import Sym, T, substitute
from proofs.language import Vocabulary, parse_formula
from proofs.laws import LAWS


def evaluate(machine, formula, lanes=1, kind=Kind.SCALAR):
    cell = machine.variable(formula, kind)
    program = machine.finish()
    block = Block(program, np.random.SeedSequence(7), lanes)
    block.run(program, Segment.START)
    rows = block.memory[cell.row : cell.row + machine.dimension]
    return rows if kind == Kind.VECTOR else rows[0]


def parse_law(law):
    return parse_formula(law, "t", Vocabulary(laws=True))


def samples(law, count=100_000):
    machine = Assembler(1)
    return evaluate(machine, draw(machine, parse_law(law)), count)


def test_each_lane_is_numpys_sfc64():
    reference = np.random.SFC64()
    words = generators(np.random.SeedSequence(7), 9)[:4, 5]
    reference.state = {**reference.state, "state": {"state": words}}
    machine = Assembler(1)
    draws = [draw(machine, parse_law("uniform(0, 1)")) for _ in range(50)]
    expected = (int(reference.random_raw(50)[-1]) >> 12) / 2**52 + 2**-53
    assert evaluate(machine, draws[-1], 9)[5] == expected


def test_the_ziggurats_layers_have_equal_areas():
    tail = math.sqrt(2 * math.pi) * stats.norm.sf(TAIL)
    areas = EDGES[1:-1] * np.diff(HEIGHTS)[1:]
    assert areas == pytest.approx(TAIL * HEIGHTS[1] + tail, rel=1e-10)


def test_normals_have_the_right_body_and_tails():
    z = samples("normal(0, 1)", 1_500_000)
    edges = np.array([-np.inf, -4.2, *np.linspace(-TAIL, TAIL, 81), 4.2, np.inf])
    expected = np.diff(stats.norm.cdf(edges)) * len(z)
    assert stats.chisquare(np.histogram(z, edges)[0], expected).pvalue > 1e-3
    assert abs(np.corrcoef(z[1:], z[:-1])[0, 1]) < 4 / math.sqrt(len(z))


@pytest.mark.parametrize(
    ("law", "cdf"),
    [
        ("uniform(-1, 3)", stats.uniform(-1, 4).cdf),
        ("exponential(3)", stats.expon(scale=3).cdf),
        ("normal(2, 9)", stats.norm(2, 3).cdf),
        ("gamma(7/2, 2)", stats.gamma(3.5, scale=2).cdf),
        ("gamma(1/20, 1)", stats.gamma(0.05).cdf),
        ("beta(2, 5)", stats.beta(2, 5).cdf),
        ("beta(1/10, 1/2)", stats.beta(0.1, 0.5).cdf),
        ("density(3*x^2/8, 0, 2)", lambda x: x**3 / 8),
        ("density(1/(2*sqrt(1 - x)), 0, 1)", stats.beta(1, 0.5).cdf),
        ("density(x if x < 1 else 2 - x, 0, 2)", stats.triang(0.5, scale=2).cdf),
        ("density(3/x^4, 1, inf)", stats.pareto(3).cdf),
        ("density(exp(x)/(1 + exp(x))^2, -inf, inf)", stats.logistic.cdf),
        (
            "mixture(1/4, uniform(0, 1), 3/4, mixture(1/3, normal(0, 1), 2/3, exponential(2)))",
            lambda x: (x.clip(0, 1) + stats.norm.cdf(x) + 2 * stats.expon.cdf(x / 2)) / 4,
        ),
    ],
)
def test_samplers_follow_their_laws(law, cdf):
    assert stats.kstest(samples(law), cdf).pvalue > 1e-3


def test_point_masses_and_a_part_of_weight_zero():
    values, counts = np.unique(samples("mixture(0.2, 5, 0, 1/0, 0.8, 1/2)"), return_counts=True)
    assert list(values) == [0.5, 5]
    assert stats.binomtest(counts[1], counts.sum(), 0.2).pvalue > 1e-3


def test_every_law_has_a_sampler():
    assert set(LAWS) <= set(SAMPLERS)


def test_a_density_that_does_not_sum_to_one_is_refused():
    with pytest.raises(InputError, match=r"sums to 0\.5"):
        samples("density(x, 0, 1)")


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("min(t, 5, 2) + max(t, 7)", 9),
        ("ceil(t/2) + 10*floor(-t/2) + abs(1 - t)", -16),
        ("log(t)*exp(-t) + sqrt(t)", math.log(3) / math.e**3 + math.sqrt(3)),
        ("t^-2 + t^0.7 + 2^t + (-t)^3 + (-t)^5", 1 / 9 + 3**0.7 + 8 - 27 - 243),
        ("t^40*t^40", 3.0**80),
        ("1 if 0.1*t == 0.3 else 2", 1),
        ("1/(t - 3) if t > 3 else 4", 4),
        ("5 if t >= 3 else log(0)", 5),
        ("t*((1 + 1e-30) - 1)", 3e-30),
        ("1 if sqrt(-t) < 1 else 2", math.nan),
        ("min(1, sqrt(-t))", math.nan),
    ],
)
def test_formulas_in_t(formula, expected):
    machine = Assembler(1)
    machine.assign({machine.t: machine.t + 3})
    value = evaluate(machine, substitute(parse_formula(formula), {T: machine.t}), lanes=3)
    assert value == pytest.approx([expected] * 3, rel=1e-14, abs=0, nan_ok=True)


@pytest.mark.parametrize(
    "component",
    [
        "3*norm(w - a)^2/2 + norm(w)^2/7 - dot(b, w)",
        "(dot(a, w) - 2)^2/2",
        "dot(w - a, 2*w + b)*norm(b)",
        "norm(dot(a, w)*b - w/3)^2",
        "dot(a, w)*dot(w, b) if norm(a) > 1 else norm(w)^2",
    ],
)
def test_the_gradient_matches_central_differences(component):
    w, a, b = np.random.default_rng(1).normal(size=(3, 4))

    def at(point, kind):
        machine = Assembler(4)
        cells = {Sym(n): machine.vector(v) for n, v in {"w": point, "a": a, "b": b}.items()}
        f = substitute(parse_formula(component), cells)
        return evaluate(
            machine, gradient(f, cells[Sym("w")]) if kind == Kind.VECTOR else f, 1, kind
        )

    slopes = [(at(w + e, Kind.SCALAR) - at(w - e, Kind.SCALAR)) / 2 for e in np.eye(4)]
    assert at(w, Kind.VECTOR) == pytest.approx(np.array(slopes))


def test_a_singular_covariance_has_a_root():
    factor = np.random.default_rng(2).normal(size=(4, 2))
    covariance = factor @ factor.T
    root = covariance_root(covariance, np.trace(covariance), 4)
    assert root @ root.T == pytest.approx(covariance)


def test_vectors_are_found_from_their_inner_products():
    rows = np.array([[0, 0], [3, 4], [6, 8], [1, -2.0]])
    found = vectors_with(rows @ rows.T, 2)
    assert found @ found.T == pytest.approx(rows @ rows.T)
    with pytest.raises(InputError, match="dimension 1"):
        vectors_with(rows @ rows.T, 1)
    with pytest.raises(InputError, match="no vectors have"):
        vectors_with(np.array([[1, 2], [2, 1.0]]), 5)


def test_isserlis_against_the_moments_of_a_quadratic_form():
    m, sigma = np.array([1.0, -2]), np.array([[2, 0.5], [0.5, 1]])
    second = np.trace(sigma) + m @ m
    fourth = second**2 + 2 * np.trace(sigma @ sigma) + 4 * m @ sigma @ m
    assert mean_product([("x", "x")] * 2, {"x": m}, {"x": sigma}, 2) == pytest.approx(fourth)
    outer = mean_product([("w", "x")] * 2, {"x": m}, {"x": sigma}, 2)
    assert outer == pytest.approx(sigma + np.outer(m, m))
