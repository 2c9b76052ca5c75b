"""Users' text as ASCII LaTeX that prints that text, with no package or font beyond the basic."""

from __future__ import annotations

import re
import unicodedata

from proofs.latex.names import GREEK

_TEXT = {
    **{char: "\\" + char for char in "#%&_"},
    **{"[": "{[}", "]": "{]}", "`": "{`}", "^": r"\^{}", "~": r"\~{}"},
    **{"–": "--", "—": "---", "‐": "-", "‘": "{`}", "’": "'", "“": "``", "”": "''", '"': "''"},
    **{"ß": r"\ss{}", "ø": r"\o{}", "Ø": r"\O{}", "ł": r"\l{}", "Ł": r"\L{}", "ı": r"\i{}"},
    **{"æ": r"\ae{}", "Æ": r"\AE{}", "œ": r"\oe{}", "Œ": r"\OE{}", "…": r"\dots{}"},
}
MATH_SIGNS = {
    **{letter: "\\" + name for letter, name in GREEK.items()},
    **{"$": r"\$", "{": r"\{", "}": r"\}", "\\": r"\backslash", "<": "<", ">": ">", "|": "|"},
    **{"≤": r"\le", "≥": r"\ge", "≠": r"\ne", "≈": r"\approx", "∼": r"\sim", "∈": r"\in"},
    **{"−": "-", "±": r"\pm", "×": r"\times", "·": r"\cdot", "⋅": r"\cdot", "⁄": "/", "∗": "*"},
    **{"√": r"\surd", "∞": r"\infty", "∇": r"\nabla", "∂": r"\partial", "∑": r"\Sigma"},
    **{"‖": r"\|", "⟨": r"\langle", "⟩": r"\rangle", "→": r"\to", "⇒": r"\Rightarrow", "′": "'"},
    **{"⌈": r"\lceil", "⌉": r"\rceil", "⌊": r"\lfloor", "⌋": r"\rfloor", "⊂": r"\subset"},
    **{"∀": r"\forall", "∃": r"\exists", "§": r"\S", "°": r"^\circ", "ℝ": r"\mathbb{R}"},
}
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327",
        "`'^~=u.\"rHvdc",
        strict=True,
    )
)
_SCRIPTS = {"<super>": r"\textsuperscript", "<sub>": r"\textsubscript"}
_LONGEST_WORD = 20


def escape(text: str) -> str:
    """One paragraph of text. A character that basic LaTeX lacks prints as its code, `[U+4E2D]`."""
    return " ".join(map(_word, unicodedata.normalize("NFC", text).split()))


def _word(word: str) -> str:
    word = re.sub(r'^(\(?)"', r"\1“", word)
    # A long address or name could otherwise run into the margin.
    joint = r"\allowbreak{}" if len(word) > _LONGEST_WORD else ""
    pieces = re.findall(r"[^\W_]{1,12}|.", word)
    if "--" in word:  # Two hyphens would become a dash.
        joint = joint or "{}"
    return joint.join("".join(map(_character, piece)) for piece in pieces)


def _character(char: str) -> str:
    if char in _TEXT:
        return _TEXT[char]
    if char in MATH_SIGNS:
        return rf"\ensuremath{{{MATH_SIGNS[char]}}}"
    if char.isascii() and char.isprintable():
        return char
    plain = unicodedata.normalize("NFKD", char)
    if plain == char:
        return f"{{[}}U+{ord(char):04X}{{]}}"
    printed = ""
    for part in plain:
        accent = _ACCENTS.get(part)
        printed = rf"\{accent}{{{printed}}}" if accent else printed + _character(part)
    script = _SCRIPTS.get(unicodedata.decomposition(char).partition(" ")[0])
    return f"{script}{{{printed}}}" if script else printed
