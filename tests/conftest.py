import json
import os
import shutil
import subprocess
import sys

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _contest_secret(tmp_path_factory):
    """So that a seed gives a contest the same dice on every machine, and no test writes to the user's own folder."""
    file = tmp_path_factory.mktemp("secret") / "secret"
    file.write_text("the same for every test run")
    os.environ["RULEWRIGHT_SECRET_FILE"] = str(file)


@pytest.fixture(scope="session")
def program():
    """Finds a program that pip cannot install, or skips the test. `.ci/run` installs them all."""
    return lambda name: shutil.which(name) or pytest.skip(f"{name} is not installed")


class Finished:
    def __init__(self, done):
        self.status, self.out, self.err = done.returncode, done.stdout, done.stderr

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def cli(tmp_path):
    """Runs the real command in a new process, in the test's own folder."""

    def run(*words, stdin="", **environment):
        command = [sys.executable, "-m", "rulewright", *map(str, words)]
        environment = os.environ | {"COLUMNS": "160"} | {name: str(value) for name, value in environment.items()}
        return Finished(
            subprocess.run(command, input=stdin, capture_output=True, text=True, cwd=tmp_path, env=environment)
        )

    return run
