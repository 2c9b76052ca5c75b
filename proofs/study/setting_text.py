"""The declarations and lines of a `Setting`, as a study file has them."""

from __future__ import annotations

from proofs.formula.text import text
from proofs.formula.tree import Expr, MapName, Op, Term, rewrite
from proofs.study.let_entries import PROPERTIES
from proofs.study.setting import DRAWS, Declaration, Line, Setting


def declaration_text(declaration: Declaration, setting: Setting, index: str = "t") -> str:
    """What follows `name =` under `[let]`."""
    sets = [name for name in declaration.of if setting.declared[name].kind == "convex_set"]
    summed = " + ".join(name for name in declaration.of if name not in sets)
    listed = [text(own, index) if own.args else own.name for own in declaration.properties]
    arguments = ", ".join(filter(None, (summed, *sets, *listed)))
    has_brackets = arguments or declaration.kind in PROPERTIES
    return f"{declaration.kind}({arguments})" if has_brackets else declaration.kind


def line_text(line: Line, setting: Setting, start: int = 0, index: str = "t") -> str:
    """An entry of `initial` or `step`. One that begins after `start` says so."""

    def undated(part: Expr) -> Expr:
        is_draw = isinstance(part, Term) and part.name in setting.declared
        return MapName(part.name) if isinstance(part, Term) and is_draw else part

    sign = "~" if isinstance(line.value, Op) and line.value.name in DRAWS else "="
    since = "" if line.first in (None, start) else f" for {index} >= {line.first}"
    return f"{text(line.term, index)} {sign} {text(rewrite(line.value, undated), index)}{since}"


def setting_text(setting: Setting, start: int = 0, index: str = "t") -> dict[str, list[str]]:
    """All of it, under the keys `let`, `initial` and `step`."""
    lines = [(line.term.fixed, line_text(line, setting, start, index)) for line in setting.lines]
    return {
        "let": [f"{d.name} = {declaration_text(d, setting, index)}" for d in setting.declarations],
        "initial": [shown for fixed, shown in lines if fixed],
        "step": [shown for fixed, shown in lines if not fixed],
    }
