"""What the figures show. pgfplots and Matplotlib draw the same charts."""

from rateproof.report.charts.chart import Chart, Curve
from rateproof.report.charts.points import figure_values
from rateproof.report.charts.runs import FIGURE_STEPS, NothingToDraw
from rateproof.report.charts.selection import charts

__all__ = ["FIGURE_STEPS", "Chart", "Curve", "NothingToDraw", "charts", "figure_values"]
