"""A race with one fault for each switch, and none while they are all off."""

from enum import Enum

from rulewright import Entity, EventType, Feature, Game, Param, PerSeat, Rule, measure

TURN, STRIDE, ECHO = EventType("turn"), EventType("stride"), EventType("echo")


class Gait(Enum):
    WALK = 0
    LEAP = 1


class Runner(Entity):
    place: int

    def owning_seat(self):
        return self.game.runners.place_of(self)


class Walk(Rule):
    """Go 1 to {most} squares."""

    most = Param(3, least=1)

    def activate(self, character):
        self.queue.publish(STRIDE, character, character, self.dice.roll(self.most))


class Leap(Rule):
    """Go {length} squares, {luck}% of the time."""

    length, luck = Param(4), Param(50, most=100)

    def activate(self, character):
        if self.dice.chance(self.luck):
            self.queue.publish(STRIDE, character, character, self.length)
        else:
            self.game.count_failure(Leap, self.game.seat)


class Tailwind(Rule):
    """Every stride of the first seat is longer by {first}, and every other by {others}."""

    overrides = STRIDE
    first, others = Param(1), Param(1)

    def notify(self, event):
        event.amount += self.others if event.target.owning_seat() else self.first


class Mud(Rule):
    """A stride from square {square} may be lost."""

    overrides = STRIDE
    square = Param(3)

    def notify(self, event):
        if event.target.place == self.square and self.dice.chance(50):
            event.cancel()


class Moves(Rule):
    """A stride moves its runner."""

    on = STRIDE

    def notify(self, event):
        event.target.place += event.amount


class Weather(Rule):
    """Odds that play works out, and odds that are written down and seldom reached."""

    on = TURN
    rain, storm, calm, broken_at = Param(30), Param(10), Param(90), Param(-1)

    def notify(self, event):
        rain = self.rain
        event.amount = 1 + self.dice.by_percent((rain, 1), (70, 0))  # worked out
        if event.target.place > 10**6:
            self.dice.by_percent((self.storm, 1), (self.calm, 0))  # written down
        if event.target.place == self.broken_at:
            event.amount //= 0  # broken


class Echo(Rule):
    """An echo is answered {times} times."""

    on = (TURN, ECHO)
    times = Param(1)

    def notify(self, event):
        if event.type is TURN or event.amount < self.times:
            self.queue.publish(ECHO, event.target, None, 1 if event.type is TURN else event.amount + 1)  # loops


class Faire(Game[Gait]):
    """The first to square {goal} wins. A <coin> says who starts."""

    character_class = Runner
    fixed_rules = (Tailwind, Mud, Moves, Weather, Echo)
    goal, may_leap, unused = Param(20, least=1), Param(1, most=1), Param(5)
    runners: PerSeat[Runner]

    def start(self):
        self.seat = self.dice.below(2)

    def allows(self, action):
        return action is Gait.WALK or self.may_leap == 1

    def apply(self, action):
        runner = self.runners[self.seat]
        self.queue.publish(TURN, runner)
        if action is Gait.WALK:
            self.count_choice(Walk, self.seat)
            self.queue.run(self.queue.create(Walk, runner))
        else:
            self.count_choice(Leap, self.seat)
            self.queue.run(self.queue.create(Leap, runner))
        if runner.place >= self.goal:
            self.win(self.seat)
        self.end_turn()

    def list_features(self):
        return [Feature(Walk, chosen=True), Feature(Leap, chosen=True)]

    @measure
    def place(self, seat) -> int:
        """Where the runner stood at the end."""
        return self.runners[seat].place

    @measure
    def pace(self) -> float:
        return (self.runners[0].place + self.runners[1].place) / self.turns
