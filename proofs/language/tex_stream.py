"""LaTeX as a stream of commands and characters, without what only affects the layout."""

from __future__ import annotations

import re
from itertools import accumulate, takewhile
from typing import NamedTuple

from proofs.errors import InputError
from proofs.language.limits import MAX_DEPTH, TOO_DEEP
from proofs.language.tokens import Gap, error_at, width

_LAYOUT = re.compile(
    r"\s+|~|\\[,;:!> \n]|\{\}"
    r"|\\(?:label|tag|hspace|phantom)\*?\{(?:[^{}]|\{[^{}]*\})*\}"
    r"|\\(?:overset|underset|stackrel)\{(?:[^{}]|\{[^{}]*\})*\}"
    r"(?=\s*\{?\s*(?:[<>=≤≥]|\\[lg]e(?:q|qslant)?(?![A-Za-z])))"
    r"|\\l?eqno\s*(?:\{[^{}]*\}|\([^()]*\)|[\d.]+)"
    r"|\\(?:begin|end)\{(?:aligned|align\*?|equation\*?|split|gather(?:ed|\*)?|eqnarray\*?|multline\*?)\}"
    r"|\\(?:left|right)\s*\."
    r"|\\(?:q?quad|hfill|(?:display|text|script)style|(?:no)?limits|nonumber|notag|allowbreak"
    r"|(?:thin|med|thick|en)space|[bB]igg?m?|middle)(?![A-Za-z])"
)
_ATOM = re.compile(
    r"(?:\\(?P<side>left|right|[bB]igg?[lr])(?![A-Za-z])\s*)?"
    r"(?P<atom>\\(?:begin|end)\{\w+\*?\}|\\[A-Za-z]+|\\\\(?:\[\d[^]]{0,9}\])?|\\.|[<>=!:]=|\.\.\.|.)",
    re.DOTALL,
)
_SYNONYMS = {
    "≤": r"\le \leq \leqslant \leqq",
    "≥": r"\ge \geq \geqslant \geqq",
    "<": r"\lt",
    ">": r"\gt",
    "≠": r"\ne \neq",
    "*": r"\cdot \times \ast \star \cdotp ∗",
    ":=": r"\coloneqq \triangleq \eqqcolon",
    ":": r"\colon",
    "…": r"\dots \ldots \cdots \dotsc \dotsb ...",
    "∀": r"\forall",
    "∃": r"\exists",
    "⇒": r"\implies \Rightarrow \Longrightarrow",
    "∧": r"\land \wedge",
    "/": r"\div \slash",
    "∈": r"\in",
    "∞": r"\infty",
    "|": r"\vert \lvert \rvert",
    "‖": r"\| \Vert \lVert \rVert",
    "⌈": r"\lceil",
    "⌉": r"\rceil",
    "⌊": r"\lfloor",
    "⌋": r"\rfloor",
    "⟨": r"\langle",
    "⟩": r"\rangle",
    "[": r"\lbrack",
    "]": r"\rbrack",
    r"\{": r"\lbrace",
    r"\}": r"\rbrace",
    "'": r"\prime",
    r"\frac": r"\dfrac \tfrac \cfrac \nicefrac \sfrac",
    r"\binom": r"\dbinom \tbinom",
    r"\sum": "∑",
    r"\prod": "∏",
    r"\sqrt": "√",
    r"\begin{cases}": r"\begin{dcases}",
    r"\end{cases}": r"\end{dcases}",
}
_STANDARD = {synonym: atom for atom, words in _SYNONYMS.items() for synonym in words.split()}
COMMANDS = tuple(word for word in _STANDARD if word.startswith("\\"))


class TexAtom(NamedTuple):
    text: str
    position: int
    opens: bool = False
    """Whether this bar is marked as a left one."""
    space: Gap = Gap.NONE


