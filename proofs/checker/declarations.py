"""What a theorem about vectors declares and assigns, and the sort of each formula under that."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from .formulas import (
    INDEX,
    Aggregation,
    Application,
    Conditional,
    Declared,
    Formula,
    Parameter,
    Relation,
    SequenceTerm,
    children,
    parts,
    show,
    split_offset,
)
from .names import show_name, vectors_in
from .syntax import (
    VECTOR_ARITY,
    Rejected,
    read_formula,
    read_integer,
    read_list,
    read_name,
    read_record,
    require,
)

SCALAR, VECTOR, FUNCTION, OPERATOR, SET = "scalar", "vector", "function", "operator", "convex_set"
FUNCTION_PROPERTIES = {"convex": 0, "strongly_convex": 1, "smooth": 1, "lipschitz": 1}
FUNCTION_PROPERTIES |= {"bounded_below": 1}
"""A mean of components has whichever of these they have."""
PROPERTIES: Mapping[str, Mapping[str, int]] = {
    "function": FUNCTION_PROPERTIES | {"pl": 1, "closed_convex": 0},
    "component": FUNCTION_PROPERTIES | {"pl": 1},
    "operator": {"monotone": 0, "strongly_monotone": 1, "cocoercive": 1, "lipschitz": 1},
    "convex_set": {"diameter": 1},
}
"""For each kind, the properties that it may have and their numbers of arguments."""
KINDS: Mapping[str, tuple[str, tuple[str, ...], range]] = {
    "function": (FUNCTION, (), range(1)),
    "component": (FUNCTION, ("function",), range(1, 2)),
    "operator": (OPERATOR, (), range(1)),
    "convex_set": (SET, (), range(1)),
    "vector": (VECTOR, (), range(1)),
    "point": (VECTOR, ("convex_set",), range(1, 2)),
    "minimizer": (VECTOR, ("function", "convex_set"), range(1, 9)),
    "zero": (VECTOR, ("operator",), range(1, 9)),
    "fixed_point": (VECTOR, ("operator",), range(1, 2)),
}
"""For each kind: its sort, the kinds that it may be of, and how many of them."""
SIGNATURES: Mapping[tuple[str, ...], str] = {
    ("origin",): VECTOR,
    ("norm", VECTOR): SCALAR,
    ("dot", VECTOR, VECTOR): SCALAR,
    ("mean", SCALAR): SCALAR,
    ("mean", VECTOR): VECTOR,
    ("neg", VECTOR): VECTOR,
    ("/", VECTOR, SCALAR): VECTOR,
    ("apply", FUNCTION, VECTOR): SCALAR,
    ("apply", OPERATOR, VECTOR): VECTOR,
    ("grad", FUNCTION, VECTOR): VECTOR,
    ("slope", FUNCTION, VECTOR): VECTOR,
    ("share", FUNCTION, VECTOR): VECTOR,
    ("share", SET, VECTOR): VECTOR,
    ("outside", FUNCTION, VECTOR): SCALAR,
    ("outside", SET, VECTOR): SCALAR,
    ("prox", FUNCTION, SCALAR, VECTOR): VECTOR,
    ("project", SET, VECTOR): VECTOR,
    ("resolvent", OPERATOR, SCALAR, VECTOR): VECTOR,
}
LINE_SIGNATURES: Mapping[tuple[str, ...], str] = {
    ("subgradient", FUNCTION, VECTOR): VECTOR,
    ("linear_minimizer", SET, VECTOR): VECTOR,
    ("unbiased", VECTOR, SCALAR): VECTOR,
    ("near", VECTOR, SCALAR): VECTOR,
    ("bernoulli", SCALAR): SCALAR,
}
"""These are only ever the whole value of a line."""
DRAWS, CHOICES = ("unbiased", "near", "bernoulli"), ("subgradient", "linear_minimizer")


@dataclass(frozen=True)
class Entity:
    kind: str
    of: tuple[str, ...]
    properties: tuple[Application, ...]


@dataclass(frozen=True)
class Assignment:
    """name[t + offset] = value at every t ≥ first or, with no `first`, name[offset] = value."""

    name: str
    offset: int
    first: int | None
    value: Formula
    term: SequenceTerm

    @property
    def op(self) -> str | None:
        return self.value.op if isinstance(self.value, Application) else None


@dataclass(frozen=True)
class Declarations:
    entities: Mapping[str, Entity]
    lines: tuple[Assignment, ...]

    @property
    def formulas(self) -> list[Formula]:
        listed = (p for entity in self.entities.values() for p in entity.properties)
        return [*(a for p in listed for a in p.args), *(line.value for line in self.lines)]

    @cached_property
    def sequences(self) -> dict[str, str]:
        """The sort of each assigned sequence, as far as its first line shows it."""
        found: dict[str, str] = {}
        self.__dict__["sequences"] = found  # Each line is sorted with the help of those before it.
        for line in self.lines:
            found.setdefault(line.name, self.sort(line.value, is_line=True))
        return found

    def entity(self, formula: Formula) -> Entity | None:
        """What a name declares. A term of a component is one of its draws."""
        named = isinstance(formula, Declared | SequenceTerm)
        return self.entities.get(formula.name) if named else None  # type: ignore[union-attr]

    def has(self, function: Formula, name: str, *args: Formula) -> bool:
        """Whether it has the property, with these arguments if any are given."""
        if not (entity := self.entity(function)):
            return False
        listed = list(entity.properties)
        for other in self.entities.values():
            if other.kind == "component" and Declared(other.of[0]) == function:
                listed += [p for p in other.properties if p.op in FUNCTION_PROPERTIES]
        if name == "convex":
            convex = ("convex", "strongly_convex", "closed_convex")
            return entity.kind == "convex_set" or any(p.op in convex for p in listed)
        return any(p.op == name and (not args or p.args == args) for p in listed)

    def may_be_infinite(self, function: Formula) -> bool:
        """A set counts as its indicator."""
        return self.sort(function) == SET or self.has(function, "closed_convex")

    def sort(self, node: Formula | Relation, is_line: bool = False) -> str:
        """Raises `Rejected` if its parts do not fit together."""
        sorts = [self.sort(child) for child in children(node)]
        found = self._sort(node, sorts, is_line)
        if found is None:
            raise Rejected(f"the parts of {show(node):.200} do not fit together")
        return found

    def _sort(self, node: Formula | Relation, sorts: list[str], is_line: bool) -> str | None:
        match node:
            case Declared(name):
                return KINDS[self.entities[name].kind][0] if name in self.entities else None
            case Parameter(name):
                taken = name in self.entities or name in self.sequences or vectors_in(name)
                return None if taken else SCALAR
            case SequenceTerm(name) if sorts == [SCALAR]:
                if name in self.entities:
                    return FUNCTION if self.entities[name].kind == "component" else None
                return self.sequences.get(name, SCALAR)
            case Conditional() | Application("+") if set(sorts[-2:]) == {VECTOR}:
                return VECTOR if isinstance(node, Conditional) or set(sorts) == {VECTOR} else None
            case Aggregation("sum") if sorts == [VECTOR, SCALAR, SCALAR]:
                return VECTOR
            case Application("*") if sorted(sorts) == [*[SCALAR] * (len(sorts) - 1), VECTOR]:
                return VECTOR
            case Application(op, args) if op in VECTOR_ARITY or VECTOR in sorts:
                found = {**SIGNATURES, **(LINE_SIGNATURES if is_line else {})}.get((op, *sorts))
                return found if found and self._may_take(op, args) else None
        return SCALAR if set(sorts) <= {SCALAR} else None

    def _may_take(self, op: str, args: tuple[Formula, ...]) -> bool:
        if op == "grad":
            return self.has(args[0], "smooth")
        if op == "slope" and self.may_be_infinite(args[0]):
            return False
        return op not in ("slope", "prox", "subgradient") or self.has(args[0], "convex")

    def is_plain(self, *nodes: Formula | Relation) -> bool:
        """Whether they speak of nothing that is declared or assigned."""
        named = (part for part in parts(*nodes) if isinstance(part, Declared | SequenceTerm))
        return not any(part.name in self.entities or part.name in self.sequences for part in named)

    def described(self, index: str) -> list[str]:
        return [f"{show_name(name)} be {_described(e, index)}" for name, e in self.entities.items()]


def _described(entity: Entity, index: str) -> str:
    of = " + ".join(map(show_name, entity.of))
    words = {
        "function": "any function",
        "component": f"a random function with mean {of}, drawn independently at each step,",
        "operator": "any operator",
        "convex_set": "any closed, convex set that is not empty",
        "vector": "any vector",
        "point": f"any point of {of}",
        "minimizer": f"any minimizer of {of} (a set stands for its indicator)",
        "zero": f"any zero of {of}",
        "fixed_point": f"any fixed point of {of}",
    }[entity.kind]
    listed = ", ".join(show(p, index) if p.args else p.op for p in entity.properties)
    return f"{words} that is {listed}" if listed else words.removesuffix(",")


def shown_line(line: Assignment, index: str) -> str:
    since = "" if line.first is None else f"   for {index} >= {line.first}"
    sign = "~" if line.op in DRAWS else "="
    return f"{show(line.term, index)} {sign} {show(line.value, index)}{since}"


def read_declarations(let: object, lines: object) -> Declarations:
    entities: dict[str, Entity] = {}
    for item in read_list(let):
        record = read_record(item, {"name", "kind", "of", "properties"})
        name, kind = read_name(record["name"]), str(record["kind"])
        require(name not in entities and not vectors_in(name), f"{name} cannot be declared here")
        require(kind in KINDS, f"there is no kind {kind!a:.60}")
        of, (_, kinds, count) = tuple(map(read_name, read_list(record["of"]))), KINDS[kind]
        fits = all(other in entities and entities[other].kind in kinds for other in of)
        require(fits and len(of) in count and len(set(of)) == len(of), f"{name} is of nothing")
        properties = (_read_property(data, kind) for data in read_list(record["properties"]))
        entities[name] = Entity(kind, of, tuple(properties))
    found = Declarations(entities, tuple(map(_read_line, read_list(lines))))
    _require_consistent(found)
    return found


def _read_property(data: object, kind: str) -> Application:
    match data:
        case [str(name), *args] if PROPERTIES.get(kind, {}).get(name) == len(args):
            return Application(name, tuple(map(read_formula, args)))
    raise Rejected(f"not a property of a {kind}: {data!r:.60}")


def _read_line(data: object) -> Assignment:
    record = read_record(data, {"term", "value", "first"})
    term = read_formula(record["term"])
    first = None if record["first"] is None else read_integer(record["first"])
    value = read_formula(record["value"])
    if isinstance(term, SequenceTerm):
        base, offset = split_offset(term.index)
        if base == INDEX if first is not None else base is None and INDEX not in parts(value):
            return Assignment(term.name, offset, first, value, term)
    raise Rejected(f"{show(term)} cannot be assigned like this")


def _require_consistent(found: Declarations) -> None:
    for name, entity in found.entities.items():
        args = [argument for listed in entity.properties for argument in listed.args]
        constant = not any(part == INDEX or isinstance(part, SequenceTerm) for part in parts(*args))
        numbers = all(found.sort(argument) == SCALAR for argument in args)
        require(constant and numbers and found.is_plain(*args), f"a property of {name} varies")
        finite = any(found.has(Declared(name), p) for p in ("smooth", "lipschitz", "pl"))
        finite |= any(e.kind == "component" and e.of == (name,) for e in found.entities.values())
        require(not (finite and found.has(Declared(name), "closed_convex")), f"{name} is finite")
    is_step = [line.first is not None for line in found.lines]
    require(is_step == sorted(is_step), "an initial line follows a step")
    for line in found.lines:
        sort = found.sort(line.value, is_line=True)
        fits = sort == found.sequences[line.name] and sort in (SCALAR, VECTOR)
        require(fits and line.name not in found.entities, f"{line.name} changes its sort")
        others = (other for other in found.lines if other is not line and other.name == line.name)
        require(not any(_overlap(line, other) for other in others), f"{line.name} has two lines")


def _overlap(line: Assignment, other: Assignment) -> bool:
    if line.first is None:
        return other.first is None and other.offset == line.offset
    return other.first is not None or other.offset >= line.first + line.offset
