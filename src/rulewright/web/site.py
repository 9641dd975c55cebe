"""All that the routes of one server share."""

from __future__ import annotations

import secrets
from typing import Any

from rulewright.runner.players import chosen_seed
from rulewright.web.library import Library, Offer
from rulewright.web.live import LiveRules
from rulewright.web.panels import Panels
from rulewright.web.processes import Sessions
from rulewright.web.store import Shelf, StoredGame, StoredReplay


class Site:
    """`shared_at` is the address at which guests are served, if they are."""

    def __init__(self, library: Library, patience: float, shared_at: str | None) -> None:
        self.library, self.sessions, self.shared_at = library, Sessions(patience), shared_at
        self.live, self.panels = LiveRules(library, self.sessions), Panels(self.sessions)
        self.games, self.replays = Shelf("games", StoredGame), Shelf("replays", StoredReplay)
        self.seats: dict[str, tuple[str, int]] = {}
        """For each secret link, its game's key and its seat."""
        for key, game in sorted(self.games.latest(), key=lambda each: each[1].started) if shared_at else ():
            self.invite(key, game)

    def invite(self, key: str, game: StoredGame) -> None:
        """A rematch has the links of the game before, and takes them over."""
        if self.shared_at:
            self.seats |= {link: (key, seat) for seat, link in enumerate(game.links)}

    def fresh_seed(self) -> int:
        """A guest could find a short one by trying them all against its own hand."""
        return secrets.randbits(63) if self.shared_at else chosen_seed(None)

    def page_of(self, offer: Offer, address: str) -> dict[str, Any]:
        return {"address": address, "css": offer.has(".css"), "revision": self.live.page_revision(offer)}
