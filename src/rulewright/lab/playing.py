"""`play`: one game in the terminal, for humans, bots or both."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Unpack

from rich.console import Console

from rulewright.engine.errors import IllegalActionError, InputError
from rulewright.engine.outcomes import Ending
from rulewright.engine.recording import Event, seen_from
from rulewright.engine.saving import check_destination
from rulewright.engine.variant import GameName
from rulewright.players.best import is_best
from rulewright.runner.match import Match
from rulewright.runner.players import HUMAN, LARGEST_SEED, GameOptions, Player, Players, Request, chosen_seed, seated
from rulewright.screen import QuitError, Screen, plain
from rulewright.solver.progress import on_solve


@dataclass(frozen=True)
class Played:
    game: str
    seed: int
    index: int
    outcome: str | None
    """None if a player quit."""
    turns: int
    ending: Ending | None


def play(
    game: GameName,
    *,
    players: Players = None,
    seed: int | None = None,
    index: int | None = None,
    save: str | Path | None = None,
    confine: bool = False,
    open_hands: bool = False,
    console: Console | None = None,
    **options: Unpack[GameOptions],
) -> Played:
    """With no players named, a human takes the first seat, unless `index` asks for one game of a simulation."""
    if not 0 <= (index or 0) < LARGEST_SEED:
        raise InputError(f"--index is a game's number, from 0 up, not {index}.")
    if save is not None:
        from rulewright.runner.replays import REPLAY

        check_destination(save, REPLAY)
    request = Request(game, players, confine=confine, **options).with_open_hands(open_hands)
    variant, found = request.resolve(humans=True)
    console = console or Console()
    if not players and index is None:
        found[0] = Player(HUMAN, None)
    if any(each.file and not each.bot for each in found):
        from rulewright.arena.confined import confined_match_of

        with confined_match_of(variant, found, seed, index or 0) as match:
            return _show(match, console, save, open_hands)
    with _waiting(console) if any(is_best(each.bot) for each in found) else nullcontext():
        found = seated(variant, found)
    return _show(Match(variant, found, chosen_seed(seed), index or 0), console, save, open_hands)


@contextmanager
def _waiting(console: Console) -> Iterator[None]:
    status = console.status("Working out the best play. The first time, the rules are compiled too.")
    token = on_solve.set(lambda stage, done, total: status.update(f"{stage}: {done:,}"))
    try:
        with status if console.is_terminal else nullcontext():
            yield
    finally:
        on_solve.reset(token)


def _show(match: Match, console: Console, save: str | Path | None, open_hands: bool) -> Played:
    variant, found = match.variant, match.players
    console.print(plain(f"{variant.name}: {' against '.join(each.name for each in found)}, seed {match.seed}", "dim"))
    own = variant.game_class.screen
    screen: Screen = (resolve_name(own) if own else Screen)(console, variant, [each.name for each in found])
    try:
        screen.open()
        _conduct(match, screen, _hints(match, console, open_hands))
    except (QuitError, KeyboardInterrupt):
        pass
    finally:
        screen.close()
        if save is not None:
            from rulewright.runner.replays import Replay

            Replay.of(match).save(save)
    if ending := match.ending():
        screen.finish(match.game, ending.outcome)
    return Played(variant.name, match.seed, match.index, match.outcome, match.game.turns, ending)


def _conduct(match: Match, screen: Screen, hint: Callable[[int], list[tuple[Any, str]]]) -> None:
    humans = [seat for seat, player in enumerate(match.players) if player.bot is None and player.file is None]
    told, unfinished = 0, list[Event]()

    def tell(seat: int | None) -> None:
        nonlocal told, unfinished
        # An event in the midst of which a rule asks has no sentence until it is over.
        untold, told = [*unfinished, *match.events[told:]], len(match.events)
        news, unfinished = [each for each in untold if each.text], [each for each in untold if not each.text]
        if humans:
            # Humans who share a screen are told only what all of them may know.
            news = seen_from(humans[0] if len(humans) == 1 else None, news)
        screen.tell(match.game if seat is None else match.view(seat), seat, news)

    watcher = humans[0] if humans else None
    tell(watcher)
    while not match.game.over:
        for seat in match.waiting():
            while seat in match.waiting():
                try:
                    match.submit(seat, screen.ask(match.view(seat), seat, partial(hint, seat)))
                except IllegalActionError as error:
                    screen.refuse(str(error))
        match.step()
        tell(watcher)


def _hints(match: Match, console: Console, open_hands: bool) -> Callable[[int], list[tuple[Any, str]]]:
    @cache
    def adviser() -> Any:
        from rulewright.solver.hints import Adviser

        return Adviser(match.variant, match.players, open_hands=open_hands)

    def hint(seat: int) -> list[tuple[Any, str]]:
        with _waiting(console):
            return [(advice.action, advice.words) for advice in adviser().advise(match.game, seat)]

    return hint
