"""How the engine and the tools drive a game, interpreted or compiled.

These are functions and not methods of Game, so that a game may have a `step` or a `value` of its own.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypeVar

from rulewright.engine import coroutines, knowledge, questions
from rulewright.engine.constants import Constant, Param
from rulewright.engine.errors import DefinitionError, IllegalActionError
from rulewright.engine.layout import where
from rulewright.engine.machine import address, clear_cells, is_compiled, lowest_bit, peek, poke, run_resumably, view_at
from rulewright.engine.outcomes import Ending, Outcome
from rulewright.engine.packing import clear_scratch as clear_scratch
from rulewright.engine.packing import copy_state as copy_state
from rulewright.engine.packing import position_runs as position_runs
from rulewright.engine.packing import state_runs as state_runs
from rulewright.engine.questions import is_waiting as is_waiting
from rulewright.engine.questions import menu_size as menu_size
from rulewright.engine.queue import EVENT_BUDGET, MOST_COUNTED_ACTIONS
from rulewright.engine.shapes import Answer
from rulewright.engine.stack import allow_events
from rulewright.engine.state import Kind

if TYPE_CHECKING:
    from rulewright.engine.game import Game

A = TypeVar("A")
K = TypeVar("K", bound=Kind)

MOST_SEATS = 8
MOST_DECISIONS = 100_000
"""In one turn. Past this the game is unfinished."""
MOST_IDLE_ROUNDS = 100
LARGEST_PAYOFF = 1e100
"""Sums of squares must stay finite."""
BLANK_WIDTH = 6
"""The cells that every Rule has."""


def reset(game: Game[Any], key: int) -> None:
    """Begins a game whose rules draw from the stream `key`."""
    for span in game._catalogue.state_spans:
        clear_cells(game, span.start, span.fixed)
    game.dice.seed(key)
    if game._mode.recalls:
        knowledge.forget(game)
    begin_step(game)
    if game._catalogue.asks:
        run_rules(game, True)
    else:
        _open(game)
    end_step(game)


def _open(game: Game[Any]) -> None:
    if game._catalogue.has_start:
        game.start()
    if game._catalogue.plays:
        game.play()  # type: ignore[attr-defined]
        if not game.over:
            game.turns += game._decisions > 0
            _rank_by_payoff(game)


def run_rules(game: Game[Any], opening: bool) -> None:
    """In a game that asks: from the start, an action or an answer, up to the next question or decision."""
    if is_compiled():
        run_resumably(_rules, game, opening, is_waiting(game))
    else:
        coroutines.run(game, _rules, opening)


def _rules(game: Game[Any], opening: bool) -> None:
    if opening or game._catalogue.plays:
        _open(game)
    else:
        _play_actions(game)


def _stop_waiting(game: Game[Any]) -> None:
    """A rule goes on after the game's end only as far as its next question."""
    questions.drop(game)
    game._depth, game._running = 0, None
    if not is_compiled():
        coroutines.abandon(game)


def decides(game: Game[Any], seat: int) -> bool:
    return game.simultaneous or seat == game.seat


def accepts(game: Game[A], seat: int, action: A) -> bool:
    """Whether `seat` must decide now, and may do this."""
    if game.over or not (0 <= seat < game.seats and decides(game, seat)):
        return False
    if is_waiting(game):
        return questions.is_offered(game, seat, action)
    if game._catalogue.plays or isinstance(action, Answer):
        return False
    if game._catalogue.asks and not _is_action(game, action):
        return False
    if game.action_class is int and not 0 <= action < game.menu_size:  # type: ignore[operator]
        return False
    clear_scratch(game)
    if not game.simultaneous:
        return game.allows(action)
    game.seat = seat
    allowed = game.allows(action)
    game.seat = 0
    return allowed


def _is_action(game: Game[Any], action: object) -> bool:
    """And not an option, which a bot may give only at a question."""
    own = game.action_class
    return isinstance(action, own) or (
        isinstance(action, tuple) and not isinstance(action, Answer) and issubclass(own, tuple)
    )


