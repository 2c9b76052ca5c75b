"""A user's note or title: text, with the mathematics that stands between dollar signs.

Only a formula of the study's language, or well-formed LaTeX of harmless commands, is mathematics.
"""

from __future__ import annotations

import re
from collections import deque
from contextlib import suppress

from proofs.errors import InputError
from proofs.language import parse_formula, parse_relations
from proofs.latex.characters import MATH_SIGNS
from proofs.latex.names import LETTERS
from proofs.latex.page import Page, chains

# As in Pandoc, so that "$5 or $6" stays text.
_MARKED = re.compile(r"(?<![\\$])\$(?=\S)([^$]{1,300})(?<=[^\s\\])\$(?![\d$])")
_TOKEN = re.compile(r"\\text\{[A-Za-z ,.-]*\}|\\[A-Za-z]+|\\.|'+\^?|\S")


def _commands(names: str) -> frozenset[str]:
    return frozenset(f"\\{name}" for name in names.split())


_SCRIPTS = _commands(" ".join(LETTERS) + " star ast infty top prime circ") | {*"*+-"}
"""With letters and digits, what needs no braces as an argument."""
_DELIMITERS = {*"()[]|./"} | _commands(
    "{ } | lVert rVert lvert rvert langle rangle lceil rceil lfloor rfloor"
)
_SIGNS = {*"=<>,;:!", "\\ "} | _commands(
    "le leq ge geq ne neq ll gg lesssim gtrsim approx sim simeq asymp propto equiv in notin subset "
    "subseteq to mapsto rightarrow Rightarrow iff pm mp times cdot dots ldots cdots mid cup cap "
    "setminus forall exists nabla partial sum prod int min max inf sup lim limsup liminf arg log "
    "ln exp det quad , ; !"
)
_SIZES = _commands("big bigl bigr Big Bigl Bigr")
_ARGUMENTS = dict.fromkeys(
    _commands("sqrt hat bar tilde widehat widetilde overline mathbb mathcal mathrm mathbf"), 1
) | {r"\boldsymbol": 1, r"\operatorname": 1, r"\frac": 2, r"\tfrac": 2, r"\binom": 2}


def note(page: Page, text: str) -> str:
    text, pieces, done = " ".join(text.split()), [], 0
    for marked in _MARKED.finditer(text):
        if formula := _in_the_language(page, marked[1]) or _harmless(marked[1]):
            pieces += [_words(page, text[done : marked.start()]), formula]
            done = marked.end()
    return "".join(pieces) + _words(page, text[done:])


def _words(page: Page, text: str) -> str:
    return " " * text.startswith(" ") + page.words(text) + " " * (text[1:].endswith(" "))


def _in_the_language(page: Page, source: str) -> str:
    if re.search("[A-Za-z]", source) and not re.search(r"[\\{}]", source):
        with suppress(InputError):
            if not re.search("[<=>]", source):
                return page.math(parse_formula(source, page.printer.index))
            return ", ".join(map(page.math, chains(parse_relations(source, page.printer.index))))
    return ""


def _harmless(source: str) -> str:
    latex = "".join(c if c.isascii() else f"{MATH_SIGNS.get(c, c)} " for c in source).strip()
    tokens = deque(_TOKEN.findall(latex))
    return f"${latex}$" if _is_list(tokens, "") else ""


def _is_list(tokens: deque[str], closing: str) -> bool:
    """Takes the tokens up to `closing`. No symbol may have two scripts in one place."""
    taken = set[str]()
    while (token := _next(tokens)) != closing:
        if token in ("^", "_") or token.startswith("'"):
            place = "_" if token == "_" else "^"
            if place in taken or not (token.endswith("'") or _is_argument(tokens)):
                return False
            taken.add(place)
        elif _is_item(token, tokens):
            taken.clear()
        else:
            return False
    return True


def _is_item(token: str, tokens: deque[str]) -> bool:
    if token == "{":
        return _is_list(tokens, "}")
    if token == r"\left":
        opens = _next(tokens) in _DELIMITERS
        return opens and _is_list(tokens, r"\right") and _next(tokens) in _DELIMITERS
    if token in _SIZES:
        return _next(tokens) in _DELIMITERS
    if token in _ARGUMENTS:
        return all(_is_argument(tokens) for _ in range(_ARGUMENTS[token]))
    return _is_symbol(token) or token in _SIGNS | _DELIMITERS or token.startswith(r"\text{")


def _is_argument(tokens: deque[str]) -> bool:
    token = _next(tokens)
    return _is_list(tokens, "}") if token == "{" else _is_symbol(token)


def _is_symbol(token: str) -> bool:
    return token in _SCRIPTS or (token.isascii() and token.isalnum())


def _next(tokens: deque[str]) -> str:
    return tokens.popleft() if tokens else ""
