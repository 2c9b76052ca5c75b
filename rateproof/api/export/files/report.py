"""The LaTeX format: macros, fragments, tables and figures, and a report that inputs them all."""

from __future__ import annotations

import re

from numerics.traces.trace import NothingToDraw
from proofs.latex.notes import note
from rateproof.api.export.files.claims import claim_arguments, claims, summary
from rateproof.api.export.files.classes import classes
from rateproof.api.export.files.derivation import derivation
from rateproof.api.export.files.macros import macros
from rateproof.api.export.files.material import Material, Output, Section
from rateproof.api.export.names import stems
from rateproof.report.figures import charts, counterexample_chart
from rateproof.report.pgfplots import figure_files

_NOTICE = "% Written by rateproof export. To change it, edit the study and export again.\n"
# No amsthm: it clashes with every style that has a proof environment, whichever is loaded first.
_PREAMBLE = r"""\usepackage{amsmath,array,booktabs,pgfplots}
\pgfplotsset{compat=1.16}
% Some math fonts bring these symbols themselves.
\ifdefined\Bbbk\else\usepackage{amssymb}\fi
% A proof environment, if the paper has none.
\AtBeginDocument{\ifdefined\proof\else
  \newenvironment{proof}[1][Proof]
    {\trivlist\item[\hskip\labelsep\itshape#1.]\ignorespaces}
    {\unskip\nobreak\hfill\mbox{\quad$\square$}\endtrivlist}\fi}
"""
_REPORT = r"""\documentclass{article}
\input{preamble}
\usepackage{amsthm}
\usepackage[textwidth=%(width)dpt,vmargin=1.1in,hcentering]{geometry}
\newtheorem{theorem}{Theorem}
%(stand_ins)s\input{macros}
\raggedbottom
\title{%(title)s}
\author{%(source)s}
\date{}

\begin{document}
\maketitle
%(body)s
\end{document}
"""


def latex_files(material: Material) -> Output:
    files = {"preamble.tex": _PREAMBLE, "macros.tex": macros(material)}
    omitted: dict[str, str] = {}
    body = ""
    for section in _sections(material):
        files |= section.files
        omitted |= section.omitted
        if section.title and section.files:
            body += f"\n\\section{{{section.title}}}\n"
        inputs = [name.removesuffix(".tex") for name in section.files if name.endswith(".tex")]
        body += "".join(f"\\input{{{name}}}\n\n" for name in inputs)
        # Figures stay in their own section.
        body += "\\clearpage\n" * any(name.endswith(".dat") for name in section.files)
    words, source = material.page.words, material.study.source
    files["report.tex"] = _REPORT % {
        "width": material.page.points,
        "stand_ins": _stand_ins(material),
        "title": note(material.page, material.study.title) or "Report",
        "source": source and rf"\parbox{{0.9\textwidth}}{{\centering\normalsize {words(source)}}}",
        "body": body,
    }
    noted = {name: _NOTICE * name.endswith(".tex") + text for name, text in files.items()}
    return Output(noted, omitted)


def _sections(material: Material) -> list[Section]:
    with claim_arguments(material) as arguments:
        before = [summary(material), derivation(material), _figures(material)]
        after = classes(material)
        return [*before, claims(material, arguments), after]


def _figures(material: Material) -> Section:
    page, verdicts = material.page, {v.name: v.verdict for v in material.verdicts}
    if material.study.setting:
        return _counterexample_figures(material)
    try:
        drawn = charts(page, material.study, verdicts, material.values, material.steps)
    except NothingToDraw as error:
        return Section(omitted={"figures": error.message})
    files: dict[str, str] = {}
    for chart in drawn:
        files |= figure_files(page, chart, f"figure-{chart.name}")
    return Section(files)


def _counterexample_figures(material: Material) -> Section:
    """A theorem about every function of a class has no one run, but its counterexample has."""
    page, names = material.page, stems(v.name for v in material.verdicts)
    files: dict[str, str] = {}
    for verdict in material.verdicts:
        if verdict.counterexample and (chart := counterexample_chart(page, verdict.counterexample)):
            files |= figure_files(page, chart, f"figure-{names[verdict.name]}")
    return Section(files)


def _stand_ins(material: Material) -> str:
    """A user's symbol may be a command that only their paper defines. The report shows its name."""
    commands = re.findall(r"\\([A-Za-z]+)", " ".join(material.study.symbols.values()))
    return "".join(
        f"\\providecommand{{\\{c}}}{{\\mathrm{{{c}}}}}\n" for c in dict.fromkeys(commands)
    )
