"""The report's figures: pgfplots code, and beside it the data as a plain table."""

from __future__ import annotations

from numerics.traces.trace import NothingToDraw
from proofs.latex.page import Page, paragraphs
from proofs.latex.width import width
from rateproof.api.export.files.material import Material, Section
from rateproof.report.chart import Chart
from rateproof.report.figures import charts

_COLOURS = ("black", "blue!70!black", "red!80!black", "green!50!black", "orange", "violet", "teal")
_DASHES = ("solid", "dashed", "densely dotted", "dashdotted")

# The data is looked for beside this file, wherever the paper inputs it from.
_FIGURE = r"""\edef\rateproofdata{%%
  \ifdefined\CurrentFilePath\ifx\CurrentFilePath\empty\else\CurrentFilePath/\fi\fi %(stem)s.dat}
\begin{figure}[!htbp]
\centering
\begin{tikzpicture}
\begin{axis}[
  width=0.92\linewidth, height=0.56\linewidth, xmode=log, ymode=%(scale)s,
  xlabel={$%(x)s$}, ylabel={%(y)s}, enlarge x limits=false, unbounded coords=discard,
  grid=major, grid style={black!10}, y tick label style={/pgf/number format/precision=4},
  legend style={at={(0.5,1.02)}, anchor=south, draw=none, font=\footnotesize,
    /tikz/every even column/.append style={column sep=1em}},
  legend columns=%(columns)d, legend cell align=left,
]
%(plots)s\end{axis}
\end{tikzpicture}
\caption{%(caption)s}
\end{figure}
"""


def figures(material: Material) -> Section:
    verdicts = {verdict.name: verdict.verdict for verdict in material.verdicts}
    try:
        drawn = charts(material.page, material.study, verdicts, material.values, material.steps)
    except NothingToDraw as error:
        return Section(omitted={"figures": error.message})
    files: dict[str, str] = {}
    for chart in drawn:
        files |= figure_files(material.page, chart)
    return Section(files)


def figure_files(page: Page, chart: Chart) -> dict[str, str]:
    """figure-NAME.tex and figure-NAME.dat."""
    stem = f"figure-{chart.name}"
    plots = "".join(
        f"\\addplot[thick, {_COLOURS[k % len(_COLOURS)]}, {_DASHES[k % len(_DASHES)]}]"
        f" table[x expr=\\thisrowno{{0}}{chart.shift:+}, y index={k + 1}] {{\\rateproofdata}};\n"
        f"\\addlegendentry{{{curve.label}}}\n"
        for k, curve in enumerate(chart.curves)
    )
    # An entry of the legend is its label, in small type, and a sample of its line.
    entry = 4 + 0.8 * max(width(curve.label) for curve in chart.curves)
    settings = {
        "stem": stem,
        "scale": "log" if chart.logarithmic else "normal",
        "x": chart.x_label,
        "y": chart.y_label,
        "columns": max(min(int(0.85 * page.room / entry), 3), 1),
        "plots": plots,
        "caption": paragraphs(chart.caption),
    }
    return {f"{stem}.tex": _FIGURE % settings, f"{stem}.dat": _data(page, chart)}


def _data(page: Page, chart: Chart) -> str:
    indices = sorted({t for curve in chart.curves for t in curve.points})
    rows = [[page.printer.index, *(curve.column for curve in chart.curves)]]
    rows += [[str(t), *(curve.points.get(t, "nan") for curve in chart.curves)] for t in indices]
    return "".join(" ".join(row) + "\n" for row in rows)
