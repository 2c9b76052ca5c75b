"""The dimension-free formulas against explicit vectors, full covariances and quadrature."""

from itertools import product

import numpy as np
import pytest
from scipy.optimize import minimize_scalar

from proofs.claims.conjectures import pose, recurrence_of, resolve
from proofs.derivation import derive, model_of
from proofs.formula.tree import Sym
from tests.proofs.derivation.problems import gram, iterate, problem, value

STUDY = problem(
    "s*norm(w - xi)^2/2 + lambda*norm(w - c)^2/2 + s*dot(z, w) + dot(xi, c)",
    assume=("lambda > 0", "T > 0", "V > 0"),
    random={"s": "uniform(1, 3)", "z": "gaussian(0, V)"},
    start="2*xi - c",
    step="optimal",
)
RIDGE = 0.7


def nodes(mean, root, count):
    """Gauss–Hermite points and weights for the normal law with covariance root·rootᵀ."""
    points, weights = np.polynomial.hermite_e.hermegauss(count)
    grid = np.array(list(product(points, repeat=len(mean))))
    mass = np.prod(list(product(weights / weights.sum(), repeat=len(mean))), axis=1)
    return list(zip(mean + grid @ root.T, mass, strict=True))


def uniform_nodes(count):
    points, weights = np.polynomial.legendre.leggauss(count)
    return list(zip(2 + points, weights / 2, strict=True))


@pytest.mark.parametrize("d", [1, 2, 3])
def test_formulas_hold_in_coordinates(d):
    random = np.random.default_rng(d)
    m, c, point = random.normal(size=(3, d))
    root, noise_root = random.normal(size=(2, d, d))
    laws = (uniform_nodes(2), nodes(m, root, 2), nodes(0 * m, noise_root, 2))
    samples = [((s, xi, z), p * q * r) for (s, p), (xi, q), (z, r) in product(*laws)]

    def f(w, s, xi, z):
        return s * (w - xi) @ (w - xi) / 2 + RIDGE * (w - c) @ (w - c) / 2 + s * z @ w + xi @ c

    def slope(w, sample):  # Central differences are exact on a quadratic.
        return np.array([(f(w + h, *sample) - f(w - h, *sample)) / 2 for h in np.eye(d)])

    def mean(function):
        return sum(weight * function(sample) for sample, weight in samples)

    at_zero = mean(lambda sample: slope(0 * m, sample))
    hessian = np.array([mean(lambda sample, h=h: slope(h, sample)) - at_zero for h in np.eye(d)])
    best = np.linalg.solve(hessian, -at_zero)
    starts = [(2 * xi - c, weight) for xi, weight in laws[1]]
    moves = [(w - best, slope(w, x), p * q) for w, p in starts for x, q in samples]

    def error_after(eta):
        return sum(weight * np.sum((error - eta * g) ** 2) for error, g, weight in moves)

    traces = {"T": np.sum(root**2), "V": np.sum(noise_root**2)}
    values = {"lambda": RIDGE} | traces | gram(m=m, c=c, w=point)
    formulas, model = derive(STUDY).formulas, model_of(STUDY)
    noise = mean(lambda sample: np.sum(slope(best, sample) ** 2))
    convexity = np.linalg.eigvalsh(hessian).min()
    along = {name: value(coefficient, values) for name, coefficient in model.minimizer.items()}
    assert along["m"] * m + along["c"] * c == pytest.approx(best)
    assert value(resolve(STUDY, Sym("F")), values) == pytest.approx(mean(lambda x: f(point, *x)))
    assert value(resolve(STUDY, formulas["F"]), values) == pytest.approx(
        mean(lambda x: f(point, *x))
    )
    assert value(formulas["mu_F"], values) == pytest.approx(convexity)
    assert value(formulas["N"], values) == pytest.approx(noise)
    assert value(formulas["Y0"], values) == pytest.approx(error_after(0))
    assert value(formulas["W"], values) == pytest.approx(noise / (2 * convexity * error_after(0)))
    run, search = iterate(recurrence_of(STUDY), values, 1), minimize_scalar(error_after)
    assert run["eta", 0] == pytest.approx(search.x, rel=1e-6)
    assert run["Y", 1] == pytest.approx(search.fun)


@pytest.mark.parametrize(("d", "steps"), [(1, 2), (2, 1), (3, 1)])
def test_a_step_that_sees_the_gradient_has_exact_first_errors(d, steps):
    claim = {
        "step": "1/(t + 5) + norm(grad_F)^2/200",
        "statement": f"Y[{steps}] > 0",
        "when": [f"dimension == {d}"],
    }
    study = problem(random={"s": "uniform(1, 3)"}, claim=claim)
    trace, count = 0.8, 4 if steps == 1 else 10
    points, weights = map(np.array, zip(*nodes(np.zeros(d), np.eye(d), count), strict=True))
    points *= np.sqrt(trace / d)
    errors, mass = points, weights
    for t in range(steps):
        eta = 1 / (t + 5) + np.sum((2 * errors) ** 2, axis=1, keepdims=True) / 200
        draws = list(product(uniform_nodes(4), zip(points, weights, strict=True)))
        errors = np.concatenate([errors - eta * s * (errors - xi) for (s, _), (xi, _) in draws])
        mass = np.concatenate([mass * p * q for (_, p), (_, q) in draws])
    exact = value(pose(study, study.claims[0]).statement[0].left, {"T": trace})
    assert exact == pytest.approx(mass @ np.sum(errors**2, axis=1), rel=1e-10)
