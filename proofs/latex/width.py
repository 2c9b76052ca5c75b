"""Estimate how wide a displayed formula is, in ems of Computer Modern, erring on the wide side."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterable

from proofs.latex.names import LETTERS

_TOKEN = re.compile(r"\\(?:begin|end)\{\w+\}|\\[A-Za-z]+|\\.|\S")


def _table(rows: Iterable[tuple[float, str]]) -> dict[str, float]:
    return {token: size for size, tokens in rows for token in tokens.split()}


_GLYPHS = _table(
    [
        (0.00, r"\displaystyle \! \bar \hat \tilde"),
        (0.17, r"\, \left"),
        (0.28, r". [ ] | \lvert \rvert ' \right"),
        (0.39, r"( ) i l t \langle \rangle"),
        (0.45, r", b c \epsilon \ell \lceil \rceil \lfloor \rfloor"),
        (0.50, r"0 1 2 3 4 5 6 7 8 9 / e j o p q r s \delta \theta \{ \} \lVert \rVert \| * \star"),
        (0.54, r"a d g v y z I \eta \rho \xi \zeta"),
        (0.61, r"f h k n u x \gamma \kappa \lambda \mu \nu \pi \sigma \tau \phi"),
        (0.70, r"J L S \alpha \beta \chi \psi \omega \mathbb"),
        (0.81, r"w A B C E F G O P Q R T U V Y Z + - \times < = > \le \ge \ne \approx"),
        (0.28, r"\cdot \bigl \bigr"),
        (0.36, r"\biggl \biggr"),
        (0.92, r"m D H K N X"),
        (1.00, r"\ln \quad"),
        (1.09, r"M W"),
        (1.62, r"\sum \prod"),
        (2.03, r"\min \max \exp \qquad"),
    ]
)
_UNKNOWN = 0.85
# The space round operators and relations, which TeX leaves out of subscripts.
_SPACING = _table(
    [(0.45, r"+ - \cdot \times"), (0.56, r"< = > \le \ge \ne \approx \in"), (0.2, r"\left")]
)
_SCRIPT_SCALE = 0.84


def width(formula: str) -> float:
    return _sequence(deque(_TOKEN.findall(formula)), spaced=True)


def _sequence(tokens: deque[str], *, spaced: bool) -> float:
    """Up to the closing brace, or the end of a cell."""
    total = 0.0
    while tokens and tokens[0] not in ("}", "&", r"\\") and not tokens[0].startswith(r"\end{"):
        scripts = []
        while tokens and tokens[0] in ("^", "_"):
            tokens.popleft()
            scripts.append(_SCRIPT_SCALE * _item(tokens, spaced=False) + 0.05)
        total += max(scripts) if scripts else _item(tokens, spaced=spaced)
    return total


def _item(tokens: deque[str], *, spaced: bool) -> float:
    token = tokens.popleft() if tokens else ""
    if token == "{":
        inside = _sequence(tokens, spaced=spaced)
        if tokens:
            tokens.popleft()
        return inside
    if token == r"\frac":
        return max(_item(tokens, spaced=spaced), _item(tokens, spaced=spaced)) + 0.3
    if token == r"\sqrt":
        return 1.0 + _item(tokens, spaced=spaced)
    if token in (r"\mathrm", r"\operatorname", r"\text"):
        return 0.3 * (token != r"\mathrm") + _item(tokens, spaced=spaced)
    if token.startswith(r"\begin{"):
        return _columns(tokens)
    if re.fullmatch(r"\\[A-Z][a-z]{3,}", token) and token[1:] not in LETTERS:
        # Few of LaTeX's commands look so. For a paper's own, the report prints the name.
        return width(token[1:])
    return _GLYPHS.get(token, _UNKNOWN) + (_SPACING.get(token, 0.0) if spaced else 0.0)


def _columns(tokens: deque[str]) -> float:
    """An environment such as `cases`: a brace, then each column at its widest."""
    widest: dict[int, float] = {}
    column = 0
    while True:
        widest[column] = max(widest.get(column, 0.0), _sequence(tokens, spaced=True))
        ending = tokens.popleft() if tokens else ""
        if ending not in ("&", r"\\"):
            return len(widest) + 0.3 + sum(widest.values())
        column = column + 1 if ending == "&" else 0
