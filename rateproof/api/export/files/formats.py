"""The formats of `export`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from proofs.errors import InputError, argument
from rateproof.api.export.files.material import Material, Output

CLASSES_SEARCHES = "classes.searches.json"


@dataclass(frozen=True)
class Format:
    name: str
    make: Callable[[Material], Output]
    suffixes: tuple[str, ...]
    """Of the files that it writes, and so may remove when they are no longer needed."""


# A format is loaded only if its files have to be made.
def _latex(material: Material) -> Output:
    from rateproof.api.export.files.report import latex_files

    return latex_files(material)


def _coq(material: Material) -> Output:
    from rateproof.api.export.files.coq import coq_files

    return coq_files(material)


FORMATS: Mapping[str, Format] = {
    "latex": Format("latex", _latex, (".tex", ".dat", CLASSES_SEARCHES)),
    "coq": Format("coq", _coq, (".v",)),
}


def read_formats(names: str | Iterable[str]) -> list[Format]:
    listed = names.split(",") if isinstance(names, str) else names
    chosen = dict.fromkeys(name.strip().lower() for name in listed if name.strip())
    if not chosen or not chosen.keys() <= FORMATS.keys():
        choices = f"choose among {', '.join(FORMATS)}, separated by commas"
        raise InputError(
            f"{','.join(chosen)!r} is not a list of formats; {choices}", key=argument("format")
        )
    return [FORMATS[name] for name in FORMATS if name in chosen]
