"""What given bots and the rules remember, beyond the position."""

from __future__ import annotations

from collections.abc import Iterator

from rulewright.compiler import bot_layout
from rulewright.engine.game import Game
from rulewright.engine.layout import Field, Span, layout, spans
from rulewright.engine.sequences import Array
from rulewright.engine.shapes import Inline
from rulewright.engine.state import Plain, Region
from rulewright.engine.variant import Variant
from rulewright.runner.players import Player
from rulewright.runner.seats import Seat
from rulewright.solver.expanding import Role
from rulewright.solver.refusals import BotRefusedError

CLOCKS = "turns", "rounds"
Reads = set[tuple[type, str]]


def _fields(cls: type, at: int, region: Region = Region.POSITION) -> Iterator[tuple[Field, int, Region]]:
    """A bot's fields and those of the objects within it, each with where its object starts and with its region."""
    for field in layout(cls).fields.values():
        within = field.region if region is Region.POSITION else region
        if isinstance(field.shape, Inline) and issubclass(field.shape.cls, Plain):
            yield from _fields(field.shape.cls, at + field.offset, within)
        else:
            yield field, at, within


def role_of(seat: Seat, best: bool) -> Role:
    if seat.bot is None:
        return Role(seat, best, (), (), 0)
    start = seat.world + seat.at

    def cells(wanted: Region) -> list[Span]:
        return [
            span for field, at, region in _fields(seat.bot, start) if region is wanted for span in spans([field], at)
        ]

    undeclared = [Span(start + offset, 2, 0, 2) for offset in bot_layout(seat.bot).undeclared.values()]
    return Role(seat, best, (*cells(Region.POSITION), *undeclared), tuple(cells(Region.RUN)), bot_layout(seat.bot).size)


def history_of(cls: type) -> list[Field]:
    """The dice are History too, but enumerating takes their place. The engine's own counts are seen to apart."""
    fields = layout(cls).fields.values()
    return [f for f in fields if f.region is Region.RUN and (f.declared_by is not Game or f.name in CLOCKS)]


def plain_name(name: str) -> str:
    return name.rpartition("__")[2]


def reads_history(name: str) -> str:
    return f"it reads `{plain_name(name)}`, a record of the past that is no part of the position"


def history_read(reads: Reads, game: type, bot: type | None = None) -> list[str]:
    fields = history_of(game)
    if bot is not None:
        fields += [field for field, _, region in _fields(bot, 0) if region is Region.RUN]
    return [field.name for field in fields if _is_read(field, reads)]


def _is_read(field: Field, reads: Reads) -> bool:
    """Code must find a struct even to write into it, so a struct is read only if one of its own fields is."""
    shape = field.shape
    while isinstance(shape, Inline) and issubclass(shape.cls, Array):
        shape = shape.cls.item
    inner = layout(shape.cls).fields.values() if isinstance(shape, Inline) else None
    return (field.declared_by, field.name) in reads and (inner is None or any(_is_read(each, reads) for each in inner))


def check_kind(variant: Variant, player: Player, seat: int) -> None:
    """Refuses what can be refused without running the bot."""
    bot, observe = player.bot, getattr(variant.game_class, "observe", None)
    assert bot is not None
    if bot.always_compiled:
        raise BotRefusedError.of(player.name, seat, "it searches, with far too many dice")
    if bot.observes and hasattr(observe, "is_relay") and not hasattr(bot._choose_for_engine, "is_relay"):
        raise BotRefusedError.of(player.name, seat, "what it observes includes a record of the past")
