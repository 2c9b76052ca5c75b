"""The symbols of one study: the user's own, and others chosen so that no two names look alike."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from proofs.errors import InputError
from proofs.formula.tree import (
    PI,
    Expr,
    MapName,
    Named,
    Over,
    Rel,
    Sym,
    Term,
    TermAt,
    VectorName,
    depends_on_index,
    walk,
)
from proofs.language.names import suggestion
from proofs.latex.names import GREEK, typeset, upright
from proofs.latex.printer import Printer
from proofs.study.conjecture import Recurrence
from proofs.study.model import Study, with_lines
from proofs.study.sorts import Sorts
from proofs.study.spelling import Spelling
from proofs.study.steps import advanced

_CONSTANTS = (Sym, Named, VectorName, MapName)
_SHORT = {"eps": "epsilon", "lam": "lambda"}
GRADIENTS = {"grad_f": r"\nabla f", "grad_F": r"\nabla F"}
# A symbol is LaTeX on purpose, but it has no business with files, definitions or the page.
_NOT_A_SYMBOL = re.compile(
    r"(?<!\\)[%#&$]|\^\^|\\\\|\\[][()]|\\$|[^ -~]|[_^]$"
    r"|\\(?:input|include\w*|(?:open|close)(?:in|out)|read|write|immediate|special|csname|catcode"
    r"|[egx]?def|let|(?:re)?newcommand|begin|end\w*|par|usepackage|directlua|pdf\w+)(?![A-Za-z])"
)


def printer_for(study: Study) -> Printer:
    """A printer under which the study's different names look different."""
    nodes = list(dict.fromkeys(walk(*_formulas(study))))
    names = {node.name for node in nodes if isinstance(node, (*_CONSTANTS, Term, TermAt))}
    chosen = {name: _checked(study, name, tex) for name, tex in study.symbols.items()}
    if study.problem is None:
        _refuse_unknown(study, {*names, study.index})
    else:
        chosen = {**GRADIENTS, **chosen}
    usual = {
        short: f"\\{full}" for short, full in _SHORT.items() if short in names and full not in names
    }
    declared = study.setting.declarations if study.setting else ()
    starred = (name for name in names if declared and name.endswith("_star"))
    usual |= {name: typeset(name.removesuffix("_star")) + r"^\star" for name in starred}
    components = frozenset(d.name for d in declared if d.kind == "component")
    printer = Printer(
        study.index, {**usual, **chosen}, components=components, averages=bool(declared)
    )
    printer = _with_indices_above(study, _in_the_papers_notation(study, printer))
    symbols = {**printer.symbols, **_told_apart(study, printer, nodes)}
    summed = any(isinstance(node, Over | TermAt) for node in nodes)
    named = (Named(name, body) for name, body in study.defines.items() if summed or declared)
    return replace(printer, symbols=symbols, varying=tuple(filter(depends_on_index, named)))


def _in_the_papers_notation(study: Study, printer: Printer) -> Printer:
    """Each spelled name is among the symbols too, so that no proof takes its letter."""
    spellings, symbols = dict(study.notation), dict(printer.symbols)
    step = re.escape(printer.name(study.index))
    at_a_step = re.compile(rf"_(?:{step}(?![A-Za-z])|\{{{step}\}})")
    for name, spelling in study.notation.items():
        symbols[name] = spelling.at(lambda _: printer.name(study.index))
        if name in printer.components:  # The paper has f_{ξ_t} at a step, and f_ξ elsewhere.
            symbols[name] = at_a_step.sub("", symbols[name])
            spellings[name] = Spelling(at_a_step.sub("_{#0}", spelling.template), spelling.binding)
    return replace(printer, symbols=symbols, spellings=spellings)


