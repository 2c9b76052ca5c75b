"""The report's section on the poster's classes: definitions, tables, and a figure of the bounds."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from proofs.certificate.verdict import Verdict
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
from proofs.study.conjecture import Conjecture
from proofs.study.model import Hint
from proofs.symbolic import tidy
from rateproof.api.export.files.material import OPENING, Material, Section
from rateproof.api.export.stored.archive import SearchInput
from rateproof.conventions import DEFAULT_TIMEOUT
from rateproof.poster.ladder import ladder
from rateproof.poster.markup import marked_up
from rateproof.poster.survey import MEANING, SETTING, SIGNS, Survey, note_text, searching, survey
from rateproof.report.pgfplots import figure_files

_LETTERS = 20
"""In a line of a cell, in the narrowest column of a paper."""


def classes(material: Material) -> Section:
    if material.study.problem is None:
        return Section()
    archive, search = material.classes, searching(DEFAULT_TIMEOUT)

    def decide(goal: Conjecture, hints: Sequence[Hint]) -> Verdict:
        asked = SearchInput(goal, DEFAULT_TIMEOUT, tuple(hints))
        return archive.verdict(asked, lambda: search(goal, hints))

    found = survey(material.study, decide)
    # The classes' own μ, L and N are not the study's, whatever symbols it chooses for those names.
    page = replace(material.page, printer=Printer(symbols={"T_prime": "T'"}))
    parts = {
        "classes-definitions": _definitions(page),
        "classes-problem": _problem(material.page, page, found),
        "classes-bounds": _bounds(page, found),
        "classes-factors": _factors(page, found),
    }
    files = {f"{name}.tex": f"{OPENING}\n{text}\n\\par\\endgroup\n" for name, text in parts.items()}
    files |= figure_files(page, ladder(page, found.landscape, found.dimension), "classes-figure")
    return Section(files | archive.files(), title="Classes and factors")


def _table(shares: Sequence[float], header: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    """Columns that wrap, each with its share of the line."""
    room = rf"\dimexpr\linewidth-{2 * len(shares) - 2}\tabcolsep\relax"
    columns = "".join(
        rf">{{\raggedright\arraybackslash}}p{{{0.995 * share / sum(shares):.3f}{room}}}"
        for share in shares
    )
    return (
        "{\\small\n" + table(columns, [*header], ([*row] for row in rows), letters=_LETTERS) + "}"
    )


def _definitions(page: Page) -> str:
    assumptions = ((a.label, marked_up(page, a.name), f"${a.latex}$") for a in ASSUMPTIONS)
    named = [(c.name, c.definition) for c in FUNCTION_CLASSES]
    named += [(c.name, c.definition) for c in ALGORITHM_CLASSES]
    rows = ([marked_up(page, cell) for cell in row] for row in named)
    return paragraphs(
        "These definitions follow the NeurIPS 2019 poster of Nguyen, Nguyen and van Dijk. "
        + marked_up(page, READING),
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
        return ", ".join(map(own.math, chosen(finding.constants))) or marked_up(
            page, finding.reason
        )

    membership, instance = found.membership, found.instance
    rows = [(a.label, f.status, detail(f)) for a, f in membership.findings.items()]
    applied = marked_up(page, found.omitted)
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
        f"{marked_up(page, membership.summary())} {applied}",
    )


def _bounds(page: Page, found: Survey) -> str:
    rows = [row for bound in found.bounds for row in _rows(page, found, bound)]
    names = [Chain.equal(name, name.body) for name in found.abbreviations]
    notes = (
        f"\\item[({n})] {marked_up(page, note_text(x))}\n" for n, x in enumerate(found.notes, 1)
    )
    return paragraphs(
        f"{page.heading('Old and new bounds.')} {marked_up(page, SETTING)} The upper bounds use "
        f"the schedule {page.math(found.landscape.step)}. Put{page.display(names, '.')}"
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
            marked_up(page, ", ".join(functions.name for functions in entry.functions)),
            marked_up(page, ", ".join(algorithms.name for algorithms in entry.algorithms)),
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
        f"{page.heading('Factors.')} {marked_up(page, f'{MEANING} {found.convention}')}",
        _table((0.26, 0.19, 0.28, 0.29), ("ratio", "factor", "holds", "status"), rows),
    )
