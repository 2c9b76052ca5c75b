"""Read parameter values and counts as users give them, on the command line or from Python."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import TypeAlias, TypeVar

from proofs.errors import InputError, argument
from proofs.language import Vocabulary, canonical_name, parse_number

NumberLike: TypeAlias = Fraction | int | float | str
Settings: TypeAlias = Mapping[str, NumberLike] | Iterable[str] | None
"""`{"mu": 1, "L": "1e6"}`, or the items of `--set`: `["mu=1", "L=1e6"]`."""

Item = TypeVar("Item")


def read_number(value: NumberLike, key: str) -> Fraction:
    """An exact number. A float means the decimal that it prints as, so 0.1 is 1/10."""
    if isinstance(value, Fraction | int):
        return Fraction(value)
    try:
        return parse_number(str(value))
    except InputError as error:
        raise error.at(key=key) from None


def read_integer(
    value: NumberLike, key: str, minimum: int | None = 0, maximum: int | None = None
) -> int:
    """A whole number, which may be written as 1e6."""
    number = read_number(value, key)
    if number.denominator != 1 or (minimum is not None and number < minimum):
        least = "" if minimum is None else f" of at least {minimum}"
        raise InputError(f"{value} is not a whole number{least}", key=key)
    if maximum is not None and number > maximum:
        raise InputError(f"the limit is {maximum:,}", key=key)
    return int(number)


def read_settings(settings: Settings) -> dict[str, Fraction]:
    key = argument("values")
    items = named_items(settings, key, "NAME=VALUE, such as mu=1")
    return {name: read_number(value, f"{key} {name}") for name, value in items.items()}


def as_spelled(items: Mapping[str, Item], names: Iterable[str], option: str) -> dict[str, Item]:
    """The items under the study's own spelling of each name: L₀ may be its L0, and λ its lam."""
    vocabulary = Vocabulary(frozenset(names))
    spelled = {vocabulary.symbol(name).name: item for name, item in items.items()}
    if len(spelled) < len(items):
        raise InputError("one parameter is given under two spellings. Keep one", key=option)
    return spelled


def named_items(
    items: Mapping[str, Item] | Iterable[str] | None, option: str, form: str
) -> dict[str, Item | str]:
    """Split `NAME=...` items, and spell each name as the study does: μ is mu."""
    named: dict[str, Item | str] = {}
    pairs: Iterable[tuple[str, Item | str]]
    if isinstance(items, Mapping):
        pairs = items.items()
    else:
        texts = [items] if isinstance(items, str) else items or ()
        pairs = (_split(item, option, form) for item in texts)
    for written, value in pairs:
        name = _name(written, option)
        if name in named:
            raise InputError(f"{name} is given twice. Keep one", key=option)
        named[name] = value
    return named


def _split(item: str, option: str, form: str) -> tuple[str, str]:
    name, _, value = item.partition("=")
    if not name.strip() or not value.strip():
        raise InputError(f"cannot read {item!r}. Write {form}", key=option)
    return name, value.strip()


def _name(written: str, option: str) -> str:
    """A parameter, a term such as h[0], or a scalar made of vectors such as dot(a, m)."""
    written = written.strip()
    try:
        if term := re.fullmatch(r"(.+?)\s*\[\s*(-?\w+)\s*\]", written):
            return f"{canonical_name(term[1])}[{term[2]}]"
        if scalar := re.fullmatch(r"(norm|dot)\((.+)\)", written):
            vectors = sorted(canonical_name(name.strip()) for name in scalar[2].split(","))
            return f"{scalar[1]}({', '.join(vectors)})"
        return canonical_name(written)
    except InputError as error:
        raise error.at(key=option) from None
