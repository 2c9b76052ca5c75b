"""The study in the project's own notation, from one that uses a paper's."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from proofs.errors import InputError
from proofs.formula.tree import Expr, Named, rewrite, symbols
from proofs.language.limits import MAX_CHARACTERS
from proofs.language.names import canonical_name, normalize
from proofs.language.quotations import Quotation, located
from proofs.language.sentences import is_latex
from proofs.language.vocabulary import Readings
from proofs.paper.document import Paper
from proofs.paper.patterns import Pattern
from proofs.paper.renaming import Renaming
from proofs.paper.shapes import Shapes, descendants, formulas_in
from proofs.paper.undeclared import missing_lines
from proofs.study.citations import formulas_of, written_out
from proofs.study.model import DERIVED_NAMES, DERIVED_SEQUENCES, Study, everywhere
from proofs.study.notation import NotationEntry, entries_of, namesake, notation_key
from proofs.study.reader import reading
from proofs.study.schema import Source, StudyTable


@dataclass(frozen=True)
class Transcript:
    given: StudyTable
    paper: Paper
    readings: Readings

    @cached_property
    def cited(self) -> StudyTable:
        """With the displays put in and the macros written out."""

        def cite(key: str, source: Source) -> list[Source]:
            self.readings.key = key
            with reading(key):
                if not isinstance(source, str):
                    return [source]
                return [*formulas_of(source, self.paper, self.given.index, self.readings)]

        table = self.given.with_formulas(cite)
        with reading("define"):
            define = {written_out(name, self.paper): v for name, v in table.define.items()}
        with reading("let"):
            let = table.let and {written_out(n, self.paper): v for n, v in table.let.items()}
        return table.model_copy(update={"define": define, "let": let})

    @cached_property
    def entries(self) -> list[NotationEntry]:
        defined = set()
        for name in self.cited.define:
            with suppress(InputError):
                defined.add(canonical_name(name))
        declared = {
            *(self.cited.let or ()),
            *(DERIVED_NAMES | DERIVED_SEQUENCES if self.given.problem else ()),
        }
        return list(
            entries_of(self.given.notation, self.paper, self.given.index, defined, declared)
        )

    @cached_property
    def formulas(self) -> list[tuple[str, list[Shapes]]]:
        """Each LaTeX formula as the paper writes it. Errors wait for the real reading."""
        found = []
        for source in filter(_is_latex, self.cited.formulas()):
            with suppress(InputError):
                text = normalize(str(source))
                found.append((text, formulas_in(text)))
        return found

    @cached_property
    def renaming(self) -> Renaming:
        table = self.cited
        shapes = (own for _, found in self.formulas for part in found for own in descendants(part))
        constants = {shape.head for shape in shapes if shape.is_symbol and shape.is_bare}
        for source in (source for source in table.assume if not _is_latex(source)):
            constants.update(
                re.findall(r"\w+", source) if isinstance(source, str) else symbols(source)
            )
        has_vectors = table.let is not None or table.problem is not None
        return Renaming([entry.pattern for entry in self.entries], constants, has_vectors)

    @cached_property
    def table(self) -> StudyTable:
        """With the names of `[notation]` too."""
        if not self.entries:
            return self.cited

        def rename(key: str, source: Source) -> list[Source]:
            if not (isinstance(source, str) and _is_latex(source)):
                return [source]
            with reading(key), located(source):
                text = self._renamed(key, source)
            return [
                Quotation.of(text, source.file, source.line)
                if isinstance(source, Quotation)
                else text
            ]

        table = self.cited.with_formulas(rename)
        return table.model_copy(update={"define": dict(self._defines(table))})

    def _renamed(self, key: str, source: str) -> str:
        """A name of `[notation]` may also be a letter that the paper uses for something else."""
        renaming, written = self.renaming, normalize(source)
        text = renaming(written)
        for pattern, own in self.namesakes:
            is_cited, has_both = isinstance(source, Quotation), _changes(pattern, renaming, written)
            apart = replace(renaming, patterns=[*renaming.patterns, own])
            if not (is_cited or has_both) or own.name not in apart(written):
                continue
            meant = pattern.name + (f"[{own.letter}]" if own.letter else "")
            self.readings.key = key
            if self.readings.takes_second(
                f"namesake of {pattern.name}",
                f"the paper's own {own.key} can be what [notation] calls {meant}, or something "
                f"else; add '{own.key}' = \"{meant}\" there if the two are one, or give "
                f"'{pattern.key}' another name",
                firm=is_cited and has_both,
            ):
                renaming, text = apart, apart(written)
        return text

    @cached_property
    def namesakes(self) -> list[tuple[Pattern, Pattern]]:
        patterns = self.renaming.patterns
        named = {pattern.name: pattern for pattern in reversed(patterns)}.values()
        return [(p, own) for p in named if (own := namesake(p, self.given.index, patterns))]

    @cached_property
    def abbreviations(self) -> dict[str, NotationEntry]:
        return {entry.pattern.name: entry for entry in self.entries if entry.formula is not None}

    def _defines(self, table: StudyTable) -> Iterator[tuple[str, Source]]:
        """`[define]`, with each formula of `[notation]` just above the first that uses it."""
        waiting: dict[str, Source] = {}
        for name, (pattern, formula) in self.abbreviations.items():
            assert formula is not None
            with reading(notation_key(pattern.key)):
                waiting[name] = (
                    written_out(formula, self.paper) if isinstance(formula, str) else formula
                )
        for name, source in table.define.items():
            used = [
                own for own in waiting if re.search(rf"(?<![A-Za-z]){own}(?![A-Za-z])", str(source))
            ]
            yield from ((own, waiting.pop(own)) for own in used)
            yield name, source
        yield from waiting.items()

    def without_abbreviations(self, study: Study) -> Study:
        """The names that stood for formulas of `[notation]` are nobody's, so they go."""

        nameless = {name for name, entry in self.abbreviations.items() if entry.is_nameless}

        def opened(part: Expr) -> Expr:
            return part.body if isinstance(part, Named) and part.name in nameless else part

        if not nameless:
            return study
        defines = {name: body for name, body in study.defines.items() if name not in nameless}
        return everywhere(replace(study, defines=defines), lambda node: rewrite(node, opened))

    def explained(self, error: InputError) -> InputError:
        """The error in the user's terms, with the paper's place or the lines that would help."""
        message, key = error.message, error.key
        for name, entry in self.abbreviations.items():
            if entry.is_nameless:
                message = message.replace(f"\\mathit{{{name}}}", "□".center(len(name) + 9))
                message = message.replace(name, entry.pattern.key)
            key = notation_key(entry.pattern.key) if key == f"define.{name}" else key
        sources = [s for own, s in self.cited.keyed_formulas() if own == key and _is_latex(s)]
        texts = [source for source in sources if isinstance(source, str)]
        if wanting := [text for text in texts if self._missing([normalize(text)])]:
            lines = "".join(f"\n    {own}" for own in self._missing([t for t, _ in self.formulas]))
            # With no index in it, f(x + y) may as well be a product.
            doubt = "" if re.search(r'\]"|\\', lines) else f"{message}\n"
            message = (
                f"{doubt}without [let], an expectation, a norm or a function's value needs a "
                f"name. Add this under [notation], with names of your choice:{lines}"
            )
            texts = wanting[:1]
        quoted = [text for text in texts if isinstance(text, Quotation)]
        if quoted and not any(message.startswith(f"{own.file}:") for own in quoted):
            places = ", ".join(dict.fromkeys(f"{own.file}:{own.line}" for own in quoted))
            message = f"{places}: {message}"
        return InputError(message, error.file, key)

    def _missing(self, formulas: list[str]) -> list[str]:
        if self.renaming.has_vectors:
            return []
        texts = [*map(str, self.cited.formulas()), *self.cited.define]
        taken = {entry.pattern.name for entry in self.entries}
        taken |= set(re.sub(r"\\[A-Za-z]+|\b[A-Za-z]{3,}\b", "", " ".join(texts)))
        with suppress(InputError):
            return missing_lines(formulas, self.renaming, self.given.index, taken)
        return []


def _changes(pattern: Pattern, renaming: Renaming, text: str) -> bool:
    return replace(renaming, patterns=[pattern])(text) != text


def _is_latex(source: Source) -> bool:
    return isinstance(source, str) and len(source) <= MAX_CHARACTERS and is_latex(source)
