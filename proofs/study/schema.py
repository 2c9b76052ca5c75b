"""The keys of a study: the header that each stands under, and the kind of value that it takes."""

from __future__ import annotations

import math
import os
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from numbers import Integral
from typing import Annotated, Any, Literal, TypeVar, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    ValidationError,
)

from proofs.errors import InputError
from proofs.formula.tree import Expr, Num, Rel
from proofs.language.escapes import refuse_swallowed_commands
from proofs.language.names import suggestion
from proofs.study.let_entries import entry_of
from proofs.study.methods import METHODS
from proofs.study.model import Status, claim_key

Source = str | Expr | Rel
"""A formula as text, or one that Python code has already built."""
Change = Callable[[str, Source], list[Source]]
"""From a key and a formula under it to what stands in its place."""
AnyTable = TypeVar("AnyTable", bound="Table")
_TOP = "the top of the file, above the first [table]"
_HOMES = {
    **dict.fromkeys(("title", "source", "paper", "index", "assume"), _TOP),
    **dict.fromkeys(("component", "Y0", "covariance"), "[problem]"),
    **dict.fromkeys(("method", "momentum", "batch", "average"), "[algorithm]"),
    **dict.fromkeys(("name", "statement", "when", "uses", "invariant", "expect"), "[[claim]]"),
    "initial": "[recurrence]",
}
_SHARED = {
    "start": ("[problem]", "[recurrence]"),
    "step": ("[algorithm]", "[recurrence]"),
    "always": ("[problem]", "[recurrence]"),
}


def _source(value: object) -> Source:
    if isinstance(value, str | Expr | Rel):
        return value
    if isinstance(value, bool):
        raise ValueError(f"{value} is no formula; write one in quotes (in SymPy, == is Eq(a, b))")
    if isinstance(value, Integral | Fraction):
        return Num(Fraction(value if isinstance(value, Fraction) else int(value)))
    if isinstance(value, float) and math.isfinite(value) and float(f"{value:.12g}") != value:
        raise ValueError(f'the float {value} looks rounded; give it exactly, as in "1/3"')
    if isinstance(value, Decimal | float) and math.isfinite(value):
        return str(value)
    raise ValueError('a formula in quotes is needed here, such as "1/(mu*t)"')


def _setting(value: object) -> Source:
    return str(value).lower() if isinstance(value, bool) else _source(value)


def _axis(value: object) -> object:
    if isinstance(value, list | tuple | int | float | Fraction):
        return ",".join(map(str, value)) if isinstance(value, Sequence) else str(value)
    return value


def listed(value: object) -> Sequence[object]:
    return value if isinstance(value, list | tuple) else [value]


def _hint(value: object) -> object:
    return value if isinstance(value, Mapping) else {"statement": value}


def _word(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _path(value: object) -> object:
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _prose(value: str) -> str:
    refuse_swallowed_commands(value)
    return value


# Some editors save é as e and an accent.
ClaimName = Annotated[str, AfterValidator(lambda name: unicodedata.normalize("NFC", name).strip())]
Prose = Annotated[str, AfterValidator(_prose)]
Formula = Annotated[Source, PlainValidator(_source)]
Formulas = Annotated[list[Formula], BeforeValidator(listed)]


class Table(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, defer_build=True, coerce_numbers_to_str=True
    )


class ProblemTable(Table):
    component: Formula
    start: Formula | None = None
    Y0: Formula | None = None
    random: dict[str, Formula] = {}
    covariance: Annotated[Literal["isotropic"] | None, BeforeValidator(_word)] = None
    always: Formulas = []


class AlgorithmTable(Table):
    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Annotated[Source, PlainValidator(_setting)]] = Field(init=False)

    step: Formula = "optimal"
    method: Annotated[str, BeforeValidator(_word)] = "sgd"
    always: Formulas = []


class RecurrenceTable(Table):
    start: int = 0
    initial: Formulas = []
    step: Formulas = []
    always: Formulas = []


class HintTable(Table):
    statement: Formulas
    when: Formulas = []


class ClaimTable(Table):
    name: ClaimName
    title: Prose = ""
    statement: Formulas
    when: Formulas = []
    always: Formulas = []
    step: Formula | None = None
    uses: Annotated[list[ClaimName], BeforeValidator(listed)] = []
    invariant: Annotated[
        list[Annotated[HintTable, BeforeValidator(_hint)]], BeforeValidator(listed)
    ] = []
    note: Prose = ""
    expect: Annotated[Status | None, BeforeValidator(_word)] = None


