"""The players that a verdict is checked under, from `random` up to the strongest that the time affords.

What a role or a card is worth depends on who plays it, so one player's figures prove little, however exact they are.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from itertools import combinations
from math import inf
from pathlib import Path
from typing import Literal

from rulewright.engine import control
from rulewright.engine.errors import DefinitionError, InputError
from rulewright.engine.outcomes import Outcome
from rulewright.engine.shell import shell_words
from rulewright.engine.variant import Variant
from rulewright.lab.effort import Effort
from rulewright.lab.executor import Case, Executor, Stage, Task, repeatable, with_values
from rulewright.lab.scores import Reading, reading_of
from rulewright.players.trained import find_trained
from rulewright.runner.players import (
    SEARCHING,
    TRAINED,
    PlayerName,
    Players,
    Request,
    find_player,
    is_trained,
    named_bots,
    split_players,
)
from rulewright.runner.tally import Tally
from rulewright.stats.intervals import Rate
from rulewright.stats.progress import Meter, Progress

Verdict = Literal["strong", "weak", "even", "depends on skill", "unconfirmed"]

MOST_MINUTES = 100_000
SECONDS_IN_MINUTE = 100
"""Of one core: two cores for a minute, less what compiling takes."""
SIMULATIONS = 32, 128, 512, 2_048
FEWEST_GAMES, ENOUGH_GAMES = 300, 1_500
"""A player must afford the first to be used at all. A search is made stronger only while it affords the second."""
FEW_GAMES = 60
"""Enough to tell how long games take."""
GOOD_SIMULATIONS = 128
SECOND_OPINION = 0.5
"""As a share of the leader's time, on top of it."""
_LEADER, _OTHERS, _CHALLENGE = 0.7, 0.2, 0.05
"""Shares of the time."""
_CHALLENGED_SEATS = 4
_PILOT_GAMES, _STALLING_GAMES, _CHALLENGE_GAMES = 8, 200, 400
_SEARCH = "mcts.simulations"
_SKILL_SETTINGS = "greedy.", "trained.", "mcts."
"""Parameters that may be set although only one skill has them."""


@dataclass(frozen=True)
class Skills:
    """Whom a result describes."""

    players: list[str]
    """The weakest first. The result's own figures are those of the last."""
    note: str
    train: str | None
    """Where no good player is at hand, the command that makes one."""

    def lines(self) -> list[str]:
        return [*[self.note] * bool(self.note), *[f"To train a player: {self.train}"] * bool(self.train)]


@dataclass(frozen=True)
class Skill:
    name: str
    stage: Stage = field(repr=False)
    seconds: float = 0.0
    """For one game on one core, as estimated. 0 for players that were asked for, whose time is not counted."""

    @property
    def request(self) -> Request:
        return self.stage.request

    @property
    def simulations(self) -> int:
        return self.stage.variant.values.get(_SEARCH, 0) if self.seconds else 0

    def seated_at(self, request: Request) -> Request:
        """Another request of the same game, with these players."""
        own = {name: value for name, value in (self.request.set or {}).items() if _belongs_to_a_skill(name)}
        return with_values(replace(_without_skill_settings(request), players=self.request.players), own)

    def searching(self, simulations: int) -> Skill:
        stage = Stage(with_values(self.request, {_SEARCH: simulations}))
        stage.share_code_with(self.stage)
        return Skill(self.name, stage, self.seconds * simulations / self.simulations)

    def __str__(self) -> str:
        return f"{self.name} ({self.simulations:,} simulations)" if self.simulations else self.name


