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
from proofs.latex.page import Chain, Page
from proofs.latex.table import table
from proofs.latex.verdict import TITLES, argument, claimed
from proofs.study.conjecture import Conjecture
from rateproof.api.check.workers import MOST_WORKERS
from rateproof.api.export.files.material import OPENING, Material, Section
from rateproof.api.export.names import stems

_LONG_CERTIFICATE = 15_000
"""In characters. Such a proof takes about as long to write as a worker takes to start."""

# The paper's own environments are used if it has them. Only amsthm has \qedhere.
_THEOREM = r"""\ifdefined\theorem\else\newtheorem{theorem}{Theorem}\fi
%(opening)s\providecommand{\qedhere}{}
\begin{theorem}[{%(name)s}]\label{rateproof:%(stem)s}
%(statement)s
\end{theorem}
%(note)s\begin{proof}
%(argument)s
\end{proof}
\endgroup
"""
_OTHER_CLAIM = r"""%(opening)s
\par\addvspace{\topsep}\noindent\textbf{%(kind)s} (%(name)s)\textbf{.}
{\itshape %(statement)s\par}
\addvspace{\topsep}%(note)s\noindent\emph{%(heading)s.}
%(argument)s
\par\addvspace{\topsep}\endgroup
"""


def summary(material: Material) -> Section:
    page = material.page
    rows = [
        (page.words(v.name).replace(r"\_", r"\_\allowbreak{}"), v.verdict, _remark(page, v))
        for v in material.verdicts
    ]
    text = r">{\raggedright\arraybackslash}"
    columns = rf"{text}p{{0.3\linewidth}}l{text}p{{0.46\linewidth}}"
    files = {"table-verdicts.tex": table(columns, ("claim", "verdict", "remark"), rows)}
    return Section(files if rows else {}, title="Verdicts")


@contextmanager
def claim_arguments(material: Material) -> Iterator[Iterator[str]]:
    """The text that backs each verdict. Long proofs are written by workers, in the meantime."""
    stem, earlier = stems(v.name for v in material.verdicts), dict[str, Conjecture]()
    tasks = []
    for verdict in material.verdicts:
        label = f"rateproof:{stem[verdict.name]}"
        tasks.append(partial(argument, material.page, verdict, dict(earlier), label))
        if verdict.verdict == "proved":
            earlier[rf"Theorem~\ref{{{label}}}"] = verdict.conjecture
    long = sum(len(json.dumps(v.certificate)) > _LONG_CERTIFICATE for v in material.verdicts)
    with open_executor(workers=min(max(long, 1), local_cores(), MOST_WORKERS)) as workers:
        yield workers.map(call, tasks) if workers else map(call, tasks)


def claims(material: Material, arguments: Iterable[str]) -> Section:
    stem = stems(verdict.name for verdict in material.verdicts)
    files = {
        f"claim-{stem[v.name]}.tex": _fragment(material.page, v, stem[v.name], text)
        for v, text in zip(material.verdicts, arguments, strict=True)
    }
    return Section(files, title="Claims")


def _remark(page: Page, verdict: Verdict) -> str:
    found = verdict.counterexample
    if found is None or found.t is None:
        return page.words(verdict.claim.note)
    place = page.math(Chain.equal(T, lift(found.t)))
    return f"{page.words(verdict.claim.note)} It fails at {place}.".strip()


def _fragment(page: Page, verdict: Verdict, stem: str, text: str) -> str:
    kind, heading = TITLES[verdict.verdict]
    note = page.words(verdict.claim.note)
    if verdict.verdict == "proved":
        text = re.sub(r"\n(\\\]|\\end\{\w+\*\})$", r" \\qedhere\n\1", text)
    return (_THEOREM if verdict.verdict == "proved" else _OTHER_CLAIM) % {
        "opening": OPENING,
        "kind": kind,
        "heading": heading,
        "name": page.words(verdict.name),
        "stem": stem,
        "statement": claimed(page, verdict),
        "note": note and f"\\noindent {note}\\par\n",
        "argument": text,
    }
