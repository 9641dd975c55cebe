"""What a Python entrant's process runs: it loads the bot, and answers the runner in packed columns.

A frame is its length, the length of its JSON head, the head, and then 64-bit cells. Whatever this module
imports, every entrant waits for.
"""

from __future__ import annotations

import faulthandler
import gc
import json
import os
import signal
import struct
import sys
import traceback
from contextlib import ExitStack, suppress
from itertools import islice
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

from rulewright.arena.containment import keeps_to_itself
from rulewright.arena.leftovers import Leftovers
from rulewright.arena.limits import LONGEST_REASON
from rulewright.arena.views import Views
from rulewright.engine.bots import Random
from rulewright.engine.errors import InputError, RulewrightError
from rulewright.engine.files import is_file_name
from rulewright.engine.folders import afresh
from rulewright.engine.variant import Variant
from rulewright.engine.world import World
from rulewright.runner.bot_dice import BotDice, redirect_random, running
from rulewright.runner.host import BotError, Host
from rulewright.runner.players import BotClass, find_player, own_bots

FRAME = struct.Struct("=II")
OUT_OF_MEMORY = 86
"""An exit code."""
leave_at_once = os._exit
_DEEPEST_CALLS = 2_000
_YOUNG_OBJECTS = 20_000
"""Between collections. At the usual 700, every step of 200 games would have one."""
_COPIED_BYTES = 16 << 20
"""Of games, between collections."""
_ALONE = "\nA bot that has helper files goes in a folder of its own with them, as bot.py."


def frame(head: dict[str, Any] | None, *parts: Any) -> bytes:
    text, cells = json.dumps(head).encode() if head else b"", b"".join(parts)
    return b"".join((FRAME.pack(len(text) + len(cells), len(text)), text, cells))


class _Failures(list[BotError]):
    def append(self, error: BotError) -> None:
        if isinstance(sys.exception(), MemoryError):
            raise MemoryError  # Which game is to blame can be told only by playing them one at a time.
        super().append(error)