@dataclass(frozen=True)
class Ladder:
    skills: list[Skill]
    """The weakest first."""
    seconds: float = inf
    """Of one core, for all of them."""
    note: str = ""
    train: str | None = None
    deeper: Callable[[], Skill | None] = field(default=lambda: None, compare=False)
    """Finds a search that looks further than the leader, and affords only a second opinion."""
    untrained: Callable[[], Skill | None] = field(default=lambda: None, compare=False)
    """Where a trained player leads, finds a search that was not taught to finish its games, and affords a few."""

    @classmethod
    def of(cls, skills: list[Skill], seconds: float = inf) -> Ladder:
        if len(skills) == 1:
            return cls(skills, seconds, f"This describes {skills[0]} only.")
        weaker = in_words(skill.name for skill in skills[:-1])
        return cls(skills, seconds, f"The figures are for {skills[-1]}, and were checked under {weaker} too.")

    @property
    def leader(self) -> Skill:
        return self.skills[-1]

    @property
    def lacks_lookahead(self) -> bool:
        """Neither a search nor a trained player was affordable. Those that were may agree, and all be wrong."""
        return bool(self.train) and not (self.leader.simulations or self.leader.name.endswith(TRAINED))

    def games(self, skill: Skill, most: int = 10**12, share: float = 1.0) -> int:
        """How many games a skill affords with a share of its own time. One that is not a rung has the leader's."""
        if not skill.seconds:
            return most
        own = _OTHERS / (len(self.skills) - 1) if skill in self.skills[:-1] else _LEADER
        return min(most, max(2, int(float(f"{self.seconds * own * share / skill.seconds:.2g}"))))

    def affording(self, games: int, share: float) -> Skill:
        """The strongest that can play so many games in a share of the leader's time: it may be a lighter search."""
        lighter = [self.leader.searching(each) for each in SIMULATIONS if each < self.leader.simulations]
        for skill in [*self.skills[:-1], *lighter, self.leader][::-1]:
            if skill.seconds * games <= self.seconds * _LEADER * share:
                return skill
        return self.skills[0]

    def part(self, share: float) -> Ladder:
        return replace(self, seconds=self.seconds * share)

    def alone(self, skill: Skill) -> Ladder:
        """For an experiment in which one skill has the leader's time."""
        return replace(self, skills=[skill])

    def described(self) -> Skills:
        return Skills([skill.name for skill in self.skills if skill.name], self.note, self.train)


def verdict_of(readings: Sequence[Reading], even: float, margin: float) -> Verdict:
    """From the weakest skill to the strongest. `margin` is a difference too small to matter."""
    leans = [1 if each.low > even + margin else -1 if each.high < even - margin else 0 for each in readings]
    if len(set(leans)) == 1:
        return "strong" if leans[0] > 0 else "weak" if leans[0] < 0 else "even"
    gaps = [one.less(other) for one, other in combinations(readings, 2)]
    differ = any(abs(gap.rate) > max(margin, gap.half) for gap in gaps)
    return "depends on skill" if differ or leans[-1] else "even"


def check_budget(request: Request, skills: Players, minutes: float) -> None:
    if request.players and skills:
        raise InputError("Give --players for one set of players, or --skills for several in turn, but not both.")
    if not 0 < minutes <= MOST_MINUTES:
        raise InputError(f"--minutes must be above 0 and at most {MOST_MINUTES:,}, not {minutes:g}.")


def first_stage(request: Request) -> Stage:
    """For checking the input before any work. It has the players that were named, or else the game's usual ones."""
    return Stage(request if request.players else _without_skill_settings(request))


def names_players(request: Request, varied: Iterable[str] = ()) -> bool:
    """To set or vary a parameter of the game's usual players is to name them too."""
    if request.players:
        return True
    variant = first_stage(request).variant
    return not {*variant.changed_values(), *varied} <= set(variant.with_extras().catalogue.params)


