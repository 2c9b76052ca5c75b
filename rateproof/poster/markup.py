"""Sentences about the classes, for LaTeX and for figures."""

from __future__ import annotations

import re

from proofs.formula.tree import Sym
from proofs.latex.page import Page

_SYMBOL = re.compile(
    r"(\b[FA]_[A-Za-z]+(?:,U)?|\b[wfY]_[ti]|\bw\*|\bY0|(?<![A-Za-z'])[B-Zdfhirtw](?![A-Za-z]))"
)


def marked_up(page: Page, text: str) -> str:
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
    inner = page.words(text.strip())
    return " " * text.startswith(" ") + inner + " " * (text.endswith(" ") and bool(inner))
