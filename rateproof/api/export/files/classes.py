"""The report's section on the poster's classes: definitions, tables, and a figure of the bounds."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from math import sqrt

from proofs.classes.bounds import UNIT, Bound
from proofs.classes.definitions import (
    ALGORITHM_CLASSES,
    ASSUMPTIONS,
    FUNCTION_CLASSES,
    READING,
    Rate,
)
from proofs.classes.membership import Finding
from proofs.formula.tree import Expr, Sym
from proofs.latex import Printer
from proofs.latex.page import Chain, Page, chains, paragraphs
from proofs.latex.table import table
from proofs.symbolic import tidy
from rateproof.api.export.files.material import OPENING, Material, Section
from rateproof.conventions import DEFAULT_TIMEOUT
from rateproof.poster.ladder import KEY, Rung, ladder
from rateproof.poster.survey import MEANING, SETTING, SIGNS, Survey, note_text, survey

_SYMBOL = re.compile(
    r"(\b[FA]_[A-Za-z]+(?:,U)?|\b[wfY]_[ti]|\bw\*|\bY0|(?<![A-Za-z'])[B-Zdfhirtw](?![A-Za-z]))"
)
_COLOURS = {"lower": "blue!70!black", "upper": "red!80!black", "factor": "black"}
_TURNS = {"lower": -90, "upper": 90}
_FIGURE = r"""\begin{figure}[htbp]
\centering
\begin{tikzpicture}
\begin{axis}[
  scale only axis, width=%(width)dpt, height=%(height)dpt, xmode=log, enlarge x limits=0.3,
  y dir=reverse, ymin=-1, ymax=%(last)d.5, ytick={0,...,%(last)d}, ytick style={draw=none},
  yticklabels={%(labels)s},
  tick label style={font=\footnotesize}, xmajorgrids, grid style={black!10},
  xlabel={multiple of $N/(\mu^2 t)$},
]
%(plots)s\end{axis}
\end{tikzpicture}
\caption{Old and new bounds on $\gamma_t$ as $t$ grows, for $d = %(dimension)d$: lower
($\triangleright$) and upper ($\triangleleft$) bounds, and their ratios. %(key)s}
\end{figure}
"""


def classes(material: Material) -> Section:
    if material.study.problem is None:
        return Section()
    found = survey(material.study, DEFAULT_TIMEOUT)
    # The classes' own μ, L and N are not the study's, whatever symbols it chooses for those names.
    page = replace(material.page, printer=Printer(symbols={"T_prime": "T'"}))
    parts = {
        "classes-definitions": _definitions(page),
        "classes-problem": _problem(material.page, page, found),
        "classes-bounds": _bounds(page, found),
        "classes-factors": _factors(page, found),
    }
    files = {f"{name}.tex": f"{OPENING}\n{text}\n\\par\\endgroup\n" for name, text in parts.items()}
    files["classes-figure.tex"] = _figure(page, found)
    return Section(files, title="Classes and factors")


def _words(page: Page, text: str) -> str:
    """Our own sentences, with the names of classes and single letters as mathematics."""
    pieces = enumerate(_SYMBOL.split(text))
    return "".join(_symbol(page, piece) if k % 2 else _plain(page, piece) for k, piece in pieces)


def _symbol(page: Page, name: str) -> str:
    if name.startswith(("F_", "A_")):
        return rf"$\mathcal{{{name[0]}}}_{{\mathrm{{{name[2:]}}}}}$"
    if name == "E":
        return r"$\mathbb{E}$"
    return page.math(Sym(name.replace("*", "_star")))


def _plain(page: Page, text: str) -> str:
    inner = page.words(text)
    return " " * text.startswith(" ") + inner + " " * (text.endswith(" ") and bool(inner))


def _table(shares: Iterable[float], header: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    """Columns that wrap, each with its share of the line."""
    column = r">{\raggedright\arraybackslash}p{\dimexpr %.2f\linewidth-2\tabcolsep\relax}"
    columns = "".join(column % share for share in shares)
    return "{\\small\n" + table(columns, [*header], ([*row] for row in rows)) + "}"


def _definitions(page: Page) -> str:
    assumptions = ((a.label, _words(page, a.name), f"${a.latex}$") for a in ASSUMPTIONS)
    named = [(c.name, c.definition) for c in FUNCTION_CLASSES]
    named += [(c.name, c.definition) for c in ALGORITHM_CLASSES]
    rows = ([_words(page, cell) for cell in row] for row in named)
    return paragraphs(
        "These definitions follow the NeurIPS 2019 poster of Nguyen, Nguyen and van Dijk. "
        + _words(page, READING),
        _table((0.09, 0.31, 0.62), ("", "assumption", "for all $w$ and $w'$"), assumptions),
        _table((0.22, 0.8), ("class", "definition"), rows),
        f"The worst-case rate is{page.equation(Rate.LATEX + '.')}"
        r"A larger $\mathcal{F}$ or a smaller $\mathcal{A}$ never lowers it.",
    )


def _problem(own: Page, page: Page, found: Survey) -> str:
    """`own` prints the study's formulas, and `page` those of the classes."""

    def chosen(constants: Mapping[str, Expr]) -> list[Chain]:
        return [Chain(page.printer(Sym(name)), ((":=", e),)) for name, e in constants.items()]

    def detail(finding: Finding) -> str:
        return ", ".join(map(own.math, chosen(finding.constants))) or _words(page, finding.reason)

    membership, instance = found.membership, found.instance
    rows = [(a.label, f.status, detail(f)) for a, f in membership.findings.items()]
    applied = _words(page, found.omitted)
    if instance:
        constants = chosen(instance.constants)
        where = f"Suppose that{page.phrase(chains(instance.when), '.')}" if instance.when else ""
        applied = (
            f"For plain SGD on it, the bounds below take{own.display(constants, '.')}{where}"
            rf"Then \emph{{sharp}} is {instance.lower.verdict} for all deterministic steps, and "
            rf"\emph{{improved}} is {instance.upper} for its schedule."
        )
    curvature = own.phrase([Chain.equal("h", membership.curvature)], ".")
    return paragraphs(
        f"{page.heading('This problem.')} The curvature of a component is{curvature}",
        _table((0.09, 0.23, 0.7), ("", "status", "constants, or the reason"), rows),
        f"{_words(page, membership.summary())} {applied}",
    )


