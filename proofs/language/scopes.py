"""A scanner that knows which variables are bound, and so which subscripts are indices."""

from __future__ import annotations

import re
from collections.abc import Callable

from proofs.formula.tree import Aggregate, Expr, Term, term_at
from proofs.language.maps import (
    CHOICES,
    DRAWS,
    EXPECTATIONS,
    NO_CONDITIONAL_MEAN,
    NO_DRAW,
    NO_MEMBERSHIP,
    PREFIXES,
    SPELLINGS,
    SUBSCRIPTED,
    TRANSPOSE,
    map_start,
)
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
        if self.vocabulary.has_let:
            self.look_back(kind, value, position)
        super().emit(kind, value, position, meaning)
        if self.scopes:
            level = len(self.open) - (kind == "COMPARE" and not self.is_in_test())
            self.scopes = [(name, depth) for name, depth in self.scopes if depth <= level]

    def look_back(self, kind: str, value: str, position: int) -> None:
        """What this token settles about those before it, in a study with `[let]`."""
        last = self.lexemes[-1] if self.lexemes else None
        if last is None:
            return
        is_call = kind in ("FUNCTION", "SCRIPTED")
        if last.value == "~" and not (is_call and value in DRAWS):
            raise self.error(NO_DRAW, position)
        if last.value == "~" or (last.kind == "_IN" and is_call and value in (*CHOICES, "argmin")):
            self.lexemes[-1] = last._replace(kind="COMPARE", value="==")
        elif last.kind == "_IN" and self.vocabulary.symbol(value).name in self.vocabulary.maps:
            raise self.error(NO_MEMBERSHIP, position)
        elif kind == "CLOSE" and value in ")]}" and self.open and self.open[-1].value == "|":
            if any(lexeme.value == "mean" for lexeme in self.lexemes):
                raise self.error(NO_CONDITIONAL_MEAN, self.open[-1].position)
        elif (kind, value) == ("OPEN", "("):
            start = map_start(self.lexemes, self.vocabulary)
            if start is not None and not (start and self.lexemes[start - 1].kind == "SCRIPTED"):
                first = self.lexemes[start]
                head = first._replace(kind="SCRIPTED", value="apply", meaning=None, wordlike=False)
                self.lexemes[start : start + 1] = head, first._replace(space=Gap.NONE, loose=False)
                self.space = Gap.NONE

    def symbol(self, symbol: str, position: int) -> None:
        if self.vocabulary.has_let and symbol in PREFIXES:
            self.emit("SCRIPTED", PREFIXES[symbol], position)
        elif self.vocabulary.has_let and symbol in ("~", "∼"):
            self.emit("COMPARE", "~", position)
        elif self.vocabulary.has_let and symbol in ("⊤", "⊺"):
            self.emit("NAME", "⊤", position, TRANSPOSE)
        elif self.vocabulary.has_let and symbol == "←":
            self.emit("COMPARE", "==", position)
        elif symbol in ("~", "∼", *PREFIXES):
            raise self.error(f"{symbol} needs a [let] table, which declares vectors", position)
        else:
            super().symbol(symbol, position)

    def let_function(self, name: str) -> str | None:
        """The function of `[let]` that this name is, if it stands before a round bracket."""
        known = self.vocabulary
        return SPELLINGS.get(name) if known.has_let and not known.is_declared(name) else None

    def is_expectation(self, name: str) -> bool:
        """Whether this is an E that the study has no other use for."""
        known = self.vocabulary
        taken = known.is_declared(name) or name in known.indexed or name in known.introduced
        return known.has_let and name in EXPECTATIONS and not taken

    def takes_map(self, base: str, subscript: str) -> str | None:
        """The function that `P_C` or `prox_{ηh}` is."""
        known = self.vocabulary
        if base not in SUBSCRIPTED or known.is_declared(f"{base}_{subscript}"):
            return None
        is_word = len(base) > 2 and "_" not in base
        ends = (name for own in known.maps for name in (own, f"{own}_cal"))
        has_map = any(re.search(rf"{name}(/.*)?$", subscript) for name in ends)
        return SUBSCRIPTED[base] if known.has_let and (is_word or has_map) else None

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
        drawn = f"{base}_{subscript}".removesuffix(f"_{self.index}")
        if drawn in known.maps and subscript.endswith(f"_{self.index}"):
            return Term(drawn)  # f_{i_t}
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
