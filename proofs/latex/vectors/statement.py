"""A theorem about vectors in words: what it declares, the method, and what then holds."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from proofs.formula.tree import (
    ONE,
    ZERO,
    Expr,
    MapName,
    Named,
    Op,
    Over,
    Rel,
    T,
    Term,
    VectorName,
    call,
    depends_on_index,
    expand,
    free_variables,
    lift,
    walk,
)
from proofs.latex.indexed import on_sides
from proofs.latex.page import Chain, Page, chains, listed, paragraphs
from proofs.latex.printer import ATOM
from proofs.latex.proof.abbreviations import from_the_top
from proofs.latex.theorem import (
    abbreviations,
    as_written,
    assumptions,
    by_end,
    definitions,
    for_all,
    indexed_in,
    telling,
)
from proofs.latex.vectors.checker_view import CheckerView
from proofs.latex.vectors.letters import free_letters
from proofs.study.conjecture import Conjecture
from proofs.study.setting import DRAWS, Declaration, Line, Setting

_ADJECTIVES = {
    "convex": "convex",
    "closed_convex": "closed, proper and convex",
    "strongly_convex": "{}-strongly convex",
    "smooth": "{}-smooth",
    "lipschitz": "{}-Lipschitz",
    "bounded_below": "bounded below by {}",
    "pl": "{}-PL",
    "monotone": "monotone",
    "strongly_monotone": "{}-strongly monotone",
    "cocoercive": "{}-cocoercive",
    "diameter": "of diameter at most {}",
}
_POINTS = {"minimizer": "a minimizer", "zero": "a zero", "fixed_point": "a fixed point"}


def vector_statement(page: Page, conjecture: Conjecture, shared: Callable[[str], str] = str) -> str:
    """`shared` may put a reference in place of a setting that has a method."""
    is_random = any(map(CheckerView(conjecture).is_random, conjecture.statement))
    theorem = as_written(page, with_averages(page, conjecture))
    when = [relation for relation in theorem.when if depends_on_index(relation)]
    steady = tuple(relation for relation in theorem.when if relation not in when)
    theorem = replace(theorem, assume=theorem.assume + steady)
    scope = ["almost surely"] * is_random
    if depends_on_index(*when, *theorem.statement):
        scope.append(for_all(page, theorem.recurrence.start, when, ","))
    opening = f"Then, {' '.join(scope)}{',' * (scope == ['almost surely'])}" if scope else "Then"
    indexed = indexed_in(page, theorem)
    known = abbreviations(_hypotheses(theorem), indexed)
    names = {named.name for named in known}
    new = [n for n in abbreviations((*when, *theorem.statement), indexed) if n.name not in names]
    text = setting_in_words(page, theorem)
    text = (shared(text) if theorem.setting and theorem.setting.lines else text) + opening
    text += "we have" * text.endswith("\n")
    text += page.display(chains(theorem.statement), "," if new else ".")
    if new:
        text += f"where{page.phrase([Chain.equal(named, named.body) for named in new], '.')}"
    return paragraphs(text)


def with_averages(page: Page, theorem: Conjecture) -> Conjecture:
    """An average of iterates at which the claim takes a function gets a name, such as x̄."""
    assert theorem.setting
    setting, names = theorem.setting, dict[Expr, Expr]()
    taken = {getattr(node, "name", "") for node in walk(*_hypotheses(theorem), *theorem.statement)}
    for node in walk(*theorem.statement):
        match node:
            case Op("apply" | "grad", (_, Op("*" | "/") as point)) if not free_variables(point):
                sums = (part for part in walk(point) if isinstance(part, Over))
                parts = (getattr(part, "name", "") for total in sums for part in walk(total.body))
                stem = next((name for name in parts if name in setting.vector_sequences), None)
                free = [
                    n for n in (f"{stem}_bar", f"{stem}_hat", f"{stem}_tilde") if n not in taken
                ]
                if stem and free and point not in names:
                    taken.add(free[0])
                    names[point] = Named(free[0], point)
    statement = (on_sides(r, lambda side: from_the_top(side, names.get)) for r in theorem.statement)
    return replace(theorem, statement=tuple(statement))


def setting_in_words(page: Page, theorem: Conjecture) -> str:
    """All hypotheses. An abbreviation or an assumption comes after the names that it uses."""
    assert theorem.setting
    setting = theorem.setting
    defined = definitions(page, _hypotheses(theorem))
    assumed = assumptions(page, theorem.assume, theorem.integers)
    method = _method(page, theorem)
    used = abbreviations(_hypotheses(theorem))
    on_terms = any(isinstance(node, Term) for node in walk(*used))
    middle = [defined, assumed] if abbreviations(theorem.assume) else [assumed, defined]
    text = "".join(_declared(page, theorem))
    text += assumed + method + defined if on_terms else "".join(middle) + method
    for ends, relations in by_end(theorem.recurrence.always).items():
        surely = " almost surely" * any(map(CheckerView(theorem).is_random, relations))
        scope = for_all(page, theorem.recurrence.start, ends, ".")
        subject = "Suppose that"
        if setting.is_plain(*relations) and not theorem.recurrence.step:
            subject = "Suppose also that" if assumed else subject
        text += f"{subject}{page.phrase(chains(relations))}{surely.strip()} {scope}"
    return text


def _hypotheses(theorem: Conjecture) -> list[Expr | Rel]:
    assert theorem.setting
    return [*theorem.assume, *theorem.setting.formulas, *theorem.recurrence.relations]


def _declared(page: Page, theorem: Conjecture) -> Iterator[str]:
    assert theorem.setting
    setting = theorem.setting
    declarations = setting.declarations
    points = [d for d in declarations if isinstance(d.symbol, VectorName)]
    maps = [d for d in declarations if d not in points and d.kind != "component"]
    solutions = [d for d in points if d.kind in _POINTS]
    clauses = [_map(page, declaration) for declaration in maps]
    if len(maps) == len(solutions) == 1:
        (point,) = solutions
        yield f"Let {clauses[0]}, with {_POINTS[point.kind]} {page.math(point.symbol)}. "
    else:
        clauses += [_solution(page, setting, point) for point in solutions]
        if len(clauses) > 1:
            clauses = [*clauses[:-1], f"and let {clauses[-1]}"]
            clauses[1:-1] = [f"let {clause}" for clause in clauses[1:-1]]
        yield f"Let {', '.join(clauses)}. " if clauses else ""
    for component in (d for d in declarations if d.kind == "component"):
        mean = page.math(Chain.equal(MapName(component.of[0]), call("mean", component.symbol)))
        each, properties = page.math(component.symbol), _properties(page, component)
        clause = properties and f" that is {properties}"
        yield f"Let {mean} for a random function {each}{clause}. "
    starts = _starts(page, setting)
    others = [d for d in points if d not in solutions and d not in starts]
    if members := [_member(page, d) for d in others if d.of]:
        yield f"Let {listed(members)}. "
    if free := [page.math(d.symbol) for d in others if not d.of]:
        yield f"Let {listed(free)} be {'any vectors' if len(free) > 1 else 'any vector'}. "
    view, components = CheckerView(theorem), setting.declared.keys()
    advanced = {r.left.name for r in theorem.recurrence.step if isinstance(r.left, Term)}
    names = (node.name for node in walk(*_hypotheses(theorem)) if isinstance(node, Term))
    sequences = [n for n in dict.fromkeys(names) if n not in {*setting.assigned, *components}]
    for kind, is_random in (("real", False), ("random real", True)):
        own = [n for n in sequences if n not in advanced and view.is_random(Term(n)) == is_random]
        kind_of = "deterministic" if view.has_draws and not is_random else kind
        shown = listed([f"$({page.printer(Term(name))})$" for name in own])
        noun = f"{kind_of} sequences" if len(own) > 1 else f"a {kind_of} sequence"
        yield f"Let {shown} be {noun}. " if own else ""


def _map(page: Page, declaration: Declaration) -> str:
    name, properties = page.math(declaration.symbol), _properties(page, declaration)
    if declaration.kind == "convex_set":
        return f"{name} be a closed convex set {properties}".strip()
    if not properties:
        return f"{name} be {'an operator' if declaration.kind == 'operator' else 'a function'}"
    return f"{'the operator ' * (declaration.kind == 'operator')}{name} be {properties}"


def _properties(page: Page, declaration: Declaration) -> str:
    def adjective(own: Op) -> str:
        if declaration.kind == "operator" and own == Op("lipschitz", (ONE,)):
            return "nonexpansive"
        words = _ADJECTIVES[own.name]
        if words.startswith("{}"):
            return words.format(f"${page.printer.inline.operand(own.args[0], ATOM)}$")
        return words.format(*map(page.math, own.args))

    return listed([adjective(own) for own in declaration.properties])


def _solution(page: Page, setting: Setting, point: Declaration) -> str:
    sets = [name for name in point.of if setting.declared[name].kind == "convex_set"]
    summed = " + ".join(page.printer(MapName(name)) for name in point.of if name not in sets)
    region = r" \cap ".join(page.printer(MapName(name)) for name in sets)
    text = f"{page.math(point.symbol)} be {_POINTS[point.kind]} of ${summed}$"
    return text + f" over ${region}$" * bool(sets)


def _member(page: Page, point: Declaration) -> str:
    region = Chain(point.symbol, tuple((r"\in", MapName(name)) for name in point.of))
    return page.math(region)


def _starts(page: Page, setting: Setting) -> list[Declaration]:
    """The declared vectors that are first terms, and are written as such."""
    firsts = [line for line in setting.lines if line.first is None]
    silent = {line.value for line in firsts if page.printer(line.term) == page.printer(line.value)}
    return [d for d in setting.declarations if d.symbol in silent and d.kind not in _POINTS]


def _method(page: Page, theorem: Conjecture) -> str:
    assert theorem.setting
    setting, recurrence = theorem.setting, theorem.recurrence
    starts = [f"any {_member(page, point)}" for point in _starts(page, setting)]
    firsts = [line for line in setting.lines if line.first is None]
    lines = [line for line in firsts if page.printer(line.term) != page.printer(line.value)]
    initial = [*_equations(page, theorem, lines), *chains(telling(page, recurrence.initial))]
    text = f"Start from {listed(starts)}" if starts else ""
    drawn = _draws(page, firsts)
    if initial:
        end = "," if drawn else "."
        text += f"{', with' if starts else 'Start from'}{page.phrase(initial, end)}"
        text += f"where{drawn}" if drawn else ""
    else:
        text += f"{'. ' * bool(starts)}{f'Suppose that{drawn}' * bool(drawn)}"
    steps = [line for line in setting.lines if line.first is not None]
    groups = by_end(recurrence.step)
    scalar = chains(groups.pop((), []))
    for first in sorted({recurrence.start, *(line.first or 0 for line in steps)}):
        own = [line for line in steps if line.first == first]
        shown = [*(scalar if first == recurrence.start else ()), *_equations(page, theorem, own)]
        drawn, scope = _draws(page, own), page.math(Rel(">=", T, lift(first)))
        if shown:
            text += f"For {scope}, let{page.display(shown, ',' if drawn else '.')}"
            text += f"where{drawn}" if drawn else ""
        elif drawn:
            text += f"For {scope}, suppose that{drawn}"
    for ends, relations in groups.items():
        text += f"Suppose that {for_all(page, recurrence.start, ends, '')}we have"
        text += page.phrase(chains(relations), ".")
    return text


def _equations(page: Page, theorem: Conjecture, lines: Iterable[Line]) -> Iterator[Chain]:
    for line in lines:
        match line.value:
            case Op(name) if name in DRAWS:
                pass
            case Op("subgradient", (function, point)):
                head = rf"\partial {page.printer(call('apply', function, point))}"
                yield Chain(line.term, ((r"\in", head),))
            case Op("linear_minimizer", (region, direction)):
                letter = VectorName(next(free_letters(page, theorem, "uvzw")))
                place = rf"{page.printer(letter)} \in {page.printer(region)}"
                objective = page.printer(call("dot", direction, letter))
                head = rf"\operatorname*{{arg\,min}}_{{{place}}} {objective}"
                yield Chain(line.term, ((r"\in", head),))
            case value:
                yield Chain.equal(line.term, value)


def _draws(page: Page, lines: Sequence[Line]) -> str:
    """The end of a sentence that says what is drawn, in the order in which it happens."""
    laws: dict[Expr, tuple[str, Expr | Rel | None]] = {}
    for line in lines:
        for part in walk(line.value):
            if isinstance(part, Term) and part.name in page.printer.components:
                laws[part] = f"is a fresh copy of {page.math(MapName(part.name))}", None
        match line.value:
            case Op("unbiased", (centre, variance)) if expand(variance) == ZERO:
                laws[line.term] = "equals", centre
            case Op("unbiased", (centre, variance)):
                laws[line.term] = f"has mean{page.phrase([centre])}and variance at most", variance
            case Op("near", (centre, bound)):
                error = call("mean", call("norm", _less(line.term, centre)) ** 2)
                laws[line.term] = "satisfies", Rel("<=", error, bound)
            case Op("bernoulli", (chance,)):
                laws[line.term] = (
                    f"is $1$ with probability{page.phrase([chance])}and else $0$",
                    None,
                )
    if not laws:
        return ""
    text = ""
    for place, (term, (words, formula)) in enumerate(laws.items(), 1):
        end = "." if place == len(laws) else ","
        text += f"{'and ' * (place > 1)}{page.math(term)} {words}"
        text += f"{end} " if formula is None else page.phrase([formula], end)
    is_fresh = all(isinstance(x, Term) and x.name in page.printer.components for x in laws)
    return f" {text}" if is_fresh else f", given the past, {text}"


def _less(term: Expr, centre: Expr) -> Expr:
    return term if centre == call("origin") else term - centre
