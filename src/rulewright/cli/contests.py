"""What the contest commands share: their options, and how standings are shown."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from rulewright.cli.output import results, say, table

if TYPE_CHECKING:
    from rulewright.arena.results import Results, Trouble

DbOption = Annotated[Path, Option("--db", metavar="FILE", help="Where the seed and the games are kept.")]
TimeOption = Annotated[float, Option("--time", metavar="SECONDS", help="A bot's CPU time for one game.")]
MemoryOption = Annotated[int, Option("--memory", metavar="MB", help="A bot's memory.")]
SleepOption = Annotated[float, Option("--sleep", metavar="SECONDS", help="How long a bot may sleep in one game.")]
CsvOption = Annotated[Path | None, Option("--csv", metavar="FILE.csv", help="Save the standings for a spreadsheet.")]
HtmlOption = Annotated[Path | None, Option("--html", metavar="FILE.html", help="Save one page for the class.")]
LogsOption = Annotated[
    Path | None, Option("--logs", metavar="FOLDER", help="Save for each author why it forfeited and what it printed.")
]

_LONGEST_NAME = 16
_MOST_REASONS = 20


def show_results(contest: Results) -> None:
    from rulewright.arena import exports
    from rulewright.screen import plain

    say(f"{contest.game}: {exports.describe(contest)}, seed {contest.seed}\n", "bold")
    ranked_by, measures = "mean payoff" if contest.by_payoff else "rating", exports.measures(contest)
    made = table("rank", "entrant", ranked_by, "95% interval", "wins", "losses", "draws", "forfeits", right=2)
    made.collapse_padding = True  # Room for a full name in 80 columns.
    for each in contest.standings:
        counts = (f"{count:,}" for count in (each.wins, each.losses, each.draws))
        forfeits = plain(f"{each.forfeits:,}", "red" if each.forfeits else "")
        made.add_row(str(each.rank), plain(each.name), *measures[each.name][:2], *counts, forfeits)
    results().print(made)
    if paid := exports.describe_forfeits(contest):
        say(f"\n{paid}")
    if contest.seats == 2 and contest.standings:
        _show_head_to_head(contest)
    if 0 < len(contest.standings) < contest.seats > 2:
        say("\n`random` fills the seats that are left over.")
    for final in contest.finals:
        say(f"\n{exports.describe_final(final)}.", "bold")
    for entry in contest.unranked:
        say(f"\n{entry.name} is not ranked ({entry.cause}):", "red")
        _show_reason(entry.reason)
    if names := [each.name for each in contest.standings if not each.repeats]:
        say(f"\nDoes not repeat, so another run could go differently: {', '.join(names)}. `check` says why.", "yellow")
    commonest = list({each.name: each for each in reversed(contest.troubles)}.values())[::-1]
    games = {each.name: each.wins + each.losses + each.draws + each.forfeits for each in contest.standings}
    for trouble in commonest[:_MOST_REASONS]:
        _show_trouble(trouble, games.get(trouble.name or "") == trouble.games)
    if len(contest.troubles) > min(len(commonest), _MOST_REASONS):
        say("\nThere are further reasons. --logs FOLDER saves them for each author.", "dim")
    if contest.played < contest.total:
        played = f"{contest.played:,} of {contest.total:,} games"
        say(f"\nUnfinished: {played} are played. `tournament` plays the rest, given the entries.", "yellow")


def _show_head_to_head(contest: Results) -> None:
    from rulewright.screen import plain

    width, gap = min(_LONGEST_NAME, max(len(each.name) for each in contest.standings)), 9 if contest.by_payoff else 4
    names = [each.name for each in contest.standings][: max(2, (results().width - width - 5) // gap)]
    rest = f" The first {len(names)} fit here; --html has more." * (len(names) < len(contest.standings))
    if contest.by_payoff:
        say(f"\nHead to head: each row's mean payoff against each column.{rest}")
    else:
        say(f"\nHead to head: the percentage of the points that each row took from each column.{rest}")
    say(" " * (width + 4) + "".join(f"{number:>{gap}}" for number in range(1, len(names) + 1)), "bold")
    for number, name in enumerate(names, 1):
        line = plain(f"{number:>3} {name}")
        line.truncate(width + 4, overflow="ellipsis", pad=True)
        for met in (contest.meetings.get((name, other)) for other in names):
            if met is None:
                line.append("-".rjust(gap), "dim")
            elif contest.by_payoff:
                line.append(f" {met.mean_payoff:>8.3g}")
            else:
                line.append(f"{100 * met.score:>4.0f}", "green" if met.score > 0.5 else "")
        results().print(line, soft_wrap=True)


def _show_trouble(trouble: Trouble, always: bool) -> None:
    games = f"{trouble.games:,} game{'s' * (trouble.games > 1)}"
    example = f", such as number {trouble.index}"
    example += f" {'against' if trouble.name else 'of'} {trouble.opponent}" if trouble.opponent else ""
    what = f"{trouble.name} forfeited {games} ({trouble.cause})" if trouble.name else f"The rules failed in {games}"
    say(f"\n{what}{'' if always else example}:", "red")
    _show_reason(trouble.reason)


def _show_reason(reason: str) -> None:
    say("\n".join(f"  {line[:300]}" for line in reason.splitlines()[-12:]))
