"""The folder in which `check` keeps NAME.json, the proof or the counterexample of each claim."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from proofs import checker
from proofs.certificate import counterexample
from proofs.certificate.verdict import Verdict
from proofs.study.model import Claim
from rateproof.report import files

OURS = re.compile(rf'"format"\s*:\s*"({checker.FORMAT}|{counterexample.FORMAT})"'.encode())


def reserved_paths(
    folder: str | os.PathLike[str] | None, claims: Iterable[Claim]
) -> dict[str, Path]:
    """Where each file goes. Refuses at once if that would replace one that is not ours."""
    if folder is None:
        return {}
    paths = {claim.name: Path(folder, f"{claim.name}.json") for claim in claims}
    for path in paths.values():
        _reserve(path)
    return paths


def save(verdicts: Iterable[Verdict], paths: Mapping[str, Path]) -> None:
    """An undecided claim leaves an earlier file alone: it may be the only copy of a proof."""
    for verdict in (verdict for verdict in verdicts if verdict.name in paths):
        path, found = paths[verdict.name], verdict.counterexample
        _reserve(path)
        if data := found.to_json() if found else verdict.certificate:
            files.write(path, json.dumps(data) + "\n")


def _reserve(path: Path) -> None:
    files.reserve(path, lambda text: bool(OURS.search(text[:100])), "a certificate", "certificates")
