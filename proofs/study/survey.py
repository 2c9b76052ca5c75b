"""A first look at all formulas of a study, to settle what `a_0`, `f(x)` and `e` mean in it."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Set
from contextlib import suppress
from dataclasses import replace

from proofs.errors import InputError
from proofs.formula.tree import Expr, Rel, Sym, Term, TermAt, VectorName, walk
from proofs.language import Vocabulary, canonical_name
from proofs.language.limits import MAX_CHARACTERS
from proofs.language.names import LETTERS, SHAPES, STYLES, normalize, spell
from proofs.language.sentences import cut, is_latex
from proofs.language.tokens import Lexeme
from proofs.language.vocabulary import Readings
from proofs.study.constants import with_constants
from proofs.study.let_names import LetNames
from proofs.study.let_survey import with_let
from proofs.study.model import DERIVED_NAMES, DERIVED_SEQUENCES
from proofs.study.schema import Source, StudyTable
from proofs.study.usage import with_usage

_STARRED = re.compile(
    r"([^\W\d_]+)[\s}']*(?:_(?:\w|\{[^{}]*\}))?([_^])\s*\{?\s*(?:[*∗]|\\star|\\ast)(?![A-Za-z])"
)


def survey(
    table: StudyTable,
    index: str,
    declared: Iterable[str],
    readings: Readings,
    let: LetNames | None = None,
) -> Vocabulary:
    """Plain text spells names out, so it is read first; LaTeX is then read in its light."""
    sources = list(table.formulas())
    plain = [source for source in sources if not _is_latex(source)]
    ask_about_scripts(table.keyed_formulas(), readings)
    own = {*declared, *(DERIVED_NAMES if table.problem else ())}
    names = own | _constants_like_terms(table.assume, index) | second_forms(table)
    empty = Vocabulary(frozenset(names), laws=True, readings=Readings(readings.second))
    if let:
        empty = with_let(empty, table, index, let)
        own |= {*let.entries, *let.sums}
        names = {*empty.names}
    empty = replace(empty, plain_fonts=_plain_fonts(table, index, empty, own))
    if let and empty.plain_fonts:  # A bold x^k is now a term of x.
        empty = with_let(empty, table, index, let)
    names |= {leaf.name for leaf in _leaves(plain, index, empty) if isinstance(leaf, Sym)}
    names |= _kept_apart(_leaves(filter(_is_latex, sources), index, empty), names)
    plain_sequences = _sequences(plain, index, empty)
    spelled = replace(
        empty,
        names=frozenset(names),
        sequences=frozenset(plain_sequences),
        aliases=_printed_symbols(table, names | plain_sequences | {index}),
    )
    sequences = {*_sequences(sources, index, spelled), *empty.indexed} - set(declared)
    words = {leaf.name for leaf in _leaves(sources, index, spelled) if isinstance(leaf, Sym)}
    names |= {word for word in words if "_" not in word}
    aliases = dict(spelled.aliases)
    spelled_terms = _spelled_terms(table, index, sequences)
    spelled_terms = {n: term for n, term in spelled_terms.items() if n not in empty.vectors}
    names -= spelled_terms.keys()
    if table.problem:
        sequences |= DERIVED_SEQUENCES
        rules = [*table.assume, *table.define.values(), *table.step_rules()]
        constants = _leaves(rules, index, replace(spelled, sequences=frozenset()))
        aliases |= numbered_names("eta", constants) | {"Y_0": "Y0"}
    known = replace(
        empty, names=frozenset(names), sequences=frozenset(sequences), aliases=aliases, laws=False
    )
    known = replace(known, spelled_terms=spelled_terms, start=_stated_start(table))
    own |= {known.symbol(name).name for name in _names([*table.values, *table.grid])}
    known = with_constants(known, table, index, own, readings)
    return replace(with_usage(known, table, index, own), readings=readings)


def _stated_start(table: StudyTable) -> int | None:
    if table.recurrence and "start" in table.recurrence.model_fields_set:
        return table.recurrence.start
    return 0 if table.problem else None


def numbered_names(base: str, nodes: Iterable[Expr | Rel]) -> dict[str, str]:
    """The parameters such as `eta0` among the nodes: in `eta_0/t`, eta_0 is no term of eta."""
    names = [node.name for node in nodes if isinstance(node, Sym)]
    found = [re.fullmatch(rf"{base}_?(\d+)", name) for name in names]
    return {f"{base}_{match[1]}": match[0] for match in found if match}


def first_values(initial: Iterable[Rel]) -> set[str]:
    """The parameters that are named after the term they equal, as in `a[0] == a0`."""
    return {
        other.name
        for rel in initial
        for term, other in ((rel.left, rel.right), (rel.right, rel.left))
        if rel.op == "==" and isinstance(term, Term) and isinstance(other, Sym | VectorName)
        if other.name in (f"{term.name}{term.offset}", f"{term.name}_{term.offset}")
    }


def _spelled_terms(table: StudyTable, index: str, sequences: Set[str]) -> dict[str, Term]:
    """An initial condition is about a term, so in one that has no other, `x_0` is x[0]."""
    found = {}
    for source in table.recurrence.initial if table.recurrence else ():
        leaves = [] if _is_latex(source) else list(_leaves([source], index, Vocabulary()))
        if not any(isinstance(leaf, Term) for leaf in leaves):
            for name in (leaf.name for leaf in leaves if isinstance(leaf, Sym)):
                numbered = re.fullmatch(r"(.+?)_?(\d{1,4})", name)
                if numbered and numbered[1] in sequences:
                    found[name] = Term(numbered[1], int(numbered[2]), fixed=True)
    return found


def _is_latex(source: Source) -> bool:
    return isinstance(source, str) and is_latex(source)


def _names(written: Iterable[str]) -> Iterator[str]:
    for key in written:
        with suppress(InputError):
            yield canonical_name(key)


def _leaves(sources: Iterable[Source], index: str, known: Vocabulary) -> Iterator[Expr | Rel]:
    """The names and terms that occur. Errors wait for the real reading, which knows the key."""
    for source in sources:
        if not isinstance(source, str):
            yield from walk(source)
        elif len(source) <= MAX_CHARACTERS:
            with suppress(InputError):
                for lexeme in (
                    p for clause in cut(source, index, known)[1] for p in clause.lexemes
                ):
                    if lexeme.kind == "SEQUENCE":
                        yield Term(lexeme.value)
                    elif lexeme.meaning and (_is_latex(source) or _is_spelled(lexeme, source)):
                        yield lexeme.meaning


def _is_spelled(lexeme: Lexeme, source: str) -> bool:
    """Whether a plain name was typed in full, unlike `λ` or `a₀`, which may mean `lam` or a[0]."""
    if not isinstance(lexeme.meaning, Sym):
        return True
    name = lexeme.meaning.name
    return name in source or (name == lexeme.value and name in normalize(source))


def _sequences(sources: Iterable[Source], index: str, known: Vocabulary) -> set[str]:
    return {leaf.name for leaf in _leaves(sources, index, known) if isinstance(leaf, Term | TermAt)}


def _constants_like_terms(assume: Iterable[Source], index: str) -> set[str]:
    """A plain assumption on `L_t` makes it a parameter."""
    plain = [source for source in assume if isinstance(source, str) and not is_latex(source)]
    return set(re.findall(rf"\b[A-Za-z]\w*_{index}\b", " ".join(plain), re.ASCII))


def _kept_apart(leaves: Iterable[Expr | Rel], names: Set[str]) -> set[str]:
    """`a_{12}` and `a_{1,2}` are two symbols, although either alone may be the study's `a12`."""
    spellings = defaultdict(set)
    for leaf in leaves:
        if isinstance(leaf, Sym) and "_" in leaf.name:
            spellings[Vocabulary(names).symbol(leaf.name)].add(leaf.name)
    return {name for group in spellings.values() if len(group) > 1 for name in group}


