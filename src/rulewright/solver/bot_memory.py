"""What given bots and the rules remember, beyond the position."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import Any

from rulewright.compiler import Routine, bot_layout
from rulewright.engine.catalogue import Catalogue
from rulewright.engine.game import Game
from rulewright.engine.layout import Field, Span, layout, spans
from rulewright.engine.sequences import Array
from rulewright.engine.shapes import Inline
from rulewright.engine.state import Plain, Region
from rulewright.engine.variant import Variant
from rulewright.engine.world import Mode
from rulewright.runner.players import Player
from rulewright.runner.seats import Seat
from rulewright.solver.expanding import Role, play
from rulewright.solver.refusals import BotRefusedError, UnsolvableError

ENUMERATED = Mode(enumerated=True)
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
        return Role(seat, best, (), ())
    start = seat.world + seat.at

    def cells(wanted: Region) -> list[Span]:
        return [
            span for field, at, region in _fields(seat.bot, start) if region is wanted for span in spans([field], at)
        ]

    undeclared = [Span(start + offset, 2, 0, 2) for offset in bot_layout(seat.bot).undeclared.values()]
    return Role(seat, best, (*cells(Region.POSITION), *undeclared), tuple(cells(Region.RUN)))


def history_of(cls: type) -> list[Field]:
    """The dice are History too, but enumerating takes their place."""
    return [field for field in layout(cls).fields.values() if field.region is Region.RUN and field.name != "dice"]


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


def _run_rules(game: Game[Any], starting: int) -> None:
    game.list_options()
    game._chosen[0] = game.action_at(game._options[0])
    play(game, game.seats, starting != 0)


@cache
def rules_count_turns(catalogue: Catalogue, name: str) -> bool:
    """Whether the turn count must be part of the state. Rules that read any other History are refused."""
    read = history_read(Routine(catalogue, _run_rules, int, mode=ENUMERATED).fields_read(), catalogue.game)
    if others := [field for field in read if field != "turns"]:
        raise UnsolvableError(
            f"The rules of {name} read the History field `{others[0]}`, so what happens next does not follow "
            "from the position. Make it an ordinary field."
        )
    return bool(read)


def check_kind(variant: Variant, player: Player, seat: int) -> None:
    """Refuses what can be refused without running the bot."""
    bot, observe = player.bot, getattr(variant.game_class, "observe", None)
    assert bot is not None
    if bot.always_compiled:
        raise BotRefusedError.of(player.name, seat, "it searches, with far too many dice")
    if bot.observes and hasattr(observe, "is_relay") and not hasattr(bot._choose_for_engine, "is_relay"):
        raise BotRefusedError.of(player.name, seat, "what it observes includes a record of the past")
