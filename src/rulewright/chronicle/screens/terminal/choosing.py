"""One decision made with the keyboard: the cursor, the chosen card, and what each key does to them."""

from __future__ import annotations

from rulewright import InputError, Variant
from rulewright.chronicle.encounter import Encounter
from rulewright.chronicle.rules.base import SELF, SQUARE
from rulewright.chronicle.rules.character import Character
from rulewright.chronicle.rules.squares import DIRECTIONS, NOWHERE, Square, distance, shifted
from rulewright.chronicle.rules.turns import END, NONE, Action
from rulewright.chronicle.screens.cards import Card, cards, legal_actions
from rulewright.chronicle.screens.forecasts import Forecast, Forecaster
from rulewright.chronicle.screens.terminal.commands import allowed

_ARROWS = dict(zip(("right", "down", "left", "up"), DIRECTIONS, strict=True))
_ARROWS |= dict(zip("ljhk", DIRECTIONS, strict=True))


class Choice:
    def __init__(self, variant: Variant, view: Encounter) -> None:
        actions = legal_actions(view)
        self.view, self.cards, self.forecaster = view, cards(view, actions), Forecaster(variant, view)
        self.walks = {Square(each.walk_x, each.walk_y) for each in actions if each.walk_x != NONE}
        self.cursor = view.turn.actor.square
        self.chosen: int | None = None
        self.first: Character | None = None
        """The target, while a second is being chosen."""

    @property
    def card(self) -> Card | None:
        return None if self.chosen is None else self.cards[self.chosen]

    def aims(self) -> list[Square]:
        """Where the chosen card can be aimed now."""
        if self.card is None:
            return []
        characters, actions = self.view.characters, self.card.actions
        if self.first is not None:
            return [characters[a.second].square for a in actions if a.target == self.first.number and a.second != NONE]
        squares = (characters[a.target].square if a.aim_x == NONE else Square(a.aim_x, a.aim_y) for a in actions)
        return list(dict.fromkeys(squares))

    def quarry(self) -> Character | None:
        """Whom the cards' chances are for: the enemy under the cursor, or else the nearest."""
        pointed, actor = self.view.occupant(self.cursor), self.view.turn.actor
        return pointed if pointed is not None and actor.is_enemy(pointed) else actor.nearest_enemy()

    def forecast(self, card: Card) -> Forecast:
        """For whoever is under the cursor, if the card is meant for such a one, and otherwise for the nearest."""
        subjects, pointed = card.subjects(self.view.turn.actor), self.view.occupant(self.cursor)
        if not subjects:
            return Forecast()
        return self.forecaster.of(card.ability, pointed if pointed in subjects and pointed else subjects[0])

    def advice(self) -> str:
        if self.first is not None:
            return "Second target: tab to choose, enter to confirm, n for none, esc to go back"
        if self.card is not None:
            return "tab next target · enter use · esc back · 1-9 or [ ] other cards"
        return f"arrows · {'enter walk · ' * bool(self.walks)}1-9 card · e end turn · i info · : type · ? hint · q quit"

    def press(self, key: str) -> Action | None:
        """The action, once it is settled. InputError says why a key did nothing."""
        if key in _ARROWS and self.view.terrain.contains(moved := shifted(self.cursor, _ARROWS[key])):
            self.cursor = moved
        elif key in tuple("123456789")[: len(self.cards)]:
            self._choose(int(key) - 1)
        elif key in ("[", "]") and self.cards:
            self._choose(0 if self.chosen is None else (self.chosen + (1 if key == "]" else -1)) % len(self.cards))
        elif key in ("tab", "s-tab"):
            stops = self.aims() or [each.square for each in self.view.living() if each.square != NOWHERE]
            place = stops.index(self.cursor) + (1 if key == "tab" else -1) if self.cursor in stops else 0
            self.cursor = stops[place % len(stops)]
        elif key in ("escape", "backspace"):
            self.chosen, self.first, self.cursor = None, None, self.view.turn.actor.square
        elif key == "n" and self.card is not None and self.first is not None:
            return self.view.use(self.card.ability, self.first)
        elif key in ("enter", " "):
            return self._confirm()
        return END if key == "e" else None

    def _choose(self, index: int) -> None:
        self.chosen, self.first = index, None
        self._point_at_nearest()

    def _point_at_nearest(self) -> None:
        self.cursor = min(self.aims(), key=lambda square: distance(square, self.cursor), default=self.cursor)

    def _walk_or_pick_a_card(self) -> Action | None:
        pointed = self.view.occupant(self.cursor)
        if pointed is None:
            return allowed(self.view, self.view.walk(*self.cursor))
        for index, card in enumerate(self.cards):
            if any(action.target == pointed.number for action in card.actions):
                self._choose(index)
                return None
        raise InputError(f"No card can be used on {pointed} from here. Walk to a + square, or press e to end the turn.")

    def _confirm(self) -> Action | None:
        card, view = self.card, self.view
        if card is None:
            return self._walk_or_pick_a_card()
        if card.refusal:
            raise InputError(f"{card.name} cannot be used now: {card.refusal}.")
        if card.ability.targets is SQUARE:
            return allowed(view, view.use(card.ability, at=self.cursor))
        if not card.actions:
            raise InputError(f"{card.name} has no target in range. Esc goes back.")
        pointed = view.turn.actor if card.ability.targets is SELF else view.occupant(self.cursor)
        if pointed is None:
            raise InputError("Nobody stands there. Tab finds the next target.")
        if self.first is not None:
            return allowed(view, view.use(card.ability, self.first, pointed))
        action = allowed(view, view.use(card.ability, pointed))
        self.first = pointed
        if not self.aims():
            return action
        self._point_at_nearest()
        return None
