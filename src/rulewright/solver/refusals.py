"""The ways in which a game has no exact answer."""

from rulewright.engine.errors import InputError


class UnsolvableError(InputError):
    """The message gives the reason."""


class TooLargeError(UnsolvableError):
    """The game has more states than the memory allows."""


class HiddenError(UnsolvableError):
    """`best` would have to see what its seat cannot."""


class NotOpposedError(UnsolvableError):
    """Several seats are to play their best, but one's gain is not simply another's loss."""


class UnboundedError(UnsolvableError):
    """The game has no value without its turn limit."""

    def __init__(self, message: str = "Play can go on for ever within one turn, and its payoff with it.") -> None:
        super().__init__(message)


class BotRefusedError(UnsolvableError):
    """What a given bot does cannot be enumerated."""

    def __init__(self, message: str, seat: int) -> None:
        super().__init__(message, seat)
        self.seat = seat

    def __str__(self) -> str:
        return str(self.args[0])

    @classmethod
    def of(cls, name: str, seat: int, reason: str) -> "BotRefusedError":
        return cls(f"The bot {name} cannot be enumerated: {reason}.", seat)
