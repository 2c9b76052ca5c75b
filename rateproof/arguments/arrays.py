"""Read the covariances and vectors that users give."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from numerics.simulation.machine.instructions import Floats
from proofs.errors import InputError
from proofs.language import canonical_name

ArraySource: TypeAlias = ArrayLike | os.PathLike[str]
"""Numbers, a text such as `1,2,3`, or the path of a text file."""
Arrays: TypeAlias = Mapping[str, ArraySource] | ArraySource | None
"""By name, or without one if the problem has only one vector that could be meant."""

LARGEST_FILE = 50_000_000
LARGEST_ENTRY = 1e100


def named_arrays(given: Arrays, names: Sequence[str], option: str) -> dict[str, Floats]:
    found: dict[str, Floats] = {}
    for written, source in _items(given):
        name = canonical_name(written) if written else names[0] if len(names) == 1 else None
        if name is None or name not in names:
            forms = " or ".join(f"{name}=..." for name in names)
            advice = f"write {forms}" if names else "the problem has no such vector: leave it out"
            raise InputError(f"cannot tell which vector is meant; {advice}", key=option)
        if name in found:
            raise InputError(f"{name} is given twice. Keep one", key=option)
        found[name] = _array(source, option)
    return found


def _items(given: Arrays) -> Iterable[tuple[str, ArraySource]]:
    if given is None or isinstance(given, Mapping):
        return (given or {}).items()
    texts = [given] if isinstance(given, str) else given
    if isinstance(texts, list) and all(isinstance(text, str) for text in texts):
        return map(_split, texts)
    return [("", given)]


def _split(item: str) -> tuple[str, str]:
    name, equals, source = item.partition("=")
    return (name.strip(), source) if equals and not os.path.exists(item) else ("", item)


def _array(source: ArraySource, option: str) -> Floats:
    """A matrix, or a vector from one row or one column."""
    file = None
    if isinstance(source, os.PathLike) or (isinstance(source, str) and os.path.exists(source)):
        file = os.fspath(source)
        if os.path.getsize(file) > LARGEST_FILE:
            raise InputError(f"the limit is {LARGEST_FILE // 10**6} MB", file, option)
    try:
        text = Path(file).read_text(encoding="utf-8-sig") if file else source
        array = np.array(_rows(text) if isinstance(text, str) else text, float)
    except (ValueError, TypeError) as error:
        raise InputError(
            ("" if file else "this is neither a file nor numbers. ")
            + "Give rows of equal length in UTF-8 text, without a header, with commas or spaces "
            f"between decimal numbers ({str(error)[:100]})",
            file,
            option,
        ) from None
    if array.size == 0 or not (abs(array) < LARGEST_ENTRY).all():
        raise InputError(f"give finite numbers, below {LARGEST_ENTRY:g} in size", file, option)
    return np.atleast_1d(array.squeeze())


def _rows(text: str) -> list[list[str]]:
    lines = (line.partition("#")[0].replace("−", "-") for line in text.splitlines())
    return [line.split("," if "," in line else None) for line in lines if line.strip()]
