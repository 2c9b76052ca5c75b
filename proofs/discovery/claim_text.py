"""Write claims as a user would paste them, and read them back as the study would."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import TypeVar

from proofs.formula.text import chains, text
from proofs.formula.tree import Expr, If, Rel, Term, substitute, terms
from proofs.language import Vocabulary
from proofs.study.let_names import let_names
from proofs.study.model import DERIVED_NAMES, DERIVED_SEQUENCES, Claim, Hint, Study, everywhere
from proofs.study.reader import Reader
from proofs.study.setting_text import declaration_text
from proofs.study.step_rules import as_written

Holder = TypeVar("Holder")


def filled(holder: Holder, values: Mapping[Expr, Expr]) -> Holder:
    return everywhere(holder, lambda node: substitute(node, values))


def reader_of(study: Study) -> Reader:
    found: list[Expr | Rel] = []
    everywhere(replace(study, doubts=()), found.append)
    derived = DERIVED_SEQUENCES if study.problem else frozenset()
    own = Vocabulary.of(*found)
    vocabulary = Vocabulary({*own.names, *abbreviations(study)}, {*own.sequences, *derived})
    if (setting := study.setting) is None:
        return Reader(study.index, vocabulary, derived, study.defines)
    entries = {d.name: declaration_text(d, setting, study.index) for d in setting.declarations}
    let = let_names(entries, {}, study.index)
    vocabulary = replace(
        vocabulary,
        names={*vocabulary.names, *entries},
        sequences=vocabulary.sequences - entries.keys(),
        has_let=True,
        maps=let.maps,
        vectors=entries.keys() - let.maps.keys(),
        random={d.name for d in setting.declarations if d.kind == "component"},
    )
    return Reader(study.index, vocabulary, derived, study.defines, let=let)


def abbreviations(study: Study) -> frozenset[str]:
    """The names that stand for formulas in this study's claims."""
    return frozenset(study.defines) | (DERIVED_NAMES if study.problem else frozenset())


def as_pasted(holder: Holder, reader: Reader) -> Holder:
    """What the study would make of the printed form. That, and nothing else, gets proved."""

    def reread(node: Expr | Rel) -> Expr | Rel:
        printed = text(node, reader.index)
        if isinstance(node, Rel):
            return reader.relations([printed], "claim")[0]
        return reader.formula(printed, "claim")

    return everywhere(holder, reread)


def standing_alone(claim: Claim) -> Claim | None:
    """A bound with its conditions folded into the statement, which says nothing where they fail."""
    match claim.statement:
        case (Rel(op, Term() as term, bound),) if claim.when and not terms(*claim.when):
            for condition in reversed(claim.when):
                bound = If(condition, bound, term)
            return replace(claim, statement=(Rel(op, term, bound),), when=())
    return None


def as_toml(claim: Claim, index: str) -> str:
    """The claim as a table to append to the study."""
    when = [*chains(claim.when, index), *(f"integer({name})" for name in sorted(claim.integers))]
    entries = {
        "name": _quoted(claim.name),
        "step": claim.step and _quoted(as_written(claim.step, index)),
        "statement": _quoted(statement_text(claim, index)),
        "when": when and _quoted(when),
        "always": (claim.always or claim.pointwise) and _quoted(chains(claim.always, index)),
        "uses": claim.uses and _quoted(claim.uses),
        "invariant": claim.invariants
        and f"[{', '.join(_inline(hint, index) for hint in claim.invariants)}]",
    }
    return "\n".join(
        ["[[claim]]", *(f"{key} = {value}" for key, value in entries.items() if value)]
    )


def statement_text(claim: Claim | Hint, index: str) -> str:
    return " and ".join(chains(claim.statement, index))


def _inline(hint: Hint, index: str) -> str:
    statement = _quoted(statement_text(hint, index))
    when = _quoted(chains(hint.when, index))
    return f"{{statement = {statement}, when = {when}}}" if hint.when else statement


def _quoted(value: object) -> str:
    """JSON's strings, and its lists of them, are TOML's too."""
    return json.dumps(value, ensure_ascii=False)
