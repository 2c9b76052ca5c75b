"""The commands with which a paper defines its macros."""

from __future__ import annotations

from collections.abc import Callable

from proofs.paper.macros import Macro, Macros, body_of, macro_of
from proofs.paper.pieces import Pending, TexPiece, pieces_of, word, written

Defined = dict[str, Macro]
Definer = Callable[[TexPiece, Pending, Macros], Defined]


def _unreadable(command: TexPiece) -> Macro:
    return Macro(
        problem=f"is defined with {command.text} at {command.place}, in a way that is not read; "
        "define it with \\newcommand"
    )


def _name(command: TexPiece, pending: Pending) -> str:
    pending.accept("*")
    return word(pending.argument(command))


def _endings(command: TexPiece, pending: Pending) -> tuple[tuple[str, ...], ...]:
    count = word(pending.option(command) or ())
    return ((),) * (int(count) if count in list("123456789") else 0)


def _with_arguments(command: TexPiece, pending: Pending) -> Macro:
    endings, default = _endings(command, pending), pending.option(command)
    body = body_of(pending.argument(command))
    return Macro(body, endings, None if default is None else body_of(default))


def _command(command: TexPiece, pending: Pending, known: Macros) -> Defined:
    name, macro = _name(command, pending), _with_arguments(command, pending)
    return {} if command.text == r"\providecommand" and name in known else {name: macro}


def _environment(command: TexPiece, pending: Pending, _: Macros) -> Defined:
    name, opening = _name(command, pending), _with_arguments(command, pending)
    closing = Macro(body_of(pending.argument(command)))
    return {f"\\begin{{{name}}}": opening, f"\\end{{{name}}}": closing}


def _def(command: TexPiece, pending: Pending, known: Macros) -> Defined:
    name = _name(command, pending)
    pending.skip_spaces()
    pattern, body = pending.until("{", command), body_of(pending.until("}", command))
    if name == r"\csname":
        name = "\\" + word(pattern).partition(r"\endcsname")[0].strip()
        return {name: _unreadable(command)}
    if command.text in (r"\edef", r"\xdef") and any(piece.text in known for piece in body):
        return {name: _unreadable(command)}
    parts: list[list[str]] = [[]]
    for piece in pattern:
        if piece.text == "#":
            parts.append([])
        else:
            parts[-1].append(piece.text)
    return {name: Macro(body, tuple(tuple(own[1:]) for own in parts[1:]), prefix=tuple(parts[0]))}


def _let(command: TexPiece, pending: Pending, known: Macros) -> Defined:
    name = _name(command, pending)
    pending.accept("=")
    pending.skip_spaces()
    other = pending.take().text if pending else r"\relax"
    return {name: known.get(other, Macro((TexPiece(other, final=True),)))}


def _operator(command: TexPiece, pending: Pending, _: Macros) -> Defined:
    name = _name(command, pending)
    return {name: macro_of(f"\\operatorname{{{written(pending.argument(command))}}}")}


def _delimiter(command: TexPiece, pending: Pending, _: Macros) -> Defined:
    name, extended = _name(command, pending), "X" in command.text
    endings = _endings(command, pending) if extended else ((),)

    def part(*, given: bool = True) -> str:
        return written(pending.argument(command)) if given else ""

    framed = command.text.endswith("PP")
    before, opening, closing, after = part(given=framed), part(), part(), part(given=framed)
    inside = part() if extended else "#1"
    body = pieces_of(f"{before}\\left{opening} {inside} \\right{closing}{after}")
    return {name: Macro(body_of(list(body)), endings, sized=True)}


def _document_command(command: TexPiece, pending: Pending, known: Macros) -> Defined:
    name, kinds = _name(command, pending), word(pending.argument(command)).replace(" ", "")
    macro = Macro(body_of(pending.argument(command)), ((),) * len(kinds))
    if command.text.startswith(r"\Provide") and name in known:
        return {}
    return {name: macro if set(kinds) <= {"m"} else _unreadable(command)}


_DEFINERS: dict[str, Definer] = {
    "newcommand renewcommand providecommand DeclareRobustCommand": _command,
    "newenvironment renewenvironment": _environment,
    "def gdef edef xdef": _def,
    "let": _let,
    "DeclareMathOperator": _operator,
    "DeclarePairedDelimiter DeclarePairedDelimiterX DeclarePairedDelimiterXPP": _delimiter,
    "NewDocumentCommand RenewDocumentCommand DeclareDocumentCommand ProvideDocumentCommand": (
        _document_command
    ),
}
DEFINERS = {f"\\{name}": read for names, read in _DEFINERS.items() for name in names.split()}
