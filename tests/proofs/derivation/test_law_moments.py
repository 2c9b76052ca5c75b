from fractions import Fraction

import mpmath
import pytest
from mpmath import exp, inf, mpf

from proofs.claims.conjectures import resolve
from proofs.derivation import derive
from proofs.errors import InputError
from proofs.language import parse_formula
from proofs.laws import LAWS
from proofs.study import declarations
from tests.proofs.derivation.problems import problem, value

PARAMETERS = {"a": Fraction(3, 2), "b": Fraction(4), "p": Fraction(1, 4)}
ASSUME = ("1 < a < b", "0 <= p <= 1", "mu > 0", "T > 0")
A, B = mpf(3) / 2, mpf(4)

# Each law's density up to a constant, and the points between which it is smooth.
DENSITIES = {
    "uniform(a, b)": (lambda x: 1, [A, B]),
    "exponential(a)": (lambda x: exp(-x / A), [0, inf]),
    "gamma(b, a)": (lambda x: x ** (B - 1) * exp(-x / A), [0, inf]),
    "beta(b, a)": (lambda x: x ** (B - 1) * (1 - x) ** (A - 1), [0, 1]),
    "normal(a, b)": (lambda x: exp(-((x - A) ** 2) / (2 * B)), [-inf, A, inf]),
    "density(6*x*(b - x)/b^3, 0, b)": (lambda x: x * (B - x), [0, B]),
    "density(1/(x*log(2)), 1, 2)": (lambda x: 1 / x, [1, 2]),
    "density(1 - abs(x - 2), 1, 3)": (lambda x: 1 - abs(x - 2), [1, 2, 3]),
    "density(3/4 if x < 1 else 1/4, 0, 2)": (lambda x: 3 if x < 1 else 1, [0, 1, 2]),
    "density(exp(-x/a)/a, 0, inf)": (lambda x: exp(-x / A), [0, inf]),
    "density(a*x^(a - 1), 0, 1)": (lambda x: x ** (A - 1), [0, 1]),
}


def meaning(formula, law, assume=ASSUME):
    study = problem(assume=assume, random={"r": law}, define={"first": "mean(r)"})
    return resolve(study, parse_formula(formula))


def quadrature(law, function):
    density, points = DENSITIES[law]
    total = mpmath.quad(lambda x: function(x) * density(x), points)
    return float(total / mpmath.quad(density, points))


@pytest.mark.parametrize("law", DENSITIES)
def test_moments_agree_with_quadrature(law):
    for order in (1, 2, 3):
        found = value(meaning(f"mean(r^{order})", law), PARAMETERS)
        assert found == pytest.approx(quadrature(law, lambda x, k=order: x**k), rel=1e-10)


@pytest.mark.parametrize(
    ("law", "formula", "function"),
    [
        ("uniform(a, b)", "1/r", lambda x: 1 / x),
        ("uniform(a, b)", "sqrt(r) + exp(r)", lambda x: mpmath.sqrt(x) + exp(x)),
        ("uniform(a, b)", "r/(1 + r)", lambda x: x / (1 + x)),
        ("uniform(a, b)", "r*log(2*r + 1)^2", lambda x: x * mpmath.log(2 * x + 1) ** 2),
        ("uniform(a, b)", "r^2*exp(1 - b*r)", lambda x: x**2 * exp(1 - B * x)),
        ("uniform(a, b)", "1/(r*(r - b - 1)^2)", lambda x: 1 / (x * (x - B - 1) ** 2)),
        ("uniform(a, b)", "r^2*(a*r + 1)^b", lambda x: x**2 * (A * x + 1) ** B),
        ("gamma(b, a)", "1/r", lambda x: 1 / x),
    ],
)
def test_means_of_other_functions(law, formula, function):
    expected = quadrature(law, function)
    assert value(meaning(f"mean({formula})", law), PARAMETERS) == pytest.approx(expected, rel=1e-10)


