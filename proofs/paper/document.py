"""One pass through a paper, which collects its macros and its displays."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

from proofs.errors import InputError
from proofs.language.names import suggestion
from proofs.language.tex_symbols import LETTER_COMMANDS
from proofs.paper.definitions import DEFINERS
from proofs.paper.displays import Display
from proofs.paper.folder import Folder
from proofs.paper.macros import MAX_EXPANSION, STANDARD, Macro, Macros, macro_of, too_long
from proofs.paper.pieces import Pending, TexPiece, word

_DISPLAY = re.compile(
    r"\\begin\{((?:equation|align|flalign|alignat|gather|multline|eqnarray|IEEEeqnarray|dmath"
    r"|displaymath)\*?)\}"
)
_INPUTS = (r"\input", r"\include", r"\subfile")
_PACKAGES = (r"\usepackage", r"\RequirePackage", r"\documentclass")
_STRUCTURE = {*_INPUTS, *DEFINERS, r"\label", r"\iffalse", r"\[", r"\]"}
_FILE_END = "\\end of file"
_FENCES = {
    r"\norm": replace(macro_of(r"\left\lVert #1 \right\rVert", 1), sized=True),
    r"\abs": replace(macro_of(r"\left\lvert #1 \right\rvert", 1), sized=True),
}


@dataclass
class Paper:
    name: str = ""
    macros: Macros = field(default_factory=lambda: STANDARD)
    """Those that a study's own formulas may use."""
    labels: dict[str, list[tuple[TexPiece, list[Display]]]] = field(default_factory=dict)
    """Each place that sets a label, with the displays that it names."""

    def displays(self, label: str) -> list[Display]:
        found = self.labels.get(label)
        if not found:
            raise InputError(f"{self.name} has no label {label}{suggestion(label, self.labels)}")
        if len(found) > 1:
            places = " and ".join(piece.place for piece, _ in found)
            raise InputError(f"the label {label} is set more than once, at {places}; keep one")
        piece, displays = found[0]
        if not displays:
            raise piece.error(f"{label} labels no display; cite an equation, align or the like")
        return displays


def read_paper(start: Path, name: str) -> Paper:
    """The paper whose main file has this name, from the study's folder."""
    path = Path(os.path.normpath(start / name))
    if not name.isprintable() or not os.path.isfile(start / name):
        raise InputError(f"there is no file {str(path)!r}; the path starts at the study's folder")
    folder = Folder(start / name, path)
    main = folder.find(path.name) or path
    reading = _DocumentPass(folder)
    reading.open(main, TexPiece(""))
    reading.run()
    return Paper(path.as_posix(), reading.lasting_macros(), dict(reading.labels))


@dataclass
class _Group:
    macros: Macros
    """Those in force where it opens."""
    is_argument: bool
    """If so, the command that takes it decides whether its definitions last."""


