"""Tokens of a plain formula, as typed or as copied from a PDF."""

from __future__ import annotations

import re
from functools import partial

from proofs.errors import InputError
from proofs.formula.tree import AGGREGATES, Expr, Num, Sym, T, Term, TermAt
from proofs.language.functions import NO_ORDERS, is_order
from proofs.language.limits import MAX_DEPTH, NUMBER, TOO_DEEP, read_number
from proofs.language.maps import (
    NO_CONDITIONAL_MEAN,
    NO_PROBABILITY,
    PROBABILITY,
    USAGES,
    is_map,
    map_start,
    no_bracket,
)
from proofs.language.names import COMBINING, LETTERS, suggestion
from proofs.language.scopes import ScopedScanner
from proofs.language.tokens import (
    ALSO_NAMES,
    EULER,
    FENCES,
    FUNCTIONS,
    INFINITY,
    KEYWORDS,
    ONLY_EUCLIDEAN,
    RANGE_SIGNS,
    Gap,
    Lexeme,
    ambiguous,
    range_usage,
    width,
)
from proofs.language.vocabulary import Vocabulary
from proofs.language.words import NO_OR, phrase_at

_LETTER = f"[{''.join(LETTERS)}]"
_NO_FACTOR = r"\s*(?:[-+*/^<>=≤≥,;)\]}|‖⟩∈]|_\{|\.?$)"
_ALONE = r"(?![\w.(]|\s*[*/^])"
_LOST_POWER = re.compile(rf"(?<![\w.^/])10-(\d+){_ALONE}")
_LOST_SHIFT = re.compile(r"[+-][1-9](?![\w.])")
_LOST_BAR = re.compile(rf"([iknstKNT]) ?[+-] ?\d+{_ALONE}")  # Counters only: √κ − 1 is usual.
_LOST_ROOT = re.compile(r"(-?1)/\d+(?![\w.])")
_INFINITIES = ("inf", "infty", "infinity", "oo")
_BRACED = r"\{(?:[^{}]|\{[^{}]*\})*\}|\((?:[^()]|\([^()]*\))*\)"
_BELOW = rf"_(?=[{{(][^{{}}()]*[=<≤∈]|[{{(].*? in )(?P<below>{_BRACED})"
_ABOVE = rf"\^(?P<above>{_BRACED}|[^\W_]+(?![^\W_]|[-+]))"
_SIGN = f"(?P<sign>{'|'.join(RANGE_SIGNS)})"
_RANGES = tuple(
    re.compile(pattern)
    for pattern in (
        rf"{_SIGN}{_ABOVE}{_BELOW}",
        rf"{_SIGN}{_BELOW}(?:{_ABOVE})?",
        # A PDF sets both limits on the line, the upper one first.
        r"(?P<sign>[∑∏]) ?(?P<above>[^\s=_^]+)\s+(?P<below>\w ?= ?\S+)(?=\s)",
        r"(?P<sign>[∑∏]|min|max) ?(?P<below>\w+[≤<]\w[≤<]\S+)(?=\s)",
        r"(?P<sign>[∑∏])",
    )
)
_EUCLIDEAN = re.compile(r"2(?![\w.])|\{2\}")
_COUNTERS = ("k", "n", "t")
TOKEN = re.compile(
    r"(?P<dots>\.\.\.|\. \. \.|\* ?\* ?\*)"
    rf"|(?P<number>{NUMBER})"
    rf"|(?P<word>(?:(?:{_LETTER}|[A-Za-z](?=[{''.join(COMBINING)}]))[{''.join(COMBINING)}]?[0-9]*"
    rf"|[A-Za-z][A-Za-z0-9]*)(?:_+(?:[A-Za-z0-9]+|{_LETTER}))*'*)"
    rf"(?P<star>[_^](?:[*∗](?!\*)|\{{[*∗]\}})|\s?∗(?={_NO_FACTOR})"
    r"|\*(?=\s*(?:[/^<>=≤≥,;)\]}∈]|$)))?"
    r"(?:_\{(?P<subscript>[^{}]*)\})?"
    r"|(?P<set>[ℕℤℝ])(?:[_^](?:\{(?P<braced>[^{}]*)\}|(?P<bare>[0+*]))|(?P<sign>\+\+?|[≥>]0|0))?"
    r"|\*\*|[<>=!:]=|=>|\S"
)


