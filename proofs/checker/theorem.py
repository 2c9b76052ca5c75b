"""What a certificate asserts, and how `verify` prints it."""

from collections.abc import Mapping
from dataclasses import dataclass

from .declarations import CHOICES, DRAWS, Declarations, read_declarations, shown_line
from .formulas import (
    INDEX,
    PI,
    Application,
    Declared,
    Formula,
    Parameter,
    Relation,
    Substitution,
    move,
    parts,
    sequences_in,
    show,
)
from .names import INDEX_NAME, show_name, vectors_in
from .syntax import (
    VECTOR_ARITY,
    Record,
    read_integer,
    read_list,
    read_name,
    read_record,
    read_relations,
    require,
)
from .versions import VERSION, version_needed

ONCE, AT_EVERY_INDEX = ("assume", "initial"), ("step", "always", "known")
SOURCES = (*ONCE, *AT_EVERY_INDEX)
"""The kinds of hypothesis."""


@dataclass(frozen=True)
class Statement:
    """At every integer t ≥ start at which all of `when` hold, all of `conclusions` hold."""

    when: tuple[Relation, ...]
    conclusions: tuple[Relation, ...]
    variables: tuple[str, ...] = ()
    """It holds for all integers in place of these."""

    def at(self, index: Formula) -> "Statement":
        values: Substitution = {INDEX: index}
        return Statement(
            tuple(move(relation, values) for relation in self.when),
            tuple(move(relation, values) for relation in self.conclusions),
            self.variables,
        )


@dataclass(frozen=True)
class Theorem:
    name: str
    index: str
    start: int
    integers: frozenset[str]
    hypotheses: Mapping[str, tuple[Relation, ...]]
    statement: Statement
    version: int
    """The first version of the format that can state it."""
    declared: Declarations | None = None

    @property
    def relations(self) -> list[Relation]:
        groups = [*self.hypotheses.values(), self.statement.when, self.statement.conclusions]
        return [relation for group in groups for relation in group]

    @property
    def parts(self) -> list[Formula | Relation]:
        return list(parts(*self.relations, *(self.declared.formulas if self.declared else ())))

    @property
    def parameters(self) -> set[str]:
        return {part.name for part in self.parts if isinstance(part, Parameter)} | self.integers

    @property
    def sequences(self) -> set[str]:
        """The scalar sequences that no line assigns."""
        given = {*self.declared.entities, *self.declared.sequences} if self.declared else set()
        return sequences_in(*self.parts) - given

    @property
    def _conventions(self) -> list[str]:
        ops = {part.op for part in self.parts if isinstance(part, Application)}
        declared = self.declared.entities.values() if self.declared else ()
        kinds = {entity.kind for entity in declared}
        is_random = "component" in kinds or bool(ops & {*DRAWS})
        listed = {p.op for entity in declared for p in entity.properties}
        said = {
            "the lines and the hypotheses are defined, at every step": bool(self.declared),
            "strongly_convex includes convex, whatever its argument": "strongly_convex" in listed,
            "relations on random terms hold almost surely": is_random,
            "the means that the proof takes are finite, as with finitely many outcomes": is_random,
            "a sequence that is not assigned is random only if a hypothesis makes it so": is_random
            and bool(self.sequences),
            "a choice depends on no later draw": is_random and bool(ops & {*CHOICES}),
            "a component with no index is one more independent draw": "component" in kinds,
            "the resolvents exist": "resolvent" in ops,
        }
        return [words for words, applies in said.items() if applies]

    def __str__(self) -> str:
        index = show_name(self.index)
        every = f"{index} >= {self.start}"
        # Every name is declared, so that none can pass for a constant, a function or the index.
        kinds = {"real number": self.parameters, "real sequence": self.sequences}
        declared = [
            f"{', '.join(map(show_name, sorted(names)))} be any {kind}{'s' * (len(names) > 1)}"
            for kind, names in kinds.items()
            if names
        ]
        once = [show(r, index) for key in ONCE for r in self.hypotheses[key]]
        once += [f"{show_name(name)} is an integer" for name in sorted(self.integers)]
        each = [show(r, index) for key in AT_EVERY_INDEX for r in self.hypotheses[key]]
        declared += self.declared.described(index) if self.declared else []
        lines = [shown_line(line, index) for line in self.declared.lines] if self.declared else []
        blocks = {
            "In any dimension, let" if self.declared else "Let": declared
            + ["π be the constant 3.14159..."] * (PI in self.parts),
            "Assign, in this order,": lines,
            "Suppose that": once,
            f"Suppose that, for every integer {every},": each,
            f"Take any integer {every}" + (" with" if self.statement.when else "."): [
                show(r, index) for r in self.statement.when
            ],
            "Then": [show(r, index) for r in self.statement.conclusions],
            "It is understood that": self._conventions,
        }
        shown = [[head, *rest] for head, rest in blocks.items() if rest or head.startswith("Take")]
        return "\n".join("\n    ".join(block) for block in shown)


def read_statement(record: Record) -> Statement:
    variables = tuple(map(read_name, read_list(record.get("variables", []))))
    require(len(set(variables)) == len(variables), "a variable is listed twice")
    when, conclusions = (read_relations(record[key], variables) for key in ("when", "statement"))
    statement = Statement(when, conclusions, variables)
    require(statement.conclusions, "a statement is empty")
    return statement


def read_theorem(data: object) -> Theorem:
    keys = {"name", "index", "start", "integers", "when", "statement", *SOURCES}
    has_vectors = isinstance(data, dict) and "let" in data
    record = read_record(data, keys | {"let", "lines"} if has_vectors else keys)
    name = record["name"]
    require(isinstance(name, str) and name.isprintable(), "the theorem's name is not plain text")
    theorem = Theorem(
        str(name),
        read_name(record["index"]),
        read_integer(record["start"]),
        frozenset(map(read_name, read_list(record["integers"]))),
        {source: read_relations(record[source]) for source in SOURCES},
        read_statement(record),
        VERSION if has_vectors else version_needed(record),
        read_declarations(record["let"], record["lines"]) if has_vectors else None,
    )
    if theorem.declared:
        for relation in theorem.relations:
            theorem.declared.sort(relation)
        require(theorem.index not in theorem.declared.entities, "the index is declared")
    else:
        require(not any(map(_is_about_vectors, theorem.parts)), "a vector is not declared")
    for source in ONCE:
        moving = INDEX in parts(*theorem.hypotheses[source])
        require(not moving, f"`{source}` may not depend on the index")
    require(INDEX_NAME.fullmatch(theorem.index), "the name of the index is not made of letters")
    clash = any(theorem.index in (name, *vectors_in(name)) for name in theorem.parameters)
    require(not clash, "a parameter has the name of the index")
    return theorem


def _is_about_vectors(node: Formula | Relation) -> bool:
    return isinstance(node, Declared) or (isinstance(node, Application) and node.op in VECTOR_ARITY)
