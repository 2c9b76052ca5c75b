"""Far horizons against plain mpmath loops, closed forms and each other."""

import random
from fractions import Fraction

import mpmath
import pytest
from flint import arb

from numerics.arithmetic.balls import precision
from numerics.arithmetic.formula import Undefined
from numerics.orbit.horizon import Horizon, TooFar
from numerics.orbit.iteration import iteration_of
from tests.numerics.conjectures import recurrence

FAR = 10**18
mp = mpmath.MPContext()
mp.prec = 900
f, sqrt = mp.mpf, mp.sqrt

# Each step twice: in the formula language, and as an independent Python loop.
STEPS = {
    "(1 - 2/(t + 80))*y[t] + 4/(t + 80)^2": lambda y, t: (1 - 2 / (t + 80)) * y + 4 / (t + 80) ** 2,
    "(1 - 1/(t + 4))*y[t] + 1/(t + 1)^2": lambda y, t: (1 - 1 / (t + 4)) * y + 1 / (t + 1) ** 2,
    "(1 - 2/(t + 9))^2*y[t] + 3/(t + 9)^2": lambda y, t: (
        (1 - 2 / (t + 9)) ** 2 * y + 3 / (t + 9) ** 2
    ),
    "(1 - sqrt(2)/(t + 5))*y[t] + 1/(t^2 + 1)": lambda y, t: (
        (1 - sqrt(2) / (t + 5)) * y + 1 / (t**2 + 1)
    ),
    "(1 - 1/(5*t + 5))*y[t]": lambda y, t: (1 - 1 / (5 * t + 5)) * y,
    "(1 + 3/(t + 1))*y[t] - t^3": lambda y, t: (1 + 3 / (t + 1)) * y - t**3,
    "0.9*y[t] + 1/(t + 1)^2": lambda y, t: 9 * y / 10 + 1 / (t + 1) ** 2,
    "-y[t] + 1/(t + 1)": lambda y, t: -y + 1 / (t + 1),
    "(t + 1)*y[t] + 1": lambda y, t: (t + 1) * y + 1,
    "y[t]/(t + 1) + 1": lambda y, t: y / (t + 1) + 1,
    "1/(t + 1)": lambda y, t: 1 / (t + 1),
    "0.999*y[t] + 0.002": lambda y, t: (999 * y + 2) / 1000,
    "(1 - min(1/250, 2/(t + 1)))*y[t] + 1": lambda y, t: (1 - min(1 / f(250), 2 / (t + 1))) * y + 1,
    "y[t]/2 + 1 if t <= 700 else y[t] + 1/t": lambda y, t: y / 2 + 1 if t <= 700 else y + 1 / t,
    "y[t] + (1/sqrt(t + 1) if t < 400 else 1/t^2)": lambda y, t: (
        y + (1 / sqrt(t + 1) if t < 400 else 1 / t**2)
    ),
    "y[t] - y[t]^2/(7*(y[t] + 1))": lambda y, t: y - y**2 / (7 * (y + 1)),
    "y[t] - y[t]^3/3": lambda y, t: y - y**3 / 3,
    "y[t] + (2 - y[t])^2/3": lambda y, t: y + (2 - y) ** 2 / 3,
    "y[t] - sqrt(2)*y[t]^2/10": lambda y, t: y - sqrt(2) * y**2 / 10,
    "y[t] + y[t]/(10*y[t] + 9)": lambda y, t: y + y / (10 * y + 9),
    "-y[t]/(1 + y[t]^2)": lambda y, t: -y / (1 + y**2),
    "(0.99 + y[t]/200)*y[t]": lambda y, t: (198 + y) * y / 200,
    "-y[t]/2 + y[t]^2/10": lambda y, t: -y / 2 + y**2 / 10,
    "1 + y[t] - y[t]^2/2": lambda y, t: 1 + y - y**2 / 2,
    "1 + y[t] - sqrt(2)*y[t]^2/3": lambda y, t: 1 + y - sqrt(2) * y**2 / 3,
    "(y[t] + 2/y[t])/2": lambda y, t: (y + 2 / y) / 2,
    "3.2*y[t]*(1 - y[t]/2)": lambda y, t: 16 * y * (1 - y / 2) / 5,
    "2*y[t] + 1/y[t]": lambda y, t: 2 * y + 1 / y,
}


def horizon(step, bits, first="y[0] == 1", **options):
    step = step if "[t+" in step else f"y[t+1] == ({step})"
    return Horizon(iteration_of(recurrence(first, step)), {}, bits, **options)


def loop(step, steps, y=1):
    for t in range(steps):
        y = step(f(y), f(t))
    return y


def holds(ball, value):
    """mpmath's own rounding, at 900 bits, is far inside the balls tested."""
    with precision(1000):
        return ball.overlaps(arb(value) * arb(1, 2.0**-800))


@pytest.mark.parametrize("step", STEPS)
def test_leaps_hold_the_iterated_value_at_every_precision(step):
    expected = loop(STEPS[step], 1501)
    # At 6 bits the truncation error is huge, so only a correct remainder bound passes.
    for bits in (6, 24, 80):
        far = horizon(step, bits)
        (ball,) = far.at(1501)
        assert far.methods
        assert holds(ball, expected)
    assert ball.rel_accuracy_bits() > 60