def _plain_fonts(table: StudyTable, index: str, known: Vocabulary, own: Set[str]) -> set[str]:
    """Bold makes a new symbol only beside the plain letter. In a [problem], vectors may be bold
    in LaTeX and plain where they are declared."""
    sources = [s for s in table.formulas() if not table.problem or _is_latex(s)]
    leaves = _leaves(sources, index, known)
    names = {leaf.name for leaf in leaves if isinstance(leaf, Sym | Term | TermAt)} | {index}
    if known.has_let:  # Likewise for the declared vectors, and for terms in plain text.
        latex = _leaves(filter(_is_latex, sources), index, known)
        plain = {*known.vectors, *_sequences(sources, index, known)}
        names -= plain - {leaf.name for leaf in latex if isinstance(leaf, Sym | Term | TermAt)}
        kept = (name for name in own if name not in known.vectors or "_bf" in name)
        own = {"_".join(name.split("_")[:2]) for name in kept}
    fonts = defaultdict(set)
    for name in names if table.problem else names | own:
        letter, font, *_ = (*name.split("_"), "")
        fonts[letter].add(font if font in STYLES.values() else "")
    only = {f"{letter}_{min(found)}" for letter, found in fonts.items() if len(found) == 1}
    only |= {"w_bf"} if table.problem else set()
    return {name for name in only - own if name.endswith(("_bf", "_sf", "_tt"))}


