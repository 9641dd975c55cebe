"""Games against `random` that count for nothing. They find, once, a bot that can never play or does not repeat."""

from __future__ import annotations

from rulewright.arena.entries import Entry, built_in
from rulewright.arena.legs import Leg
from rulewright.arena.limits import LEG, Cause, Forfeit, StoppedError
from rulewright.arena.pool import Pool
from rulewright.arena.referee import HOPELESS, Referee
from rulewright.arena.seeds import loading_key, one_way
from rulewright.runner.workers import in_threads

SPARRING = built_in("random")
OPENINGS, SAMPLE = 32, 8

OTHER_CHANCE = (
    "Given the same dice, it played differently. Take all chance from the dice or seed that it is given (in Python, "
    "`self.dice` or the `random` module), and none from the clock, the system or an unseeded generator."
)
OUTLASTS = (
    "It played differently after an earlier pairing, so it keeps something in its process or in a file. "
    "Keep what it remembers in the bot itself (in Python, on `self`)."
)

Moves = list[object] | None
"""In each game of a sample. None if it was stopped, which need not happen at the same move each time."""


def table_against(referee: Referee, entry: Entry, opponent: Entry = SPARRING) -> list[Entry]:
    return [entry, *[opponent] * (referee.variant.seats - 1)]


def load_failure(pool: Pool, entry: Entry, key: int | str) -> Forfeit | None:
    try:
        pool.give_back(pool.take(entry, loading_key(one_way("trial", key, entry.name), 0, 0)))
    except StoppedError as error:
        return error.forfeit
    return None


def trial(referee: Referee, entry: Entry, key: int | str) -> Forfeit | None:
    """Why an entrant is barred: it does not load, is always stopped, or never makes a first move."""

    def play(first: int, games: int = 1) -> Leg:
        return referee.play(
            table_against(referee, entry), one_way("trial", key, entry.name), range(first, first + games)
        )

    opening = play(0)
    if 0 in opening.given_up and opening.given_up[0].cause in (Cause.LOAD, Cause.NO_BOT):
        return opening.given_up[0]
    if not (forfeit := opening.results[0].forfeits.get(0)):
        return None
    if opening.stops[0]:
        at_once = HOPELESS - 1 if forfeit.cause is Cause.TIMEOUT else 1
        hopeless = all(leg.stops[0] for _, leg in in_threads(play, iter(range(1, HOPELESS)), at_once))
        why = f"it was stopped in each of {HOPELESS} trial games"
    else:
        hopeless = _never_moves(opening) and _never_moves(play(0, OPENINGS))
        why = f"it failed its first move in each of {OPENINGS} trial games"
    return Forfeit(forfeit.cause, f"Barred, as {why}:\n{forfeit.reason}") if hopeless else None


def _never_moves(leg: Leg) -> bool:
    return all(0 in each.forfeits for each in leg.results) and len(leg.transcripts[0].slots) <= len(leg.results)


def sample(
    referee: Referee, entry: Entry, key: int | str, games: range, *, fresh: bool = False, group: int = LEG
) -> Moves:
    """The same games each time. Without `fresh`, they are played in a process that it has used, if one is kept."""
    table = table_against(referee, entry)
    leg = referee.play(table, one_way("sample", key), games, fresh=[0] * fresh, group=group)
    return None if leg.stops[0] else [leg.transcripts[0].actions(number) for number in range(len(games))]


def differ(one: Moves, other: Moves) -> bool:
    return one is not None and other is not None and one != other


def why_unrepeatable(referee: Referee, entry: Entry, key: int | str, first: Moves, games: range) -> str | None:
    """`first` is its sample of these games in a new process."""
    if not differ(first, sample(referee, entry, key, games)):
        return None
    return OTHER_CHANCE if differ(first, sample(referee, entry, key, games, fresh=True)) else OUTLASTS
