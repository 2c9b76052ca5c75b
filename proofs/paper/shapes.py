"""A LaTeX formula as it looks on the page: symbols and brackets, each with its scripts.

Spacing, bracket sizes and braces that do not show leave no trace, so equal looks compare equal.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from proofs.errors import InputError
from proofs.language.limits import MAX_DEPTH, TOO_DEEP
from proofs.language.names import ACCENTS, LETTERS, SHAPES, STYLES
from proofs.language.tex_stream import Stream
from proofs.language.tex_symbols import LETTER_COMMANDS, WORD_COMMANDS
from proofs.language.tokens import FUNCTIONS

SIGNS = ("+", "-")
SEPARATORS = (*"<>=≤≥≠∈∀∃⇒,;.:$…", "<=", ">=", "==", ":=", "\\\\", "&", "words", r"\sim", r"\gets")
RANGES = (r"\sum", r"\prod", r"\min", r"\max")
MEAN, BRACKET = "𝔼", "("
_CLOSERS = {"‖": "‖", "|": "|", "⟨": "⟩", "⌈": "⌉", "⌊": "⌋", "{": "}"}
_OPENERS, _ENDS = ("(", "[", r"\{"), (")", "]", r"\}")
_MARKS = {f"\\{command}": mark for command, mark in (*ACCENTS.items(), *STYLES.items())}
_SECOND_SHAPES = {second: f"var{name}" for name, (_, second) in SHAPES.items()}
_SIZE = re.compile(r"\\(?:left|[bB]igg?l?)\s*\Z")
_ATOM = re.compile(r"\\(?:begin|end)\{[^{}]*\}|\\[A-Za-z]+|\\.|[<>=!:]=|\.\.\.|.", re.DOTALL)
_DOLLARS = re.compile(r"\$\$?|\\[()\[\]]|\\.|[{}]", re.DOTALL)


@dataclass(frozen=True)
class Shape:
    head: str
    """A symbol, an operator, or the kind of bracket."""
    parts: tuple[Shapes, ...] = ()
    below: Shapes = ()
    above: Shapes = ()
    marks: str = ""
    """Primes, and a raised star."""
    is_symbol: bool = field(default=False, compare=False)
    start: int = field(default=0, compare=False)
    end: int = field(default=0, compare=False)

    @property
    def is_bare(self) -> bool:
        return not (self.below or self.above or self.marks)

    @property
    def is_function(self) -> bool:
        return self.head[1:] in FUNCTIONS and self.head.startswith("\\")

    @property
    def is_operand(self) -> bool:
        is_applied = self.head in (r"\nabla", r"\partial") or self.is_function
        return self.head != "words" and bool(
            self.is_symbol or self.parts or self.head[0].isdigit() or is_applied
        )


Shapes = tuple[Shape, ...]


def descendants(shapes: Sequence[Shape], *, scripts: bool = True) -> Iterator[Shape]:
    for shape in shapes:
        yield shape
        for inner in (*shape.parts, *((shape.below, shape.above) if scripts else ())):
            yield from descendants(inner, scripts=scripts)


def unbracketed(shapes: Shapes) -> Shapes:
    while len(shapes) == 1 and shapes[0].head == BRACKET and shapes[0].is_bare:
        shapes = shapes[0].parts[0]
    return shapes


def formulas_in(text: str, start: int = 0, end: int | None = None) -> list[Shapes]:
    """What stands between dollars in this running text."""
    found, opened, depth = [], None, 0
    for mark in _DOLLARS.finditer(text, start, len(text) if end is None else end):
        depth += (mark[0] == "{") - (mark[0] == "}")
        if depth > 0 or mark[0] not in ("$", "$$", r"\(", r"\)", r"\[", r"\]"):
            continue
        if opened is not None:
            found.append(shapes_of(text, opened, mark.start()))
        opened = mark.end() if opened is None else None
    return found


def shapes_of(text: str, start: int, end: int) -> Shapes:
    return _ShapeReader(Stream.of(text, start, end)).sequence(())


class _ShapeReader:
    def __init__(self, stream: Stream) -> None:
        self.stream, self.depth = stream, 0

    @property
    def reached(self) -> int:
        """Where the last atom that was taken ends."""
        last = self.stream.atoms[self.stream.cursor - 1]
        found = _ATOM.match(self.stream.source, last.position)
        return found.end() if found else last.position

    def bar(self) -> str:
        """The next atom, where two bars side by side are a norm's."""
        stream = self.stream
        is_double = stream.source.startswith("||", stream.position) and stream.peek(1) == "|"
        return "‖" if is_double else stream.peek()

    def sequence(self, ends: Sequence[str]) -> Shapes:
        found: list[Shape] = []
        while atom := self.bar():
            if atom in ("‖", "|"):
                opens = self.stream.atoms[self.stream.cursor].opens
                if atom in ends and found and not opens and found[-1].head not in (*SIGNS, "*"):
                    break
            elif atom in ends or (ends and atom in (*_ENDS, "}")):
                break
            shape = self.scripted(self.core())
            is_invisible = shape.head == "{" and shape.is_bare
            if is_invisible and not any(p.head in (r"\over", r"\choose") for p in shape.parts[0]):
                found += shape.parts[0]
            else:
                found.append(shape)
        return _with_means(found)

    def argument(self) -> Shapes:
        if self.stream.peek() in ("", "}"):
            return ()
        shape = self.core(whole=False)
        return shape.parts[0] if shape.head == "{" else (shape,)

    def core(self, *, whole: bool = True) -> Shape:
        """The next shape without its scripts. An argument without braces is one character."""
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise InputError(TOO_DEEP)
        stream, start = self.stream, self.stream.position
        if size := _SIZE.search(stream.source, max(start - 12, 0), start):
            start = size.start()
        shape = self.unplaced(whole=whole)
        self.depth -= 1
        return replace(shape, start=start, end=self.reached)

    def take(self) -> str:
        atom = self.bar()
        self.stream.cursor += 1 + (atom != self.stream.peek())
        return atom

    def unplaced(self, *, whole: bool) -> Shape:
        stream, atom = self.stream, self.take()
        if atom == "{" or (whole and (atom in _CLOSERS or atom in _OPENERS)):
            ends = (_CLOSERS[atom],) if atom in _CLOSERS else _ENDS
            inside = self.sequence(ends)
            if self.bar() not in ends:
                return Shape("unclosed", (inside,))
            self.take()
            if atom == "{" and inside and inside[0].head in (r"\rm", r"\it", r"\bf"):
                return _styled(r"\mathbf" if inside[0].head == r"\bf" else r"\mathrm", inside[1:])
            return Shape(atom if atom in _CLOSERS else BRACKET, (inside,))
        if atom in WORD_COMMANDS and stream.peek() == "{":
            opening, inside_text = stream.position + 1, stream.until("{", "}")
            content = stream.source[opening : inside_text.end]
            if not re.fullmatch(r"[\w\\]+", content) or content in ("for", "if", "and", "where"):
                return Shape("words", tuple(formulas_in(stream.source, opening, inside_text.end)))
            return _styled(atom, _ShapeReader(inside_text).sequence(()))
        if atom in _MARKS or atom in WORD_COMMANDS:
            return _styled(atom, self.argument())
        if atom in (r"\frac", r"\binom"):
            return Shape(atom, (self.argument(), self.argument()))
        if atom == r"\sqrt":
            order = self.core().parts if stream.peek() == "[" else ()
            return Shape(atom, (*order, self.argument()))
        while whole and atom[0].isdigit() and stream.peek().isdigit():
            atom += self.take()
        if atom in LETTER_COMMANDS or atom.isalpha():
            name = _SECOND_SHAPES.get(atom) or LETTERS.get(atom, atom.lstrip("\\"))
            return Shape(name, is_symbol=True)
        return Shape(atom)

    def scripted(self, shape: Shape) -> Shape:
        stream = self.stream
        while (mark := stream.peek()) in ("_", "^", "'"):
            stream.take()
            script = (Shape("'"),) if mark == "'" else self.argument()
            side = "below" if mark == "_" else "above"
            if shape.head == "{" and shape.is_bare and len(shape.parts[0]) == 1:
                (inner,) = shape.parts[0]
                if not getattr(inner, side):
                    shape = replace(inner, start=shape.start)
            if side == "above" and [part.head for part in script] in (["*"], ["'"]):
                shape = replace(shape, marks=shape.marks + script[0].head)
            elif side == "below" and not (shape.head == "‖" and script == (Shape("2"),)):
                shape = replace(shape, below=shape.below + script)
            elif side == "above":
                shape = replace(shape, above=shape.above + script)
            shape = replace(shape, end=self.reached)
        return shape