def _with_indices_above(study: Study, printer: Printer) -> Printer:
    """The iterates are x^k, and step sizes stay γ_k."""
    if not study.indices_above:
        return printer
    if setting := study.setting:
        sorts = Sorts(setting, setting.vector_sequences, study.index)
        names = [*setting.vector_sequences]
        names += [f"{name}_{accent}" for name in names for accent in ("bar", "hat", "tilde")]
        names += [name for name, body in study.defines.items() if sorts.is_vector(body)]
    else:
        is_told = any("#" in spelling.template for spelling in study.notation.values())
        names = [] if is_told else [*advanced(*(study.recurrence or Recurrence()).step)]
    spellings = {
        name: Spelling(f"{printer.name(name)}^{{#0}}", "power")
        for name in sorted(names)
        if not re.search("['^]", printer.name(name))
    }
    above = replace(printer, spellings=spellings | dict(printer.spellings))
    firsts = {
        name: above(term)
        for name, named in _first_terms(study).items()
        for term in named
        if printer.name(name) == printer(term)
    }
    return replace(above, symbols={**above.symbols, **firsts})


def _formulas(study: Study) -> Iterator[Expr | Rel]:
    yield from study.assume
    yield from (Named(name, body) for name, body in study.defines.items())
    yield from study.recurrence.relations if study.recurrence else ()
    if study.setting:
        yield from study.setting.formulas
        yield from (declaration.symbol for declaration in study.setting.declarations)
    yield from (study.problem.component, *study.problem.random.values()) if study.problem else ()
    for claim in study.claims:
        yield from (*claim.statement, *claim.when)


def _told_apart(study: Study, printer: Printer, nodes: list[Expr | Rel]) -> dict[str, str]:
    """New symbols for names such as `a0`, which would pass for the term a[0]."""
    first_terms = _first_terms(study)
    taken: dict[str, str] = {printer.name(study.index): study.index}
    taken |= {
        printer(node): f"the sequence {node.name}" for node in nodes if isinstance(node, Term)
    }
    names = {n.name: n for n in nodes if isinstance(n, _CONSTANTS) and n.name.isidentifier()}
    # A derivation may bring in the constant, as a moment of a law.
    if PI in nodes or (study.problem and "pi" in names and "pi" not in study.symbols):
        taken[printer(PI)] = "the constant π"
    renamed = {}
    for name in sorted(names, key=lambda name: (name not in study.symbols, name)):
        symbol = printer(names[name])
        if symbol in taken and symbol not in map(printer, first_terms.get(name, ())):
            if name in study.symbols:
                message = f"{name} would look like {taken[symbol]}; choose another symbol"
                raise InputError(message, study.origin, f"latex.symbols.{name}")
            symbol = renamed[name] = upright(name)
        taken[symbol] = name
    return renamed


def _first_terms(study: Study) -> Mapping[str, list[Term]]:
    """The names that are just another way to write a first term, as in a[0] == a0."""
    if (recurrence := with_lines(study)) is None:
        return {"Y0": [Term("Y", 0, fixed=True)]}
    found: dict[str, list[Term]] = {}
    for relation in recurrence.initial:
        for term, name in ((relation.left, relation.right), (relation.right, relation.left)):
            if relation.op == "==" and isinstance(term, Term) and isinstance(name, _CONSTANTS):
                found.setdefault(name.name, []).append(term)
    return found


def _checked(study: Study, name: str, written: str) -> str:
    symbol = written.strip(" ")
    if len(symbol) > 2 and symbol[0] == symbol[-1] == "$":
        symbol = symbol[1:-1]
    symbol = "".join(f"\\{GREEK[char]} " if char in GREEK else char for char in symbol).strip(" ")
    problem = ""
    if found := _NOT_A_SYMBOL.search(symbol):
        problem = f"{found[0]!r} cannot be part of a symbol"
    elif not symbol or not _balanced(symbol):
        problem = "the symbol is empty, or its braces do not match"
    if problem:
        advice = r"Write math-mode LaTeX in single quotes, such as '\hat{L}'"
        raise InputError(f"{problem}. {advice}", study.origin, f"latex.symbols.{name}")
    return symbol


def _balanced(symbol: str) -> bool:
    braces = re.sub(r"\\.|[^{}]", "", symbol)
    while "{}" in braces:
        braces = braces.replace("{}", "")
    return not braces


def _refuse_unknown(study: Study, names: set[str]) -> None:
    for name in study.symbols:
        if name not in names:
            message = f"the study has no name {name}{suggestion(name, names)}"
            raise InputError(message, study.origin, "latex.symbols")
