"""A scanner that knows which variables are bound, and so which subscripts are indices."""

from __future__ import annotations

import re
from collections.abc import Callable

from proofs.formula.tree import Aggregate, Expr, term_at
from proofs.language.ranges import LimitReader
from proofs.language.tokens import Gap, Lexeme, Scanner
from proofs.language.vocabulary import Vocabulary


class ScopedScanner(Scanner):
    def __init__(self, text: str, index: str, vocabulary: Vocabulary) -> None:
        super().__init__(text)
        self.index, self.vocabulary = index, vocabulary
        self.scopes: list[tuple[str, int]] = []
        """Each variable, and the number of brackets that are open where it is bound."""

    @property
    def bound(self) -> set[str]:
        return {name for name, _ in self.scopes} - {self.index}

    def emit(self, kind: str, value: str, position: int, meaning: Expr | None = None) -> None:
        super().emit(kind, value, position, meaning)
        if self.scopes:
            level = len(self.open) - (kind == "COMPARE" and not self.is_in_test())
            self.scopes = [(name, depth) for name, depth in self.scopes if depth <= level]

    def is_in_test(self) -> bool:
        kinds = [lexeme.kind for lexeme in self.lexemes]
        opened = kinds.count("_IF") + kinds.count("_CASES")
        return opened > kinds.count("_ELSE") + kinds.count("_END_CASES")

    def aggregate(
        self, name: Aggregate, position: int, below: Callable[[], None], above: Callable[[], None]
    ) -> None:
        """Emit `RANGE (variable, low, high) BODY`, from the functions that scan its two scripts."""
        self.emit("RANGE", name, position)
        self.emit("OPEN", "(", position)
        first, scripts = len(self.lexemes), []
        for scan in (below, above):
            self.emit("OPEN", "(", position)
            scan()
            scripts.append(self.lexemes[first + 1 :])
            self.emit("CLOSE", ")", position)
            del self.lexemes[first:]
        reader = LimitReader(self.text, self.lexemes[first - 2], self.vocabulary)
        variable, low, high = reader.read(*scripts)
        comma = Lexeme("_COMMA", ",", position)
        self.lexemes += (variable._replace(space=Gap.NONE), comma, *low, comma, *high)
        self.emit("CLOSE", ")", position)
        self.emit("BODY", "", position)
        self.scopes.append((getattr(variable.meaning, "name", self.index), len(self.open)))

    def subscripted(self, base: str, subscript: str, position: int) -> Expr | None:
        """What `base_{subscript}` stands for, or None if the subscript is a formula to scan."""
        known, bound = self.vocabulary, self.bound
        counters = {*bound, self.index}
        several = len(subscript) > 1 and subscript not in bound and set(subscript) <= counters
        labels = {*base.split("_")[1:]}
        if labels & bound or (subscript in bound and self.index in labels) or (bound and several):
            raise self.error("a sequence has one index, and this symbol has more", position)
        moved = re.fullmatch(r"(\w+)([+-]\d{1,9})?", subscript)
        if moved and moved[1] in bound:
            return term_at(known.sequence(base), known.symbol(moved[1]) + int(moved[2] or 0))
        if known.is_computed(base, subscript, self.index, bound):
            return None
        return known.subscripted(base, subscript, self.index)
