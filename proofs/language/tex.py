"""Tokens of a LaTeX formula, as papers write it."""

from __future__ import annotations

import re
from collections.abc import Callable

from proofs.errors import InputError
from proofs.formula.tree import ZERO, Expr, Num, T
from proofs.language.limits import MAX_DEPTH, TOO_DEEP, read_number
from proofs.language.maps import NO_CONDITIONAL_MEAN, NO_PROBABILITY, PROBABILITY, no_bracket
from proofs.language.minimizers import NO_ARG_MIN, ROW_MARKS, UNKNOWN, WHOLE_SPACE
from proofs.language.names import GREEK, IDENTIFIER, suggestion
from proofs.language.scopes import ScopedScanner
from proofs.language.tex_stream import COMMANDS, Stream, TexAtom
from proofs.language.tex_symbols import (
    DECORATIONS,
    LETTER_COMMANDS,
    WORD_COMMANDS,
    TexSymbol,
    flatten,
    is_letter,
    read_base,
    read_scripts,
    starts_symbol,
)
from proofs.language.tokens import (
    ALSO_NAMES,
    EULER,
    FUNCTIONS,
    KEYWORDS,
    ONLY_EUCLIDEAN,
    RANGE_SIGNS,
    Gap,
    Lexeme,
    ambiguous,
)
from proofs.language.vocabulary import Vocabulary, unsupported_index
from proofs.language.words import NO_OR, NOT_READ, phrase_at

_NUMBER = re.compile(r"[0-9]{1,3}(?:(?:\{,\}|\\,)[0-9]{3})+(?![0-9])|[0-9]*\.?[0-9]+")
_SETS = {"N": "ℕ", "Z": "ℤ", "R": "ℝ"}
_DELIMITERS = {"$$": "$$", "$": "$", "\\(": "\\)", "\\[": "\\]"}
_IN_PROSE = re.compile(
    r"(?P<space>(?:[\s~]|\\[ ,;:]|\\q?quad)+)|(?P<math>\$\$?|\\[(\[])"
    r"|(?P<word>[A-Za-z]{2,}|[A-Za-z]\.[A-Za-z])"
    r"|(?:[^A-Za-z$\\]|[A-Za-z](?!\.?[A-Za-z]))+|."
)
_TEXT_FONTS = (r"\text", r"\textrm", r"\textit", r"\textnormal", r"\mbox")
_STRUCTURE = (r"\frac", r"\sqrt", r"\binom")
_ADVICE = {
    r"\substack": "a range has one variable and two limits",
    **dict.fromkeys((r"\lesssim", r"\approx", r"\sim"), "state the constant, with \\le or ="),
    r"\nabla": "declare the function under [let], or give the gradient's norm a name such as g_t",
}
_SIGNS_OF_LET = {
    r"\nabla": "∇",
    r"\partial": "∂",
    r"\sim": "∼",
    **dict.fromkeys((r"\top", r"\intercal"), "⊤"),
    **dict.fromkeys((r"\leftarrow", r"\gets"), "←"),
}
_AVERAGED = ("{", "|", r"\sum", r"\frac", r"\min", r"\max", r"\nabla")
_VARIABLES = ("x", "w", "theta")
"""Under ∇ these name the one argument, where another letter may be a coordinate."""
_IDENTITY = re.compile(r"\((?:\\\w+\{)?(?:I|Id|id)\}?\+")
_WHOLE_SPACE = re.compile(r"(?:\\mathbb\{?R\}?|ℝ)(?:\^(?:\w|\{[\w*]+\}))?$")
_LONGER_LIMIT = re.compile(r"\d[^\W_]|\w[-+]")


