"""The rules by which a link may follow. Each is one function, and one line of `LINK_RULES`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from ..formulas import (
    INDEX,
    ONE,
    ZERO,
    Aggregation,
    Application,
    BinderDepth,
    Conditional,
    Formula,
    Parameter,
    Relation,
    SequenceTerm,
    integer,
    move,
    parts,
    put_names,
    show,
    substitute,
    term_at,
    whole_number,
)
from ..polynomials import Quotient, add, multiply
from ..proof import check_scalar
from ..syntax import (
    Record,
    Rejected,
    read_entry,
    read_formula,
    read_integer,
    read_list,
    read_name,
    read_record,
    read_relation,
    require,
)
from ..theorem import AT_EVERY_INDEX, ONCE, SOURCES, Statement, Theorem, read_statement
from ..versions import SCALAR_VERSION
from .atoms import are_equal
from .expansion import Expansion
from .facts import instance
from .timeline import Timeline, offset_index


@dataclass(frozen=True)
class Standpoint:
    """Every t ≥ lowest at which `when` holds, with the links that are known there."""

    timeline: Timeline
    links: Sequence[Statement]
    when: tuple[Relation, ...]
    lowest: int

    def cited(self, data: object) -> tuple[Relation, list[Relation]]:
        """A relation, and those of its conditions that are not seen to hold here."""
        record, theorem = read_record(data, {"source", "number", "at"}), self.timeline.theorem
        source, number = record["source"], record["number"]
        if source in ("when", *ONCE):
            require(record["at"] is None, "this hypothesis has no index")
            relations = self.when if source == "when" else theorem.hypotheses[str(source)]
            return read_entry(relations, number), []
        if source in AT_EVERY_INDEX:
            statement = Statement((), theorem.hypotheses[str(source)])
        else:
            statement = read_entry(self.links, source)
        match record["at"]:
            case ["fixed", k]:
                least = read_integer(k)
                index: Formula = integer(least)
            case ["shift", k]:
                least = self.lowest + read_integer(k)
                index = offset_index(read_integer(k))
            case _:
                raise Rejected(f"not an index: {record['at']!r:.60}")
        require(least >= theorem.start, "before the start")
        conditions = (move(r, {INDEX: index}) for r in statement.when if not met_from(r, least))
        relation = move(read_entry(statement.conclusions, number), {INDEX: index})
        return relation, [condition for condition in conditions if condition not in self.when]

    def expansion(self, premises: object, depth: int = 0) -> Expansion:
        expansion = Expansion(self.timeline, self.lowest, depth)
        expansion.is_on_every_outcome = not any(map(self.timeline.is_random, self.when))
        for relation in self.when:
            expansion.assume(relation)
        for data in read_list(premises):
            self.use(expansion, data)
        return expansion

    def use(self, expansion: Expansion, data: object) -> tuple[Relation, Quotient]:
        relation, conditions = self.cited(data)
        for condition in conditions:
            expansion.need(condition)
        return relation, expansion.assume(relation)

    def gives(self, link: object, conclusions: Sequence[Relation], *more: Relation) -> None:
        """The link has these conclusions, wherever `when` and some more conditions hold."""
        other = read_entry(self.links, link)
        met = (r in (*self.when, *more) or met_from(r, self.lowest) for r in other.when)
        require(other.conclusions == conclusions and all(met), "that link says something else")


def least_index(when: Sequence[Relation], start: int) -> int:
    bounds = (_bound(relation) for relation in when)
    return max([start, *(bound for bound in bounds if bound is not None)])


def _bound(relation: Relation) -> int | None:
    """The n of `n <= t` or `n - 1 < t`."""
    number = whole_number(relation.left)
    if number is None or relation.right != INDEX or relation.op == "==":
        return None
    return number + (relation.op == "<")


def met_from(relation: Relation, least: int) -> bool:
    return (bound := _bound(relation)) is not None and bound <= least


def check_links(theorem: Theorem, data: object) -> None:
    if theorem.declared is None:
        raise Rejected("the theorem declares nothing")
    timeline = Timeline(theorem, theorem.declared)
    links: list[Statement] = []
    for item in read_list(data):
        try:
            rule = item.get("rule") if isinstance(item, dict) else None
            require(isinstance(rule, str) and rule in LINK_RULES, "there is no such rule")
            follow, keys = LINK_RULES[str(rule)]
            record = read_record(item, {"when", "statement", "rule", *keys})
            link = read_statement(record)
            timeline.require_sound(*link.when, *link.conclusions)
            lowest = least_index(link.when, theorem.start)
            follow(Standpoint(timeline, links, link.when, lowest), link.conclusions, record)
        except Rejected as reason:
            raise Rejected(f"link {len(links)}: {reason}") from None
        links.append(link)
    require(links[-1:] == [theorem.statement], "the last link is not the theorem")


def _nothing_missing(expansion: Expansion) -> None:
    for condition in expansion.missing:
        if condition == Relation("==", condition.left, condition.left):
            raise Rejected(f"{show(condition.left):.200} is not shown to be defined")
        raise Rejected(f"{show(condition):.200} is not among the premises")


def _combination(here: Standpoint, conclusions: Sequence[Relation], link: Record) -> None:
    """Right − left is a sum of facts, with weights of the right sign."""
    expansion = here.expansion(link["premises"], read_integer(link["depth"]))
    sums = read_list(link["parts"])
    require(len(sums) == len(conclusions), "each relation needs one sum")
    for goal, terms in zip(conclusions, sums, strict=True):
        found = [
            _weighted(here, expansion, data, goal.op == "<" and not place)
            for place, data in enumerate(read_list(terms))
        ]
        ops = [op for op, _ in found]
        fits = {"<": ops[:1] == ["<"], "<=": True, "==": set(ops) <= {"=="}}[goal.op]
        require(fits, "the sum does not have the sign claimed")
        holds = are_equal(expansion.gap(goal), add(value for _, value in found))
        _nothing_missing(expansion)
        require(holds, "the identity is false")


def _weighted(
    here: Standpoint, expansion: Expansion, data: object, is_strict: bool
) -> tuple[str, Quotient]:
    record = read_record(data, {"weight", "fact", "mean"})
    weight, fact, is_mean = read_formula(record["weight"]), record["fact"], record["mean"]
    here.timeline.require_sound(Relation("<=", ZERO, weight))
    require(isinstance(is_mean, bool), "`mean` is true or false")
    is_averaged = bool(is_mean)
    if isinstance(fact, dict) and "name" in fact:
        named = read_record(fact, {"name", "args"})
        args = [read_formula(argument) for argument in read_list(named["args"])]
        relation = instance(expansion, read_name(named["name"]), args)
        gap = expansion.gap(relation)
        is_averaged |= any(isinstance(p, Application) and p.op == "mean" for p in parts(relation))
    else:
        relation, gap = here.use(expansion, fact)
    # A mean is over all outcomes, but the premises hold only on those where `when` does.
    require(expansion.is_on_every_outcome or not is_averaged, "`when` is random")
    if relation.op != "==":
        expansion.need(Relation("<" if is_strict else "<=", ZERO, weight))
    product = multiply([expansion.value(weight), gap])
    return relation.op, expansion.averager.mean(product) if is_mean else product


def _scalars(here: Standpoint, conclusions: Sequence[Relation], link: Record) -> None:
    """A scalar theorem holds for all real sequences, and so on each outcome for the quantities."""
    inner, named = link["certificate"], link["quantities"]
    if not (isinstance(inner, dict) and isinstance(named, dict)):
        raise Rejected("expected a certificate and a table of quantities")
    # From version 2 on, a term is defined only from the start.
    scalar = check_scalar({**inner, "version": SCALAR_VERSION})
    quantities = {read_name(name): read_formula(formula) for name, formula in named.items()}
    here.timeline.require_sound(*(Relation("==", q, q) for q in quantities.values()))
    theorem = here.timeline.theorem
    require(theorem.start <= scalar.start <= here.lowest, "the scalar theorem starts elsewhere")
    require(scalar.integers <= theorem.integers - {*quantities}, "a number need not be an integer")

    def restored(relation: Relation) -> Relation:
        sides = (relation.left, relation.right)
        return Relation(relation.op, *(_restored(x, quantities, here.timeline) for x in sides))

    require(tuple(map(restored, scalar.statement.conclusions)) == conclusions, "another statement")
    require(set(map(restored, scalar.statement.when)) <= set(here.when), "another condition")
    steady = tuple(relation for relation in here.when if INDEX not in parts(relation))
    throughout = Standpoint(here.timeline, here.links, steady, scalar.start)
    hypotheses = [relation for source in SOURCES for relation in scalar.hypotheses[source]]
    premises = read_list(link["premises"])
    require(len(premises) == len(hypotheses), "each hypothesis needs one premise")
    in_use: list[Formula | Relation] = [*scalar.statement.conclusions]
    unconditional = []
    for hypothesis, data in zip(hypotheses, premises, strict=True):
        is_when = isinstance(data, dict) and data.get("source") == "when"
        relation, conditions = (here if is_when else throughout).cited(data)
        require(not is_when or relation in steady, "this condition holds only at one t")
        require(restored(hypothesis) == guarded(relation, conditions), "another hypothesis")
        if conditions:
            in_use += [p.condition for p in parts(hypothesis) if isinstance(p, Conditional)]
        elif not is_when:
            unconditional.append(data)
    # Elsewhere a quantity may take any real value at an index where it is not defined.
    names = {p.name for p in parts(*in_use) if isinstance(p, Parameter | SequenceTerm)}
    assigned = {name: term_at(name, INDEX) for name in here.timeline.declared.sequences}
    wanted = [formula for name, formula in (assigned | quantities).items() if name in names]
    for known in ([], unconditional):
        expansion = throughout.expansion(known)
        for formula in wanted:
            expansion.value(formula)
        if not expansion.missing:
            return
    _nothing_missing(expansion)


def _restored(formula: Formula, quantities: Mapping[str, Formula], timeline: Timeline) -> Formula:
    def meaning(named: Parameter | SequenceTerm) -> Formula:
        if (body := quantities.get(named.name)) is None:
            return named
        if isinstance(named, Parameter):
            require(INDEX not in parts(body), f"the parameter {named.name} depends on the index")
            return body
        binds = any(isinstance(part, Aggregation) for part in parts(body))
        is_bound = any(isinstance(part, BinderDepth) for part in parts(named.index))
        require(not (binds and is_bound), f"{named.name} holds a sum, and stands in one")
        require(not timeline.is_random(named.index), f"{named.name} has a random index")
        return substitute(body, {INDEX: named.index})

    return put_names(formula, meaning)


def guarded(relation: Relation, conditions: Sequence[Relation]) -> Relation:
    """A relation that says nothing where one of the conditions fails."""
    left, right = relation.left, relation.right
    for condition in reversed(conditions):
        left = Conditional(condition, left, ZERO)
        right = Conditional(condition, right, ONE if relation.op == "<" else ZERO)
    return Relation(relation.op, left, right)


def _split(here: Standpoint, conclusions: Sequence[Relation], link: Record) -> None:
    """The statement holds both where a <= b and where b < a."""
    on, cases = read_relation(link["on"]), read_list(link["cases"])
    require(on.op == "<=" and len(cases) == 2, "the cases must be a <= b and b < a")
    here.timeline.require_sound(on)
    expansion = here.expansion(link["premises"])
    expansion.gap(on)
    _nothing_missing(expansion)
    here.gives(cases[0], conclusions, on)
    here.gives(cases[1], conclusions, Relation("<", on.right, on.left))


def _firsts(here: Standpoint, conclusions: Sequence[Relation], link: Record) -> None:
    """The statement holds at each of the first indices, and from the next one on."""
    firsts, start = read_list(link["firsts"]), here.timeline.theorem.start
    for index, first in enumerate(firsts, here.lowest):
        moved = Statement(here.when, tuple(conclusions)).at(integer(index))
        Standpoint(here.timeline, here.links, moved.when, start).gives(first, moved.conclusions)
    later = Standpoint(here.timeline, here.links, here.when, here.lowest + len(firsts))
    later.gives(link["rest"], conclusions)


LINK_RULES: Mapping[
    str, tuple[Callable[[Standpoint, Sequence[Relation], Record], None], tuple[str, ...]]
] = {
    "combination": (_combination, ("depth", "premises", "parts")),
    "scalars": (_scalars, ("quantities", "premises", "certificate")),
    "split": (_split, ("on", "premises", "cases")),
    "firsts": (_firsts, ("firsts", "rest")),
}
"""For each rule: what rejects a link that does not follow by it, and its other keys."""
