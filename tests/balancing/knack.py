"""A game in which one tool is only as good as its user, with odds that can be read off its parameters."""

from rulewright import Array, Game, Param, PerSeat, Setup, size

TOOLS = ("sword", "stick", "club", "trick")
RIGHT = 2


class Knack(Game[int]):
    """Each seat makes one of four moves. In percent, the first then wins 50 plus its lead in strength.

    The trick has its strength only after the right move, and otherwise none.
    """

    menu_size = 4
    sword, stick, club, trick = Param(30), Param(0), Param(15), Param(30)
    lineup_noun = "tool"

    tools: Setup[Array[int]] = size(2)
    strengths: PerSeat[int]

    def configure(self, table):
        self.notes["tools"] = table.get("tools", [["trick"], ["club"]])
        for seat, (tool,) in enumerate(self.notes["tools"]):
            self.tools[seat] = TOOLS.index(tool)

    def apply(self, action):
        strengths = self.sword, self.stick, self.club, self.trick * (action == RIGHT)
        self.strengths[self.seat] = strengths[self.tools[self.seat]]
        if self.seat == 1:
            self.win(0 if self.dice.chance(50 + self.strengths[0] - self.strengths[1]) else 1)
        self.end_turn()

    def lineup_choices(self):
        return list(TOOLS)

    def lineup(self):
        return self.notes["tools"]

    def with_lineup(self, lineup):
        return {"tools": lineup}
