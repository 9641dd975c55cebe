"""Turns a seat's view into whole games that the seat cannot tell from the real one, for a search to play on in.

A game's own `imagine` does that where it has one. Otherwise games are played at random, and those are kept in which
the seat has seen and done just what it has in the real one. Where too few are found, the search is refused.
"""

from __future__ import annotations

from functools import lru_cache
from typing import Any

from rulewright.compiler import FaultError
from rulewright.engine import control, knowledge
from rulewright.engine.bots import Bot
from rulewright.engine.catalogue import Catalogue
from rulewright.engine.coroutines import describe_secret_locals
from rulewright.engine.dice import derive
from rulewright.engine.errors import DefinitionError
from rulewright.engine.game import Game
from rulewright.engine.layout import where
from rulewright.engine.sequences import Array, List
from rulewright.engine.state import Scratch, size
from rulewright.engine.variant import Variant
from rulewright.players.snapshots import restore, save
from rulewright.runner import stepper
from rulewright.runner.players import Player
from rulewright.runner.seats import Seats, ask_bots, bot_of
from rulewright.runner.table import Table

MOST_WORLDS, ENOUGH_WORLDS, FEWEST_WORLDS = 256, 32, 4
MOST_STEPS = 400_000
"""That one decision may spend on each way of looking for worlds."""
LONGEST_TRAIL = 1_024
REHEARSED_GAMES, REHEARSED_STEPS = 6, 60


class Imagining(Bot[Game[Any], Any]):
    """For a game that hides nothing, or that has an `imagine`."""

    _saved: Scratch[Array[int]] = size(1)
    _own_seat: Scratch[int]

    def _look(self, view: Game[Any]) -> int:
        """Begins a decision. Returns the size of the state."""
        self._own_seat = view.seat
        return save(view, self._saved)

    def _imagine(self, view: Game[Any], luck: int) -> None:
        restore(view, self._saved)
        view.dice.seed(luck)
        view.imagine(self._own_seat)

    def _settle(self, view: Game[Any], entry: int) -> None:
        """Ends a decision, and leaves the view as it was. `entry` is what was chosen, or -1 if it is not known."""
        restore(view, self._saved)


class Sampling(Imagining):
    """Finds its worlds by rejection sampling on the seat's information key."""

    recalls = True

    _worlds: Scratch[Array[int]] = size(1)
    """Two halves, for this decision and the last, of MOST_WORLDS states each."""
    _half: int
    _world_count: int
    _keys: List[int] = size(LONGEST_TRAIL)
    _entries: List[int] = size(LONGEST_TRAIL)
    """The seat's earlier decisions. A game that strays from them is given up at once."""

    def _look(self, view: Game[Any]) -> int:
        cells = super()._look(view)
        self._find_worlds(view)
        if not self._world_count:
            raise DefinitionError(describe_unsound(type(view)))
        return cells

    def _find_worlds(self, view: Game[Any]) -> None:
        key, turns, earlier = knowledge.information_key(view, self._own_seat), view.turns, self._world_count
        sight = knowledge.view_key(view, self._own_seat)
        self._half, self._world_count, luck = 1 - self._half, 0, self.dice.below(1 << 62)
        steps = 0
        while self._world_count < MOST_WORLDS and steps < MOST_STEPS:
            control.reset(view, derive(luck, steps))
            steps += 1 + self._play_to(view, key, sight, turns, 0)
        # Late in a long game few are found that way, and the last decision's worlds are played on instead.
        if self._world_count < ENOUGH_WORLDS and earlier and len(self._keys) < LONGEST_TRAIL:
            while self._world_count < MOST_WORLDS and steps < 2 * MOST_STEPS:
                restore(view, self._worlds, self._place(view, 1 - self._half, self.dice.below(earlier)))
                view.dice.seed(derive(luck, steps))
                steps += 1 + self._play_to(view, key, sight, turns, len(self._keys) - 1)
        restore(view, self._saved)

    def _play_to(self, view: Game[Any], key: int, sight: int, turns: int, decided: int) -> int:
        """Plays at random, keeps the game if it comes to look like the real one, and returns the steps taken."""
        own, steps = self._own_seat, 0
        while not view.over and view.turns <= turns and steps < MOST_STEPS:
            entry = -1
            if control.decides(view, own):
                known = knowledge.information_key(view, own)
                # A view that was made without keys, as for a hint, has only what it shows now to go by.
                if known == key if key else view.turns == turns and knowledge.view_key(view, own) == sight:
                    save(view, self._worlds, self._place(view, self._half, self._world_count))
                    self._world_count += 1
                    break
                if key and decided < len(self._keys) and known == self._keys[decided]:
                    entry, decided = self._entries[decided], decided + 1
                elif key and 0 < decided and len(self._keys) < LONGEST_TRAIL:
                    break
            for _ in range(view.seats if view.simultaneous else 1):
                chosen = entry if view.seat == own and entry >= 0 else random_entry(view)
                control.play_in_order(view, control.action_at(view, view.seat, chosen))
            steps += 1
        return steps

    def _place(self, view: Game[Any], half: int, world: int) -> int:
        return (half * MOST_WORLDS + world) * view._catalogue.largest_state

    def _imagine(self, view: Game[Any], luck: int) -> None:
        restore(view, self._worlds, self._place(view, self._half, luck % self._world_count))

    def _settle(self, view: Game[Any], entry: int) -> None:
        super()._settle(view, entry)
        if len(self._keys) < LONGEST_TRAIL:
            self._keys.append(knowledge.information_key(view, self._own_seat))
            self._entries.append(entry)


