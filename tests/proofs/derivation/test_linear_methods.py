"""The recurrences against the algorithms themselves: simulated, and enumerated exactly."""

from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize_scalar

from proofs.claims.conjectures import recurrence_of
from tests.proofs.derivation.problems import gram, iterate, problem, value

RIDGE = "s*norm(w - xi)^2/2 + lambda*norm(w)^2/2"
WEIGHTS = {
    "uniform": lambda t: 1,
    "t + 1": lambda t: t + 1,
    "t": lambda t: t,
    "2^t": lambda t: 2**t,
}


def advance(method, w, previous, beta, eta, gradient):
    if method == "nesterov":
        ahead = w + beta * (w - previous)
        return ahead - eta * gradient(ahead)
    return w - eta * gradient(w) + (beta * (w - previous) if method == "heavy-ball" else 0)


def output(path, average):
    if average is None or len(path) == 1:
        return path[-1]
    weights = [WEIGHTS[average](t) for t in range(len(path))]
    return sum(weight * w for weight, w in zip(weights, path, strict=True)) / sum(weights)


def settings_for(method, average, **others):
    momentum = {} if method == "sgd" else {"momentum": "beta*t/(t + 1)"}
    return {"method": method} | momentum | ({"average": average} if average else {}) | others


@pytest.mark.parametrize(
    ("method", "batch", "average"),
    [
        ("sgd", 1, None),
        ("sgd", 3, None),
        ("sgd", 1, "uniform"),
        ("heavy-ball", 1, None),
        ("heavy-ball", 2, "t + 1"),
        ("nesterov", 1, None),
        ("nesterov", 3, "2^t"),
    ],
)
def test_recurrence_matches_a_simulation(method, batch, average):
    assume = ("mu > 0", "T > 0", "lambda > 0", "beta > 0", "B >= 1", "integer(B)")
    chosen = settings_for(method, average, batch="B", step="1/(t + 4)")
    study = problem(RIDGE, assume=assume, start="3*xi", **chosen)
    random, runs, steps = np.random.default_rng(0), 30_000, 6
    m, root = np.array([2.0, -1.0]), np.array([[1.0, 0.0], [0.6, 0.5]])
    parameters = {"mu": 1, "lambda": 0.5, "beta": 0.8, "B": batch, "T": np.sum(root**2)}
    exact = iterate(recurrence_of(study), parameters | gram(m=m), steps)
    path = [3 * (m + random.normal(size=(runs, 2)) @ root.T)]
    for t in range(steps):
        s = random.exponential(size=(batch, runs, 1))
        xi = m + random.normal(size=(batch, runs, 2)) @ root.T

        def gradient(w, s=s, xi=xi):
            return np.mean(s * (w - xi), axis=0) + 0.5 * w

        beta, eta = 0.8 * t / (t + 1), 1 / (t + 4)
        path.append(advance(method, path[-1], path[max(t - 1, 0)], beta, eta, gradient))
        errors = np.sum((output(path, average) - m / 1.5) ** 2, axis=1)
        assert abs(errors.mean() - exact["Y", t + 1]) < 4 * errors.std() / np.sqrt(runs)


halves = st.integers(1, 6).map(lambda n: Fraction(n, 2))


@settings(max_examples=12)
@given(
    method=st.sampled_from(["sgd", "heavy-ball", "nesterov"]),
    average=st.sampled_from([None, *WEIGHTS]),
    numbers=st.tuples(*[halves] * 7),
    ridge=st.sampled_from([0, 1, 2]),
    tilt=st.sampled_from([0, 1, -2]),
)
def test_random_constructions_match_an_exact_enumeration(method, average, numbers, ridge, tilt):
    """Only second moments matter, so m ± σ can stand for the normal law on the line."""
    low, high, m, sigma, scale, beta, size = numbers
    study = problem(
        f"s*norm(w - xi)^2/2 + {ridge}*norm(w)^2/2 + ({tilt})*s^2*dot(xi, w)",
        assume=("T > 0", "beta > 0"),
        random={"s": f"mixture(1/3, {low}, 2/3, {high})"},
        start=f"{scale}*xi",
        **settings_for(method, average, step=f"{size}/(t + 3)"),
    )
    recurrence = recurrence_of(study)
    exact = iterate(recurrence, {"T": sigma**2, "norm(m)": m, "beta": beta}, 3)
    draws = [
        (s, xi, Fraction(thirds, 6))
        for (s, thirds), xi in product([(low, 1), (high, 2)], [m - sigma, m + sigma])
    ]

    def slope(s, xi):
        return lambda w: s * (w - xi) + ridge * w + tilt * s**2 * xi

    at_zero, at_one = (sum(p * slope(s, xi)(w) for s, xi, p in draws) for w in (0, 1))
    best = at_zero / (at_zero - at_one)
    paths = [([scale * xi], Fraction(1, 2)) for xi in (m - sigma, m + sigma)]
    for t in range(3):
        schedule = (beta * t / (t + 1), size / (t + 3))
        paths = [
            ([*ws, advance(method, ws[-1], ws[max(t - 1, 0)], *schedule, slope(s, xi))], p * q)
            for ws, p in paths
            for s, xi, q in draws
        ]
        assert exact["Y", t + 1] == sum(p * (output(ws, average) - best) ** 2 for ws, p in paths)
        assert all(value(relation, exact, t + 1) for relation in recurrence.known)
    if average:
        assert exact["Y_last", 3] == sum(p * (ws[-1] - best) ** 2 for ws, p in paths)


@pytest.mark.parametrize(
    ("method", "average"), [("sgd", None), ("heavy-ball", None), ("nesterov", "uniform")]
)
def test_the_optimal_step_is_the_numeric_minimum(method, average):
    assume = ("mu > 0", "T > 0", "lambda > 0", "beta > 0")
    study = problem(RIDGE, assume=assume, **settings_for(method, average))
    parameters = {"mu": 1.0, "T": 2.0, "lambda": 0.5, "beta": 0.5, "norm(m)": 3.0}
    optimal = iterate(recurrence_of(study, "optimal"), parameters, 4)
    free = recurrence_of(study, "any")
    for t in range(4):
        search = minimize_scalar(
            lambda eta, t=t: iterate(free, optimal | {("eta", t): eta}, t + 1)["Y", t + 1]
        )
        assert optimal["eta", t] == pytest.approx(search.x, rel=1e-5)
