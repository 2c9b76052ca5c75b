"""The report's derivation: the setting, the aligned steps, and a table of the results."""

from __future__ import annotations

from proofs.formula.tree import Expr, Sym, Term
from proofs.latex.derivation import derivation_text
from proofs.latex.lines import lines
from proofs.latex.page import Page
from proofs.latex.table import table
from rateproof.api.export.files.labels import problem_paragraph
from rateproof.api.export.files.material import OPENING, Material, Section

_MEANINGS: dict[str, tuple[Expr, str]] = {
    "F": (Sym("F"), "objective"),
    "w_star": (Sym("w_star"), "minimiser"),
    "mu_F": (Sym("mu_F"), "strong convexity"),
    "Y0": (Sym("Y0"), "initial error"),
    "N": (Sym("N"), "gradient noise"),
    "W": (Sym("W"), "offset in the bound"),
    "eta_optimal": (Term("eta"), "optimal step"),
}
_OTHER_COLUMNS = 14
"""Their width, in ems."""


def derivation(material: Material) -> Section:
    page, study = material.page, material.study
    if study.setting and study.claims:
        return Section()  # Each theorem states the class and the method.
    problem = "\n" + problem_paragraph(page, study) if study.problem else ""
    text = derivation_text(page, study, material.derivation, problem)
    files = {"derivation.tex": f"{OPENING}\n{text}\n\\par\\endgroup\n"}
    rows = [
        (page.math(symbol), meaning, _cell(page, formula))
        for key, (symbol, meaning) in _MEANINGS.items()
        if isinstance(formula := material.derivation.formulas.get(key), Expr)
    ]
    if study.problem and rows:
        files["table-formulas.tex"] = table("lll", ("", "meaning", "formula"), rows, spaced=True)
    return Section(files, title="Derivation" if material.derivation.steps else "Setting")


def _cell(page: Page, formula: Expr) -> str:
    rows = r" \\ ".join(
        f"&{line}" for line in lines(page.printer, formula, page.room - _OTHER_COLUMNS)
    )
    return rf"$\begin{{aligned}} {rows} \end{{aligned}}$"
