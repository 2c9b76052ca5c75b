"""Figures of studies that leave something open, against sequences followed in plain floats."""

from math import exp, sqrt

import pytest

import rateproof
from numerics.traces.trace import NothingToDraw
from proofs.latex.notation import printer_for
from proofs.latex.page import Page
from rateproof.report.figures import charts, figure_values
from rateproof.report.pgfplots import figure_files

HORIZON = ["integer(T)", "T >= 1"]


def bounds(assume, statement, values=None, **recurrence):
    claim = {"name": "rate", "statement": statement}
    study = rateproof.study(assume=assume, recurrence=recurrence, claim=claim)
    given = figure_values(study, values)
    return charts(Page(printer_for(study)), study, {"rate": "proved"}, given, 200)[0]


def heights(curve, *places):
    return pytest.approx([float(curve.points[x]) for x in places], rel=1e-5)


@pytest.mark.parametrize(
    ("initial", "first", "said"),
    [
        (["a[0] <= R^2"], 9, "a_0 = R^2"),
        (["a[0] < R^2"], 1, "a_0 = 1"),
        (["a[0] > R"], 4, "a_0 = R + 1"),
        (["a[0] >= 0"], 1, "a_0 = 1"),
        ([], 1, "a_0 = 1"),
    ],
)
def test_an_open_first_term_is_chosen_and_stated(initial, first, said):
    step = "a[t+1] <= a[t]/2 + 1"
    chart = bounds(["R > 0"], "a[t] <= a[0]/2^t + 2", {"R": 3}, initial=initial, step=step)
    assert f"We take ${said}$" in chart.caption
    assert heights(chart.curves[0], 0, 2) == [first, first / 4 + 1.5]
    assert heights(chart.curves[1], 2) == [first / 4 + 2]


def test_a_first_term_that_the_user_sets_is_kept():
    chart = bounds([], "a[t] <= a[0] + 2", {"a[0]": 6}, step="a[t+1] <= a[t]/2 + 1")
    assert heights(chart.curves[0], 0, 1) == [6, 4]


def test_a_start_from_which_nothing_moves_is_passed_over():
    chart = bounds([], "a[t] <= 1/(t + 1)", step="a[t+1] <= a[t] - a[t]^2", always="a[t] >= 0")
    assert heights(chart.curves[0], 0, 1) == [1 / 2, 1 / 4]


def test_an_implicit_step_takes_the_root_that_the_hypotheses_allow():
    chart = bounds([], "a[t] <= a[0]", step="a[t] - a[t+1] >= a[t+1]^2", always="a[t] > 0")
    assert heights(chart.curves[0], 0, 1) == [1, (sqrt(5) - 1) / 2]


def test_a_free_step_is_its_upper_bound_and_a_strict_step_a_limit():
    chart = bounds(
        [],
        "x[t] <= x[0]*exp(-sum(eta[k], k, 0, t - 1))",
        step="x[t+1] < (1 - eta[t])*x[t]",
        always=["0 < eta[t] <= 1/4", "x[t] >= 0"],
    )
    assert "limit" in chart.caption
    assert heights(chart.curves[0], 4) == [0.75**4]
    assert heights(chart.curves[1], 4) == [exp(-1)]


def test_a_sequence_ends_where_the_range_of_its_step_does():
    recurrence = {"initial": "a[0] == 1", "step": "a[t+1] == a[t] + 1 for t < T"}
    study = rateproof.study(assume=HORIZON, recurrence=recurrence)
    [chart] = charts(Page(), study, {}, figure_values(study, {"T": 7}), 200)
    assert {t: float(y) for t, y in chart.curves[0].points.items()} == {t: t + 1 for t in range(8)}


def test_each_horizon_has_a_run_with_its_own_step():
    chart = bounds(
        HORIZON,
        "sum(d[k], k, 0, T - 1)/T <= 1/sqrt(T)",
        initial="r[0] <= 1",
        step="r[t+1] <= r[t] - 2*d[t]/sqrt(T) + 1/T for t < T",
        always="r[t] >= 0",
    )

    def average(horizon):
        r, total = 1, 0
        for _ in range(horizon):
            r, total = r - r / sqrt(horizon) + 1 / horizon, total + r / 2
        return total / horizon

    assert "d_t = r_t/2" in chart.caption
    assert heights(chart.curves[0], 1, 10, 200) == [average(1), average(10), average(200)]
    assert heights(chart.curves[1], 100) == [0.1]
    assert figure_files(Page(), chart, "x")["x.dat"].startswith("T value rate\n1 ")


def test_a_refuted_method_is_drawn_along_its_counterexample(tmp_path):
    study = rateproof.study(
        let={"f": "function(strongly_convex(1), smooth(1))", "x0": "vector"},
        recurrence={"initial": "x[0] = x0", "step": "x[t+1] = x[t] - 3*grad(f, x[t])"},
        claim={"name": "c", "statement": "norm(grad(f, x[t]))^2 <= 9*norm(grad(f, x0))^2"},
    )
    rateproof.export(study, out=tmp_path, timeout=300)
    _, *rows = map(str.split, (tmp_path / "figure-c.dat").read_text().splitlines())
    ratios = [float(left) / float(right) for _, left, right in rows]
    assert ratios[:4] == pytest.approx([4**t / 9 for t in range(4)], rel=1e-4)


def test_a_free_sequence_keeps_its_first_term():
    chart = bounds([], "sum(a[k], k, 0, t) >= 7", initial="a[0] == 7", always="a[t] >= 0")
    assert heights(chart.curves[0], 0, 3) == [7, 28]


def test_no_sequence_is_drawn_that_breaks_a_hypothesis():
    with pytest.raises(NothingToDraw, match="meets the hypotheses"):
        bounds([], "a[t] <= 5", step="a[t+1] <= a[t] + 1", always="a[t] <= 5")
