"""Players that learn by self-play: what their network is shown, how it is run and fitted, and its file."""
