"""Sentences: a formula or relations, with the conditions that stand round them."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache

from lark import Lark, Token, UnexpectedToken

from proofs.errors import InputError
from proofs.formula.rationals import rational_value
from proofs.formula.text import chains
from proofs.formula.tree import (
    Expr,
    Num,
    Rel,
    Sym,
    T,
    has_moving_term,
    sequence_names,
    substitute,
    walk,
)
from proofs.language.clauses import Clause, clauses
from proofs.language.conditions import WHOLE_INDEX, Conditions, build_conditions
from proofs.language.equation_numbers import without_numbers
from proofs.language.escapes import refuse_swallowed_commands
from proofs.language.formulas import Branch, FormulaBuilder, branches
from proofs.language.formulas import lexemes as lexemes_of
from proofs.language.functions import refuse_functions, refuse_transposes, with_differences
from proofs.language.limits import MAX_CHARACTERS, MAX_DEPTH, TOO_DEEP, check_size
from proofs.language.names import STEP_NAMES, USUAL_STEP_NAMES, normalize
from proofs.language.plain import PlainScanner
from proofs.language.summands import with_summands
from proofs.language.tex import TexScanner
from proofs.language.tokens import INFINITY, Lexeme, error_at
from proofs.language.vocabulary import Vocabulary
from proofs.language.words import NOT_READ, Role

_EMPTY = Vocabulary()
_NO_PLACE = "a condition on the formula cannot be read here; state it in the study"


@dataclass(frozen=True)
class Qualifier:
    """A condition that stands beside a formula, and the kind of word that introduces it."""

    role: Role
    conditions: Conditions
    bound: frozenset[str] = frozenset()
    """The parameters that `for all` ranges over."""


@dataclass(frozen=True)
class Sentence:
    main: Conditions = field(default_factory=Conditions)
    qualifiers: tuple[Qualifier, ...] = ()

    @property
    def conjunction(self) -> Conditions:
        return sum((qualifier.conditions for qualifier in self.qualifiers), self.main)


def parse_formula(text: str, index: str = "t", vocabulary: Vocabulary = _EMPTY) -> Expr:
    """A formula such as `2/(mu*t)` or `$\\frac{2}{\\mu t}$`."""
    formula, qualifiers = parse_qualified_formula(text, index, vocabulary)
    if qualifiers:
        raise InputError(_NO_PLACE)
    return formula


def parse_qualified_formula(
    text: str, index: str = "t", vocabulary: Vocabulary = _EMPTY, name: str = ""
) -> tuple[Expr, tuple[Qualifier, ...]]:
    """A formula and what follows it, as in `1/t for t >= 1`. `name =` may stand before it."""
    builder, (first, *rest) = _read(text, index, vocabulary)
    defined = getattr(first.lexemes[0].meaning, "name", None)
    if name and defined in (name, f"{name}_{index}") and first.lexemes[1:2]:
        first.lexemes = first.lexemes[2:] if first.lexemes[1].value == "==" else first.lexemes
    if first.role:
        raise error_at(builder.source, "the formula must come first", first.lexemes[0].position)
    for clause in (clause for clause in rest if clause.role == "if"):
        raise error_at(builder.source, "this `if` has no `else`", clause.lexemes[0].position)
    formula = builder.build(branches(_parse(builder, first.lexemes, "formula"))[0])
    if vocabulary.laws:
        formula = substitute(formula, {INFINITY: Sym("inf")})
    _check(formula)
    return formula, tuple(_qualifier(builder, clause) for clause in rest)


def parse_sentence(text: str, index: str = "t", vocabulary: Vocabulary = _EMPTY) -> Sentence:
    """Relations, and the conditions that stand round them."""
    builder, found = _read(text, index, vocabulary)
    main: Conditions | None = None
    qualifiers: list[Qualifier] = []
    for place, clause in enumerate(found):
        qualifier = _qualifier(builder, clause)
        relations = qualifier.conditions.relations
        of_terms = has_moving_term(*relations)
        if clause.role in ("all", "for", "if") and of_terms and clause.separator not in ("", "and"):
            message = "this can be a further condition or a further statement; write `and` for a "
            message += "condition, or put a statement in a list entry of its own"
            raise error_at(builder.source, message, clause.lexemes[0].position)
        if of_terms and _is_stated_too(builder, found, place, relations):
            main = (main or Conditions()) + qualifier.conditions
            continue
        continues = clause.separator == "and" and not qualifiers
        new_line = clause.separator == "\\\\" and not _mentions_index(clause, index)
        if clause.role is None and (
            main is None or sequence_names(*relations) or continues or new_line
        ):
            main = (main or Conditions()) + qualifier.conditions
        else:
            qualifiers.append(qualifier)
    return Sentence(main or Conditions(), tuple(qualifiers))


def _is_stated_too(
    builder: FormulaBuilder, found: list[Clause], place: int, relations: tuple[Rel, ...]
) -> bool:
    """In `A for t ≥ 1 and B`, a B about terms may be a second statement."""
    clause, known = found[place], builder.vocabulary
    trailing = any(earlier.role is None for earlier in found[:place])
    if not trailing or clause.role not in ("all", "for") or clause.separator != "and":
        return False
    if any(later.role in ("all", "for") and not later.separator for later in found[place + 1 :]):
        message = "this seems to be a second statement, with a range of its own; give each a "
        raise error_at(builder.source, message + "list entry", clause.lexemes[0].position)
    if all(name in (*STEP_NAMES, *USUAL_STEP_NAMES) for name in sequence_names(*relations)):
        return False
    shown = " and ".join(chains(relations, builder.index))
    return known.readings.takes_second(
        f"and {shown}",
        f"{shown} can be a condition or a further statement; put a condition under `when`, and a "
        "statement in a list entry of its own",
    )


def parse_conditions(text: str, index: str = "t", vocabulary: Vocabulary = _EMPTY) -> Conditions:
    """Relations that all hold, among which `integer(K)` and `real(x)` may stand."""
    sentence = parse_sentence(text, index, vocabulary)
    if any(qualifier.role != "beside" for qualifier in sentence.qualifiers):
        raise InputError(_NO_PLACE)
    return sentence.conjunction


def parse_relations(
    text: str, index: str = "t", vocabulary: Vocabulary = _EMPTY
) -> tuple[Rel, ...]:
    """The comparisons of a chain such as `0 < mu <= L`."""
    conditions = parse_conditions(text, index, vocabulary)
    if conditions.integers or not conditions.relations:
        raise InputError("a comparison is needed here; integer(K) belongs in `assume` or `when`")
    return conditions.relations


def parse_number(text: str) -> Fraction:
    """An exact rational: `0.1`, `1e-30`, `-3/8`, `2^10`."""
    advice = "write a decimal or a fraction, such as 0.25, 1e-6 or 1/3"
    if re.search(r"\d,\d", text):
        raise InputError(f"{text[:40]!r} has a comma; {advice}")
    if (value := rational_value(parse_formula(text))) is None:
        raise InputError(f"{text[:40]!r} is not an exact number; {advice}")
    return value


def is_latex(text: str) -> bool:
    """Whether the text is LaTeX, perhaps with words round it as in `For $t > 0$, $x > 0$`."""
    return bool(re.match(r"[A-Za-z ]*\$|\s*(?:\([\w.]+\)\s+)?(?:\$|\\[(\[])", text.lstrip()))


def cut(text: str, index: str, vocabulary: Vocabulary) -> tuple[str, list[Clause]]:
    """The text without its typography, and the tokens of each of its clauses."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(
            f"the formula is past the limit of {MAX_CHARACTERS:,} characters; "
            "name its parts under [define]"
        )
    refuse_swallowed_commands(text)
    source = normalize(text).strip()
    latex = is_latex(source)
    bare = without_numbers(source, vocabulary, latex=latex)
    lexemes = (TexScanner if latex else PlainScanner)(bare, index, vocabulary).read()
    return source, clauses(source, with_differences(lexemes, vocabulary), vocabulary.readings)


