"""Which version of the format a certificate needs."""

from .formulas import AGGREGATES
from .lemmas import LATER_LEMMAS

FORMAT, VERSION = "rateproof-certificate", 3
SCALAR_VERSION = 2
"""Version 3 is for theorems about vectors, and holds scalar certificates inside it."""
LATER_HEADS = {"at", "var", "factorial", "binomial", *AGGREGATES}
LATER_KEYS = {"definitions", "variables", "values"}
LATER_RULES = {"unfold", "congruence", "termwise", "attained", "defined", "exp"}


def version_needed(data: object) -> int:
    """The first version in which a scalar certificate, or a part of one, can be written."""
    pending = [data]
    for item in pending:
        if isinstance(item, list):
            if item and isinstance(item[0], str) and item[0] in LATER_HEADS:
                return 2
            pending += item
        elif isinstance(item, dict):
            rule = str(item.get("rule"))
            later_lemma = rule == "lemma" and str(item.get("name")) in LATER_LEMMAS
            if later_lemma or rule in LATER_RULES or LATER_KEYS & item.keys():
                return 2
            pending += [value for key, value in item.items() if key != "integers"]
    return 1