class PlainScanner(ScopedScanner):
    def __init__(self, text: str, index: str, vocabulary: Vocabulary) -> None:
        for name in (*vocabulary.maps, *vocabulary.indexed):
            if name in vocabulary.maps or f"{name}_star" in vocabulary.vectors:
                # Such a name is no factor, so its star is no product.
                text = re.sub(rf"(?<![A-Za-z0-9_]){name}\*(?={_NO_FACTOR})", f"{name}∗", text)
        # In σ²∗ the star belongs to the letter.
        super().__init__(
            re.sub(rf"([_^]\{{[^{{}}]*\}})∗(?={_NO_FACTOR})", r"∗\1", text), index, vocabulary
        )
        self.after_letter = False
        self.reach = -1
        """Where a root or an exponent ends that is read as having lost its brackets."""

    def read(self) -> list[Lexeme]:
        self.scan(0, len(self.text))
        return self.finish()

    def scan(self, end: int, stop: int) -> None:
        while found := TOKEN.search(self.text, end, stop):
            token, position = found[0], found.start()
            self.space = width(self.text[end:position], latex=False)
            end = found.end()
            if limits := self.range_at(position, stop):
                self.range(limits)
                end, token = limits.end(), " "
            elif token == "_" and self.is_after_norm():
                if not (script := _EUCLIDEAN.match(self.text, end, stop)):
                    raise self.error(ONLY_EUCLIDEAN, position)
                end = script.end()
            elif token in KEYWORDS or token == "If":
                self.emit(KEYWORDS[token.lower()], token.lower(), position)
            elif self.vocabulary.has_let and PROBABILITY.match(self.text, position):
                raise self.error(NO_PROBABILITY, position)
            elif found["word"] and (phrase := self.phrase_at(position)):
                self.phrase(phrase)
                end = phrase.end()
            elif found["dots"]:
                self.symbol("…", position)
            elif found["number"]:
                self.refuse_flattened_number(token, position)
                self.require_operator(token, position)
                self.emit("NUMBER", token, position, Num(read_number(token)))
            elif found["word"]:
                self.require_operator(token, position)
                end = self.shifted_term(found) or self.word(found, stop)
            elif found["set"]:
                restriction = found["braced"] or found["bare"] or found["sign"] or ""
                self.emit("SET", found["set"] + restriction.replace("*", "star"), position)
            else:
                self.sign(token, position)
            if end == self.reach:
                self.emit("CLOSE", ")", position)
            self.after_letter = token[0] in LETTERS or token[1:2] in COMBINING

    def range_at(self, position: int, stop: int) -> re.Match[str] | None:
        if not self.text.startswith(tuple(RANGE_SIGNS), position):
            return None
        return next(filter(None, (form.match(self.text, position, stop) for form in _RANGES)), None)

    def range(self, found: re.Match[str]) -> None:
        def script(name: str) -> None:
            if written := found.groupdict().get(name):
                braced = bool(re.fullmatch(_BRACED, written))
                self.scan(found.start(name) + braced, found.end(name) - braced)

        if len(self.open) > MAX_DEPTH:
            raise InputError(TOO_DEEP)
        sign = RANGE_SIGNS[found["sign"]]
        self.aggregate(sign, found.start(), partial(script, "below"), partial(script, "above"))

    def variable_of_call(self, opening: int) -> str:
        """The k of `sum(a_k, k, 1, T)`, which is needed before it is met."""
        depth = 0
        for mark in re.compile(r"[(\[{]|[)\]}]|,\s*(\w*)").finditer(self.text, opening):
            depth += (mark[0] in "([{") - (mark[0] in ")]}")
            if depth == 0 or (depth == 1 and mark[1] is not None):
                return self.vocabulary.spell(mark[1] or "")
        return ""

    def phrase_at(self, position: int) -> re.Match[str] | None:
        """A lone `all` or `any` is a name, unless a factor follows it."""
        found = phrase_at(self.text, position, len(self.text))
        if found and found["all"] in ("all", "any", "each", "every"):
            return found if re.match(r"\s+\w", self.text[found.end() :]) else None
        return found

    def refuse_flattened_number(self, token: str, position: int) -> None:
        """A PDF gives 10⁻³ as 10−3, and sets the mark of a footnote after the full stop."""
        if found := _LOST_POWER.match(self.text, position):
            raise self.error(ambiguous(f"10^(-{found[1]})", f"10 - {found[1]}"), position)
        if token.endswith(".") and self.text.startswith("^{", position + len(token)):
            raise self.error(ambiguous("a power", "a footnote, which should go"), position)

    def shifted_term(self, found: re.Match[str]) -> int | None:
        """Read `x_t+1` as a subscript that has lost its braces, if so meant; say where it ends."""
        name = self.vocabulary.spell(found[0])
        base, _, subscript = name.rpartition("_")
        step = _LOST_SHIFT.match(self.text, found.end())
        if not (base and step) or re.search(r"(?<![∑∏ΣΠ])(?<!min|max|sum|rod)_\{|\[", self.text):
            return None
        if subscript not in (self.index, *self.bound):
            if subscript in _COUNTERS:
                apart = f"{found[0]} {step[0][0]} {step[0][1:]}"
                term = f'{base}[{subscript}{step[0]}], with index = "{subscript}" at the top'
                raise self.error(ambiguous(apart, term), found.start())
            return None
        if not isinstance(self.subscripted(base, subscript, found.start()), Term | TermAt):
            return None
        if not self.vocabulary.readings.takes_second(
            f"subscript {step[0]}",
            f"{found[0]}{step[0]} can be {base}[{subscript}] {step[0][0]} {step[0][1:]} or "
            f"{base}[{subscript}{step[0]}]; write the one you mean",
            firm=self.text.count(found[0]) > 1,
        ):
            return None
        moved = self.subscripted(base, subscript + step[0], found.start())
        self.emit("NAME", found["word"], found.start(), moved)
        return step.end()

    def reaches_over(self, pattern: re.Pattern[str], sign: str, position: int) -> bool:
        """Whether this √ or ^ is taken to cover more than the first thing after it."""
        found = pattern.match(self.text, position + len(sign))
        if found is None or not self.vocabulary.readings.takes_second(
            f"reach of {sign}",
            f"in {sign}{found[0]}, the {sign} can cover {found[0]} or only {found[1]}; write "
            f"{sign}({found[0]}) or {sign}({found[1]})",
        ):
            return False
        self.reach = found.end()
        return True

    def sign(self, token: str, position: int) -> None:
        if token == "√" and self.reaches_over(_LOST_BAR, token, position):
            self.emit("FUNCTION", "sqrt", position)
            self.emit("OPEN", "(", position)
        elif token == "√":
            bracketed = self.text[position + 1 :].lstrip().startswith("(")
            self.emit("FUNCTION" if bracketed else "OPERATOR", "sqrt", position)
        elif token in ("^", "**") and self.reaches_over(_LOST_ROOT, token, position):
            self.symbol(token, position)
            self.emit("OPEN", "(", position)
        elif token in ("\\", "$"):
            message = "LaTeX needs a $ at each end of the whole formula, as in '$\\mu > 0$'"
            raise self.error(message, position)
        elif token == "Õ":
            raise self.error(NO_ORDERS, position)
        elif token == "ℯ":
            self.emit("NAME", "e", position, EULER)
        else:
            if token == "(" and map_start(self.lexemes, self.vocabulary) is None:
                self.require_operator(token, position)
            elif token in "*∗":
                self.refuse_star(token, position)
            self.symbol(token, position)

    def refuse_star(self, token: str, position: int) -> None:
        """A star that touches a name may belong to it."""
        last = self.lexemes[-1] if self.lexemes else None
        if token == "∗" and re.match(r"\s*[-+]", self.text[position + 1 :]):
            raise self.error(ambiguous("a star, which goes on a name", "a product, *"), position)
        if last is None or last.kind != "NAME" or self.space:
            return
        name = self.vocabulary.spell(last.value)
        after = self.text[position + 1 : position + 4]
        apart = re.match(r"\s+[-+]" if token == "*" else r"\s", after)
        if apart or (token == "∗" and f"{name}_star" in self.vocabulary.names):
            raise self.error(ambiguous(f"{name}_star", f"a product, {name}*…"), position)

    def require_operator(self, token: str, position: int) -> None:
        """Only a Greek letter, which is a whole name, may stand beside a factor without `*`."""
        if not self.after_operand:
            return
        last = self.lexemes[-1]
        touching = self.text[position - 1].isalpha() and token[0].isalpha()
        touching = touching and not self.vocabulary.is_declared(self.vocabulary.spell(token))
        if touching and self.after_letter != (token[0] in LETTERS):
            # A PDF drops subscripts to the line, so ηt may well have been η_t.
            left, right = self.vocabulary.spell(last.value), self.vocabulary.spell(token)
            joined = f"{left}[{right}]" if right == self.index else f"{left}_{right}"
            raise self.error(ambiguous(f"{left}*{right}", joined), position)
        if token == "or":
            raise self.error(NO_OR, position)
        self.wordlike = token.isascii() and token.isalpha() and len(token) > 1
        if self.after_letter or token[0] in LETTERS or last.value == "}" or self.is_after_term():
            # Nothing but a gap can stand between a name and a later number.
            self.loose = self.space == Gap.WIDE and token[0].isdigit()
        elif self.space:
            self.loose = True
        else:
            raise self.error(f"an operator is missing before {token}; a product needs *", position)

    def is_after_term(self) -> bool:
        """In a summand, `a_k b_k` is a product: a subscript ends a name as a brace does."""
        term = isinstance(self.lexemes[-1].meaning, Term | TermAt)
        return term and bool(self.scopes) and self.space == Gap.NORMAL

    def word(self, found: re.Match[str], stop: int) -> int:
        """Read a name, and say where it ends."""
        word, position = found["word"], found.start()
        name = self.vocabulary.spell(word.replace("'", "_prime"))
        name = name if word.isascii() else self.vocabulary.unstyled(name)
        name = name.replace("_", "") if name in ("log_2", "log_10") else name
        if star := found["star"]:
            name = self.starred(name, star, position)
        rest = self.text[found.end() : stop]
        following = rest.lstrip()[:1]
        aside = re.match(r"\s+\((?![^()]*\belse\b)[^()]*[<>=≤≥∈∀]", rest)
        if self.vocabulary.has_let and self.let_word(found, name, rest):
            return found.end()
        if found["subscript"] is not None:
            subscript = self.vocabulary.spell("".join(found["subscript"].split()))
            if meaning := self.subscripted(name, subscript, position):
                self.emit("NAME", word, position, meaning)
            else:
                self.emit("SEQUENCE", self.vocabulary.sequence(name), position)
                self.scan(found.start("subscript") - 1, found.end())
        elif word == "𝔼":
            self.emit("FUNCTION", "mean", position)
        elif following == "[" or (following == "{" and name in ("min", "max")):
            if name in FUNCTIONS and name not in ALSO_NAMES:
                self.emit("FUNCTION", name, position)
            else:
                self.emit("SEQUENCE", self.vocabulary.sequence(name), position)
        elif following == "(" and word.isascii() and not aside:
            if name not in FUNCTIONS and not self.vocabulary.laws:
                raise self.unknown_function(name, position)
            self.emit("FUNCTION", name, position)
            if name in AGGREGATES:
                if not (variable := self.variable_of_call(found.end())):
                    raise self.error(range_usage(name), position)
                self.scopes.append((variable, len(self.open) + 1))
        elif _lacks_brackets(name, following):
            raise self.error(f"{name} needs brackets, as in {name}({self.index})", position)
        else:
            self.emit("NAME", word, position, self.meaning(word, name, position))
        return found.end()

    def let_word(self, found: re.Match[str], name: str, rest: str) -> bool:
        """Read a name that only `[let]` gives a meaning, if this is one."""
        position, following, script = found.start(), rest.lstrip()[:1], found["subscript"]
        base, _, label = name.partition("_") if script is None else (name, "", script)
        label = self.vocabulary.spell("".join(label.split()))
        is_term = re.match(rf"\[\s*({self.index})?[-+\d\s]*\]", rest)
        is_mean = found[0].startswith("𝔼") or self.is_expectation(base)
        if is_mean and "_" in found[0] and following in ("[", "(", "‖"):
            raise self.error(NO_CONDITIONAL_MEAN, position)
        function = self.takes_map(base, label) if label else None
        if function and (following.isalpha() or following == "∇"):
            raise self.error(no_bracket(function), position)
        if function and following == "(":
            self.emit("SCRIPTED", function, position)
            if script is None:
                self.scan(position + found[0].index("_") + 1, found.end())
            else:
                self.scan(found.start("subscript") - 1, found.end())
        elif script is not None:
            return False
        elif following in ("[", "(") and self.is_expectation(name) and not is_term:
            self.emit("FUNCTION", "mean", position)
        elif following not in ("[", "(") and (found["word"] == "𝔼" or self.is_mean(name, rest)):
            self.emit("OPERATOR", "mean", position)
        elif following == "(" and (function := self.let_function(name)):
            self.emit("FUNCTION", function, position)
        elif following == "(" and is_map(
            meaning := self.meaning("", name, position), self.vocabulary
        ):
            self.emit("NAME", found["word"], position, meaning)
        else:
            return False
        return True

    def is_mean(self, name: str, rest: str) -> bool:
        return self.is_expectation(name) and rest.lstrip().startswith(("‖", "||", "⟨"))

    def starred(self, name: str, star: str, position: int) -> str:
        raised = self.vocabulary.raised_star(name)
        if star[0] in "_^":
            return raised if star[0] == "^" else f"{name}_star"
        if raised != f"{name}_star":
            raise self.error(ambiguous(f"{name}_*", f"{name}^*"), position)
        return raised

    def meaning(self, word: str, name: str, position: int) -> Expr | None:
        base, _, subscript = name.rpartition("_")
        if name == self.index:
            return T
        if name in self.vocabulary.spelled_terms:
            return self.vocabulary.spelled_terms[name]
        if vector := self.vocabulary.first_vector(name):
            return Sym(vector)
        if name in _INFINITIES and not self.vocabulary.laws:
            return INFINITY
        if base and subscript in (self.index, *self.bound):
            return self.subscripted(base, subscript, position)
        if len(name) == 2 and name[1] in dict(self.scopes) and name[0] in self.vocabulary.sequences:
            # A PDF drops subscripts to the line.
            raise self.error(ambiguous(f"{name[0]}[{name[1]}]", "a parameter, renamed"), position)
        if constant := self.vocabulary.constant(name, spelled=word.isascii()):
            return constant
        if word == name and name not in self.vocabulary.aliases:
            return Sym(name)
        return self.vocabulary.symbol(name)

    def unknown_function(self, name: str, position: int) -> InputError:
        if is_order(name):
            return self.error(NO_ORDERS, position)
        if self.vocabulary.has_let:
            hint = suggestion(name, [*self.vocabulary.maps, *FUNCTIONS, *USAGES])
            fix = f"declare it under [let]. A product is {name}*(...), and a term is {name}[...]"
            return self.error(f"unknown function {name}{hint}; {fix}", position)
        if name in USAGES:
            return self.error(f"unknown function {name}; it needs a [let] table", position)
        return self.error(
            f"unknown function {name}{suggestion(name, FUNCTIONS)}. A product is {name}*(...) "
            f"and a term of a sequence is {name}[...]",
            position,
        )


def _lacks_brackets(name: str, following: str) -> bool:
    """`sqrt{t}`, `log|x|` and `log²(t)` are no products with a parameter of that name."""
    if name in ("log", "ln", "log2", "log10", "exp", "sqrt"):
        return following.isalnum() or following in {*"^{√", *FENCES}
    return name in FUNCTIONS and following == "{"
