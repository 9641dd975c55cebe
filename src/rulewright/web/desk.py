"""Answers questions about the games, in a worker, since even setting one up runs its author's code."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from rulewright.engine.errors import RulewrightError
from rulewright.engine.variant import Variant
from rulewright.lab.overview import overview
from rulewright.runner.players import Request, find_player
from rulewright.web.drawing import title
from rulewright.web.library import Library, Offer


class Desk:
    def __init__(self, library: Library) -> None:
        self.library = library

    def games(self) -> dict[str, Any]:
        games = [self._card(offer) for offer in self.library.games.values()]
        return {"games": games, "replays": list(self.library.replays)}

    def _card(self, offer: Offer) -> dict[str, Any]:
        card = {"name": offer.name, "title": offer.name, "cover": offer.has(".svg"), "own": offer.game != offer.name}
        try:
            variant = offer.request().variant()
        except RulewrightError as error:
            return card | {"error": str(error)}
        return card | {
            "title": title(offer.name, variant),
            "summary": variant.sentence(variant.game_class),
            "seats": variant.seats,
            "players": _usual_players(variant),
        }

    def game(self, name: str, request: Request) -> dict[str, Any]:
        offer, variant = self.library.offer(name), replace(request, players=None).variant()
        about = overview(variant)
        files = {name: find_player(variant, path).bot for name, path in offer.bots.items()}
        return vars(about) | {
            "name": offer.name,
            "title": title(offer.name, variant),
            "cover": offer.has(".svg"),
            "seats": [variant.template.seat_name(seat) for seat in range(variant.seats)],
            "players": _usual_players(variant),
            "bots": about.bots | {name: variant.sentence(bot) for name, bot in files.items() if bot},
            "params": dict(sorted(about.params.items(), key=lambda each: each[0] == "max_turns")),
            "setups": list(offer.setups),
            "choices": {name: param.choices for name, param in variant.params.items() if param.choices},
        }


def _usual_players(variant: Variant) -> list[str]:
    usual = list(variant.game_class.default_players)
    return (usual + usual[-1:] * variant.seats)[: variant.seats]
