"""Prints the benchmark tables: `python -m benchmarks [MODULE...]`.

Each module here with a function `measure(bench)` adds rows to the table of targets, and one with `tabulate(bench)`
prints a table of its own. Peers come from the `bench` dependency group.
"""

import importlib
import pkgutil
import sys
import tempfile

from benchmarks.harness import HERE, Bench


def main():
    names = sys.argv[1:] or [module.name for module in pkgutil.iter_modules([str(HERE)]) if module.name[0] != "_"]
    modules = [importlib.import_module(f"benchmarks.{name}") for name in names]
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(folder)
        print(f"Yardsticks: the C duel, {bench.c_turns:,.0f} turns/s; `import numba`, {bench.import_numba:.2f} s.\n")
        print("| job | measured | target | | detail |\n|---|---|---|---|---|")
        for module in modules:
            if hasattr(module, "measure"):
                module.measure(bench)
        for module in modules:
            if hasattr(module, "tabulate"):
                print()
                module.tabulate(bench)


if __name__ == "__main__":
    main()
