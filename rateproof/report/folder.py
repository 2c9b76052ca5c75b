"""A folder of exported files, kept up to date without ever losing a user's work.

A manifest in the folder holds the digest of each file as it was written. A file may be replaced or
removed only while it still has that digest.
"""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from proofs.errors import InputError, argument
from rateproof.report.files import encoded
from rateproof.report.files import write as write_file

MANIFEST = "rateproof-files.json"

Files = Mapping[str, str | bytes]


@dataclass(frozen=True)
class Changes:
    stale: tuple[str, ...]
    """Files that are missing, or differ from what the study now gives."""
    obsolete: tuple[str, ...]
    """Files of an earlier export, untouched since, that the study no longer gives."""
    abandoned: tuple[str, ...]
    """The same, but edited since: they are the user's now."""


def compare(folder: Path, files: Files, suffixes: tuple[str, ...]) -> Changes:
    """What writing would change. Earlier files with other suffixes belong to other formats."""
    earlier = {
        name: _holds(folder / name, digest)
        for name, digest in _manifest(folder).items()
        if name.endswith(suffixes) and name not in files and (folder / name).is_file()
    }
    return Changes(
        tuple(name for name, data in files.items() if not _holds(folder / name, _digest(data))),
        tuple(name for name, untouched in earlier.items() if untouched),
        tuple(name for name, untouched in earlier.items() if not untouched),
    )


def untouched(folder: Path) -> dict[str, str]:
    """The text files that are still as they were written."""
    found = {}
    for name, digest in _manifest(folder).items():
        if _holds(folder / name, digest):
            with suppress(UnicodeDecodeError):
                found[name] = (folder / name).read_bytes().replace(b"\r\n", b"\n").decode()
    return found


def seals(folder: Path) -> dict[str, object]:
    """What the writers of the files have noted about their making."""
    noted = _listing(folder).get("seals")
    return noted if isinstance(noted, dict) else {}


def write(
    folder: Path, files: Files, suffixes: tuple[str, ...], noted: Mapping[str, object] = {}
) -> Changes:
    """Bring the folder up to date, or refuse before anything is written."""
    changes, manifest = compare(folder, files, suffixes), _manifest(folder)
    refuse_conflicts(folder, changes.stale)
    folder.mkdir(parents=True, exist_ok=True)
    try:
        for name in changes.obsolete:
            (folder / name).unlink()
        for name in changes.stale:
            write_file(folder / name, files[name])
            manifest[name] = _digest(files[name])
        manifest = {
            name: digest for name, digest in manifest.items() if not name.endswith(suffixes)
        }
        manifest |= {name: _digest(data) for name, data in files.items()}
    finally:  # After a failed write, the files already written must still count as ours.
        noted = {**seals(folder), **noted}
        listing = {"rateproof": manifest, **({"seals": noted} if noted else {})}
        write_file(folder / MANIFEST, json.dumps(listing, indent=2, sort_keys=True) + "\n")
    return changes


def refuse_conflicts(folder: Path, names: Iterable[str]) -> None:
    """Raise `InputError` if one of these files is the user's, or has been edited."""
    manifest = _manifest(folder)
    conflicts = [
        f"{name} ({'edited since it was written' if name in manifest else 'not from rateproof'})"
        for name in names
        if os.path.lexists(folder / name) and not _holds(folder / name, manifest.get(name))
    ]
    if conflicts:
        raise InputError(
            f"nothing was written, because this would overwrite {', '.join(conflicts)}. "
            f"Move or delete what is in the way, or choose another folder with {argument('out')}",
            str(folder),
        )


def _manifest(folder: Path) -> dict[str, str]:
    # Only a file in the folder itself can be ours, whatever the list says.
    listed = _listing(folder).get("rateproof", {})
    return {name: digest for name, digest in listed.items() if Path(name).name == name}


def _listing(folder: Path) -> dict[str, Any]:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"this is a file; {argument('out')} needs a folder", str(folder))
    path = folder / MANIFEST
    if not os.path.lexists(path):
        return {}
    with suppress(OSError, ValueError):
        listing = json.loads(path.read_bytes())
        if isinstance(listing, dict) and isinstance(listing.get("rateproof"), dict):
            return listing
    raise InputError(
        "this is not the list of files that rateproof keeps. Restore it, move it away, "
        f"or choose another folder with {argument('out')}",
        str(path),
    )


def _holds(path: Path, digest: str | None) -> bool:
    """A link is never ours. Line ends that git has converted are no edit."""
    if path.is_symlink() or not path.is_file():
        return False
    data = path.read_bytes()
    return digest in (_digest(data), _digest(data.replace(b"\r\n", b"\n")))


def _digest(data: str | bytes) -> str:
    return hashlib.sha256(encoded(data)).hexdigest()
