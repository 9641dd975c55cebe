import shutil
from pathlib import Path

import pytest

from rulewright import check, new_bot, simulate
from rulewright.arena.history import game_replay

EXAMPLES = Path(__file__).parents[2] / "examples" / "bots"
GAME = """
from dataclasses import dataclass
from typing import NamedTuple
from rulewright import Entity, Game, Hidden, PerSeat

@dataclass(frozen=True)
class Bid:
    coins: int
    boldly: bool = False

class Spend(NamedTuple):
    coins: int

class Stall(Entity):
    def __str__(self):
        return "stall"

class Market(Game[Spend]):
    menu_size = 2
    stalls: PerSeat[Stall]
    luck: Hidden[PerSeat[int]]
    spent: dict[str, int]
    word: str

    def action_at(self, index):
        return Spend(index + 1)

    def allows(self, action):
        return 1 <= action.coins <= 2

    def apply(self, action):
        self.spent["coins"], self.word = self.spent.get("coins", 0) + action.coins, "sold"
        self.luck[self.seat] = self.dice.roll(6)
        other = 1 - self.seat
        if (counter := self.ask(other, [Bid(1), Bid(5, True)], "Outbid?", optional=True)) is not None:
            self.reward(other, counter.coins)
        if self.ask(other, [self.stalls[0], self.stalls[1]], "Which stall?") is self.stalls[1]:
            self.reward(other, 10)
        if self.turns == 1:
            self.end_game("closed")
        self.end_turn()
"""
PYTHON = """
import copy
from rulewright import Bot
from market import Bid, Spend

class Mine(Bot):
    def choose(self, view):
        if view.question is None:
            return Spend(2)
        assert view.question.prompt in ("Outbid?", "Which stall?")

        def payoff(option):
            ahead = copy.deepcopy(view)
            ahead.submit(view.seat, option)
            ahead.step()
            return ahead.payoff(view.seat)

        return {}
"""
JAVASCRIPT = """
module.exports = class Bot {
  choose(view, options, prompt) {
    if (prompt === null) return options[1];
    const seen = view.word === "sold" && view.spent.coins > 0 && view.luck.includes(null);
    if (!seen) throw new Error(JSON.stringify(view));
    return prompt === "Outbid?" ? options.find((bid) => bid?.boldly) : options[1];
  }
};
"""
SPEAKER = """
import json, sys
for line in sys.stdin:
    message = json.loads(line)
    rows = list(zip(message.get("prompts", ()), message.get("options", ())))
    actions = {{"coins": [1] * len(rows), "action": [{} for prompt, options in rows]}}
    print(json.dumps({{"reply": message["id"], "actions": actions}}), flush=True)
"""


@pytest.fixture
def market(contest):
    (game := contest.root / "market.py").write_text(GAME)
    return game


def test_bots_in_any_language_see_a_question_s_prompt_and_options(contest, market, program):
    program("node")
    contest.file("thinker.py", PYTHON.format("max(view.question.options, key=payoff)"))
    contest.file("wrong.py", PYTHON.format("Bid(3)"))
    Path(shutil.copytree(EXAMPLES / "javascript", contest.folder / "script"), "bot.js").write_text(JAVASCRIPT)
    contest.program("declines", SPEAKER.format("None if prompt == 'Outbid?' else options[0]"))
    contest.program("mistaken", SPEAKER.format("'nothing'"))

    result = contest.run(game=market, games=2)

    means = {name: result.meetings[name, "thinker"].mean_payoff for name in ("script", "declines")}
    assert means == {"script": 15, "declines": 0} and result.meetings["thinker", "script"].mean_payoff == 15
    found = {each.name: each.reason for each in result.troubles}
    assert found.keys() == {"wrong", "mistaken"} and "one of the question's options" in found["mistaken"]
    assert game_replay(contest.db, ["script", "thinker"], 1, game=market).outcome == "draw"


def test_a_new_bot_plays_a_game_that_is_written_as_its_rulebook_reads(contest):
    rules = "from rulewright import Game\nclass Pennies(Game):\n    def play(self):\n"
    rules += "        one, other = self.ask_all([[False, True]] * 2, 'Heads?')\n        self.win(int(one != other))\n"
    (game := contest.root / "pennies.py").write_text(rules)
    bot = new_bot(game, contest.folder / "ann.py")[0]

    checked = check(game, bot, games=20, seed=1)

    assert checked.accepted and checked.repeats, checked.problems
    assert simulate(game, players=[bot], games=20, confine=True).games == 20
