"""The number that a paper prints beside a formula, such as `(12)` or `(3.2a)`."""

from __future__ import annotations

import re

from proofs.language.names import GREEK, VARIANTS
from proofs.language.tokens import FUNCTIONS, Gap, width
from proofs.language.vocabulary import Vocabulary
from proofs.language.words import phrase_at

_MARKS = r"[*∗†]{1,3}|\\(?:star|ast|dagger)"
_NUMBERED = rf"[1-9]\d{{0,2}}|(?:[A-Z]|[1-9]\d?)(?:\.\d+)+[a-z]?|{_MARKS}"
_LETTERED = r"[A-Z]{0,2}\d+(?:\.\d+)*[a-z]?'?|i{1,3}|iv|vi{0,3}"
_LABEL = re.compile(
    r"(?P<font>\\(?:text|mbox|textrm|mathrm)\{ ?)?"
    rf"(?:\\left)?\((?:Eq\. ?)?(?:(?P<numbered>{_NUMBERED})|{_LETTERED})(?:\\right)?\)(?(font)\}})"
)
_LINE_END = re.compile(r"[ \t]*[.,;]?[ \t]*(?:\r?\n|\\\\|\\end\b|\$|\\[)\]]|\Z)")
_SPACING = r"(?:\s|[~&]|\\[,;: ]|\\(?:q?quad|hfill)|\\hspace\*?\{[^{}]*\})*"
_GAP = re.compile(rf"{_SPACING}\Z")
_OPERATOR = r"[-+*/^<>=≤≥$]|\\(?:[lg]eq?|[lg]eqslant|cdot|times)\b"
_CLOSERS = ("rvert", "rVert", "rceil", "rfloor", "rangle", "rbrace", "infty", "dots", "ldots")
_OPERAND_COMMANDS = {*GREEK.values(), *VARIANTS, *_CLOSERS, "cdots", "star", "ast"}


def without_numbers(source: str, vocabulary: Vocabulary, *, latex: bool) -> str:
    """The text with spaces in place of its equation numbers."""

    def replacement(found: re.Match[str]) -> str:
        return " " * len(found[0]) if _is_label(found, vocabulary, latex) else found[0]

    return _LABEL.sub(replacement, source)


def _is_label(found: re.Match[str], vocabulary: Vocabulary, latex: bool) -> bool:
    before, after = found.string[: found.start()], found.string[found.end() :]
    if before.strip() in ("$", "$$", "\\["):
        gap, rest = re.split(f"^({_SPACING})", after, maxsplit=1)[1:]
        return width(gap.replace("&", ""), latex=True) == Gap.WIDE and not re.match(_OPERATOR, rest)
    if not before.strip():
        return bool(re.match(r"\s{2,}[^-+*/^<>=≤≥\s]|\s+(?:\$|\\[(\[])", after))
    if not (_LINE_END.match(after) or phrase_at(after.lstrip(), 0, len(after))):
        return False
    head = _GAP.split(before[-200:], maxsplit=1)[0]
    spacing = before[-200:][len(head) :]
    if found["font"] or head.endswith((",", ".", ";", "\\]", "\\)")):
        return True
    if head.endswith("$"):
        return bool(before.strip("$ "))
    space = width(spacing, latex=latex)
    if not _ends_operand(head) or (space < Gap.WIDE and vocabulary.laws):
        return False
    if space == Gap.WIDE or not found["numbered"]:
        return space == Gap.WIDE
    if space == Gap.NORMAL:
        return True
    if not latex or (head[-1].isalpha() and not spacing):
        return False
    return vocabulary.readings.takes_second(
        f"equation number {found[0]}",
        f"the last {found[0]} can be a factor or the number of the equation; write "
        f"\\cdot {found[0]} for a factor, or remove it",
    )


def _ends_operand(text: str) -> bool:
    if word := re.search(r"(\\?)([A-Za-z][A-Za-z0-9]*)\Z", text):
        if word[1]:
            return word[2].rstrip("0123456789") in _OPERAND_COMMANDS or word[2][-1].isdigit()
        return word[2] not in (*FUNCTIONS, "else")
    return bool(text) and (text[-1].isalnum() or text[-1] in ")]}|‖⌉⌋⟩'∞∗…")