def _styled(command: str, inside: Shapes) -> Shape:
    """A symbol in a font or under an accent. A script within stands as if it followed."""
    mark = _MARKS.get(command)
    is_word = all(part.is_bare and not part.parts for part in inside[:-1])
    if not inside or not is_word or inside[-1].parts or any(p.head in SIGNS for p in inside):
        return Shape(command, (inside,))
    name = "".join(part.head for part in inside)
    if name == "E" and (mark in ("bf", "sf", "bb") or command in WORD_COMMANDS):
        return replace(inside[-1], head="E_bb")
    return replace(inside[-1], head=f"{name}_{mark}" if mark else name, is_symbol=True)


def _with_means(shapes: list[Shape]) -> Shapes:
    """Each expectation with what it is taken of: its bracket, or else all factors after it."""
    found: list[Shape] = []
    for shape in reversed(shapes):
        following = found[-1] if found else Shape(",")
        is_sign = shape.head == "E_bb" or (shape.head == "E" and following.head in "‖⟨")
        is_sign |= shape.head == "E" and shape.is_bare and _has_vectors(following)
        if (
            is_sign
            and following.head.startswith(MEAN)
            and following.parts[0][:1]
            and following.parts[0][0].head.startswith(MEAN)
        ):
            raise InputError("three expectations stand in a row; write one, or add brackets")
        if not (is_sign and following.is_operand):
            found.append(shape)
        elif following.head == BRACKET and following.is_bare:
            inside = unbracketed((found.pop(),))
            found.append(replace(shape, head=MEAN, parts=(inside,), end=following.end))
        else:
            factors = [found.pop()]
            while found and found[-1].is_operand and found[-1].head != MEAN:
                factors.append(found.pop())
            while factors[0].head in "‖⟨" and len(factors) > 1 and _is_constant(factors[-1]):
                found.append(factors.pop())
            # The exponent of 𝔼[X]² may be inside or outside, so this is like nothing else.
            head = f"{MEAN}^" if following.head == BRACKET else MEAN
            found.append(replace(shape, head=head, parts=(tuple(factors),), end=factors[-1].end))
    return tuple(
        replace(shape, is_symbol=False) if shape.parts else shape for shape in reversed(found)
    )


def _is_constant(factor: Shape) -> bool:
    """Whether it has only numbers and Greek letters with no index, as 1 - γμ has."""
    return all(
        not (part.below or part.head in ("‖", "⟨", "xi") or (part.is_symbol and part.above))
        and (not part.is_symbol or (f"\\{part.head}" in LETTER_COMMANDS and part.head.islower()))
        for part in descendants((factor,))
    )


def _has_vectors(shape: Shape) -> bool:
    """Whether a plain E before this bracket can be no factor."""
    inside = descendants(shape.parts[0], scripts=False) if shape.head == BRACKET else ()
    return any(part.head in ("‖", "⟨", "f", "F") for part in inside)