def check(game: Game[A], seat: int, action: A) -> None:
    if not accepts(game, seat, action):
        raise IllegalActionError(explain_refusal(game, seat, action))


def submit(game: Game[A], seat: int, action: A) -> None:
    """Notes a seat's action, for `step`."""
    check(game, seat, action)
    game._chosen[seat] = action


def explain_refusal(game: Game[A], seat: int, action: A) -> str:
    """Why `accepts` says no, in the rules' own words where they have any. Never compiled."""
    if game.over:
        return "The game is over."
    if not (0 <= seat < game.seats and decides(game, seat)):
        return "It is not this seat's turn to decide."
    if (question := questions.question_of(game)) is not None:
        words = [game.describe_action(seat, each) for each in questions.answers(game)]
        listed = ", ".join(words) if seat == question.seat else "wait"
        about = f" for {question.prompt!r}" * bool(question.prompt)
        return f"That is not among the options{about}: {listed}."
    if game._catalogue.asks and not _is_action(game, action):
        return "No question is being asked."
    before, game.seat = game.seat, seat
    try:
        in_menu = game.action_class is not int or 0 <= action < game.menu_size  # type: ignore[operator]
        reason = game.describe_refusal(seat, action) if in_menu else f"the actions are 0 to {game.menu_size - 1}"
    finally:
        game.seat = before
    label = game.describe_action(seat, action) if in_menu else action
    return f"{label} is not allowed now{reason and ': '}{reason.removesuffix('.')}."


def list_options(game: Game[Any], seat: int) -> None:
    """Fills `game._options` with the menu entries that a seat may choose."""
    before, game.seat = game.seat, seat
    game.list_options()
    game.seat = before


def action_at(game: Game[A], seat: int, entry: int) -> A:
    before, game.seat = game.seat, seat
    action = game.action_at(entry)
    game.seat = before
    return action


def submit_entry(game: Game[Any], seat: int, entry: int) -> None:
    submit(game, seat, action_at(game, seat, entry))


def play_in_order(game: Game[A], action: A) -> None:
    """Takes the action of `game.seat`, unchecked. Seats that choose at once come here in order, and the last steps."""
    game._chosen[game.seat] = action
    if game.simultaneous and game.seat + 1 < game.seats:
        game.seat += 1
    else:
        step(game)


def step(game: Game[Any]) -> None:
    """Plays the submitted actions, up to the next decision."""
    begin_step(game)
    game._decisions += 1
    if is_waiting(game):
        _note_answer(game, game._pending.asked - 1)
    if game._catalogue.asks:
        run_rules(game, False)
    else:
        _play_actions(game)
    if game._decisions >= MOST_DECISIONS and not (game.over or game._mode.enumerated):
        if game.turns == 0:
            raise DefinitionError(
                f"{where(type(game), 'apply')}: the first turn has had {MOST_DECISIONS:,} decisions, and is not over. "
                "Call `self.end_turn()`, or end the game."
            )
        finish(game, Outcome.UNFINISHED)
    end_step(game)


def _play_actions(game: Game[Any]) -> None:
    if game.simultaneous and game._catalogue.asks:  # An answer takes the place of the action in `_chosen`.
        _play_together(game, [game._chosen[seat] for seat in range(game.seats)])
    elif game.simultaneous:
        _play_together(game, game._chosen)
    elif 0 <= game.seat < game.seats:
        _apply(game, game.seat, game._chosen[game.seat])
    else:
        raise DefinitionError(f"{where(type(game), 'apply')}: there is no seat {game.seat}. Add `% self.seats`.")


def _play_together(game: Game[Any], actions: Any) -> None:
    for seat in range(game.seats):
        game.seat = seat
        if game._catalogue.asks:
            game._chosen[seat] = actions[seat]
        _apply(game, seat, actions[seat])
    game.seat = 0
    game.resolve()


def _note_answer(game: Game[Any], seat: int) -> None:
    code = questions.code_answered(game, game._chosen[seat])
    if game._recorder is not None:
        game._recorder.decided(seat, Answer(code))
    if game._mode.recalls:
        knowledge.hear_answer(game, seat, code, game._pending.is_secret)


