"""What every benchmark shares: the yardsticks, ways to time, and the table."""

import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

HERE = Path(__file__).parent


@dataclass
class Row:
    job: str
    ratio: float
    against: str
    detail: str
    least: float | None
    most: float | None

    def __str__(self):
        target = f"≥ {self.least:.3g}" if self.least else f"≤ {self.most:.3g}" if self.most else ""
        met = (self.least or 0) <= self.ratio <= (self.most or float("inf"))
        verdict = "" if not target else "met" if met else "**missed**"
        ratio = f"{self.ratio:,.0f}" if self.ratio >= 100 else f"{self.ratio:.3g}"
        return f"| {self.job} | {ratio} x {self.against} | {target} | {verdict} | {self.detail} |"


class Bench:
    def __init__(self, folder):
        self.folder, self.rows = Path(folder), []

    def row(self, job, ratio, against, detail="", *, least=None, most=None):
        """`ratio` is this job's figure over that of `against`; `least` or `most` is its target."""
        self.rows.append(Row(job, ratio, against, detail, least, most))
        print(self.rows[-1], flush=True)

    def seconds(self, work, repeat=3):
        """The best wall-clock time of several calls."""
        times = []
        for _ in range(repeat):
            began = time.perf_counter()
            work()
            times.append(time.perf_counter() - began)
        return min(times)

    def python(self, *words, cache=None, stdin=""):
        """Runs Python in a new process and returns what it prints. `cache` is a folder for compiled code."""
        environment = os.environ | ({"RULEWRIGHT_CACHE": str(cache)} if cache else {})
        command = [sys.executable, *map(str, words)]
        done = subprocess.run(command, input=stdin, capture_output=True, text=True, env=environment, cwd=self.folder)
        if done.returncode:
            raise RuntimeError(f"{' '.join(command)} failed:\n{done.stderr}")
        return done.stdout

    def command(self, *words, cache=None):
        """Runs a rulewright command with --json, and returns the object."""
        return json.loads(self.python("-m", "rulewright", *words, "--json", cache=cache))

    def empty_cache(self):
        return Path(tempfile.mkdtemp(dir=self.folder))

    @cached_property
    def c_turns(self):
        """Turns a second of the duel in hand-written C."""
        program = self.folder / "c_duel"
        subprocess.run(["cc", "-O3", "-march=native", HERE / "duel.c", "-o", program], check=True)
        runs = [json.loads(subprocess.check_output([program, "2000000"])) for _ in range(3)]
        return max(run["turns"] / run["seconds"] for run in runs)

    @cached_property
    def import_numba(self):
        """Seconds for `python -c "import numba"`."""
        return self.seconds(lambda: self.python("-c", "import numba"), repeat=5)
