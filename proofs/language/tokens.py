"""What the two notations share: the kinds of token, and how an error points at its place."""

from __future__ import annotations

import re
from enum import IntEnum
from typing import NamedTuple

from proofs.errors import InputError
from proofs.formula.operators import OPERATORS
from proofs.formula.tree import AGGREGATES, Aggregate, Expr, Sym, call
from proofs.language.words import SIGNS

FUNCTIONS: dict[str, int | None] = {
    **{row.plain: row.arity for row in OPERATORS.values() if row.is_function},
    **dict.fromkeys(("ln", "log2", "log10"), 1),
    **dict.fromkeys(("norm", "mean", "sup", "inf"), 1),
    "dot": 2,
    **{str(name): 4 for name in AGGREGATES},
    "integer": 1,
    "real": 1,
}
"""How many arguments each takes; None for two or more."""

ALSO_NAMES = (*AGGREGATES, "factorial", "binomial", "real")
"""These are functions only before a round bracket, since studies have sequences like sum[t]."""
RANGE_SIGNS: dict[str, Aggregate] = {
    "∑": "sum",
    "Σ": "sum",
    "sum": "sum",
    "Sigma": "sum",
    "∏": "prod",
    "Π": "prod",
    "prod": "prod",
    "Pi": "prod",
    "min": "min_over",
    "max": "max_over",
}

EULER, INFINITY = call("exp", 1), Sym("∞")
KEYWORDS = {"if": "_IF", "else": "_ELSE", "and": "AND", "in": "_IN"}
SYMBOLS = {
    **{sign: ("SIGN", sign) for sign in "+-"},
    **{op: ("COMPARE", op) for op in ("<", "<=", "==", ">=", ">")},
    **{bracket: ("OPEN", bracket) for bracket in "([{"},
    **{bracket: ("CLOSE", bracket) for bracket in ")]}"},
    **{letter: ("SET", letter) for letter in "ℕℤℝ"},
    "=": ("COMPARE", "=="),
    "≤": ("COMPARE", "<="),
    "≥": ("COMPARE", ">="),
    **dict.fromkeys((":=", "≔", "≜"), ("COMPARE", "==")),
    **{sign: ("WORD", role) for sign, role in {**SIGNS, "=>": "then"}.items()},
    **{mark: ("_COMMA", mark) for mark in ",;:."},
    "…": ("DOTS", "…"),
    "∧": ("AND", "and"),
    "*": ("TIMES", "*"),
    "∗": ("TIMES", "*"),
    "/": ("OVER", "/"),
    "^": ("_POWER", "^"),
    "**": ("_POWER", "^"),
    "!": ("BANG", "!"),
    "∈": ("_IN", "in"),
}
FENCES = {"|": "abs", "‖": "norm", "⌈": "ceil", "⌊": "floor", "⟨": "dot"}
CLOSING = {"(": ")", "[": "]", "{": "}", "|": "|", "‖": "‖", "⌈": "⌉", "⌊": "⌋", "⟨": "⟩"}
ONLY_EUCLIDEAN = "only the Euclidean norm is supported"
OPERAND_ENDS = ("NUMBER", "NAME", "CLOSE", "_END_CASES", "BANG")


class Gap(IntEnum):
    """How much room stands before a token. Spaces in LaTeX source do not show, so they are THIN."""

    NONE = 0
    THIN = 1
    NORMAL = 2
    WIDE = 3


def width(spacing: str, *, latex: bool) -> Gap:
    if not spacing:
        return Gap.NONE
    if not latex:
        return Gap.NORMAL if spacing == " " else Gap.WIDE
    normal = len(re.findall(r"~|\\[;:> \n]|\\(?:med|thick|en)space", spacing))
    if normal > 1 or spacing.count("\\,") > 2 or re.search(r"quad|hspace|hfill|&", spacing):
        return Gap.WIDE
    return Gap.NORMAL if normal else Gap.THIN


class Lexeme(NamedTuple):
    """A token of the grammar, and where it starts in the text."""

    kind: str
    value: str
    position: int
    meaning: Expr | None = None
    """What a NAME or a NUMBER stands for."""
    space: Gap = Gap.NONE
    loose: bool = False
    """Whether it follows an operand that it cannot multiply, so that it must start a clause."""
    wordlike: bool = False
    """Whether it stands or looks like a word of the sentence, though it may be a name."""