def _printed_symbols(table: StudyTable, taken: set[str]) -> Mapping[str, str]:
    """A symbol that the study prints for a name also reads as that name."""
    aliases = {}
    for name, printed in table.latex.symbols.items() if table.latex else ():
        with suppress(InputError):
            aliases[canonical_name(printed)] = canonical_name(name)
    return {symbol: name for symbol, name in aliases.items() if symbol not in taken}


def second_forms(table: StudyTable) -> set[str]:
    """The names for `\\varepsilon` beside `\\epsilon`, and for `L^*` beside `L_*`."""
    written = [source for source in (*table.formulas(), *table.define) if isinstance(source, str)]
    text = normalize("\n".join(written))
    commands, words = (
        set(re.findall(r"\\([a-z]+)", text)),
        set(re.findall(r"(?<![\\a-z])[a-z]+", text)),
    )
    names = {
        f"{letter}_var"
        for letter, glyphs in SHAPES.items()
        if any({letter, f"var{letter}"} <= found for found in (commands, words))
        or all(glyph in text for glyph in glyphs)
    }
    stars = {(spell(base), script) for base, script in _STARRED.findall(text)}
    # A run of letters is a product, whose last factor has the star.
    stars |= {(base[-1], script) for base, script in stars if base not in LETTERS.values()}
    both = {base for base, script in stars if script == "^" and (base, "_") in stars}
    return names | {f"{base}_ast" for base in both - ({"w"} if table.problem else set())}


def ask_about_scripts(formulas: Iterable[tuple[str, Source]], readings: Readings) -> None:
    """A PDF gives ℒ for both `\\mathcal{L}` and `\\mathscr{L}`."""
    written = [(key, source) for key, source in formulas if isinstance(source, str)]
    text = " ".join(source for _, source in written)
    typed = dict(re.findall(r"(?=\\math(?:cal|scr)[\s{]*([A-Za-z]))(\\math...)", text))
    for readings.key, source in written:
        for glyph in dict.fromkeys(source):
            letter, _, font = LETTERS.get(glyph, "").partition("_")
            if font == "cal" and letter in typed:
                readings.takes_second(
                    f"script {letter}_cal",
                    f"{glyph} and {typed[letter]}{{{letter}}} can be one symbol or two; write "
                    "both in one way, or rename one",
                )
