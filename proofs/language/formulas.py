"""From a parse tree to a formula, refusing whatever has two readings."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations, pairwise
from typing import TypeAlias, cast

from lark import Token, Tree

from proofs.errors import InputError
from proofs.formula.text import text as show
from proofs.formula.tree import (
    AGGREGATES,
    ONE,
    ZERO,
    Comparison,
    Expr,
    If,
    Index,
    Num,
    Op,
    Rel,
    Sym,
    T,
    Term,
    TermAt,
    bind,
    call,
    depends_on_index,
    sequence_names,
    split_offset,
    symbols,
    term_at,
    walk,
    whole_number,
)
from proofs.language.limits import check_size
from proofs.language.maps import TRANSPOSE, USAGES, call_of, scripted_call
from proofs.language.tokens import (
    CLOSING,
    EULER,
    FUNCTIONS,
    Lexeme,
    ambiguous,
    error_at,
    range_usage,
)
from proofs.language.vocabulary import Vocabulary, fixed_term, moving_term

Branch: TypeAlias = Tree[Token]


def lexeme(token: object) -> Lexeme:
    return cast("Lexeme", cast("Token", token).value)


def branches(tree: Branch) -> list[Branch]:
    return [child for child in tree.children if isinstance(child, Tree)]


def lexemes(tree: Branch) -> list[Lexeme]:
    return [lexeme(child) for child in tree.children if isinstance(child, Token)]


def multiply(*factors: Expr) -> Expr:
    return factors[0] if len(factors) == 1 else Op("*", factors)


class FormulaBuilder:
    """One method for each rule of the grammar that yields a formula."""

    def __init__(self, source: str, index: str, vocabulary: Vocabulary, *, latex: bool) -> None:
        self.source, self.index, self.vocabulary, self.latex = source, index, vocabulary, latex

    def build(self, tree: Branch) -> Expr:
        return cast("Expr", getattr(self, tree.data)(tree))

    def parts(self, tree: Branch) -> list[Expr]:
        return [self.build(branch) for branch in branches(tree)]

    def error(self, message: str, tree: Branch) -> InputError:
        first = next(tree.scan_values(lambda _: True))
        return error_at(self.source, message, lexeme(first).position)

    def ambiguity(self, first: Expr, second: Expr, tree: Branch) -> InputError:
        return self.error(ambiguous(show(first, self.index), show(second, self.index)), tree)

    def number(self, tree: Branch) -> Expr:
        return cast("Expr", lexemes(tree)[0].meaning)

    name = number

    def group(self, tree: Branch) -> Expr:
        self.match_brackets(tree)
        return self.parts(tree)[0]

    def match_brackets(self, tree: Branch) -> None:
        opening, closing = lexemes(tree)[-2:]
        if CLOSING[opening.value] != closing.value:
            message = f"expected {CLOSING[opening.value]} here, to close {opening.value}"
            raise error_at(self.source, message, closing.position)

    def sum(self, tree: Branch) -> Expr:
        first, *rest = self.parts(tree)
        signed = zip(lexemes(tree), rest, strict=True)
        return Op("+", (first, *(-part if sign.value == "-" else part for sign, part in signed)))

    def sign(self, tree: Branch) -> Expr:
        (operand,) = self.parts(tree)
        return -operand if lexemes(tree)[0].value == "-" else operand

    def product(self, tree: Branch) -> Expr:
        operands = branches(tree)
        factors = self.factors(operands[0])
        for before, operand in combinations(operands, 2) if self.vocabulary.has_let else ():
            sign = lexemes(tree)[[own is operand for own in operands].index(True) - 1]
            self.refuse_open_mean(before, operand, "/" if sign.kind == "OVER" else "*")
        for operator, (before, operand) in zip(lexemes(tree), pairwise(operands), strict=True):
            following = self.factors(operand)
            if operator.kind == "TIMES":
                factors += following
                continue
            # Nothing is divided by a gradient, so 1/L ∇f(x) has one reading.
            scales = [isinstance(own, Op) and own.name == "grad" for own in following[1:]] == [True]
            self.refuse_ambiguous_division(
                factors, before, branches(operand)[0] if scales else operand
            )
            factors = [multiply(*factors) / following[0], *following[1:]]
        return multiply(*factors)

    def refuse_ambiguous_division(self, top: list[Expr], before: Branch, bottom: Branch) -> None:
        unsigned = bottom
        while unsigned.data == "sign":
            (unsigned,) = branches(unsigned)
        if unsigned.data == "run":
            numerator, (first, *rest) = multiply(*top), self.factors(unsigned)
            first = first if unsigned is bottom else -first
            under = show(numerator / multiply(first, *rest), self.index)
            beside = show(
                multiply(Sym(f"({show(numerator / first, self.index)})"), *rest), self.index
            )
            raise self.error(ambiguous(under, beside), bottom)
        last = branches(before)[-1] if before.data == "run" else before
        if last.data == "applied":
            head, argument = branches(last)
            if self.is_open_mean(last) and not self.may_be_random(self.build(bottom)):
                return
            inside = self.apply(head, self.build(argument) / self.build(bottom))
            raise self.ambiguity(self.build(last) / self.build(bottom), inside, last)

    def is_open_mean(self, tree: Branch) -> bool:
        """Whether this is `𝔼 a`, with no bracket. What is not random may be in it or after it."""
        is_applied = self.vocabulary.has_let and tree.data == "applied"
        return is_applied and lexemes(branches(tree)[0])[0].value == "mean"

    def may_be_random(self, *factors: Expr) -> bool:
        names = {part.name for part in walk(*factors) if isinstance(part, Sym)}
        known = self.vocabulary
        return bool(sequence_names(*factors) or names & {*known.indexed, *known.random})

    def refuse_open_mean(self, before: Branch, after: Branch, sign: str = "*") -> None:
        earlier = branches(before) if before.data == "run" else [before]
        for mean in filter(self.is_open_mean, earlier):
            if not self.is_open_mean(after) and self.may_be_random(other := self.build(after)):
                head, argument = branches(mean)
                inside = self.apply(head, Op(sign, (self.build(argument), other)))
                raise self.ambiguity(Op(sign, (self.build(mean), other)), inside, mean)

    def factors(self, tree: Branch) -> list[Expr]:
        """The factors that stand side by side here."""
        if tree.data != "run":
            return [self.build(tree)]
        trees = self.with_whole_means(branches(tree))
        factors = [self.build(own) for own in trees]
        for place, left in enumerate(trees):
            for later in trees[place + 1 :] if self.is_open_mean(left) else ():
                self.refuse_open_mean(left, later)
        for (left, a), (right, b) in pairwise(zip(trees, factors, strict=True)):
            if (
                left.data == "applied"
                and not self.is_open_mean(left)
                and not _starts_with_function(right)
            ):
                head, argument = branches(left)
                raise self.ambiguity(a * b, self.apply(head, self.build(argument) * b), left)
            if left.data == "number" and _is_proper_fraction(b):
                raise self.ambiguity(a * b, a + b, left)
            if isinstance(a, Sym) and right.data == "group":
                self.refuse_function_notation(a.name, b, left)
        return factors

    def with_whole_means(self, trees: list[Branch]) -> list[Branch]:
        """An 𝔼 with no bracket does not end after a constant, or after a transpose."""
        found: list[Branch] = []
        for tree in trees:
            if found and self.is_open_mean(found[-1]):
                head, argument = branches(found[-1])
                inside = branches(argument) if argument.data == "run" else [argument]
                last = self.build(inside[-1])
                is_row = isinstance(last, Op) and last.args[1:] == (TRANSPOSE,)
                if is_row or not self.may_be_random(*map(self.build, inside)):
                    found[-1] = Tree("applied", [head, Tree("run", [*inside, tree])])
                    continue
            found.append(tree)
        return found

    def refuse_function_notation(self, name: str, inside: Expr, tree: Branch) -> None:
        """μ(t + 1) is a product, but η(t) is none, nor is x(t + 1) if x varies with t."""
        varies = self.vocabulary.sequence(name) in self.vocabulary.sequences
        if inside == T or (varies and _place(inside) is not None):
            place = show(inside, self.index)
            raise self.error(ambiguous(f"{name}[{place}]", f"{name}*({place})"), tree)

    def run(self, tree: Branch) -> Expr:
        return multiply(*self.factors(tree))

    def power(self, tree: Branch) -> Expr:
        (left, _), (base, exponent) = branches(tree), self.parts(tree)
        if branches(tree)[1].data == "factorial" and isinstance(exponent, Op):
            raise self.ambiguity(base**exponent, call("factorial", base ** exponent.args[0]), tree)
        if left.data == "name" and base == EULER:
            return call("exp", exponent)
        if left.data == "name" and (term := self.indexed(base, exponent)):
            return term
        if left.data == "name" and (symbol := self.superscripted(base, exponent, tree)):
            return symbol
        if left.data == "scripted_call" and lexemes(left)[0].value == "log":
            raise self.error(ambiguous("a power of the logarithm", "one of its argument"), tree)
        if self.latex and left.data == "call":
            name, bracket = (found.value for found in lexemes(left)[:2])
            if name in ("log", "ln") or (name, bracket) in (("mean", "("), ("exp", "{")):
                (argument,) = self.parts(branches(left)[0])
                inside = self.function(name, [argument**exponent], tree)
                raise self.ambiguity(base**exponent, inside, tree)
        return base**exponent

    def indexed(self, base: Expr, exponent: Expr) -> Expr | None:
        """`x^{k+1}`, where x is a sequence of a method and so cannot stand alone."""
        known, place = self.vocabulary, _place(exponent)
        if not isinstance(base, Sym):
            return None
        name, is_numbered = known.sequence(base.name), place is not None and not place[0]
        if place and is_numbered and base.name not in known.introduced:
            vector = known.symbol(f"{name}_{place[1]}")
            is_first = vector.name in known.first_values and not known.first_terms
            if vector.name in known.vectors and (is_first or name not in known.indexed):
                return None if known.is_declared(base.name) else vector
        if name not in known.indexed or (
            place and is_numbered and place[1] > 1 > known.indexed[name]
        ):
            return None
        return self.term_of(name, exponent)

    def superscripted(self, base: Expr, exponent: Expr, tree: Branch) -> Expr | None:
        """The term or parameter, if the superscript is taken for an index and not for a power."""
        brackets, script = "", branches(tree)[1]
        while script.data == "group":
            brackets += lexemes(script)[0].value
            (script,) = branches(script)
        place, written = _place(exponent), show(exponent, self.index).replace(" ", "")
        labels = place is not None or script.data == "name"
        if brackets.startswith("{(") and labels and isinstance(base, Sym | Term | TermAt):
            power = f"the power {show(base**exponent, self.index)}"
            raise self.error(ambiguous(power, "a term or a label, with a subscript"), tree)
        if place is None or not isinstance(base, Sym):
            return None
        (moving, offset), known = place, self.vocabulary
        sequence = known.sequence(base.name)
        varies = sequence in known.sequences
        doubtful = varies or base.name in known.raised
        idle = offset in (0, 1) or "(" in brackets
        if not ((doubtful and (moving or idle)) or place == (False, 0)):
            return None
        indexed = varies or known.raised.get(base.name, False)
        other = f"{sequence}[{written}]" if indexed else f"{base.name}_{offset}"
        raised = f"{sequence}[{self.index}]" if varies else f"({base.name})"
        if not known.readings.takes_second(
            f"superscript {'term' if varies else 'index' if indexed else 'label'}",
            f"{base.name}^{written} can be a power or {other}; write {raised}^({written}) for "
            f"the power, or {other}",
            firm=True,
        ):
            return None
        if not indexed:
            return known.symbol(other)
        return moving_term(sequence, offset, self.index) if moving else fixed_term(sequence, offset)

    def factorial(self, tree: Branch) -> Expr:
        return call("factorial", *self.parts(tree))

    def fraction(self, tree: Branch) -> Expr:
        return Op("/", tuple(self.parts(tree)))

    def root(self, tree: Branch) -> Expr:
        order, radicand = self.parts(tree)
        return radicand ** (ONE / order)

    def term(self, tree: Branch) -> Expr:
        self.match_brackets(tree)
        return self.term_of(lexemes(tree)[0].value, self.parts(tree)[0])

    def term_of(self, name: str, place: Expr) -> Expr:
        if name in self.vocabulary.indexed and (whole := _before_half(place)) is not None:
            name, place = f"{name}_half", whole
        if (found := _place(place)) is None:
            return term_at(name, place)
        moving, offset = found
        return moving_term(name, offset, self.index) if moving else fixed_term(name, offset)

    def call(self, tree: Branch) -> Expr:
        self.match_brackets(tree)
        return self.function(lexemes(tree)[0].value, self.parts(branches(tree)[-1]), tree)

    def scripted_call(self, tree: Branch) -> Expr:
        self.match_brackets(tree)
        script, arguments = self.build(branches(tree)[0]), self.parts(branches(tree)[1])
        try:
            return scripted_call(lexemes(tree)[0].value, script, arguments, self.vocabulary)
        except InputError as error:
            raise self.error(error.message, tree) from None

    def raised_call(self, tree: Branch) -> Expr:
        return self.call(tree) ** self.function_power(branches(tree)[0])

    def applied(self, tree: Branch) -> Expr:
        head, argument = branches(tree)
        return self.apply(head, self.build(argument))

    def apply(self, head: Branch, argument: Expr) -> Expr:
        if lexemes(head)[0].value == "log_base":
            return call("log", argument) / call("log", *self.parts(head))
        value = self.function(lexemes(head)[0].value, [argument], head)
        return value ** self.function_power(branches(head)[0]) if branches(head) else value

    def function_power(self, tree: Branch) -> Expr:
        exponent = self.build(tree)
        if whole_number(exponent) == -1:
            raise self.error(ambiguous("the inverse function", "1 over the function"), tree)
        return exponent

    def function(self, name: str, arguments: Sequence[Expr], tree: Branch) -> Expr:
        if self.vocabulary.has_let and name in USAGES:
            try:
                return call_of(name, arguments, self.vocabulary)
            except InputError as error:
                raise self.error(error.message, tree) from None
        if name in AGGREGATES:
            if len(arguments) != 4 or not isinstance(arguments[1], Sym | Index):
                raise self.error(range_usage(name), tree)
            body, letter, low, high = arguments
            return bind(name, body, letter, low, high, self.index)
        if name in ("min", "max") and _is_over_a_range(arguments):
            listed = ", ".join(show(argument, self.index) for argument in arguments)
            nested = f"the {name} of four numbers, which is {name}(a, {name}(b, c, d))"
            raise self.error(ambiguous(f"{name}_over({listed})", nested), tree)
        count = FUNCTIONS.get(name, len(arguments))
        if count is None and len(arguments) < 2:
            raise self.error(f"{name} takes two or more arguments, as in {name}(a, b)", tree)
        if count is not None and count != len(arguments):
            wanted = "one argument" if count == 1 else "two arguments"
            raise self.error(f"{name} takes {wanted}, not {len(arguments)}", tree)
        if name in ("integer", "real"):
            raise self.error(f"{name}(K) stands alone, as one entry of `assume` or `when`", tree)
        if name in ("log2", "log10"):
            return call("log", *arguments) / call("log", int(name[3:]))
        return call("log" if name == "ln" else name, *arguments)

    def conditional(self, tree: Branch) -> Expr:
        then, test, otherwise = branches(tree)
        return self.choose(test, self.build(then), self.build(otherwise))

    def cases(self, tree: Branch) -> Expr:
        *rows, last = branches(tree)
        if last.data == "case" and not self.exhaustive([*rows, last]):
            message = "the cases may leave a gap; write \\text{otherwise} as the last condition"
            raise self.error(message, branches(last)[1])
        result = self.build(branches(last)[0])
        for value, test in map(branches, reversed(rows)):
            result = self.choose(test, self.build(value), result)
        return result

    def exhaustive(self, rows: list[Branch]) -> bool:
        """Whether single comparisons of the same two sides cover <, == and > between them."""
        covered: set[tuple[Expr, str, Expr]] = set()
        for relations in (self.test(branches(row)[1]) for row in rows):
            if len(relations) == 1:
                rel = relations[0].ascending()
                covered |= {(rel.left, sign, rel.right) for sign in rel.op}
        return any(
            sign == "<" and (b, "<", a) in covered and covered & {(a, "=", b), (b, "=", a)}
            for a, sign, b in covered
        )

    def choose(self, test: Branch, then: Expr, otherwise: Expr) -> Expr:
        for relation in reversed(self.test(test)):
            then = If(relation, then, otherwise)
        # Each link of a chain repeats the other branch, so nested chains multiply.
        check_size(then)
        return then

    def test(self, tree: Branch) -> list[Rel]:
        return [relation for chain in branches(tree) for relation in self.relations(chain)]

    def relations(self, chain: Branch) -> list[Rel]:
        sides = pairwise(self.parts(chain))
        return [
            Rel(cast("Comparison", op.value), left, right)
            for op, (left, right) in zip(lexemes(chain), sides, strict=True)
        ]


def _starts_with_function(tree: Branch) -> bool:
    return tree.data in ("applied", "raised_call") or (
        tree.data == "call" and lexemes(tree)[1].value in "([{" and lexemes(tree)[0].value != "sqrt"
    )


def _is_over_a_range(arguments: Sequence[Expr]) -> bool:
    """Whether they are a body, its variable and two limits, as those of `sum` are."""
    if len(arguments) != 4:
        return False
    body, letter = arguments[:2]
    if letter == T:
        return depends_on_index(body)
    return isinstance(letter, Sym) and letter.name in symbols(body)


def _is_proper_fraction(expr: Expr) -> bool:
    match expr:
        case Op("/", (Num(top), Num(bottom))):
            return top < bottom
    return False


def _before_half(place: Expr) -> Expr | None:
    """The t of `t + 1/2`, and the t - 1 of `t - 1/2`."""
    *rest, last = place.args if isinstance(place, Op) and place.name == "+" else (place,)
    if last not in (ONE / 2, -(ONE / 2)):
        return None
    return Op("+", (*rest, ZERO if last == ONE / 2 else -ONE))


def _place(expr: Expr) -> tuple[bool, int] | None:
    """For t + n or n: whether t occurs, and n."""
    base, offset = split_offset(expr)
    return (base == T, offset) if base in (None, T) else None
