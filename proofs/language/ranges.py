"""What stands under and over a ∑, ∏, min or max, as a variable and its two limits."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from proofs.errors import InputError
from proofs.formula.tree import Index, Sym, lift
from proofs.language.tokens import INFINITY, Lexeme, error_at
from proofs.language.vocabulary import Vocabulary

Tokens: TypeAlias = list[Lexeme]


class Limits(NamedTuple):
    variable: Lexeme
    low: Tokens
    high: Tokens


class LimitReader:
    def __init__(self, source: str, sign: Lexeme, vocabulary: Vocabulary) -> None:
        self.source, self.sign, self.vocabulary = source, sign, vocabulary

    def error(self, message: str) -> InputError:
        return error_at(self.source, message, self.sign.position)

    def read(self, below: Tokens, above: Tokens) -> Limits:
        if any(lexeme.meaning == INFINITY for lexeme in (*below, *above)):
            raise self.error("a range cannot be infinite; claim the bound for every upper limit")
        parts, signs = split(below, "COMPARE", "_IN")
        found = None
        match [sign.value for sign in signs], parts:
            case ["=="], [[variable], low] if above and len(split(low, "_COMMA")[0]) == 1:
                found = Limits(variable, low, above)
            case ["=="], [[variable], listed] if not above:
                found = self.enumeration(variable, listed)
            case ["in"], [[variable], [opening, *inside, closing]] if not above:
                found = self.members(variable, opening.value + closing.value, inside)
            case ["<" | "<=" as left, "<" | "<=" as right], [low, [variable], high] if not above:
                found = Limits(variable, self.inside(low, left, "+"), self.inside(high, right, "-"))
            case ["<" | "<=" as right], [[variable], high] if not above:
                found = Limits(variable, self.first(right), self.inside(high, right, "-"))
        if not (found and all(found) and isinstance(found.variable.meaning, Sym | Index)):
            raise self.error(
                "this range needs its variable and both limits, as in \\sum_{k=1}^{T} or "
                "\\min_{0 \\le k < T}"
            )
        return found

    def members(self, variable: Lexeme, brackets: str, inside: Tokens) -> Limits | None:
        entries = split(inside, "_COMMA")[0]
        if brackets == "{}":
            return self.enumeration(variable, inside)
        if brackets == "[]" and len(entries) == 1:
            return Limits(variable, [self.number(1)], inside)
        if len(entries) != 2 or brackets not in ("[]", "[)", "(]", "()"):
            return self.enumeration(variable, inside) if brackets == "[]" else None
        low = self.inside(entries[0], "<" if brackets[0] == "(" else "<=", "+")
        return Limits(
            variable, low, self.inside(entries[1], "<" if brackets[1] == ")" else "<=", "-")
        )

    def enumeration(self, variable: Lexeme, listed: Tokens) -> Limits | None:
        halves = [[e for e in split(half, "_COMMA")[0] if e] for half in split(listed, "DOTS")[0]]
        if len(halves) != 2 or not all(halves):
            return None
        head, tail = halves
        if len(tail) > 1 or not all(_follows(*pair) for pair in pairwise(head)):
            raise self.error("only a range in steps of 1 is read, as in 1, 2, …, T")
        return Limits(variable, head[0], tail[0])

    def inside(self, end: Tokens, comparison: str, inwards: str) -> Tokens:
        """The nearest integer that the comparison lets in."""
        strict = [Lexeme("SIGN", inwards, self.sign.position), self.number(1)]
        return end + strict if end and comparison == "<" else end

    def first(self, comparison: str) -> Tokens:
        """Where `k < t` begins. Papers that count from 0 still often begin `k ≤ t` at 1."""
        start = self.vocabulary.start
        if start or (start == 0 and comparison == "<"):
            return [self.number(start)]
        from_one = self.vocabulary.readings.takes_second(
            "lower limit", "a range with no lower limit can begin at 0 or at 1; write the limit"
        )
        return [self.number(int(from_one))]

    def number(self, value: int) -> Lexeme:
        return Lexeme("NUMBER", str(value), self.sign.position, lift(value))


def split(lexemes: Sequence[Lexeme], *kinds: str) -> tuple[list[Tokens], Tokens]:
    """The parts between the tokens of these kinds that no bracket holds, and those tokens."""
    parts: list[Tokens] = [[]]
    separators, depth = [], 0
    for lexeme in lexemes:
        depth += (lexeme.kind == "OPEN") - (lexeme.kind == "CLOSE")
        if depth == 0 and lexeme.kind in kinds:
            separators.append(lexeme)
            parts.append([])
        else:
            parts[-1].append(lexeme)
    return parts, separators


def _follows(first: Tokens, second: Tokens) -> bool:
    before, after = ("".join(lexeme.value for lexeme in entry) for entry in (first, second))
    if before.isdecimal():
        return after == str(int(before) + 1)
    head, _, last = before.rpartition("+")
    return after == (f"{head}+{int(last) + 1}" if last.isdecimal() else f"{before}+1")
