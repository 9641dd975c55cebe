"""From names and files to the bots that play."""

from __future__ import annotations

import re
import secrets
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath
from pkgutil import resolve_name
from types import ModuleType
from typing import Any, TypedDict

from rulewright.engine.bots import FOR_EVERY_GAME, FOR_TRAINED, Bot, bot_name, bot_params
from rulewright.engine.errors import InputError, check_whole, match_name
from rulewright.engine.files import defined_in, is_file_name, load_file
from rulewright.engine.folders import importable
from rulewright.engine.mistakes import check_ending, ships
from rulewright.engine.saving import FileKind
from rulewright.engine.variant import GameName, Variant
from rulewright.runner.bot_dice import redirect_random

BotClass = type[Bot[Any, Any]]
PlayerName = str | Path | BotClass
Players = PlayerName | Sequence[PlayerName] | None

HUMAN, TRAINED, TRAINED_SUFFIX, SEARCHING = "human", "trained", ".player", "mcts:"
LARGEST_SEED = 2**63 - 1
TRAINED_PLAYER = FileKind("a trained player", rb"(?s)PK\x03\x04.{26}rulewright_player")


@dataclass(frozen=True)
class Player:
    name: str
    bot: BotClass | None
    """None for a seat whose actions come from outside: a human, a learning agent or another process."""
    ships: bool = False
    """It came with the game or with rulewright."""
    file: Path | None = None


def _bots_in(part: object) -> list[BotClass]:
    if isinstance(part, ModuleType):
        return [
            bot
            for each in vars(part).values()
            if isinstance(each, type) and each.__module__ == part.__name__
            for bot in _bots_in(each)
        ]
    return [part] if isinstance(part, type) and issubclass(part, Bot) and part.choose is not Bot.choose else []


def own_bots(variant: Variant) -> list[BotClass]:
    """The game's bots, and then those of its included files."""
    game = variant.game_class
    parts = game.bots or (sys.modules.get(game.__module__),)
    return [bot for part in (*parts, *variant.catalogue.includes) for bot in _bots_in(part)]


def named_bots(variant: Variant) -> dict[str, BotClass | str]:
    """The bots that can be asked for by name. Some are given as the path to import."""
    trained = {TRAINED: FOR_TRAINED["bot"]} if trained_file(variant.game_class) else {}
    return FOR_EVERY_GAME | trained | {bot_name(bot): bot for bot in own_bots(variant)}


def trained_file(game: type) -> Path | None:
    """The `.player` file beside the source of the game's class, or of a base, and with the same stem."""
    sources = (getattr(sys.modules.get(base.__module__), "__file__", None) for base in game.__mro__)
    return next((path for each in sources if each and (path := Path(each).with_suffix(TRAINED_SUFFIX)).is_file()), None)


def is_trained(variant: Variant, given: PlayerName) -> bool:
    """Whether it names a trained player, by itself or as the guide of a search. Such a file holds no code."""
    if isinstance(given, type):
        return False
    name = str(given).strip().casefold()
    if name == TRAINED:
        return TRAINED not in map(bot_name, own_bots(variant))
    if name.startswith(SEARCHING) or name.endswith(TRAINED_SUFFIX):
        return True
    return name not in named_bots(variant) and _holds_a_player(Path(str(given).strip()))


def _holds_a_player(path: Path) -> bool:
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return re.match(TRAINED_PLAYER.opening, file.read(64)) is not None
    except (OSError, ValueError):
        return False


def find_player(variant: Variant, given: PlayerName) -> Player:
    known = named_bots(variant)
    if isinstance(given, type):
        if not issubclass(given, Bot):
            raise InputError(f"{given.__name__} is not a Bot.")
        ships = given in known.values() or f"{given.__module__}:{given.__name__}" in known.values()
        return _suited(variant, Player(bot_name(given), given, ships))
    if is_trained(variant, given):
        return resolve_name(FOR_TRAINED["finder"])(variant, str(given).strip())  # type: ignore[no-any-return]
    if isinstance(given, Path) or is_file_name(given):
        path = Path(str(given).strip())
        redirect_random()
        parts = sys.modules.get(variant.game_class.__module__), *variant.catalogue.includes
        with importable(part for part in parts if isinstance(part, ModuleType)):
            module = load_file(path)
        return _suited(variant, Player(path.stem, defined_in(module, Bot, "bot class"), file=path))
    if (outside := _unloaded(variant, given)) and outside.file and outside.file.is_dir():
        raise InputError(f"{given}: an entrant's folder runs in a process of its own. Add --confine.")
    name = match_name(given, [*known, HUMAN], "player")
    bot = known.get(name)
    return Player(name, resolve_name(bot) if isinstance(bot, str) else bot, ships=True)


def _unloaded(variant: Variant, given: PlayerName) -> Player | None:
    """A player that is a file or an entrant's folder, none of whose code has been run."""
    if isinstance(given, type) or str(given).strip().casefold() in (HUMAN, *named_bots(variant)):
        return None
    if is_trained(variant, given):
        return None
    path = Path(str(given).strip())
    if path.is_dir() and str(given).strip():
        return Player(path.resolve().name, None, file=path)
    return Player(path.stem, None, file=path) if path.suffix or len(path.parts) > 1 else None


