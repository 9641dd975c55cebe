"""The tools that study a game by playing it."""
