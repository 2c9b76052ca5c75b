"""The assignments of a method: which relations they are, and that each term is there when used."""

from __future__ import annotations

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from proofs.errors import InputError
from proofs.formula.text import text
from proofs.formula.tree import (
    Expr,
    If,
    Op,
    Over,
    Rel,
    Sym,
    T,
    Term,
    TermAt,
    VectorName,
    at,
    children,
    depends_on_index,
    expand,
    free_variables,
    sequence_names,
    substitute,
    terms,
    walk,
)
from proofs.language.limits import MAX_OFFSET
from proofs.study.components import in_line
from proofs.study.hypotheses import Ranged
from proofs.study.indices import Floors, existence, first_met, least, linear_form
from proofs.study.reader import reading
from proofs.study.setting import DRAWS, Line, Setting
from proofs.study.sorts import Sorts

MAX_LINES = 24
MAX_POINTS = 12
INITIAL, STEP = "recurrence.initial", "recurrence.step"
_ORACLES = ("apply", "grad", "subgradient", "prox", "project", "resolvent", "linear_minimizer")


class Parted(NamedTuple):
    """The lines, each step's with the range that it states, and the relations that are none."""

    lines: list[Line]
    initial: list[Rel]
    steps: list[Ranged]
    assume: list[Rel]
    """What `initial` says of a first term that has become a parameter."""


def points_in(*nodes: Expr | Rel) -> set[Expr]:
    """Where the formulas use a function, an operator or a set."""
    parts = walk(*nodes)
    return {expand(p.args[-1]) for p in parts if isinstance(p, Op) and p.name in _ORACLES}


def start_of_method(
    implied: int | None, steps: Sequence[Ranged], initial: Sequence[Rel]
) -> int | None:
    """The first index, where `start` is left out. A term like x[-1] only helps to begin."""
    if implied is not None:
        return max(implied, min(0, *(step.first or 0 for step in steps)))
    first = min((term.offset for term in terms(*initial) if term.fixed), default=0)
    subjects = filter(None, map(_subject, initial))
    return first if first > 0 and any(subjects) else None


def parted(
    initial: Sequence[Rel], steps: Sequence[Ranged], bare: Setting, index: str, taken: Set[str]
) -> Parted:
    initial = _unchained([_with_first_value(relation, bare) for relation in initial])
    stepping = [relation for step in steps for relation in step.relations]
    sorts = _sorts([*initial, *stepping], bare, index)
    assigned = _assigned(stepping, sorts)
    result = Parted([], [], [], [])

    def line_of(relation: Rel, key: str) -> Line | None:
        with reading(key):
            return _line(relation, assigned, sorts, fixed=key == INITIAL)

    for relation in initial:
        if line := line_of(relation, INITIAL):
            result.lines.append(line)
        else:
            result.initial.append(relation)
    for step in steps:
        found = {relation: line_of(relation, STEP) for relation in _unchained(step.relations)}
        result.lines.extend(replace(line, first=step.first) for line in found.values() if line)
        if others := tuple(relation for relation in step.relations if not found[relation]):
            result.steps.append(step._replace(relations=others))
    if len(result.lines) > MAX_LINES:
        message = f"the method is past the limit of {MAX_LINES} lines; name parts under [define]"
        raise InputError(message, key=STEP)
    return _with_open_first_terms(result, sorts, taken)


def _with_open_first_terms(found: Parted, sorts: Sorts, taken: Set[str]) -> Parted:
    """With `b[0] > 0` and a line for the later terms, b[0] is a parameter of that name."""
    given = {line.term.name for line in found.lines if line.term.fixed}
    recursive = {own.term.name for own in found.lines if own.term.name in sequence_names(own.value)}
    values: dict[Expr, Expr] = {}
    lines = []
    for name in sorted(recursive - given - sorts.sequences):
        bounded = [term for term in terms(*found.initial) if term.name == name and term.fixed]
        first = min(bounded, key=lambda term: term.offset, default=None)
        if first is None:
            continue
        spellings = [f"{name}{gap}{first.offset}".replace("-", "m") for gap in ("", "_")]
        if taken.isdisjoint(spellings):  # Else only the user can say whether the two are one.
            values[first] = Sym(spellings[0])
            lines.append(Line(first, values[first]))
    initial: list[Rel] = []
    assume: list[Rel] = []
    for relation in found.initial:
        named = substitute(relation, values)
        (initial if named == relation or sequence_names(named) else assume).append(named)
    return Parted([*lines, *found.lines], initial, found.steps, assume)


def _with_first_value(relation: Rel, setting: Setting) -> Rel:
    """In LaTeX, `x_0 = x_0` is how the declared vector becomes the first term."""
    term = relation.left
    if isinstance(term, Term) and term.fixed and term == relation.right:
        for name in (f"{term.name}{term.offset}", f"{term.name}_{term.offset}"):
            if name in setting.declared:
                return replace(relation, right=VectorName(name))
    return relation


