"""Intervals, ratings, and the wording of figures and progress."""
