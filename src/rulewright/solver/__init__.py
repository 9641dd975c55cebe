"""Exact answers for any game, from its own rules.

`space` runs the compiled rules under every fall of the dice and makes a `Graph`. On that, `decisions` finds one
seat's best play, `duels` two seats' equilibrium, and `chains` what follows from any fixed play. Values are found by
whatever is quick; their `error` comes from a separate check, which does not rely on how they were found.
"""
