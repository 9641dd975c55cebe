"""Entrants' processes: starting, confining, measuring and ending them."""
