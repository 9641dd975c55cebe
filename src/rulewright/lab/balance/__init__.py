"""Studies that play many variants of a game: compare, sweep, tune and matchups."""
