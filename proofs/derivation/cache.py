"""Derive each study once per process."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, wraps
from typing import TypeVar

from proofs.study.model import Study

Result = TypeVar("Result")


@dataclass(frozen=True)
class _Key:
    """A study holds dictionaries, so it compares but does not hash."""

    study: Study

    def __hash__(self) -> int:
        return hash((self.study.origin, self.study.assume))


def per_study(compute: Callable[[Study], Result]) -> Callable[[Study], Result]:
    cached = lru_cache(maxsize=16)(lambda key: compute(key.study))

    @wraps(compute)
    def lookup(study: Study) -> Result:
        return cached(_Key(study))

    return lookup
