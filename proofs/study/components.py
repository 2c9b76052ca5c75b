"""Which draw of a component a formula means: that of a step, or one more."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Set
from dataclasses import replace
from typing import Any, cast

from proofs.errors import InputError
from proofs.formula.text import text
from proofs.formula.tree import (
    Expr,
    If,
    MapName,
    Named,
    Node,
    Op,
    Over,
    Rel,
    Term,
    TermAt,
    children,
    sequence_names,
    split_offset,
    walk,
)
from proofs.formula.tree import T as INDEX
from proofs.study.setting import Setting


def components_in(setting: Setting, *nodes: Expr | Rel) -> list[MapName | Term | TermAt]:
    return [
        part
        for part in walk(*nodes)
        if isinstance(part, MapName | Term | TermAt) and _is_component(part.name, setting)
    ]


def outside_means(node: Expr | Rel) -> Iterator[Expr | Rel]:
    if not (isinstance(node, Op) and node.name == "mean"):
        yield node
        yield from (part for child in children(node) for part in outside_means(child))


def in_line(node: Node, setting: Setting, *, fixed: bool) -> Node:
    """A formula of `step`, where a component is that step's draw, or of `initial` if `fixed`."""
    for found in components_in(setting, node):
        if fixed:
            raise InputError(
                f"the component {found.name} is drawn in each step, so it cannot stand in "
                "`initial`; use its mean, or a draw such as g[0] ~ unbiased(v, variance)"
            )
        if found not in (MapName(found.name), Term(found.name)):
            raise InputError(
                f"a step has only its own draw of {found.name}; to use an earlier one, keep its "
                f"gradient in a sequence, as in g[t] = grad({found.name}, x[t])"
            )
    for mean in (part for part in walk(node) if isinstance(part, Op) and part.name == "mean"):
        # Of declared vectors alone, it is one number or vector, whichever draw is meant.
        for found in components_in(setting, mean) if sequence_names(mean) else ():
            raise InputError(
                f"in a step, a mean of {found.name} at a term can be over that step's draw or over "
                f"the whole run; write {setting.declared[found.name].of[0]} for the mean of "
                f"{found.name}, or bound the quantity by a formula without it"
            )
    return _drawn(node, setting)


def tied_to_the_run(hypotheses: Iterable[Rel], setting: Setting) -> set[str]:
    """The sequences without a line that a hypothesis may make random, at an unknown moment."""
    groups = [
        {part.name for part in outside_means(h) if isinstance(part, Term | TermAt | MapName)}
        for h in hypotheses
    ]
    own = setting.assigned | {name for name in setting.declared if _is_component(name, setting)}
    tied = set(own)
    while joined := [group for group in groups if group & tied and group - tied]:
        tied.update(*joined)
    return tied - own - setting.declared.keys()


def at_a_step(relation: Rel, setting: Setting, tied: Set[str], index: str) -> Rel:
    """A claim or an `always`. Outside `mean`, a component can be the step's draw or any other:
    the two agree on what is known before that draw."""
    parts = list(outside_means(relation))
    for found in components_in(setting, relation):
        if isinstance(found, TermAt) or (isinstance(found, Term) and found.fixed):
            raise name_it(found.name, f"{text(found, index)} cannot stand here", index)
    for name in {
        p.name for p in parts if isinstance(p, MapName) and _is_component(p.name, setting)
    }:
        _require_earlier(name, parts, setting, tied, index)
    in_steps = {part for line in setting.lines for part in _abbreviations(line.value)}
    for mean in (part for part in walk(relation) if isinstance(part, Op) and part.name == "mean"):
        # Who abbreviates a step's gradient takes it for the same one in a claim.
        inside = list(outside_means(mean.args[0]))
        for named in (p for p in inside if isinstance(p, Named) and p.name in in_steps):
            for found in components_in(setting, named):
                _require_earlier(found.name, inside, setting, tied, index)
    return _drawn(relation, setting)


def _abbreviations(value: Expr) -> Iterator[str]:
    return (part.name for part in walk(value) if isinstance(part, Named))


def _require_earlier(
    name: str, parts: list[Expr | Rel], setting: Setting, tied: Set[str], index: str
) -> None:
    for term in later_terms(name, parts, setting, tied):
        reason = f"beside {text(term, index)}, {name} can be the draw of step {index} or another"
        raise name_it(name, f"ambiguous: {reason}", index)


def later_terms(
    name: str, parts: list[Expr | Rel], setting: Setting, tied: Set[str]
) -> Iterator[Term | TermAt]:
    """The terms among the parts that may be unknown when step t draws this component."""
    steps = [line for line in setting.lines if not line.term.fixed]
    drawn = next((n for n, line in enumerate(steps) if Term(name) in walk(line.value)), None)
    if drawn is None:
        return
    newest = {line.term.name: line.term.offset - (n >= drawn) for n, line in enumerate(steps)}
    given = {line.term for line in setting.lines if line.term.fixed}
    for term in (p for p in parts if isinstance(p, Term | TermAt)):
        if term.name not in newest:
            is_known = term.name not in tied
        elif isinstance(term, TermAt):
            base, offset = split_offset(term.index)
            is_known = base == INDEX and offset <= newest[term.name]
        else:
            is_known = term in given if term.fixed else term.offset <= newest[term.name]
        if not is_known:
            yield term


def name_it(name: str, reason: str, index: str) -> InputError:
    return InputError(
        f"{reason}; give the step's value a line of its own in recurrence.step, as in "
        f'"u[{index}] = grad({name}, x[{index}])", and use u[{index}] here'
    )


def _is_component(name: str, setting: Setting) -> bool:
    return name in setting.declared and setting.declared[name].kind == "component"


def _drawn(node: Node, setting: Setting) -> Node:
    """Each component that no `mean` holds becomes the draw of step t."""

    def formula(part: Expr) -> Expr:
        match part:
            case MapName(name) if _is_component(name, setting):
                return Term(name)
            case Op(name, args) if name != "mean":
                return Op(name, tuple(map(formula, args)))
            case If(condition, then, otherwise):
                return If(relation(condition), formula(then), formula(otherwise))
            case Named(_, body) | Over(_, body):
                return replace(part, body=formula(body))
        return part

    def relation(rel: Rel) -> Rel:
        return Rel(rel.op, formula(rel.left), formula(rel.right))

    drawn: Any = relation(node) if isinstance(node, Rel) else formula(node)
    return cast("Node", drawn)
