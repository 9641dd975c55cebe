"""`explain`: why an event happened, and why a rule did or did not act."""