def _apply(game: Game[Any], seat: int, action: Any) -> None:
    if isinstance(action, Answer):
        raise IllegalActionError("No question is being asked.")
    if game._recorder is not None:
        game._recorder.decided(seat, action)
    if game._mode.audited and 0 < len(game._actions) <= MOST_COUNTED_ACTIONS:
        game._audit.actions[MOST_SEATS * peek(game, address(game._chosen) + seat) + seat] += 1
    if game._mode.recalls:
        knowledge.hear_action(game, seat, game.secret_actions)
    game.apply(action)


def begin_step(game: Game[Any]) -> None:
    game._depth, game._calls, game._budget, game._running = 0, 0, EVENT_BUDGET, None
    clear_scratch(game)
    if not is_compiled():
        allow_events(0)


def end_step(game: Game[Any]) -> None:
    if game._catalogue.reasons and game._reason:
        _rank_by_payoff(game)
    if out_of_turns(game):
        finish(game, Outcome.UNFINISHED)
    if is_waiting(game) and game.over:
        _stop_waiting(game)
    if game._recorder is not None:
        game._recorder.settled()
    if game._catalogue.attaches and not is_waiting(game):  # A suspended rule knows where the others lie.
        game._queue.tidy()
    if game._mode.recalls:
        knowledge.look(game)
    clear_scratch(game)


def out_of_turns(game: Game[Any]) -> bool:
    return game._mode.limits_turns and game.turns >= game.max_turns


def end_turn(game: Game[Any]) -> None:
    """The turn limit waits for the end of the decision, so that an ending beats it, or else for another turn's end."""
    if game.over:
        return
    game._decisions, game._budget = 0, EVENT_BUDGET
    if out_of_turns(game):
        finish(game, Outcome.UNFINISHED)
        return
    game.turns += 1
    if not game.simultaneous:
        game.seat = 0 if game.seat + 1 >= game.seats else game.seat + 1


def end_round(game: Any, in_this_step: int) -> bool:
    """For a game with `rounds: History[int]` and `max_rounds`: counts a round, and says whether it was the last.

    Where the mode has no limits, a step in which nobody ever decides must still end.
    """
    game.rounds += 1
    return bool(game.rounds >= game.max_rounds if game._mode.limits_turns else in_this_step > MOST_IDLE_ROUNDS)


def keeps_steps_short(game: Game[Any]) -> bool:
    """Whether a game that plays some turns by itself should stop between them, at a decision with one option.

    The ways in which the dice can fall in one step multiply, where those of two steps only add.
    """
    return game._mode.enumerated


# Endings and payoffs


def finish(game: Game[Any], outcome: Outcome) -> None:
    """The first ending stands. A turn in which anyone has decided anything is counted."""
    if not game.over:
        game.outcome = outcome
        game.turns += game._decisions > 0


def win(game: Game[Any], *seats: int) -> None:
    winners = 0
    for seat in seats:
        _check_seat(game, seat)
        winners |= 1 << seat
    if not game.over:
        finish(game, _name_winners(game, winners))


def _check_seat(game: Game[Any], seat: int) -> None:
    if not 0 <= seat < game.seats:
        raise IndexError(f"there is no seat {seat}")


def _name_winners(game: Game[Any], winners: int) -> Outcome:
    if winners & (winners - 1) == 0:
        return Outcome(lowest_bit(winners) + 1)
    if not game._catalogue.shares:
        raise DefinitionError("Write a shared win as `self.win(...)` or `self.game.win(...)`, for the tools to see.")
    game._winners = winners
    return Outcome.SHARED


def end_game(game: Game[Any], reason: int) -> None:
    if not game.over:
        game.turns += game._decisions > 0
        game._reason = reason + 1
        _set_unrecorded(game, Outcome.DRAW)  # Until `_rank_by_payoff`: rules may yet give rewards.


def _set_unrecorded(game: Game[Any], outcome: Outcome) -> None:
    poke(game, game._catalogue.outcome_cell, int(outcome))


