"""A contest's results as files: CSV, one HTML page, and a text for each author. Names stay text in all of them."""

from __future__ import annotations

import csv as csv_module
import io
import re
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from rulewright.engine.errors import InputError
from rulewright.engine.saving import FileKind, check_destination, spreadsheet_text, write_whole
from rulewright.screen import plain
from rulewright.stats.formatting import counted, figure

if TYPE_CHECKING:
    from rulewright.arena.database import Database
    from rulewright.arena.finals import Final
    from rulewright.arena.results import Results, Standing

Place = str | Path | None
WIDEST_GRID = 100
_TABLE = FileKind("a table of standings", rb"name,rank,")
_PAGE = FileKind("a page of standings", rb"(?s)<!doctype html>.*<title>[^<]*: standings</title>")
_LETTER = FileKind("an entrant's log", rb".*: (rank \d+ of \d+, |not ranked)")
_MONTHS = "jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sept?|oct(ober)?|(sept|nov|dec)(ember)?"
_SEEMS_A_VALUE = re.compile(
    rf'true|false|(?=.*\d)([^\w"]|\d|(?<=[\d.])[et]|(?<=[\d ])[ap]m?$|{_MONTHS})+', re.IGNORECASE
)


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
        ranked_by, query = measures(results), "SELECT name, unrepeatable, log FROM entrants WHERE active ORDER BY name"
        for name, *told in database.rows(query):
            stem = re.sub(r'[<>:"/\\|?*]', "_", name)[:60]
            while stem.casefold() in taken:
                stem += "_"
            taken.add(stem.casefold())
            write_whole(Path(logs, f"{stem}.txt"), as_letter(results, name, ranked_by.get(name), *told), _LETTER)


def _text_cell(name: str) -> str:
    """A spreadsheet would turn 007 into 7 and 3-4 into a date, whatever quotes a CSV file put around them."""
    guarded = spreadsheet_text(name)
    return f'="{name}"' if guarded == name and _SEEMS_A_VALUE.fullmatch(name) else guarded


def as_csv(results: Results) -> str:
    """Those who are not ranked come last, with their names alone. The byte-order mark makes Excel read accents."""
    measure = ("mean_payoff", "payoff_low", "payoff_high") if results.by_payoff else ("rating", "low", "high")
    text, columns = io.StringIO(), ("name", "rank", *measure, "wins", "losses", "draws", "forfeits")
    writer = csv_module.DictWriter(text, columns, extrasaction="ignore", lineterminator="\n")
    writer.writeheader()
    for row in (*map(vars, results.standings), *map(vars, results.unranked)):
        writer.writerow(row | {"name": _text_cell(row["name"])})
    accents = not text.getvalue().isascii()
    return "\N{BYTE ORDER MARK}" * accents + text.getvalue()


class Measure(NamedTuple):
    """What an entrant is ranked by: as text, with its interval, and as places from 0 to 1 on a chart."""

    value: str
    interval: str
    places: tuple[float, float, float] | None


def measures(results: Results) -> dict[str, Measure]:
    """The chart's scale leaves out those who forfeit most games or never win, and lie far below all the others."""

    def numbers(each: Standing) -> tuple[float | None, ...]:
        if results.by_payoff:
            return each.mean_payoff, each.payoff_low, each.payoff_high
        return each.rating, each.low, each.high

    def is_sound(each: Standing) -> bool:
        return each.forfeits < each.wins + each.losses + each.draws and bool(each.wins or results.by_payoff)

    known = {
        e.name: (v, a, b)
        for e in results.standings
        for v, a, b in [numbers(e)]
        if not (v is None or a is None or b is None)
    }
    scaled = [known[each.name] for each in results.standings if each.name in known and is_sound(each)] or [
        *known.values()
    ]
    least, most = min((each[1] for each in scaled), default=0), max((each[2] for each in scaled), default=0)
    width = min((high - low for _, low, high in known.values() if high > low), default=0) if results.by_payoff else 99
    found = {}
    for each in results.standings:
        value = numbers(each)[0]
        told = [figure(x, width) if results.by_payoff else f"{x:.0f}" for x in numbers(each) if x is not None]
        one, two, three = (min(1, max(0, (x - least) / (most - least or 1))) for x in known.get(each.name, (0, 0, 0)))
        places = (one, two, three) if each.name in known and known[each.name][2] >= least else None
        found[each.name] = Measure("-" if value is None else told[0], " to ".join(told[1:]), places)
    return found


def describe(results: Results) -> str:
    each = {1: "each", 2: "a pair"}.get(results.seats, f"at each table of {results.seats}")
    return f"{counted(len(results.standings), 'entrant')}, {counted(results.games, 'game')} {each}"


def describe_forfeits(results: Results) -> str:
    """What they have added to the mean payoffs."""
    if results.forfeit_payoffs is None:
        return ""
    own, others = map(figure, results.forfeit_payoffs)
    rest = f", and as {others} for the others at its table" * (results.seats > 1)
    return f"A forfeit counts as a payoff of {own}{rest}."


def describe_final(final: Final) -> str:
    order = sorted(zip(final.names, final.score, strict=True), key=lambda each: -each[1])
    state = f"won by {final.champion}" if final.champion else "the title is shared" if final.over else "unfinished"
    return f"Final {final.number}, {state}: {', '.join(f'{name} {figure(points)}' for name, points in order)}"


def as_html(results: Results) -> str:
    """It leaves out the seed and the bots' tracebacks, as it is meant for the whole class."""
    import jinja2

    pages = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "templates"), autoescape=True, trim_blocks=True)
    causes: dict[str | None, dict[str, None]] = {
        e.name: {"does not repeat": None} for e in results.standings if not e.repeats
    }
    for trouble in results.troubles:
        causes.setdefault(trouble.name, {})[trouble.cause] = None
    return pages.get_template("standings.html").render(
        results=results,
        about=describe(results),
        forfeits=describe_forfeits(results),
        finals=list(map(describe_final, results.finals)),
        measures=measures(results),
        causes=causes,
        grid=results.standings[:WIDEST_GRID] if results.seats == 2 else [],
    )


def as_letter(results: Results, name: str, measure: Measure | None, unrepeatable: str | None, printed: str) -> str:
    lines = [f"{name}: not ranked ({each.cause})\n{each.reason}" for each in results.unranked if each.name == name]
    for own in (each for each in results.standings if each.name == name and measure):
        ranked_by = "mean payoff" if results.by_payoff else "rating"
        lines.append(f"{name}: rank {own.rank} of {len(results.standings)}, {ranked_by} {measure and measure.value}")
        lines.append(f"{own.wins:,} wins, {own.losses:,} losses, {own.draws:,} draws, {own.forfeits:,} forfeits")
    for each in (each for each in results.troubles if each.name == name):
        example = f"number {each.index}" + f" against {each.opponent}" * bool(each.opponent)
        lines += ["", f"{each.cause}, in {each.games:,} games, such as {example}:", each.reason]
    lines += ["", f"It does not repeat. {unrepeatable}"] if unrepeatable else []
    return plain("\n".join([*lines, *(["", "It printed:", printed] if printed else []), ""])).plain
