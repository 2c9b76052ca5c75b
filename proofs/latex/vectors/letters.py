"""The names that a proof's reader knows: the study's abbreviations, and letters for quantities."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from proofs.formula.constants import factors, folded, summands
from proofs.formula.tree import (
    BoundVariable,
    Expr,
    Index,
    MapName,
    Named,
    Node,
    Op,
    Rel,
    Sym,
    T,
    Term,
    TermAt,
    VectorName,
    children,
    depends_on_index,
    expand,
    free_variables,
    terms,
    walk,
)
from proofs.latex.indexed import Indexed, on_sides
from proofs.latex.page import Page
from proofs.latex.proof.abbreviations import from_the_top, moved
from proofs.latex.theorem import abbreviations
from proofs.latex.width import width
from proofs.study.conjecture import Conjecture

_WIDEST_CARRIED, _WIDEST_IN_FULL = 6, 13
"""In ems. A longer quantity gets a letter."""
_DISTANCES, _VALUES, _POTENTIALS = ("r", "d"), ("delta", "Delta"), ("V", "Phi", "Psi", "W")
_FACTORS = ("rho", "kappa", "tau")
_ANY = (*"eauvbcsqzUQZ", *(f"q{n}" for n in range(1, 100)))
_FIRST_INDICES = 3


def formulas_of(theorem: Conjecture) -> list[Expr | Rel]:
    assert theorem.setting
    hypotheses: list[Expr | Rel] = [*theorem.assume, *theorem.recurrence.relations]
    declared = (declaration.symbol for declaration in theorem.setting.declarations)
    return [*hypotheses, *theorem.setting.formulas, *declared, *theorem.when, *theorem.statement]


def free_letters(
    page: Page, theorem: Conjecture, wanted: Iterable[str], more: Iterable[Expr] = ()
) -> Iterator[str]:
    """Those of the wanted names, and then others, that look like nothing in the theorem."""
    kinds = (Sym, Named, Term, TermAt, Index, BoundVariable, VectorName, MapName)
    used = (page.printer(n) for n in walk(T, *formulas_of(theorem), *more) if isinstance(n, kinds))
    visible = set(re.findall(r"\\mathrm\{.*?\}|\\[A-Za-z]+|[A-Za-z]", " ".join(used)))
    visible |= {page.printer(named) for named in more}
    names = dict.fromkeys((*wanted, *_ANY))
    return (
        n for n in names if page.printer.name(n) not in visible and n not in page.printer.symbols
    )


def _unnamed_extrema(nodes: Iterable[Expr | Rel]) -> Iterator[Expr]:
    for node in nodes:
        if isinstance(node, Op) and node.name in ("min", "max") and not free_variables(node):
            yield node
        elif not isinstance(node, Named):
            yield from _unnamed_extrema(children(node))


def _key(formula: Expr) -> Expr:
    return folded(expand(formula))


class Letters:
    def __init__(self, page: Page, theorem: Conjecture) -> None:
        self._page, self._theorem = page, theorem
        self.own = abbreviations(formulas_of(theorem))
        """The study's abbreviations that the theorem has introduced."""
        self.given: list[Named] = []
        """The letters that the proof introduces."""

    def name_extrema(self) -> None:
        """A proof repeats a rate such as max{1 − μη, 1 − p/2}, so it gets a letter."""
        page, theorem = self._page, self._theorem
        for factor in dict.fromkeys(_unnamed_extrema(theorem.statement)):
            if (
                theorem.setting
                and theorem.setting.is_plain(factor)
                and not depends_on_index(factor)
            ):
                letter = next(free_letters(page, theorem, _FACTORS, self.given))
                self.given.append(Named(letter, factor))
        self.own += self.given

    def name(self, quantity: Expr, *, is_carried: bool) -> Named | None:
        """Its abbreviation, or a letter for it. None if it reads as well in full, as a longer one
        does if no step carries it on."""
        known = (n for n in (*self.own, *self.given) if expand(n) == expand(quantity))
        if found := next(known, None):
            return found
        shown, wanted = self.restored(quantity, with_letters=True), self._usual(quantity)
        widest = (0 if wanted else _WIDEST_CARRIED) if is_carried else _WIDEST_IN_FULL
        if not depends_on_index(quantity) or width(self._page.printer(shown)) <= widest:
            return None
        self.given.append(
            Named(next(free_letters(self._page, self._theorem, wanted, self.given)), shown)
        )
        return self.given[-1]

    def _usual(self, quantity: Expr) -> tuple[str, ...]:
        assert self._theorem.setting
        match quantity:
            case Op("mean", (inner,)):
                return self._usual(inner)
            case Op("^", (Op("norm", (Op("+", (Term(), Op("neg", (centre,)))),)), _)):
                return () if terms(centre) else _DISTANCES
        parts = [part for _, part in summands(quantity)]
        parts = [p.args[0] if isinstance(p, Op) and p.name == "mean" else p for p in parts]
        if all(isinstance(p, Sym) or (isinstance(p, Op) and p.name == "apply") for p in parts):
            return _VALUES if len(parts) > 1 else ()
        return _POTENTIALS if len(parts) > 1 or len(factors(quantity)) > 1 else ()

    def restored(self, node: Node, *, with_letters: bool = False) -> Node:
        """With the names put back, at whichever index they stand."""
        names = [n for n in (*self.own, *(self.given if with_letters else ())) if children(n.body)]
        varying, theorem = [n for n in names if depends_on_index(n)], self._theorem
        indexed = Indexed(varying, theorem.integers, theorem.index)
        known: dict[Expr, Expr] = {_key(named): named for named in names}
        for index in range(start := theorem.recurrence.start, start + _FIRST_INDICES):
            firsts = (moved(named, index, fixed=True, index=theorem.index) for named in varying)
            known |= {_key(named): named for named in firsts if terms(named)}

        def name_of(part: Expr) -> Expr | None:
            if isinstance(part, Named):
                return part
            return (known.get(_key(part)) or indexed.label(part)) if children(part) else None

        return on_sides(node, lambda side: from_the_top(side, name_of))
