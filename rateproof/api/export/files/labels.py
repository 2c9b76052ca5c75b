"""Labels under which the fragments of several studies can share a paper."""

from __future__ import annotations

from proofs.certificate.encoding import encode_theorem
from proofs.latex.page import Page, paragraphs
from proofs.latex.problem import problem_text
from proofs.study.conjecture import Conjecture
from proofs.study.model import Study
from rateproof.api.export.names import study_name
from rateproof.api.export.stored.digests import digest

_DIGITS, _SETTING_DIGITS = 6, 12


def own_label(study: Study, stem: str, conjecture: Conjecture) -> str:
    """For references between fragments. It differs even between studies of one file name."""
    mark = digest(study_name(study), study.title, encode_theorem(conjecture))
    return f"rateproof:{stem}:{mark[:_DIGITS]}"


def citable_labels(study: Study, stem: str) -> str:
    """Those for the paper. Each goes to the first theorem that asks for it."""
    labels = (f"rateproof:{study_name(study)}:{stem}", f"rateproof:{stem}")
    return "".join(f"{_once(label)}\\label{{{label}}}\\fi\n" for label in labels)


def problem_label(page: Page, study: Study) -> str:
    return f"rateproof:problem:{digest(problem_text(page, study))[:_DIGITS]}"


def problem_paragraph(page: Page, study: Study) -> str:
    """Each fragment that needs the problem has it, and the first one in the paper prints it."""
    label = problem_label(page, study)
    return f"{_once(label)}\n{paragraphs(problem_text(page, study, label))}\n\\par\\fi\n"


def shared_setting(setting: str, *, is_numbered: bool) -> str:
    """The first theorem in the paper that has this setting prints it. Later claims cite that."""
    label = f"rateproof:setting:{digest(setting)[:_SETTING_DIGITS]}"
    cited = rf"\ifcsname {label}\endcsname Assume the setting of Theorem~\ref{{{label}}}."
    marked = rf"\expandafter\gdef\csname {label}\endcsname{{}}\label{{{label}}}" * is_numbered
    return f"{cited}\n\\else{marked}%\n{setting.strip()}\n\\fi\n"


def _once(key: str) -> str:
    return rf"\ifcsname {key}\endcsname\else\expandafter\gdef\csname {key}\endcsname{{}}"
