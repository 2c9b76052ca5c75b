"""What `export` stores, and that nothing but a verified result of it gives a verdict."""

import hashlib
import json
import shutil
from pathlib import Path

import pytest

import rateproof
from proofs.claims.conjectures import pose
from proofs.errors import InputError
from rateproof.api.check.workers import ClaimWorkers
from rateproof.api.export import seal
from rateproof.api.export.files import report
from rateproof.api.export.stored import archive
from rateproof.api.export.stored.evidence import evidence_of, verified
from rateproof.api.export.view import summary
from rateproof.report.folder import MANIFEST

RELEASED = Path(__file__).parents[1] / "data/version-1/export"
PAPER = r"\begin{equation}\label{rate} h_t \le \frac{2C}{t+2} \end{equation}"
PAPER += r"\begin{align} C &< 2C \nonumber \\ &< 3C \label{chain} \end{align}"
STUDY = r"""
paper = "main.tex"
assume = ["C > 0"]
[recurrence]
initial = ["h[0] == C"]
step = ["h[t+1] <= (1 - 2/(t+2))*h[t] + 2*C/(t+2)^2"]
[[claim]]
name = "rate"
statement = '\eqref{rate}'
[[claim]]
name = "wrong"
statement = "h[t] <= C/(t + 2)"
[[claim]]
name = "two_readings"
statement = '\eqref{chain}'
"""
VERDICTS = {"rate": "proved", "wrong": "refuted", "two_readings": "proved"}
SEARCHES = "claims.searches.json"


def export(root, **options):
    return rateproof.export(root / "study.toml", out=root / "generated", steps=10, **options)


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def forge(root, name, change):
    """Change a stored file, and its digest with it."""
    path, listing = root / "generated" / name, root / "generated" / MANIFEST
    data, manifest = json.loads(path.read_text()), json.loads(listing.read_text())
    change(data)
    path.write_text(json.dumps(data))
    manifest["rateproof"][name] = hashlib.sha256(path.read_bytes()).hexdigest()
    listing.write_text(json.dumps(manifest))


def records(data, name):
    return [record for record in data["searches"] if record["name"] == name]


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    root = tmp_path_factory.mktemp("stored")
    (root / "study.toml").write_text(STUDY)
    (root / "main.tex").write_text(PAPER)
    assert export(root, timeout=300).verdicts == VERDICTS
    return root


@pytest.fixture
def root(original, tmp_path):
    return shutil.copytree(original, tmp_path / "moved")


@pytest.fixture
def searched(monkeypatch):
    """The names of the claims that go to a worker."""
    names, decided = [], ClaimWorkers._decided

    def counted(workers, job):
        names.append(job.claim.name)
        return decided(workers, job)

    monkeypatch.setattr(ClaimWorkers, "_decided", counted)
    return names


def test_a_check_needs_no_time_no_search_and_no_writing_of_proofs(root, searched, monkeypatch):
    monkeypatch.delattr(report, "latex_files")
    result = export(root, check=True, timeout=1e-9)
    assert (result.stale, result.verdicts, searched) == ((), VERDICTS, [])


def test_another_version_makes_the_same_files_from_what_is_stored(root, searched, monkeypatch):
    monkeypatch.setattr(seal, "code_digest", lambda: "another")
    assert (export(root, check=True).stale, searched) == ((), [])


def test_verify_reads_the_stored_files(root):
    for name in ("claim-rate.certificate.json", "claim-wrong.counterexample.json"):
        assert rateproof.verify(root / "generated" / name, root / "study.toml").accepted


def test_an_edit_to_the_paper_makes_one_claim_stale_and_only_it_is_searched(root, searched):
    edit(root / "main.tex", "{2C}", "{C/2}")
    result = export(root, check=True)
    assert (result.unverified, result.verdicts["rate"], searched) == (("rate",), "undecided", [])
    assert "claim-rate.tex" in result.stale
    assert "claim rate: nothing" in summary(result)
    assert export(root).verdicts["rate"] == "refuted"
    assert searched == ["rate"]
    assert not (root / "generated/claim-rate.certificate.json").exists()
    assert not export(root, check=True).stale


def test_a_new_note_changes_the_text_without_a_search(root, searched):
    edit(root / "study.toml", 'name = "rate"', 'name = "rate"\nnote = "Sharp at the start."')
    assert "claim-rate.tex" in export(root, check=True).stale
    assert "claim-rate.tex" in export(root).changes.stale
    assert searched == []


def test_other_hypotheses_leave_nothing_verified(root):
    edit(root / "study.toml", '"C > 0"', '"C > 1"')
    assert export(root, check=True).unverified == tuple(VERDICTS)


