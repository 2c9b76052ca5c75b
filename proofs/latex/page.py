"""Set formulas on a page of a given width: in running text, or displayed and aligned."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from proofs.formula.tree import Expr, Rel
from proofs.latex.characters import escape
from proofs.latex.lines import filled, lines
from proofs.latex.printer import RELATIONS, Printer, is_tall
from proofs.latex.width import width

ARTICLE_WIDTH = 345
"""The text width, in points, of LaTeX's `article` at 10 pt."""
_NUMBER_WIDTH = 30


@dataclass(frozen=True)
class Chain:
    """`first op formula op formula ...`. A string is LaTeX already."""

    first: Expr | str
    links: tuple[tuple[str, Expr | str], ...]

    @staticmethod
    def equal(first: Expr | str, *others: Expr | str) -> Chain:
        return Chain(first, tuple(("==", other) for other in others))


def chains(relations: Iterable[Rel]) -> list[Chain]:
    """The relations, with neighbours such as `0 < a` and `a < 1` joined again."""
    joined: list[Chain] = []
    for relation in relations:
        link = (relation.op, relation.right)
        last_op, last = joined[-1].links[-1] if joined else ("", "")
        if last == relation.left and last_op[0] == relation.op[0]:
            joined[-1] = Chain(joined[-1].first, (*joined[-1].links, link))
        else:
            joined.append(Chain(relation.left, (link,)))
    return joined


def listed(items: Sequence[str], conjunction: str = "and") -> str:
    """`a`, `a and b`, `a, b and c`."""
    return f" {conjunction} ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))


def paragraphs(*texts: str) -> str:
    """Join paragraphs, and tidy the spaces that `Page.phrase` leaves round its formulas."""
    tidy = (re.sub(r"(?<=\S) {2,}", " ", re.sub(r" +\n", "\n", text)).strip() for text in texts)
    return "\n\n".join(filter(None, tidy))


