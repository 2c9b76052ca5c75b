"""The typed proof, and its JSON."""

import json
import re
from dataclasses import fields
from pathlib import Path

import pytest

from proofs.certificate.encoding import RULES, from_json, to_json
from proofs.certificate.proof import ByCases

TESTS = Path(__file__).parents[1]
STORED = sorted((TESTS / "data/version-1").glob("*.json"))


@pytest.mark.parametrize("path", STORED, ids=lambda path: path.name)
def test_a_stored_certificate_is_written_back_as_it_was(path):
    data = json.loads(path.read_text())
    assert json.dumps(to_json(from_json(data))) == json.dumps(data)


@pytest.mark.parametrize("path", STORED, ids=lambda path: path.name)
def test_a_fact_is_linked_to_earlier_facts_in_its_scope(path):
    def check(block, scope):
        for fact in block:
            if isinstance(fact.rule, ByCases):
                for case in fact.rule.cases:
                    check(case, set(scope))
            else:
                assert scope.issuperset(fact.supports)
            scope.add(fact)

    proof = from_json(json.loads(path.read_text()))
    assert any(fact.supports for fact in proof.facts)
    for lemma in proof.lemmas:
        for block in lemma.blocks:
            check(block, set())


def test_each_documented_rule_is_a_class_whose_fields_are_its_keys():
    page = (TESTS.parent / "docs/certificates.md").read_text()
    table = page.split("| rule | other keys |")[1].split("\n\n")[0]
    rows = re.findall(r"^\|([^|]*)\|([^|]*)\|", table, re.MULTILINE)
    quoted = re.compile(r"`(\w+)`").findall
    documented = {rule: set(quoted(keys)) for rules, keys in rows for rule in quoted(rules)}
    assert {name: {key.name for key in fields(rule)} for name, rule in RULES.items()} == documented
