"""Proofs, theorems and formulas to and from the JSON of a certificate (docs/certificates.md)."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields
from fractions import Fraction
from typing import Any

from proofs.certificate.proof import (
    ComputedPosition,
    Fact,
    FactBlock,
    Justification,
    Lemma,
    Position,
    PowerOf,
    ProductOf,
    Proof,
    Scaled,
    SequenceDefinition,
    SignTerm,
    Squared,
    SumOf,
    within,
)
from proofs.checker import FORMAT, version_needed
from proofs.formula.tree import (
    BoundVariable,
    Expr,
    If,
    Index,
    MapName,
    Named,
    Num,
    Op,
    Over,
    Rel,
    Sym,
    T,
    Term,
    TermAt,
    VectorName,
    expand,
    parameter,
    term_at,
)
from proofs.study.conjecture import Conjecture, Recurrence
from proofs.study.setting import Declaration, Line, Setting

Certificate = dict[str, Any]


def _rules(kind: type[Justification]) -> Iterator[type[Justification]]:
    for rule in kind.__subclasses__():
        yield from [rule] if hasattr(rule, "keyword") else _rules(rule)


RULES = {rule.keyword: rule for rule in _rules(Justification)}


def to_json(proof: Proof) -> Certificate:
    """In the first version of the format that has all that the proof uses."""
    lemmas = [
        {
            **_unless_empty("variables", [variable.name for variable in lemma.variables]),
            "when": encode_relations(lemma.when),
            "statement": encode_relations(lemma.statement),
            "bases": [_encode_block(base, fact_ids(base)) for base in lemma.bases],
            "step": _encode_block(lemma.step, fact_ids(lemma.step)),
        }
        for lemma in proof.lemmas
    ]
    definitions = [
        {"name": d.name, "formula": encode(expand(d.formula))} for d in proof.definitions
    ]
    content = {
        "theorem": encode_theorem(proof.theorem),
        **_unless_empty("definitions", definitions),
        "lemmas": lemmas,
    }
    return {"format": FORMAT, "version": version_needed(content), **content}


def _unless_empty(key: str, items: list[Any]) -> dict[str, Any]:
    return {key: items} if items else {}


def from_json(data: Certificate) -> Proof:
    """The proof in a certificate that the checker has accepted. Formulas stay as written."""
    lemmas = (
        Lemma(
            tuple(map(decode_relation, lemma["when"])),
            tuple(map(decode_relation, lemma["statement"])),
            tuple(_decode_block(base, {}) for base in lemma["bases"]),
            _decode_block(lemma["step"], {}),
            tuple(map(BoundVariable, lemma.get("variables", ()))),
        )
        for lemma in data["lemmas"]
    )
    definitions = (
        SequenceDefinition(item["name"], decode(item["formula"]))
        for item in data.get("definitions", ())
    )
    return Proof(decode_theorem(data["theorem"]), tuple(lemmas), tuple(definitions))


def fact_ids(block: FactBlock) -> dict[Fact, int]:
    """The number that each fact of a base or a step has in the JSON."""
    return {fact: number for number, fact in enumerate(within(block), 1)}


def encode(node: Expr | Rel) -> Any:
    match node:
        case Num(value):
            return str(value)
        case Sym(name):
            return name
        case VectorName(name):
            return ["vector", name]
        case MapName(name):
            return ["map", name]
        case Index():
            return ["t"]
        case Term(name, offset, fixed):
            return ["fixed" if fixed else "shift", name, offset]
        case TermAt(name, index):
            return ["at", name, encode(index)]
        case BoundVariable(name):
            return ["var", name]
        case Over(name, body, variable, low, high):
            return [name, encode(body), variable.name, encode(low), encode(high)]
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
        **(_encode_setting(conjecture.setting) if conjecture.setting else {}),
    }


def _encode_setting(setting: Setting) -> dict[str, Any]:
    declarations = [
        {
            "name": declaration.name,
            "kind": declaration.kind,
            "of": list(declaration.of),
            "properties": [encode(expand(listed)) for listed in declaration.properties],
        }
        for declaration in setting.declarations
    ]
    lines = [
        {"term": encode(line.term), "value": encode(expand(line.value)), "first": line.first}
        for line in setting.lines
    ]
    return {"let": declarations, "lines": lines}


def _decode_setting(theorem: dict[str, Any]) -> Setting:
    def declaration(item: dict[str, Any]) -> Declaration:
        properties = (Op(name, tuple(map(decode, args))) for name, *args in item["properties"])
        return Declaration(item["name"], item["kind"], tuple(item["of"]), tuple(properties))

    def line(item: dict[str, Any]) -> Line:
        kind, name, offset = item["term"]
        return Line(Term(name, offset, kind == "fixed"), decode(item["value"]), item["first"])

    return Setting(tuple(map(declaration, theorem["let"])), tuple(map(line, theorem["lines"])))


def decode(data: Any) -> Expr:
    """A formula of a certificate that the checker has accepted."""
    match data:
        case str():
            return Num(Fraction(data)) if data[0] in "-0123456789" else parameter(data)
        case ["t"]:
            return T
        case ["vector", name]:
            return VectorName(name)
        case ["map", name]:
            return MapName(name)
        case ["shift" | "fixed" as kind, name, offset]:
            return Term(name, offset, kind == "fixed")
        case ["at", name, index]:
            return term_at(name, decode(index))
        case ["var", name]:
            return BoundVariable(name)
        case ["sum" | "prod" | "min_over" | "max_over" as name, body, variable, low, high]:
            return Over(name, decode(body), BoundVariable(variable), decode(low), decode(high))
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
        _decode_setting(theorem) if "let" in theorem else None,
    )


def _encode_block(block: FactBlock, ids: Mapping[Fact, int]) -> list[Any]:
    return [
        {
            "id": ids[fact],
            "claim": encode(fact.claim),
            "rule": fact.rule.keyword,
            **{
                key: _encode_field(key, value, ids)
                for key, value in vars(fact.rule).items()
                if value or key != "values"
            },
        }
        for fact in block
    ]


def _decode_block(block: list[Any], outer: Mapping[int, Fact]) -> FactBlock:
    known = dict(outer)
    for data in block:
        rule = RULES[data["rule"]]
        values = (_decode_field(key.name, data.get(key.name, ()), known) for key in fields(rule))
        known[data["id"]] = Fact(decode_relation(data["claim"]), rule(*values))
    return tuple(known[data["id"]] for data in block)


def _encode_field(key: str, value: Any, ids: Mapping[Fact, int]) -> Any:
    """A key means the same in every rule that has it. Those not named here hold plain JSON."""
    match key:
        case "at" if isinstance(value, ComputedPosition):
            return ["at", encode(value.index), [ids[bound] for bound in value.bounds]]
        case "at" if value:
            return ["fixed" if value.fixed else "shift", value.offset]
        case "on" | "over" | "index":
            return encode(value)
        case "values":
            return list(map(encode, value))
        case "variable":
            return value.name
        case "block":
            return _encode_block(value, ids)
        case "premises":
            return [ids[premise] for premise in value]
        case "multiplier" | "term":
            return _encode_term(value, ids)
        case "cases":
            return [_encode_block(block, ids) for block in value]
    return value


def _decode_field(key: str, data: Any, known: Mapping[int, Fact]) -> Any:
    match key:
        case "at" if data and data[0] == "at":
            return ComputedPosition(decode(data[1]), tuple(known[number] for number in data[2]))
        case "over" | "index":
            return decode(data)
        case "values":
            return tuple(map(decode, data))
        case "variable":
            return BoundVariable(data)
        case "block":
            return _decode_block(data, known)
        case "at" if data:
            return Position(data[1], data[0] == "fixed")
        case "on":
            return decode_relation(data)
        case "premises":
            return tuple(known[number] for number in data)
        case "multiplier" | "term":
            return _decode_term(data, known)
        case "cases":
            return tuple(_decode_block(block, known) for block in data)
    return data


def _encode_term(term: SignTerm, ids: Mapping[Fact, int]) -> Any:
    match term:
        case Fact():
            return ["fact", ids[term]]
        case Squared(root):
            return ["square", encode(root)]
        case Scaled(factor, inner):
            return ["scale", encode(factor), _encode_term(inner, ids)]
        case SumOf(parts):
            return ["+", *(_encode_term(part, ids) for part in parts)]
        case ProductOf(parts):
            return ["*", *(_encode_term(part, ids) for part in parts)]
        case PowerOf(base, exponent):
            return ["power", _encode_term(base, ids), exponent]
    return str(term)


def _decode_term(data: Any, known: Mapping[int, Fact]) -> SignTerm:
    match data:
        case ["fact", number]:
            return known[number]
        case ["square", root]:
            return Squared(decode(root))
        case ["scale", factor, inner]:
            return Scaled(decode(factor), _decode_term(inner, known))
        case ["+", *parts]:
            return SumOf(tuple(_decode_term(part, known) for part in parts))
        case ["*", *parts]:
            return ProductOf(tuple(_decode_term(part, known) for part in parts))
        case ["power", base, exponent]:
            return PowerOf(_decode_term(base, known), exponent)
    return Fraction(data)