def ladder_of(
    request: Request,
    *,
    minutes: float = 1.0,
    skills: Players = None,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress | None = None,
    case: Case = Case(),  # noqa: B008
    varied: Collection[str] = (),
    enough: int = ENOUGH_GAMES,
) -> Ladder:
    """Plays a few games of `case` to choose the skills, unless the request names its players.

    `varied` are the parameters that the study will change. A search is strengthened while it affords `enough` games.
    """
    check_budget(request, skills, minutes)
    stage = first_stage(request)
    variant, names = stage.variant, [player.name for player in stage.players]
    if names_players(request, varied):
        who = " against ".join(names) if len(set(names)) > 1 else names[0]
        note = f"This describes {who} only. Leave out --players to check it at several skills."
        return Ladder([Skill(who, stage)], note=note if request.players else f"This describes {who} only.")
    if not skills and control.menu_size(variant.template) == 1 and not variant.catalogue.asks:
        return Ladder([Skill(names[0], stage)], note="Players have no choices in this game, so skill plays no part.")
    named = split_players(skills)
    if len({find_player(variant, each).name for each in named}) < len(named):
        raise InputError("--skills names one player twice.")
    unfamiliar = bool(varied or variant.changed_values() or variant.table)
    climb = _Climb(request, variant, case, seed, jobs, progress, SECONDS_IN_MINUTE * minutes, enough, unfamiliar)
    return climb.ladder(named)


