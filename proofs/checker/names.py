"""Which names a certificate may use, and how to print one so that it reads as nothing else."""

import json
import re

_PLAIN = r"[A-Za-z][A-Za-z0-9]*(?:_\w*)?"  # Only a subscript may be in any script.
NAME = re.compile(rf"{_PLAIN}|norm\({_PLAIN}\)|dot\({_PLAIN}, {_PLAIN}\)")
INDEX_NAME = re.compile(r"[A-Za-z]+")
_WORD = re.compile(
    "if|else|and|or|not|in|is|with|integer|real|pi|inf|infinity|oo|nan|true|false"
    "|min|max|neg|sqrt|log|ln|log2|log10|exp|abs|floor|ceil|norm|dot|mean|sup"
    "|sum|prod|min_over|max_over|factorial|binomial"
    "|grad|slope|share|outside|prox|project|resolvent|subgradient|linear_minimizer"
    "|unbiased|near|bernoulli",
    re.IGNORECASE,
)


def show_name(name: str) -> str:
    """In quotes if it is also a word of mathematics. Letters outside ASCII print as their codes."""
    return name if name.isascii() and not _WORD.fullmatch(name) else json.dumps(name)


def vectors_in(name: str) -> list[str]:
    """The a and b of the name `dot(a, b)`."""
    return re.findall(r"\w+", name.partition("(")[2])