def _read(text: str, index: str, vocabulary: Vocabulary) -> tuple[FormulaBuilder, list[Clause]]:
    source, found = cut(text, index, vocabulary)
    if not found:
        raise InputError("the formula is empty")
    for clause in found:
        for lexeme in clause.lexemes:
            if lexeme.wordlike and isinstance(lexeme.meaning, Sym):
                _refuse_word(source, lexeme, lexeme.meaning.name, vocabulary)
        refuse_transposes(source, clause.lexemes, vocabulary)
        refuse_functions(source, clause.lexemes, index, vocabulary)
    return FormulaBuilder(source, index, vocabulary, latex=is_latex(source)), found


def _refuse_word(source: str, lexeme: Lexeme, name: str, vocabulary: Vocabulary) -> None:
    if name in vocabulary.words:
        message = f"{NOT_READ}. If {name} is a parameter, put real({name}) or a bound in `assume`"
        raise error_at(source, message, lexeme.position)


def _qualifier(builder: FormulaBuilder, clause: Clause) -> Qualifier:
    binding = clause.role == "all"
    tree = _parse(builder, clause.lexemes, "conditions")
    conditions = build_conditions(builder, tree, binding=binding)
    for relation in conditions.relations:
        _check(relation)
    bound = _subjects(conditions) if binding and clause.separator != "and" else frozenset()
    of_index = not bound and _mentions_index(clause, builder.index)
    if clause.domain == "real" and of_index and clause.separator != "and":
        raise error_at(builder.source, f"{builder.index} {WHOLE_INDEX}", clause.lexemes[0].position)
    if clause.domain == "integer":
        conditions += Conditions(integers=bound, whole_index=of_index)
    return Qualifier(clause.role or "beside", conditions, bound)


