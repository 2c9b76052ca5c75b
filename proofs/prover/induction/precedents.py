"""The lemmas of claims that are already proved, taken into another proof without a search.

The checker sees them again there, so nothing here is trusted.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from proofs.certificate.encoding import Certificate, decode_relation, encode_theorem
from proofs.formula.tree import Rel
from proofs.prover.induction.hypotheses import normal
from proofs.study.conjecture import Conjecture
from proofs.study.model import Hint
from proofs.study.running_sums import canonical

Json = Any


@dataclass(frozen=True, eq=False)
class Precedent:
    """One lemma of a certificate."""

    certificate: Certificate
    number: int

    @property
    def claim(self) -> str | None:
        """The name of the claim, if this lemma is its theorem."""
        is_last = self.number == len(self.certificate["lemmas"]) - 1
        return str(self.certificate["theorem"]["name"]) if is_last else None

    @property
    def hint(self) -> Hint:
        lemma = self.certificate["lemmas"][self.number]
        statement, when = (tuple(map(decode_relation, lemma[key])) for key in ("statement", "when"))
        return Hint(statement, when)

    def covers(self, hint: Hint) -> bool:
        """Whether it says all that the hint does, under no more conditions."""
        own = self.hint
        if self.certificate["lemmas"][self.number].get("variables"):
            return False
        return _said(hint.statement) <= _said(own.statement) and _said(own.when) <= _said(hint.when)


def _said(relations: Sequence[Rel]) -> set[Rel]:
    return {Rel(r.op, canonical(r.left), canonical(r.right)) for r in map(normal, relations)}


def precedents(
    conjecture: Conjecture, certificates: Sequence[Certificate], hints: Sequence[Hint]
) -> list[Precedent]:
    """The theorems whose proofs cite only hypotheses of the conjecture, and their lemmas that
    are among the hints."""
    theorem, found = encode_theorem(conjecture), list[Precedent]()
    for certificate in (each for each in certificates if _carries_over(each, theorem)):
        for number in range(len(certificate["lemmas"])):
            lemma = Precedent(certificate, number)
            wanted = (h for h in hints if not any(other.covers(h) for other in found))
            if lemma.claim is not None or any(map(lemma.covers, wanted)):
                found.append(lemma)
    return found


def _carries_over(certificate: Certificate, theorem: Json) -> bool:
    old = certificate["theorem"]
    cited = [fact for fact in _facts(certificate["lemmas"]) if fact["rule"] == "given"]
    return (
        old["start"] == theorem["start"]
        and set(old["integers"]) <= set(theorem["integers"])
        and all(old[fact["source"]][fact["number"]] in theorem[fact["source"]] for fact in cited)
    )


def _facts(data: Json) -> Iterator[Json]:
    """The facts of some lemmas, those of inner blocks included."""
    for item in data if isinstance(data, list) else ():
        if isinstance(item, dict):
            yield from [item] if "rule" in item else []
            for key in ("bases", "step", "cases", "block"):
                yield from _facts(item.get(key))
        else:
            yield from _facts(item)


@dataclass
class Preamble:
    """The definitions and lemmas with which a certificate begins. Each is there once."""

    theorem: Json
    definitions: list[Json] = field(default_factory=list)
    lemmas: list[Json] = field(default_factory=list)

    def add(self, precedent: Precedent) -> int:
        """Take in the lemma, after those that it rests on. Returns its number here."""
        certificate, names, numbers = precedent.certificate, dict[str, str](), dict[int, int]()
        for definition in certificate.get("definitions", []):
            names[definition["name"]] = self._define(
                definition["name"], _renamed(definition["formula"], names)
            )
        needed = {precedent.number}
        for number in range(precedent.number, -1, -1):
            facts = _facts([certificate["lemmas"][number]] if number in needed else [])
            needed |= {fact["lemma"] for fact in facts if fact["rule"] == "recall"}
        for number in sorted(needed):
            lemma = _renamed(certificate["lemmas"][number], names)
            said = list(map(_assertion, self.lemmas))
            numbers[number] = [*said, _assertion(lemma)].index(_assertion(lemma))
            if numbers[number] == len(said):
                self._append(lemma, certificate["theorem"], numbers)
        return numbers[precedent.number]

    def claims_among(self, precedents: Sequence[Precedent]) -> dict[int, str]:
        """The names of those that are claims, by their numbers here."""
        said = list(map(_assertion, self.lemmas))
        claims = [(p.claim, _assertion(p.certificate["lemmas"][p.number])) for p in precedents]
        return {
            said.index(assertion): name for name, assertion in claims if name and assertion in said
        }

    def _append(self, lemma: Json, theorem: Json, numbers: dict[int, int]) -> None:
        for fact in _facts([lemma]):
            if fact["rule"] == "recall":
                fact["lemma"] = numbers[fact["lemma"]]
            elif fact["rule"] == "given":
                hypothesis = theorem[fact["source"]][fact["number"]]
                fact["number"] = self.theorem[fact["source"]].index(hypothesis)
        self.lemmas.append(lemma)

    def _define(self, name: str, formula: Json) -> str:
        for definition in self.definitions:
            if definition["formula"] == formula:
                return str(definition["name"])
        taken = set(_words([self.theorem, self.definitions]))
        fresh = next(each for n in count() if (each := f"{name}{n or ''}") not in taken)
        self.definitions.append({"name": fresh, "formula": formula})
        return fresh


def _assertion(lemma: Json) -> Json:
    return [lemma.get("variables", []), lemma["when"], lemma["statement"]]


def _renamed(data: Json, names: dict[str, str]) -> Json:
    """A copy in which the defined sequences have these names."""
    match data:
        case ["shift" | "fixed" | "at" as kind, str(name), index] if name in names:
            return [kind, names[name], _renamed(index, names)]
        case list():
            return [_renamed(item, names) for item in data]
        case dict():
            copy = {key: _renamed(value, names) for key, value in data.items()}
            return {**copy, "name": names[data["name"]]} if data.get("rule") == "unfold" else copy
    return data


def _words(data: Json) -> Iterator[str]:
    if isinstance(data, str):
        yield data
    for item in data.values() if isinstance(data, dict) else data if isinstance(data, list) else ():
        yield from _words(item)
