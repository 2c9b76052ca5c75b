"""`eval`, `sweep` and figures on sums, against the sums added up term by term."""

from fractions import Fraction
from math import comb

import pytest

import rateproof
from proofs.errors import InputError
from proofs.latex.page import Page
from rateproof.report.figures import charts
from rateproof.report.matplotlib import MathTextPage, figure, image

HALVING = {"initial": "x[0] == 1", "step": "x[t+1] == x[t]/2"}
HORIZON = ["integer(T)", "T >= 1"]


def study(statement, recurrence=HALVING, assume=(), when=(), **keys):
    claim = {"name": "c", "statement": statement, "when": list(when)}
    keys |= {"recurrence": recurrence} if recurrence else {}
    return rateproof.study(assume=list(assume), claim=[claim], **keys)


def exact(study, at, **options):
    return [term.exact for term in rateproof.evaluate(study, at=at, **options).values]


def test_eval_follows_a_step_with_a_sum():
    step = "x[t+1] == sum(x[k]/2^(t - k), k, 0, t) + 1"
    x = [Fraction(1)]
    for t in range(12):
        x.append(sum(x[k] / 2 ** (t - k) for k in range(t + 1)) + 1)
    assert exact(study("x[t] > 0", {**HALVING, "step": step}), [0, 1, 12]) == [x[0], x[1], x[12]]


def test_eval_follows_a_window_whose_length_is_given():
    step = "x[t+1] == max_over(x[k], k, max(0, t - tau), t)/2"
    window = study("x[t] > 0", {**HALVING, "step": step}, ["integer(tau)", "tau >= 1"])
    x = [Fraction(1)]
    for t in range(20):
        x.append(max(x[max(0, t - 3) :]) / 2)
    assert exact(window, list(range(21)), values={"tau": 3}) == x
    with pytest.raises(InputError, match="cannot be followed"):
        rateproof.evaluate(window)


def test_eval_follows_a_delay():
    delayed = {"initial": "x[t] == 1 for t = 0, 1, 2", "step": "x[t+1] == x[t] + x[t-tau]"}
    cows = study("x[t] > 0", delayed, ["integer(tau)", "tau >= 1"])
    assert exact(cows, [3, 10], values={"tau": 2}) == [2, 28]  # Narayana's sequence


def test_eval_gives_an_abbreviation_by_its_name():
    total = study("S > 0", define={"S": "sum(binomial(k + 2, 2)*x[k], k, 0, t)"})
    expected = sum(Fraction(comb(k + 2, 2), 2**k) for k in range(11))
    assert exact(total, [10], sequence="S") == [expected]


@pytest.mark.parametrize("engine", ["fast", "mpmath"])
@pytest.mark.parametrize(
    ("statement", "when", "holds"),
    [
        ("sum(x[k], k, 0, t) <= 19/10", [], lambda t: 2 - Fraction(1, 2**t) <= Fraction(19, 10)),
        ("min_over(x[k], k, 0, t) >= 1/100", [], lambda t: 2**t <= 100),
        ("x[t-2] - x[t] >= 1/50", ["t >= 2"], lambda t: t < 2 or 2**t <= 150),
        ("sum(x[k], k, t - 2, t) >= 1/50", ["t >= 2"], lambda t: t < 2 or 2**t <= 350),
        ("factorial(t)*x[t] <= 1000", [], lambda t: t <= 9),
    ],
)
def test_a_sweep_counts_the_violations(statement, when, holds, engine):
    result = rateproof.sweep(study(statement, when=when), steps=20, engine=engine)
    assert (result.violations, result.undecided) == (sum(not holds(t) for t in range(21)), 0)
    assert result.first_violation.relation == statement


def test_a_claim_at_a_horizon_is_compared_there_and_nowhere_else():
    tuned = {"initial": "x[0] == 1", "step": "x[t+1] == (1 - 1/T)*x[t]"}
    claim = study("sum(x[k], k, 0, T - 1)/T + x[ceil(T/2)] <= 31/25", tuned, HORIZON)
    horizons = [1, 2, 3, 4, 7, 50, 2001]

    def left(n):
        q = 1 - Fraction(1, n)
        return 1 - q**n + q ** -(-n // 2)

    result = rateproof.sweep(claim, grid={"T": horizons})
    assert (result.comparisons, result.undecided) == (len(horizons), 0)
    assert result.violations == sum(left(n) > Fraction(31, 25) for n in horizons) > 0


def test_a_long_numbered_sum_is_a_horizon():
    result = rateproof.sweep(study("sum(1/k, k, 1, 1000) <= 7.48", None))
    assert result.violations == 1
    assert float(result.first_violation.left) == pytest.approx(sum(1 / k for k in range(1, 1001)))


def test_a_sweep_covers_every_sequence_under_a_sum():
    loose = {"initial": "x[0] <= 1", "step": "x[t+1] <= x[t]/2", "always": "x[t] >= 0"}
    grid = {"T": [1, 2, 10]}
    true = rateproof.sweep(study("sum(x[k], k, 0, T) <= 2", loose, HORIZON), grid=grid)
    assert (true.comparisons, true.violations, true.undecided) == (3, 0, 0)
    false = rateproof.sweep(study("sum(x[k], k, 0, T) <= 1.6", loose, HORIZON), grid=grid)
    assert false.violations == 2


def test_a_summand_that_some_sequence_leaves_undefined_never_holds():
    free = {"always": "0 <= x[t] <= 1"}
    result = rateproof.sweep(study("sum(1/x[k], k, 0, T) >= 0", free, HORIZON), values={"T": 3})
    assert result.violations + result.undecided == result.comparisons == 1


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("x[t-1] <= 2", "only where t - 1 >= 0"),
        ("x[2*t] <= 2", r"x\[2\*t\] cannot be followed"),
        ("sum(x[k]*x[t-k], k, 0, t) <= 2", "cannot be followed"),
        ("x[T-5] <= 2", "a term is missing"),
    ],
)
def test_what_cannot_be_followed_is_refused(statement, message):
    with pytest.raises(InputError, match=message):
        rateproof.sweep(study(statement, assume=HORIZON), values={"T": 2})


def test_a_figure_draws_a_sum_under_its_own_name():
    bounds = charts(Page(), study("sum(x[k], k, 0, t) <= 2"), {"c": "proved"}, {}, 10)[0]
    total = bounds.panels[0].curves[0]
    assert r"\sum_{k=0}^{t} x_k" in total.label
    assert [float(total.points[t]) for t in (0, 1, 2)] == [1, 1.5, 1.75]


def test_matplotlib_draws_an_extremum_under_a_delay_that_is_left_open():
    step = "x[t+1] == max_over(x[k], k, max(0, t - tau), t)/2"
    best = study(
        "min_over(x[k], k, 0, t) <= 1", {**HALVING, "step": step}, ["integer(tau)", "tau >= 1"]
    )
    chart = charts(MathTextPage(), best, {"c": "proved"}, {}, 10)[0]
    assert r"\min" in chart.panels[0].curves[0].label
    assert image(figure(chart), "png")
