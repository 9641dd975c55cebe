"""Plans the memory for a game and its bots, and finds out which of the bots compile."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Sequence
from typing import Any

from rulewright.compiler import FaultError, Routine, bot_layout
from rulewright.compiler.routine import address_of
from rulewright.engine import control
from rulewright.engine.bots import bot_params
from rulewright.engine.errors import CompileError, DefinitionError
from rulewright.engine.game import Game
from rulewright.engine.layout import layout
from rulewright.engine.variant import PLAIN, Variant
from rulewright.engine.world import Mode, allocate
from rulewright.runner.cross_check import Agree, cross_check
from rulewright.runner.host import BotError, Host
from rulewright.runner.players import Player
from rulewright.runner.seats import Seat, Seats, begin_bot, decide
from rulewright.runner.watchdog import MOST_SECONDS, watching

MEMORY = 1 << 28
"""Bytes for one batch of games. Some systems charge for all that is mapped, touched or not."""


def try_out(game: Game[Any], seat: Seat) -> None:
    begin_bot(game, seat, 0)
    decide(game, seat)


def mode_for(players: Sequence[Player], mode: Mode) -> Mode:
    return mode._replace(recalls=True) if any(each.bot and each.bot.recalls is True for each in players) else mode


class Table:
    """`players` must be `seated`. Those in `interpret`, and those that do not compile, get seats without a bot."""

    def __init__(
        self, variant: Variant, players: Sequence[Player], *, mode: Mode = PLAIN, interpret: Sequence[int] = ()
    ) -> None:
        self.variant, self.players, self.mode = variant, list(players), mode_for(players, mode)
        self.reasons: dict[int, str] = dict.fromkeys(interpret, "It was asked to run as Python.")
        """Why a seat's bot is not compiled."""
        compiling = {each.bot for each in players if _surely_compiles(each)}
        for number, player in enumerate(players):
            if player.bot is not None and number not in self.reasons and player.bot not in compiling:
                try:
                    seat = Seat(number, player.bot, 1 << 32, variant.catalogue.size, player.bot.observes)
                    bot_layout(player.bot)
                    Routine(variant.catalogue, try_out, seat, mode=self.mode)
                    compiling.add(player.bot)  # Trying it translates the whole game, so one seat does for all.
                except DefinitionError as error:
                    if player.ships and player.bot.always_compiled:
                        raise  # As Python it would take days.
                    self.reasons[number] = str(error)
        self._plan()

    def _plan(self) -> None:
        catalogue = self.variant.catalogue
        self.sight_at = catalogue.size
        """Room in the game's memory for one result of `observe`."""
        end = self.sight_at + (catalogue.sight.size if catalogue.sight else 0)
        seats = []
        for number, player in enumerate(self.players):
            bot = None if number in self.reasons else player.bot
            size, observes = bot_layout(bot).size if bot else 0, bool(player.bot and player.bot.observes)
            if bot is not None and bot.trusted and player.ships:
                seats.append(Seat(number, bot, 0, end, observes))
                end += size
            else:
                # Were the memories a whole number of pages apart, the processor would confuse their cells.
                end += (136 * (number + 1) - end) % 512
                seats.append(Seat(number, bot, end, catalogue.size, observes))
                end += catalogue.size + size
        self.seats = tuple(seats)
        self.stride = end + (72 - end) % 512
        """Cells for one game with its bots."""

    def slots_within(self, most: int, memory: int = MEMORY) -> int:
        """How many games, up to `most`, fit in so many bytes. There is always room for one."""
        return max(1, min(most, memory // (8 * self.stride)))

    def memory(self, games: int = 1) -> memoryview:
        """Memory for `games` at once, `stride` apart. Each thread needs its own."""
        cells = allocate(games * self.stride)
        self.install(cells, self.variant)
        return cells

    def install(self, cells: memoryview, variant: Variant) -> None:
        """Sets memory up for any variant with the same classes and seats, with no compiling."""
        for start in range(0, len(cells), self.stride):
            for world in {0, *(seat.world for seat in self.seats)}:
                variant.install(cells[start + world :])
            for seat in self.seats:
                if seat.bot is not None:
                    _install_bot(cells[start + seat.world + seat.at :], seat.bot, variant)

    def routine(self, function: Callable[..., Any], *parameters: Any, agree: Agree | None = None) -> Routine:
        """Compiles `function(game, seats, ...)`, and sees that the compiled rules and bots play as in Python."""
        routine = Routine(self.variant.catalogue, function, self.seats, *parameters, mode=self.mode)
        cross_check(self, routine, agree)
        return routine

    def view(self, cells: memoryview, slot: int = 0, seat: int | None = None) -> Any:
        """An interpreted view of one game in this memory, or of a seat's copy of it."""
        start = slot * self.stride + (0 if seat is None else self.seats[seat].world)
        return self.variant.view(
            cells[start : start + self.variant.catalogue.size],
            self.mode if seat is None else Mode(recalls=self.mode.recalls),
        )


def _surely_compiles(player: Player) -> bool:
    return (
        player.ships
        and player.bot is not None
        and player.bot.trusted
        and player.bot.__module__.startswith("rulewright.")
    )


def _install_bot(cells: memoryview, bot: type, variant: Variant) -> None:
    places = bot_layout(bot)
    for name, param in bot_params(bot).items():
        cells[places.params[name]] = variant.values.get(param.name, param.default)
    for name, at in places.shared.items():
        items = getattr(bot, name).items
        cells[at], cells[at + 1] = address_of(items), len(items)


def _serve(game: Game[Any], seats: Seats, seat: Seat, beginning: int, key: int) -> None:
    if beginning:
        begin_bot(game, seat, key)
    else:
        decide(game, seat)


class CompiledLimitError(BotError):
    """A bot broke off in compiled code, and does not as Python."""


class CompiledHost:
    """A Host for one interpreted game, whose bot runs compiled."""

    def __init__(self, variant: Variant, player: Player, seat: int) -> None:
        table = Table(variant, [player if each == seat else Player("", None) for each in range(variant.seats)])
        if seat in table.reasons:
            raise CompileError(table.reasons[seat])
        assert player.bot is not None
        self.bot, self._variant, self._seat, cells = player.bot, variant, seat, table.memory()
        self._cells, place = cells, table.seats[seat]
        self._dice_at = place.world + place.at + layout(player.bot).fields["dice"].offset
        self._game = table.view(cells)
        self._serve = table.routine(_serve, place, int, int).bind(cells)

    def begin(self, slot: int, key: int) -> None:
        self._run(1, key, None)

    def choose(self, slots: Sequence[int], views: Sequence[Any]) -> array[int]:
        control.copy_state(self._game, views[0])
        self._run(0, self._cells[self._dice_at], views[0])
        return array("q", self._game._catalogue.action.flatten(self._game._world, self._game._chosen[self._seat]))

    def _run(self, beginning: int, key: int, view: Any) -> None:
        try:
            self._serve(beginning, key)
        except FaultError:
            # A search is too slow to play a whole game as Python. One decision, with the same dice, shows the error.
            host = Host(self._variant, self.bot)
            host.begin(0, key)
            if view is not None:
                with watching(view, MOST_SECONDS):
                    host.choose([0], [view])
            raise CompiledLimitError(0, "It passed a limit of compiled code, such as 64 bits.") from None
