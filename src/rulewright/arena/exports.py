"""A contest's results as files: CSV, one HTML page, and a text for each author. Names stay text in all of them."""

from __future__ import annotations

import csv as csv_module
import io
import re
from dataclasses import astuple, fields
from pathlib import Path
from typing import TYPE_CHECKING

from rulewright.engine.errors import InputError
from rulewright.engine.saving import FileKind, check_destination, spreadsheet_text, write_whole

if TYPE_CHECKING:
    from rulewright.arena.database import Database
    from rulewright.arena.results import Results

Place = str | Path | None
WIDEST_GRID = 100
_TABLE = FileKind("a table of standings", rb"name,rank,")
_PAGE = FileKind("a page of standings", rb"(?s)<!doctype html>.*<title>[^<]*: standings</title>")
_LETTER = FileKind("an entrant's log", rb".*: rank \d+ of \d+, ")


def check_places(db: str | Path, outputs: list[Place], logs: Place = None) -> None:
    """Before the games are played, not after. The outputs are the CSV file and the page."""
    files = [Path(each) for each in (db, *outputs) if each is not None]
    if files[0].is_dir() or not files[0].parent.is_dir():
        raise InputError(f"{db}: nothing can be saved there; name a file in a folder that exists.")
    for file, kind in zip(outputs, (_TABLE, _PAGE), strict=True):
        if file is not None:
            check_destination(file, kind)
    if len({file.resolve() for file in files}) < len(files):
        raise InputError("The database and each file to be saved must have a name of its own.")
    if logs is not None and (Path(logs).is_file() or not Path(logs).parent.is_dir()):
        raise InputError(f"{logs}: --logs takes a folder, within one that exists.")


def write(database: Database, results: Results, csv: Place, html: Place, logs: Place) -> None:
    if csv is not None:
        write_whole(csv, as_csv(results), _TABLE)
    if html is not None:
        write_whole(html, as_html(results), _PAGE)
    if logs is not None:
        Path(logs).mkdir(exist_ok=True)
        taken: set[str] = set()
        for name, printed in database.rows("SELECT name, log FROM entrants WHERE active ORDER BY name"):
            stem = re.sub(r'[<>:"/\\|?*]', "_", name)[:60]
            while stem.casefold() in taken:
                stem += "_"
            taken.add(stem.casefold())
            write_whole(Path(logs, f"{stem}.txt"), as_letter(results, name, printed), _LETTER)


def as_csv(results: Results) -> str:
    """The byte-order mark makes Excel read accents."""
    text = io.StringIO()
    writer = csv_module.writer(text, lineterminator="\n")
    writer.writerow(each.name for each in fields(results.standings[0]))
    for name, *figures in map(astuple, results.standings):
        writer.writerow([spreadsheet_text(name), *figures])
    accents = not text.getvalue().isascii()
    return "\N{BYTE ORDER MARK}" * accents + text.getvalue()


def as_html(results: Results) -> str:
    """It leaves out the seed and the bots' tracebacks, as it is meant for the whole class."""
    import jinja2

    pages = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "templates"), autoescape=True, trim_blocks=True)
    causes: dict[str | None, dict[str, None]] = {}
    for trouble in results.troubles:
        causes.setdefault(trouble.name, {})[trouble.cause] = None
    scaled = [each for each in results.standings if each.wins + each.losses + each.draws] or results.standings
    least, most = min(each.low for each in scaled), max(each.high for each in scaled)

    def along(rating: float) -> float:
        return round(min(100, max(0, 100 * (rating - least) / (most - least or 1))), 1)

    grid = results.standings[:WIDEST_GRID]
    return pages.get_template("standings.html").render(results=results, causes=causes, grid=grid, along=along)


def as_letter(results: Results, name: str, printed: str) -> str:
    from rulewright.screen import plain

    own = next(each for each in results.standings if each.name == name)
    lines = [
        f"{name}: rank {own.rank} of {len(results.standings)}, rating {own.rating:.0f}",
        f"{own.wins:,} wins, {own.losses:,} losses, {own.draws:,} draws, {own.forfeits:,} forfeits",
    ]
    for each in results.troubles:
        if each.name == name:
            lines += [
                "",
                f"{each.cause}, in {each.games:,} games, such as number {each.index} against {each.opponent}:",
            ]
            lines += [each.reason]
    return plain("\n".join([*lines, *(["", "It printed:", printed] if printed else []), ""])).plain
