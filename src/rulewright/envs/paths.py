"""Names that mean the same in a process that has another working folder."""

import os
from pathlib import Path
from typing import Any


def anywhere(name: Any) -> Any:
    """A game, setup or player, or a tuple of them, with each file by its whole path."""
    if isinstance(name, tuple):
        return tuple(map(anywhere, name))
    is_file = isinstance(name, str | Path) and Path(name).suffix and os.path.lexists(name)
    return str(Path(name).absolute()) if is_file else name