def _subjects(conditions: Conditions) -> frozenset[str]:
    """What `for all` speaks of: the x of `x > a`, `0 < x` and `a < x < b`."""
    subjects = [rel.left for rel in conditions.relations]
    if subjects[:1] == [T]:
        subjects = []
    elif len(subjects) > 1 and conditions.relations[0].right == subjects[1]:
        subjects = subjects[1:]
    elif len(subjects) == 1 and isinstance(subjects[0], Num):
        subjects = [conditions.relations[0].right]
    named = {subject.name for subject in subjects if isinstance(subject, Sym)}
    return conditions.integers | conditions.reals | named


def _mentions_index(clause: Clause, index: str) -> bool:
    return any(lexeme.kind == "NAME" and lexeme.value == index for lexeme in clause.lexemes)


def _check(node: Expr | Rel) -> None:
    check_size(node)
    if INFINITY in walk(node):
        raise InputError("∞ can only end an interval or a chain, as in 0 < L < ∞")


@cache
def _parser() -> Lark:
    starts = ["formula", "conditions"]
    return Lark.open("grammar.lark", __file__, parser="lalr", lexer="basic", start=starts)


def _parse(builder: FormulaBuilder, lexemes: list[Lexeme], start: str) -> Branch:
    source = builder.source
    lexemes = with_summands(source, lexemes, builder.vocabulary.readings)
    parser = _parser().parse_interactive(start=start)
    try:
        for lexeme in lexemes:
            parser.feed_token(Token(lexeme.kind, lexeme))
        tree: Branch = parser.feed_token(Token("$END", ""))
    except UnexpectedToken as error:
        kinds = [lexeme.kind for lexeme in lexemes]
        if kinds.count("_IF") > kinds.count("_ELSE"):
            message = "this `if` has no `else`"
            raise error_at(source, message, lexemes[kinds.index("_IF")].position) from None
        raise _syntax_error(source, error.token, start) from None
    _refuse_deep(tree)
    return tree


def _syntax_error(source: str, token: Token, start: str) -> InputError:
    if token.type == "$END":
        message = "syntax error: the formula ends too early; complete it"
        return error_at(source, message, len(source.rstrip("$")))
    lexeme: Lexeme = token.value
    decimal = re.fullmatch(r"\d,\d", source[lexeme.position - 1 : lexeme.position + 2])
    advice = {
        "COMPARE": "a formula is needed here, not a comparison" if start == "formula" else "",
        "_COMMA": "decimals take a point, as in 0.5" if decimal else "one formula is needed here",
        "DOTS": "dots are read only in a range such as t = 1, 2, …; a sum is sum(a[k], k, 1, T)",
        "WORD": "a condition goes after the whole formula",
    }.get(lexeme.kind) or "something is missing before it, or it should go"
    return error_at(source, f"syntax error at {lexeme.value!r}: {advice}", lexeme.position)


def _refuse_deep(tree: Branch) -> None:
    pending = [(tree, 0)]
    while pending:
        node, depth = pending.pop()
        # a/b/c is flat here, but nests in the formula.
        depth += max(1, sum(found.kind == "OVER" for found in lexemes_of(node)))
        if depth > MAX_DEPTH + 3:
            raise InputError(TOO_DEEP)
        pending += [(branch, depth) for branch in branches(node)]
