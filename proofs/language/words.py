"""The words that stand round a formula in a paper, and what each says about what follows it."""

from __future__ import annotations

import re
from typing import Literal

Role = Literal["all", "for", "if", "where", "then", "beside"]
"""`all` binds a name, `then` leads back to the formula, and `beside` is no word but a comma."""

_EVERY = "(?:all|any|every|each)"
_NOUN = "(?: (?:integers?|reals?(?: numbers?)?|iterations?|steps?|rounds?))?"
_PHRASES: dict[str, str] = {
    "some": "for some|there (?:exists?|is)",
    "all": f"(?:holds )?(?:for |at )?{_EVERY}{_NOUN}|forall|for integers?",
    "for": "(?:holds )?for|provided(?: that)?|(?:as|so) (?:long|soon) as|assuming(?: that)?"
    r"|given that|such that|s\.t\.|subject to|satisfying",
    "if": "(?:holds )?(?:if|whenever|when)",
    "where": "where|with",
    "then": "then(?: we have)?|we (?:have|get|obtain)(?: that)?|it holds(?: that)?|implies",
}
_SPACE = r"(?:[\s~]|\\[ ,;:])+"
PHRASE = re.compile(
    "(?:"
    + "|".join(f"(?P<{role}>{words.replace(' ', _SPACE)})" for role, words in _PHRASES.items())
    + r")(?![A-Za-z0-9_\[])"
)
SIGNS = {"∀": "all", "∃": "some", "⇒": "then", "⟹": "then"}
NO_OR = "`or` is not supported; make one claim for each case"
NOT_READ = "words cannot be read, except such as `for all`, `if`, `where` and `and`"


def phrase_at(text: str, position: int, end: int) -> re.Match[str] | None:
    """The phrase that starts here. It may begin with a capital, as a sentence does."""
    first = text[position : position + 1]
    if text[position + 1 : position + 2].islower():
        text = text[:position] + first.lower() + text[position + 1 :]
    return PHRASE.match(text, position, end)