class _DocumentPass:
    def __init__(self, folder: Folder) -> None:
        self.folder, self.pending = folder, Pending()
        self.macros: Macros = STANDARD
        self.meanings: dict[str, list[Macro]] = defaultdict(list)
        """Of each macro, all that it has had in the document's body."""
        self.labels: dict[str, list[tuple[TexPiece, list[Display]]]] = defaultdict(list)
        self.files: list[tuple[Path, int, int]] = []
        """The open files, each with how many tests and groups were open before it."""
        self.packages: set[Path] = set()
        self.groups: list[_Group] = []
        self.switches = {r"\iftrue": True, r"\iffalse": False}
        self.unsure_switches: set[str] = set()
        self.tests: list[TexPiece | None] = []
        """The open conditionals: None for one whose value is known."""
        self.display: Display | None = None
        self.family: list[Display] | None = None
        """The displays of the open `subequations`."""
        self.structural: dict[str, bool] = {}
        self.previous, self.work = TexPiece(""), 0

    def lasting_macros(self) -> Macros:
        macros = dict(self.macros)
        for name, meanings in self.meanings.items():
            macros[name] = meanings[0]
            if other := next((m for m in meanings if m != meanings[0]), None):
                places = " and ".join(m.place for m in (meanings[0], other) if m.place)
                problem = f"is ambiguous: its meaning changes within the paper ({places})"
                macros[name] = Macro(problem=f"{problem}; write out the one you mean")
        return macros

    def open(self, path: Path, command: TexPiece) -> None:
        if any(path == other for other, _, _ in self.files):
            raise command.error(f"{path.name} is read again from within itself")
        self.files.append((path, len(self.tests), len(self.groups)))
        self.pending.push([*self.folder.read(path), TexPiece(_FILE_END)])

    def run(self) -> None:
        while self.pending:
            piece = self.pending.take()
            if piece.text == r"\end{document}" and len(self.files) == 1:
                break
            if piece.is_command and self.obeys(piece):
                self.previous = TexPiece(" ")  # It has taken its arguments.
            else:
                self.note(piece)
                self.previous = self.previous if piece.text == " " else piece
        if self.display:
            raise self.display.opening.error(f"{self.display.opening.text} is never closed")

    def obeys(self, piece: TexPiece) -> bool:
        """Follow a command that decides what the paper's text and macros are."""
        name = piece.text
        if name == _FILE_END:
            path, tests, groups = self.files.pop()
            if path.suffix != ".tex":  # What a style file seems to leave open was misjudged.
                del self.tests[tests:], self.groups[groups:]
        elif name in DEFINERS:
            self.define(piece)
        elif name in _INPUTS:
            self.input(piece)
        elif name in _PACKAGES:
            self.load(piece)
        elif name == r"\endinput" and not any(self.tests):
            while self.pending and self.pending.peek() != _FILE_END:
                self.pending.take()
        elif not piece.final and self.is_structural(name) and self.is_called(name):
            body = self.macros[name].applied(piece, self.pending)
            self.work += len(body) + 1
            if self.work > 4 * MAX_EXPANSION:
                raise piece.error(too_long(piece))
            self.pending.push(body)
        else:
            return self.branches(piece)
        return True

    def is_called(self, name: str) -> bool:
        """In `\\patchcmd{\\name}` a macro is only mentioned."""
        return not (self.macros[name].endings and self.pending.peek() == "}")

    def is_structural(self, name: str) -> bool:
        """Whether a macro may open a display, read a file or hide text. Others wait until cited."""
        if name in self.macros and name not in self.structural:
            reached, waiting = {name}, [name]
            while waiting:
                found = {piece.text for piece in self.macros[waiting.pop()].body} - reached
                reached |= found
                waiting += found & self.macros.keys()
            macro = self.macros[name]
            hides = bool(macro.endings) and not macro.body and name not in STANDARD
            internal = any("@" in text for text in reached)
            edges = (_DISPLAY.match(text.replace(r"\end", r"\begin")) for text in reached)
            self.structural[name] = not internal and bool(
                hides or reached & _STRUCTURE or any(edges)
            )
        return self.structural.get(name, False)

    def note(self, piece: TexPiece) -> None:
        text = piece.text
        if text == r"\label" and self.pending.peek() in ("{", "["):
            self.pending.option(piece)
            label = word(self.pending.argument(piece))
            self.labels[label].append(
                (
                    piece,
                    [self.display] if self.display else [] if self.family is None else self.family,
                )
            )
            if self.display:
                self.display.pieces.append(piece._replace(text=f"\\label{{{label}}}"))
        elif self.display and text == self.display.closing:
            self.display = None
            self.close_group()
        elif self.display:
            self.display.pieces.append(piece)
        elif text == r"\[" or _DISPLAY.match(text):
            self.groups.append(_Group(self.macros, is_argument=False))
            self.display = Display(piece, self.macros)
            self.begin_body()
            if self.family is not None:
                self.family.append(self.display)
        elif text == r"\begin{document}":
            self.begin_body()
        elif text in ("{", r"\begingroup") or text.startswith(r"\begin{"):
            follows = self.previous.text in "}]" or self.previous.text[1:].isalpha()
            follows |= self.previous.text.startswith("\\@")
            self.groups.append(_Group(self.macros, text == "{" and follows))
            self.family = [] if text == r"\begin{subequations}" else self.family
        elif text in ("}", r"\endgroup") or text.startswith(r"\end{"):
            self.close_group()
            self.family = None if text == r"\end{subequations}" else self.family

    def begin_body(self) -> None:
        if not self.meanings:
            self.meanings.update({name: [macro] for name, macro in self.macros.items()})

    def close_group(self) -> None:
        if not self.groups or (group := self.groups.pop()).macros is self.macros:
            return
        kept = dict(group.macros)
        for name, macro in self.macros.items() if group.is_argument else ():
            if group.macros.get(name, macro) != macro:
                macro = _doubtful(macro.place)
            kept[name] = macro
        self.macros, self.structural = kept, {}

    def define(self, command: TexPiece) -> None:
        try:
            defined = DEFINERS[command.text](command, self.pending, self.macros)
        except InputError:
            if command.file.endswith(".tex"):
                raise
            return  # A style file may hold TeX that only makes sense when it is run.
        lasts = command.text in (r"\gdef", r"\xdef") or self.previous.text == r"\global"
        for name, macro in defined.items():
            if name in (*_STRUCTURE, r"\fi", r"\\") or _DISPLAY.match(
                name.replace(r"\end", r"\begin")
            ):
                continue  # Styles redefine these for their looks.
            is_new = name not in self.macros or name in STANDARD
            clashes = any(self.tests) or command.text == r"\newcommand"
            if (clashes and not is_new and self.macros[name] != macro) or (
                is_new and any(self.tests) and command.text == r"\renewcommand"
            ):
                macro = _doubtful(command.place)
            change = {name: replace(macro, place=command.place)}
            self.macros, self.structural = {**self.macros, **change}, {}
            for group in self.groups if lasts else ():
                group.macros = {**group.macros, **change}
            if self.meanings:
                was_standard = command.text == r"\renewcommand" or name in LETTER_COMMANDS
                if was_standard and name not in self.meanings:
                    self.meanings[name].append(Macro((TexPiece(name, final=True),)))
                self.meanings[name].append(change[name])
            if self.display:
                self.display.redefine(name)

    def input(self, command: TexPiece) -> None:
        if self.pending.peek() == "{":
            given = self.pending.argument(command)
        else:
            self.pending.skip_spaces()
            given = self.pending.until(" ", command)
        parts = (self.macros[p.text].body if p.text in self.macros else (p,) for p in given)
        name = word(piece for part in parts for piece in part).strip('"')
        try:
            path = self.folder.find(f"{name}.tex", name)
        except InputError as error:
            raise command.error(error.message) from None
        if path:
            self.open(path, command)
        elif not self.may_be_missing(name, command):
            raise command.error(f"there is no file {name} in the paper's folder")

    def may_be_missing(self, name: str, command: TexPiece) -> bool:
        """Whether the file is TeX's own, or one that holds nothing that a study can cite."""
        is_optional = any(self.tests) or any(group.is_argument for group in self.groups)
        made = name.endswith((".bbl", ".pgf", ".tikz", ".pdf_tex")) or name == "glyphtounicode"
        # A paper may input a proof before `export` has written it.
        made |= Path(name).name.startswith("claim-")
        return made or is_optional or not command.file.endswith(".tex")

    def load(self, command: TexPiece) -> None:
        self.pending.option(command)
        suffix = ".cls" if command.text == r"\documentclass" else ".sty"
        for name in reversed(word(self.pending.argument(command)).replace(" ", "").split(",")):
            try:
                path = self.folder.find(name + suffix)
            except InputError as error:
                raise command.error(error.message) from None
            if path and path not in self.packages:
                self.packages.add(path)
                self.open(path, command)
            elif name in ("physics", "commath"):
                self.macros = {**_FENCES, **self.macros}

    def is_test(self, name: str) -> bool:
        """Those of installed packages count too. One that takes arguments has no `\\fi`."""
        is_named_so = name.startswith(r"\if") and name != r"\iff" and name not in self.macros
        return name in self.switches or (is_named_so and self.pending.peek() != "{")

    def branches(self, piece: TexPiece) -> bool:
        """Follow a conditional. Where only running it would tell, both branches are read."""
        name = piece.text
        setting = re.fullmatch(r"\\(.+)(true|false)", name)
        if name == r"\newif":
            self.switches[word(self.pending.argument(piece))] = False
        elif self.is_test(name):
            known = name in self.switches and name not in self.unsure_switches
            if not known or self.switches[name] or self.skip(piece) == r"\else":
                self.tests.append(None if known else piece)
        elif setting and (switch := f"\\if{setting[1]}") in self.switches:
            self.switches[switch] = setting[2] == "true"
            if any(self.tests) or self.groups:
                self.unsure_switches.add(switch)
        elif name == r"\fi" and self.tests:
            self.tests.pop()
        elif name == r"\else" and self.tests and self.tests[-1] is None:
            self.skip(piece)
            self.tests.pop()
        else:
            return False
        if self.display and (any(self.tests) and self.tests[-1] is piece):
            self.display.pieces.append(piece)
        return True

    def skip(self, opening: TexPiece) -> str:
        """Pass over a branch, and say whether `\\else` or `\\fi` ends it."""
        depth = 0
        while self.pending and (name := self.pending.take().text) != _FILE_END:
            if depth == 0 and name in (r"\else", r"\fi"):
                return name
            depth += self.is_test(name) - (name == r"\fi")
        raise opening.error(f"{opening.text} lacks its \\fi")


def _doubtful(place: str) -> Macro:
    problem = f"is ambiguous: only running the paper tells whether its definition at {place} counts"
    return Macro(problem=f"{problem}; keep one definition", place=place)
