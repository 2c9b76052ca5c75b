"""The bundled studies: every `.toml` file under this folder, named by its stem."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TypeAlias

from proofs.errors import InputError
from proofs.language.names import suggestion
from proofs.study.files import read_study, study_from_text
from proofs.study.model import Study

StudyLike: TypeAlias = Study | str | os.PathLike[str]


def _files() -> dict[str, Path]:
    return {path.stem: path for path in Path(__file__).parent.rglob("*.toml")}


def bundled_names() -> tuple[str, ...]:
    return tuple(sorted(_files()))


def bundled_text(name: str) -> str:
    files = _files()
    if name not in files:
        raise InputError(
            f"no bundled study has this name{suggestion(name, files)}; "
            "`rateproof examples` lists them",
            name,
        )
    return files[name].read_text(encoding="utf-8")


def load_without_let(study: StudyLike, verb: str) -> Study:
    """For a verb that needs numbers, or one particular problem."""
    loaded = load(study)
    if loaded.setting is not None:
        raise InputError(
            f"`{verb}` needs a [problem] or a [recurrence] of numbers, and this study is about "
            "every choice of what [let] declares; `rateproof check` decides its claims",
            loaded.origin,
            "let",
        )
    return loaded


def bundled_study(name: str) -> Study:
    """Never a user's file of the same name."""
    return study_from_text(bundled_text(name), name)


def load(study: StudyLike) -> Study:
    """The study at a path, or the bundled study of that name. A file of that name comes first."""
    if isinstance(study, Study):
        return study
    name = os.fspath(study)
    if name in _files() and not os.path.isfile(name):
        return bundled_study(name)
    if os.path.exists(name):
        return read_study(name)
    nearby = [str(path) for path in Path(name).parent.glob("*.toml")]
    raise InputError(
        f"no such file or bundled study{suggestion(name, [*nearby, *_files()])}; "
        "`rateproof examples` lists the bundled ones",
        name,
    )