@dataclass(frozen=True)
class Page:
    printer: Printer = field(default_factory=Printer)
    points: float = ARTICLE_WIDTH
    label: str = ""
    """If there is one, a display is numbered."""

    @property
    def room(self) -> float:
        """The width of a line in ems of a 10 pt font."""
        return self.points / 10

    def words(self, text: str) -> str:
        return escape(text)

    def heading(self, markup: str) -> str:
        """A run-in heading."""
        return rf"\emph{{{markup}}}"

    def labelled(self, label: str) -> Page:
        """For one numbered display. The label ends in a colon and its number in the proof."""
        return replace(self, points=self.points - _NUMBER_WIDTH, label=label)

    def reference(self, label: str) -> str:
        return rf"\eqref{{{label}}}"

    def equation(self, line: str) -> str:
        if self.label:
            return f"\n\\begin{{equation}}\\label{{{self.label}}}\n  {line}\n\\end{{equation}}\n"
        return f"\n\\[\n  {line}\n\\]\n"

    def environment(self, name: str, rows: str) -> str:
        if self.label:
            return self.equation(f"\\begin{{{name}ed}}\n  {rows}\n  \\end{{{name}ed}}")
        return f"\n\\begin{{{name}*}}\n  {rows}\n\\end{{{name}*}}\n"

    def line(self, item: Expr | Rel | Chain) -> str:
        """On one line, without delimiters."""
        return _one_line(self.printer, _as_chain(item))

    def math(self, item: Expr | Rel | Chain) -> str:
        """In running text."""
        return f"${_one_line(self.printer.inline, _as_chain(item))}$"

    def is_short(self, item: Expr | Rel | Chain) -> bool:
        """Whether it reads well in running text."""
        printed = self.math(item)
        return width(printed[1:-1]) <= self.room * 0.42 and not is_tall(printed)

    def phrase(self, items: Sequence[Expr | Rel | Chain], end: str = "") -> str:
        """As part of a sentence: in the text if all are short, else displayed."""
        total = sum(width(self.math(item)) for item in items)
        if all(map(self.is_short, items)) and total < 1.3 * self.room:
            return f" {listed([self.math(item) for item in items])}{end} "
        return self.display(items, end)

    def display(self, items: Sequence[Expr | Rel | Chain], end: str = "") -> str:
        """Side by side if they fit on one line, else aligned at their first relations."""
        formulas = [_as_chain(item) for item in items]
        line = r", \qquad ".join(map(self.line, formulas)) + end
        if width(line) <= self.room:
            return self.equation(line)
        if len(formulas) > 2 and all(width(self.line(f)) < self.room * 0.45 for f in formulas):
            packed = filled([[f"{self.line(f)}, \\qquad"] for f in formulas], self.room + 1.5)
            rows = " \\\\\n  ".join(row.removesuffix(r" \qquad") for row in packed)
            return self.environment("gather", rows.removesuffix(",") + end)
        margin = max(width(_printed(self.printer, chain.first)) for chain in formulas)
        wide = margin > self.room * 0.45 or not all(chain.links for chain in formulas)
        if wide or (margin > self.room * 0.2 and self._breaks(formulas, margin)):
            blocks = [self._flush_rows(chain) for chain in formulas]
        else:
            blocks = [self._rows(chain, margin) for chain in formulas]
        rows = ", \\\\\n  ".join(" \\\\\n  ".join(block) for block in blocks)
        return self.environment("align", rows + end)

    def _breaks(self, formulas: list[Chain], margin: float) -> bool:
        return any(len(self._rows(chain, margin)) > len(chain.links) for chain in formulas)

    def _rows(self, chain: Chain, margin: float) -> list[str]:
        """The left side in the margin, and each link on rows of its own."""
        whole = self.line(Chain("", chain.links))
        rows = [f"&{whole.strip()}"]
        if margin + width(whole) > self.room - 0.5:
            rows = [row for link in chain.links for row in self._link(link, "", self.room - margin)]
        return [f"{_printed(self.printer, chain.first)} {rows[0]}", *rows[1:]]

    def _flush_rows(self, chain: Chain) -> list[str]:
        """For a wide left side: it starts the line, and the links are indented below it."""
        whole = self.line(chain)
        if width(whole) <= self.room - 0.5:
            return [f"&{whole}"]
        first, *rest = self._lines(chain.first, self.room - 2.5)
        links = [row for link in chain.links for row in self._link(link, r"\quad ", self.room - 1)]
        return [f"&{first}", *(rf"&\qquad {line}" for line in rest), *links]

    def _link(self, link: tuple[str, Expr | str], indent: str, room: float) -> list[str]:
        first, *rest = self._lines(link[1], room - 2)
        return [f"&{indent}{_sign(link[0])} {first}", *(rf"&{indent}\quad {line}" for line in rest)]

    def _lines(self, formula: Expr | str, room: float) -> list[str]:
        return [formula] if isinstance(formula, str) else lines(self.printer, formula, room)


class MarkdownPage(Page):
    """A page whose text is Markdown, with its mathematics for MathJax."""

    def words(self, text: str) -> str:
        """MathJax pairs no delimiters across elements, so each of them gets one to itself."""
        plain = re.sub(r"[&#\\$`*_\[\]<>|~]", lambda m: f"&#{ord(m[0])};", " ".join(text.split()))
        return re.sub("&#(36|92);", r"<span>\g<0></span>", plain)

    def heading(self, markup: str) -> str:
        return f"*{markup}*"

    def reference(self, label: str) -> str:
        return f"({label.rpartition(':')[2]})"

    def equation(self, line: str) -> str:
        tag = rf" \tag*{{{self.reference(self.label)}}}" if self.label else ""
        return f"\n$${line}{tag}$$\n"

    def environment(self, name: str, rows: str) -> str:
        return self.equation(rf"\begin{{{name}ed}} {' '.join(rows.split())} \end{{{name}ed}}")


def _as_chain(item: Expr | Rel | Chain) -> Chain:
    if isinstance(item, Rel):
        return chains([item])[0]
    return item if isinstance(item, Chain) else Chain(item, ())


def _one_line(printer: Printer, chain: Chain) -> str:
    links = (f" {_sign(op)} {_printed(printer, formula)}" for op, formula in chain.links)
    return _printed(printer, chain.first) + "".join(links)


def _printed(printer: Printer, formula: Expr | str) -> str:
    return formula if isinstance(formula, str) else printer(formula)


def _sign(op: str) -> str:
    return RELATIONS.get(op, op)