@pytest.mark.parametrize("step", STEPS)
def test_precisions_agree_and_the_work_does_not_grow_with_t(step):
    coarse, fine = horizon(step, 30), horizon(step, 120)
    (ball,), steps = fine.at(FAR), fine.steps
    assert ball.rel_accuracy_bits() > 90
    assert coarse.at(FAR)[0].overlaps(ball)
    assert fine.at(10**60)[0].rel_accuracy_bits() > 60
    assert fine.steps == steps < 5000


@pytest.mark.parametrize("seed", range(30))
def test_random_rational_steps(seed):
    draw = random.Random(seed).randint
    p, q, r, s, k = draw(-3, 6), draw(-4, 4), draw(1, 9), draw(1, 9), draw(-1, 3)
    c = draw(1, 2) * draw(-1, 1) or 2
    linear = f"({c}/2 - ({p})/(t + {r}) + ({q})/(t + {s})^2)*y[t] + (t + {s})/(t + {r})^({k})"
    cases = {
        linear: lambda y, t: (
            (f(c) / 2 - p / (t + r) + q / (t + s) ** 2) * y + (t + s) / (t + r) ** k
        ),
        f"y[t]*(1 + y[t]/{s})/(1 + y[t]*(1/{s} + 1/{r}) + y[t]^2)": lambda y, t: (
            y * (1 + y / s) / (1 + y * (1 / f(s) + 1 / f(r)) + y**2)
        ),
    }
    for step, plain in cases.items():
        expected = loop(plain, 500)
        for bits in (4, 12):
            far = horizon(step, bits)
            assert holds(far.at(500, goal=FAR)[0], expected), step
            assert far.methods


@pytest.mark.parametrize(
    ("step", "closed_form"),
    [
        ("y[t]/(1 + y[t])", lambda t: 1 / (t + 1)),
        ("y[t] + 1/(t + 1)", lambda t: 1 + mp.harmonic(t)),
        ("(1 - 1/(t + 2))*y[t] + 1/(t + 2)^2", lambda t: mp.harmonic(t + 1) / (t + 1)),
        ("(t + 1)*y[t]", mp.factorial),
        ("0.8*y[t]", lambda t: (f(4) / 5) ** t),
        ("y[t]/(2 + y[t])", lambda t: 1 / (2 ** (t + 1) - 1)),
        ("y[t] + 1 if t < 1e12 else y[t]*t/(t + 1)", lambda t: (10**12 + 1) * 10**12 / t),
    ],
)
def test_closed_forms_at_1e18(step, closed_form):
    (ball,) = horizon(step, 170).at(FAR)
    assert holds(ball, closed_form(f(FAR)))
    assert ball.rel_accuracy_bits() > 150


def test_constant_systems_go_by_matrix_powers():
    far = horizon("y[t+2] == y[t+1] + y[t]", 100, first="y[0] == 0; y[1] == 1")
    assert holds(far.at(FAR)[0], ((1 + sqrt(5)) / 2) ** FAR / sqrt(5))
    assert (far.methods, far.steps) == (["matrix powers"], 0)


def test_a_decaying_mean_may_feed_the_sequence():
    steps = (
        "y[t+1] == (1 - 1/(t + 3))^2*y[t] + (1 + m[t])/(t + 3)^2; m[t+1] == (1 - 1/(2*t + 3))*m[t]"
    )
    y, m = f(1), f(-2)
    for t in map(f, range(900)):
        y, m = (1 - 1 / (t + 3)) ** 2 * y + (1 + m) / (t + 3) ** 2, (1 - 1 / (2 * t + 3)) * m
    for bits in (8, 80):
        far = horizon(steps, bits, first="y[0] == 1; m[0] == -2")
        assert all(map(holds, far.at(900), (y, m)))
        assert far.methods == ["series in 1/t"]


def test_plain_steps_grow_no_faster_than_the_condition_number():
    def steps(kappa):
        iteration = iteration_of(recurrence("y[0] == 1", "y[t+1] == y[t] - y[t]^2/(k*(y[t] + 1))"))
        far = Horizon(iteration, {"k": Fraction(kappa)}, 100)
        far.at(FAR)
        return far.steps

    assert steps(2000) < 11 * steps(200)


@pytest.mark.parametrize("step", ["y[t] + 1/(t - 700)", "y[t]*(t - 700)/(t - 700)"])
def test_a_pole_on_the_way_is_not_leapt_over(step):
    assert horizon(step, 50).at(700)[0].is_finite()
    with pytest.raises(Undefined):
        horizon(step, 50).at(FAR)


def test_a_divisor_that_cancels_still_counts():
    with pytest.raises(Undefined):
        horizon("y[t]/2*(y[t] - 1/1024)/(y[t] - 1/1024)", 50).at(FAR)


@pytest.mark.parametrize("step", ["y[t] + 1/sqrt(t + 1)", "3.9*y[t]*(1 - y[t]/2)"])
def test_what_must_be_iterated_is_refused_at_once(step):
    far = horizon(step, 50)
    with pytest.raises(TooFar, match="limit of 100,000,000"):
        far.at(FAR)
    assert far.steps == 0


def test_an_orbit_outside_every_basin_is_given_up_on():
    with pytest.raises(TooFar, match="does not come near"):
        horizon("-y[t]^3", 50, limit=3000).at(FAR)


def test_indices_may_come_in_any_order():
    far = horizon("y[t] + 1/(t + 1)", 80)
    for t in (FAR, 5, 4000, 0, 3999):
        assert holds(far.at(t)[0], 1 + mp.harmonic(t))