class TexScanner(ScopedScanner):
    def __init__(self, text: str, index: str, vocabulary: Vocabulary) -> None:
        super().__init__(text, index, vocabulary)
        self.depth = self.cases = 0
        self.line_start = -1

    def read(self) -> list[Lexeme]:
        self.prose(0, len(self.text), outermost=True)
        return self.finish()

    def prose(self, start: int, end: int, *, outermost: bool = False) -> None:
        """Running text, with formulas between dollars."""
        while found := _IN_PROSE.match(self.text, start, end):
            start = found.end()
            if found["space"]:
                self.space = max(self.space, Gap.WIDE if outermost else Gap.NORMAL)
            elif found["math"]:
                closing = _DELIMITERS[found[0]]
                stop = self.closing(closing, start, end)
                self.scan(Stream.of(self.text, start, stop))
                start = stop + len(closing)
            elif found["word"] or found[0] == "\\":
                start = self.connective(found.start(), end)
                if start == found.start():
                    advice = f"{NOT_READ}; leave this one out, or put its formula between dollars"
                    raise self.error(NO_OR if found[0] == "or" else advice, start)
            elif not (self.cases and found[0].strip() in ".,"):
                self.scan(Stream.of(self.text, found.start(), start))
                self.space = Gap.WIDE if found[0].endswith(" ") else self.space

    def closing(self, delimiter: str, start: int, end: int) -> int:
        """Where the formula ends. Dollars inside `\\text{}` belong to that."""
        depth, first = 0, None
        for found in re.compile(r"\$\$?|\\.|[{}]", re.DOTALL).finditer(self.text, start, end):
            depth += (found[0] == "{") - (found[0] == "}")
            if found[0].startswith(delimiter):
                if depth <= 0:
                    return found.start()
                first = found.start()
        if first is None:
            raise self.error(f"LaTeX must end with {delimiter}, round the whole formula", end)
        return first

    def connective(self, start: int, end: int) -> int:
        """Read a word such as `and` or `for all` if one starts here, and say where it ends."""
        word = re.compile("[A-Za-z]*").match(self.text, start, end)
        assert word
        if self.vocabulary.has_let and PROBABILITY.match(self.text, start, end):
            raise self.error(NO_PROBABILITY, start)
        phrase = phrase_at(self.text, start, end)
        if self.cases and word[0].lower() in ("otherwise", "else"):
            self.emit("_OTHERWISE", word[0], start)
        elif self.cases and phrase:
            return phrase.end() if phrase.lastgroup in ("if", "for", "all") else start
        elif phrase:
            self.phrase(phrase)
            return phrase.end()
        elif word[0] in KEYWORDS:
            self.emit(KEYWORDS[word[0]], word[0], start)
        else:
            return start
        return word.end()

    def scan(self, stream: Stream) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise InputError(TOO_DEEP)
        while atom := stream.peek():
            continued = len(self.lexemes) == self.line_start
            self.space = Gap.NONE if continued else max(self.space, stream.space)
            if found := _NUMBER.match(self.text, stream.position, stream.end):
                self.number(found[0], stream)
            elif atom in (r"\min", r"\inf") and self.least_value(stream):
                continue
            elif self.starts_range(stream):
                self.range(stream)
            elif (atom in (r"\min", r"\max") and self.extremum_of_set(stream)) or (
                atom == "(" and self.vocabulary.has_let and self.resolvent(stream)
            ):
                continue
            elif atom == "{":
                self.braces(stream)
            elif atom == r"\mathbb" or (atom == r"\mathcal" and self.vocabulary.laws):
                self.alphabet(stream)
            elif starts_symbol(atom):
                self.word(stream)
            else:
                self.command(stream.take(), stream)
        self.depth -= 1

    def least_value(self, stream: Stream) -> bool:
        """Read `\\min f` or `\\inf_x f(x)` as f^inf, if that is what starts here."""
        cursor, position, known = stream.cursor, stream.take().position, self.vocabulary
        variable = ""
        if known.maps and stream.accept("_"):
            below = stream.argument(DECORATIONS)
            letter, domain = below.split("∈") or (below, None)
            is_free = domain is None or _WHOLE_SPACE.match(domain.written)
            variable = letter.written if is_free else below.written
        if known.maps and starts_symbol(stream.peek()):
            name = known.symbol(read_base(stream, known)).name
            point = stream.until("(", ")").written if variable and stream.peek() == "(" else ""
            ends = stream.peek() not in ("(", "_", "^", "'", "+" if variable else "")
            ends = ends or not stream.peek()
            if name in known.maps and point == variable and ends:
                self.emit("NAME", name, position, known.symbol(f"{name}_inf"))
                return True
        stream.cursor = cursor
        return False

    def starts_range(self, stream: Stream) -> bool:
        """A capital sigma or pi is a sum or product only over something like `k = 1`."""
        atom, following = stream.peek(), stream.peek(1)
        if atom in (r"\Sigma", r"\Pi", "Σ", "Π"):
            return following + stream.peek(2) == "_{" and stream.peek(4) == "="
        extremum = atom in (r"\min", r"\max") and following == "_"
        return extremum or atom in (r"\sum", r"\prod", r"\underset")

    def range(self, stream: Stream) -> None:
        position, sign = stream.position, stream.take().text
        scripts: dict[str, Stream] = {}
        if sign == r"\underset":
            scripts["_"], sign = stream.argument(), stream.argument().written
        if (
            self.vocabulary.has_let
            and re.sub(r"\\(?:oper|math|text)[a-z]*?\{|\W", "", sign) == "argmin"
        ):
            self.arg_min(stream, position, scripts["_"])
            return
        if (name := RANGE_SIGNS.get(sign.lstrip("\\"))) is None:
            raise self.error("\\underset is read only under \\min, \\max or a relation", position)
        while (mark := stream.peek()) in ("_", "^") and mark not in scripts:
            stream.take()
            braced, scripts[mark] = stream.peek() == "{", stream.argument(DECORATIONS)
            signed = stream.peek() in ("+", "-") and stream.peek(1).isdigit()
            if not braced and (signed or _LONGER_LIMIT.match(self.text, stream.position - 1)):
                raise stream.error("LaTeX takes only one character as the limit; use braces")

        def scanning(mark: str) -> Callable[[], None]:
            return lambda: self.scan(scripts[mark]) if mark in scripts else None

        self.aggregate(name, position, scanning("_"), scanning("^"))

    def extremum_of_set(self, stream: Stream) -> bool:
        """Read `\\min\\{g_k : 0 \\le k < T\\}`, if that is what starts here."""
        cursor, sign = stream.cursor, stream.take()
        is_set = stream.peek() == r"\{" and re.search(r":|\\mid|\\colon", self.text)
        inside = stream.until(r"\{", r"\}") if is_set else None
        halves = inside and (inside.split(":") or inside.split(r"\mid"))
        if not halves or halves[0].written.count(r"\{") != halves[0].written.count(r"\}"):
            stream.cursor = cursor
            return False
        body, below = halves
        self.emit("OPEN", "{", sign.position)
        self.aggregate(
            RANGE_SIGNS[sign.text[1:]], sign.position, lambda: self.scan(below), lambda: None
        )
        self.bracketed(body)
        self.emit("CLOSE", "}", body.end)
        return True

    def binomial(self, top: Stream, bottom: Stream, position: int) -> None:
        self.emit("FUNCTION", "binomial", position)
        self.emit("OPEN", "{", position)
        self.bracketed(top)
        self.emit("_COMMA", ",", position)
        self.bracketed(bottom)
        self.emit("CLOSE", "}", position)

    def bracketed(self, stream: Stream) -> None:
        """An argument, which is one unit however it is written."""
        if not stream.peek():
            raise stream.error("syntax error: something is missing here")
        if stream.written == "(":
            raise stream.error("LaTeX takes only the ( here; use braces, as in q^{t+1}")
        if stream.written in ("+", "-"):
            advice = "use braces, as in t^{-1}, or \\max\\{x, 0\\} for a positive part"
            raise stream.error(f"LaTeX takes only the sign here; {advice}")
        self.emit("OPEN", "{", stream.position)
        self.scan(stream)
        self.emit("CLOSE", "}", stream.end)

    def exponent(self, script: Stream, rest: Stream) -> None:
        if rest.peek() == "^":
            raise rest.error("double superscript; write x^{a^b} or (x^a)^b")
        if re.fullmatch(r"\(?\\(?:text\w*|mathrm|rm)\{?[A-Za-z]{2,}\}?\)?", script.written):
            label = ambiguous("a power", "a label, which goes in the subscript")
            raise self.error(f"{label}; for a power, use \\mathit", script.position)
        if self.is_after_norm() and rest.accept("_"):
            self.norm_subscript(rest, script.position)
        self.emit("_POWER", "^", script.position)
        self.bracketed(script)

    def norm_subscript(self, stream: Stream, position: int) -> None:
        if self.flatten(stream.argument()) != "2":
            raise self.error(ONLY_EUCLIDEAN, position)

    def braces(self, stream: Stream) -> None:
        """Bare braces do not show on the page, so they do not group."""
        position, inside = stream.position, stream.until("{", "}")
        if inside.peek() in (r"\rm", r"\it", r"\bf"):
            first = inside.atoms[-1 if len(inside.atoms) == 1 else 1].position
            if self.is_prose(first, inside.end, r"\rm"):
                self.prose(first, inside.end)
            elif self.starts_expectation(name := self.flatten(inside), stream, styled=True):
                self.function("mean", stream, position)
            else:
                self.named(name, position, stream)
        elif (halves := inside.split(r"\over")) is not None:
            self.fraction(*halves, position)
        elif (halves := inside.split(r"\choose")) is not None:
            self.binomial(*halves, position)
        elif (symbol := self.lone_symbol(inside)) == "E_bb" or (
            symbol and self.starts_expectation(symbol, stream, styled=inside.peek() != "E")
        ):
            self.function("mean", stream, position)
        elif symbol and stream.peek() == "^" and self.vocabulary.has_let:
            self.named(symbol, position, stream)
        elif stream.peek() in ("_", "'") and starts_symbol(inside.peek()):
            self.named(self.flatten(inside), position, stream)
        elif inside.written == ",":
            raise stream.error("decimals take a point, as in 0.5")
        else:
            level, first = len(self.open), len(self.lexemes)
            divides = first > 0 and self.lexemes[-1].kind == "OVER"
            self.scan(inside)
            if len(self.open) != level:
                return
            if stream.peek() == "^" and self.has_outermost(first, "SIGN", "RANGE"):
                raise stream.error("braces do not show in print; put ( ) round the base")
            is_signed = self.lexemes[first:] and self.lexemes[first].kind == "SIGN"
            if (divides or stream.peek() == "/") and self.has_outermost(
                first + bool(is_signed), "SIGN"
            ):
                raise self.error("braces do not show in print; put ( ) round this sum", position)

    def lone_symbol(self, group: Stream) -> str:
        """The name, if the group is one letter with its font, as a macro's `{\\mathbf{x}}` is."""
        name = read_base(group, self.vocabulary) if starts_symbol(group.peek()) else ""
        is_alone, group.cursor = not group.peek(), 0
        return name if is_alone and IDENTIFIER.fullmatch(name) else ""

    def has_outermost(self, first: int, *kinds: str) -> bool:
        depth = 0
        for lexeme in self.lexemes[first:]:
            depth += (lexeme.kind == "OPEN") - (lexeme.kind == "CLOSE")
            if depth == 0 and lexeme.kind in kinds:
                return True
        return False

    def number(self, written: str, stream: Stream) -> None:
        position = stream.position
        if re.match(r"[eE][+-]?[0-9]", self.text[position + len(written) : stream.end]):
            raise stream.error("in LaTeX, write a power of ten as 3 \\cdot 10^{-4}")
        meet = self.after_operand and (
            self.text[position - 1].isdigit() or self.lexemes[-1].kind == "NUMBER"
        )
        self.loose = meet
        if meet and self.space < Gap.NORMAL:
            raise stream.error("two numerals meet here; write t^{12} with braces, or add \\cdot")
        stream.skip_to(position + len(written))
        self.emit("NUMBER", written, position, Num(read_number(re.sub(r"[{,}\\]", "", written))))

    def command(self, atom: TexAtom, stream: Stream) -> None:
        text, position = atom.text, atom.position
        if self.vocabulary.has_let and text == r"\mid":
            raise self.error(NO_CONDITIONAL_MEAN, position)
        if self.vocabulary.has_let and text in (r"\arg", r"\argmin"):
            if text == r"\arg" and not stream.accept(r"\min"):
                raise self.error(NO_ARG_MIN, position)
            self.arg_min(stream, position)
        elif self.vocabulary.has_let and text in _SIGNS_OF_LET:
            if text == r"\nabla" and stream.accept("_"):
                if self.flatten(stream.argument(DECORATIONS)).partition("_")[0] not in _VARIABLES:
                    raise self.error(f"{text} takes no script; write {text} f(x)", position)
            elif stream.peek() in ("_", "^") and text in (r"\nabla", r"\partial"):
                raise stream.error(f"{text} takes no script; write {text} f(x)")
            self.symbol(_SIGNS_OF_LET[text], position)
        elif text == r"\frac":
            self.fraction(stream.argument(), stream.argument(), position)
        elif text == r"\binom":
            self.binomial(stream.argument(), stream.argument(), position)
        elif text == r"\sqrt":
            self.root(stream, position)
        elif text == "∀" and stream.accept("_"):
            self.symbol(text, position)
            self.scan(stream.argument())
            self.space = Gap.WIDE
        elif text == "ℯ":
            self.emit("NAME", "e", position, EULER)
        elif text == "*" and self.is_star(position, stream):
            raise self.error(ambiguous("a star on the name, ^*", "a product, \\cdot"), position)
        elif text in ".;" and self.cases:
            self.symbol(",", position)
        elif text in _SETS.values():
            self.number_set(text, stream, position)
        elif text == r"\nabla" and stream.peek() in ("f", "F"):
            self.named(f"grad_{stream.take().text}", position, stream)
        elif text == "^":
            self.exponent(stream.argument((*DECORATIONS, r"\sqrt")), stream)
        elif text in (r"\begin{cases}", r"\end{cases}", "&", "\\\\"):
            self.layout(text, stream, position)
        elif text in (r"\{", r"\}"):
            self.symbol(text[1], position)
        elif text in ("|", "‖") and atom.opens:
            self.fence(text, position)
        elif text == "_" and self.is_after_norm():
            self.norm_subscript(stream, position)
        elif text.lstrip("\\") in FUNCTIONS:
            self.function(text.lstrip("\\"), stream, position)
        elif text.startswith("\\"):
            known = (*COMMANDS, *LETTER_COMMANDS, *DECORATIONS, *_STRUCTURE)
            close = suggestion(text, (*known, *(f"\\{name}" for name in FUNCTIONS)))
            message = f"unknown command {text}{close}; write your own macros out, or name their "
            message += 'file, as in paper = "main.tex"'
            if text in _ADVICE:
                message = f"{text} is not supported; {_ADVICE[text]}"
            raise self.error(message, position)
        elif text in "$}":
            raise self.error(f"stray {text}; one pair of $ goes round the whole formula", position)
        else:
            self.symbol(text, position)

    def is_star(self, position: int, stream: Stream) -> bool:
        starlike = self.text.startswith(("*", "∗", r"\ast", r"\star"), position)
        after_name = bool(self.lexemes) and self.lexemes[-1].kind == "NAME"
        return starlike and after_name and stream.peek() in ("+", "-")

    def flatten(self, stream: Stream) -> str:
        return flatten(stream, self.vocabulary)

    def fraction(self, top: Stream, bottom: Stream, position: int) -> None:
        self.emit("FRACTION", "\\frac", position)
        self.bracketed(top)
        self.bracketed(bottom)

    def root(self, stream: Stream, position: int) -> None:
        if stream.peek() == "[":
            self.emit("ROOT", "\\sqrt", position)
            self.bracketed(stream.until("[", "]"))
        else:
            self.emit("FUNCTION", "sqrt", position)
        self.bracketed(stream.argument(DECORATIONS))

    def layout(self, text: str, stream: Stream, position: int) -> None:
        """`&` and `\\\\` separate the parts of `cases`; elsewhere they lay out lines."""
        if text == r"\begin{cases}":
            self.cases += 1
            self.emit("_CASES", text, position)
        elif text == r"\end{cases}":
            self.cases -= 1
            self.emit("_END_CASES", text, position)
        elif self.cases and stream.peek() != r"\end{cases}":
            self.emit("_COLUMN" if text == "&" else "_ROW", text, position)
        elif text == "&":
            self.space = Gap.WIDE
        elif self.after_operand and stream.starts_relation():
            self.emit("AND", text, position)
        else:
            self.line_start = len(self.lexemes)

    def alphabet(self, stream: Stream) -> None:
        """A letter in a font that also holds the expectation, the sets of numbers or the laws."""
        position, cursor = stream.position, stream.cursor
        font, letter = stream.take().text, self.flatten(stream.argument())
        if font == r"\mathbb" and letter == "E":
            self.function("mean", stream, position)
        elif font == r"\mathbb" and letter in _SETS:
            self.number_set(_SETS[letter], stream, position)
        elif font == r"\mathcal" and letter in ("N", "U"):
            self.emit("FUNCTION", "normal" if letter == "N" else "uniform", position)
        else:
            stream.cursor = cursor
            self.word(stream)

    def number_set(self, letter: str, stream: Stream, position: int) -> None:
        restricted = stream.accept("_") or stream.accept("^")
        self.emit("SET", letter + (self.flatten(stream.argument()) if restricted else ""), position)

    def function(self, name: str, stream: Stream, position: int) -> None:
        if name == "mean" and self.vocabulary.has_let and stream.peek() in ("_", "^"):
            raise self.error(NO_CONDITIONAL_MEAN, position)
        if stream.accept("_"):
            script = stream.argument(DECORATIONS)
            base, script.cursor = self.flatten(script), 0
            if name != "log":
                raise self.error(f"a subscript on {name} is not supported", position)
            if base not in ("2", "10", "e"):
                self.logarithm(script, stream, position)
                return
            name += base.strip("e")
        exponent = stream.argument() if stream.accept("^") else None
        braced = stream.peek() == "{" and stream.peek(1) not in ("(", "[", r"\{")
        if braced and name == "mean":
            # The braces of \mathbb{E}{\|x\|}^2 do not show, and macros for norms have them.
            cursor, inside = stream.cursor, stream.argument()
            is_letter_alone = self.vocabulary.has_let and self.lone_symbol(inside)
            braced, stream.cursor = not (stream.peek() in ("^", "_") or is_letter_alone), cursor
        bracket = stream.peek(stream.peek() == "{") in ("(", "[", r"\{")
        if exponent and (bracket or braced):
            self.emit("RAISED", name, position)
        else:
            self.emit("FUNCTION" if bracket or braced else "OPERATOR", name, position)
            if exponent:
                self.emit("_POWER", "^", position)
        if exponent:
            self.bracketed(exponent)
        if braced:
            self.bracketed(stream.argument())

    def logarithm(self, base: Stream, stream: Stream, position: int) -> None:
        if stream.peek() == "^":
            raise stream.error("write the power outside, as in (\\log_b x)^2")
        braced = stream.peek() == "{" and stream.peek(1) not in ("(", "[", r"\{")
        if braced or stream.peek(stream.peek() == "{") in ("(", "[", r"\{"):
            self.emit("SCRIPTED", "log", position)
        else:
            self.emit("OPERATOR", "log_base", position)
            self.emit("_POWER", "_", position)
        self.bracketed(base)
        if braced:
            self.bracketed(stream.argument())

    def is_prose(self, start: int, end: int, font: str) -> bool:
        """Whether what a font command holds is a part of the sentence, rather than one name."""
        inside = self.text[start:end]
        bare = re.sub(r"^(?:[\s~]|\\[ ,;:])+", "", inside)
        first = re.match("[A-Za-z]*", bare)
        keyword = first and first[0].lower() in (*KEYWORDS, "otherwise")
        if keyword or phrase_at(bare, 0, len(bare)):
            return True
        if font in _TEXT_FONTS:
            return not re.fullmatch(r"[\w\\{}]+", inside)
        return bool(re.search(r"(?<!\\)\b[A-Za-z]+(?: |\\[ ,;]|~|\.)+[A-Za-z]", inside))

    def words(self, stream: Stream) -> bool:
        """Read words of the sentence, if they start here."""
        font, start, cursor = stream.peek(), stream.position, stream.cursor
        if font in WORD_COMMANDS and stream.peek(1) == "{":
            stream.take()
            opening, end = stream.position + 1, stream.until("{", "}").end
            if self.is_prose(opening, end, font):
                self.prose(opening, end)
                return True
            stream.cursor = cursor
        elif is_letter(font) and not self.text[start - 1].isalpha():
            run = re.compile("[A-Za-z]*").match(self.text, start, stream.end)
            product = run and set(run[0]) <= (self.vocabulary.letters or set())
            if not product and (end := self.connective(start, stream.end)) > start:
                stream.skip_to(end)
                return True
        return False

    def word(self, stream: Stream) -> None:
        if self.words(stream):
            return
        position, first = stream.position, stream.peek()
        name = self.letters(stream) if is_letter(first) else None
        if name is None:
            name = read_base(stream, self.vocabulary)
        spelled_out = len(name) > 1 and (first in WORD_COMMANDS or first.isalpha())
        if first == "𝔼" or self.starts_expectation(name, stream, styled=first != "E"):
            self.function("mean", stream, position)
        elif self.vocabulary.has_let and self.let_word(name, stream, position):
            return
        elif spelled_out and name in FUNCTIONS and (name not in ALSO_NAMES or stream.peek() == "("):
            self.function(name, stream, position)
        elif first == r"\operatorname" or (spelled_out and first in WORD_COMMANDS):
            apart = self.after_operand and self.space > Gap.THIN
            self.wordlike = first in _TEXT_FONTS or apart
            self.spelled_word(name, stream, position)
        elif name == "e" and first in WORD_COMMANDS and stream.peek() != "_":
            self.emit("NAME", name, position, EULER)
        elif first in WORD_COMMANDS and first != r"\mathit" and self.is_upright(name):
            self.named(f"{name}_rm", position, stream)
        else:
            self.named(name, position, stream)

    def starts_expectation(self, name: str, stream: Stream, *, styled: bool) -> bool:
        """Whether this is the E of `E[...]`, of `E_t[...]` or of `\\mathrm{E} f(x)`."""
        if not self.is_expectation(name):
            return False
        cursor = stream.cursor
        if stream.accept("_"):
            stream.argument(DECORATIONS)
        following, stream.cursor = stream.peek(), cursor
        if following == "[" or stream.peek() == "_":
            return following == "["
        if following in ("‖", "⟨"):
            return True
        is_operand = starts_symbol(following) or following in _AVERAGED
        if is_operand and not styled:
            raise stream.error(
                "ambiguous: E can be an expectation or a factor; write \\mathbb{E}, or introduce "
                "E in `assume`"
            )
        return styled and (is_operand or following in ("(", r"\{"))

    def let_word(self, name: str, stream: Stream, position: int) -> bool:
        """Read a function that only `[let]` brings, if this is one."""
        cursor = stream.cursor
        if name.lower() == "argmin":
            self.arg_min(stream, position)
            return True
        if name in ("0", "0_bf"):
            self.emit("NUMBER", "0", position, ZERO)
            return True
        if stream.peek() == "(" and (function := self.let_function(name)):
            self.emit("FUNCTION", function, position)
            return True
        if stream.accept("_"):
            script = stream.argument(DECORATIONS)
            function, script.cursor = self.takes_map(name, self.flatten(script)), 0
            if function and stream.peek(stream.peek() == "{") in ("(", "[", r"\{"):
                self.emit("SCRIPTED", function, position)
                self.bracketed(script)
                return True
            if function and (starts_symbol(stream.peek()) or stream.peek() == r"\nabla"):
                raise stream.error(no_bracket(function))
        stream.cursor = cursor
        return False

    def arg_min(self, stream: Stream, position: int, below: Stream | None = None) -> None:
        """What follows the words of `\\arg\\min_{u \\in C} ...`, up to the end of the formula."""
        if below is None and not stream.accept("_"):
            raise self.error(NO_ARG_MIN, position)
        below = below or stream.argument(DECORATIONS)
        variable, domain = below.split("∈") or (below, None)
        unknown = self.vocabulary.symbol(self.flatten(variable))
        if self.vocabulary.is_declared(unknown.name):
            raise self.error(f"{unknown.name} is declared; minimise over another letter", position)
        self.emit("SCRIPTED", "argmin", position)
        if domain and not _WHOLE_SPACE.match(domain.written):
            self.bracketed(domain)
        else:
            self.emit("NUMBER", "ℝ", position, WHOLE_SPACE)
        first = len(self.lexemes)
        self.bracketed(stream.formula())
        for place in range(first, len(self.lexemes) - 1):
            following = self.lexemes[place + 1 : place + 4]
            is_row = following[-1].meaning in ROW_MARKS
            if self.lexemes[place].meaning == unknown and (is_row or following[0].kind != "_POWER"):
                self.lexemes[place] = self.lexemes[place]._replace(kind="NUMBER", meaning=UNKNOWN)

    def resolvent(self, stream: Stream) -> bool:
        """Read `(I + \\eta A)^{-1} v` or `(I + \\eta \\partial h)^{-1}(v)`, if it starts here."""
        cursor, position = stream.cursor, stream.position
        known = self.vocabulary
        if not _IDENTITY.match("".join(map(stream.peek, range(8)))) or "I" in known.introduced:
            return False
        halves = stream.until("(", ")").split("+")
        if not (halves and stream.accept("^") and stream.argument().written == "-1"):
            stream.cursor = cursor
            return False
        script = halves[1]
        kept = [atom for atom in script.atoms if atom.text not in (r"\partial", r"\nabla")]
        self.emit("SCRIPTED", "resolvent" if kept == script.atoms else "prox", position)
        self.bracketed(Stream(self.text, kept, script.end))
        if starts_symbol(stream.peek()):
            self.emit("OPEN", "{", stream.position)
            self.word(stream)
            self.emit("CLOSE", "}", stream.position)
        return True

    def is_upright(self, letter: str) -> bool:
        """Whether an upright letter is taken to differ from the same letter in italics."""
        return letter in self.vocabulary.italics and self.vocabulary.readings.takes_second(
            f"upright {letter}",
            f"an upright {letter} and one in italics can be one symbol or two; write both in one "
            "way, or rename one",
        )

    def spelled_word(self, name: str, stream: Stream, position: int) -> None:
        if stream.peek() == "(" and self.vocabulary.laws and name not in self.vocabulary.names:
            self.emit("FUNCTION", name, position)
        elif stream.peek() == "(" and self.text.startswith(r"\operatorname", position):
            raise self.error(f"unknown function {name}{suggestion(name, FUNCTIONS)}", position)
        else:
            self.named(name, position, stream)

    def letters(self, stream: Stream) -> str | None:
        """Letters side by side are a product, unless they spell a function or a known name."""
        position, known = stream.position, {*self.vocabulary.names, *self.vocabulary.sequences}
        found = re.compile(r"[A-Za-z][A-Za-z0-9]*").match(self.text, position, stream.end)
        word = found[0] if found else ""
        if len(word) < 2:
            return None
        if word in known and all(c in known or c == self.index for c in word):
            raise stream.error(ambiguous(" ".join(word), f"\\mathit{{{word}}}"))
        if word in known or word in FUNCTIONS or word in GREEK.values() or self.let_function(word):
            stream.cursor += len(word)
            return word
        if word[1].isdigit() and not self.text.startswith("^", position + len(word)):
            raise stream.error(
                ambiguous(f"{word[0]}_{{{word[1:]}}}", f"{word[0]} \\cdot {word[1:]}")
            )
        alone, inner = self.vocabulary.letters, self.text[position - 1].isalpha()
        english = re.fullmatch("(?=.*[aeiou])[A-Za-z][a-z]{2,}", word) and not inner
        if english and alone is not None and not set(word) <= alone:
            readings = ambiguous(" ".join(word), f"the name \\mathrm{{{word}}}")
            raise stream.error(f"{readings}. If it is a word: {NOT_READ}")
        return None

    def named(self, base: str, position: int, stream: Stream) -> None:
        symbol = TexSymbol(base)
        # The subscript may stand inside an accent or a font, as in \bar{x_t}.
        head, _, subscript = base.rpartition("_")
        numbered = subscript.isdigit() and self.is_sequence(head)
        indices = {self.index, *self.bound}
        if head and (subscript in indices or numbered or not IDENTIFIER.fullmatch(base)):
            symbol = TexSymbol(head, subscript)
        symbol = read_scripts(stream, symbol, indices, self.vocabulary)
        self.wordlike = self.wordlike and symbol.subscript is None
        if symbol.subscript is None and stream.peek() == "[" and self.is_sequence(symbol.base):
            self.emit("SEQUENCE", self.vocabulary.sequence(symbol.base), position)
            return
        if meaning := self.meaning(symbol, position):
            self.emit("NAME", base, position, meaning)
        elif symbol.script:
            self.emit("SEQUENCE", self.vocabulary.sequence(symbol.base), position)
            self.bracketed(symbol.script)
        else:
            raise unsupported_index(symbol.base, symbol.subscript or "", self.index)
        if symbol.exponent:
            self.exponent(symbol.exponent, stream)

    def is_sequence(self, name: str) -> bool:
        return self.vocabulary.sequence(name) in self.vocabulary.sequences

    def meaning(self, symbol: TexSymbol, position: int) -> Expr | None:
        """None for a term whose index is a formula."""
        base, subscript = symbol.base, symbol.subscript
        if not IDENTIFIER.fullmatch(base):
            raise self.error("a name is needed here, such as x or \\mathrm{gap}", position)
        if symbol.script and any(part in symbol.script.written for part in _STRUCTURE):
            return None
        if subscript is not None:
            return self.subscripted(base, subscript, position)
        if base == self.index:
            return T
        return self.vocabulary.constant(base) or self.vocabulary.symbol(base)
