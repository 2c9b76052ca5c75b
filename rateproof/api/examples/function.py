"""The bundled studies."""

from __future__ import annotations

import tomllib
from dataclasses import asdict, dataclass
from typing import overload

from proofs.views import Printable
from rateproof.report.shown import Tabled
from rateproof.studies import bundled_names, bundled_text


@dataclass(frozen=True, repr=False)
class Example(Printable):
    name: str
    title: str
    source: str
    kind: str
    """`let`, `problem`, `recurrence`, or `parameters` for claims about parameters alone."""
    claims: tuple[str, ...]
    text: str
    """The study file."""

    def to_json(self) -> dict[str, object]:
        return {**asdict(self), "claims": list(self.claims)}

    def __repr__(self) -> str:
        return f"<Example {self.name}>"

    def __str__(self) -> str:
        return self.text

    def _repr_markdown_(self) -> str:
        from proofs.study.files import study_from_text

        return study_from_text(self.text, self.name)._repr_markdown_()


@dataclass(frozen=True, repr=False)
class Gallery(Tabled):
    studies: tuple[Example, ...]

    def to_json(self) -> dict[str, object]:
        listed = [example.to_json() for example in self.studies]
        return {"studies": [{k: v for k, v in entry.items() if k != "text"} for entry in listed]}

    _view = "rateproof.api.examples.view:listed"

    def _gist(self) -> str:
        return f"of {len(self.studies)} studies"


@overload
def examples(name: None = None) -> Gallery: ...
@overload
def examples(name: str) -> Example: ...
def examples(name: str | None = None) -> Gallery | Example:
    """All bundled studies, or the one with this name."""
    return Gallery(tuple(map(_example, bundled_names()))) if name is None else _example(name)


def _example(name: str) -> Example:
    text = bundled_text(name)
    keys = tomllib.loads(text)
    return Example(
        name=name,
        title=keys.get("title", ""),
        source=keys.get("source", ""),
        kind=next(
            (kind for kind in ("let", "problem", "recurrence") if kind in keys), "parameters"
        ),
        claims=tuple(claim["name"] for claim in keys.get("claim", ())),
        text=text,
    )
