"""What is open in a claim about vectors, with the formulas of the search's report typeset."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby, takewhile

from proofs.errors import InputError
from proofs.formula.constants import folded
from proofs.formula.tree import Expr, MapName, Node, Rel, Sym, sequence_names, substitute
from proofs.language import parse_formula, parse_relations
from proofs.language.vocabulary import Vocabulary
from proofs.latex.page import Page, chains, paragraphs
from proofs.latex.vectors.letters import Letters
from proofs.study.conjecture import Conjecture

_OPERATOR_OR_TERM = re.compile(r"[-+<=>]=?|-?[\d.]+|.*[\[(^*/].*")


def open_step_text(page: Page, theorem: Conjecture, reason: str) -> str:
    """The report's first sentence and the relations that it lists. The rest is not for a paper."""
    first, *rest = reason.partition("Try:")[0].splitlines() or [""]
    reader = _ReportReader(page, theorem)
    given = [reader.read(line) for line in takewhile(lambda line: line.startswith(" "), rest)]
    relations = [r for row in given for r in row if isinstance(r, Rel) and r.left != r.right]
    if not (first := first.rstrip(".:")):
        return ""
    start, between, goal = first.partition(" from these inequalities to ")
    if relations and between and (wanted := reader.read(goal)):
        text = f"{start} from{page.display([chains([r])[0] for r in relations])}to"
        return text + page.phrase(wanted, ".")
    text = reader.prose(first + ("," if relations else "."))
    return text + ("namely" + page.display(relations, ".") if relations else "")


class _ReportReader:
    def __init__(self, page: Page, theorem: Conjecture) -> None:
        assert theorem.setting
        self._page, self._index, self._letters = page, theorem.index, Letters(page, theorem)
        declared = theorem.setting.declared
        self._symbols: dict[Expr, Expr] = {Sym(name): d.symbol for name, d in declared.items()}
        self._names = {*theorem.parameters, *declared, theorem.index}
        maps = {name: (name,) for name, d in declared.items() if isinstance(d.symbol, MapName)}
        sequences = {*theorem.setting.assigned, *theorem.recurrence.sequences}
        self._vocabulary = Vocabulary(
            names={*theorem.parameters, *declared},
            sequences=sequences | {*sequence_names(*theorem.setting.formulas)},
            has_let=True,
            maps=maps,
            vectors=declared.keys() - maps.keys(),
        )

    def read(self, text: str) -> list[Expr | Rel]:
        """Nothing, if it is not a formula."""
        try:
            if re.search("[<=>]", text):
                relations = parse_relations(text.strip(), self._index, self._vocabulary)
                return [self._tidy(relation) for relation in relations]
            return [self._tidy(parse_formula(text, self._index, self._vocabulary))]
        except InputError:
            return []

    def _tidy(self, node: Node) -> Node:
        return folded(self._letters.restored(substitute(node, self._symbols)))

    def prose(self, sentence: str) -> str:
        def is_mathematical(word: str) -> bool:
            bare = word.rstrip(",.;:")
            return bare in self._names - {"a", "A"} or bool(_OPERATOR_OR_TERM.fullmatch(bare))

        text = ""
        for is_formula, words in groupby(_words(sentence.replace("`", "")), is_mathematical):
            body = (run := " ".join(words)).rstrip(",.;:")
            if is_formula and (found := self.read(body)):
                text += "The relation" * (not text) + self._page.phrase(found, run[len(body) :])
            else:
                text += " " * bool(text) + self._page.words(
                    run if text else run[0].upper() + run[1:]
                )
        return re.sub(r"(?<=\n) (?=\w)", "", paragraphs(text))


def _words(sentence: str) -> Iterator[str]:
    """A space inside brackets does not end a word."""
    word = ""
    for piece in sentence.split():
        word = f"{word} {piece}".lstrip()
        if sum(map(word.count, "([")) <= sum(map(word.count, ")]")):
            yield word
            word = ""
    yield from filter(None, [word])
