"""Draws the map, the teams and the cards."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection
from itertools import count
from string import ascii_lowercase

from rich.box import DOUBLE, ROUNDED
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from rulewright import Variant
from rulewright.chronicle.encounter import Encounter
from rulewright.chronicle.loading.members import items_in_use
from rulewright.chronicle.rules.base import title
from rulewright.chronicle.rules.character import Character
from rulewright.chronicle.rules.squares import NOWHERE, Square
from rulewright.chronicle.rules.vocabulary import Stat
from rulewright.chronicle.screens.cards import Card, belongings, passives, pools, rules_text
from rulewright.chronicle.screens.forecasts import Forecast
from rulewright.screen import plain

CARD_WIDTH = 16
_COLOURS = {"red": "bright_red", "blue": "bright_blue", "green": "bright_green", "yellow": "bright_yellow"}
_BAR = 8


def colour(view: Encounter, team: int) -> str:
    """A team that is named for a colour has it, and the others take what is left."""
    names = [view.seat_name(seat).lower() for seat in range(view.seats)]
    spare = iter([each for name, each in _COLOURS.items() if name not in names])
    return [_COLOURS.get(name) or next(spare) for name in names][team]


def tokens(view: Encounter) -> list[str]:
    """Two plain letters for each character, and no two alike."""
    found: list[str] = []
    for character in view.characters:
        letters = "".join(each for each in str(character) if each.isascii() and each.isalnum()) or "X"
        first, last = letters[0].upper(), letters[-1]
        wishes = [first + each.lower() for each in (last if last.isdigit() else "") + (letters[1:] or " ")]
        wishes += [first + each for each in ascii_lowercase]
        taken = {each.lower() for each in found}
        spare = (f"{number:02}" for number in count(1))
        found.append(next(each for group in (wishes, spare) for each in group if each.lower() not in taken))
    return found


def _window(size: int, room: int, centre: int) -> range:
    first = max(0, min(centre - room // 2, size - room))
    return range(first, min(size, first + room))


def draw_map(
    view: Encounter,
    marked: Collection[Square] = (),
    aimed: Collection[Square] = (),
    cursor: Square = NOWHERE,
    room: tuple[int, int] = (1000, 1000),
) -> Text:
    """`marked` squares can be walked to, and `aimed` ones targeted. A map too large for its room follows the cursor."""
    terrain, labels = view.terrain, tokens(view)
    standing = {each.square: each for each in view.living()}
    lying = {thing.square: thing for thing in view.things()}
    focus = view.turn.actor.square if cursor == NOWHERE else cursor
    columns = _window(terrain.width, max(1, (room[0] - 3) // 3), focus.x)
    rows = _window(terrain.height, max(1, room[1] - 1), focus.y)
    more = "↔" * (len(columns) < terrain.width) + "↕" * (len(rows) < terrain.height)
    text = Text.assemble((f"{more:<3}" + "".join(f"{x:>2} " for x in columns), "dim"), no_wrap=True)
    for y in rows:
        text.append(f"\n{y:>2} ", "dim")
        for square in (Square(x, y) for x in columns):
            who = standing.get(square)
            if who is not None:
                acts = who is view.turn.actor and not view.over
                cell = labels[who.number] + ("!" if square in aimed else "<" if acts else " ")
                style = f"{colour(view, who.team)} {'italic' if who.stealthed else 'bold'}"
            elif not view.is_floor(square):
                cell, style = "███", "grey50"
            elif (thing := lying.get(square)) is not None:
                cell = f"{'+' if square in marked or square in aimed else ' '}{type(thing).__name__[0].lower()}*"
                style = colour(view, thing.owner.home) + " italic" * thing.hidden
            else:
                cell, style = (" + ", "") if square in marked or square in aimed else (" · ", "grey50")
            style += " on dark_goldenrod" if square in aimed else " on dark_green" if square in marked else ""
            text.append(cell, f"{style} reverse" if square == cursor else style)
    return text


def _notes(character: Character) -> str:
    notes = [f"{each} {'?' if amount is None else amount}/{limit}" for each, amount, limit in pools(character)]
    statuses = Counter(title(type(status)).lower() for status in character.statuses())
    notes = [name if times == 1 else f"{name} x{times}" for name, times in statuses.items()] + notes
    return ", ".join(["AI"] * character.ai + notes)


def draw_teams(view: Encounter, focus: Character | None = None, room: int = 1000) -> Text:
    living = sorted(view.living(), key=lambda each: each.team)
    labels, lines = tokens(view), []
    width = min(12, max((plain(each).cell_len for each in living), default=0))
    for each in living:
        share = each.health / each.max_health
        filled = max(1, round(_BAR * share))
        name = plain(each, colour(view, each.team))
        name.truncate(width, overflow="ellipsis", pad=True)
        bar = "█" * filled, "green" if share > 0.5 else "yellow" if share > 0.25 else "red"
        lines.append(
            Text.assemble(
                (f"{labels[each.number]} ", f"bold {colour(view, each.team)}"),
                name,
                " ",
                bar,
                ("░" * (_BAR - filled), "grey50"),
                f" {each.health:>2}/{each.max_health:<2} ",
                plain(_notes(each), "cyan"),
            )
        )
    shown = _window(len(lines), room, living.index(focus) if focus in living else 0)
    return Text("\n", no_wrap=True, overflow="ellipsis").join(lines[index] for index in shown)


def _abilities(character: Character) -> list[type]:
    return [*character.abilities(), *passives(character)]


def draw_sheet(variant: Variant, character: Character) -> Text:
    """A character's stats, and the rules of all its abilities and statuses."""
    ordered = sorted(variant.catalogue.family(Stat), key=lambda stat: bool(stat.parts))
    stats = ", ".join(f"{stat} {character.stat(stat)}" for stat in ordered)
    lines = [plain(describe(character), "bold"), plain(stats, "dim")]
    lines += [Text.assemble(plain(f"{name}: ", "bold"), plain(text)) for name, text in belongings(character)]
    for kind in dict.fromkeys([*map(type, character.statuses()), *_abilities(character)]):
        lines.append(Text.assemble(plain(f"{title(kind)}: ", "bold"), plain(rules_text(variant, kind))))
    return Text("\n").join(lines)