class _Host(Host):
    """Describing a runaway recursion takes many times as long as the recursion, so each is described once.

    A bot that has run away in ten games is cut short sooner in the others.
    """

    def __init__(self, variant: Variant, bot: BotClass) -> None:
        super().__init__(variant, bot)
        self._recursions: dict[object, str] = {}
        self._runaways = 0

    def _blame(self, error: BaseException) -> str:
        if not isinstance(error, RecursionError):
            return super()._blame(error)
        self._runaways += 1
        if self._runaways == 10:
            sys.setrecursionlimit(_DEEPEST_CALLS // 10)
        start = tuple((frame.f_code, line) for frame, line in islice(traceback.walk_tb(error.__traceback__), 8))
        if start not in self._recursions:
            self._recursions[start] = super()._blame(error)
        return self._recursions[start]


def _collect_copies() -> None:
    """A copy of a game is a large cycle of few objects, and the collector counts only objects.

    Left to it, a bot that looks ahead would pass its limit on memory with copies that it had finished with.
    """
    deepcopy, copied, collections = World.__deepcopy__, 0, 0

    def counted(self: World, memo: dict[int, Any]) -> World:
        nonlocal copied, collections
        if (copied := copied + 8 * len(self.cells)) > _COPIED_BYTES:
            copied, collections = 0, collections + 1
            gc.collect(1 if collections % 8 else 2)
        return deepcopy(self, memo)

    World.__deepcopy__ = counted  # type: ignore[method-assign]


def _catch_exits() -> None:
    """A bot that quits then loses that one game. Were its process to end, all its games would be played again."""
    own = os.getpid()

    def quit_game(status: int = 134) -> NoReturn:
        if os.getpid() != own:
            leave_at_once(status)
        raise SystemExit(f"it exited with status {status}")

    os._exit = os.abort = quit_game


class Server:
    def __init__(self, game: dict[str, Any]) -> None:
        os.environ["RULEWRIGHT_CACHE"] = game["cache"]
        self._variant = Variant(game["game"], setup=game["setup"], set=game["set"], include=game["include"])
        self._variant.values |= game["bots_set"]
        if self._variant.catalogue.asks:  # A copy of such a game steps in compiled code, which no bot should wait for.
            with suppress(Exception):
                self._variant.start()
        del os.environ["RULEWRIGHT_CACHE"]
        self._views, self._asked_for_options = Views(self._variant), False
        self._host: Host
        self._environment = dict(os.environ)
        self._loaded = ExitStack()
        redirect_random()
        self._preloaded = set(sys.modules)
        self._leftovers: Leftovers | None = None

    def warm_up(self) -> None:
        """Does once what each forked process would otherwise do for itself."""
        for bot in own_bots(self._variant)[:1] or [Random]:
            with suppress(Exception):
                Host(self._variant, find_player(self._variant, bot).bot or bot)
        self._preloaded = set(sys.modules)

    def serve(self, bot: str, folder: str | None) -> None:
        """Until the runner hangs up. Standard output becomes the log, so that nothing printed is read as a move."""
        requests, replies = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: PTH123
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        sys.stdin = open(0, closefd=False)
        sys.stdout = sys.stderr = log = open(2, "w", encoding="utf-8", errors="backslashreplace", closefd=False)
        faulthandler.enable(2)
        if sys.platform != "win32":
            faulthandler.register(signal.SIGUSR1, 2, chain=True)  # Tells where it is stuck, and dies.
        if is_file_name(bot):
            _catch_exits()
        gc.set_threshold(_YOUNG_OBJECTS)
        _collect_copies()
        try:
            while lengths := requests.read(FRAME.size):
                length, text = FRAME.unpack(lengths)
                head = json.loads(requests.read(text)) if text else {}
                cells = memoryview(requests.read(length - text)).cast("q")
                if "inspect" in head:
                    reply = frame(
                        {"contained": keeps_to_itself(Path(bot), Path(folder) if folder else None, self._modules())}
                    )
                else:
                    reply = frame(self._hello(bot, folder, **head)) if head else self._turn(cells)
                if not log.closed:
                    log.flush()
                replies.write(reply)
                replies.flush()
        except MemoryError:
            leave_at_once(OUT_OF_MEMORY)
        finally:
            with suppress(ValueError):
                log.flush()

    def _modules(self) -> list[ModuleType]:
        """Those that a bot imports the game from."""
        home = self._variant.game_class.__module__
        names = {"rulewright", home, ".".join(home.split(".")[:2]) if home.startswith("rulewright.") else home}
        return [sys.modules[name] for name in names]

    def _hello(self, bot: str, folder: str | None, key: int, reused: bool) -> dict[str, Any]:
        """Runs the bot's files afresh, so that nothing is carried from one pairing into the next."""
        if self._leftovers and hasattr(self, "_host"):
            self._unload(bot, folder, self._leftovers)
            if os.environ != self._environment:
                os.environ.clear()
                os.environ.update(self._environment)
            if self._leftovers.found():
                return {"reusable": False}
        elif reused:
            self._environment, self._leftovers = dict(os.environ), Leftovers()
        sys.path += [folder] if folder and folder not in sys.path else []
        if is_file_name(bot):
            sys.setrecursionlimit(_DEEPEST_CALLS)
            self._loaded.enter_context(afresh(Path(bot), alone=folder is None))
        running.dice = BotDice(key)
        try:
            player = find_player(self._variant, bot)
            assert player.bot is not None
            self._host = _Host(self._variant, player.bot)
        except RulewrightError as error:
            advice = _ALONE * (folder is None and "ModuleNotFoundError" in str(error))
            return {"failed": str(error)[-LONGEST_REASON:] + advice, "no_bot": isinstance(error, InputError)}
        finally:
            running.dice = None
        if "numpy" in sys.modules:
            sys.modules["numpy"].random.seed(key % 2**32)  # So that a pairing goes the same way each time.
        if self._leftovers:
            self._leftovers.watch_modules()
        return {"reusable": bool(self._leftovers), "observes": player.bot.observes}

    def _unload(self, bot: str, folder: str | None, leftovers: Leftovers) -> None:
        del self._host
        own = folder + os.sep if folder else bot
        for name in sys.modules.keys() - self._preloaded if is_file_name(bot) else ():
            names = getattr(sys.modules[name], "__dict__", {})
            if str(names.get("__file__")).startswith(own):
                leftovers.ignore(name)
                del sys.modules[name]
                names.clear()  # Caches hold on to its classes, and would to its tables.
        self._loaded.close()

    def _turn(self, cells: memoryview) -> bytes:
        """The cells are three counts, the games that begin, their keys, those that ended, those asked, and views."""
        host, failed = self._host, _Failures()
        begun, ended, rows = cells[:3]
        at = 3 + 2 * begun + ended
        for slot, key in zip(cells[3 : 3 + begun], cells[3 + begun : 3 + 2 * begun], strict=True):
            try:
                host.begin(slot, key)
            except BotError as error:
                if isinstance(error.__cause__, MemoryError):
                    raise MemoryError from None
                failed += [error]
        host.end(cells[at - ended : at])
        slots, seen = cells[at : at + rows].tolist(), cells[at + rows :]
        if not rows:
            views: Any = ()
        elif host.bot.observes:
            flat = seen.tolist()
            views = host.sights([flat[start : start + rows] for start in range(0, len(flat), rows)])
        else:
            views = self._views.each_in(seen)
        actions = host.choose(slots, views, failed)
        head: dict[str, Any] = {}
        if failed:
            head["errors"] = {error.slot: _shortened(str(error)) for error in reversed(failed)}
        if self._views.wants_options and not self._asked_for_options:
            head["lists"] = self._asked_for_options = True
        return frame(head, actions)


def _shortened(reason: str) -> str:
    """The start tells where, and a long message would push it out."""
    return reason if len(reason) <= LONGEST_REASON else f"{reason[: LONGEST_REASON - 3]}..."


def main() -> None:
    """Where there is no supervisor to fork from."""
    server = Server(json.loads(Path(sys.argv[1]).read_text(encoding="utf-8")))
    server.serve(sys.argv[2], sys.argv[3] or None)


if __name__ == "__main__":
    main()
