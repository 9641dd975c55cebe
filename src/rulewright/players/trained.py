"""The players that a file from `rulewright train` makes: by itself, and as a guide for `mcts`."""

from __future__ import annotations

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, ClassVar

from rulewright.engine import control
from rulewright.engine.bots import Bot
from rulewright.engine.catalogue import catalogue_of
from rulewright.engine.constants import Param
from rulewright.engine.errors import InputError
from rulewright.engine.game import Game
from rulewright.engine.variant import Variant
from rulewright.players.imagining import list_legal
from rulewright.players.learning.models import LOUD_DICE, Model, read_model
from rulewright.players.learning.network import Network
from rulewright.players.learning.planning import MOST_FALLS, Planning
from rulewright.players.learning.search import NetworkSearch
from rulewright.players.learning.trials import MOST_TRIALS
from rulewright.players.learning.wiring import Wiring
from rulewright.players.menus import full_menu_cell, set_menu, with_full_menu
from rulewright.players.rule_digests import digest_of
from rulewright.runner.players import SEARCHING, TRAINED, BotClass, Player, trained_file
from rulewright.runner.seats import bot_of, world_of
from rulewright.runner.table import Table

EFFORT, FEWEST_SIMULATIONS, MOST_SIMULATIONS = 16_000, 32, 200
"""Unless told, a trained player runs EFFORT over the state's cells."""
_PACKAGE = Path(__file__).parents[1]


@dataclass(frozen=True, eq=False)
class TrainedFile:
    path: Path
    model: Model
    stale: bool
    """The rules, or the included files, are not those that it was trained on."""

    def judge(self, variant: Variant) -> Callable[[Game[Any], int], float]:
        """A function that gives a seat's expected payoff in a whole game."""
        bot = _wired(Judge, self.model, variant)
        table = Table(variant, [Player("judge", bot, ships=True)])
        cells = table.memory()
        copy, worth = table.view(cells, seat=0), table.routine(_worth, int).bind(cells)

        def judged(game: Game[Any], seat: int) -> float:
            control.copy_state(copy, game)
            return float(worth(seat))

        return judged


def load_trained(variant: Variant, path: str | Path) -> TrainedFile:
    """Raises InputError if it is no trained player, or one for another game."""
    path = Path(path)
    try:
        stamp = path.stat()
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}.") from None
    model = _read(path.resolve(), (stamp.st_mtime_ns, stamp.st_size, stamp.st_ino))
    if model.game not in [base.__name__ for base in variant.game_class.__mro__]:
        raise InputError(f"{path} was trained for {model.game}, and this game is {variant.game_class.__name__}.")
    ships = path.resolve().is_relative_to(_PACKAGE)  # Then it is kept up with our own rules.

    def fits(extras: bool) -> bool:
        catalogue = catalogue_of(variant.game_class, variant.catalogue.includes, True) if extras else variant.catalogue
        return digest_of(catalogue, False) == model.rules[1] and (ships or digest_of(catalogue, True) == model.rules[0])

    return TrainedFile(path, model, not (fits(False) or fits(True)))


@lru_cache(maxsize=16)
def _read(path: Path, stamp: object) -> Model:
    return read_model(path)


def find_trained(variant: Variant) -> TrainedFile | None:
    """The player that lies beside the game's source file, and is called `trained`."""
    path = trained_file(variant.game_class)
    return load_trained(variant, path) if path else None


def player_from(variant: Variant, given: str) -> Player:
    """For `FILE`, `trained`, and either after `mcts:`."""
    searches = given.casefold().startswith(SEARCHING)
    name = given[len(SEARCHING) :].strip() if searches else given
    ships = name.casefold() == TRAINED
    file = find_trained(variant) if ships else load_trained(variant, name)
    if file is None:
        raise InputError(f"{variant.name} has no trained player. Make one with `rulewright train {variant.name}`.")
    if file.stale:
        _warn_once(
            f"{name} was trained on other rules than these, and may play badly. "
            f"`rulewright train {variant.name} --from {name}`, with the same --setup and --include, adapts it."
        )
    label = SEARCHING * searches + (TRAINED if ships else file.path.stem)
    return Player(label, _with_model(Guided if searches else Trained, file.model), True, None if ships else file.path)


@cache
def _warn_once(message: str) -> None:
    logging.getLogger("rulewright").warning(message)