def describe(character: Character) -> str:
    view = character.game
    powers = ", ".join(map(title, _abilities(character)))
    where = "unseen" if character.square == NOWHERE else f"at {character.square}"
    who = f"{character}, {character.role} for {view.seat_name(character.team)}"
    return f"{who}, {where}, with {', '.join(map(str, items_in_use(character)))}: {powers}."


def draw_cards(cards: list[Card], forecast: Callable[[Card], Forecast], chosen: int | None, room: int) -> Table:
    """As many as there is room for, around the chosen one."""
    panels, width = [], max(CARD_WIDTH, min(28, room // max(1, len(cards))))
    for index in _window(len(cards), max(1, room // CARD_WIDTH), chosen or 0):
        card = cards[index]
        lines = (
            plain(f"{index + 1} {card.name}", "bold"),
            plain(card.cost),
            plain(card.refusal or forecast(card).briefly()),
        )
        body = Text("\n", no_wrap=True, overflow="ellipsis").join(lines)
        border = "bold yellow" if index == chosen else "green" if card.actions else "grey50"
        box, style = DOUBLE if index == chosen else ROUNDED, "dim" if card.refusal else ""
        panels.append(Panel(body, box, subtitle=card.reach, width=width, border_style=border, style=style, padding=0))
    row = Table.grid()
    row.add_row(*panels)
    return row


def draw_options(labels: list[str], chosen: int | None = None) -> Text:
    """Those of a question. Options that are numbers get no number besides. A long list shows those near the chosen."""
    numbered = not all(label.isdigit() for label in labels)
    shown = range(len(labels)) if chosen is None else _window(len(labels), 12, chosen)
    return Text("   ").join(
        plain(f"[{n + 1}] " * numbered + labels[n], "reverse" if n == chosen else "") for n in shown
    )
