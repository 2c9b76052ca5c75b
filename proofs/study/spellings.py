"""Records how a study writes its names in LaTeX."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from proofs.errors import InputError
from proofs.formula.tree import Expr, Named, Sym, Term, TermAt, walk
from proofs.language import Vocabulary, parse_formula
from proofs.language.tex_stream import COMMANDS
from proofs.language.tex_symbols import DECORATIONS, LETTER_COMMANDS
from proofs.language.tokens import FUNCTIONS
from proofs.paper.patterns import Pattern, position_of
from proofs.paper.shapes import BRACKET, MEAN, Shape, Shapes, descendants
from proofs.study.model import Study, nodes_of, places
from proofs.study.spelling import Binding, Spelling
from proofs.study.transcript import Transcript

_OTHERS = "left right frac sqrt sum prod nabla partial top limits rm bf quad big Big bigg Bigg"
_STANDARD = {
    *COMMANDS,
    *LETTER_COMMANDS,
    *DECORATIONS,
    *(f"\\{name}" for name in (*FUNCTIONS, *_OTHERS.split(), *"{},;:! ")),
    *(f"\\{size}{side}" for size in ("big", "Big", "bigg", "Bigg") for side in "lr"),
} - {r"\bm", r"\mathscr", r"\nicefrac", r"\sfrac", r"\coloneqq", r"\norm", r"\abs", r"\mean"}
_USUAL = re.compile(r"\\?[A-Za-z]+(?:_(?:\w|\{\w+\}))?")


def with_spellings(study: Study, transcript: Transcript, known: Vocabulary) -> Study:
    """`[latex.symbols]` comes first, then `[notation]`, then the formulas in their order."""
    stated = [node for claim in study.claims for node in (*claim.statement, *claim.when)]
    stated += (*study.assume, *(study.recurrence.relations if study.recurrence else ()))
    printed = {n.name for n in walk(*stated, *study.defines.values()) if isinstance(n, Sym | Named)}
    parts = list(walk(*nodes_of(places(study))))
    sequences = {part.name for part in parts if isinstance(part, Term | TermAt)}
    symbols, notation = dict(study.symbols), dict[str, Spelling]()
    own = [entry.pattern for entry in transcript.entries if not entry.is_nameless]
    named = ((p.name, _spelling(p), p.is_symbol) for p in own if p.letter or p.offset is None)
    written = ((name, Spelling(latex), True) for name, latex in _written(transcript, known))
    for name, spelling, is_symbol in (*named, *written):
        if name in symbols or name in notation or not _is_standard(spelling.template):
            continue
        is_constant = name in printed and name not in {*sequences, *known.sequences}
        if is_constant and is_symbol and "#" not in spelling.template:
            if spelling.template not in symbols.values():
                symbols[name] = spelling.template
        elif any(p.name == name for p in own) or known.is_declared(name):
            notation[name] = spelling
    for first in (p for p in own if not p.letter and p.offset is not None):
        if _is_standard((spelling := _spelling(first)).template):
            notation.setdefault(f"{first.name}[{first.offset}]", spelling)
    above = _has_indices_above(transcript, study.index, known)
    return replace(study, symbols=symbols, notation=notation, indices_above=above)


def _is_standard(latex: str) -> bool:
    """Whether any document with amsmath and amssymb can print this, and it does nothing else."""
    commands = re.findall(r"\\(?:[A-Za-z]+|.?)", latex)
    bare = re.sub(r"\\.|#-?\d+", "", latex)
    is_balanced = bare.count("{") == bare.count("}")
    return (
        is_balanced
        and _STANDARD.issuperset(commands)
        and not re.search(r"[^ -~]|[%$&#]|\^\^", bare)
    )


def _written(transcript: Transcript, known: Vocabulary) -> Iterator[tuple[str, str]]:
    """The symbols whose name does not tell how they look, such as `\\sigma_f^*`."""
    symbols = dict.fromkeys(
        _without_exponent(text, shape)
        for text, formulas in transcript.formulas
        for shapes in formulas
        for shape in descendants(shapes, scripts=False)
        if shape.is_symbol
    )
    quiet = replace(known, readings=replace(known.readings, questions=None))
    for latex in filter(None, symbols):
        if not _USUAL.fullmatch(latex) or latex.startswith(r"\var"):
            with suppress(InputError):
                meaning: Expr = parse_formula(f"${latex}$", transcript.given.index, quiet)
                if isinstance(meaning, Sym):
                    yield meaning.name, latex


def _without_exponent(text: str, shape: Shape) -> str:
    latex = text[shape.start : shape.end]
    if shape.above:
        before, after = (
            text[shape.start : shape.above[0].start],
            text[shape.above[-1].end : shape.end],
        )
        raised = re.search(r"\^\s*(\{?)\s*\Z", before)
        if not raised:
            return ""
        latex = before[: raised.start()] + (
            after.lstrip().removeprefix("}") if raised[1] else after
        )
    return " ".join(latex.split())


def _spelling(pattern: Pattern) -> Spelling:
    source, parts = pattern.source, list[str]()
    start = 0 if pattern.source.count("{", 0, pattern.shapes[0].start) else pattern.shapes[0].start
    end = pattern.shapes[-1].end if start else len(source)
    for first, stop, offset in sorted(_slots(pattern, pattern.shapes)):
        slot = f"#{offset - (pattern.offset or 0)}"
        is_braced = source[first - 1 : first] + source[stop : stop + 1] == "{}"
        parts += (source[start:first], slot if is_braced else f"{{{slot}}}")
        start = stop
    return Spelling(" ".join(("".join(parts) + source[start:end]).split()), _binding(pattern))


def _slots(pattern: Pattern, shapes: Shapes) -> Iterator[tuple[int, int, int]]:
    for shape in shapes:
        if shape.head == pattern.letter and shape.is_bare:
            yield shape.start, shape.end, 0
        for part in shape.parts:
            yield from _slots(pattern, part)
        for script in (shape.below, shape.above):
            if (offset := pattern.slot(script)) is None:
                yield from _slots(pattern, script)
            else:
                inner = script[0].parts[0] if script[0].head == BRACKET else script
                yield inner[0].start, inner[-1].end, offset


def _binding(pattern: Pattern) -> Binding:
    last = pattern.shapes[-1]
    if pattern.is_sum:
        return "sum"
    is_open = last.head.startswith(MEAN) and last.parts[0][-1].end == last.end
    if is_open or (len(pattern.shapes) > 1 and not pattern.is_call):
        return "product"
    return "power" if last.above or last.marks or last.head == r"\frac" else "atom"


def _has_indices_above(transcript: Transcript, index: str, known: Vocabulary) -> bool:
    """Whether the next iterate, or a term that `[notation]` names, has its index above."""
    named = (
        shape
        for entry in transcript.entries
        for shape in descendants(entry.pattern.shapes)
        if shape.is_symbol and entry.pattern.slot(shape.above) is not None
    )
    following = (
        position_of(shape.above)
        for _, formulas in transcript.formulas
        for shapes in formulas
        for shape in descendants(shapes)
        if shape.is_symbol and known.sequence(shape.head) in known.indexed
    )
    return any(named) or any(own and own.base == (Shape(index),) for own in following)