def _suited(variant: Variant, player: Player) -> Player:
    assert player.bot is not None
    written_for: list[Any] = [
        getattr(base, "__args__", ()) for cls in player.bot.__mro__ for base in vars(cls).get("__orig_bases__", ())
    ]
    action = next((each[1] for each in written_for if len(each) == 2 and isinstance(each[1], type)), Any)
    wanted = variant.game_class.action_class
    if (player.bot.observes and not variant.catalogue.sight) or not (
        variant.catalogue.plays or action.__name__ in ("Any", wanted.__name__)
    ):
        raise InputError(f"{player.file or player.name}: this bot is written for another game than {variant.name}.")
    return player


def split_players(players: Players) -> tuple[PlayerName, ...]:
    names = players.split(",") if isinstance(players, str) else _several(players or ())
    for name in names:
        if not isinstance(name, str | PurePath | type):
            raise InputError(f"A player is a name, a file or a Bot class, not a {type(name).__name__} object.")
    return tuple(names)


def _several(given: Any) -> tuple[Any, ...]:
    """One name, file or class may be given in place of a list."""
    return tuple(given) if isinstance(given, Iterable) and not isinstance(given, str | type) else (given,)


def chosen_seed(seed: int | None) -> int:
    """A drawn seed is short enough to type, and to survive JavaScript."""
    if seed is None:
        return secrets.randbelow(10**9)
    check_whole(seed, "The seed", 0, LARGEST_SEED)
    return int(seed)


class GameOptions(TypedDict, total=False):
    """The options that pick a variant. A tool takes them as `**options`, and hands them to its Request."""

    set: Mapping[str, object] | None
    preset: str | None
    setup: str | Path | Mapping[str, Any] | None
    include: Iterable[Any]


@dataclass(frozen=True)
class Request:
    """What a user asks to have played. Made of names and paths, it can be sent to another process."""

    game: GameName
    players: Players = None
    setup: str | Path | Mapping[str, Any] | None = None
    preset: str | None = None
    set: Mapping[str, object] | None = None
    include: Iterable[Any] = field(default=())
    confine: bool = False
    """Players that are files or folders get no bot here, as they are to run in processes of their own."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "include", _several(self.include))

    def with_open_hands(self, asked: bool) -> Request:
        """Lets `best` see everything, if it plays."""
        plays = any(str(name).strip().casefold() == "best" for name in split_players(self.players))
        return replace(self, set={**(self.set or {}), "best.open_hands": 1}) if asked and plays else self

    def variant(self) -> Variant:
        return self.with_players(())[0]

    def with_players(self, names: Sequence[PlayerName] | None) -> tuple[Variant, list[Player]]:
        found: list[Player] = []

        def their_params(variant: Variant) -> list[Any]:
            found.extend(
                (self.confine and _unloaded(variant, name)) or find_player(variant, name)
                for name in (variant.game_class.default_players if names is None else names)
            )
            return [param for player in found if player.bot for param in bot_params(player.bot).values()]

        variant = Variant(
            self.game, setup=self.setup, preset=self.preset, set=self.set, include=self.include, bot_params=their_params
        )
        if not ships(variant.game_class):
            from rulewright.runner.probing import probe

            probe(variant)
        check_ending(variant.game_class, variant.catalogue.verbs.can_end)
        return variant, found

    def resolve(self, *, humans: bool = False) -> tuple[Variant, list[Player]]:
        """One player for each seat. A single name stands for every seat."""
        variant, players = self.with_players(split_players(self.players) or None)
        if len(players) == 1 or not self.players:
            players = (players + players[-1:] * variant.seats)[: variant.seats]
        if len(players) != variant.seats:
            seats = f"{variant.seats} seat{'s' * (variant.seats > 1)}"
            raise InputError(f"{variant.name} has {seats}, but {len(players)} players were given.")
        if not humans and any(player.bot is None and player.file is None for player in players):
            raise InputError("A human can take a seat only in `play`.")
        return variant, players

    def options(self) -> list[str]:
        """The words that say the same on the command line, as far as they can."""
        game = self.game.__name__ if isinstance(self.game, type) else str(self.game)
        names = [
            bot_name(each) if isinstance(each, type) else str(each).strip() for each in split_players(self.players)
        ]
        words = [game, *(["--players", ",".join(names)] if names else [])]
        words += ["--setup", str(self.setup)] if isinstance(self.setup, str | Path) else []
        words += ["--preset", self.preset] if self.preset else []
        words += ["--confine"] if self.confine else []
        words += [word for file in self.include if isinstance(file, str | Path) for word in ("--include", str(file))]
        return words + [word for name, value in (self.set or {}).items() for word in ("--set", f"{name}={value}")]


def seated(variant: Variant, players: Sequence[Player]) -> list[Player]:
    """The players as they will really play this variant. Do this once, and again if the variant changes."""
    bots = [player.bot for player in players]
    return [replace(p, bot=p.bot and p.bot.for_seat(variant, seat, bots)) for seat, p in enumerate(players)]
