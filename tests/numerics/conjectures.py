"""Conjectures written briefly: relations are separated by semicolons."""

from proofs.language import parse_relations
from proofs.study.conjecture import Conjecture, Recurrence


def relations(text):
    return tuple(r for part in text.split(";") if part.strip() for r in parse_relations(part))


def recurrence(first="", step="", always=""):
    return Recurrence(0, relations(first), relations(step), relations(always))


def conjecture(statement, when="", assume="", integers=(), **sequences):
    parts = map(relations, (statement, when, assume))
    return Conjecture("claim", *parts, frozenset(integers), recurrence(**sequences))
