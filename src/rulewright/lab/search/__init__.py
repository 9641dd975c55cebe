"""Tree search, as a player for every game."""
