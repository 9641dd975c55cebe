"""The players that every game gets."""
