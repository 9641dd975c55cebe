"""One game, interpreted and written down, with any mix of humans and bots."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any

from rulewright.engine import control, coroutines
from rulewright.engine.dice import stream
from rulewright.engine.errors import DefinitionError, IllegalActionError, PlayError
from rulewright.engine.files import describe_failure
from rulewright.engine.game import Game
from rulewright.engine.layout import once_per_class
from rulewright.engine.outcomes import Ending
from rulewright.engine.recording import Event, Recorder
from rulewright.engine.variant import PLAIN, Variant
from rulewright.engine.world import Mode
from rulewright.runner.bot_dice import FORBIDDEN, redirect_imports, running
from rulewright.runner.host import BotError, Host, deciding_method
from rulewright.runner.players import Player
from rulewright.runner.table import CompiledHost, mode_for
from rulewright.runner.watchdog import MOST_SECONDS, watching

_watch_imports = once_per_class(redirect_imports)


class Match:
    """Game `index` of a seed: the same game that `simulate` plays under that number. `players` must be `seated`."""

    def __init__(
        self,
        variant: Variant,
        players: Sequence[Player],
        seed: int,
        index: int = 0,
        *,
        recorder: Callable[[Variant, Game[Any]], Recorder] | None = Recorder,
        mode: Mode = PLAIN,
        compile_bots: bool = True,
        most_seconds: float = MOST_SECONDS,
        keeps_keys: bool = True,
    ) -> None:
        self.variant, self.players, self.seed, self.index = variant, list(players), seed, index
        if keeps_keys and recorder and (variant.catalogue.hides or variant.game_class.secret_actions):
            mode = mode._replace(recalls=True)  # For hints, and for a bot that takes a seat later.
        self.game: Game[Any] = variant.empty(mode_for(players, mode))
        self._most_seconds = most_seconds
        self.recorder = recorder(variant, self.game) if recorder else None
        self.actions: list[tuple[int, list[int]]] = []
        """Each action so far: its seat and its cells."""
        self._submitted: dict[int, list[int]] = {}
        self._copies: dict[int, Game[Any]] = {}
        self._hosts: dict[int, Any] = {}
        _watch_imports(variant.game_class)
        with self._blaming():
            control.reset(self.game, stream(seed, index, 0))
        for seat, player in enumerate(players):
            self.seat_player(seat, player, compile_bots=compile_bots)

    def __del__(self) -> None:
        if hasattr(self, "game"):
            coroutines.abandon(self.game)

    def seat_player(self, seat: int, player: Player, *, compile_bots: bool = True) -> None:
        """Hands a seat over, at any point of the game."""
        self.players[seat] = player
        self._hosts.pop(seat, None)
        if player.bot is None:
            return
        if player.bot.always_compiled and compile_bots:
            self._hosts[seat] = CompiledHost(self.variant, player, seat)
        else:
            self._hosts[seat] = Host(self.variant, player.bot)
        with self._blaming(seat):
            self._hosts[seat].begin(0, stream(self.seed, self.index, seat + 1))

    @property
    def events(self) -> list[Event]:
        return self.recorder.events if self.recorder else []

    @property
    def outcome(self) -> str | None:
        return self.variant.outcome_name(self.game.outcome) if self.game.over else None

    def ending(self) -> Ending | None:
        with self._blaming():
            return control.ending_of(self.game) if self.game.over else None

    def view(self, seat: int) -> Any:
        """The game as `seat` sees it now. It is overwritten by the next call for that seat."""
        if seat not in self._copies:
            self._copies[seat] = self.variant.empty(Mode(recalls=self.game._mode.recalls))
        control.copy_view(self._copies[seat], self.game, seat)
        is_asked = control.is_waiting(self.game) and self.game._pending.asked == seat + 1
        self._copies[seat]._world.wording = self.game._world.wording if is_asked and seat not in self._hosts else None
        return self._copies[seat]

    def _deciding(self) -> list[int]:
        return (
            [] if self.game.over else [seat for seat in range(self.variant.seats) if control.decides(self.game, seat)]
        )

    def waiting(self) -> list[int]:
        """The seats without a bot that must still `submit` before the next step."""
        return [seat for seat in self._deciding() if seat not in self._hosts and seat not in self._submitted]

    def submit(self, seat: int, action: Any) -> None:
        """Raises IllegalActionError, and then changes nothing."""
        try:
            cells = self.variant.catalogue.action.flatten(self.game._world, action)
        except (TypeError, ValueError, OverflowError) as error:
            raise IllegalActionError(f"That is no action: {error}.") from None
        self.submit_cells(seat, cells)

    def submit_cells(self, seat: int, cells: list[int]) -> None:
        if seat in self._submitted or seat not in self._deciding():
            raise IllegalActionError("The game is over." if self.game.over else "It is not this seat's turn to decide.")
        try:
            action = self.variant.catalogue.action.assemble(self.game._world, cells)
            fits = self.variant.catalogue.action.flatten(self.game._world, action) == cells
        except (LookupError, TypeError, ValueError, OverflowError):
            fits = False
        if not fits:
            raise IllegalActionError(f"The numbers {cells} stand for no action.")
        with self._blaming():
            control.submit(self.game, seat, action)
        self._submitted[seat] = cells

    def step(self) -> None:
        """Asks the bots, and plays up to the next decision. No seat may be `waiting`."""
        if self.game.over or self.waiting():
            raise IllegalActionError("The game is over." if self.game.over else "A seat has yet to decide.")
        for seat in self._deciding():
            try:
                if seat not in self._submitted:
                    self._ask(seat)
            except PlayError:
                self._check_options(seat)
                raise
        self.actions += sorted(self._submitted.items())
        self._submitted.clear()
        with self._blaming():
            control.step(self.game)

    def run(self) -> Match:
        """Steps until the game ends or a seat is `waiting`."""
        while not (self.game.over or self.waiting()):
            self.step()
        return self

    def _ask(self, seat: int) -> None:
        cells = self.consult(seat)
        with self._blaming(seat):
            try:
                self.submit_cells(seat, cells)
            except IllegalActionError as error:
                raise BotError(0, f"  {deciding_method(self._hosts[seat].bot)}\n{error}") from None

    def consult(self, seat: int) -> list[int]:
        """The cells of the action that a seat's bot chooses now. Nothing is submitted."""
        host = self._hosts[seat]
        with self._blaming():
            view = self.game.observe(seat) if host.bot.observes else self.view(seat)  # type: ignore[attr-defined]
            if host.bot.sees_all and self.players[seat].ships:
                control.copy_state(view, self.game)
                view.seat = seat
        with self._blaming(seat):
            return list(host.choose([0], [view]))

    def _check_options(self, seat: int) -> None:
        """A bot is not to blame if the rules cannot say what it may do."""
        with self._blaming():
            view = self.view(seat)
            view.list_options()
            if not view._options:
                raise DefinitionError(control.describe_dead_end(view))

    @contextmanager
    def _blaming(self, seat: int | None = None) -> Iterator[None]:
        outer, running.dice = running.dice, FORBIDDEN
        try:
            with watching(self.game, self._most_seconds) if seat is None else nullcontext():
                yield
        except (PlayError, IllegalActionError):
            raise
        except Exception as error:
            who = "A rule" if seat is None else f"The bot {self.players[seat].name}"
            reason = str(error) if isinstance(error, BotError) else describe_failure(error)
            when = f"in game {self.index} of seed {self.seed}, turn {self.game.turns + 1}"
            raise PlayError(f"{who} failed {when}:\n{reason}", self.seed, self.index) from error
        finally:
            running.dice = outer