def _unchained(relations: Sequence[Rel]) -> list[Rel]:
    """`x[0] = y[0] = v` assigns from the right."""
    chains: list[list[Rel]] = []
    for relation in relations:
        before = chains[-1][-1] if chains else None
        if before and _subject(before) and _subject(relation) and before.right == relation.left:
            chains[-1].append(relation)
        else:
            chains.append([relation])
    return [relation for chain in chains for relation in reversed(chain)]


def _subject(relation: Rel) -> str | None:
    is_equation = relation.op == "==" and isinstance(relation.left, Term | TermAt)
    return sequence_names(relation.left)[0] if is_equation else None


def _sorts(relations: Sequence[Rel], setting: Setting, index: str) -> Sorts:
    sorts = Sorts(setting, frozenset(), index)
    while True:
        found = {name for r in relations if (name := _subject(r)) and sorts.is_vector(r.right)}
        if found <= sorts.sequences:
            return sorts
        sorts = replace(sorts, sequences=found | sorts.sequences)


def _assigned(steps: Sequence[Rel], sorts: Sorts) -> set[str]:
    """The vectors, the coins, and the numbers that an equation computes from them."""
    assigned = set(sorts.sequences)

    def is_computed(value: Expr) -> bool:
        drawn = any(isinstance(part, Op) and part.name in DRAWS for part in walk(value))
        uses_lines = not assigned.isdisjoint(sequence_names(value))
        return drawn or uses_lines or not sorts.setting.is_plain(value)

    while found := {n for r in steps if (n := _subject(r)) and is_computed(r.right)} - assigned:
        assigned |= found
    return assigned


def _line(relation: Rel, assigned: set[str], sorts: Sorts, *, fixed: bool) -> Line | None:
    term, index = relation.left, sorts.index
    shown = text(relation, index)
    if _subject(relation) not in assigned:
        if relation.op == "==" and any(map(sorts.is_vector, (relation.left, relation.right))):
            example = "x[0] = x0" if fixed else f"x[{index}+1] = x[{index}] - eta*g[{index}]"
            raise InputError(
                f'{shown} is no assignment; put one term alone on the left, as in "{example}". A '
                "line has no condition and no last index, and an assumption on vectors goes under "
                "`always` or `assume`"
            )
        return None
    if not isinstance(term, Term) or term.fixed != fixed:
        place = "a number" if fixed else f"{index} or {index}+1"
        raise InputError(f"{text(term, index)} cannot be assigned here; its index must be {place}")
    if fixed and depends_on_index(relation):
        raise InputError(f"{shown} depends on {index}; write a number in its place")
    sorts.either(term)
    return Line(term, in_line(sorts.value(term, relation.right), sorts.setting, fixed=fixed))


