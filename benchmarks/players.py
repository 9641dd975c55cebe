"""`greedy`'s speed, `mcts`'s gain from more work, and the strength of the trained players that ship."""

import time

import rulewright
from benchmarks._rivals import BOARD_GAMES
from rulewright import Param
from rulewright.lab.balance.lineups import Lineups
from rulewright.lab.executor import Executor, Stage
from rulewright.players.mcts import Mcts
from rulewright.runner.players import Request


class Hasty(Mcts):
    simulations = Param(32)


def score(game, player, rival, games, values=None):
    """Wins, and half the draws, with the seats swapped."""
    seatings = ([player, rival], [rival, player])
    runs = [rulewright.simulate(game, players=each, games=games // 2, seed=1, set=values) for each in seatings]
    return (runs[0].payoffs[0].mean + runs[1].payoffs[1].mean + 2) / 4


def score_over_lineups(player, rival, games, values=None):
    """Likewise in Chronicle, with teams drawn from all the roles. The skirmish's blue wins nine games in ten of any
    two good players, which hides the gap between them.
    """
    schedule, total = Lineups(rulewright.Variant("chronicle").with_extras()).schedule(games // 2, 1), 0.0
    for seat, players in enumerate(([player, rival], [rival, player])):
        with Executor(Stage(Request("chronicle", players, set=values))) as executor:
            total += sum(float(tally.payoff(seat).total) for tally in executor.all_tallies(schedule.tasks((), 1)))
    return (total / (2 * schedule.games) + 1) / 2


def skirmishes_a_second(player, games):
    """Of CPU time, less what it takes to start."""
    seconds = []
    for count in (1, 1, 1, games + 1):
        began = time.process_time()
        rulewright.simulate("chronicle", players=player, games=count, seed=1, jobs=1)
        seconds.append(time.process_time() - began)
    return games / (seconds[-1] - min(seconds[:-1]))


def measure(bench):
    speed = skirmishes_a_second("greedy", 4_000)
    bench.row("Chronicle, `greedy` on one core", speed, "a skirmish/s", least=2_000)
    bench.row("Chronicle, `trained` on one core", skirmishes_a_second("trained", 600), "a skirmish/s", least=200)
    against = "the games against `mcts` at 32"
    deeper = score_over_lineups("mcts", Hasty, 200, {"mcts.simulations": 128})
    bench.row("Chronicle, `mcts` at 128 simulations", deeper, against, "200 games, drawn lineups", least=0.6)
    deeper = score(BOARD_GAMES["othello"][0], "mcts", Hasty, 200, {"mcts.simulations": 128})
    bench.row("Othello, `mcts` at 128 simulations", deeper, against, "200 games", least=0.6)
    trained = score("chronicle", "trained", Hasty, 400)
    bench.row("Chronicle, `trained`", trained, against, "400 skirmishes", least=0.6)
    trained = score_over_lineups("trained", Hasty, 400)
    bench.row("Chronicle, `trained`, with all roles", trained, against, "400 games, drawn lineups", least=0.6)
    bench.row("Pig, `trained`", score("pig", "trained", "best", 400_000), "the games against `best`", least=0.49)
    won = rulewright.simulate("kerplop", players="trained", games=200_000, seed=1).outcomes["won"].rate
    bench.row("KerPlop, `trained`", won / rulewright.solve("kerplop").value, "`best`'s wins", least=0.95)
    bots = "blocker", "gambler", "brute", "mystic", "predictor", "alchemist"
    worst, bot = max((score("codefest", bot, "trained", 4_000), bot) for bot in bots)
    bench.row("Codefest, the best bot", worst, "the games against `trained`", bot, most=0.55)
