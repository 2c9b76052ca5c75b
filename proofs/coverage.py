"""Whether a method can be run for all the parameters that its theorem allows.

A proof is about the runs that exist. Parameters at which a line has no value have none, so they
would drop out of the theorem unseen.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from proofs.certificate.counterexample import Counterexample
from proofs.formula.text import text
from proofs.formula.tree import (
    ONE,
    ZERO,
    Expr,
    If,
    Num,
    Op,
    Over,
    Rel,
    T,
    children,
    depends_on_index,
    expand,
    free_variables,
    lift,
    sequence_names,
    symbols,
    walk,
    whole_number,
)
from proofs.study.conjecture import Conjecture, Recurrence
from proofs.study.setting import Setting

IsScalar = Callable[[Expr | Rel], bool]


@dataclass(frozen=True)
class DomainNeed:
    """What a line or a hypothesis asks of one of its parts."""

    part: Expr
    sign: Literal["==", "<", "<="] = "=="
    """`0 sign part`, or with `==` that the part has a value."""
    is_scalar: bool = True
    """If not, it depends on the run."""
    is_variance: bool = False
    """A draw says of itself that no run reaches a negative one."""
    is_binding: bool = True
    """Not so where the run may skip it, or in a bound, which is then just not met."""
    branches: tuple[tuple[Rel, bool], ...] = ()
    """The conditions of the `if`s around it, from the inside, and whether each holds there."""

    def words(self, index: str) -> str:
        shown = text(self.part, index)
        return f"{shown} is defined" if self.sign == "==" else f"0 {self.sign} {shown}"

    @property
    def relation(self) -> Rel:
        value = self.part
        for condition, holds in self.branches:
            value = If(condition, value, ONE) if holds else If(condition, ONE, value)
        return Rel(self.sign, value if self.sign == "==" else ZERO, value)


class DomainFinding(NamedTuple):
    is_refused: bool
    """Whether some parameters were found for which the method cannot be run."""
    words: str
    """Which ones. Otherwise what could not be shown, if anything."""


def coverage(
    conjecture: Conjecture,
    holds: Callable[[Conjecture], object],
    refute: Callable[[Conjecture], Counterexample | None],
) -> DomainFinding:
    """`holds` proves scalar claims. `refute` is given claims with declarations but no lines."""
    setting, index, granted = conjecture.setting or Setting(), conjecture.index, []
    wanted = dict.fromkeys(_requirements(conjecture, setting))
    variances = [need.relation for need, _, _ in wanted if need.is_variance]
    constant = tuple(r for r in variances if not (depends_on_index(r) or sequence_names(r)))
    for need, first, source in wanted:
        if need.is_scalar:
            known = replace(
                conjecture, assume=conjecture.assume + constant * (not need.is_variance)
            )
            question, left_out = _question(known, setting, need.relation, first, source)
            if holds(scalar_part(question)):
                continue
            # A hypothesis on the run may be what rules the case out.
            is_open = _names(need.relation).isdisjoint(_names(*left_out))
            if is_open and need.is_binding and not need.is_variance and (found := refute(question)):
                return DomainFinding(True, _refusal(need, found, index))
        granted.append(need)
    inner = {x for need in granted if need.sign == "==" for x in walk(*children(need.part))}
    outer = (need for need in granted if need.sign != "==" or need.part not in inner)
    listed = " and ".join(dict.fromkeys(need.words(index) for need in outer))
    return DomainFinding(False, listed and f"This covers only the runs in which {listed}.")


def scalar_part(conjecture: Conjecture) -> Conjecture:
    """With only the hypotheses that mention nothing of `[let]`."""
    is_plain = (conjecture.setting or Setting()).is_plain
    return replace(_restricted(conjecture, is_plain), setting=None)


def _restricted(conjecture: Conjecture, keeps: Callable[[Rel], bool]) -> Conjecture:
    own = conjecture.recurrence
    when, assume, *groups = (
        tuple(filter(keeps, group))
        for group in (conjecture.when, conjecture.assume, own.initial, own.step, own.always)
    )
    return replace(conjecture, when=when, assume=assume, recurrence=Recurrence(own.start, *groups))


def _question(
    conjecture: Conjecture, setting: Setting, relation: Rel, first: int, source: Rel | None
) -> tuple[Conjecture, list[Rel]]:
    """The relation as a claim from `first` on, and the hypotheses that it goes without."""
    of_the_run = setting.assigned | setting.declared.keys()
    left_out = [r for r in conjecture.when if depends_on_index(r)]
    hypotheses = (*conjecture.when, *conjecture.recurrence.relations)
    left_out += (r for r in hypotheses if not of_the_run.isdisjoint(sequence_names(r)))
    kept = _restricted(conjecture, lambda r: r != source and r not in left_out)
    is_late = first > conjecture.recurrence.start and depends_on_index(relation)
    when = (*kept.when, *[Rel("<=", lift(first), T)] * is_late)
    bare = Setting(setting.declarations)
    return replace(kept, statement=(relation,), when=when, setting=bare), left_out


def _requirements(
    conjecture: Conjecture, setting: Setting
) -> Iterator[tuple[DomainNeed, int, Rel | None]]:
    """Each with the first t at which it is needed, and the hypothesis that holds it, if any."""
    start, is_scalar = conjecture.recurrence.start, setting.is_plain
    for line in setting.lines:
        first = start if line.first is None else line.first
        yield from ((need, first, None) for need in _of_line(expand(line.value), is_scalar))
    own = conjecture.recurrence
    for hypothesis in (*conjecture.assume, *own.relations):
        # Without the hypothesis, nothing is known of its terms.
        found = _within(expand(hypothesis), lambda x: is_scalar(x) and not sequence_names(x))
        for need in (need for need in found if need.is_scalar):
            is_binding = need.is_binding and hypothesis in own.step
            yield replace(need, is_binding=is_binding), start, hypothesis


def _of_line(value: Expr, is_scalar: IsScalar) -> Iterator[DomainNeed]:
    match value:
        case Op("bernoulli", (chance,)):
            yield from _within(chance, is_scalar)
            yield from (DomainNeed(x, "<=", is_scalar(x)) for x in (chance, ONE - chance))
            return
        case Op("unbiased" | "near", (_, variance)) if is_scalar(variance):
            yield DomainNeed(variance, "<=", is_variance=True)
    yield from _within(value, is_scalar)


def _within(node: Expr | Rel, is_scalar: IsScalar) -> Iterator[DomainNeed]:
    if isinstance(node, Expr) and is_scalar(node):
        yield from [DomainNeed(node)] * any(map(_is_partial, walk(node)))
        return
    match node:
        case If(condition, then, otherwise):
            yield from _within(condition, is_scalar)
            for branch, holds in ((then, True), (otherwise, False)):
                for need in _within(branch, is_scalar):
                    if is_scalar(condition):
                        yield replace(need, branches=(*need.branches, (condition, holds)))
                    elif need.is_scalar:
                        # What depends on the run is taken to be what this `if` guards.
                        yield replace(need, is_binding=False)
            return
        case Over(_, body, _, low, high):
            for need in _within(body, is_scalar):
                if not free_variables(need.relation):
                    yield replace(need, is_binding=False)
                elif need.is_scalar and need.sign == "==" and is_scalar(low + high):
                    total = replace(node, name="sum", body=need.relation.left)
                    yield replace(need, part=total, branches=())
                else:
                    yield replace(need, is_scalar=False)
            return
        case Op("/", (top, bottom)) if is_scalar(bottom):
            yield from _within(ONE / bottom, is_scalar)
            yield from _within(top, is_scalar)
            return
        case Op("/", (_, bottom)):
            yield from [] if _is_positive(bottom) else [DomainNeed(ONE / bottom, is_scalar=False)]
        case Op("sqrt", (inner,)) if _is_nonnegative(inner):
            pass
        case Op(_, (inner, *_)) if _is_partial(node) and not _is_positive(inner):
            yield DomainNeed(node, is_scalar=False)
        case Op("prox" | "resolvent", (_, size, _)):
            yield DomainNeed(size, "<", is_scalar(size))
    for child in children(node):
        yield from _within(child, is_scalar)


def _is_partial(node: Expr | Rel) -> bool:
    match node:
        case Op("/", (_, bottom)):
            return not isinstance(bottom, Num)
        case Op("^", (_, exponent)):
            return (power := whole_number(exponent)) is None or power < 0
    return isinstance(node, Op) and node.name in ("sqrt", "log", "factorial", "binomial")


def _is_positive(formula: Expr) -> bool:
    """By its form, as 1 + ‖g‖² and max(1, ‖g‖) are."""
    match formula:
        case Op("max" | "+" | "sqrt", parts):
            return any(map(_is_positive, parts)) and _is_nonnegative(formula)
    return isinstance(formula, Num) and formula.value > 0


def _is_nonnegative(formula: Expr) -> bool:
    match formula:
        case Op("max", parts):
            return any(map(_is_nonnegative, parts))
        case Op("+" | "*", parts):
            return all(map(_is_nonnegative, parts))
        case Op("^", (_, exponent)):
            return whole_number(exponent) == 2
        case Over(_, body):
            return _is_nonnegative(body)
        case Op(name):
            return name in ("norm", "abs", "sqrt")
    return isinstance(formula, Num) and formula.value >= 0


def _names(*nodes: Expr | Rel) -> set[str]:
    return {*symbols(*nodes), *sequence_names(*nodes)}


def _refusal(need: DomainNeed, found: Counterexample, index: str) -> str:
    named = _names(need.relation)
    values = [f"{name} = {value}" for name, value in found.parameters.items() if name in named]
    values += [f"{x} = {y}" for x, y in found.choices.items() if x.partition("[")[0] in named]
    values += [f"{index} = {found.t}"] * (found.t is not None)
    return (
        "The claim holds wherever the method can be run. But the method needs that "
        f"{need.words(index)}, and the hypotheses allow {', '.join(values)}.\n"
        "Try: rule that out in `assume` or `always`, or give the line an `if`."
    )
