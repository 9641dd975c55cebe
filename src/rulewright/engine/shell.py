"""Commands for users to copy."""

import re
import shlex
import sys
from collections.abc import Iterable


def shell_words(words: Iterable[object]) -> str:
    """As they are typed on this system. Windows' shells agree only on double quotes."""
    if sys.platform != "win32":
        return shlex.join(map(str, words))
    return " ".join(word if re.fullmatch(r"[\w%+=:,./\\-]+", word) else f'"{word}"' for word in map(str, words))
