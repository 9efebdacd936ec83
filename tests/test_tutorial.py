"""The manual is run as it is written: its commands print what it shows, with `...` for what is left out.

In the tutorial, a comment above each listing says what the reader does with it: `write NAME`, `append`,
`replace FIRST-LAST` (lines), or `show` (it is the whole file by now).
"""

import doctest
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml
from support import TESTS

ROOT = TESTS.parent
DOCS = ROOT / "docs"
BLOCK = re.compile(r"^(?:<!-- ([^\n]*) -->\n)?```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def blocks(page):
    return BLOCK.findall(page.read_text(encoding="utf-8"))


def fits(shown, printed):
    """A `...` on a line of its own stands for any lines, and elsewhere for part of a line."""
    pattern = "".join(
        r"(?:.*\n)*?" if line == "..." else ".*".join(map(re.escape, line.split("..."))) + "\n"
        for line in shown.splitlines()
    )
    return re.fullmatch(pattern, "".join(f"{line.rstrip()}\n" for line in printed.splitlines())) is not None


def run_session(cli, session):
    for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", session, re.MULTILINE):
        program, *arguments = shlex.split(command)
        if program == "rulecheck":
            run = cli(*arguments)
            printed = run.out + run.err
        else:
            printed = subprocess.check_output([program, *arguments], text=True)
        if not fits(shown, printed):
            pytest.fail(f"$ {command}\n{printed}\nbut the manual shows:\n{shown}")


def edited(text, edit, listing):
    if edit == "append":
        return f"{text}\n{listing}"
    if edit == "show":
        assert listing == text
        return text
    first, last = map(int, edit.removeprefix("replace ").split("-"))
    lines = text.splitlines(keepends=True)
    return "".join([*lines[: first - 1], listing, *lines[last:]])


def test_only_dots_leave_anything_out():
    assert fits("a\n...\nd in ... s\n", "a\nb\nc\nd in 3 s\n")
    assert not fits("a\n...\nd\n", "a\nb\nd\ne\n")
    assert not fits("a ...\n", "a b\nc\n")
    assert not fits("a.\n", "ab\n")


@pytest.mark.slow
def test_a_reader_who_follows_the_tutorial_sees_what_it_shows(cli):
    stages, file = [], None
    for edit, language, text in blocks(DOCS / "tutorial.md"):
        if language == "console":
            run_session(cli, text)
        elif language == "rules":
            if edit.startswith("write "):
                file = Path(edit.removeprefix("write "))
                stages.append(text)
            else:
                stages.append(edited(file.read_text(encoding="utf-8"), edit, text))
            file.write_text(stages[-1], encoding="utf-8")
    kept = [path.read_text(encoding="utf-8") for path in sorted((DOCS / "tutorial").glob("*.rules"))]
    assert [stage for stage in dict.fromkeys(stages) if stage in kept] == kept != []


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", ["README.md", "docs/commands.md", "docs/comparing.md", "docs/playtesting.md", "docs/solving.md"]
)
def test_the_other_pages_show_what_their_commands_print(cli, page):
    for folder in ("docs/tutorial", "tests/cases", "spec"):
        shutil.copytree(ROOT / folder, folder)
    sessions = [text for _, language, text in blocks(ROOT / page) if language == "console"]
    assert sessions
    for session in sessions:
        run_session(cli, session)


@pytest.mark.slow
def test_the_python_page_runs(cli):
    shutil.copytree(DOCS / "tutorial", "docs/tutorial")
    outcome = doctest.testfile(str(DOCS / "python.md"), module_relative=False, encoding="utf-8")
    assert outcome.attempted and not outcome.failed
    [script] = [text for _, language, text in blocks(DOCS / "python.md") if language == "python"]
    exec(compile(script, "python.md", "exec"), names := {"__name__": "manual"})
    names["test_the_orchard_never_grows"]()


def test_the_commit_hooks_catch_a_change_to_a_sheet_or_to_the_layout(cli):
    hooks = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text(encoding="utf-8"))
    layout, check = ([*hook["entry"].split()[1:], *hook["args"]] for hook in hooks)
    cli("new", "mine")
    assert (cli(*layout, "mine/mine.rules").code, cli(*check, "--examples").code) == (0, 0)
    for file, old, new in [("cards.csv", "Novice,4,1", "Novice,4,9"), ("mine.rules", " += ", "+=")]:
        Path("mine", file).write_text(Path("mine", file).read_text().replace(old, new))
    assert (cli(*layout, "mine/mine.rules").code, cli(*check, "--examples").code) == (1, 1)
