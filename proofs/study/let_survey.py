"""A first look at a study with `[let]`, to settle what `x^k`, `E[...]` and `f^*` mean in it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

from proofs.errors import InputError
from proofs.formula.tree import Sym, T, Term, TermAt
from proofs.language import Vocabulary, canonical_name
from proofs.language.functions import past_bracket
from proofs.language.sentences import cut
from proofs.language.tokens import Lexeme
from proofs.study.let_names import OPTIMAL_MARKS, LetNames
from proofs.study.schema import Source, StudyTable


def with_let(known: Vocabulary, table: StudyTable, index: str, let: LetNames) -> Vocabulary:
    declared = {*let.entries, *let.sums}
    # x^* and x_* are one point, unless the study declares a second.
    starred = {name.removesuffix("_star") + "_ast" for name in declared if name.endswith("_star")}
    vectors = frozenset(let.entries.keys() - let.maps.keys())
    known = replace(
        known,
        names=frozenset((known.names - starred) | declared),
        has_let=True,
        maps=let.maps,
        random={name for name, entry in let.entries.items() if entry.kind == "component"},
        vectors=vectors,
        first_values=vectors,  # Until `initial` is read, which says whether x_0 is also x[0].
    )
    listed = [source for key, source in table.keyed_formulas() if key.startswith("let.")]
    introduced = _names([*table.assume, *listed], index, known)
    introduced |= {canonical_name(name).removesuffix(f"_{index}") for name in table.define}
    indexed: dict[str, bool] = {}
    for lexemes in _clauses(table.recurrence.step if table.recurrence else (), index, known):
        if (found := _assigned(lexemes)) and found[0] not in introduced:
            indexed.setdefault(*found)
    return replace(known, introduced=introduced, indexed=indexed)


def optimal_values(
    let: LetNames, table: StudyTable, index: str, known: Vocabulary, defines: Mapping[str, Source]
) -> dict[str, Source]:
    """f_star = f(x_star), for a study that uses f^* or f^inf and does not introduce it."""
    kinds = {name: let.entries[parts[0]].kind for name, parts in let.maps.items()}
    stars = {
        known.symbol(spelling).name: name
        for name, kind in kinds.items()
        for mark in OPTIMAL_MARKS
        for spelling in (name + mark, name.replace("_", f"{mark}_", 1))
        if kind in ("function", "component") and spelling != name
    }
    keys: dict[str, str] = {}
    parameters = {*defines, *let.entries, *table.values, *table.grid}
    for key, source in table.keyed_formulas():
        for lexemes in _clauses([source], index, known):
            names = {p.meaning.name for p in lexemes if isinstance(p.meaning, Sym)} & stars.keys()
            marks = any(
                p.kind == "SET" or (p.kind, p.value) == ("FUNCTION", "real") for p in lexemes
            )
            parameters |= names if marks or key.startswith("let.") else set()
            keys = dict.fromkeys(names, key) | keys
    found: dict[str, Source] = {}
    for star in sorted(keys.keys() - parameters):
        if kinds[stars[star]] == "component":
            raise InputError(
                f"{star} would differ from one outcome of {stars[star]} to the next, which cannot "
                f"be stated; for a bound that all share, declare {stars[star]} with "
                f"bounded_below({star})",
                key=keys[star],
            )
        value = let.optimal_value(stars[star], anywhere=star.endswith("inf"))
        if value is None:
            raise InputError(
                f"{star} has no single meaning, since [let] has not exactly one "
                f'minimizer({stars[star]}); declare one, define {star} = "..." under [define], or '
                f"for a lower bound declare {stars[star]} with bounded_below({star})",
                key=keys[star],
            )
        found[star] = value
    return found


def _clauses(sources: Iterable[Source], index: str, known: Vocabulary) -> Iterator[list[Lexeme]]:
    """Errors wait for the real reading."""
    for source in sources:
        if isinstance(source, str):
            with suppress(InputError):
                yield from (clause.lexemes for clause in cut(source, index, known)[1])


def _names(sources: Iterable[Source], index: str, known: Vocabulary) -> set[str]:
    """The names that stand in these formulas with no superscript."""
    return {
        lexeme.meaning.name
        for lexemes in _clauses(sources, index, known)
        for lexeme, following in zip(lexemes, [*lexemes[1:], None], strict=True)
        if isinstance(lexeme.meaning, Sym) and not (following and following.kind == "_POWER")
    }


def _assigned(lexemes: list[Lexeme]) -> tuple[str, bool] | None:
    """The sequence on the left of a step, and whether its index is a superscript there."""
    first, *rest = lexemes
    if first.kind == "SEQUENCE":
        return first.value, False
    if isinstance(first.meaning, Term | TermAt):
        return first.meaning.name, False
    if isinstance(first.meaning, Sym) and [lexeme.kind for lexeme in rest[:1]] == ["_POWER"]:
        end = past_bracket(lexemes, 2)
        is_alone = [lexeme.value for lexeme in lexemes[end : end + 1]] == ["=="]
        if is_alone and any(lexeme.meaning == T for lexeme in lexemes[2:end]):
            return first.meaning.name, True
    return None
