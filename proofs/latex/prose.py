"""The sentences that rateproof itself writes, with the formulas in them set as mathematics."""

from __future__ import annotations

import re
from collections.abc import Collection
from itertools import groupby

from proofs.errors import InputError
from proofs.language import parse_formula, parse_relations
from proofs.latex.page import Page, chains

_MATHEMATICAL = re.compile(r"[-+<=>]=?|\(?-?[\d.]+\)?|[^`'\"]*[\w)\]][\[(^*/][^`'\"]*")


def prose(page: Page, text: str, names: Collection[str]) -> str:
    """Runs of words that are names, numbers or operators are formulas, if they read as such."""

    def is_mathematical(word: str) -> bool:
        bare = word.strip("(),.;:")
        return (bare in names and bare not in ("a", "A")) or bool(_MATHEMATICAL.fullmatch(word))

    pieces = []
    for clause in re.split(
        r"(?<=[,.;:]) (?![^(]*\))", text.replace("w*", "w_star").replace("`", "")
    ):
        body = clause.rstrip(",.;:")
        runs = [(math, " ".join(run)) for math, run in groupby(body.split(), is_mathematical)]
        for place, (math, run) in enumerate(runs, 1):
            end = clause[len(body) :] if place == len(runs) else ""
            pieces.append((math and formula(page, run, end)) or page.words(run + end))
    return " ".join(pieces)


def decimal(digits: str) -> str:
    """Digits as a program prints them, such as 1.5e-7."""
    return re.sub(r"e\+?(-?\d+)", r" \\cdot 10^{\1}", digits)


def formula(page: Page, text: str, end: str = "") -> str:
    """The text as a phrase of mathematics, or nothing if it is not a formula."""
    index = page.printer.index
    if re.fullmatch(r"-?[\d.]+", text):
        return f"${text}${end}"
    try:
        if re.search("[<=>]", text):
            return page.phrase(chains(parse_relations(text.replace(" = ", " == "), index)), end)
        return page.phrase([parse_formula(text, index)], end)
    except InputError:
        return ""
