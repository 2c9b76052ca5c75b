"""One spelling for each name: `μ`, `\\mu` and `mu` are all `mu`."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Mapping
from difflib import get_close_matches

from proofs.errors import InputError

_LETTERS = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho "
    "sigma tau upsilon phi chi psi omega"
)
_LOWER = dict(zip("αβγδεζηθικλμνξοπρστυφχψω", _LETTERS.split(), strict=True))
GREEK = {**_LOWER, **{c.upper(): name.capitalize() for c, name in _LOWER.items()}, "ℓ": "ell"}
SHAPES = {
    "epsilon": ("ϵ", "ε"),
    "theta": ("θ", "ϑ"),
    "phi": ("ϕ", "φ"),
    "rho": ("ρ", "ϱ"),
    "kappa": ("κ", "ϰ"),
}
"""The letters with two shapes: that of `\\epsilon`, then that of `\\varepsilon`."""
GREEK |= {shape: name for name, shapes in SHAPES.items() for shape in shapes}
VARIANTS = {f"var{name}": name for name in SHAPES}
STYLES = {
    **dict.fromkeys(("mathbf", "boldsymbol", "bm", "pmb"), "bf"),
    **{f"math{style}": style for style in ("cal", "scr", "frak", "bb", "sf", "tt")},
}
"""Fonts that make a new symbol, and the ending that each gives its name."""
_UNICODE_STYLES = {
    "SCRIPT": "cal",
    "FRAKTUR": "frak",
    "BLACK-LETTER": "frak",
    "DOUBLE-STRUCK": "bb",
    "BOLD": "bf",
    "SANS-SERIF": "sf",
    "MONOSPACE": "tt",
}


def _styled_letters() -> dict[str, str]:
    letters = {}
    for glyph in map(chr, (*range(0x2102, 0x2135), *range(0x1D400, 0x1D7CC))):
        words, letter = unicodedata.name(glyph, "").split(), unicodedata.normalize("NFKC", glyph)
        styles = [style for word, style in _UNICODE_STYLES.items() if word in words]
        name = GREEK.get(letter, letter)
        if styles and name.isascii() and name.isalpha() and glyph not in "ℓℯℕℤℝ":
            letters[glyph] = "_".join((name, *styles))
    return letters


LETTERS = {**GREEK, **_styled_letters()}
"""The characters that are a whole name, such as μ and ℒ."""
COMBINING = {"\u0302": "_hat", "\u0303": "_tilde", "\u0304": "_bar", "\u0305": "_bar"}
ACCENTS = {
    "hat": "hat",
    "widehat": "hat",
    "bar": "bar",
    "overline": "bar",
    "tilde": "tilde",
    "widetilde": "tilde",
}
FONTS = ("mathrm", "mathit", "operatorname", "text", "textrm", "textit", "textnormal")
IDENTIFIER = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
STEP_NAMES = ("eta", "lr", "learning_rate", "step", "stepsize", "step_size")
USUAL_STEP_NAMES = ("gamma", "alpha", "h", "tau")
"""Papers use these for other things as well."""

_SAME = {
    **dict.fromkeys("−–‐‑", "-"),
    **dict.fromkeys("·⋅∙×", "*"),
    **dict.fromkeys("∗⋆", "∗"),
    **dict.fromkeys("\u2000\u2001\u2002\u2003\u3000", "  "),
    **dict.fromkeys("…⋯", "…"),
    **dict(zip("𝜖𝜗𝜘𝜙𝜚ⅇ", "ϵϑϰϕϱℯ", strict=True)),
    **dict.fromkeys("⁄∕÷", "/"),
    **dict.fromkeys("⩽≦", "≤"),
    **dict.fromkeys("⩾≧", "≥"),
    **dict.fromkeys("\u200b\u200c\u200d\u2060\ufeff\u00ad", ""),
    **dict.fromkeys("′’", "'"),
    "∆": "Δ",
    "∣": "|",
    "∥": "‖",
    **{c: c for c in (*LETTERS, *"ℯℕℤℝ")},
}
_SCRIPTS = {"<super>": "^", "<sub>": "_"}


def normalize(text: str) -> str:
    """Undo typography: italic letters, dashes, `½`, and scripts, which become `^{2}` and `_{0}`."""
    pieces: list[str] = []
    script = None
    for character in text:
        kind = unicodedata.decomposition(character).partition(" ")[0]
        plain = character if character in _SAME else unicodedata.normalize("NFKC", character)
        plain = "".join(_SAME.get(c, c) for c in plain)
        if (mark := _SCRIPTS.get(kind)) != script:
            pieces.append(("}" if script else "") + (mark + "{" if mark else ""))
            script = mark
        pieces.append(f"({plain})" if kind == "<fraction>" else plain)
    return "".join(pieces) + ("}" if script else "")


def spell(word: str, shapes: Mapping[str, str] | None = None) -> str:
    """The word with its letters written out. `shapes` names those that a study tells apart."""
    own = shapes or {}
    letters = (own.get(c) or LETTERS.get(c) or COMBINING.get(c, c) for c in word)
    return "_".join(own.get(p) or VARIANTS.get(p, p) for p in "".join(letters).split("_"))


def canonical_name(text: str, shapes: Mapping[str, str] | None = None) -> str:
    """The name that `μ₀`, `\\mu_0` or `\\hat U` stands for: `mu_0`, `mu_0`, `U_hat`."""
    name = normalize(text).strip().strip("$").strip()
    if scalar := re.fullmatch(r"(norm|dot)\(([^()]*)\)", name):
        return f"{scalar[1]}({', '.join(map(canonical_name, scalar[2].split(',')))})"
    name = re.sub(rf"\\(?:{'|'.join(FONTS)})\b", "", name)
    for marks in (STYLES, ACCENTS):
        for command, mark in marks.items():
            name = re.sub(rf"\\{command}\b[\s{{]*(\\[A-Za-z]+|[^\W_]+)", rf"\1_{mark}", name)
    name = re.sub(r"[\^_]\{?(\*|\\star|\\ast)|[\^_]?\{?∗", "_star", name).replace("'", "_prime")
    name = spell(re.sub(r"[\\{}]", "", name), shapes)
    if not IDENTIFIER.fullmatch(name):
        raise InputError(f"{text[:40]!r} is not a name; use letters, digits and _, as in mu or L_0")
    return name


def suggestion(word: str, known: Iterable[str]) -> str:
    """` (did you mean x?)`, or nothing when no known word is close."""
    by_lower = {name.lower(): name for name in sorted(known) if name != word}
    close = get_close_matches(word.lower(), by_lower, n=1)
    close += [lower for lower in by_lower if len(word) > 2 and lower.startswith(word.lower())]
    return f" (did you mean {by_lower[close[0]]}?)" if close else ""
