"""The compiled kernel's enclosures, against plain Arb iteration at a far higher precision."""

import random
import threading
from fractions import Fraction

import pytest
from flint import arb

from numerics.arithmetic import balls
from numerics.orbit.checklist import Checklist
from numerics.orbit.iteration import iteration_of
from numerics.orbit.orbit import Orbit, Stepper
from numerics.sweep.kernel import compiler
from numerics.sweep.kernel.lanes import Kernel, Lanes
from numerics.sweep.kernel.reals import Double
from numerics.sweep.kernel.wide import Wide
from proofs.language import parse_relations
from proofs.study.conjecture import Recurrence

FORMATS = pytest.mark.parametrize("kind", [Double, Wide])


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("RATEPROOF_CACHE", str(tmp_path))
    return tmp_path / "kernels"


def relations(*texts):
    return tuple(relation for text in texts for relation in parse_relations(text))


def iteration(initial, step):
    return iteration_of(Recurrence(0, relations(*initial), relations(*step)))


def kernel(initial, step, kind, claim="x[t] <= 1"):
    return Kernel(Checklist.of(iteration(initial, step), relations(claim), ()), kind, 4)


def advance(lanes, t):
    lanes.run(t - 1, t)


def in_arb(formula, **names):
    """Python evaluates our own test formulas, so the reference shares no code with the product."""
    functions = {name: getattr(arb, name) for name in ("log", "exp", "sqrt", "floor", "min", "max")}
    source = formula.replace("^", "**").replace("[t]", "")
    return eval(source, functions, {name: ball(value) for name, value in names.items()})


def ball(value):
    return value if isinstance(value, arb) else balls.ball(value)


def random_formula(generator, depth, leaves):
    if depth == 0:
        return generator.choice(leaves)
    a, b = (random_formula(generator, d, leaves) for d in (depth - 1, generator.randrange(depth)))
    return generator.choice(
        [
            f"({a} + {b})",
            f"({a} - {b})",
            f"({a}*{b})",
            f"({a}/(1 + {b}^2))",
            f"sqrt(a + abs({a}))",
            f"log(b + {a}*{a})",
            f"exp(-abs({a}))",
            f"(1 + abs({a}))^(-a)",
            f"min({a}, {b})",
            f"max({a}, {b})",
            f"({a} if {b} < a/7 + b/3 + a*b else -{a})",
        ]
    )


@FORMATS
@pytest.mark.parametrize("seed", range(10))
def test_enclosures_hold_the_arb_orbit_of_random_recurrences(kind, seed):
    generator = random.Random(seed)
    names = ["x[t]", "y[t]"][: 1 + seed % 2]
    leaves = [*names, *names, "a", "b", "(b/(t + 1))"]
    steps = [
        f"{names[-1 - i]}/3 + {random_formula(generator, 3, leaves)}/2" for i in range(len(names))
    ]
    points = [{n: Fraction(generator.randint(1, 99), 47) for n in "ab"} for _ in range(4)]
    initial = [f"{name[0]}[0] == a - b/3" for name in names]
    rules = [f"{name[0]}[t+1] == {step}" for name, step in zip(names, steps, strict=True)]
    lanes, tight = Lanes(kernel(initial, rules, kind), points), 0
    with balls.precision(1500):
        states = [[ball(p["a"] - p["b"] / 3)] * len(names) for p in points]
        for t in range(40):
            advance(lanes, t + 1)
            for lane, values in enumerate(points):
                now = dict(zip("xy", states[lane], strict=False))
                states[lane] = [in_arb(step, t=t, **now, **values) for step in steps]
                for found, expected in zip(lanes.state(lane), states[lane], strict=True):
                    assert not found.is_finite() or found.contains(expected), (steps, values, t)
                    tight += found.rad() < 1e-10
    assert tight >= 12, "the test must not pass on empty enclosures"


