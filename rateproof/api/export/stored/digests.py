"""Digests that are the same on every machine: of data, and of rateproof's own code."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping, Set
from dataclasses import fields, is_dataclass
from fractions import Fraction
from functools import cache
from pathlib import Path

_PACKAGES = [Path(__file__).parents[4] / name for name in ("proofs", "numerics", "rateproof")]
_SOURCES = (".py", ".toml", ".txt", ".v")


def digest(*items: object) -> str:
    """Of JSON data, formulas and other dataclasses."""
    return hashlib.sha256(json.dumps(items, default=_as_json).encode()).hexdigest()[:32]


def _as_json(item: object) -> object:
    if is_dataclass(item):
        return [type(item).__name__, *(getattr(item, field.name) for field in fields(item))]
    if isinstance(item, Fraction):
        return str(item)
    if isinstance(item, Set):
        return sorted(item)
    if isinstance(item, Mapping):
        return dict(item)
    raise TypeError(f"no digest is defined for {item!r}")


@cache
def code_digest() -> str:
    """Two installations from a git URL may differ under one version number."""
    whole = hashlib.sha256()
    for package in _PACKAGES:
        paths = (path for path in package.rglob("*") if path.suffix in _SOURCES)
        for path in sorted(paths, key=lambda path: path.parts):
            whole.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return whole.hexdigest()[:32]
