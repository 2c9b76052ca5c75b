"""The one way to write a file: whole or not at all, and never over one that is not ours."""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from proofs.errors import InputError, argument


def reserve(path: Path, is_ours: Callable[[bytes], bool], kind: str, chosen_by: str) -> None:
    """Refuse, before any work is done, if writing `path` would lose a file that is not `kind`.

    `chosen_by` is the argument with which the user chose the place.
    """
    if exists(path, chosen_by) and not is_ours(path.read_bytes()):
        raise refusal(path, f"is not {kind}", chosen_by)
    path.parent.mkdir(parents=True, exist_ok=True)


def exists(path: Path, chosen_by: str) -> bool:
    """Whether there is a file. A folder or a device in its place is refused."""
    if path.exists() and not path.is_file():
        raise InputError(f"this is not a file. {_advice(chosen_by)}", str(path))
    return path.exists()


def refusal(path: Path, problem: str, chosen_by: str) -> InputError:
    advice = f"{_advice(chosen_by)}, or move or delete the file"
    return InputError(f"this file {problem}, so it was left as it is. {advice}", str(path))


def write(path: Path, content: str | bytes | Iterable[str]) -> None:
    """Text goes out as UTF-8. An interruption or a full disk leaves the earlier file intact."""
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=target.parent) as folder:
        with (draft := Path(folder, target.name)).open("wb") as file:
            parts = [content] if isinstance(content, str | bytes) else content
            file.writelines(map(encoded, parts))
        if target.exists():
            shutil.copymode(target, draft)
        os.replace(draft, target)


def encoded(content: str | bytes) -> bytes:
    return content.encode() if isinstance(content, str) else content


def _advice(chosen_by: str) -> str:
    return f"Choose another name for {argument(chosen_by)}"
