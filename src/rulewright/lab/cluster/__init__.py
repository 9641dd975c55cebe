"""Plays an executor's games on a Dask cluster."""
