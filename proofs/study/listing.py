"""A study as it was read, in lines of text."""

from __future__ import annotations

from dataclasses import replace

from proofs.formula.text import text, with_range
from proofs.formula.tree import Expr, Rel
from proofs.study.model import Study, places
from proofs.study.setting_text import setting_text


def listing(study: Study) -> str:
    index, start = study.index, study.recurrence.start if study.recurrence else 0

    def shown(node: Expr | Rel) -> str:
        if isinstance(node, Expr):
            return text(node, index)
        relation, where = with_range(node, index)
        return text(relation, index) + where

    entries: dict[str, list[str]] = {"integers": sorted(study.integers)}
    if study.setting:
        parts = setting_text(study.setting, start, index).items()
        entries |= {key if key == "let" else f"recurrence.{key}": lines for key, lines in parts}
    if algorithm := study.algorithm:
        entries["algorithm.method"] = [algorithm.method]
        entries["algorithm.step"] = [algorithm.step] if isinstance(algorithm.step, str) else []
    entries["recurrence.start"] = [str(start)] * bool(start)
    for key, nodes in places(replace(study, setting=None)):
        entries.setdefault(key, []).extend(map(shown, nodes))
    rows = (f"  {key}: {'; '.join(lines)}" for key, lines in entries.items() if lines)
    return "\n".join([study.title or study.origin, *rows])
