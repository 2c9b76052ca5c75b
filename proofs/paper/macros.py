"""Macros, and writing them out. This only replaces text."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from proofs.language.tex_symbols import LETTER_COMMANDS
from proofs.paper.pieces import Pending, TexPiece, pieces_of, word

MAX_EXPANSION = 50_000
RELATIONS = {
    **dict.fromkeys(("≤", r"\le", r"\leq", r"\leqslant", r"\leqq"), r"\le"),
    **dict.fromkeys(("≥", r"\ge", r"\geq", r"\geqslant", r"\geqq"), r"\ge"),
    **dict.fromkeys(("=", r"\coloneqq", r"\triangleq"), "="),
    **dict.fromkeys(("<", r"\lt"), "<"),
    **dict.fromkeys((">", r"\gt"), ">"),
    **{sign: sign for sign in (r"\in", r"\sim", r"\gets", r"\leftarrow", r"\lesssim", r"\approx")},
}
Body = tuple[TexPiece, ...]


@dataclass(frozen=True)
class Macro:
    body: Body = ()
    endings: tuple[tuple[str, ...], ...] = ()
    """For each parameter, what ends its argument; nothing for a group or one piece."""
    default: Body | None = None
    """The first argument, where that is optional."""
    prefix: tuple[str, ...] = ()
    sized: bool = False
    """Whether a star or a size may follow the name."""
    problem: str = ""
    """Why the macro cannot be used."""
    place: str = field(default="", compare=False)

    def applied(self, call: TexPiece, pending: Pending) -> list[TexPiece]:
        """The body with its arguments, which are taken from what follows."""
        if self.problem:
            raise call.error(f"{call.text} {self.problem}")
        if self.sized and not pending.accept("*"):
            pending.option(call)
        if not all(pending.accept(text) for text in self.prefix if text != " "):
            raise call.error(f"{call.text} must be followed by {''.join(self.prefix)}")
        arguments: list[Sequence[TexPiece]] = []
        for ending in self.endings:
            if self.default is not None and not arguments:
                given = pending.option(call)
                arguments.append(_moved(self.default, call) if given is None else given)
            else:
                arguments.append(pending.until(ending, call) if ending else pending.argument(call))
        result: list[TexPiece] = []
        body = iter(_moved(self.body, call))
        for piece in body:
            mark = next(body, piece) if piece.text == "#" else piece
            if mark is not piece and mark.text in list("123456789")[: len(arguments)]:
                result += arguments[int(mark.text) - 1]
            else:
                result.append(mark)
            if len(result) > MAX_EXPANSION:
                raise call.error(too_long(call))
        return result


Macros = Mapping[str, Macro]


def _moved(body: Body, call: TexPiece) -> list[TexPiece]:
    return [TexPiece(piece.text, call.file, call.line, piece.final) for piece in body]


def body_of(pieces: Sequence[TexPiece]) -> Body:
    """Without places, so that equal definitions compare equal."""
    return tuple(TexPiece(piece.text, final=piece.final) for piece in pieces)


def macro_of(source: str, count: int = 0) -> Macro:
    return Macro(body_of(list(pieces_of(source))), ((),) * count)


def too_long(call: TexPiece) -> str:
    return f"{call.text} calls itself, or grows past the limit of {MAX_EXPANSION:,} symbols"


def _alike(names: str, macro: Macro) -> dict[str, Macro]:
    return {f"\\{name}": macro for name in names.split()}


STANDARD: Macros = {
    **_alike(
        "xspace protect relax qedhere delimsize mathopen mathclose bgroup egroup mathstrut strut "
        "nobreak mathop mathrel mathbin mathord mathinner negthinspace negmedspace small "
        "footnotesize scriptsize normalsize scriptscriptstyle",
        Macro(),
    ),
    **_alike("displaybreak MoveEqLeft", Macro(endings=((),), default=())),
    **_alike("vphantom hphantom color footnote", macro_of("", 1)),
    **_alike(
        "ensuremath smash lefteqn mathclap mathllap mathrlap shoveleft shoveright",
        macro_of("#1", 1),
    ),
    r"\textcolor": macro_of("{#2}", 2),
    r"\mleft": macro_of(r"\left"),
    r"\mright": macro_of(r"\right"),
    **_alike("mathds mathbbm Bbb", macro_of(r"\mathbb")),
}
"""Commands that change only how a formula looks."""
_ANNOTATIONS = (r"\overset", r"\underset", r"\stackrel")
_BRACES = (r"\underbrace", r"\overbrace", r"\boxed")
_FRACTIONS = (r"\frac", r"\dfrac", r"\tfrac", r"\nicefrac", r"\binom")
_FACTORS = (*_FRACTIONS, *_BRACES, r"\cdot", r"\times", r"\sqrt", r"\left", r"\|", r"\mathbb")


def needs_expanding(pieces: Sequence[TexPiece], macros: Macros) -> bool:
    special = (*_ANNOTATIONS, *_BRACES, r"\operatorname", r"\bm")
    return any(piece.text in macros or piece.text in special for piece in pieces)


def expanded(pieces: Sequence[TexPiece], macros: Macros) -> list[TexPiece]:
    """Standard LaTeX, without notes over relations and under braces."""
    pending, result, work = Pending(pieces), list[TexPiece](), 0
    while pending:
        piece = pending.take()
        if piece.text in macros and not piece.final:
            body = macros[piece.text].applied(piece, pending)
        elif (found := _simplified(piece, pending, macros)) is not None:
            if piece.text in _BRACES:
                _refuse_grouping(piece, found[1:-1], result, pending.peek())
            body = found
        else:
            result.append(piece)
            continue
        work += len(body) + 1
        if work > MAX_EXPANSION:
            raise piece.error(too_long(piece))
        pending.push(body)
    return result


def _refuse_grouping(
    brace: TexPiece, inside: Sequence[TexPiece], before: Sequence[TexPiece], following: str
) -> None:
    """In `a - \\underbrace{b + c}` the brace may be meant as a bracket."""
    last = next((piece.text for piece in reversed(before) if piece.text not in " &"), "+")
    is_free = last in (*RELATIONS, *"+([{$,", r"\{", r"\\", r"\quad", r"\qquad") or "label" in last
    is_factor = following.isalnum() or following in (*"(^/", *_FACTORS, *LETTER_COMMANDS)
    depths = accumulate((p.text in "([{") - (p.text in ")]}") for p in inside)
    signs = [p for p, depth in zip(inside, depths, strict=True) if p.text in "+-" and not depth]
    if signs and (is_factor or not is_free):
        raise brace.error(f"ambiguous: {brace.text} may be meant to group this sum; add brackets")


def _simplified(piece: TexPiece, pending: Pending, macros: Macros) -> list[TexPiece] | None:
    def braced(inside: Sequence[TexPiece]) -> list[TexPiece]:
        return [piece._replace(text="{", final=False), *inside, piece._replace(text="}")]

    def is_relation(inside: Sequence[TexPiece]) -> bool:
        text = word(inside)
        return text in RELATIONS or (text in macros and word(macros[text].body) in RELATIONS)

    name, done = piece.text, piece._replace(final=True)
    if piece.final:
        return None
    if name in _BRACES:
        inside = pending.argument(piece)
        if name != r"\boxed" and pending.accept("_" if name == r"\underbrace" else "^"):
            pending.argument(piece)
        return braced(inside)
    if name in _ANNOTATIONS:
        note, inside = pending.argument(piece), pending.argument(piece)
        return inside if is_relation(inside) else [done, *braced(note), *braced(inside)]
    if name in _FRACTIONS and pending.peek():  # A macro is one argument, however long its body.
        return [done, *braced(pending.argument(piece)), *braced(pending.argument(piece))]
    if name == r"\sqrt" and pending.peek() in macros:
        return [done, *braced(pending.argument(piece))]
    if name == r"\operatorname":
        pending.accept("*")
        inside = pending.argument(piece)
        if "".join(p.text for p in inside if p.text.isalpha()) == "argmin":
            return [done._replace(text=r"\arg"), done._replace(text=r"\min")]
        styled = word(inside).startswith((r"\math", r"\text"))
        return inside if styled else [done, *braced(inside)]
    return [done._replace(text=r"\boldsymbol")] if name == r"\bm" else None
