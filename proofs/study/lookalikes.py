"""Symbols that are one when a study has one form of them, and two when it has both."""

from __future__ import annotations

import re
from collections.abc import Iterable

from proofs.language.names import LETTERS, SHAPES, normalize, spell
from proofs.language.readings import Readings
from proofs.study.schema import Source, StudyTable

_STARRED = re.compile(
    r"([^\W\d_]+)[\s}']*(?:_(?:\w|\{[^{}]*\}))?([_^])\s*\{?\s*(?:[*∗]|\\star|\\ast)(?![A-Za-z])"
)


def second_forms(table: StudyTable) -> set[str]:
    """The names for `\\varepsilon` beside `\\epsilon`, and for `L^*` beside `L_*`."""
    written = [source for source in (*table.formulas(), *table.define) if isinstance(source, str)]
    text = normalize("\n".join(written))
    commands, words = (
        set(re.findall(r"\\([a-z]+)", text)),
        set(re.findall(r"(?<![\\a-z])[a-z]+", text)),
    )
    names = {
        f"{letter}_var"
        for letter, glyphs in SHAPES.items()
        if any({letter, f"var{letter}"} <= found for found in (commands, words))
        or all(glyph in text for glyph in glyphs)
    }
    stars = {(spell(base), script) for base, script in _STARRED.findall(text)}
    # A run of letters is a product, whose last factor has the star.
    stars |= {(base[-1], script) for base, script in stars if base not in LETTERS.values()}
    both = {base for base, script in stars if script == "^" and (base, "_") in stars}
    return names | {f"{base}_ast" for base in both - ({"w"} if table.problem else set())}


def ask_about_scripts(formulas: Iterable[tuple[str, Source]], readings: Readings) -> None:
    """A PDF gives ℒ for both `\\mathcal{L}` and `\\mathscr{L}`."""
    written = [(key, source) for key, source in formulas if isinstance(source, str)]
    text = " ".join(source for _, source in written)
    typed = dict(re.findall(r"(?=\\math(?:cal|scr)[\s{]*([A-Za-z]))(\\math...)", text))
    for readings.key, source in written:
        for glyph in dict.fromkeys(source):
            letter, _, font = LETTERS.get(glyph, "").partition("_")
            if font == "cal" and letter in typed:
                readings.takes_second(
                    f"script {letter}_cal",
                    f"{glyph} and {typed[letter]}{{{letter}}} can be one symbol or two; write "
                    "both in one way, or rename one",
                )
