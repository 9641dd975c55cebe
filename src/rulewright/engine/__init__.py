"""The engine: state, dice, parameters, rules and their queue, the game interface and recording. It knows no game."""
