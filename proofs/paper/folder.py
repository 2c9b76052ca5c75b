"""The files of a paper. Only those beneath its folder are read."""

from __future__ import annotations

import os
from pathlib import Path

from proofs.errors import InputError
from proofs.paper.pieces import TexPiece, pieces_of

MAX_BYTES = 2_000_000
MAX_FILES = 500


class Folder:
    def __init__(self, main: Path, shown: Path) -> None:
        self.root, self.shown = Path(os.path.realpath(main.parent)), shown.parent
        self.files = self.size = 0

    def find(self, *names: str) -> Path | None:
        """The first of these files that exists."""
        for name in (name for name in names if "\0" not in name):
            path = Path(os.path.realpath(self.root / name))
            if not path.is_relative_to(self.root):
                raise InputError(f"{name} lies outside the paper's folder, so it is not read")
            if os.path.isfile(path):
                return path
        return None

    def read(self, path: Path) -> list[TexPiece]:
        name = (self.shown / path.relative_to(self.root)).as_posix()
        try:
            with path.open("rb") as file:
                content = file.read(MAX_BYTES + 1)
        except OSError as error:
            raise InputError(f"cannot read {name}: {error.strerror}") from None
        self.files, self.size = self.files + 1, self.size + len(content)
        if self.files > MAX_FILES or self.size > MAX_BYTES:
            raise InputError(f"the paper is past the limit of {MAX_FILES} files with 2 MB in all")
        if b"\0" in content or content.startswith(b"%PDF"):
            raise InputError(f"{name} is not LaTeX source in UTF-8; save it as that")
        lines = content.removeprefix(b"\xef\xbb\xbf").splitlines()
        return list(pieces_of("".join(f"{_decoded(line)}\n" for line in lines), name))


def _decoded(line: bytes) -> str:
    try:
        return line.decode("utf-8")
    except UnicodeDecodeError:
        return line.decode("latin-1")
