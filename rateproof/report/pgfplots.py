"""A chart in pgfplots, with its data beside it as a plain table."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from math import isfinite

from proofs.latex.page import Page, paragraphs
from proofs.latex.width import width
from rateproof.report.chart import Chart, Curve, Panel, Pen, Ruler, Shading

# The data is looked for beside this file, wherever the paper inputs it from.
_DATA = r"""\edef\rateproofdata{%%
  \ifdefined\CurrentFilePath\ifx\CurrentFilePath\empty\else\CurrentFilePath/\fi\fi %s.dat}
"""
_FIGURE = r"""\begin{figure}[!htbp]
\centering
%s
\caption{%s}
\end{figure}
"""
_PANEL = r"""\begin{tikzpicture}
\begin{axis}[
%s]
%s\end{axis}
\end{tikzpicture}"""
_STYLE = "unbounded coords=discard, grid style={black!10}"
_LEGEND = r"""legend style={at={(0.5,1.02)}, anchor=south, draw=none, font=\footnotesize,
    /tikz/every even column/.append style={column sep=1em}},
  legend columns=%d, legend cell align=left"""
_SHADES = r"""axis background/.style={fill=black!40}, axis on top, enlargelimits=false,
  colormap={shades}{HTML=(B2182B) HTML=(F7F7F7) HTML=(2166AC)},
  point meta min=-1, point meta max=1, colorbar, colorbar style={%s}"""
_TURNS = {">": -90, "<": 90}
_ROW_POINTS, _ROW_LABEL_POINTS = 23, 135


def figure_files(page: Page, chart: Chart, stem: str) -> dict[str, str]:
    """STEM.tex, and STEM.dat if some curves have a `column`."""
    tabled = [curve for panel in chart.panels for curve in panel.curves if curve.column]
    panels = "\\hfill\n".join(_panel(page, chart, panel, tabled) for panel in chart.panels)
    source = _FIGURE % (panels, paragraphs(chart.caption))
    if not tabled:
        return {f"{stem}.tex": source}
    across = chart.panels[0].x.column
    return {f"{stem}.tex": _DATA % stem + source, f"{stem}.dat": _table(across, tabled)}


def _panel(page: Page, chart: Chart, panel: Panel, tabled: Sequence[Curve]) -> str:
    options = [_size(page, chart, panel), _ruler("x", panel.x), _ruler("y", panel.y), _STYLE]
    labels = [curve.label for curve in panel.curves if curve.label and panel is chart.panels[0]]
    if labels:
        # An entry of the legend is its label, in small type, and a sample of its line.
        entry = 4 + 0.8 * max(map(width, labels))
        options.append(_LEGEND % max(min(int(0.85 * page.room / entry), 3), 1))
    plots = [line for curve in panel.curves for line in _curve(panel, curve, tabled, bool(labels))]
    if panel.shading:
        options.append(_SHADES % _ruler("y", panel.shading.key))
        plots += _cells(panel.shading)
    return _PANEL % ("".join(f"  {o},\n" for o in options), "".join(f"{p}\n" for p in plots))


def _size(page: Page, chart: Chart, panel: Panel) -> str:
    if panel.y.ticks and not panel.shading:  # Named rows.
        across, down = page.points - _ROW_LABEL_POINTS, _ROW_POINTS * len(panel.y.ticks)
        return f"scale only axis, width={across:.0f}pt, height={down}pt, ytick style={{draw=none}}"
    share = (0.75 if panel.shading else 0.92) / len(chart.panels)
    return rf"width={share:g}\linewidth, height=0.56\linewidth"


def _ruler(axis: str, ruler: Ruler) -> str:
    options = [f"{axis}label={{{ruler.label}}}", *[f"{axis}mode=log"] * ruler.logarithmic]
    if ruler.limits:
        low, high = sorted(ruler.limits)
        options += [f"{axis}min={low:g}", f"{axis}max={high:g}"]
        options += [f"{axis} dir=reverse"] * (ruler.limits[0] > low)
    elif axis == "x":
        options.append("enlarge x limits=false")
    if ruler.ticks is None:
        precision = f"{axis} tick label style={{/pgf/number format/precision=4}}"
        return ", ".join([*options, f"{axis}majorgrids", precision])
    places = ",".join(f"{place:g}" for place in ruler.ticks) or r"\empty"
    labels = ",".join(f"{{{label}}}" for label in ruler.ticks.values())
    options += [f"{axis}tick={{{places}}}", rf"{axis} tick label style={{font=\footnotesize}}"]
    return f"{', '.join(options)},\n  {axis}ticklabels={{{labels}}}"


def _curve(panel: Panel, curve: Curve, tabled: Sequence[Curve], legend: bool) -> Iterator[str]:
    shift, listed = panel.x.shift, legend and bool(curve.label)
    if band := {x: edges for x, edges in curve.band.items() if all(map(isfinite, edges))}:
        outline = [*((x, band[x][0]) for x in band), *((x, band[x][1]) for x in reversed(band))]
        style = f"draw=none, fill={_colour(curve.pen)}, fill opacity=0.25, forget plot"
        yield rf"\addplot[{style}] {_coordinates(outline, shift)} -- cycle;"
    data = _coordinates(curve.points.items(), shift)
    if curve.column:
        column = [other is curve for other in tabled].index(True) + 1
        data = rf"table[x expr=\thisrowno{{0}}{shift:+}, y index={column}] {{\rateproofdata}}"
    yield f"\\addplot[{_pen(curve.pen)}{'' if listed else ', forget plot'}]\n  {data};"
    if listed:
        yield rf"\addlegendentry{{{curve.label}}}"
    if curve.note:
        x, y = panel.middle(curve)
        yield rf"\node[above=1pt, font=\scriptsize] at (axis cs:{x:g},{y:g}) {{{curve.note}}};"


def _pen(pen: Pen) -> str:
    options = [f"color={_colour(pen)}", f"line width={0.8 * pen.width:g}pt"]
    if pen.dashes:
        strokes = zip(pen.dashes[::2], pen.dashes[1::2], strict=True)
        options.append("dash pattern=" + " ".join(f"on {a:g}pt off {b:g}pt" for a, b in strokes))
    if pen.mark:
        mark = "|" if pen.mark == "|" else "triangle" if pen.dashes else "triangle*"
        turn = _TURNS.get(pen.mark, 0)
        options.append(f"mark={mark}, mark size=3pt, mark options={{solid, rotate={turn}}}")
    return ", ".join(options)


def _colour(pen: Pen) -> str:
    red, green, blue = bytes.fromhex(pen.colour)
    return f"{{rgb,255:red,{red};green,{green};blue,{blue}}}"


def _coordinates(points: Iterable[tuple[float, float | str]], shift: int) -> str:
    return f"coordinates {{{' '.join(f'({x + shift:g},{float(y):g})' for x, y in points)}}}"


def _cells(shading: Shading) -> Iterator[str]:
    """Rectangles, since pgfplots cannot make a matrix plot of a single row."""
    right, top = len(shading.rows[0]) - 0.5, len(shading.rows) - 0.5
    yield rf"\addplot[draw=none, forget plot] coordinates {{(-0.5,-0.5) ({right},{top})}};"
    for y, row in enumerate(shading.rows):
        for x, shade in enumerate(row):
            if isfinite(shade):
                corners = f"(axis cs:{x - 0.5},{y - 0.5}) rectangle (axis cs:{x + 0.5},{y + 0.5})"
                yield rf"\fill[/pgfplots/color of colormap={500 * (1 + shade):.0f}] {corners};"


def _table(across: str, curves: Sequence[Curve]) -> str:
    indices = sorted({t for curve in curves for t in curve.points})
    rows: list[list[object]] = [[across, *(curve.column for curve in curves)]]
    rows += [[t, *(curve.points.get(t, "nan") for curve in curves)] for t in indices]
    return "".join(" ".join(map(str, row)) + "\n" for row in rows)
