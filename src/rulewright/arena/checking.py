"""`check`: runs one bot as a tournament would, and tells its author what a teacher would find."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rulewright.arena.entries import Entry, one_entry
from rulewright.arena.limits import LEG, Forfeit, Limits
from rulewright.arena.pool import Pool
from rulewright.arena.referee import Leg, Referee
from rulewright.arena.results import Meeting
from rulewright.arena.seeds import one_way
from rulewright.arena.tournament import check_games, two_seat_variant
from rulewright.arena.trials import SPARRING, trial
from rulewright.engine.bots import bot_name
from rulewright.engine.errors import PlayError
from rulewright.engine.variant import GameName
from rulewright.runner.players import Request, chosen_seed, own_bots

_REPEATED = 32
_OTHER_CHANCE = (
    "Given the same dice, it played differently. Take all chance from the dice or seed that it is given (in Python, "
    "`self.dice` or the `random` module), and none from the clock, the system or an unseeded generator."
)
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
    against: list[Meeting]
    """The bots that ship, until it is clear that it will not be accepted."""
    cpu: float
    """Seconds a game, on average."""
    limits: Limits
    confined: bool
    printed: str


def check(
    game: GameName,
    bot: str | Path,
    *,
    games: int = 200,
    set: Mapping[str, object] | None = None,
    preset: str | None = None,
    setup: str | Path | Mapping[str, Any] | None = None,
    include: Iterable[Any] = (),
    seed: int | None = None,
    time: float = Limits.time,
    memory: int = Limits.memory,
    sleep: float = Limits.sleep,
    progress: Callable[[int, int], None] | None = None,
) -> Checked:
    """Plays `games` against each bot that ships. The bot is confined where this machine can do that."""
    check_games(games)
    limits, seed, include = Limits(time, memory, sleep), chosen_seed(seed), tuple(include)
    plain = Request(game, None, setup, preset, None, include).variant()
    entry = one_entry(plain, bot)
    opponents = [Entry(name, name) for name in dict.fromkeys((SPARRING.name, *map(bot_name, own_bots(plain))))]
    variant = two_seat_variant(Request(game, None, setup, preset, set, include), [entry, *opponents])
    with Pool(variant, limits, confine=None) as pool:
        referee = Referee(pool)
        forfeit, against, cpu = trial(referee, entry, seed), list[Meeting](), 0.0
        for opponent in opponents:
            legs: list[Leg] = []
            for first in range(0, games, LEG):
                if not forfeit:
                    pair, indexes = (entry, opponent), range(first, min(games, first + LEG))
                    legs.append(referee.play(pair, one_way(seed, opponent.name), indexes, until_forfeit=True))
                    forfeit, cpu = _first_forfeit(legs[-1], opponent, seed), cpu + legs[-1].cpu[0]
            against += [_meeting(entry, opponent, legs)] if legs else []
            if progress:
                progress(len(against), len(opponents))
        problem = f"{forfeit.cause.capitalize()}. {forfeit.reason}" if forfeit else _unrepeatable(referee, entry, seed)
        return Checked(
            variant.name,
            entry.name,
            seed,
            accepted=forfeit is None,
            repeats=None if forfeit else problem is None,
            problems=[problem] if problem else [],
            against=against,
            cpu=cpu / max(1, sum(each.games for each in against)),
            limits=limits,
            confined=pool.confines,
            printed=pool.printed(entry.name),
        )


def _first_forfeit(leg: Leg, opponent: Entry, seed: int) -> Forfeit | None:
    for index, (_, turns, forfeits, fault) in enumerate(leg.results, leg.first):
        if fault:
            raise PlayError(fault, seed, index)
        if 0 in forfeits:
            cause, reason = forfeits[0]
            return Forfeit(cause, f"On turn {turns + 1} of a game against {opponent.name}:\n{reason}")
    return None


def _meeting(entry: Entry, opponent: Entry, legs: list[Leg]) -> Meeting:
    return Meeting(entry.name, opponent.name, *map(sum, zip(*(leg.score(0) for leg in legs), strict=True)))


def _unrepeatable(referee: Referee, entry: Entry, seed: int) -> str | None:
    def actions(first: int, group: int) -> list[object]:
        leg = referee.play((entry, SPARRING), one_way(seed, "again"), range(first, _REPEATED), group=group)
        return [leg.transcripts[0].actions(slot) for slot in range(len(leg.results))]

    together = actions(0, LEG)
    if actions(0, LEG) != together:
        return _OTHER_CHANCE
    return None if actions(_REPEATED // 2, 1) == together[_REPEATED // 2 :] else _REMEMBERS
