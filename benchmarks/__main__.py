"""Prints the benchmark table: `python -m benchmarks [MODULE...]`.

Each module here with a function `measure(bench)` adds its rows. Peers come from the `bench` dependency group.
"""

import importlib
import pkgutil
import sys
import tempfile

from benchmarks.harness import HERE, Bench

names = sys.argv[1:] or [module.name for module in pkgutil.iter_modules([str(HERE)]) if module.name[0] != "_"]
with tempfile.TemporaryDirectory() as folder:
    bench = Bench(folder)
    print(f"Yardsticks: the C duel, {bench.c_turns:,.0f} turns/s; `import numba`, {bench.import_numba:.2f} s.\n")
    print("| job | measured | target | | detail |\n|---|---|---|---|---|")
    for name in names:
        if measure := getattr(importlib.import_module(f"benchmarks.{name}"), "measure", None):
            measure(bench)