@FORMATS
@pytest.mark.parametrize(
    "formula",
    [
        *("1/x[t]", "sqrt(x[t])", "log(x[t])", "exp(x[t])", "x[t]^a", "a^x[t]", "abs(x[t])"),
        *("x[t]*x[t] - a*x[t]", "floor(x[t])", "min(x[t], a) - max(x[t], -a)"),
    ],
)
def test_each_function_encloses_both_ends_of_balls_of_every_size(kind, formula):
    generator, a = random.Random(formula), Fraction(7, 3)
    lanes, finite = Lanes(kernel(["x[0] == 1"], [f"x[t+1] == {formula}"], kind), [{"a": a}]), 0
    with balls.precision(400):
        for t in range(1, 400):
            scale = generator.choice([0, 0, 0, 1, 5, 9, 60, 390, 1020, 1070]) * generator.choice(
                [-1, 1]
            )
            mid = arb(generator.choice([1.0, -1.0, generator.uniform(-1, 3), generator.random()]))
            mid *= arb(2) ** scale
            radius = abs(mid) * generator.choice([0, 0, 2**-50, 2**-25, 2**-4, 0.3, 0.49, 0.9, 2])
            lanes.seed(0, [arb(mid, radius)])
            advance(lanes, t)
            (found,) = lanes.state(0)
            if found.is_finite():
                finite += 1
                for x in (mid - radius, mid, mid + radius):
                    assert found.contains(in_arb(formula, x=x, a=a)), (mid, radius)
    assert finite > 80


@pytest.mark.parametrize(
    ("step", "claim"),
    [
        ("x[t]*1e200", "x[t]*0 <= 1"),
        ("x[t]/(t - 2)", "min(x[t], 0) <= 1"),
        ("log(x[t] - 5)", "t >= 0"),
        ("x[t]*1e-200", "x[t] > 0"),
    ],
)
def test_overflow_nan_and_underflow_leave_comparisons_open(step, claim):
    lanes = Lanes(kernel(["x[0] == 1"], [f"x[t+1] == {step}"], Double, claim), [{}])
    lanes.run(3, 50)
    assert [lanes.count(name)[0] for name in ("holds", "fails", "open")] == [0, 0, 47]


def test_enclosures_do_not_widen_where_the_state_occurs_several_times():
    step = "x[t+1] == (1 - 2*e + 7*e^2)*x[t] + 7*e^2".replace("e", "(x[t]/(7*(x[t] + 1)))")
    lanes = Lanes(kernel(["x[0] == 1"], [step], Double), [{}])
    advance(lanes, 10**6)
    assert lanes.state(0)[0].rel_accuracy_bits() >= 28


def test_a_rotation_does_not_wrap():
    """A box would grow by 7/5 at each step. The point stays on the unit circle."""
    initial = ["x[0] == 1", "y[0] == 0"]
    step = ["x[t+1] == (3*x[t] - 4*y[t])/5", "y[t+1] == (4*x[t] + 3*y[t])/5"]
    lanes = Lanes(kernel(initial, step, Double), [{}])
    advance(lanes, 10**5)
    with balls.precision(192):
        angle = arb.atan2(arb(4), arb(3))
        for found, t in (
            (lanes.state(0), 10**5),
            (Orbit(Stepper.of(iteration(initial, step)), {}).advance(1500), 1500),
        ):
            assert found[0].contains((t * angle).cos()) and found[1].contains((t * angle).sin())
            assert found[0].rad() < 1e-9


def test_the_cache_is_used_and_survives_damage_and_a_folder_that_cannot_be_written(
    cache, monkeypatch
):
    text = kernel(["x[0] == 1"], ["x[t+1] == x[t]/13"], Double).source.text
    assert "fast" not in text
    racing = [threading.Thread(target=compiler.Library, args=[text]) for _ in range(3)]
    for thread in racing:
        thread.start()
    for thread in racing:
        thread.join()
    (file,) = cache.iterdir()
    good, stamp = file.read_bytes(), file.stat().st_ino
    compiler.Library(text)
    assert file.stat().st_ino == stamp
    file.write_bytes(good[:-100])
    compiler.Library(text)
    assert file.read_bytes() == good
    monkeypatch.setenv("RATEPROOF_CACHE", str(file))
    assert compiler.Library(text).function("steps")


def test_generated_code_has_none_of_the_users_names():
    text = kernel(
        ["secret[0] == hidden"], ["secret[t+1] == hidden*secret[t]"], Wide, "secret[t] < 1"
    ).source.text
    assert "secret" not in text and "hidden" not in text
