"""Notices when a game's files are saved, and retires whatever was worked out from the old ones.

The files are looked at whenever a page asks for news or for a figure, and no thread watches them. So a request that
follows a save is never answered by the old rules, and network folders need nothing special.
"""

from __future__ import annotations

import asyncio
import hashlib
import pickle
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from rulewright.web.guard import RefusedError
from rulewright.web.library import Library, Offer
from rulewright.web.processes import EVERY_GAME, Session, Sessions


class _Reading(NamedTuple):
    stamp: tuple[int, ...]
    digest: bytes


def _read(path: Path, last: _Reading | None) -> _Reading:
    try:
        status = path.stat()
        stamp = status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino
        return last if last and last.stamp == stamp else _Reading(stamp, hashlib.sha256(path.read_bytes()).digest())
    except OSError:
        return _Reading((), b"")


class LiveRules:
    def __init__(self, library: Library, sessions: Sessions) -> None:
        self._library, self._sessions = library, sessions
        self._readings: dict[Path, _Reading] = {}
        self._suspects: list[Path] = []
        """While there is a mistake, the named files' neighbours, since it may lie in one that is newly imported."""
        self._reloading: asyncio.Task[None] | None = None
        self.mistake: str | None = None
        """Why the named files cannot be loaded as they now are."""
        self.saved: list[str] = []
        """The names of the files that changed last."""
        self.revisions: dict[str, str] = {}
        """For each game, a digest of its files."""
        self._revise()

    @property
    def overviews(self) -> Session:
        return self._sessions.standing("overviews", "overviews:Overviews", self._library, game=EVERY_GAME)

    def check(self, game: str | None = None) -> None:
        """Looks at one game's files, or at all."""
        offers = [self._library.games[game]] if game in self._library.games else self._library.games.values()
        if saved := self._changed({*self._suspects, *(path for offer in offers for path in offer.sources)}):
            self.saved = sorted(path.name for path in saved)
            self._revise()
            if self._reloading is None or self._reloading.done():
                self._reloading = asyncio.create_task(self._reload())

    async def add(self, files: list[Path]) -> None:
        """Loads further files, as if they had been named at the start."""
        self._library.files += files
        self._sessions.forget(self.overviews)
        await self._reload()

    def page_revision(self, offer: Offer) -> str:
        self._changed(offer.page_files)
        return self._digest(offer.page_files)

    def _changed(self, paths: Iterable[Path]) -> list[Path]:
        changed = []
        for path in paths:
            last = self._readings.get(path)
            now = self._readings[path] = _read(path, last)
            changed += [path] * (last is not None and last.digest != now.digest)
        return changed

    def _digest(self, paths: Iterable[Path], more: object = None) -> str:
        return hashlib.sha256(repr((more, [self._readings[path].digest for path in paths])).encode()).hexdigest()[:16]

    def _sources(self) -> set[Path]:
        return {path for offer in self._library.games.values() for path in offer.sources}

    def _revise(self) -> None:
        games, old = self._library.games, self.revisions
        self._changed(self._sources())
        self.revisions = {name: self._digest(offer.sources, offer) for name, offer in games.items()}
        if self.mistake or self.revisions != old:
            self._sessions.outdate([name for name in old if old[name] != self.revisions.get(name)])

    async def _reload(self) -> None:
        """Sorts the named files afresh. A worker does it, since that runs them.

        An editor may empty a file before it fills it, so what was read while any file changed does not count.
        """
        while True:
            neighbours = [path for file in self._library.files for path in file.parent.glob("*.py")]
            self._changed(neighbours)
            sources = self._sources()
            before = {path: _read(path, self._readings.get(path)) for path in (*neighbours, *sources)}
            games, mistake = self._library.games, None
            try:
                games = pickle.loads(await self._sessions.call(self.overviews, "offers"))
            except RefusedError as refusal:
                mistake = refusal.reason
            if all(_read(path, before[path]) == before[path] for path in (before if mistake else sources)):
                break
            self._sessions.forget(self.overviews)  # It holds what it imported.
        self._library.games, self.mistake, self._suspects = games, mistake, neighbours if mistake else []
        if not mistake:
            self._revise()
