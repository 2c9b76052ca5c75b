"""How the kernel's functions are compiled."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import njit
from numba.core.caching import FunctionCache

Function = TypeVar("Function", bound=Callable[..., object])


def compiled(**options: bool) -> Callable[[Function], Function]:
    """IEEE arithmetic, so 1/0 is ∞. Nothing is allocated, so references need no counting."""
    return cast("Callable[[Function], Function]", njit(error_model="numpy", _nrt=False, **options))


def cached(function: Function) -> Function:
    """Keep a compiled function on disk, if there is a folder that can be written."""
    dispatcher: Any = function
    with suppress(RuntimeError):  # Numba found no such folder.
        dispatcher._cache = _Cache(dispatcher.py_func)
    return function


class _Cache(FunctionCache):  # type: ignore[misc]
    """Numba's own watches only the function's file, and fails if its disk is full or damaged."""

    def __init__(self, function: Callable[..., object]) -> None:
        super().__init__(function)
        sources = sorted(Path(__file__).parent.glob("*.py"))
        self._sources = sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()

    def _index_key(self, *arguments: object) -> tuple[object, ...]:
        return (*super()._index_key(*arguments), self._sources)

    def load_overload(self, *arguments: object) -> object:
        try:
            return super().load_overload(*arguments)
        except Exception:  # Unpickling a damaged file can raise anything.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, *arguments: object) -> None:
        with suppress(OSError):
            super().save_overload(*arguments)