class Stream:
    def __init__(self, source: str, atoms: list[TexAtom], end: int) -> None:
        self.source, self.atoms, self.end, self.cursor = source, atoms, end, 0

    @classmethod
    def of(cls, source: str, start: int, end: int) -> Stream:
        atoms: list[TexAtom] = []
        last = start
        while start < end:
            if found := _LAYOUT.match(source, start, end):
                start = found.end()
            elif found := _ATOM.match(source, start, end):
                atom = "\\\\" if found["atom"].startswith("\\\\") else found["atom"]
                side = found["side"] or ""
                opens = side == "left" or side.endswith("l") or atom in (r"\lvert", r"\lVert")
                atom = {"<": "⟨", ">": "⟩"}.get(atom, atom) if side else atom
                space = width(source[last:start], latex=True)
                atoms.append(TexAtom(_STANDARD.get(atom, atom), found.start("atom"), opens, space))
                last = start = found.end()
        if max(accumulate((a.text == "{") - (a.text == "}") for a in atoms), default=0) > MAX_DEPTH:
            raise InputError(TOO_DEEP)
        return cls(source, atoms, end)

    @property
    def position(self) -> int:
        return self.atoms[self.cursor].position if self.peek() else self.end

    @property
    def written(self) -> str:
        return "".join(atom.text for atom in self.atoms)

    def peek(self, ahead: int = 0) -> str:
        place = self.cursor + ahead
        return self.atoms[place].text if place < len(self.atoms) else ""

    @property
    def space(self) -> Gap:
        return self.atoms[self.cursor].space if self.peek() else Gap.NONE

    def skip_to(self, position: int) -> None:
        while self.peek() and self.position < position:
            self.cursor += 1

    def take(self) -> TexAtom:
        if not self.peek():
            raise self.error("syntax error: something is missing here")
        self.cursor += 1
        return self.atoms[self.cursor - 1]

    def accept(self, text: str) -> bool:
        present = self.peek() == text
        self.cursor += present
        return present

    def until(self, opening: str, closing: str) -> Stream:
        """What stands between the bracket here and its partner."""
        position, first, depth = self.position, self.cursor + 1, 0
        while self.peek():
            atom = self.take()
            depth += (atom.text == opening) - (atom.text == closing)
            if depth == 0:
                return Stream(self.source, self.atoms[first : self.cursor - 1], atom.position)
        raise error_at(self.source, f"this {opening} is never closed; add a {closing}", position)

    def argument(self, commands_with_argument: tuple[str, ...] = ()) -> Stream:
        """A group in braces or else, as in TeX, one command or character."""
        if self.peek() == "{":
            return self.until("{", "}")
        first = self.cursor
        if self.accept(r"\frac"):
            for _ in range(2):
                self.until("{", "}") if self.peek() == "{" else self.take()
            return Stream(self.source, self.atoms[first : self.cursor], self.position)
        while self.take().text in commands_with_argument:
            if self.peek() == "{":
                self.until("{", "}")
                break
        last = self.atoms[self.cursor - 1]
        end = min(self.position, last.position + len(last.text))
        return Stream(self.source, self.atoms[first : self.cursor], end)

    def formula(self) -> Stream:
        """All from here to the first punctuation, word or closing bracket outside brackets."""
        first, depth = self.cursor, 0
        while atom := self.peek():
            depth += (atom in ("{", "(", "[", r"\{", "⟨")) - (atom in ("}", ")", "]", r"\}", "⟩"))
            is_apart = self.space == Gap.WIDE and self.cursor > first and atom not in "+-"
            ends = atom in (",", ";", "∀", "=", r"\text") or (atom == "." and not self.peek(1))
            if depth < 0 or (depth == 0 and (ends or (is_apart and atom.isalpha()))):
                break
            self.cursor += 1
        return Stream(self.source, self.atoms[first : self.cursor], self.position)

    def split(self, separator: str) -> tuple[Stream, Stream] | None:
        depth = 0
        for place, atom in enumerate(self.atoms):
            depth += (atom.text == "{") - (atom.text == "}")
            if depth == 0 and atom.text == separator:
                before = Stream(self.source, self.atoms[:place], atom.position)
                return before, Stream(self.source, self.atoms[place + 1 :], self.end)
        return None

    def starts_relation(self) -> bool:
        """Whether the line from here is a relation of its own, and continues nothing."""
        rest = (atom.text for atom in self.atoms[self.cursor :] if atom.text != "&")
        line = "".join(takewhile(lambda text: text != "\\\\", rest))
        return bool(re.match(r"[^-+*/<≤=≥>∀].*[<≤=≥>]", line))

    def error(self, message: str) -> InputError:
        return error_at(self.source, message, self.position)