@lru_cache(maxsize=16)
def _with_model(bot: Any, model: Model) -> BotClass:
    return type(bot.__name__, (bot,), {"__module__": __name__, "__doc__": bot.__doc__, "_model": model})


_wirings: dict[tuple[Any, ...], BotClass] = {}


def _wired(bot: Any, model: Model, variant: Variant) -> BotClass:
    """Variants that differ only in their parameters mostly get the same class, and so the same compiled code."""
    key: tuple[Any, ...] = bot, model, variant.catalogue, variant.seats
    if key in _wirings:
        return _wirings[key]
    wiring = Wiring(with_full_menu(variant), model)
    if model.advises or wiring.inputs.follows_setup:
        key += wiring.inputs.table.tobytes(), wiring.bases["advantages"].keys.tobytes()
    if key not in _wirings:
        while len(_wirings) >= 16:
            _wirings.pop(next(iter(_wirings)), None)
        wiring.fill()
        return _wirings.setdefault(key, on_wiring(bot, wiring, variant))
    return _wirings[key]


def on_wiring(bot: Any, wiring: Wiring, variant: Variant) -> BotClass:
    """A kind of Network, ready for any seat. It plays by whatever the wiring's arrays hold."""
    history = tuple(sorted(wiring.inputs.history))
    wired = wiring.player(bot, _menu_cell=full_menu_cell(variant.catalogue), reads_history=history)
    return super(Guided, wired).for_seat(variant, 0, ()) if issubclass(bot, Guided) else wired  # type: ignore[no-any-return]


def way_to_play(model: Model, simulations: int = 0) -> type[Network]:
    unaided = simulations == 1 or (not simulations and model.trust >= LOUD_DICE)
    if model.mixes or unaided:
        return Policy if model.advises else Looking
    return Searching


def usual_simulations(cells: int) -> int:
    return min(MOST_SIMULATIONS, max(FEWEST_SIMULATIONS, EFFORT // cells))


class Judge(Network):
    always_compiled = True


def _worth(game: Game[Any], seats: Any, seat: int) -> float:
    return float(bot_of(game, seats[0])._worth(world_of(game, seats[0]), seat))


class Guided(NetworkSearch):
    """`mcts` that takes a trained network's values in place of playouts, and tries first what it advises."""

    _model: ClassVar[Model]

    @classmethod
    def for_seat(cls, variant: Variant, seat: int, players: Sequence[BotClass | None]) -> BotClass:
        return _wired(cls, cls._model, variant)


class Trained(Bot[Game[Any], Any]):
    """Plays as it learnt to by self-play."""

    simulations = Param(0, most=10**7, doc="For each decision, where nothing is hidden. 0 suits them to the game.")
    _model: ClassVar[Model]

    @classmethod
    def for_seat(cls, variant: Variant, seat: int, players: Sequence[BotClass | None]) -> BotClass:
        file = find_trained(variant) if cls is Trained else None
        model = file.model if file else cls._model
        return _wired(way_to_play(model, variant.values.get(Trained.simulations.name, 0)), model, variant)


class Searching(Guided):
    """Plays as it learnt to by self-play, with a short search."""

    simulations = Trained.simulations

    def _budget(self, cells: int, options: int) -> int:
        return self.simulations or usual_simulations(cells)


class Looking(Planning):
    """Plays as it learnt to by self-play: it tries each action, and takes the one that leaves it best placed."""

    _menu_cell: ClassVar[int] = 0

    def choose(self, view: Game[Any]) -> Any:
        menu = set_menu(view, self._menu_cell, 1)
        action = self._planned(view, MOST_TRIALS, MOST_FALLS)
        set_menu(view, self._menu_cell, menu)
        return action


class Policy(Network):
    """Plays as it learnt to by self-play, from its seat's view alone."""

    _menu_cell: ClassVar[int] = 0

    def choose(self, view: Game[Any]) -> Any:
        menu = set_menu(view, self._menu_cell, 1)
        self._think(view, self._mixes)
        if self._mixes:
            entry = self._draw(view)
            self._remember(view.seat, entry)
        else:
            list_legal(view)
            entry = max(view._options, key=lambda each: self._advantage(each))
        action = control.action_at(view, view.seat, entry)
        set_menu(view, self._menu_cell, menu)
        return action