@dataclass(frozen=True)
class LineOrder:
    """Lines as they were written. The `first` of each is still the one that its text states."""

    lines: Sequence[Line]
    setting: Setting
    start: int
    floors: Floors
    index: str

    @cached_property
    def given(self) -> dict[str, list[int]]:
        """The indices that `initial` assigns."""
        found: dict[str, list[int]] = {line.term.name: [] for line in self.lines}
        for line in self.lines:
            found[line.term.name] += [line.term.offset] if line.term.fixed else []
        return found

    @cached_property
    def steps(self) -> dict[str, Line]:
        return {line.term.name: line for line in self.lines if not line.term.fixed}

    def checked(self) -> tuple[Line, ...]:
        """The lines, each step's with the first t at which it holds."""
        self._check_once()
        self._check_initial_order()
        with reading(STEP):
            self._check_step_order()
            self._check_points()
            firsts = self._firsts()
        for line in self.steps.values():
            self._check_seam(line, firsts)
        return tuple(
            line if line.term.fixed else replace(line, first=firsts[line.term.name])
            for line in self.lines
        )

    def _check_once(self) -> None:
        seen: set[Term | str] = set()
        for term in (line.term for line in self.lines):
            if (subject := term if term.fixed else term.name) in seen:
                raise InputError(
                    f"{text(term) if term.fixed else term.name} is assigned twice; keep one line, "
                    "or give the second value a name of its own",
                    key=INITIAL if term.fixed else STEP,
                )
            seen.add(subject)
            if term.name not in self.steps:
                raise InputError(
                    f'no step assigns {term.name}; add "{term.name}[{self.index}+1] = ...", or '
                    "name a constant vector under [define]",
                    key=STEP,
                )

    def _check_initial_order(self) -> None:
        known: set[Expr] = set()
        for line in (line for line in self.lines if line.term.fixed):
            for used in (part for part in walk(line.value) if isinstance(part, Term | TermAt)):
                if used.name in self.given and used not in known:
                    first = self._first_value(used.name, getattr(used, "offset", 0))
                    raise InputError(
                        f"{text(used)} is used before it is assigned; assign it in `initial`, "
                        f'above {text(line.term)}, as in "{text(used)} = {first}"',
                        key=INITIAL,
                    )
            known.add(line.term)

    def _check_step_order(self) -> None:
        newest = {name: line.term.offset - 1 for name, line in self.steps.items()}
        floors = {**self.floors, T: self.start}
        for name, line in self.steps.items():
            for used, latest in _latest_uses(expand(line.value)):
                if used.name not in newest:
                    continue
                if isinstance(used, Term) and used.fixed:
                    is_known = used.offset in self.given[used.name]
                else:
                    room = None if latest is None else least(T + newest[used.name] - latest, floors)
                    is_known = room is not None and room >= 0
                if not is_known:
                    raise InputError(self._too_early(used, line))
            newest[name] += 1

    def _too_early(self, used: Term | TermAt, line: Line) -> str:
        shown, own = text(used, self.index), text(line.term, self.index)
        if used == line.term:
            fix = "solve for it, or write an implicit step with prox or resolvent"
        elif isinstance(used, Term) and used.fixed:
            fix = "a step may use only those numbered terms that `initial` assigns"
        else:
            fix = "a line may use only earlier steps and the lines above it, so reorder them"
        return f"{shown} is used before it is assigned, in the line of {own}; {fix}"

    def _check_points(self) -> None:
        if len(points_in(*(line.value for line in self.steps.values()))) > MAX_POINTS:
            raise InputError(
                f"one step is past the limit of {MAX_POINTS} distinct points at which a function, "
                "an operator or a set is used; state a shorter step"
            )

    def _firsts(self) -> dict[str, int]:
        firsts = {
            name: self.start if line.first is None else max(line.first, self.start)
            for name, line in self.steps.items()
        }
        # Each round settles one more line, unless a sequence waits for itself.
        for _ in range(len(firsts) + 1):
            begins = self._begins(firsts)
            needed = {name: self._first(line, begins) for name, line in self.steps.items()}
            late = [name for name in firsts if needed[name] > firsts[name]]
            if not late:
                return firsts
            firsts |= {name: needed[name] for name in late}
        waiting = [line for name, line in self.steps.items() if not self.given[name]]
        line = max(waiting, key=lambda own: (own.term.name in late, own.term.offset))
        raise self._unassigned(line.term.name, self.start + line.term.offset - 1)

    def _begins(self, firsts: dict[str, int]) -> dict[str, int]:
        return {
            name: min(self.given[name], default=firsts[name] + line.term.offset)
            for name, line in self.steps.items()
        }

    def _first(self, line: Line, begins: dict[str, int]) -> int:
        """The first t at which all terms of the line's value exist."""
        found = [self.start]
        for need in existence([line.value], self.start, self.floors, begins):
            while isinstance(need.left, If):
                need = replace(need, left=need.left.then)
            if (first := first_met(need)) is None or first > self.start + MAX_OFFSET:
                raise InputError(
                    f"the line of {text(line.term, self.index)} may use a term before the first; "
                    f"make its indices agree with `initial`, as in x[max(0, {self.index} - tau)]"
                )
            found.append(first)
        return max(found)

    def _check_seam(self, line: Line, firsts: dict[str, int]) -> None:
        name, stated, first = line.term.name, line.first, firsts[line.term.name]
        given, beginning = self.given[name], first + line.term.offset
        if twice := [place for place in given if place >= beginning]:
            later = max(twice) + 1 - line.term.offset
            raise InputError(
                f"{name}[{min(twice)}] is assigned twice, here and by the step; leave it out, or "
                f"end the step's line with `for {self.index} >= {later}`",
                key=INITIAL,
            )
        for place in range(min(given, default=beginning), beginning):
            if place not in given:
                begins, read = self._begins(firsts), terms(at(line.value, place - line.term.offset))
                missing = [own for own in read if own.offset < begins.get(own.name, self.start)]
                raise self._unassigned(name, place, missing)
        if stated is not None and stated != first:
            raise InputError(
                f"the line of {name} is stated from {self.index} = {stated}, but its terms exist "
                f"from {self.index} = {first}; make the range, `initial` and `start` agree",
                key=STEP,
            )

    def _first_value(self, name: str, place: int) -> str:
        named = (f"{name}{place}", f"{name}_{place}")
        return next((own for own in named if own in self.setting.declared), "...")

    def _unassigned(self, name: str, place: int, missing: Sequence[Term] = ()) -> InputError:
        first = self._first_value(name, place)
        fix = f'add "{name}[{place}] = {first}" to `initial`'
        if first != "...":
            fix += f" under [recurrence], since declaring {first} does not make it the first term"
        fix += f", or assign {text(missing[0])}, which its step needs" if missing else ""
        return InputError(f"{name}[{place}] is never assigned; {fix}", key=INITIAL)


def _latest_uses(node: Expr | Rel) -> Iterator[tuple[Term | TermAt, Expr | None]]:
    """Each term, with the largest index at which it is read if its form shows that."""
    if isinstance(node, Term | TermAt):
        yield node, node.index if isinstance(node, TermAt) else T + node.offset
    for used, latest in (use for part in children(node) for use in _latest_uses(part)):
        if isinstance(node, Over) and latest is not None:
            form = linear_form(latest)
            end = node.high if form.pop(node.variable, 0) > 0 else node.low
            is_linear = node.variable not in free_variables(*filter(None, form))
            yield used, substitute(latest, {node.variable: end}) if is_linear else None
        else:
            yield used, latest
