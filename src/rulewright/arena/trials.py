"""Each entrant first meets `random`, so that one which can never play is found once, and not in every pairing."""

from __future__ import annotations

from rulewright.arena.entries import Entry
from rulewright.arena.limits import Cause, Forfeit, StoppedError
from rulewright.arena.pool import Pool
from rulewright.arena.referee import HOPELESS, Leg, Referee
from rulewright.arena.seeds import loading_key, one_way
from rulewright.runner.workers import in_threads

SPARRING = Entry("random", "random")
OPENINGS = 32


def _trial_seed(entry: Entry, seed: int) -> int:
    return one_way("trial", seed, entry.name)


def load_failure(pool: Pool, entry: Entry, seed: int) -> Forfeit | None:
    try:
        pool.give_back(pool.take(entry, loading_key(_trial_seed(entry, seed), 0, 0)))
    except StoppedError as error:
        return error.forfeit
    return None


def trial(referee: Referee, entry: Entry, seed: int) -> Forfeit | None:
    """Why an entrant is barred: it does not load, is always stopped, or never makes a first move."""

    def play(first: int, games: int = 1) -> Leg:
        return referee.play((entry, SPARRING), _trial_seed(entry, seed), range(first, first + games))

    if forfeit := load_failure(referee.pool, entry, seed):
        return forfeit
    opening = play(0)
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
