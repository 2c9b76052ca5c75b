"""Runs every example in README.md and docs/, each page in order in a folder of its own.

A `console` block runs its `$ rateproof ...` lines, which must exit 0 unless they end `# exit N`.
The lines shown below a command must occur in its output, where `...` stands for anything.
A `toml` block that begins `# NAME.toml` is saved under that name, as is a `latex` block that begins
`% NAME.tex`. A `diff` block that begins `--- NAME` edits that file. A `python` block is executed.
At the end, the file of a `$ pdflatex NAME.tex` line must compile without a complaint.
"""

import doctest
import re
import shlex
from pathlib import Path
from textwrap import dedent

import pytest
from typer.testing import CliRunner

from benchmarks.reports import complaints
from rateproof.cli import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)


def squeezed(text):
    """Without what depends on the terminal's width."""
    return " ".join(re.sub(r"([─━])\1+", r"\1", text).split())


def run_command(line, shown):
    expected = re.search(r"#\s*exit (\d+)\s*$", line)
    arguments = shlex.split(line, comments=True)[1:]
    target = None
    if arguments[-2:-1] == [">"]:
        *arguments, _, target = arguments
    result = CliRunner().invoke(app, arguments, prog_name="rateproof", catch_exceptions=False)
    context = f"$ {line}\n{result.output}"
    assert result.exit_code == (int(expected[1]) if expected else 0), context
    if target:
        Path(target).write_bytes(result.stdout_bytes)
    output = squeezed(result.output)
    for shown_line in shown:
        pattern = ".*".join(re.escape(squeezed(part)) for part in shown_line.split("..."))
        assert re.search(pattern, output), f"not in the output: {shown_line}\n{context}"


def run_console(block):
    for session in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        line, *shown = re.sub(r" \\\n(?= )", " ", session).splitlines()
        if line.startswith("rateproof "):
            run_command(line, shown)


def run_diff(block):
    header, *lines = block.splitlines(keepends=True)
    path = Path(header.removeprefix("--- ").strip())
    old, new = ("".join(line[1:] for line in lines if line[0] != other) for other in "+-")
    source = path.read_text(encoding="utf-8")
    assert source.count(old) == 1
    path.write_text(source.replace(old, new), encoding="utf-8")


def run_python(block, page, namespace):
    if not block.startswith(">>>"):
        exec(compile(block, page, "exec"), namespace)
        return
    test = doctest.DocTestParser().get_doctest(block, namespace, page, page, 0)
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    assert runner.run(test, clear_globs=False).failed == 0
    namespace.update(test.globs)


def run_page(markdown, name):
    namespace = {"__name__": "__main__"}
    for language, indented in BLOCK.findall(markdown):
        block = dedent(indented)
        if language == "console":
            run_console(block)
        elif language == "diff":
            run_diff(block)
        elif language == "python":
            run_python(block, name, namespace)
        elif (language == "toml" and (saved := re.match(r"# ([\w.-]+\.toml)\n", block))) or (
            language == "latex" and (saved := re.match(r"% ([\w.-]+\.tex)\n", block))
        ):
            Path(saved[1]).write_text(block, encoding="utf-8")


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "100")
    monkeypatch.setenv("MPLBACKEND", "Agg")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_as_shown(page, request):
    markdown = page.read_text(encoding="utf-8")
    run_page(markdown, page.name)
    for document in set(re.findall(r"^\$ pdflatex (\S+)", markdown, flags=re.MULTILINE)):
        request.getfixturevalue("pdflatex")
        assert complaints(Path(), document) == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text(encoding="utf-8")))
    targets = re.findall(r"\]\((?!https?:)([^)#\s]+)[^)]*\)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize(
    "markdown",
    [
        "```console\n$ rateproof examples\nno such line\n```",
        "```console\n$ rateproof examples no-such-study\n```",
        "```console\n$ rateproof examples  # exit 2\n```",
        "```latex\n% a.tex\nb\n```\n```diff\n--- a.tex\n-c\n+d\n```",
        "```python\nassert 1 == 2\n```",
        "```python\n>>> 1 + 1\n3\n```",
    ],
)
def test_a_wrong_example_is_noticed(markdown):
    with pytest.raises(AssertionError):
        run_page(markdown, "wrong.md")
