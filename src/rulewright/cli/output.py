"""Tables, progress and JSON. Results go to standard output, and all else to standard error."""

from __future__ import annotations

import json
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stdout
from dataclasses import fields, is_dataclass
from math import isinf
from typing import TYPE_CHECKING, Any

from rulewright.stats.formatting import rate_cells

if TYPE_CHECKING:
    from rich.console import Console
    from rich.table import Table

    from rulewright.stats.intervals import Rate

_QUIET_SECONDS = 10


def results() -> Console:
    from rich.console import Console

    return Console(highlight=False, markup=False, emoji=False)


def errors() -> Console:
    from rich.console import Console

    return Console(file=sys.stderr, highlight=False, markup=False, emoji=False)


def say(text: object = "", style: str = "") -> None:
    from rulewright.screen import plain

    results().print(plain(text, style), soft_wrap=True)


def _as_data(value: Any) -> Any:
    if is_dataclass(value):
        found = {each.name: getattr(value, each.name) for each in fields(value) if each.metadata.get("json", True)}
        return {name: None if isinstance(each, float) and isinf(each) else each for name, each in found.items()}
    return str(value)


def print_json(result: Any) -> None:
    """A dataclass's field is left out by `field(metadata={"json": False})`. A bound that is infinite is null."""
    print(json.dumps(result, default=_as_data, allow_nan=False))


@contextmanager
def working(label: str, total: int | None = None) -> Iterator[Callable[..., None]]:
    """Shows compiling and progress, and keeps what bots print off standard output.

    Yields a function to be told how much is done, and optionally a new total.
    """
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

    from rulewright.compiler.progress import on_compile
    from rulewright.solver.progress import Estimate, on_solve

    console = errors()
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
    bar = Progress(*columns, console=console, transient=True, disable=not console.is_terminal, refresh_per_second=5)
    task, announced = bar.add_task(label, total=total), False

    def compiling(done: int, steps: int) -> None:
        nonlocal announced
        if not announced:
            console.print("Compiling the rules. Later runs reuse this.", style="dim")
            announced = True
        bar.update(task, description="Compiling", completed=done, total=steps + 1)

    def advance(done: int, new_total: int | None = None) -> None:
        nonlocal total
        total = new_total or total
        bar.update(task, description=label, completed=done, total=total)

    told, estimate = time.monotonic(), Estimate()

    def solving(stage: str, done: int, most: int) -> None:
        nonlocal told
        if words := estimate.words(stage, done, most):
            bar.update(task, description=words, completed=done, total=most)
            if not console.is_terminal and time.monotonic() - told > _QUIET_SECONDS:
                console.print(words, style="dim")
                told = time.monotonic()

    watching = on_solve.set(solving)
    token = on_compile.set(compiling)
    try:
        with redirect_stdout(sys.stderr), bar:
            yield advance
    finally:
        on_compile.reset(token)
        on_solve.reset(watching)


def table(*headers: str, right: int = 1) -> Table:
    """Columns from number `right` on hold figures. Cells that hold users' text must be made with `screen.plain`."""
    from rich import box
    from rich.table import Table

    from rulewright.screen import plain

    made = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for number, header in enumerate(headers):
        made.add_column(plain(header), justify="right" if number >= right else "left", overflow="fold")
    return made


def outcomes_table(outcomes: Mapping[str, Rate], players: Mapping[str, str] | None = None) -> Table:
    from rulewright.screen import plain

    made = table("outcome", "games", "rate", "95% interval")
    for name, rate in outcomes.items():
        label = f"{name} ({players[name]})" if players and name in players else name
        made.add_row(plain(label), *rate_cells(rate))
    return made


def print_table(header: Sequence[str], *rows: Sequence[object], right: int = 1) -> None:
    from rulewright.screen import plain

    made = table(*header, right=right)
    for row in rows:
        made.add_row(*map(plain, row))
    results().print(made)