class LatexTable(Table):
    symbols: dict[str, Prose] = {}
    macros: dict[str, Prose] = {}


class StudyTable(Table):
    title: Prose = ""
    source: Prose = ""
    paper: Annotated[Prose | None, BeforeValidator(_path)] = None
    notation: dict[Prose, Formula] = {}
    index: str = "t"
    assume: Formulas = []
    let: dict[str, Prose] | None = None
    define: dict[str, Formula] = {}
    problem: ProblemTable | None = None
    algorithm: AlgorithmTable | None = None
    recurrence: RecurrenceTable | None = None
    claim: Annotated[list[ClaimTable], BeforeValidator(listed)] = []
    values: dict[str, Formula] = {}
    grid: dict[str, Annotated[str, BeforeValidator(_axis)]] = {}
    latex: LatexTable | None = None

    def keyed_formulas(self) -> Iterator[tuple[str, Source]]:
        """Each formula under its key, with those of the claims last."""
        yield from (("assume", source) for source in self.assume)
        for name, written in (self.let or {}).items():
            for _, arguments in entry_of(written, f"let.{name}").properties:
                yield from ((f"let.{name}", argument) for argument in arguments)
        yield from ((f"define.{name}", source) for name, source in self.define.items())
        if problem := self.problem:
            given = {"component": problem.component, "start": problem.start, "Y0": problem.Y0}
            given |= {f"random.{name}": law for name, law in problem.random.items()}
            yield from ((f"problem.{key}", s) for key, s in given.items() if s is not None)
            yield from (("problem.always", source) for source in problem.always)
        if algorithm := self.algorithm:
            settings = {"step": algorithm.step, **(algorithm.model_extra or {})}
            yield from ((f"algorithm.{key}", source) for key, source in settings.items())
            yield from (("algorithm.always", source) for source in algorithm.always)
        for key in ("initial", "step", "always") if self.recurrence else ():
            yield from ((f"recurrence.{key}", source) for source in getattr(self.recurrence, key))
        for claim in self.claim:
            hints = [source for hint in claim.invariant for source in (*hint.statement, *hint.when)]
            step = [] if claim.step is None else [claim.step]
            parts = {"statement": claim.statement, "when": claim.when, "always": claim.always}
            for key, sources in {**parts, "step": step, "invariant": hints}.items():
                yield from ((f"{claim_key(claim.name)}.{key}", source) for source in sources)

    def formulas(self) -> Iterator[Source]:
        return (source for _, source in self.keyed_formulas())

    def with_formulas(self, change: Change) -> StudyTable:
        """The table with each formula replaced, under a key that takes a list perhaps by more."""

        def of_let(written: str, key: str) -> str:
            for _, arguments in entry_of(written, key).properties:
                for argument in (argument for argument in arguments if "$" in argument):
                    written = written.replace(argument, str(_single(change, key, argument)), 1)
            return written

        let = self.let and {name: of_let(own, f"let.{name}") for name, own in self.let.items()}
        return _changed(self, "", change).model_copy(update={"let": let})

    def step_rules(self) -> Iterator[Source]:
        if self.algorithm:
            yield from (self.algorithm.step, *(self.algorithm.model_extra or {}).values())
        yield from (claim.step for claim in self.claim if claim.step is not None)


_FORMULA_KEYS = (
    *("assume", "define", "component", "start", "Y0", "random", "initial", "step", "always"),
    *("statement", "when", "invariant", "claim", "problem", "algorithm", "recurrence"),
)


def _changed(table: AnyTable, path: str, change: Change) -> AnyTable:
    def changed(value: Any, key: str) -> Any:
        if isinstance(value, ClaimTable):
            return _changed(value, f"{claim_key(value.name)}.", change)
        if isinstance(value, Table):
            return _changed(value, key if isinstance(value, HintTable) else f"{key}.", change)
        if isinstance(value, dict):
            return {name: changed(own, f"{key}.{name}") for name, own in value.items()}
        if isinstance(value, list):
            parts = ([changed(v, key)] if isinstance(v, Table) else change(key, v) for v in value)
            return [own for part in parts for own in part]
        return _single(change, key, value) if isinstance(value, str) else value

    keys = (key for key, _ in table if key in (*_FORMULA_KEYS, *(table.model_extra or ())))
    is_hint = isinstance(table, HintTable)
    return table.model_copy(
        update={
            key: changed(getattr(table, key), path if is_hint else path + key)
            for key in keys
            if key in table.model_fields_set
        }
    )