@dataclass
class _Climb:
    """Finds out which players there are, what they cost, and whether each really beats the one before."""

    request: Request
    variant: Variant
    case: Case
    seed: int
    jobs: int | None
    progress: Progress | None
    seconds: float
    enough: int
    unfamiliar: bool
    """The study has a setup, or sets or varies parameters of the rules."""

    def __post_init__(self) -> None:
        self._refusals: list[str] = []
        self._gains: dict[str, Reading] = {}
        self._random = Stage(self._request_for(["random"]))
        with repeatable(self._random.request):
            self._effort = Effort.of(*self._random.resolve(self.case), self.seed)
        self._random_turns = self._turns(self._random, _CHALLENGE_GAMES)

    def ladder(self, named: Sequence[PlayerName]) -> Ladder:
        if named:
            return self._as_named([self._skill(each) for each in named])
        bots, skills = named_bots(self.variant), [self._skill("random")]
        if "greedy" in bots and (greedy := self._affordable("greedy")):
            skills.append(greedy)
        trained = self._affordable(TRAINED) if TRAINED in bots else None
        if trained and self._climbs(skills, trained):
            # It searches too, and its games are cheap. Only a deeper search that surely beats it is worth their loss.
            searching = self._affordable(SEARCHING + TRAINED) if self._affords_deeper_search(trained) else None
            if searching and searching.simulations >= GOOD_SIMULATIONS and self._challenge(searching, trained).low > 0:
                skills.append(searching)
        elif searching := self._affordable(SEARCHING + TRAINED if TRAINED in bots and not trained else "mcts"):
            self._climbs(skills, searching)
        plain = self._affordable("mcts") if skills[-1].name.endswith(TRAINED) else None
        if plain and self._outdoes(plain, skills[-1]):
            skills = [*(each for each in skills if each.name != SEARCHING + TRAINED), plain]
            if skills[-2].name != TRAINED:
                self._gains[plain.name] = self._challenge(plain, skills[-2])
        ladder = replace(Ladder.of(skills, self.seconds), deeper=partial(self._deeper_than, skills[-1]))
        if skills[-1].name.endswith(TRAINED):
            ladder = replace(ladder, untrained=partial(self._affordable, "mcts", FEW_GAMES))
        doubt = self._doubt(skills)
        return replace(ladder, note=f"{ladder.note} {doubt}", train=self._train_command()) if doubt else ladder

    def _outdoes(self, search: Skill, trained: Skill) -> bool:
        """Whether a search that has learnt nothing should lead. A trained player can be wrong, and sure of it.

        Away from the usual parameters and setup it is presumed to be, unless it proves the stronger.
        """
        gains = list(self._gains_by_seat(search, trained, _CHALLENGED_SEATS))
        if any(gain.low > 0 for gain in gains):
            return True
        is_good = search.simulations >= min(GOOD_SIMULATIONS, trained.simulations or inf)
        return self.unfamiliar and is_good and reduce(Reading.averaged_with, gains).high >= 0

    def _deeper_than(self, leader: Skill) -> Skill | None:
        search = self._affordable(SEARCHING + TRAINED) if leader.name == TRAINED else leader
        if search is None or not search.simulations:
            return None
        deeper = search.searching(4 * leader.simulations if search is leader else self._fewest_over_trained())
        return deeper if self._affords(deeper.seconds / SECOND_OPINION, FEWEST_GAMES) else None

    def _as_named(self, skills: list[Skill]) -> Ladder:
        ladder = Ladder.of(skills, self.seconds)
        if len(skills) == 1 or self._challenge(skills[-1], skills[-2]).high >= 0:
            return ladder
        doubt = f"But {skills[-1].name} clearly loses to {skills[-2].name}, so these are not figures for strong play."
        return replace(ladder, note=f"{ladder.note} {doubt}")

    def _climbs(self, skills: list[Skill], challenger: Skill) -> bool:
        """Puts it on top, unless it clearly loses to the one that is there."""
        gain = self._gains[challenger.name] = self._challenge(challenger, skills[-1])
        if gain.high < 0:
            self._refusals.append(f"{challenger.name} loses to {skills[-1].name} here.")
        elif challenger.name == TRAINED and self._stalls(challenger, skills[-1]):
            self._refusals.append(f"{TRAINED} leaves too many games unfinished here.")
        else:
            skills.append(challenger)
        return skills[-1] is challenger

    def _stalls(self, challenger: Skill, holder: Skill) -> bool:
        """It was taught to finish, so that would be a fault of its own, and say nothing of the game."""
        own, usual = (
            Rate.of(self._play(each.stage, _STALLING_GAMES).counts[Outcome.UNFINISHED], _STALLING_GAMES)
            for each in (challenger, holder)
        )
        return own.low > usual.high

    def _fewest_over_trained(self) -> int:
        """Simulations. A trained player searches too, so `mcts` adds to it only with a good deal more."""
        return max(2 * self._effort.trained_simulations(), GOOD_SIMULATIONS)

    def _affords_deeper_search(self, trained: Skill) -> bool:
        own = self._effort.trained_simulations()
        deeper = next((each for each in SIMULATIONS if each >= self._fewest_over_trained()), inf)
        return self._affords(trained.seconds * deeper / own, self.enough)

    def _request_for(self, players: Sequence[PlayerName]) -> Request:
        bare = replace(_without_skill_settings(self.request), players=list(players))
        prefixes = tuple(f"{self._settings_of(each)}." for each in players)
        own = {name: each for name, each in (self.request.set or {}).items() if _folded(name).startswith(prefixes)}
        return with_values(bare, own)

    def _settings_of(self, player: PlayerName) -> str:
        name = _folded(player).partition(":")[0]
        return TRAINED if name != "mcts" and is_trained(self.variant, player) else name

    def _play(self, stage: Stage, games: int) -> Tally:
        with Executor(stage, self.jobs) as executor:
            return executor.all_tallies([Task(self.case, self.seed, 0, games)], Meter(self.progress, games))[0]

    def _turns(self, stage: Stage, games: int) -> float:
        return self._play(stage, games).turns / games

    def _cost(self, name: PlayerName, turns: float, simulations: int) -> float:
        return self._effort.seconds(str(name).strip(), turns, self._random_turns, simulations)

    def _affords(self, seconds: float, games: int) -> bool:
        return seconds * games <= self.seconds * _LEADER

    def _skill(self, name: PlayerName) -> Skill:
        """A search gets the most simulations that it can afford, unless they were set."""
        if name == "random":
            return Skill("random", self._random, self._cost(name, self._random_turns, 0))
        request = self._request_for([name])
        is_free = _folded(name).partition(":")[0] == "mcts" and _SEARCH not in map(_folded, request.set or {})
        stage = Stage(with_values(request, {_SEARCH: SIMULATIONS[0]}) if is_free else request)
        seconds = self._cost(name, self._turns(stage, _PILOT_GAMES), stage.variant.values.get(_SEARCH, 0))
        skill = Skill(stage.players[0].name, stage, seconds)
        more = [each for each in SIMULATIONS[1:] if self._affords(seconds * each / SIMULATIONS[0], self.enough)]
        return skill.searching(more[-1]) if is_free and more else skill

    def _affordable(self, name: str, games: int = FEWEST_GAMES) -> Skill | None:
        """Good players may end a game sooner than random ones, so only what is far too slow goes untried."""
        if not self._affords(self._cost(name, self._random_turns / 4, SIMULATIONS[0]), games):
            return None
        try:
            skill = self._skill(name)
        except (InputError, DefinitionError) as refusal:
            self._refusals.append(f"{name} cannot play it: {str(refusal).splitlines()[0]}")
            return None
        return skill if self._affords(skill.seconds, games) else None

    def _challenge(self, challenger: Skill, holder: Skill) -> Reading:
        """What a seat gains when the challenger takes it over from the holder: the first, or if in doubt two."""
        gains = self._gains_by_seat(challenger, holder, 2)
        first = next(gains)
        return first if first.low > 0 else reduce(Reading.averaged_with, gains, first)

    def _gains_by_seat(self, challenger: Skill, holder: Skill, most_seats: int) -> Iterator[Reading]:
        variant = holder.stage.resolve(self.case)[0]
        games = min(_CHALLENGE_GAMES, max(20, int(self.seconds * _CHALLENGE * variant.seats / challenger.seconds)))
        usual = self._play(holder.stage, games)
        for seat in range(min(variant.seats, most_seats)):
            sides = [challenger if each == seat else holder for each in range(variant.seats)]
            players = [split_players(each.request.players)[0] for each in sides]
            mixed = with_values(replace(holder.request, players=players), challenger.request.set or {})
            tally = self._play(Stage(mixed) if variant.seats > 1 else challenger.stage, games)
            yield reading_of(variant, tally, seat).less(reading_of(variant, usual, seat))

    def _doubt(self, skills: list[Skill]) -> str:
        """Why the strongest may still be no good player, if it may."""
        leader, trained = skills[-1], find_trained(self.variant)
        if trained and trained.stale and any(skill.name.endswith(TRAINED) for skill in skills):
            return "The trained player learnt other rules than these, so strong play may differ."
        if leader.name.endswith(TRAINED):
            return ""
        if leader.simulations < GOOD_SIMULATIONS:
            return " ".join(["No good player is at hand, so strong play may differ.", *self._refusals])
        if skills[-2].name == TRAINED:
            return ""
        where = "With the setup's own lineup" if self.variant.template.lineup() else "In this setup"
        why = "choices matter little there, or no good player is at hand"
        unproven = f"{where} it did not clearly beat {skills[-2].name}, so {why}."
        return unproven * (self._gains[leader.name].low <= 0)

    def _train_command(self) -> str:
        options = replace(_without_skill_settings(self.request), players=None).options()
        earlier = ["--from", TRAINED] if TRAINED in named_bots(self.variant) else []
        return shell_words(["rulewright", "train", *options, *earlier, "--minutes", 10])


def in_words(names: Iterable[str]) -> str:
    *most, last = names
    return f"{', '.join(most)} and {last}" if most else last


def _folded(name: str | Path | type) -> str:
    return str(name).strip().casefold()


def _belongs_to_a_skill(name: str) -> bool:
    return _folded(name).startswith(_SKILL_SETTINGS)


def _without_skill_settings(request: Request) -> Request:
    values: Mapping[str, object] = request.set or {}
    if not isinstance(values, Mapping):
        return request  # Resolving it tells what is wrong.
    return replace(request, set={name: value for name, value in values.items() if not _belongs_to_a_skill(name)})
