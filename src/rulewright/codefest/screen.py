"""The duel in the terminal."""

from __future__ import annotations

import re
from typing import Any

from rich.table import Table
from rich.text import Text

from rulewright import InputError, match_name
from rulewright.codefest.duel import Codefest
from rulewright.codefest.orders import ATTRIBUTES, Element, Move, Orders
from rulewright.engine.recording import Event
from rulewright.screen import Hint, Screen, plain

BAR = 30
HELP = """\
Type a move, with any orders before or after it, as in:  strength 20 luck 15 weapon fire crit attack
  attack (a), skill (s), block (b)    ATTACK beats SKILL beats BLOCK beats ATTACK
  strength N, vitality N, intellect N, luck N    the points on each, which back attack, block, skill and the dice
  all    every point behind this move        reset    take all points back
  weapon E, armour E    neutral, fire, water, air or earth        table    how the elements meet
  crit (c), invulnerable (i)    for this turn        ?  a hint        help        quit (q)"""
_WORDS = (
    *(move.name.lower() for move in Move),
    *ATTRIBUTES,
    "all",
    "reset",
    "weapon",
    "armour",
    "critical",
    "invulnerable",
)
_SHORT = {"a": "attack", "s": "skill", "b": "block", "c": "critical", "i": "invulnerable", "armor": "armour"}


def _word(typed: str, words: tuple[str, ...], what: str) -> str:
    starting = [word for word in words if word.startswith(typed)]
    return starting[0] if len(starting) == 1 else match_name(typed, words, what)


def read_orders(line: str, standing: Orders, points: int) -> tuple[Orders, bool]:
    """The orders after a typed line, and whether it named a move."""
    orders: dict[str, Any] = standing._asdict()
    words, moved, everything = iter(re.split(r"[\s,=]+", line.strip(" ,"))), False, False
    for typed in filter(None, words):
        word = _SHORT.get(typed) or _word(typed, _WORDS, "order")
        if word in ATTRIBUTES:
            amount = next(words, "")
            if not re.fullmatch("[0-9]{1,9}", amount):
                raise InputError(f"{word} needs a number of points, as in: {word} 10")
            orders[word] = int(amount)
        elif word in ("weapon", "armour"):
            orders[word] = Element[
                _word(next(words, ""), tuple(each.name.lower() for each in Element), "element").upper()
            ]
        elif word in ("all", "reset"):
            orders |= dict.fromkeys(ATTRIBUTES, 0)
            everything = word == "all"
        elif word in ("critical", "invulnerable"):
            orders[word] = True
        else:
            orders["move"], moved = Move[word.upper()], True
    if everything and not moved:
        raise InputError("`all` goes with a move, as in: attack all")
    if everything:
        orders[ATTRIBUTES[orders["move"].attribute]] = points
    if (spent := sum(orders[name] for name in ATTRIBUTES)) > points:
        raise InputError(f"That would be {spent} points, and you have {points}. `reset` takes them all back.")
    return Orders(**orders), moved


class DuelScreen(Screen):
    def open(self) -> None:
        self._standing = [Orders(Move.ATTACK), Orders(Move.ATTACK)]
        if "human" in self.names:
            self.console.print(plain(HELP, "dim"))

    def _name(self, seat: int) -> str:
        return self.names[seat] if self.names[0] != self.names[1] else f"{self.names[seat]} {seat + 1}"

    def tell(self, view: Codefest, seat: int | None, events: list[Event]) -> None:
        if view.turns:
            moves = [view.last_turn[each].move for each in (0, 1)]
            story = f"Turn {view.turns}: {self._name(0)} plays {moves[0]}, {self._name(1)} plays {moves[1]}. "
            if moves[0] == moves[1]:
                story += "No damage."
            else:
                loser = int(moves[0].beats(moves[1]))
                story += f"{self._name(1 - loser)} hits for {view.last_turn[loser].damage_taken}."
            self.console.print(plain(f"\n{story}", "bold"))
            for event in events:
                for change in event.changes if event.type == "rule" else ():
                    if event.rule not in ("Wound", "Knockout") and not change.what.startswith("take damage"):
                        self.console.print(plain(f"  {event.rule}: {change}", "dim"))
        self.console.print(self._fighters(view))

    def _fighters(self, view: Codefest) -> Table:
        grid = Table.grid(padding=(0, 1))
        for fighter in view.fighters:
            share = max(0, min(1, fighter.hp / view.hp))
            filled = max(round(BAR * share), fighter.hp > 0)
            bar = Text.assemble(
                ("█" * filled, "green" if share > 0.5 else "yellow" if share > 0.25 else "red"),
                ("░" * (BAR - filled), "dim"),
            )
            attributes = " ".join(f"{name[:3]} {getattr(fighter.last, name)}" for name in ATTRIBUTES)
            grid.add_row(plain(self._name(fighter.seat)), bar, f"{fighter.hp:>4} hp", plain(attributes, "dim"))
        return grid

    def ask(self, view: Codefest, seat: int, hint: Hint) -> Orders:
        fighter = view.fighters[seat]
        while True:
            orders = self._standing[seat]
            free = view.attribute_points - sum(orders[1:5])
            held = view.describe_action(seat, orders).partition(", ")[2]
            left = f"criticals {fighter.criticals}, invulnerabilities {fighter.invulnerabilities}"
            self.console.print(plain(f"{held}; {free} points free; {left}", "cyan"))
            line = self.read_line(f"{self._name(seat)}> ")
            if line in ("help", "h", ""):
                self.console.print(plain(HELP, "dim"))
            elif line in ("?", "hint"):
                self.show_hint(view, seat, hint)
            elif line == "table":
                self._show_elements(view)
            else:
                try:
                    orders, moved = read_orders(line, orders, view.attribute_points)
                except InputError as error:
                    self.refuse(str(error))
                    continue
                self._standing[seat] = orders._replace(critical=False, invulnerable=False) if moved else orders
                if moved:
                    if self.names.count("human") > 1 and self.console.is_terminal:
                        self.console.clear()  # The other player must not read these orders.
                        self.console.print(self._fighters(view))
                    return orders

    def _show_elements(self, view: Codefest) -> None:
        table = Table("weapon \\ armour", *(each.name for each in Element), box=None)
        for weapon in Element:
            table.add_row(weapon.name, *(f"{view.percent(weapon, armour)}%" for armour in Element))
        self.console.print(table)
