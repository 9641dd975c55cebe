"""`check`: runs one bot as a tournament would, and tells its author what a teacher would find."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Unpack

from rulewright.arena import trials
from rulewright.arena.entries import Entry, built_in
from rulewright.arena.intake import Intake
from rulewright.arena.legs import Leg
from rulewright.arena.limits import LEG, Forfeit, Limits
from rulewright.arena.pool import Pool
from rulewright.arena.referee import Referee
from rulewright.arena.results import Meeting
from rulewright.arena.seeds import one_way
from rulewright.arena.tournament import USUAL_GAMES, even_games, variant_for
from rulewright.engine.bots import bot_name
from rulewright.engine.errors import InputError, PlayError
from rulewright.engine.files import is_file_name
from rulewright.engine.variant import GameName
from rulewright.runner.players import GameOptions, Request, chosen_seed, own_bots
from rulewright.solver.replies import Reply, best_reply_to, command_for

_REPEATED = range(32)
_REMEMBERS = (
    "A game went differently when it was played alone, so the bot keeps something from one game to another. "
    "Keep what it remembers in the bot itself (in Python, on `self`), and not in a class or global variable. "
    "NumPy's global generator is one: in `prepare`, set `self.rng = np.random.default_rng(self.dice.below(2**32))`."
)


@dataclass(frozen=True)
class Checked:
    game: str
    name: str
    seed: int
    accepted: bool
    """It loaded, and forfeited no game."""
    repeats: bool | None
    """None if it was not accepted."""
    problems: list[str]
    by_payoff: bool
    against: list[Meeting]
    """The bots that ship, until it is clear that it will not be accepted."""
    cpu: float
    """Seconds a game, on average."""
    limits: Limits
    confined: bool
    printed: str
    best_reply: Reply | None
    """How well it can be beaten by a player that knows it, if that was asked for."""
    solve_command: str | None
    """The same as a command, for a Python bot in a game of two seats."""


def check(
    game: GameName,
    bot: str | Path,
    *,
    games: int = USUAL_GAMES,
    seed: int | None = None,
    time: float = Limits.time,
    memory: int = Limits.memory,
    sleep: float = Limits.sleep,
    best_reply: bool = False,
    progress: Callable[[int, int], None] | None = None,
    **options: Unpack[GameOptions],
) -> Checked:
    """Plays `games` against each bot that ships. The bot is confined where this machine can do that.

    `best_reply` solves the game against it too. That runs it in this process, so it is for your own bot.
    """
    limits, seed, request = Limits(time, memory, sleep), chosen_seed(seed), Request(game, **options)
    plain = replace(request, set=None).variant()
    opponents = list(map(built_in, dict.fromkeys((trials.SPARRING.name, *map(bot_name, own_bots(plain))))))
    with Intake(plain) as intake:
        variant, shown = variant_for(request, [entry := intake.one(bot), *opponents]), intake.workspace.shown
        games, opponents = even_games(games, variant.seats), opponents[: None if variant.seats > 1 else 1]
        with Pool(variant, limits, confine=None, workspace=intake.workspace.root) as pool:
            referee = Referee(pool)
            forfeit, against, cpu = trials.trial(referee, entry, seed), list[Meeting](), 0.0
            for opponent in opponents:
                table, legs = trials.table_against(referee, entry, opponent), list[Leg]()
                for first in range(0, games, LEG):
                    if not forfeit:
                        indexes = range(first, min(games, first + LEG))
                        legs.append(referee.play(table, one_way(seed, opponent.name), indexes, until_forfeit=True))
                        forfeit, cpu = _first_forfeit(legs[-1], table, seed), cpu + legs[-1].cpu[0]
                against += [_meeting(table, legs)] if legs else []
                if progress:
                    progress(len(against), len(opponents))
            problem = f"{forfeit[0].capitalize()}. {forfeit[1]}" if forfeit else _unrepeatable(referee, entry, seed)
            own = Path(entry.bot)
            solvable = (
                not problem and variant.seats == 2 and is_file_name(entry.bot) and not intake.workspace.holds(own)
            )
            if best_reply and not (solvable or problem):
                raise InputError("--best-reply needs a game of two seats, and a Python bot that is not in a zip.")
            own = Path(bot) if Path(bot).is_file() and is_file_name(str(bot)) else own
            return Checked(
                variant.name,
                entry.name,
                seed,
                accepted=forfeit is None,
                repeats=None if forfeit else problem is None,
                problems=[shown(problem)] if problem else [],
                by_payoff=variant.scored or variant.seats != 2,
                against=against,
                cpu=cpu / max(1, sum(each.games for each in against)),
                limits=limits,
                confined=pool.confines,
                printed=shown(pool.printed(entry.name)),
                best_reply=best_reply_to(request, own) if best_reply and solvable else None,
                solve_command=command_for(request, own) if solvable else None,
            )


def _first_forfeit(leg: Leg, table: list[Entry], seed: int) -> Forfeit | None:
    for index, result in enumerate(leg.results, leg.first):
        if result.fault:
            raise PlayError(result.fault, seed, index)
        if forfeit := result.forfeits.get(0):
            against = f" against {table[1].name}" if table[1:] else ""
            return Forfeit(forfeit.cause, f"On turn {result.turns + 1} of a game{against}:\n{forfeit.reason}")
    return None


def _meeting(table: list[Entry], legs: list[Leg]) -> Meeting:
    """Its mean is of the games that were played out."""
    scores = [leg.score(0) for leg in legs]
    wins, losses, draws, forfeits, walkovers = (sum(score[at] or 0 for score in scores) for at in range(5))
    mean = sum(score.total for score in scores) / max(1, wins + losses + draws - walkovers)
    counts = int(wins), int(losses), int(draws), int(forfeits)
    return Meeting(table[0].name, table[-1].name if table[1:] else "", *counts, mean)


def _unrepeatable(referee: Referee, entry: Entry, seed: int) -> str | None:
    together, half = trials.sample(referee, entry, seed, _REPEATED, fresh=True), len(_REPEATED) // 2
    if why := trials.why_unrepeatable(referee, entry, seed, together, _REPEATED):
        return why
    alone = trials.sample(referee, entry, seed, _REPEATED[half:], group=1)
    return _REMEMBERS if trials.differ(together and together[half:], alone) else None
