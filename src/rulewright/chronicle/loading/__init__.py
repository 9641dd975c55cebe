"""Reads an encounter file, and checks it and the designer's classes before play starts."""
