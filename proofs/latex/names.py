"""How a name is typeset: `mu` is a Greek letter, `Y0` and `N_poster` have subscripts."""

from __future__ import annotations

import re

GREEK = dict(
    zip(
        "αβγδεζηθικλμνξπρστυφχψωϑΓΔΘΛΞΠΣΥΦΨΩℓ",
        re.findall(
            r"\w+",
            "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma "
            "tau upsilon phi chi psi omega vartheta Gamma Delta Theta Lambda Xi Pi Sigma Upsilon "
            "Phi Psi Omega ell",
        ),
        strict=True,
    )
)
LETTERS = frozenset({*GREEK.values(), "varepsilon", "varphi", "varrho", "varsigma"})
# The letters that each font has without a further package, and that mean nothing else in it.
_FONT_LETTERS = {
    **dict.fromkeys(("bf", "sf", "tt", "frak"), "[A-Za-z]"),
    "cal": "[A-Z]",
    "bb": "(?![ENRZ])[A-Z]",
}
_DECORATED = re.compile(
    rf"([A-Za-z]+)(_var)?(?:_({'|'.join(_FONT_LETTERS)}))?(?:_(hat|bar|tilde))?"
    r"(?:_(star|ast|prime))?(?:_([A-Za-z]+|\d+))?"
)


def typeset(name: str) -> str:
    """Digits at the end, or a word after an underscore, become a subscript or an accent."""
    if (match := _DECORATED.fullmatch(name)) and (symbol := _decorated(match)):
        return symbol
    if match := re.fullmatch(r"([A-Za-z]+)(?:(\d+)|_([A-Za-z]+|\d+))", name):
        return subscripted(_word(match[1]), match[2] or _word(match[3]))
    return _word(name)


def _decorated(match: re.Match[str]) -> str | None:
    """A letter in its second shape or a font, with an accent, a star or a prime, and a label."""
    letter, shape, font, accent, mark, label = match.groups()
    symbol = _word(letter)
    if shape and f"var{letter}" not in LETTERS:
        return None
    symbol = f"\\var{letter}" if shape else symbol
    if font == "bf" and letter in LETTERS:
        symbol = rf"\boldsymbol{{{symbol}}}"
    elif font and re.fullmatch(_FONT_LETTERS[font], letter):
        symbol = rf"\math{font}{{{symbol}}}"
    elif font or not (shape or accent or mark):
        return None
    symbol = rf"\{accent}{{{symbol}}}" if accent else symbol
    symbol += {"star": "_*", "ast": "^*", "prime": "'"}.get(mark, "")
    return subscripted(symbol, label if label.isdigit() else _word(label)) if label else symbol


def upright(name: str) -> str:
    """The name letter by letter, which no other name looks like."""
    return r"\mathrm{" + name.replace("_", r"\_") + "}"


def subscripted(symbol: str, subscript: str) -> str:
    """Add a subscript. A symbol that ends in one already gets both, separated by a comma."""
    if match := re.fullmatch(
        r"(.*[^\\])_(?:([\w*]|\\[A-Za-z]+)|\{((?:[^{}]|\{[^{}]*\})*)\})", symbol
    ):
        return f"{match[1]}_{{{match[2] or match[3]},{subscript}}}"
    if re.search(r"(?<!\\)_", symbol):
        symbol = f"{{{symbol}}}"
    return f"{symbol}_{subscript}" if len(subscript) == 1 else f"{symbol}_{{{subscript}}}"


def _word(word: str) -> str:
    if word in LETTERS:
        return "\\" + word
    return word if len(word) == 1 else upright(word)
