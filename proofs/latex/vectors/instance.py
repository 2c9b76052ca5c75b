"""A counterexample about vectors in words: the members, the laws of the draws, the first terms."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from fractions import Fraction
from math import isqrt

from proofs.certificate.counterexample import Counterexample
from proofs.certificate.exhibits import TUPLE, Alternative, Exhibit
from proofs.formula.constants import factors, folded, joined
from proofs.formula.tree import (
    Expr,
    MapName,
    Named,
    Num,
    Op,
    Sym,
    call,
    expand,
    rewrite,
    substitute,
    walk,
)
from proofs.latex.page import Chain, Page, chains, listed
from proofs.latex.prose import decimal


def instance_text(page: Page, found: Counterexample) -> str:
    """Up to the sentence that compares the two sides."""
    assert found.instance
    numbers: dict[Expr, Expr] = {Sym(name): Num(x) for name, x in found.parameters.items()}
    values = [Chain.equal(name, value) for name, value in numbers.items()]
    simple = [exhibit for exhibit in found.exhibits if _is_equation(exhibit)]
    equations = [_equation(page, exhibit, numbers) for exhibit in simple]
    long = [equation for equation in equations if not page.is_short(equation)]
    short = [page.math(equation) for equation in (*values, *equations) if equation not in long]
    text = f"In dimension ${found.instance.cast.dimension}$, take "
    if long:
        text += f"{', '.join(short)}{' and' * bool(short)}{page.display(long, '.')}"
    else:
        text += f"{listed(short)}. "
    others = (exhibit for exhibit in found.exhibits if exhibit not in simple)
    text += "".join(_sentence(page, exhibit, numbers) for exhibit in others)
    shown = (_value(x, numbers) for exhibit in found.exhibits for x in exhibit.alternatives)
    if any(isinstance(part, Op) and part.name == "sign" for part in walk(*shown)):
        each = ", and signs multiply coordinate by coordinate" * (found.instance.cast.dimension > 1)
        text += f"The sign of $0$ is $1${each}. "
    iterates = [_equation(page, exhibit, {}) for exhibit in _new_iterates(found)]
    return text + (f"This gives{page.phrase(iterates, '.')}" if iterates else "")


def _new_iterates(found: Counterexample) -> Iterator[Exhibit]:
    """Those that a step has made, as long as they are not random."""
    assert found.conjecture.setting
    given = {line.term for line in found.conjecture.setting.lines}
    return (x for x in found.iterates if x.subject not in given and len(x.alternatives) == 1)


def _is_equation(exhibit: Exhibit) -> bool:
    is_special = exhibit.span or isinstance(exhibit.subject, MapName | Named)
    return len(exhibit.alternatives) == 1 and not (is_special or exhibit.alternatives[0].within)


def _equation(page: Page, exhibit: Exhibit, numbers: Mapping[Expr, Expr]) -> Chain:
    value = _value(exhibit.alternatives[0], numbers)
    if not any(isinstance(part, Op) and part.name == "about" for part in walk(value)):
        return Chain.equal(_subject(exhibit), value)
    parts = value.args if isinstance(value, Op) and value.name == TUPLE else (value,)
    shown = ", ".join(_digits(page, part) for part in parts)
    return Chain(_subject(exhibit), ((r"\approx", f"({shown})" if parts[1:] else shown),))


def _digits(page: Page, number: Expr) -> str:
    match number:
        case Op("about", (Sym(digits),)):
            return decimal(digits)
    return page.printer.inline(number)


def _subject(exhibit: Exhibit) -> Expr:
    return exhibit.subject.body if isinstance(exhibit.subject, Named) else exhibit.subject


def _value(alternative: Alternative, numbers: Mapping[Expr, Expr]) -> Expr:
    """With the size of the noise as a number, where it is a rational one."""
    is_on_a_line = not any(isinstance(p, Op) and p.name == TUPLE for p in walk(alternative.value))

    def unsigned(part: Expr) -> Expr:
        match part:
            case Op("*", (Op("sqrt", (variance,)), Op("sign", (centre,)))) if is_on_a_line:
                *scale, last = factors(variance)
                if last == call("norm", centre) ** 2:
                    return call("sqrt", joined("*", scale)) * centre
        return part

    def evaluated(part: Expr) -> Expr:
        if not (isinstance(part, Op) and part.name in ("abs", "sqrt")):
            return part
        inner = folded(substitute(expand(part.args[0]), numbers))
        if not isinstance(inner, Num):
            return part
        root = Fraction(*map(isqrt, abs(inner.value).as_integer_ratio()))
        if part.name == "abs" or root**2 == inner.value:
            return Num(abs(inner.value) if part.name == "abs" else root)
        return Op(part.name, (inner,))

    return folded(rewrite(rewrite(alternative.value, unsigned), evaluated))


def _sentence(page: Page, exhibit: Exhibit, numbers: Mapping[Expr, Expr]) -> str:
    subject, options = _subject(exhibit), exhibit.alternatives
    name = page.math(subject)
    if exhibit.remark:
        which = exhibit.remark.replace(", where there are several", "")
        return f"Of several choices for {name}, take {page.words(which)}. "
    within = ", ".join(page.math(chain)[1:-1] for chain in chains(options[0].within))
    if isinstance(subject, MapName):
        region = rf"$\{{{page.printer(options[0].value)} : {within}\}}$"
        match chains(options[0].within):
            case [Chain(Num() as low, ((_, point), (_, Num() as high)))] if (
                point == options[0].value
            ):
                region = f"$[{page.printer.inline(low)}, {page.printer.inline(high)}]$"
        return f"Let {name} be {region if within else 'the whole space'}. "
    span = listed([page.math(chain) for chain in chains(exhibit.span)])
    opening = f"For {span}, let" if span else "Let"
    if isinstance(exhibit.subject, Named):
        opening = "At all other indices, let"
    values = [_value(option, numbers) for option in options]
    if len(options) == 1:
        equation = page.phrase([Chain.equal(subject, values[0])], "" if within else ".")
        return opening + equation + f"for ${within}$, and infinite elsewhere. " * bool(within)
    chances = [Num(option.chance) for option in options if option.chance is not None]
    if all(map(page.is_short, values)):
        text = f"{opening} {name} be {listed(list(map(page.math, values)), 'or')}, "
    else:
        text = f"{opening} {name} be one of{page.display(values, ',')}"
    if len(set(chances)) == 1:
        return f"{text}with equal probability. "
    return f"{text}with the probabilities {listed(list(map(page.math, chances)))}. "
