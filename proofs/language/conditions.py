"""From a parse tree to conditions: chains, `a, b > 0`, `q ∈ (0, 1]`, `integer(K)` and `real(x)`."""

from __future__ import annotations

from dataclasses import dataclass, replace

from proofs.formula.text import text as show
from proofs.formula.tree import ZERO, Expr, Op, Rel, Sym, T, symbols
from proofs.language.formulas import Branch, FormulaBuilder, branches, lexemes
from proofs.language.tokens import INFINITY, ambiguous

WHOLE_INDEX = (
    "is the index, a whole number; give a real variable another letter, or set another index, "
    'as in index = "n"'
)
_NO_COMPARISON = "this is not a comparison; add <, <=, ==, >= or >"


@dataclass(frozen=True)
class Conditions:
    relations: tuple[Rel, ...] = ()
    integers: frozenset[str] = frozenset()
    reals: frozenset[str] = frozenset()
    """Parameters that are introduced with no condition on them."""
    natural: bool = False
    """Whether the index is said to be in ℕ, which begins at 0 or at 1."""
    whole_index: bool = False
    """Whether the index is said to be a whole number."""

    def __add__(self, other: Conditions) -> Conditions:
        return Conditions(
            self.relations + other.relations,
            self.integers | other.integers,
            self.reals | other.reals,
            self.natural or other.natural,
            self.whole_index or other.whole_index,
        )


def build_conditions(builder: FormulaBuilder, tree: Branch, *, binding: bool) -> Conditions:
    """One condition, on one subject or a list. After ∀, which is `binding`, a name is enough."""
    *listed, item = branches(tree)
    first, *rest = branches(item)
    names = [branches(entry)[0] for entry in listed]
    if any(name.data not in ("name", "term") for name in names):
        raise builder.error(_NO_COMPARISON, tree)
    if item.data == "chain" and not rest:
        mark = lexemes(first)[0].value if first.data == "call" else ""
        if mark in ("integer", "real") and not listed:
            subjects = builder.parts(branches(first)[0])
            for name in filter(builder.vocabulary.is_declared, symbols(*subjects)):
                message = f"[let] declares {name}, so it is no parameter; rename one of the two"
                raise builder.error(message, item)
            return sum((_marked(builder, mark, one, item) for one in subjects), Conditions())
        if not binding or first.data != "name":
            raise builder.error(_NO_COMPARISON, item)
        subjects = [subject for subject in map(builder.build, (*names, first)) if subject != T]
        return sum((_marked(builder, "real", one, item) for one in subjects), Conditions())
    if listed and first.data not in ("name", "term"):
        raise builder.error("write each condition as a separate entry of the list", item)
    subjects = [builder.build(name) for name in (*names, first)]
    return sum((_condition(builder, item, subject) for subject in subjects), Conditions())


def _condition(builder: FormulaBuilder, item: Branch, subject: Expr) -> Conditions:
    if item.data == "membership":
        return _membership(builder, item, subject)
    if item.data == "interval":
        (opening, closing), (_, low, high) = lexemes(item), builder.parts(item)
        if opening.value not in "([" or closing.value not in ")]":
            raise builder.error("only an interval such as (0, 1] can follow ∈", item)
        relations = [
            Rel("<" if opening.value == "(" else "<=", low, subject),
            Rel("<" if closing.value == ")" else "<=", subject, high),
        ]
    else:
        first, *rest = builder.relations(item)
        relations = [replace(first, left=subject), *rest]
    return Conditions(tuple(rel for rel in relations if not _only_says_finite(rel)))


def _only_says_finite(relation: Rel) -> bool:
    rel = relation.ascending()
    return rel.op != "==" and (rel.right == INFINITY or rel.left == Op("neg", (INFINITY,)))


def _membership(builder: FormulaBuilder, item: Branch, subject: Expr) -> Conditions:
    letter, restriction = lexemes(item)[0].value[0], lexemes(item)[0].value[1:]
    name = show(subject, builder.index)
    if subject == T and letter + restriction in ("ℕ", "ℤ+"):
        return Conditions(natural=True, whole_index=True)
    if name in builder.vocabulary.vectors and letter == "ℝ" and restriction.isalpha():
        return Conditions(reals=frozenset({name}))
    if letter + restriction in ("ℕ", "ℝ+", "ℤ+"):
        raise builder.error(ambiguous(f"{name} >= 0", f"{name} > 0") + _also(letter, name), item)
    if letter == "ℝ" and subject != T and not isinstance(subject, Sym):
        result = Conditions()
    else:
        result = _marked(builder, "real" if letter == "ℝ" else "integer", subject, item)
    if restriction in ("0", "≥0"):
        return result + Conditions((Rel(">=", subject, ZERO),))
    if restriction in ("+", "++", ">0") or letter + restriction == "ℕstar":
        return result + Conditions((Rel(">", subject, ZERO),))
    if restriction:
        raise builder.error(f"unknown set; write a comparison such as {name} > 0", item)
    return result


def _also(letter: str, name: str) -> str:
    return "" if letter == "ℝ" else f", with integer({name})"


def _marked(builder: FormulaBuilder, mark: str, subject: Expr, item: Branch) -> Conditions:
    if subject == T and mark == "real":
        raise builder.error(f"{builder.index} {WHOLE_INDEX}", item)
    if subject == T:
        return Conditions(whole_index=True)
    if not isinstance(subject, Sym):
        example = "an integer, as in integer(K)" if mark == "integer" else "real, as in real(x)"
        raise builder.error(f"only a parameter can be marked as {example}", item)
    names = frozenset({subject.name})
    return Conditions(integers=names) if mark == "integer" else Conditions(reals=names)
