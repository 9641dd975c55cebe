"""Runs the examples in the README and docs/. A page's blocks run in order, in one empty folder beside `examples`.

- A block whose first line is `# file: NAME` (or `// file: NAME`) is saved under that name.
- The other `python` blocks of a page run as one program, each when it is reached.
- In a `console` block, each line after `$ ` is run by the shell and must succeed, unless it ends with `# exit N`.
  Each line below it must be found in its output, give or take spacing; `...` stands for anything.
- Other blocks, such as `sh` and `text`, are not run.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def squeezed(text):
    return " ".join(text.split())


def run_console(block, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        command, *expected = step.replace("\\\n", " ").splitlines()
        environment = os.environ | {"PATH": path, "COLUMNS": "200"}
        done = subprocess.run(
            command, shell=True, input="", capture_output=True, text=True, cwd=folder, env=environment
        )
        status = re.search(r"# exit (\d+)$", command)
        assert done.returncode == int(status[1] if status else 0), f"{command}\n{done.stdout}{done.stderr}"
        for line in expected:
            pattern = ".*".join(re.escape(squeezed(part)) for part in line.split("..."))
            assert re.search(pattern, squeezed(done.stdout + done.stderr)), (
                f"{command}\nlacks {line!r}:\n{done.stdout}{done.stderr}"
            )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_s_examples_run_and_its_links_lead_somewhere(page, tmp_path):
    text = page.read_text(encoding="utf-8")
    for target in re.findall(r"\]\(([^)#:]+)[)#]", text):
        assert (page.parent / target).exists(), f"{page.name} links to {target}"
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    python = None
    try:
        for number, (language, block) in enumerate(
            re.findall(r"^```(\w*)\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)
        ):
            if named := re.match(r"(?:#|//) file: (\S+)", block):
                (tmp_path / named[1]).parent.mkdir(parents=True, exist_ok=True)
                (tmp_path / named[1]).write_text(block, encoding="utf-8")
            elif language == "console":
                run_console(block, tmp_path)
            elif language == "python":
                python = python or start_python(tmp_path)
                (tmp_path / f"block_{number}.py").write_text(block, encoding="utf-8")
                print(f"block_{number}.py", file=python.stdin, flush=True)
                assert python.stdout.readline() == "done\n", block
    finally:
        if python:
            python.communicate()


def start_python(folder):
    program = """
import sys
answers, sys.stdout = sys.stdout, sys.stderr
for name in sys.stdin:
    exec(compile(open(name.strip(), encoding="utf-8").read(), name.strip(), "exec"))
    print("done", file=answers, flush=True)
"""
    return subprocess.Popen(
        [sys.executable, "-c", program], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, cwd=folder
    )
