"""macros.tex: a command for each derived formula, abbreviation and claim."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path

from proofs.claims.conjectures import resolve
from proofs.errors import InputError
from proofs.formula.tree import Expr, Rel
from proofs.language.names import normalize, spell, suggestion
from proofs.latex.page import Page, chains
from proofs.latex.theorem import as_written, telling
from proofs.study.model import Study
from rateproof.api.export.files.material import Material
from rateproof.api.export.names import study_name

_DIGITS = ("Zero", "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine")
_SHORT_COMMANDS = Path(__file__).with_name("latex-commands.txt")
"""The commands of up to eight letters that LaTeX and the report's packages define."""
_RESERVED = re.compile(
    r"end.*|pgf.*|tikz.*|rateproof.*|theorem|thetheorem|var(epsilon|theta|phi|rho|sigma)"
    r"|operatorname|ensuremath|newcommand|newtheorem|maketitle|subsection|paragraph|bottomrule"
    r"|centering|linewidth|allowbreak|text(bf|it|rm|tt|sf|width|superscript|subscript)"
)
_SECOND_STUDY = r"""\ifcsname rateproof macros %(name)s\endcsname
\PackageWarning{rateproof}{Two studies are named %(name)s. The macros are those of the first}\fi
\expandafter\gdef\csname rateproof macros %(name)s\endcsname{}"""


def macros(material: Material) -> str:
    formulas = _formulas(material)
    names = _names(material.study, formulas)
    lines = [_SECOND_STUDY % {"name": study_name(material.study)}]
    for key, formula in formulas.items():
        body, name = _body(material.page, formula), names[key]
        if key in material.study.macros:
            lines.append(_definition(name, body))
        else:
            # Another study's macros may have come first, and then keep their meaning.
            own = _default(study_name(material.study)) + name.removeprefix("rp")
            lines += [rf"\ifdefined\{x}\else{_definition(x, body)}\fi" for x in (name, own)]
    return "".join(f"{line}\n" for line in lines)


def _definition(name: str, body: str) -> str:
    return rf"\newcommand{{\{name}}}{{{body}}}"


def _formulas(material: Material) -> dict[str, Expr | tuple[Rel, ...]]:
    study = material.study
    formulas = {key: value for key, value in material.derivation.formulas.items() if value}
    for name, body in study.defines.items():
        formulas.setdefault(name, resolve(study, body))
    for verdict in material.verdicts:
        theorem = as_written(material.page, verdict.conjecture)
        formulas[f"claim.{verdict.name}"] = theorem.statement
    return formulas


def _body(page: Page, formula: Expr | tuple[Rel, ...]) -> str:
    if isinstance(formula, Expr):
        return page.printer(formula)
    return r", \quad ".join(map(page.line, chains(telling(page, formula) or formula)))


def _names(study: Study, formulas: Mapping[str, object]) -> dict[str, str]:
    names: dict[str, str] = {}
    for key, written in study.macros.items():
        name = written.removeprefix("\\")
        if problem := _objection(key, name, formulas, names):
            raise InputError(problem, study.origin, f"latex.macros.{key}")
        names[key] = name
    for key in formulas:
        name = _default(key)
        while name in names.values():
            name += "X"
        names.setdefault(key, name)
    return names


def _objection(key: str, name: str, keys: Mapping[str, object], taken: Mapping[str, str]) -> str:
    if key not in keys:
        return f"there is no such formula{suggestion(key, keys)}; choose among {', '.join(keys)}"
    if not re.fullmatch("[A-Za-z]+", name):
        return f"{name!r} cannot name a LaTeX command; use only the letters A to Z"
    if _RESERVED.fullmatch(name) or name in _SHORT_COMMANDS.read_text(encoding="ascii").split():
        return f"LaTeX already uses \\{name}; choose another name, such as {_default(key)}"
    if name in taken.values():
        return f"\\{name} is chosen for two formulas; give each its own name"
    return ""


def _default(key: str) -> str:
    """`Y0` is rpYZero, and `eta_optimal` is rpEtaOptimal."""
    words = re.findall("[A-Za-z]+|[0-9]", spell(normalize(key)))
    return "rp" + "".join(_DIGITS[int(w)] if w.isdigit() else w[0].upper() + w[1:] for w in words)
