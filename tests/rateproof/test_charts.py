"""One chart, in both of its renderers."""

import subprocess
from fractions import Fraction
from itertools import pairwise
from math import nan

import pytest

from numerics.sweep.grid import Grid, Span
from numerics.sweep.tally import PointResult, Record
from proofs.latex.page import Page
from rateproof.api.sweep.heatmap import HeatMap
from rateproof.report.chart import DASHES, RED, Chart, Curve, Panel, Pen, Ruler, Shading
from rateproof.report.matplotlib import MathTextPage, figure, image
from rateproof.report.pgfplots import figure_files


def everything(page):
    banded = Curve(
        {0: "1", 9: "0.1", 99: nan},
        page.words("_costs $5"),
        column="cost",
        band={0: (0.5, 2), 9: (0.05, 0.2), 99: (nan, nan)},
    )
    marked = Curve({0: 0.01, 99: 0.01}, pen=Pen(RED, DASHES[0], mark="<"), note="midway")
    lines = Panel(Ruler("time", True, shift=1), Ruler("error", True), (banded, marked))
    shading = Shading([[-1, nan, 0.5]], Ruler("depth", ticks={-1: "low", 1: "high"}))
    cells = Panel(Ruler(ticks={0: "first", 2: "last"}), Ruler(ticks={}), shading=shading)
    return Chart("all", "Both panels.", (lines, cells))


WORDS = ("costs $5", "midway", "time", "error", "depth", "high", "first", "Both panels")


def text_of(pdf):
    return subprocess.run(["pdftotext", pdf, "-"], capture_output=True, text=True).stdout


def test_matplotlib_draws_every_part(tmp_path, publishers):
    canvas = figure(everything(MathTextPage()))
    lines, cells, _ = canvas.axes
    assert lines.lines[0].get_xydata()[:2].tolist() == [[1, 1], [10, 0.1]]
    assert lines.texts[0].xy == pytest.approx((10, 0.01))
    assert len(lines.collections) == 1
    assert cells.images[0].get_array().tolist() == [[-1, None, 0.5]]
    (tmp_path / "a.pdf").write_bytes(image(canvas, "pdf"))
    printed = text_of(tmp_path / "a.pdf")
    assert [word for word in WORDS if word not in printed] == []


def test_pgfplots_draws_every_part(tmp_path, pdflatex, publishers):
    files = figure_files(Page(), everything(Page()), "all")
    assert files["all.dat"] == "t cost\n0 1\n9 0.1\n99 nan\n"
    files["a.tex"] = (
        r"\documentclass{article}\usepackage{pgfplots}\pgfplotsset{compat=1.16}"
        r"\begin{document}\input{all}\end{document}"
    )
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    subprocess.run([pdflatex, "-halt-on-error", "a"], cwd=tmp_path, check=True, input=b"")
    printed = text_of(tmp_path / "a.pdf")
    assert [word for word in WORDS if word not in printed] == []


def test_a_long_caption_is_never_broken_within_a_formula():
    chart = Chart("long", "at " + "$a + b = c$, " * 30, (Panel(Ruler(), Ruler()),))
    lines = figure(chart).get_suptitle().splitlines()
    assert len(lines) > 1
    assert all(line.count("$") % 2 == 0 for line in lines)


@pytest.mark.parametrize(
    "axis",
    [
        Span(Fraction(19), Fraction(10**6), 13, logarithmic=True),
        Span(Fraction(1, 10**400), Fraction(10**400), 1000, logarithmic=True),
        Span(Fraction(-1), Fraction(-1) + Fraction(1, 10**9), 8),
        (Fraction(123456), Fraction(123457)),
    ],
)
def test_the_labels_of_a_heat_map_differ_and_do_not_touch(tmp_path, axis):
    picture = HeatMap(tmp_path / "map.png", Grid({}, {"L": axis}))
    canvas = figure(picture.chart(MathTextPage(), "title"))
    canvas.draw_without_rendering()
    labels = canvas.axes[0].get_xticklabels()
    assert len({label.get_text() for label in labels}) == len(labels) > 1
    boxes = [label.get_window_extent() for label in labels]
    assert all(left.x1 + 3 < right.x0 for left, right in pairwise(boxes))
    for label in labels:
        assert abs(Fraction(label.get_text()) / axis[int(label.get_position()[0])] - 1) < 0.005


@pytest.mark.parametrize("decades", [1, 7, 15])
@pytest.mark.parametrize("rows", [(1,), (1, 2)])
def test_the_labels_of_a_heat_maps_key_do_not_touch(tmp_path, decades, rows):
    grid = Grid({}, {"L": (Fraction(1), Fraction(2)), "mu": tuple(map(Fraction, rows))})
    picture = HeatMap(tmp_path / "map.png", grid)
    for point, margin in enumerate(("1", f"1e-{decades}")):
        picture.add(PointResult(point, closest=Record(point, 0, "1", "2", margin)))
    canvas = figure(picture.chart(MathTextPage(), "title"))
    canvas.draw_without_rendering()
    labels = canvas.axes[1].get_yticklabels()
    boxes = sorted((label.get_window_extent() for label in labels), key=lambda box: box.y0)
    assert len(boxes) >= 5
    assert all(below.y1 + 3 < above.y0 for below, above in pairwise(boxes))
