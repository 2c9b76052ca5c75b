"""The proof of a theorem about vectors, and its JSON (docs/vector-certificates.md).

It is a chain of links. Each link is a statement at every t, with the rule by which it follows from
the hypotheses and from earlier links. Links are compared by identity.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from proofs.certificate.encoding import (
    Certificate,
    decode,
    decode_relation,
    decode_theorem,
    encode,
    encode_relations,
    encode_theorem,
)
from proofs.certificate.proof import HypothesisKind, Position
from proofs.checker import FORMAT, VERSION
from proofs.formula.tree import Expr, Rel, expand
from proofs.study.conjecture import Conjecture


@dataclass(frozen=True)
class Citation:
    """One relation of the theorem's hypotheses, of this link's `when`, or of an earlier link."""

    source: HypothesisKind | Literal["when"] | Link
    number: int = 0
    at: Position | None = None
    """None for `assume`, `initial` and `when`."""


@dataclass(frozen=True)
class ListedFact:
    """An instance of a line of the checker's list, such as `convex` at two points."""

    name: str
    args: tuple[Expr, ...] = ()


@dataclass(frozen=True)
class WeightedFact:
    """weight × (right − left) of a fact or, with `mean`, the expectation of that."""

    weight: Expr
    fact: Citation | ListedFact
    mean: bool = False


@dataclass(frozen=True)
class ByCombination:
    """Right − left of each relation is the sum of its part, once the lines are put in."""

    parts: tuple[tuple[WeightedFact, ...], ...]
    premises: tuple[Citation, ...] = ()
    """They give the signs of the weights, the facts' conditions, and the domains."""
    depth: int = 0
    """The lines of the steps from t − depth on are put in. Earlier terms stay as they are."""


@dataclass(frozen=True)
class ByScalars:
    """A scalar theorem, in which names stand for formulas that may speak of vectors."""

    quantities: Mapping[str, Expr]
    premises: tuple[Citation, ...]
    """One for each of its hypotheses, in the order assume, initial, step, always."""
    certificate: Certificate = field(repr=False)


@dataclass(frozen=True)
class BySplit:
    """The same statement twice: with `on`, which is a <= b, added to `when`, and with b < a."""

    on: Rel
    cases: tuple[Link, Link]
    premises: tuple[Citation, ...] = ()
    """They show that `on` is defined."""


@dataclass(frozen=True)
class ByFirstIndices:
    """The statement at each of the first indices, and then from the next one on."""

    firsts: tuple[Link, ...]
    rest: Link


LinkRule: TypeAlias = ByCombination | ByScalars | BySplit | ByFirstIndices


@dataclass(frozen=True, eq=False)
class Link:
    """At every t ≥ start, almost surely: if `when` holds, `statement` is defined and true."""

    when: tuple[Rel, ...]
    statement: tuple[Rel, ...]
    rule: LinkRule = field(repr=False)

    @property
    def supports(self) -> tuple[Link, ...]:
        """The links on which this rests directly."""
        cited: list[Citation | ListedFact]
        match self.rule:
            case BySplit(_, cases, premises):
                cited = [*premises, *map(Citation, cases)]
            case ByFirstIndices(firsts, rest):
                return (*firsts, rest)
            case ByCombination(parts, premises):
                cited = [*premises, *(term.fact for part in parts for term in part)]
            case ByScalars(_, premises):
                cited = [*premises]
        sources = (fact.source for fact in cited if isinstance(fact, Citation))
        return tuple(dict.fromkeys(source for source in sources if isinstance(source, Link)))


@dataclass(frozen=True)
class VectorProof:
    theorem: Conjecture
    conclusion: Link

    @property
    def links(self) -> list[Link]:
        """Each after those that it rests on. The last is the theorem."""
        seen: set[Link] = set()

        def ordered(link: Link) -> Iterator[Link]:
            if link not in seen:
                seen.add(link)
                for support in link.supports:
                    yield from ordered(support)
                yield link

        return list(ordered(self.conclusion))

    def to_json(self) -> Certificate:
        numbers = {link: number for number, link in enumerate(self.links)}
        return {
            "format": FORMAT,
            "version": VERSION,
            "theorem": encode_theorem(self.theorem),
            "links": [_encode_link(link, numbers) for link in numbers],
        }

    @staticmethod
    def from_json(data: Certificate) -> VectorProof:
        """The proof in a certificate that the checker has accepted."""
        links: list[Link] = []
        for item in data["links"]:
            when, statement = (map(decode_relation, item[key]) for key in ("when", "statement"))
            links.append(Link(tuple(when), tuple(statement), _decode_rule(item, links)))
        return VectorProof(decode_theorem(data["theorem"]), links[-1])


def _encode_link(link: Link, numbers: Mapping[Link, int]) -> dict[str, Any]:
    def fact(cited: Citation | ListedFact) -> dict[str, Any]:
        if isinstance(cited, ListedFact):
            return {"name": cited.name, "args": [encode(expand(arg)) for arg in cited.args]}
        source = numbers[cited.source] if isinstance(cited.source, Link) else cited.source
        place = cited.at and ["fixed" if cited.at.fixed else "shift", cited.at.offset]
        return {"source": source, "number": cited.number, "at": place}

    def weighted(term: WeightedFact) -> dict[str, Any]:
        return {"weight": encode(expand(term.weight)), "fact": fact(term.fact), "mean": term.mean}

    rule: dict[str, Any]
    match link.rule:
        case ByCombination(parts, premises, depth):
            rule = {"rule": "combination", "depth": depth, "premises": list(map(fact, premises))}
            rule["parts"] = [list(map(weighted, part)) for part in parts]
        case ByScalars(quantities, premises, certificate):
            named = {name: encode(expand(formula)) for name, formula in quantities.items()}
            rule = {"rule": "scalars", "quantities": named, "premises": list(map(fact, premises))}
            rule["certificate"] = certificate
        case BySplit(on, cases, premises):
            rule = {"rule": "split", "on": encode(expand(on)), "cases": [numbers[c] for c in cases]}
            rule["premises"] = list(map(fact, premises))
        case ByFirstIndices(firsts, rest):
            rule = {"rule": "firsts", "firsts": [numbers[f] for f in firsts], "rest": numbers[rest]}
    said = {"when": encode_relations(link.when), "statement": encode_relations(link.statement)}
    return said | rule


def _decode_rule(data: dict[str, Any], links: Sequence[Link]) -> LinkRule:
    def citation(item: dict[str, Any]) -> Citation:
        source = links[item["source"]] if isinstance(item["source"], int) else item["source"]
        place = item["at"] and Position(item["at"][1], item["at"][0] == "fixed")
        return Citation(source, item["number"], place)

    def weighted(item: dict[str, Any]) -> WeightedFact:
        fact = item["fact"]
        listed = "name" in fact and ListedFact(fact["name"], tuple(map(decode, fact["args"])))
        return WeightedFact(decode(item["weight"]), listed or citation(fact), item["mean"])

    premises = tuple(map(citation, data.get("premises", ())))
    match data["rule"]:
        case "combination":
            parts = tuple(tuple(map(weighted, part)) for part in data["parts"])
            return ByCombination(parts, premises, data["depth"])
        case "scalars":
            quantities = {name: decode(formula) for name, formula in data["quantities"].items()}
            return ByScalars(quantities, premises, data["certificate"])
        case "split":
            first, second = data["cases"]
            return BySplit(decode_relation(data["on"]), (links[first], links[second]), premises)
    return ByFirstIndices(tuple(links[number] for number in data["firsts"]), links[data["rest"]])
