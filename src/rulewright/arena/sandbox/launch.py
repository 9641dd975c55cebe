"""What an entrant's process is started with: its command, its environment, and the files that it may read."""

from __future__ import annotations

import os
import re
import shutil
import site
import sys
import sysconfig
from functools import cache
from pathlib import Path
from typing import Any

from rulewright.arena.bot_search import files_under, outline
from rulewright.arena.entries import Entry
from rulewright.arena.limits import Cause, Limits, StoppedError
from rulewright.compiler.cache import folder as cache_folder
from rulewright.engine.errors import InputError
from rulewright.engine.files import is_file_name, registered_games
from rulewright.engine.variant import Variant

PACKAGE = Path(__file__).resolve().parents[2]
_SYSTEM = """
    /bin /lib /lib64 /usr/bin /usr/lib /usr/lib64 /usr/libexec /usr/share /usr/local/bin /usr/local/lib /nix/store
    /etc/ld.so.cache /etc/localtime /dev/urandom /dev/random /proc/cpuinfo /proc/meminfo /sys/devices/system/cpu
""".split()
_LARGE_LIBRARY = re.compile(r"(?!.*(test|f2py|distutils))(numpy|scipy|pandas|sklearn)(\.[a-z]\w*){0,2}")
"""A supervisor, which is not confined, imports what an entrant names only if it is one of these."""
_NEEDED_TO_START = "PATH", "LD_LIBRARY_PATH", "JAVA_HOME", "SYSTEMROOT", "PATHEXT"


def game_of(variant: Variant) -> dict[str, Any]:
    """What another process needs to make the same variant."""
    game = variant.name if variant.name in registered_games() else _file_of(variant.game_class)
    changed, own = variant.changed_values().items(), variant.catalogue.params
    return {
        "game": game,
        "setup": variant.table,
        "set": {name: value for name, value in changed if name in own},
        "bots_set": {name: value for name, value in changed if name not in own},
        "include": list(map(_file_of, variant.includes)),
        "cache": str(cache_folder().parent.resolve()),
    }


def _file_of(part: Any) -> str:
    module = sys.modules.get(part.__module__) if isinstance(part, type) else part
    file = part if isinstance(part, str | Path) else getattr(module, "__file__", None)
    if file is None or getattr(module, "__name__", "") == "__main__":
        raise InputError(f"Entrants' processes must be able to load {part}, so give it a Python file of its own.")
    return str(Path(file).resolve())


def environment(limits: Limits) -> dict[str, str]:
    """Nothing of the user's own is passed on, as it may hold secrets."""
    search = [str(PACKAGE.parent), *([site.getusersitepackages()] if site.ENABLE_USER_SITE else [])]
    search += [str(Path(each).resolve()) for each in os.environ.get("PYTHONPATH", "").split(os.pathsep) if each]
    return {name: os.environ[name] for name in _NEEDED_TO_START if name in os.environ} | {
        "LANG": "C.UTF-8",
        "PYTHONPATH": os.pathsep.join(each for each in search if each != sysconfig.get_path("purelib")),
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "PYTHONDONTWRITEBYTECODE": "1",
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
        "OPENSSL_CONF": os.devnull,
        # Java and Node would size their heaps and pools of threads by the whole machine.
        "JAVA_TOOL_OPTIONS": f"-XX:+IgnoreUnrecognizedVMOptions -Xms8m -Xmx{limits.memory // 2}m"
        " -XX:ActiveProcessorCount=1 -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData",
        "NODE_OPTIONS": f"--max-old-space-size={limits.memory * 3 // 4} --max-semi-space-size=8",
    }


def command_of(entry: Entry) -> list[str]:
    """With its program's whole path. `python` is the one that runs rulewright, since the PATH's may be a script."""
    assert entry.folder is not None
    name, *arguments = entry.command
    own = entry.folder / name
    found = sys.executable if name in ("python", "python3") else str(own) if own.is_file() else shutil.which(name)
    if found is None:
        raise StoppedError(Cause.LOAD, f"The program {name!r}, which its bot.toml names, is not installed.")
    return [found, *arguments]


@cache
def _libraries() -> list[Path]:
    python = [sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")]
    python += [sys.executable, f"{sys.prefix}/pyvenv.cfg", f"{sys.base_prefix}/lib", *site.getsitepackages()]
    python += [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
    found = [*map(Path, (*_SYSTEM, *python)), PACKAGE, *Path("/etc").glob("java*")]
    return list(dict.fromkeys(path.resolve() for path in found if path.exists()))


def libraries() -> list[str]:
    """What every entrant may read."""
    return list(map(str, _libraries()))


def readable(entry: Entry) -> list[str]:
    """What else this one may: its own files, and a program on the PATH with the folders that hold its runtime."""
    paths = [entry.path]
    if entry.command and os.sep not in entry.command[0] and (found := shutil.which(entry.command[0])):
        program = Path(found).resolve()
        # conda's `java` is a link into a folder of its own, and uses the libraries beside the link as well.
        homes = (each.parent.parent for each in (program, Path(found)) if each.parent.name == "bin")
        homes = (home for home in homes if home == program.parent.parent or (home / "conda-meta").is_dir())
        paths += [program, *(home / part for home in homes for part in ("lib", "conf", "jre"))]
    return list(map(str, paths))


def large_imports(entry: Entry) -> list[str]:
    """Those that would take longer to import than its games take to play."""
    if entry.command or not entry.path:
        return []
    files = files_under(entry.folder) if entry.folder else [entry.path]
    names = {name for file in files if is_file_name(file.name) for name in outline(file).imports}
    return sorted(filter(_LARGE_LIBRARY.fullmatch, names))[:50]


def check_private(path: Path, entries: list[Entry]) -> None:
    """Refuses to keep an entry or a database where some other entrant could read it."""
    resolved = path.resolve()
    readable = {*_libraries(), *(entry.folder for entry in entries if not entry.flaw)}
    for parent in resolved.parents:
        if parent in readable:
            raise InputError(f"{path} lies within {parent}, which entrants can read. Keep it somewhere else.")
