"""The formula language: plain text or `$LaTeX$` in, trees out. Nothing is run as Python."""

from proofs.language.names import canonical_name
from proofs.language.sentences import parse_conditions, parse_formula, parse_number, parse_relations
from proofs.language.vocabulary import Vocabulary

__all__ = [
    "Vocabulary",
    "canonical_name",
    "parse_conditions",
    "parse_formula",
    "parse_number",
    "parse_relations",
]
