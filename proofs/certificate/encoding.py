"""Formulas and theorems to and from the JSON of a certificate (docs/certificates.md)."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import Any

from proofs.formula.tree import Expr, If, Index, Named, Num, Op, Rel, Sym, T, Term, expand
from proofs.study.conjecture import Conjecture, Recurrence

Certificate = dict[str, Any]


def encode(node: Expr | Rel) -> Any:
    match node:
        case Num(value):
            return str(value)
        case Sym(name):
            return name
        case Index():
            return ["t"]
        case Term(name, offset, fixed):
            return ["fixed" if fixed else "shift", name, offset]
        case Named(_, body):
            return encode(body)
        case If(condition, then, otherwise):
            return ["if", encode(condition), encode(then), encode(otherwise)]
        case Op(name, args):
            return [name, *map(encode, args)]
        case Rel(op, left, right):
            return [op, encode(left), encode(right)]
    raise TypeError(f"not a formula: {node!r}")


def encode_relations(relations: Iterable[Rel]) -> list[Any]:
    return [encode(expand(relation)) for relation in relations]


def encode_theorem(conjecture: Conjecture) -> dict[str, Any]:
    recurrence = conjecture.recurrence
    return {
        "name": conjecture.name,
        "index": conjecture.index,
        "start": recurrence.start,
        "integers": sorted(conjecture.integers),
        "assume": encode_relations(conjecture.assume),
        "initial": encode_relations(recurrence.initial),
        "step": encode_relations(recurrence.step),
        "always": encode_relations(recurrence.always),
        "known": encode_relations(recurrence.known),
        "when": encode_relations(conjecture.when),
        "statement": encode_relations(conjecture.statement),
    }


def all_facts(lemmas: Iterable[Any]) -> Iterator[dict[str, Any]]:
    pending = [fact for lemma in lemmas for b in (*lemma["bases"], lemma["step"]) for fact in b]
    while pending:
        yield (fact := pending.pop())
        pending += [inner for block in fact.get("cases", ()) for inner in block]


def decode(data: Any) -> Expr:
    """A formula of a certificate that the checker has accepted."""
    match data:
        case str():
            return Num(Fraction(data)) if data[0] in "-0123456789" else Sym(data)
        case ["t"]:
            return T
        case ["shift" | "fixed" as kind, name, offset]:
            return Term(name, offset, kind == "fixed")
        case ["if", condition, then, otherwise]:
            return If(decode_relation(condition), decode(then), decode(otherwise))
    return Op(data[0], tuple(map(decode, data[1:])))


def decode_relation(data: Any) -> Rel:
    return Rel(data[0], decode(data[1]), decode(data[2]))


def decode_theorem(theorem: dict[str, Any]) -> Conjecture:
    def relations(key: str) -> tuple[Rel, ...]:
        return tuple(map(decode_relation, theorem[key]))

    hypotheses = map(relations, ("initial", "step", "always", "known"))
    return Conjecture(
        theorem["name"],
        relations("statement"),
        relations("when"),
        relations("assume"),
        frozenset(theorem["integers"]),
        Recurrence(theorem["start"], *hypotheses),
        theorem["index"],
    )
