"""Prints the benchmark tables: `python -m benchmarks [MODULE...] [--write]`.

Each module here with a function `measure(bench)` adds rows to the table of targets, and one with `tabulate(bench)`
prints a table of its own. Peers come from the `bench` dependency group.
"""

import argparse
import importlib
import pkgutil
import sys
import tempfile
import time
import traceback

from benchmarks.harness import HERE, Bench

PAGE, HEADING = HERE.parent / "docs" / "benchmarks.md", "## Results\n"
COLUMNS = "| job | measured | target | | detail |\n|---|---|---|---|---|"


def run(bench, names):
    """Returns the modules that failed. One that does so does not stop the rest."""
    failed, tables = [], []
    for name in names:
        began = time.perf_counter()
        try:
            module = importlib.import_module(f"benchmarks.{name}")
            if hasattr(module, "measure"):
                module.measure(bench)
            if hasattr(module, "tabulate"):
                tables.append(module.tabulate(bench))
        except Exception:
            traceback.print_exc()
            failed.append(name)
        print(f"({name}: {time.perf_counter() - began:.0f} s)", file=sys.stderr)
    print(*(f"\n{table}" for table in tables), sep="\n")
    return failed


def main():
    every = [module.name for module in pkgutil.iter_modules([str(HERE)]) if module.name[0] != "_"]
    every.remove("harness")
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("modules", nargs="*", metavar="MODULE", help=f"by default all: {', '.join(every)}")
    parser.add_argument("--write", action="store_true", help="put the rows that have targets in docs/benchmarks.md")
    asked = parser.parse_args()
    if unknown := set(asked.modules).difference(every):
        parser.error(f"there is no module {min(unknown)}")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(folder)
        yardsticks = (
            f"The C duel ran at {bench.c_turns / 1e6:.0f} million turns a second, "
            f"and `import numba` took {bench.import_numba:.2f} s."
        )
        print(f"{yardsticks}\n\n{COLUMNS}")
        failed = run(bench, asked.modules or every)
    if asked.write:
        rows = "\n".join(str(row) for row in bench.rows if row.least or row.most)
        method = PAGE.read_text(encoding="utf-8").partition(HEADING)[0]
        PAGE.write_text(f"{method}{HEADING}\n{yardsticks}\n\n{COLUMNS}\n{rows}\n", encoding="utf-8")
    if failed:
        sys.exit(f"These modules failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
