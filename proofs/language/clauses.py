"""Cuts a line of tokens into its formula and what surrounds it: `…, for all t ≥ 1, where c = 2`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import cast

from proofs.errors import InputError
from proofs.formula.tree import ONE, ZERO, Num, T, Term, TermAt
from proofs.language.limits import MAX_RELATIONS
from proofs.language.tokens import OPERAND_ENDS, Gap, Lexeme, ambiguous, error_at
from proofs.language.vocabulary import Readings
from proofs.language.words import Role

_RELATING = ("COMPARE", "_IN")
_LONGEST_RANGE = 200
_OPERAND_STARTS = (
    *("NUMBER", "NAME", "SEQUENCE", "FUNCTION", "RAISED", "OPERATOR", "FRACTION", "ROOT"),
    *("OPEN", "_CASES", "RANGE", "SCRIPTED"),
)


@dataclass
class Clause:
    """One condition or formula, with the word that governs it, if any."""

    lexemes: list[Lexeme]
    role: Role | None = None
    separator: str = ""
    """What parts it from the clause before: a comma, `and`, a gap, or nothing after a word."""
    domain: str = ""
    """`integer` or `real`, if the words say so of its names."""


@dataclass
class _Unit:
    """A token, or a bracket with all that it holds."""

    lexemes: list[Lexeme] = field(default_factory=list)

    @property
    def kind(self) -> str:
        return self.lexemes[0].kind

    @property
    def first(self) -> Lexeme:
        return self.lexemes[0]


def clauses(source: str, lexemes: list[Lexeme], readings: Readings) -> list[Clause]:
    if sum(lexeme.kind in _RELATING for lexeme in lexemes) > MAX_RELATIONS:
        raise InputError(f"the formula is past the limit of {MAX_RELATIONS} comparisons; split it")
    found = list(_Cutter(source, readings).cut(lexemes, None))
    for clause in found:
        for lexeme in clause.lexemes[1:]:
            if lexeme.loose:
                message = f"an operator is missing before {lexeme.value}; a product needs *"
                raise error_at(source, message, lexeme.position)
    return _with_lists(source, _with_main(found))


class _Cutter:
    def __init__(self, source: str, readings: Readings) -> None:
        self.source, self.readings = source, readings

    def error(self, message: str, lexeme: Lexeme) -> InputError:
        return error_at(self.source, message, lexeme.position)

    def cut(self, lexemes: list[Lexeme], role: Role | None) -> Iterator[Clause]:
        units = self.with_ranges(_with_bare_ifs(self.units(lexemes)))
        run: list[_Unit] = []
        separator, domain, dangling = "", "", None
        for place, unit in enumerate(units):
            aside = self.is_aside(units, place)
            if unit.kind not in ("WORD", "_COMMA", "AND") or _joins_a_test(run, unit):
                dangling = None
                if not aside:
                    run.append(unit)
                    continue
            if run:
                listed = unit.kind == "_COMMA" and place + 1 < len(units)
                yield from self.side_by_side(
                    run, Clause([], role, separator, domain), listed=listed
                )
                run, separator = [], ""
            if aside:
                inner = "for" if len(units) > 1 else role
                yield from self.cut(unit.lexemes[1:-1], inner)
            elif unit.kind == "WORD":
                word, _, noun = unit.first.value.partition(" ")
                if word == "some":
                    message = "a claim is about all values, never some; name the value or a bound"
                    raise self.error(message, unit.first)
                role, separator, domain, dangling = cast("Role", word), "", noun, unit.first
            elif unit.first.value == ":" and role:
                role = "then"
            elif unit.kind == "AND" or not separator:
                separator = unit.first.value
        if dangling:
            raise self.error("syntax error: the formula ends too early; complete it", dangling)
        if run:
            yield from self.side_by_side(run, Clause([], role, separator, domain), listed=False)

    def units(self, lexemes: list[Lexeme]) -> list[_Unit]:
        units: list[_Unit] = []
        depth = 0
        for lexeme in lexemes:
            if depth == 0:
                units.append(_Unit())
            units[-1].lexemes.append(lexeme)
            depth += (lexeme.kind in ("OPEN", "_CASES")) - (lexeme.kind in ("CLOSE", "_END_CASES"))
        return units

    def is_aside(self, units: list[_Unit], place: int) -> bool:
        """Whether this is a bracket that stands apart and holds a condition, as in `(t ≥ 0)`."""
        unit, neighbours = units[place], units[max(place - 1, 0) : place + 2]
        if (unit.kind, unit.first.value, unit.lexemes[-1].value) != ("OPEN", "(", ")"):
            return False
        inside = {inner.kind for inner in self.units(unit.lexemes[1:-1])}
        if "_ELSE" in inside or not inside & {*_RELATING, "WORD"}:
            return False
        if place and unit.first.space == Gap.NONE and neighbours[0].kind == "NUMBER":
            return False  # 1(t ≥ 1) is an indicator
        return not any(
            other.kind in ("SIGN", "TIMES", "OVER", "_POWER", "FUNCTION", "_IF", "_ELSE")
            for other in neighbours
        )

    def side_by_side(self, run: list[_Unit], like: Clause, *, listed: bool) -> Iterator[Clause]:
        """The clauses of a run without punctuation. It is `listed` if a comma follows it."""
        while run:
            end = self.boundary(run, like.role, listed=listed)
            last = run[end - 1].first
            stray = last.kind in ("OPEN", "NUMBER") and last.space == Gap.WIDE and not last.loose
            if stray and end > 1 and _is_gap(run, end - 1):
                label = ambiguous("a factor, after \\cdot or *", "a label, which should go")
                raise self.error(label, last)
            yield replace(like, lexemes=[lexeme for unit in run[:end] for lexeme in unit.lexemes])
            run, like = run[end:], replace(like, separator="gap")

    def boundary(self, run: list[_Unit], role: Role | None, *, listed: bool) -> int:
        """Where the first of several conditions ends, when only spacing parts them."""
        kinds = [unit.kind for unit in run]
        if role == "all" and kinds[0] == "NAME" and len(run) > 2 and _is_gap(run, 1):
            return 1
        relations = [place for place, kind in enumerate(kinds) if kind in _RELATING]
        wide = [p for p in range(1, len(run)) if _space(run[p]) == Gap.WIDE and _is_gap(run, p)]
        if len(relations) == 1 and relations[0] - 1 in wide and run[wide[-1]].first.meaning == T:
            return relations[0] - 1  # a formula, and then the range of its index
        if "_ELSE" in kinds:
            relations = [p for p in relations if _is_outside_tests(kinds, p)]
        for left, right in pairwise([*relations, len(run)]):
            gaps = [place for place in range(left + 2, right) if _is_gap(run, place)]
            if not gaps:
                continue
            gap = max(gaps, key=lambda place: (_space(run[place]), run[place].first.loose))
            if right == len(run):
                if _space(run[gap]) == Gap.WIDE and _stands_alone(run[gap:], listed=listed):
                    return gap
            elif self.parts_conditions(run, left, gap, right, gaps):
                return gap
        return len(run)

    def parts_conditions(
        self, run: list[_Unit], left: int, gap: int, right: int, gaps: list[int]
    ) -> bool:
        lexeme, space = run[gap].first, _space(run[gap])
        signs = {run[left].first.value[0], run[right].first.value[0]}
        if (lexeme.loose or space == Gap.WIDE) and lexeme.kind != "SIGN":
            return True
        # No chain turns round, and nobody multiplies by a written 0 or 1.
        unit_factor = gap == left + 2 and run[left + 1].first.meaning in (ZERO, ONE)
        no_chain = signs == {"<", ">"} or "i" in signs or unit_factor
        alone = sum(_space(run[place]) == space for place in gaps) == 1
        if no_chain and alone and (space > Gap.THIN or unit_factor):
            return True
        question = ambiguous("one chain", "two conditions side by side")
        if no_chain:
            raise self.error(f"{question}, with \\cdot or * or with a comma", lexeme)
        return space > Gap.THIN and self.readings.takes_second(
            "side by side",
            f"in {self.source[:80]}, the space before {lexeme.value} can join two factors or part "
            "two conditions; write \\cdot or * for a product, or a comma",
        )

    def with_ranges(self, units: list[_Unit]) -> list[_Unit]:
        """`t = 1, 2, …, T` and `t ∈ {1, …, T}` become `1 ≤ t ≤ T and t ∈ ℤ`."""
        result: list[_Unit] = []
        place = 0
        while place < len(units):
            signs = [unit.first.value for unit in units[place + 1 : place + 2]]
            starts = units[place].kind == "NAME" and signs in (["=="], ["in"])
            found = self.enumeration(units[place : place + _LONGEST_RANGE]) if starts else None
            result += found[0] if found else [units[place]]
            place += found[1] if found else 1
        return result

    def enumeration(self, units: list[_Unit]) -> tuple[list[_Unit], int] | None:
        """The range that starts at this name, and how many units it replaces."""
        if len(units) < 3:
            return None
        name, sign, listed = units[0], units[1].first, units[2].lexemes
        index = name.first.meaning == T
        if sign.kind == "_IN":
            inside = self.units(listed[1:-1])
            entries, used = _entries(inside), 3
            if listed[0].value == "[" and len(entries) == 1 and index:
                one = _Unit([Lexeme("NUMBER", "1", sign.position, ONE)])
                entries = [[one], [_Unit([sign._replace(kind="DOTS")])], inside]
            elif listed[0].value != "{":
                return None
        else:
            entries = _listed(_entries(units[2:]))
            used = 1 + sum(len(entry) + 1 for entry in entries)
        dots = [n for n, entry in enumerate(entries) if entry and entry[0].kind == "DOTS"]
        if not dots and not (index and len(entries) > 1 and _consecutive(entries)):
            return None
        head = entries[: dots[0]] if dots else entries
        tail = entries[dots[0] + 1 :] if dots else entries[-1:]
        if not head or not all(entries) or not _consecutive(head) or len(tail) > 1:
            raise self.error("only a range in steps of 1 is read, as in 1, 2, …, T", sign)

        def token(kind: str, value: str) -> _Unit:
            return _Unit([Lexeme(kind, value, sign.position)])

        subject = _Unit([name.first._replace(space=Gap.NONE, loose=False)])
        low = [_Unit([head[0][0].first._replace(space=name.first.space, loose=name.first.loose)])]
        low[0].lexemes += head[0][0].lexemes[1:]
        rewritten = [*low, *head[0][1:], token("COMPARE", "<="), subject]
        if tail:
            rewritten += [token("COMPARE", "<="), *tail[0]]
        whole = [token("AND", "and"), subject, token("_IN", "in"), token("SET", "ℤ")]
        return rewritten + whole, used


def _space(unit: _Unit) -> Gap:
    return unit.first.space


def _is_gap(run: list[_Unit], place: int) -> bool:
    """Whether spacing stands here, between two things that are complete."""
    lexeme, before = run[place].first, run[place - 1]
    if lexeme.space == Gap.NONE or before.lexemes[-1].kind not in (*OPERAND_ENDS, "SET"):
        return False
    if before.kind == "OPEN" and place > 1 and run[place - 2].kind in ("FRACTION", "ROOT"):
        return False
    if place > 1 and run[place - 2].kind == "SCRIPTED":
        return False
    if lexeme.kind == "SIGN":
        touches = place + 1 < len(run) and _space(run[place + 1]) == Gap.NONE
        return lexeme.value == "-" and lexeme.space == Gap.WIDE and touches
    return lexeme.kind in _OPERAND_STARTS


def _stands_alone(run: list[_Unit], *, listed: bool) -> bool:
    """Whether this is the `b` of `b, c > 0`, or `integer(K)`."""
    name = listed and len(run) == 1 and run[0].kind == "NAME"
    return name or run[0].first.value in ("integer", "real")


def _is_outside_tests(kinds: list[str], place: int) -> bool:
    return kinds[:place].count("_IF") == kinds[:place].count("_ELSE")


def _joins_a_test(run: list[_Unit], unit: _Unit) -> bool:
    return unit.kind == "AND" and not _is_outside_tests([other.kind for other in run], len(run))


def _with_bare_ifs(units: list[_Unit]) -> list[_Unit]:
    """An `if` that no `else` follows is a condition on the whole formula."""
    result, waiting = list(units), 0
    for place in reversed(range(len(units))):
        waiting += units[place].kind == "_ELSE"
        if units[place].kind == "_IF" and waiting:
            waiting -= 1
        elif units[place].kind == "_IF":
            result[place] = _Unit([units[place].first._replace(kind="WORD", value="if")])
    return result


def _entries(units: list[_Unit]) -> list[list[_Unit]]:
    entries: list[list[_Unit]] = [[]]
    for unit in units:
        if (unit.kind, unit.first.value) == ("_COMMA", ","):
            entries.append([])
        else:
            entries[-1].append(unit)
    return entries


def _listed(entries: list[list[_Unit]]) -> list[list[_Unit]]:
    """The entries of a list without braces, which ends where another clause starts."""
    listed = []
    for entry in entries:
        ends = [
            place
            for place, unit in enumerate(entry)
            if unit.kind in ("WORD", "AND", "_COMMA")
            or (place and _space(unit) == Gap.WIDE and unit.kind != "SIGN")
        ]
        own = entry[: ends[0]] if ends else entry
        if not own or any(unit.kind in _RELATING for unit in own):
            break
        listed.append(own)
        if ends:
            break
    return listed


def _consecutive(entries: list[list[_Unit]]) -> bool:
    """Whether these are 3, 4, 5 or K, K + 1."""
    written = ["".join(p.value for unit in entry for p in unit.lexemes) for entry in entries]
    first = entries[0][0].first.meaning if entries[0] else None
    if isinstance(first, Num) and len(entries[0]) == 1:
        return written == [str(int(first.value) + n) for n in range(len(written))]
    return written[1:] == [f"{written[0]}+{n}" for n in range(1, len(written))]


def _with_main(found: list[Clause]) -> list[Clause]:
    """Find the formula itself in `∀ t ≥ 1, …`, `if …, then …` and `… ⇒ …`."""
    roles = [clause.role for clause in found]
    if "then" in roles:
        for clause in found[: roles.index("then")]:
            clause.role = clause.role or "if"
        for clause in found:
            clause.role = None if clause.role == "then" else clause.role
    elif found and None not in roles:
        # The formula is the last clause of the opening words, unless those are all there is.
        last = max(n for n in range(len(found)) if n == 0 or found[n].separator not in ("", "and"))
        if found[0].role == "all":
            listed = (n for n in range(1, last) if found[n].separator not in ("", "and"))
            last = next((n for n in listed if _has_term(found[n])), last)
        names = last and all(len(c.lexemes) == 1 for c in found[:last]) and len(found) == last + 1
        bounded = names and found[0].role == "all" and found[last].lexemes[1:2]
        if last and not (bounded and found[last].lexemes[1].kind == "_IN"):
            role = found[last].role
            for clause in found[last:]:
                if clause.role != role:
                    break
                clause.role, clause.domain = None, ""
    return found


def _has_term(clause: Clause) -> bool:
    return any(p.kind == "SEQUENCE" or isinstance(p.meaning, Term | TermAt) for p in clause.lexemes)


def _with_lists(source: str, found: list[Clause]) -> list[Clause]:
    """Join `a, b > 0` again, and refuse `0 < a, b < 1`."""
    joined: list[Clause] = []
    for clause in found:
        before = joined[-1] if joined else None
        if before and clause.separator == "," and before.role == clause.role:
            _refuse_decimal_comma(source, before.lexemes[-1], clause.lexemes)
            if _is_list(before.lexemes) and not _leaves_index_alone(source, before, clause):
                before.lexemes += [
                    Lexeme("_COMMA", ",", clause.lexemes[0].position),
                    *clause.lexemes,
                ]
                continue
            _refuse_shared_bounds(source, before.lexemes, clause.lexemes)
        joined.append(clause)
    return joined


def _refuse_decimal_comma(source: str, last: Lexeme, following: list[Lexeme]) -> None:
    """`a > 0,0 < b` is two conditions, but `a > 0,5` is not."""
    first, *rest = following
    bound = first.meaning in (ZERO, ONE) and rest and rest[0].kind == "COMPARE"
    if last.kind == first.kind == "NUMBER" and not first.space and not bound:
        message = "syntax error at ',': decimals take a point, as in 0.5"
        raise error_at(source, message, first.position - 1)


def _is_list(lexemes: list[Lexeme]) -> bool:
    relates = any(lexeme.kind in _RELATING for lexeme in lexemes)
    return not relates and lexemes[0].kind in ("NAME", "SEQUENCE")


def _leaves_index_alone(source: str, before: Clause, clause: Clause) -> bool:
    if before.role != "all" or [lexeme.meaning for lexeme in before.lexemes] != [T]:
        return False
    first = clause.lexemes[0]
    if first.kind == "NAME" and first.space < Gap.WIDE and len(clause.lexemes) > 1:
        message = ambiguous("a condition on both names", f"one on {first.value} alone")
        raise error_at(source, f"{message}, with `and`", first.position)
    return True


def _refuse_shared_bounds(source: str, left: list[Lexeme], right: list[Lexeme]) -> None:
    """In `0 < a, b < 1` both bounds may be meant for both names."""
    if [lexeme.kind for lexeme in (*left[-2:], *right[:2])] != [
        "COMPARE",
        "NAME",
        "NAME",
        "COMPARE",
    ]:
        return
    (first, a), (b, second) = left[-2:], right[:2]
    plainly_apart = b.meaning in (T, a.meaning) or b.space == Gap.WIDE
    if first.value[0] == second.value[0] != "=" and not plainly_apart:
        apart = f"… {first.value} {a.value} and {b.value} {second.value} …"
        raise error_at(source, ambiguous(apart, "both bounds on both names"), b.position)
