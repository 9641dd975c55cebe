"""The ways in which translating a piece of code can stop."""


class UnsupportedError(Exception):
    """Code that does not compile. The translator adds the file and line."""

    place: tuple[str, int] | None = None


class MismatchError(UnsupportedError):
    """Python would raise for a value of this type. If the value may have another type, it is a fault instead."""


class AlreadyRefusedError(UnsupportedError):
    """The code depends on a line that has been refused, so nothing more can be said of it."""


class UnreachableError(Exception):
    """What was being evaluated never yields a value."""
