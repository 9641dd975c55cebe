"""Notices that a bot has left something in its process that reloading its own files would not clear."""

from __future__ import annotations

import sys
import threading
from enum import Enum
from itertools import islice
from types import ModuleType
from typing import Any


class Leftovers:
    """Watches for names added to a library's module or to a class or Enum member of rulewright's, and for threads."""

    def __init__(self) -> None:
        self._sizes: dict[str, tuple[Any, int]] = {}
        self.watch_modules()
        for module, (names, _) in list(self._sizes.items()):
            for name, value in names.items() if module.startswith("rulewright") else ():
                if isinstance(value, type) and value.__module__ == module:
                    self._sizes[f"{module}:{name}"] = vars(value), len(vars(value))
                    for member in value if issubclass(value, Enum) else ():
                        self._sizes[f"{module}:{name}.{member.name}"] = vars(member), len(vars(member))

    def watch_modules(self) -> None:
        for name in sys.modules.keys() - self._sizes.keys():
            names = getattr(sys.modules[name], "__dict__", {})
            self._sizes[name] = names, len(names)

    def ignore(self, name: str) -> None:
        self._sizes.pop(name, None)

    def found(self) -> bool:
        return threading.active_count() > 1 or any(
            not (name.startswith("__") or name == "_makers" or isinstance(value, ModuleType))
            for names, size in self._sizes.values()
            if len(names) > size
            for name, value in islice(names.items(), size, None)
        )
