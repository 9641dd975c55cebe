"""Seats players at a game and runs it, interpreted or compiled. Every tool is built on this."""
