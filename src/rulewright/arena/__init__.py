"""Contests between strangers' bots, each in a confined process of its own."""