def test_mixtures_nest_and_take_point_masses():
    law = "mixture(p, a, 1 - p, mixture(1/2, uniform(a, b), 1/2, exponential(a)))"
    parts = [quadrature(part, lambda x: x**2) for part in ("uniform(a, b)", "exponential(a)")]
    expected = 1.5**2 / 4 + 3 / 8 * sum(parts)
    assert value(meaning("mean(r^2)", law), PARAMETERS) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("formula", "law", "p", "expected"),
    [
        ("sup(r)", "mixture(p, b, 1 - p, uniform(0, a))", "1/4", 4),
        ("sup(r)", "mixture(p, b, 1 - p, uniform(0, a))", "0", 1.5),
        ("inf(r)", "mixture(p, b, 1 - p, uniform(0, a))", "1", 4),
        ("sup(r)", "mixture(0, exponential(a), 1, beta(a, b))", "0", 1),
        ("sup(r)", "density(1 if x < 1 else 0, 0, 2)", "0", 1),
        ("inf(r)", "gamma(a, b)", "0", 0),
        ("sup(1 - 2*r)", "uniform(a, b)", "0", -2),
        ("sup((p - 1/2)*r)", "uniform(a, b)", "0", -0.75),
    ],
)
def test_sup_and_inf_ignore_what_has_no_weight(formula, law, p, expected):
    assert value(meaning(formula, law), PARAMETERS | {"p": Fraction(p)}) == expected


@pytest.mark.parametrize(
    ("formula", "law", "message"),
    [
        ("sup(r)", "exponential(a)", "not bounded above"),
        ("sup(r^2)", "uniform(-b, a)", "sum of multiples"),
        ("mean(1/r)", "exponential(a)", "is finite"),
        ("mean(1/r)", "uniform(0, 1)", "not finite"),
        ("mean(1/r^2)", "uniform(-1, 1)", "defined throughout"),
        ("mean(r/r)", "mixture(1/2, 0, 1/2, 1)", "may be undefined"),
        ("mean(sqrt(r)^2)", "normal(0, 1)", "may be undefined"),
        ("mean(exp(r))", "normal(0, 1)", "no exact mean"),
        ("mean(1/(r + s))", "uniform(1, 2)", "one random variable each"),
        ("r + 1", "uniform(1, 2)", "is random"),
    ],
)
def test_what_has_no_value_is_refused(formula, law, message):
    with pytest.raises(InputError, match=message):
        meaning(formula, law)


@pytest.mark.parametrize(
    ("law", "message"),
    [
        ("mixture(1/2, 1, 1/3, 2)", "sum to 1.*is false"),
        ("mixture(3/2, 1, -1/2, 2)", "not negative.*is false"),
        ("mixture(mu, 1, 1 - mu, 2)", "`1 - mu >= 0` could not be proved"),
        ("mixture(1, 2, 3)", "mixture"),
        ("density(1/(x^5 + x + 1), 0, 1)", "no known antiderivative"),
        ("density(x, 0, 1)", "integrates to 1.*is false"),
        ("density(4*x - 1, 0, 1)", "density is not negative"),
        ("uniform(2, 1)", "in order.*is false"),
        ("uniform(0, mu/(1 - mu))", "could not be proved"),
        ("exponential(-mu)", "is false under `assume`"),
        ("gamma(k, 1)", "`k > 0` could not be proved"),
        ("beta(0, 1)", "is false"),
        ("normal(1, -T)", "variance"),
        ("gaussian(m, -T)", "trace"),
        # SymPy's own statistics give E(Normal(Z, 1)·Z) = 0, where the truth is 1.
        ("normal(s, 1)", "independent"),
    ],
)
def test_an_ill_formed_law_is_refused(law, message):
    with pytest.raises(InputError, match=message) as caught:
        derive(problem(random={"r": law}, define={"first": "mean(r)"}))
    assert (caught.value.file, caught.value.key) == ("test.toml", "problem.random.r")


def test_messages_list_every_law():
    assert declarations.LAWS.keys() == {*LAWS, "mixture", "gaussian"}
