"""A game of questions, one of them asked while an event is under way."""

from enum import Enum

from rulewright import Entity, EventType, Game, Hidden, PerSeat

BLOW = EventType("blow", "{source} strikes {target} for {amount}")


class Card(Enum):
    JAB = 1
    HOOK = 3


class Boxer(Entity):
    hand: Hidden[list[Card]]
    bruises: int


class Bout(Game):
    """One blow, which may be ducked."""

    character_class = Boxer
    boxers: PerSeat[Boxer]

    def play(self) -> None:
        self.boxers[0].hand = [Card.JAB, Card.HOOK]
        card = self.ask(0, self.boxers[0].hand, "Strike with a card", optional=True)
        if card is not None:
            blow = self.queue.begin(BLOW, self.boxers[1], self.boxers[0], card.value)
            if self.ask(1, [True, False], "Duck?"):
                blow.amount -= 1
            self.boxers[1].bruises += blow.amount
            self.queue.finish(blow)
        self.ask(0, [True], "Leave the ring?")
        self.win(0)