def without_steps(certificate):
    certificate["lemmas"][-1]["step"] = []


def at_a_later_index(counterexample):
    counterexample["failure"]["index"] = "-1"


def with_a_negative_constant(data):
    records(data, "rate")[0]["witness"]["case"]["head"][0][1] = "-1"


def with_a_witness_of_nothing(data):
    records(data, "rate")[0]["witness"]["case"]["refutes"]["assume"] = []


def with_the_proof_of_another_claim(data):
    records(data, "rate")[0]["certificate"] = "claim-two_readings.certificate.json"


def without_the_second_reading(data):
    (second,) = (r for r in records(data, "two_readings") if isinstance(r["certificate"], dict))
    data["searches"].remove(second)


@pytest.mark.parametrize(
    ("name", "change", "claim"),
    [
        ("claim-rate.certificate.json", without_steps, "rate"),
        ("claim-rate.certificate.json", dict.clear, "rate"),
        ("claim-wrong.counterexample.json", at_a_later_index, "wrong"),
        (SEARCHES, with_a_negative_constant, "rate"),
        (SEARCHES, with_a_witness_of_nothing, "rate"),
        (SEARCHES, lambda data: records(data, "rate")[0].pop("witness"), "rate"),
        (SEARCHES, with_the_proof_of_another_claim, "rate"),
        (SEARCHES, without_the_second_reading, "two_readings"),
    ],
)
def test_a_damaged_result_gives_no_verdict(root, name, change, claim):
    forge(root, name, change)
    result = export(root, check=True)
    assert result.stale
    assert result.verdicts == VERDICTS | {claim: "undecided"}


def test_an_edited_file_is_neither_used_nor_overwritten(root):
    path = root / "generated/claim-rate.certificate.json"
    path.write_text("mine")
    assert export(root, check=True).unverified == ("rate",)
    with pytest.raises(InputError, match="edited since"):
        export(root)
    assert path.read_text() == "mine"


def test_line_ends_that_git_converted_change_nothing(root):
    for path in (root / "generated").iterdir():
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert not export(root, check=True).stale


def test_an_open_claim_stays_open_in_a_check_and_more_time_reopens_it(root, searched, monkeypatch):
    (root / "generated/claim-rate.certificate.json").unlink()
    assert export(root, timeout=1e-6).verdicts["rate"] == "undecided"
    assert export(root, timeout=1e-6).verdicts["rate"] == "undecided"
    monkeypatch.setattr(archive, "code_digest", lambda: "another")
    result = export(root, check=True, timeout=300)
    assert (result.stale, result.verdicts["rate"], searched) == ((), "undecided", ["rate"])
    monkeypatch.undo()
    assert export(root, timeout=300).verdicts["rate"] == "proved"


def test_a_witness_of_easier_hypotheses_comes_back_with_its_lemma():
    study = rateproof.study(
        recurrence={"initial": "x[3] == 1", "step": "x[t+1] == 2*x[t]"},
        claim=[{"name": "next", "statement": "x[4] == 2"}],
    )
    evidence = evidence_of(rateproof.check(study, evidence=False, timeout=300)["next"])
    conjecture = pose(study, study.claims[0])
    assert verified(conjecture, evidence, {}).verdict == "proved"
    evidence["witness"]["lemmas"] = []
    with pytest.raises(archive.Rejected, match="other hypotheses"):
        verified(conjecture, evidence, {})


def test_a_folder_of_the_first_release_is_checked_and_updated(tmp_path):
    root = shutil.copytree(RELEASED, tmp_path / "old")
    (root / "generated/mine.json").write_text("{}")
    result = export(root, check=True)
    assert result.stale
    assert "stores no certificates" in summary(result)
    assert export(root).verdicts == {"square": "proved", "half": "refuted"}
    assert not export(root, check=True).stale
    assert (root / "generated/mine.json").read_text() == "{}"
    assert r"\label{rateproof:square}" in (root / "generated/claim-square.tex").read_text()


def test_a_corollary_builds_on_the_stored_theorem_and_follows_its_changes(root, searched):
    with (root / "study.toml").open("a") as study:
        study.write('[[claim]]\nname = "weak"\nstatement = "h[t] <= 5*C/(t + 1)"\nuses = ["rate"]')
    assert export(root, timeout=300).verdicts["weak"] == "proved"
    assert searched == ["weak"]
    (record,) = records(json.loads((root / "generated" / SEARCHES).read_text()), "weak")
    assert [name for _, name, _ in record["cites"]] == ["rate"]
    edit(root / "main.tex", "{2C}", "{3C}")
    assert export(root, check=True).unverified == ("rate", "weak")