def random_entry(view: Game[Any]) -> int:
    """For `view.seat`, from the view's dice."""
    list_legal(view)
    return view.dice.choice(view._options)


def list_legal(view: Game[Any]) -> None:
    control.list_options(view, view.seat)
    if not view._options:
        raise DefinitionError(_describe_dead_end(view))


def _describe_dead_end(view: Game[Any]) -> str:
    message = control.describe_dead_end(view)
    return message + " If real games never come to this, `imagine` has dealt wrongly." * view._catalogue.hides


def lacks_locals(view: Game[Any]) -> bool:
    """Whether a rule waits with secrets in its locals, which a view does not have."""
    return control.is_waiting(view) and view._pending.has_secret_locals


def needs_sampling(catalogue: Catalogue) -> bool:
    """`imagine` can deal the fields afresh, but not the locals of `play`."""
    return catalogue.hides and (catalogue.game.imagine is Game.imagine or (catalogue.plays and catalogue.secret_locals))


def rooms(catalogue: Catalogue) -> dict[str, Any]:
    """The sizes of a bot's arrays for one game, as class attributes."""
    worlds = {"_worlds": size(2 * MOST_WORLDS * catalogue.largest_state)} if needs_sampling(catalogue) else {}
    return {"_saved": size(catalogue.largest_state), **worlds}


def describe_unsound(game: type) -> str:
    return (
        f"{where(game)}: {game.__name__} hides too much for a search to find deals that fit what a seat has seen. "
        "Give it an `imagine(self, seat)` that deals the unseen cards afresh, "
        "as `self.deal_unseen(seat, DECK, self.hands, self.played)` does."
    )


# Finding out beforehand


class _Scout(Sampling):
    lost: bool

    def choose(self, view: Game[Any]) -> Any:
        Imagining._look(self, view)
        self._find_worlds(view)
        self.lost = self.lost or self._world_count < FEWEST_WORLDS
        entry = random_entry(view)
        self._settle(view, entry)
        return control.action_at(view, view.seat, entry)


def _gets_lost(game: Game[Any], seats: Seats) -> bool:
    for index in range(REHEARSED_GAMES):
        stepper.start(game, seats, 0, index)
        for _ in range(REHEARSED_STEPS):
            if game.over:
                break
            ask_bots(game, seats)
            for seat in seats:
                if bot_of(game, seat).lost:
                    return True
            control.step(game)
    return False


@lru_cache(maxsize=16)
def require_sound_deals(variant: Variant) -> None:
    """Refuses a game in which sampling soon runs out of worlds, before any time is spent on it."""
    catalogue = variant.catalogue
    if not needs_sampling(catalogue):
        return
    scout = type("Scout", (_Scout,), {"__module__": __name__, "always_compiled": True, **rooms(catalogue)})
    table = Table(variant, [Player("mcts", scout, ships=True)] * variant.seats)
    try:
        lost = table.routine(_gets_lost)(table.memory())
    except FaultError:
        return  # The rules are at fault, and playing them will show where.
    if lost:
        told = describe_secret_locals(variant.template) if catalogue.secret_locals else describe_unsound(catalogue.game)
        raise DefinitionError(told)