def _bounds(page: Page, found: Survey) -> str:
    rows = [row for bound in found.bounds for row in _rows(page, found, bound)]
    names = [Chain.equal(name, name.body) for name in found.abbreviations]
    notes = (f"\\item[({n})] {_words(page, note_text(x))}\n" for n, x in enumerate(found.notes, 1))
    return paragraphs(
        f"{page.heading('Old and new bounds.')} {_words(page, SETTING)} The upper bounds use the "
        f"schedule {page.math(found.landscape.step)}. Put{page.display(names, '.')}"
        + "".join(_statement(page, bound) for bound in found.bounds)
        + "The table gives the classes to which the inclusions carry each bound.",
        _table((0.3, 0.36, 0.36), ("functions", "algorithms", "status"), rows),
        f"\\begin{{itemize}}\\small\n{''.join(notes)}\\end{{itemize}}",
    )


def _rows(page: Page, found: Survey, bound: Bound) -> Iterator[tuple[str, ...]]:
    limit = page.math(Chain("", ((r"\sim", tidy(bound.constant * UNIT)),)))
    title = rf"\emph{{{bound.name}}}: {bound.origin} {bound.side} bound, {limit}"
    yield (rf"\addlinespace\multicolumn{{3}}{{@{{}}l}}{{{title}}}",)
    for entry in bound.entries:
        yield (
            _words(page, ", ".join(functions.name for functions in entry.functions)),
            _words(page, ", ".join(algorithms.name for algorithms in entry.algorithms)),
            found.mark(entry.basis),
        )


def _statement(page: Page, bound: Bound) -> str:
    when = f", for{page.phrase(chains(bound.when), ',')}" if bound.when else " "
    when = ", as $t$ grows, " if bound.asymptotic else when
    chain = Chain(r"\gamma_t", ((SIGNS[bound.side], bound.formula),))
    return rf"The {bound.side} bound \emph{{{bound.name}}}{when}is{page.display([chain], '.')}"


def _factors(page: Page, found: Survey) -> str:
    rows = []
    for factor in found.factors:
        reach = "as $t$ grows"
        if factor.when is not None:
            reach = f"at most, at every {', '.join(map(page.math, chains(factor.when))) or '$t$'}"
        rows.append((factor.name, page.math(factor.value), reach, found.mark(factor.basis)))
    return paragraphs(
        f"{page.heading('Factors.')} {_words(page, f'{MEANING} {found.convention}')}",
        _table((0.26, 0.19, 0.28, 0.29), ("ratio", "factor", "holds", "status"), rows),
    )


def _figure(page: Page, found: Survey) -> str:
    rungs = ladder(found)
    return _FIGURE % {
        "width": page.points - 135,
        "height": 23 * len(rungs),
        "last": len(rungs) - 1,
        "labels": ",".join(f"{{{_words(page, rung.label)}}}" for rung in rungs),
        "plots": "".join(_plot(page, row, rung) for row, rung in enumerate(rungs)),
        "dimension": found.dimension,
        "key": KEY,
    }


def _plot(page: Page, row: int, rung: Rung) -> str:
    proved = rung.status == "proved"
    mark = "|" if rung.kind == "factor" else "triangle*" if proved else "triangle"
    label = page.math(rung.value) + ("" if proved else f", {rung.status}")
    return (
        f"\\addplot[{_COLOURS[rung.kind]}, {'solid' if proved else 'dashed'}, mark={mark}, "
        f"mark size=3pt, mark options={{solid, rotate={_TURNS.get(rung.kind, 0)}}}]\n"
        f"  coordinates {{({rung.low:.6g},{row}) ({rung.high:.6g},{row})}};\n"
        f"\\node[above=1pt, font=\\scriptsize] at (axis cs:{sqrt(rung.low * rung.high):.6g},{row}) "
        f"{{{label}}};\n"
    )
