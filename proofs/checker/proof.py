"""Check a whole certificate: its theorem, its inductions, and each fact in them."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from .formulas import (
    INDEX,
    PI,
    ZERO,
    Formula,
    Place,
    Rejected,
    Relation,
    move,
    parts,
    read_integer,
    read_list,
    read_name,
    read_relation,
    require,
    show,
)
from .names import INDEX_NAME, show_name, vectors_in
from .pi import pairs_needed
from .scope import Scope

FORMAT, VERSION = "rateproof-certificate", 1
ABSURD = ("<", ZERO, ZERO)
ONCE, AT_EVERY_INDEX = ("assume", "initial"), ("step", "always", "known")
RULE_KEYS = {
    "given": {"source", "number", "at"},
    "recall": {"lemma", "number", "at", "premises"},
    "when": set(),
    "index": set(),
    "case": set(),
    "pi": set(),
    "algebra": {"multiplier", "term"},
    "lemma": {"name", "premises"},
    "cases": {"on", "cases"},
}


@dataclass(frozen=True)
class Statement:
    """At every integer t ≥ start at which all of `when` hold, all of `conclusions` hold."""

    when: list[Relation]
    conclusions: list[Relation]


@dataclass(frozen=True)
class Theorem:
    name: str
    index: str
    start: int
    integers: frozenset[str]
    hypotheses: dict[str, list[Relation]]
    statement: Statement

    @property
    def parts(self) -> list[Formula]:
        groups = [*self.hypotheses.values(), self.statement.when, self.statement.conclusions]
        return [part for group in groups for relation in group for part in parts(relation)]

    @property
    def parameters(self) -> set[str]:
        return {part for part in self.parts if isinstance(part, str)} | self.integers

    def __str__(self) -> str:
        index = show_name(self.index)
        every = f"{index} >= {self.start}"
        terms = (p for p in self.parts if isinstance(p, tuple) and p[0] in ("shift", "fixed"))
        # Every name is declared, so that none can pass for a constant, a function or the index.
        kinds = {"real number": self.parameters, "real sequence": {term[1] for term in terms}}
        declared = [
            f"{', '.join(map(show_name, sorted(names)))} be any {kind}{'s' * (len(names) > 1)}"
            for kind, names in kinds.items()
            if names
        ]
        once = [show(r, index) for key in ONCE for r in self.hypotheses[key]]
        once += [f"{show_name(name)} is an integer" for name in sorted(self.integers)]
        each = [show(r, index) for key in AT_EVERY_INDEX for r in self.hypotheses[key]]
        blocks = {
            "Let": declared + ["π be the constant 3.14159..."] * (PI in self.parts),
            "Suppose that": once,
            f"Suppose that, for every integer {every},": each,
            f"Take any integer {every}" + (" with" if self.statement.when else "."): [
                show(r, index) for r in self.statement.when
            ],
            "Then": [show(r, index) for r in self.statement.conclusions],
        }
        shown = [
            [head, *lines] for head, lines in blocks.items() if lines or head.startswith("Take")
        ]
        return "\n".join("\n    ".join(block) for block in shown)


def check(certificate: object) -> Theorem:
    """The theorem that the certificate establishes. Raises `Rejected` if it does not."""
    try:
        theorem = _check(certificate)
        str(theorem)  # A theorem too deep to print would tell its reader nothing.
    except RecursionError:
        raise Rejected("the certificate is nested too deeply") from None
    return theorem


def read_theorem(data: object) -> Theorem:
    keys = {"name", "index", "start", "integers", "when", "statement", *ONCE, *AT_EVERY_INDEX}
    record = _record(data, keys)
    name = record["name"]
    require(isinstance(name, str) and name.isprintable(), "the theorem's name is not plain text")
    theorem = Theorem(
        name,
        read_name(record["index"]),
        read_integer(record["start"]),
        frozenset(map(read_name, read_list(record["integers"]))),
        {key: _relations(record[key]) for key in (*ONCE, *AT_EVERY_INDEX)},
        _statement(record),
    )
    for key in ONCE:
        moving = any(move(r, ("shift", 1)) != r for r in theorem.hypotheses[key])
        require(not moving, f"`{key}` may not depend on the index")
    require(INDEX_NAME.fullmatch(theorem.index), "the name of the index is not made of letters")
    clash = any(theorem.index in (name, *vectors_in(name)) for name in theorem.parameters)
    require(not clash, "a parameter has the name of the index")
    return theorem


def _check(certificate: object) -> Theorem:
    if not isinstance(certificate, dict) or certificate.get("format") != FORMAT:
        raise Rejected("this is not a rateproof certificate")
    version = read_integer(certificate.get("version"))
    require(
        version == VERSION, f"format version {version} is unknown; this checker reads {VERSION}"
    )
    _record(certificate, {"format", "version", "theorem", "lemmas"})
    theorem = read_theorem(certificate["theorem"])
    statements: list[Statement] = []
    for data in read_list(certificate["lemmas"]):
        lemma = _record(data, {"when", "statement", "bases", "step"})
        statements.append(_statement(lemma))
        bases = read_list(lemma["bases"])
        # The bases cover the first indices, and the step covers every later one.
        for number, block in enumerate(bases):
            Obligation(theorem, statements, ("fixed", theorem.start + number), None).check(block)
        lowest = theorem.start + max(len(bases) - 1, 0)
        Obligation(theorem, statements, ("shift", 1 if bases else 0), lowest).check(lemma["step"])
    require(statements[-1:] == [theorem.statement], "the last lemma is not the theorem")
    return theorem


@dataclass(frozen=True)
class Obligation:
    """To prove the last of `statements` at `target`, for every integer t ≥ lowest if t occurs."""

    theorem: Theorem
    statements: list[Statement]
    target: Place
    lowest: int | None

    def check(self, block: object) -> None:
        goals = [move(relation, self.target) for relation in self.statements[-1].conclusions]
        try:
            self._block(block, Scope(self.theorem.integers), goals, case=None)
        except Rejected as reason:
            part = "step" if self.lowest is not None else f"base case {self.target[1]}"
            raise Rejected(f"lemma {len(self.statements) - 1}, {part}: {reason}") from None

    def _block(
        self, block: object, scope: Scope, wanted: list[Relation], case: Relation | None
    ) -> None:
        goals = [move(relation, self.target) for relation in self.statements[-1].conclusions]
        for data in read_list(block):
            rule = data.get("rule") if isinstance(data, dict) else None
            require(isinstance(rule, str) and rule in RULE_KEYS, f"not a fact: {data!r:.60}")
            fact = _record(data, {"id", "claim", "rule", *RULE_KEYS[data["rule"]]})
            number, claim = read_integer(fact["id"]), read_relation(fact["claim"])
            require(number not in scope.facts, f"there are two facts {number}")
            try:
                self._justify(fact, claim, scope, case)
                # A goal that comes from cases has been shown to be defined in each of them.
                if rule in ("given", "when") or (claim in goals and rule != "cases"):
                    scope.require_defined(claim)
            except Rejected as reason:
                raise Rejected(f"fact {number}: {reason}") from None
            scope.facts[number] = claim
        reached = list(scope.facts.values())
        for goal in wanted:
            if goal not in reached and ABSURD not in reached:
                raise Rejected(f"{show(goal)} is not established")

    def _justify(
        self, fact: dict[str, Any], claim: Relation, scope: Scope, case: Relation | None
    ) -> None:
        premises = [scope.fact(number) for number in read_list(fact.get("premises", []))]
        match fact["rule"]:
            case "given":
                require(fact["source"] in (*ONCE, *AT_EVERY_INDEX), "no such kind of hypothesis")
                hypothesis = _item(self.theorem.hypotheses[fact["source"]], fact["number"])
                place = self._place(fact["at"]) if fact["source"] in AT_EVERY_INDEX else None
                require(place or fact["at"] is None, "this hypothesis has no index")
                instance = move(hypothesis, place) if place else hypothesis
                require(claim == instance, "this is not the hypothesis cited")
            case "recall":
                self._recall(fact, claim, premises)
            case "when":
                conditions = [move(r, self.target) for r in self.statements[-1].when]
                require(claim in conditions, "this is not a condition of the statement")
            case "index":
                allowed = self.lowest is not None and claim == ("<=", Fraction(self.lowest), INDEX)
                require(allowed, "this is not the range of the index")
            case "case":
                require(claim == case, "this is not the case at hand")
            case "pi":
                pairs_needed(claim)
            case "algebra":
                scope.check_algebra(claim, fact["multiplier"], fact["term"])
            case "lemma":
                scope.check_lemma(claim, fact["name"], premises)
            case "cases":
                op, left, right = read_relation(fact["on"])
                blocks = read_list(fact["cases"])
                require(op == "<=" and len(blocks) == 2, "the cases must be a <= b and b < a")
                self._block(blocks[0], scope.branch(), [claim], ("<=", left, right))
                self._block(blocks[1], scope.branch(), [claim], ("<", right, left))

    def _recall(self, fact: dict[str, Any], claim: Relation, premises: list[Relation]) -> None:
        """An earlier lemma at any index, or this lemma at an earlier index."""
        statement, place = _item(self.statements, fact["lemma"]), self._place(fact["at"])
        if fact["lemma"] == len(self.statements) - 1:
            if place[0] == self.target[0]:
                earlier = place[1] < self.target[1]
            else:
                earlier = self.lowest is not None and place[1] < self.lowest + self.target[1]
            require(earlier, "the induction hypothesis holds only at earlier indices")
        require(premises == [move(r, place) for r in statement.when], "its conditions are not met")
        instance = move(_item(statement.conclusions, fact["number"]), place)
        require(claim == instance, "this is not the statement cited")

    def _place(self, data: object) -> Place:
        match data:
            case ["fixed", k] if read_integer(k) >= self.theorem.start:
                return ("fixed", read_integer(k))
            case ["shift", k] if self.lowest is not None:
                require(self.lowest + read_integer(k) >= self.theorem.start, "before the start")
                return ("shift", read_integer(k))
        raise Rejected(f"not an index in range: {data!r:.60}")


def _record(data: object, keys: set[str]) -> dict[str, Any]:
    if not isinstance(data, dict) or set(data) != keys:
        raise Rejected(f"expected an object with exactly the keys {', '.join(sorted(keys))}")
    return data


def _relations(data: object) -> list[Relation]:
    return [read_relation(relation) for relation in read_list(data)]


def _statement(record: dict[str, Any]) -> Statement:
    statement = Statement(_relations(record["when"]), _relations(record["statement"]))
    require(statement.conclusions, "a statement is empty")
    return statement


def _item(items: list[Any], number: object) -> Any:
    position = read_integer(number)
    require(0 <= position < len(items), f"there is no entry {position}")
    return items[position]
