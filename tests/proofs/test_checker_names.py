"""No name makes the theorem that the checker prints read as another one."""

import pytest

from proofs import checker


def printed(formula, version=1, **changes):
    """The theorem that a formula is at most itself."""
    statement = [["<=", formula, formula]]
    lists = {key: [] for key in ["integers", "assume", "initial", "step", "always", "known"]}
    theorem = {"name": "c", "index": "t", "start": 0, "when": [], "statement": statement, **lists}
    fact = {"id": 1, "claim": statement[0], "rule": "algebra", "multiplier": "1", "term": "0"}
    lemmas = [{"when": [], "statement": statement, "bases": [], "step": [fact]}]
    head = {"format": checker.FORMAT, "version": version}
    return str(checker.check({**head, "theorem": theorem | changes, "lemmas": lemmas}))


LOOK_ALIKES = ["𝗍", "ｔ", "т", "π", "ℯ", "t\u3164", "t²", "½", "_", "x\n", "x + 1", "norm(𝗍)"]


@pytest.mark.parametrize("name", LOOK_ALIKES)
def test_a_look_alike_is_rejected_wherever_it_stands(name):
    for formula, changes in [
        (name, {}),
        (["shift", name, 0], {}),
        ("x", {"index": name}),
        ("x", {"integers": [name]}),
    ]:
        with pytest.raises(checker.Rejected, match="expected a name"):
            printed(formula, **changes)


@pytest.mark.parametrize(
    ("formula", "changes"),
    [
        ("t", {}),
        ("norm(t)", {}),
        ("dot(a, t)", {}),
        ("dot(1, 2)", {}),
        ("x", {"integers": ["t"]}),
        ("x", {"index": "norm(m)"}),
        ("x", {"name": "c\nThen 0 < 0"}),
        ("x", {"name": "c\x1b[2K"}),
        ("x", {"name": "c\u202e"}),
    ],
)
def test_other_misleading_text_is_rejected(formula, changes):
    with pytest.raises(checker.Rejected):
        printed(formula, **changes)


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("mu_0", "mu_0"),
        ("e", "e"),
        ("dot(a, m)", "dot(a, m)"),
        ("pi", '"pi"'),
        ("max", '"max"'),
        ("if", '"if"'),
        ("inf", '"inf"'),
        ("x_т", r'"x_\u0442"'),
    ],
)
def test_a_name_that_a_study_can_have_is_accepted_and_declared(name, shown):
    assert printed(name, name="Théorème 2 (b)").splitlines() == [
        "Let",
        f"    {shown} be any real number",
        "Take any integer t >= 0.",
        "Then",
        f"    {shown} <= {shown}",
    ]


def test_a_sequence_is_no_function():
    assert '"log"[t] <= "log"[t]' in printed(["shift", "log", 0])
    assert "t be any real sequence" in printed(["shift", "t", 0])


@pytest.mark.parametrize(
    ("body", "letter", "index", "shown"),
    [
        (["t"], "max", "max", """sum("max", max', 0, 1)"""),
        ("norm(k)", "k", "t", "sum(norm(k), k', 0, 1)"),
    ],
)
def test_a_bound_variable_seems_to_capture_nothing(body, letter, index, shown):
    assert shown in printed(["sum", body, letter, "0", "1"], version=2, index=index)
