"""`greedy`'s speed, `mcts`'s gain from more work in Chronicle, and the strength of the trained players that ship."""

import time

import rulewright
from rulewright import Param
from rulewright.players.mcts import Mcts
from rulewright.players.trained import find_trained


class Hasty(Mcts):
    simulations = Param(32)


def score(game, player, rival, games, values=None):
    """Wins, and half the draws, with the seats swapped."""
    seatings = ([player, rival], [rival, player])
    runs = [rulewright.simulate(game, players=each, games=games // 2, seed=1, set=values) for each in seatings]
    return (runs[0].payoffs[0].mean + runs[1].payoffs[1].mean + 2) / 4


def skirmishes_a_second(player, games):
    """Of CPU time, less what it takes to start."""
    seconds = []
    for count in (1, 1, games + 1):
        began = time.process_time()
        rulewright.simulate("chronicle", players=player, games=count, seed=1, jobs=1)
        seconds.append(time.process_time() - began)
    return games / (seconds[2] - seconds[1])


def measure(bench):
    speed = skirmishes_a_second("greedy", 4_000)
    bench.row("Chronicle, `greedy` on one core", speed, "a skirmish/s", least=2_000)
    deeper = score("chronicle", "mcts", Hasty, 60, {"mcts.simulations": 128})
    bench.row("Chronicle, `mcts` at 128 simulations", deeper, "the games against 32", "of 60")
    if find_trained(rulewright.Variant("chronicle")):
        bench.row("Chronicle, `trained` on one core", skirmishes_a_second("trained", 100), "a skirmish/s", least=200)
        trained = score("chronicle", "trained", Hasty, 60)
        bench.row("Chronicle, `trained`", trained, "the games against `mcts` at 32", "of 60", least=0.6)
    bench.row("Pig, `trained`", score("pig", "trained", "best", 100_000), "the games against `best`", least=0.49)
    won = rulewright.simulate("kerplop", players="trained", games=200_000, seed=1).outcomes["won"].rate
    bench.row("KerPlop, `trained`", won / rulewright.solve("kerplop").value, "`best`'s wins", least=0.95)
    bots = "blocker", "gambler", "brute", "mystic", "predictor", "alchemist"
    worst, bot = max((score("codefest", bot, "trained", 4_000), bot) for bot in bots)
    bench.row("Codefest, the best bot", worst, "the games against `trained`", bot, most=0.55)