def _single(change: Change, key: str, source: Source) -> Source:
    found = change(key, source)
    if len(found) != 1:
        raise InputError(f"one formula is needed here, and this cites {len(found)}", key=key)
    return found[0]


_NEEDED = {
    "string_type": "text in quotes is needed here",
    "dict_type": "a table of name = value lines is needed here",
    "model_type": "a table of key = value lines is needed here",
    "int_type": "a whole number is needed here",
    "int_parsing": "a whole number is needed here",
    "missing": "this key is missing; add it",
}


def validate(data: Mapping[str, object]) -> StudyTable:
    check_headers(data)
    try:
        return StudyTable.model_validate(data)
    except ValidationError as failure:
        # A misspelt key is also a missing one, and the misspelling says more.
        error = min(failure.errors(), key=lambda found: found["type"] != "extra_forbidden")
    place = error["loc"]
    if error["type"] == "extra_forbidden":
        message = _unknown_key(place, data)
    else:
        said = error["msg"].removeprefix("Value error, ").replace("Input should be", "write")
        message = _NEEDED.get(error["type"], said)
    raise InputError(message, key=key_name(place, data))


def _unknown_key(place: Sequence[int | str], data: Mapping[str, object]) -> str:
    table: type[Table] = StudyTable
    for part in place[:-1]:
        if isinstance(part, str):
            table = next(_tables(table.model_fields[part].annotation))
    key = str(place[-1])
    if table is not StudyTable and key in StudyTable.model_fields:
        return f"unknown key here; move {key} to the top of the file, above the first [table]"
    if home := home_of(key, data):
        return f"unknown key here; {move_to(key, home)}"
    known = table.model_fields
    return f"unknown key{suggestion(key, known)}; the keys here are {', '.join(known)}"


def _tables(annotation: Any) -> Iterator[type[Table]]:
    if isinstance(annotation, type) and issubclass(annotation, Table):
        yield annotation
    for argument in get_args(annotation):
        yield from _tables(argument)


def key_name(place: Sequence[int | str], data: Mapping[str, object]) -> str:
    """A place as messages name it, such as `claim "rate".statement`."""
    parts = [part for part in place if isinstance(part, str)]
    if place[0] == "claim" and len(place) > 1:
        claims = data["claim"]
        number = place[1] if isinstance(place[1], int) else 0
        claim = claims[number] if isinstance(claims, list | tuple) else claims
        name = claim.get("name") if isinstance(claim, Mapping) else None
        parts[0] = claim_key(name) if isinstance(name, str) else f"claim {number + 1}"
    return ".".join(parts)


def home_of(key: str, data: Mapping[str, object]) -> str | None:
    """Where a key belongs in a study of this kind."""
    return _SHARED[key]["problem" not in data] if key in _SHARED else _HOMES.get(key)


def move_to(key: str, home: str) -> str:
    if home == _TOP:
        return f"move {key} to {home}"
    return f"{key} belongs under {home}; is that header missing above it?"


def check_headers(data: Mapping[str, object]) -> None:
    """The tables whose keys are the user's own names would take a stray key without a murmur."""
    paths = ("let", "define", "problem.random", "values", "grid", "latex.symbols", "latex.macros")
    for path in paths:
        for key in _table(data, path):
            derived = key in ("Y0", "initial", "always") and path.startswith("latex")
            if (home := home_of(key, data)) and not derived and not _is_a_name(key, data):
                raise InputError(move_to(key, home), key=f"{path}.{key}")
    for key in _table(data, "notation"):
        if home := home_of(key, data):
            raise InputError(move_to(key, home), key=f"notation.{key}")
    for key in _table(data, "algorithm"):
        if (home := home_of(key, data)) and home != "[algorithm]" and key not in ("always", "step"):
            raise InputError(move_to(key, home), key=f"algorithm.{key}")


def _is_a_name(word: str, data: object) -> bool:
    """Whether some formula uses the word."""
    if isinstance(data, Mapping):
        prose = ("title", "source", "note", "name", "uses", "latex")
        data = [value for key, value in data.items() if key not in prose]
    if isinstance(data, list | tuple):
        return any(_is_a_name(word, part) for part in data)
    return bool(re.search(rf"\b{word}\b", data if isinstance(data, str) else repr(data)))


def is_setting(name: str) -> bool:
    return _HOMES.get(name) == "[algorithm]" or any(name in m.settings for m in METHODS.values())


def _table(data: Mapping[str, object], path: str) -> Mapping[str, object]:
    for part in path.split("."):
        inner = data.get(part)
        data = inner if isinstance(inner, Mapping) else {}
    return data
