"""How a study uses each name: alone, only before a bracket, only under a superscript, as a word."""

from __future__ import annotations

import re
from collections.abc import Sequence, Set
from dataclasses import dataclass, field, replace

from proofs.errors import InputError
from proofs.formula.tree import ONE, ZERO, Sym, T, Term, TermAt, symbols
from proofs.language import Vocabulary
from proofs.language.clauses import Clause
from proofs.language.functions import (
    OCCASIONAL_FUNCTIONS,
    USUAL_FUNCTIONS,
    bracket_after,
    is_raised_t,
    past_bracket,
)
from proofs.language.names import normalize
from proofs.language.sentences import cut, is_latex
from proofs.language.tokens import OPERAND_ENDS, Lexeme
from proofs.study.schema import StudyTable


@dataclass
class _Usage:
    bare: set[str]
    plain: set[str]
    """Names that somewhere stand where no word of a sentence could."""
    bracketed: set[str] = field(default_factory=set)
    wordlike: set[str] = field(default_factory=set)
    raised: dict[str, bool] = field(default_factory=dict)
    prefixes: dict[str, bool] = field(default_factory=dict)
    """Whether each name has so far always stood right before another."""
    arguments: dict[str, set[str]] = field(default_factory=dict)
    """What stands in the bracket after each name; "" for none, except in a condition."""
    horizon: bool = False
    """Whether T somewhere is more than a superscript."""

    def note(self, clause: Clause, *, introduces: bool) -> None:
        lexemes = clause.lexemes
        for place, lexeme in enumerate(lexemes):
            named = lexeme.meaning is not None and "T" in symbols(lexeme.meaning)
            self.horizon |= named and not is_raised_t(lexemes, place)
            if lexeme.kind == "SEQUENCE":
                self.bare.add(lexeme.value)
            elif isinstance(lexeme.meaning, Term | TermAt):
                # A free step size may well occur only as in η_t(x_t − a).
                called = lexeme.meaning.name in USUAL_FUNCTIONS and bracket_after(lexemes, place)
                (self.bracketed if called else self.bare).add(lexeme.meaning.name)
            if not isinstance(lexeme.meaning, Sym):
                continue
            name = lexeme.meaning.name
            beside = place > 0 and lexemes[place - 1].kind in OPERAND_ENDS
            subject = place == 0 and len(lexemes) > 1
            ordinary = not lexeme.wordlike or (not beside and (introduces or subject))
            (self.plain if ordinary else self.wordlike).add(name)
            before_name = [p.kind for p in lexemes[place + 1 : place + 2]] == ["NAME"]
            self.prefixes[name] = self.prefixes.get(name, True) and before_name
            if (argument := _argument(lexemes, place)) or not introduces:
                self.arguments.setdefault(name, set()).add(argument)
            if bracket_after(lexemes, place) or _is_raised_function(lexemes, place):
                self.bracketed.add(name)
            elif (moving := _superscript(lexemes, place)) is not None:
                self.raised[name] = self.raised.get(name, False) or moving
            else:
                self.bare.add(name)


def with_usage(known: Vocabulary, table: StudyTable, index: str, own: Set[str]) -> Vocabulary:
    usage, letters = _Usage({*own}, {*own}), {index, *own}
    for key, source in table.keyed_formulas():
        if not isinstance(source, str):
            usage.bare.update(symbols(source))
            usage.horizon |= "T" in symbols(source)
            letters.update(symbols(source))
            continue
        letters.update(re.findall(r"(?<![A-Za-z\\])[A-Za-z](?![A-Za-z])", normalize(source)))
        try:
            _, clauses = cut(source, index, replace(known, laws=".random." in key))
        except InputError:
            return known  # The real reading reports this, and nothing should come before it.
        for clause in clauses:
            introduces = key.endswith(("assume", ".when", ".initial")) or clause.role is not None
            usage.note(clause, introduces=introduces)
    # In `V > 0` beside `V(x + 1) ≤ V(x - 1)`, the bound is on the values of a function.
    called = {
        name
        for name, arguments in usage.arguments.items()
        if name in (*USUAL_FUNCTIONS, *OCCASIONAL_FUNCTIONS) and name not in own
        if len(arguments) > 1 and "" not in arguments
        if not any(argument.startswith("( 1 ") for argument in arguments)  # h(1 - q) is a product
    }
    return replace(
        known,
        functions=(usage.bracketed - usage.bare - usage.raised.keys()) | called,
        prefixes={name for name, always in usage.prefixes.items() if always} - own,
        italics=_italics(table),
        raised={name: moving for name, moving in usage.raised.items() if name not in usage.bare},
        words=usage.wordlike - usage.plain,
        letters=letters,
        transposes=not usage.horizon and "T" not in own,
    )


def _italics(table: StudyTable) -> set[str]:
    latex = " ".join(s for s in table.formulas() if isinstance(s, str) and is_latex(s))
    unmarked = re.sub(r"\\(?:math|text)\w*\s*(?:\{[^{}]*\}|\w)|\\[A-Za-z]+|_\w", " ", latex)
    return set(re.findall("[A-Za-z]", " ".join(re.findall(r"\$+([^$]*)\$+", unmarked))))


def _argument(lexemes: Sequence[Lexeme], place: int) -> str:
    """The bracket after this name, or after its power as in V²(x + 1)."""
    if [lexeme.kind for lexeme in lexemes[place + 1 : place + 3]] == ["_POWER", "OPEN"]:
        place = past_bracket(lexemes, place + 2) - 1
    opening = bracket_after(lexemes, place)
    inside = lexemes[opening : past_bracket(lexemes, opening)] if opening else ()
    return " ".join(lexeme.value for lexeme in inside)


def _is_raised_function(lexemes: Sequence[Lexeme], place: int) -> bool:
    """Whether this is the g of g²(x + y)."""
    raised = [lexeme.kind for lexeme in lexemes[place + 1 : place + 3]] == ["_POWER", "OPEN"]
    usual = getattr(lexemes[place].meaning, "name", "") in USUAL_FUNCTIONS
    return raised and usual and bool(bracket_after(lexemes, past_bracket(lexemes, place + 2) - 1))


def _superscript(lexemes: Sequence[Lexeme], place: int) -> bool | None:
    """For a superscript that looks like an index, such as 0, (2) or t + 1: whether it has t."""
    if [lexeme.kind for lexeme in lexemes[place + 1 : place + 2]] != ["_POWER"]:
        return None
    script = lexemes[place + 2 : past_bracket(lexemes, place + 2)]
    inside = [lexeme for lexeme in script if lexeme.kind not in ("OPEN", "CLOSE")]
    kinds = [lexeme.kind for lexeme in inside]
    if kinds in (["NAME"], ["NAME", "SIGN", "NUMBER"]) and inside[0].meaning == T:
        return True
    if kinds == ["NUMBER"] and (inside[0].meaning in (ZERO, ONE) or script[0].value == "("):
        return False
    return None
