"""Runs the examples in the README and the docs, each page in a scratch folder of its own.

- A block whose first line is a file's name in a comment is saved as that file.
- A block opened with "sh tested" must end well. So must those opened with "python tested", which share their names.
- In a "console" block, each "$ " line must print the lines below it, where "..." stands for anything. Its status must
  be 1 if they say FAILED, and otherwise 0. With "console sample", the numbers may differ.
"""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
STATUS = "@status"


def examples_in(page):
    return re.findall(r"^```(sh tested|python tested|console|console sample)\n(.*?)^```", page.read_text(), re.S | re.M)


PAGES = [page for page in sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/*.md")]) if examples_in(page)]


def bash(script):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return subprocess.run(["timeout", "120", "bash", "-c", script], **options)


def words_of(text, sample):
    return " ".join((re.sub(r"(?<![\w.])-?\d+(\.\d+)?", "0", text) if sample else text).split())


def check_console(block, sample):
    steps = re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block, re.M)
    printed = bash("".join(f"{command}\necho {STATUS} $?\n" for command, _ in steps)).stdout
    results = re.findall(rf"(.*?){STATUS} (\d+)\n", printed, re.S)
    for (command, shown), (output, status) in zip(steps, results, strict=True):
        pattern = ".*".join(re.escape(part.strip()) for part in words_of(shown, sample).split("..."))
        assert re.fullmatch(pattern, words_of(output, sample)), f"$ {command}\n{output}"
        assert int(status) == ("FAILED" in shown), f"$ {command}\n{output}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_work(page, program, documented_files, monkeypatch):
    for folder in "configs", "tests":
        shutil.copytree(ROOT / folder, folder)
    Path("build").mkdir()
    Path("build/bin").symlink_to(Path(program).parent)
    monkeypatch.setenv("PATH", str(Path(program).parent), prepend=os.pathsep)
    documented_files(page)
    names = {}
    for kind, block in examples_in(page):
        if kind == "python tested":
            exec(block, names)
        elif kind == "sh tested":
            done = bash(f"set -ex\n{block}")
            assert done.returncode == 0, done.stdout
        else:
            check_console(block, sample=kind == "console sample")
