"""Formulas, studies and counterexamples as the Markdown of a notebook's cell."""

from __future__ import annotations

from proofs.certificate.counterexample import Counterexample
from proofs.claims.conjectures import assumptions_of
from proofs.derivation import Derivation
from proofs.formula.tree import Expr, Rel, Term
from proofs.latex.derivation import derivation_text
from proofs.latex.notation import printer_for
from proofs.latex.page import MarkdownPage, Page, chains, paragraphs
from proofs.latex.theorem import abbreviations, definitions
from proofs.latex.verdict import counterexample_text
from proofs.study.model import Claim, Study, claim_places, nodes_of

_CELL_WIDTH = 520


def cell_page(study: Study) -> Page:
    return MarkdownPage(printer_for(study), _CELL_WIDTH)


def titled(page: Page, study: Study, body: str) -> str:
    return f"### {page.words(study.title)}\n\n{body}" if study.title else body


def formula_cell(node: Expr | Rel) -> str:
    return f"${Page().line(node)}$"


def claim_text(page: Page, claim: Claim) -> str:
    """The statement as it is written, with the claim's own conditions."""
    text = page.display(chains(claim.statement))
    if claim.when:
        text += f"when{page.phrase(chains(claim.when), '.')}"
    if claim.always:
        text += f"At every step,{page.phrase(chains(claim.always), '.')}"
    if isinstance(claim.step, Expr):
        text += f"The steps are{page.phrase([Rel('==', Term('eta'), claim.step)], '.')}"
    elif claim.step:
        text += f"Steps: {claim.step}."
    return text


def study_cell(study: Study) -> str:
    page = cell_page(study)
    used = nodes_of(place for claim in study.claims for place in claim_places(claim))
    known = abbreviations(
        (*assumptions_of(study), *(study.recurrence.relations if study.recurrence else ()))
    )
    claims = (f"**Claim** ({page.words(c.name)}).{claim_text(page, c)}" for c in study.claims)
    setting = derivation_text(page, study, Derivation({}))
    return titled(page, study, paragraphs(setting, definitions(page, used, known), *claims))


def counterexample_cell(found: Counterexample) -> str | None:
    if found.account is None:
        return None
    posed = found.conjecture
    study = Study(
        "",
        index=posed.index,
        assume=posed.assume,
        recurrence=posed.recurrence,
        claims=(Claim(posed.name, posed.statement, posed.when),),
        setting=posed.setting,
    )
    page = cell_page(study)
    names = {*posed.parameters, posed.index}
    return f"{page.heading('Counterexample.')} {counterexample_text(page, posed, found, names)}"
