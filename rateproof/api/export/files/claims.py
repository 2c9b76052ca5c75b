"""The report's claims: a table of verdicts, and a fragment for each claim."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from operator import call

from numerics.executors import local_cores, open_executor
from proofs.certificate.verdict import Verdict
from proofs.formula.tree import T, lift
from proofs.latex.notes import note
from proofs.latex.page import Chain, Page
from proofs.latex.problem import speaks_of_the_problem
from proofs.latex.table import table
from proofs.latex.verdict import TITLES, argument, claimed, grounds
from proofs.study.conjecture import Conjecture
from rateproof.api.check.workers import MOST_WORKERS
from rateproof.api.export.files.labels import (
    citable_labels,
    own_label,
    problem_label,
    problem_paragraph,
    shared_setting,
)
from rateproof.api.export.files.material import OPENING, Material, Section
from rateproof.api.export.names import stems

_LETTERS_PER_EM, _RAGGED_LETTERS = 2.3, 7
_LONG_CERTIFICATE = 15_000
"""In characters. Such a proof takes about as long to write as a worker takes to start."""

# The paper's own environments are used if it has them. Only amsthm has \qedhere.
_THEOREM = r"""\ifdefined\theorem\else\newtheorem{theorem}{Theorem}\fi
%(opening)s\providecommand{\qedhere}{}
%(problem)s\begin{theorem}%(title)s\label{%(label)s}%%
%(citable)s%(statement)s
\end{theorem}
%(note)s\begin{proof}
%(argument)s
\end{proof}
\endgroup
"""
_OTHER_CLAIM = r"""%(opening)s
%(problem)s\par\addvspace{\topsep}\noindent\textbf{%(kind)s}%(title)s\textbf{.}
{\itshape %(statement)s\par}
\addvspace{\topsep}%(note)s\noindent\emph{%(heading)s.}
%(argument)s
\par\addvspace{\topsep}\endgroup
"""


def summary(material: Material) -> Section:
    page, label = material.page, _labels(material)

    rows = [
        (
            page.words(v.name).replace(r"\_", r"\_\allowbreak{}"),
            v.verdict,
            _number(label[v.name]) * (v.verdict == "proved") + _remark(page, v),
        )
        for v in material.verdicts
    ]
    text = r">{\raggedright\arraybackslash}"
    columns = rf"{text}p{{0.3\linewidth}}l{text}p{{\dimexpr 0.7\linewidth-4.5em-4\tabcolsep\relax}}"
    letters = _LETTERS_PER_EM * (0.7 * page.room - 7) - _RAGGED_LETTERS
    header = ("claim", "verdict", "remark")
    files = {"table-verdicts.tex": table(columns, header, rows, letters=letters)}
    return Section(files if rows else {}, title="Verdicts")


def _number(label: str) -> str:
    """Nothing in a paper that has the table without this theorem."""
    return rf"\ifcsname r@{label}\endcsname Theorem~\ref{{{label}}}. \fi "


def _labels(material: Material) -> dict[str, str]:
    stem = stems(verdict.name for verdict in material.verdicts)
    return {
        v.name: own_label(material.study, stem[v.name], v.conjecture) for v in material.verdicts
    }


@contextmanager
def claim_arguments(material: Material) -> Iterator[Iterator[str]]:
    """The text that backs each verdict. Long proofs are written by workers, in the meantime."""
    labels, earlier = _labels(material), dict[str, Conjecture]()
    tasks = []
    for verdict in material.verdicts:
        label = labels[verdict.name]
        tasks.append(partial(argument, material.page, verdict, dict(earlier), label))
        if verdict.verdict == "proved":
            earlier[rf"Theorem~\ref{{{label}}}"] = verdict.conjecture
    long = sum(len(json.dumps(v.certificate)) > _LONG_CERTIFICATE for v in material.verdicts)
    with open_executor(workers=min(max(long, 1), local_cores(), MOST_WORKERS)) as workers:
        yield workers.map(call, tasks) if workers else map(call, tasks)


def claims(material: Material, arguments: Iterable[str]) -> Section:
    stem = stems(verdict.name for verdict in material.verdicts)
    files = {
        f"claim-{stem[v.name]}.tex": _fragment(material, v, stem[v.name], text)
        for v, text in zip(material.verdicts, arguments, strict=True)
    }
    return Section(files, title="Claims")


def _remark(page: Page, verdict: Verdict) -> str:
    found, remark = verdict.counterexample, note(page, verdict.claim.note)
    if found is None or found.t is None:
        return remark
    place = page.math(Chain.equal(T, lift(found.t)))
    return f"{remark} It fails at {place}.".strip()


def _fragment(material: Material, verdict: Verdict, stem: str, text: str) -> str:
    page, study, is_proved = material.page, material.study, verdict.verdict == "proved"
    kind, heading = TITLES[verdict.verdict]
    remark, title = (note(page, words) for words in (verdict.claim.note, verdict.claim.title))
    if is_proved:
        text = re.sub(r"\n(\\\]|\\end\{\w+\*\})$", r" \\qedhere\n\1", text)
    has_problem = study.problem is not None and speaks_of_the_problem(verdict)
    return (_THEOREM if is_proved else _OTHER_CLAIM) % {
        "opening": OPENING,
        "problem": problem_paragraph(page, study) if has_problem else "",
        "kind": kind,
        "heading": heading,
        "title": title and (f"[{{{title}}}]" if is_proved else f" ({title})"),
        "label": own_label(study, stem, verdict.conjecture),
        "citable": citable_labels(study, stem),
        "statement": claimed(
            page,
            verdict,
            study,
            problem_label(page, study) if has_problem else "",
            partial(shared_setting, is_numbered=is_proved),
        ),
        "note": remark and f"\\noindent {remark}\\par\n",
        "argument": "\n\n".join(filter(None, (grounds(page, verdict, study), text))),
    }
