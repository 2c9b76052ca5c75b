"""Symbols in LaTeX: a letter or a word, with its accent, primes and scripts."""

from __future__ import annotations

import re
from collections.abc import Set
from dataclasses import dataclass

from proofs.language.names import ACCENTS, FONTS, GREEK, LETTERS, STYLES, VARIANTS
from proofs.language.tex_stream import Stream
from proofs.language.vocabulary import Vocabulary

LETTER_COMMANDS = tuple(f"\\{name}" for name in dict.fromkeys((*GREEK.values(), *VARIANTS)))
WORD_COMMANDS = tuple(f"\\{name}" for name in (*FONTS, "mbox"))
_FONTS = {f"\\{command}": mark for command, mark in STYLES.items()}
_MARKS = {f"\\{command}": mark for command, mark in ACCENTS.items()}
DECORATIONS = (*WORD_COMMANDS, *_FONTS, *_MARKS)
_SWITCHES = (r"\rm", r"\it", r"\bf", r"\sf")
_LABEL = re.compile(r"\\(?P<command>inf|sup|min|max)|\\(?:mathrm|text\w*|rm)\{?(?P<word>inf)\}?")
"""Superscripts that can be no power."""


@dataclass
class TexSymbol:
    base: str
    subscript: str | None = None
    exponent: Stream | None = None
    script: Stream | None = None
    """The subscript as it was written."""


def starts_symbol(atom: str) -> bool:
    return atom in LETTER_COMMANDS or atom in DECORATIONS or is_letter(atom)


def is_letter(atom: str) -> bool:
    return len(atom) == 1 and (atom in LETTERS or (atom.isascii() and atom.isalpha()))


def read_base(stream: Stream, known: Vocabulary) -> str:
    """`\\mu`, `\\mathrm{gap}` or `\\hat U` as a name."""
    return flatten(stream.argument(DECORATIONS), known)


def flatten(stream: Stream, known: Vocabulary) -> str:
    """The text of a name or a subscript. Fonts and accents follow the letter: `x_bf_hat`."""
    word = fonts = marks = ""
    script = None
    while stream.peek():
        atom = stream.take().text
        if atom in _MARKS:
            marks = f"_{_MARKS[atom]}{marks}"
        elif atom in _FONTS or atom == r"\bf":
            fonts += f"_{_FONTS.get(atom, 'bf')}"
        elif atom in ("_", r"\_") and script is None:
            script = len(word)
            word += "_"
        elif atom not in ("{", "}", *DECORATIONS, *_SWITCHES):
            word += known.spell({"*": "star", "∞": "inf"}.get(atom, atom).lstrip("\\"))
    base, subscript = word[:script], word[len(word[:script]) :]
    if len(base) > 1 and base not in LETTERS.values() and "_" not in base:
        fonts = ""  # \mathsf{gap} is the word
    return known.unstyled(base + fonts + marks) + subscript


def read_scripts(
    stream: Stream, symbol: TexSymbol, indices: Set[str], known: Vocabulary
) -> TexSymbol:
    """Primes, stars and scripts, in whichever order they were written."""
    raised = ""
    while True:
        if stream.accept("'"):
            symbol.base += "_prime"
        elif symbol.subscript is None and stream.accept("_"):
            symbol.script = stream.argument(DECORATIONS)
            symbol.subscript = flatten(symbol.script, known)
            symbol.script.cursor = 0
        elif symbol.exponent is None and stream.accept("^"):
            script = stream.argument((*DECORATIONS, r"\sqrt"))
            if script.written in ("*", "'"):
                raised += script.written
            elif label := _LABEL.fullmatch(script.written):
                symbol.base += f"_{label['command'] or label['word']}"
            else:
                symbol.exponent = script
        else:
            break
    for mark in raised:
        symbol.base = known.raised_star(symbol.base) if mark == "*" else f"{symbol.base}_prime"
    if symbol.subscript and "," in symbol.subscript and not {*"({"} & {*symbol.subscript}:
        # The index may come first, as in x_{t,i}.
        labels = symbol.subscript.split(",")
        labels.sort(key=lambda label: label.partition("+")[0].partition("-")[0] in indices)
        symbol.script = None
        symbol.base, symbol.subscript = "_".join((symbol.base, *labels[:-1])), labels[-1]
    return symbol
