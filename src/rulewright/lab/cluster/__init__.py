"""Plays a venue's games on a Dask cluster."""