class Scanner:
    """Collects the tokens of one formula."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.lexemes: list[Lexeme] = []
        self.open: list[Lexeme] = []
        # What is known of the next token.
        self.space, self.loose, self.wordlike = Gap.NONE, False, False

    @property
    def after_operand(self) -> bool:
        return bool(self.lexemes) and self.lexemes[-1].kind in OPERAND_ENDS

    def is_after_norm(self) -> bool:
        """Whether `‖` or `||` has just closed."""
        ends = [(lexeme.kind, lexeme.value) for lexeme in self.lexemes[-2:]]
        return ends[-1:] == [("CLOSE", "‖")] or ends == 2 * [("CLOSE", "|")]

    def emit(self, kind: str, value: str, position: int, meaning: Expr | None = None) -> None:
        lexeme = Lexeme(kind, value, position, meaning, self.space, self.loose, self.wordlike)
        self.space, self.loose, self.wordlike = Gap.NONE, False, False
        self.lexemes.append(lexeme)
        if kind == "OPEN":
            self.open.append(lexeme)
        elif kind == "CLOSE":
            if not self.open:
                raise self.error(f"this {value} closes nothing", position)
            self.open.pop()

    def phrase(self, found: re.Match[str]) -> None:
        noun = next((f" {noun}" for noun in ("integer", "real") if noun in found[0]), "")
        if found[0].lower() == "if":
            self.emit("_IF", "if", found.start())
        else:
            self.emit("WORD", f"{found.lastgroup}{noun}", found.start())

    def symbol(self, symbol: str, position: int) -> None:
        """An operator or a bracket. A bar closes the bar before it if an operand has just ended."""
        closes = self.after_operand and bool(self.open) and self.open[-1].value == symbol
        inside = bool(self.open) and symbol in ";:." and self.open[-1].value != "("
        if inside or (symbol == "." and self.text[position + 1 : position + 2].isalnum()):
            raise self.error(f"{symbol!r} cannot stand here", position)
        if symbol in SYMBOLS:
            self.emit(*SYMBOLS[symbol], position)
        elif symbol in FENCES and not (closes and symbol in "|‖"):
            self.fence(symbol, position)
        elif symbol in CLOSING.values():
            self.emit("CLOSE", symbol, position)
        elif symbol == "∞":
            self.emit("NAME", symbol, position, INFINITY)
        elif symbol in ("!=", "≠"):
            raise self.error("≠ is not supported; state < or >, or (a - b)^2 > 0", position)
        else:
            raise self.error(f"{symbol!r} is not part of the formula language", position)

    def fence(self, symbol: str, position: int) -> None:
        self.emit("FUNCTION", FENCES[symbol], position)
        self.emit("OPEN", symbol, position)

    def finish(self) -> list[Lexeme]:
        if self.open:
            bracket = self.open[-1]
            message = f"this {bracket.value} is never closed; add a {CLOSING[bracket.value]}"
            raise self.error(message, bracket.position)
        return self.lexemes

    def error(self, message: str, position: int) -> InputError:
        return error_at(self.text, message, position)


class PointedError(InputError):
    line = 0
    """How many line breaks stand before its place in the formula."""


def error_at(text: str, message: str, position: int) -> InputError:
    """The message, then the formula with a caret under the place."""
    first = max(0, position - 50)
    shown = "".join(c if c.isprintable() else " " for c in text[first : position + 25])
    before, after = "..." * (first > 0), "..." * (len(text) > position + 25)
    caret = " " * (len(before) + position - first) + "^"
    error = PointedError(f"{message}\n    {before}{shown}{after}\n    {caret}")
    error.line = text.count("\n", 0, position)
    return error


def ambiguous(first: str, second: str) -> str:
    return f"ambiguous: this can be read as {first} or as {second}; write the one you mean"


def range_usage(name: str) -> str:
    return f"{name} takes a formula, a variable and its two limits, as in {name}(a[k], k, 1, T)"