def _rank_by_payoff(game: Game[Any]) -> None:
    best, winners = payoff_of(game, 0), 1
    for seat in range(1, game.seats):
        payoff = payoff_of(game, seat)
        if payoff > best:
            best, winners = payoff, 0
        if payoff == best:
            winners |= 1 << seat
    all_level = game.seats > 1 and winners == (1 << game.seats) - 1
    _set_unrecorded(game, Outcome.PLAYING)
    game.outcome = Outcome.DRAW if all_level else _name_winners(game, winners)


def has_won(game: Game[Any], seat: int) -> bool:
    """Alone or with others."""
    return game.outcome == seat + 1 or (game.outcome is Outcome.SHARED and game._winners >> seat & 1 == 1)


def reward(game: Game[Any], seat: int, points: float) -> None:
    _check_seat(game, seat)
    if not game._catalogue.rewards:
        raise DefinitionError("Write a reward as `self.reward(...)` or `self.game.reward(...)`, for the tools to see.")
    if not -LARGEST_PAYOFF <= points <= LARGEST_PAYOFF:
        raise ValueError(f"a reward must be a finite number, within {LARGEST_PAYOFF} of 0, and this is {points}")
    before = game._rewards[seat]
    game._rewards[seat] = before + points
    if game._recorder is not None:
        game._recorder.rewarded(seat, before, game._rewards[seat])
    if game._mode.audited and points != 0:
        poke(game, game._catalogue.acts_cell, peek(game, game._catalogue.acts_cell) + 1)


def reward_of(game: Game[Any], seat: int) -> float:
    """A seat's rewards so far."""
    return game._rewards[seat] if game._catalogue.rewards else 0.0


def payoff_of(game: Game[Any], seat: int) -> float:
    """What the game is worth to a seat, for every tool. Before the end, an author's own `payoff` may mean little."""
    payoff = _own_payoff(game, seat)
    return payoff + reward_of(game, seat) if game._catalogue.adds_rewards else payoff


def _own_payoff(game: Game[Any], seat: int) -> float:
    payoff = float(game.payoff(seat))
    if not -LARGEST_PAYOFF <= payoff <= LARGEST_PAYOFF:
        raise DefinitionError(
            f"{where(type(game), 'payoff')}: the payoff of seat {seat} is {payoff}. "
            f"It must be a finite number, within {LARGEST_PAYOFF} of 0."
        )
    return payoff


def final_payoff(game: Game[Any], seat: int) -> float:
    """What an ended game pays besides its rewards. It follows from the position."""
    if game._catalogue.rewards and not game._catalogue.own_payoff:
        return 0.0
    if game._catalogue.adds_rewards:
        return _own_payoff(game, seat)
    return _own_payoff(game, seat) - reward_of(game, seat)


def ending_of(game: Game[Any]) -> Ending:
    """Of a game that is over. Never compiled."""
    seats = range(game.seats)
    return Ending(
        game.outcome_names().get(game.outcome, game.outcome.name.lower()),
        game._catalogue.reasons[game._reason - 1] if game._reason else "",
        tuple(seat for seat in seats if has_won(game, seat)),
        tuple(payoff_of(game, seat) for seat in seats),
        game.turns,
    )


def describe_dead_end(game: Game[Any]) -> str:
    return f"{where(type(game), 'allows')}: no action is allowed. End the game, offer a pass, or add a `return`."


# Copies


def copy_view(into: Game[A], source: Game[A], seat: int) -> None:
    """Makes `into` what `seat` can see of another game."""
    copy_state(into, source)
    if into._mode.recalls or source._mode.recalls:
        knowledge.keep_own_key(into, seat)
    begin_step(into)
    knowledge.hide(into, seat)


# Known to the compiler by name


def number_of(game: Game[Any], thing: Constant | type[Kind] | str) -> int:
    return game._catalogue.number(thing)


def value_of(game: Game[Any], param: Param) -> int:
    return game._world.value(param)


def blank_of(game: Game[Any], kind: type[K]) -> K:
    return view_at(kind, game, address(game._blanks) + BLANK_WIDTH * number_of(game, kind))
