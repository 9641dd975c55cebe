"""Numbers every action: 0 ends the turn, then comes a walk to each square, then each ability's targets."""

from __future__ import annotations

from rulewright import List, size
from rulewright.chronicle.rules import using
from rulewright.chronicle.rules.ability_sets import MOST_ACTIVE_ABILITIES
from rulewright.chronicle.rules.base import SELF, SQUARE, ActiveAbility
from rulewright.chronicle.rules.board import Part
from rulewright.chronicle.rules.squares import Square
from rulewright.chronicle.rules.turns import END, NONE, Action
from rulewright.chronicle.rules.vocabulary import SPEED

MOST_CHARACTERS = 32


class Menu(Part):
    entries: int
    _starts: List[int] = size(MOST_ACTIVE_ABILITIES)

    def lay(self) -> None:
        game = self.game
        squares = game.terrain.width * game.terrain.height
        self.entries = 1 + squares
        for ability in game.abilities:
            self._starts.append(self.entries)
            self.entries += {SELF: 1, SQUARE: squares}.get(ability.targets, MOST_CHARACTERS * self._per_target(ability))

    def _per_target(self, ability: type[ActiveAbility]) -> int:
        """No second target, and then each character as the second."""
        return 1 + MOST_CHARACTERS if len(self.game.blank(ability)._second_gates) else 1

    def action_at(self, index: int) -> Action:
        game, width = self.game, self.game.terrain.width
        if not 0 <= index < self.entries:
            raise IndexError(f"the menu has no entry {index}")
        if index == 0:
            return END
        if index < self._starts[0]:
            return Action((index - 1) % width, (index - 1) // width)
        slot = 0
        while slot + 1 < len(self._starts) and self._starts[slot + 1] <= index:
            slot += 1
        ability, place, user = game.abilities[slot], index - self._starts[slot], game.turn.actor.number
        targets = game.blank(ability).targets
        if targets is SELF:
            return Action(NONE, NONE, slot, user)
        if targets is SQUARE:
            return Action(NONE, NONE, slot, user, NONE, place % width, place // width)
        target, second = divmod(place, self._per_target(ability))
        return Action(NONE, NONE, slot, target, second - 1)

    def list_options(self) -> None:
        game, turn = self.game, self.game.turn
        game.options.clear()
        game.options.append(0)
        if turn.actor.ai:
            return
        if turn.may_walk:
            turn.find_walks()
            for square in game.squares_around(turn.actor.square, turn.actor.stat(SPEED)):
                if turn.can_walk_to(square):
                    game.options.append(1 + self._place(square))
        for ability in turn.actor.abilities():
            if turn.offers(ability):
                self._list_targets(ability, self._starts[game.slot_of(ability)])

    def _place(self, square: Square) -> int:
        return square.y * self.game.terrain.width + square.x

    def _list_targets(self, ability: type[ActiveAbility], start: int) -> None:
        game, turn, actor = self.game, self.game.turn, self.game.turn.actor
        targets = game.blank(ability).targets
        if targets is SQUARE:
            for square in using.squares_in_reach(actor, ability, actor.square):
                if turn.accepts_target(ability, actor, square):
                    game.options.append(start + self._place(square))
            return
        for target in game.among(using.candidates(actor, ability)):
            square = target.square
            if using.in_reach(actor, ability, actor.square, square) and turn.accepts_target(ability, target, square):
                entry = start if targets is SELF else start + target.number * self._per_target(ability)
                game.options.append(entry)
                for second in game.among(turn.seconds(ability, target)):
                    game.options.append(entry + 1 + second.number)
