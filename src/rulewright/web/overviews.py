"""Answers questions about the games, in a worker, since even setting one up runs its author's code."""

from __future__ import annotations

import pickle
from dataclasses import replace
from pathlib import Path
from typing import Any

import tomli_w

from rulewright.engine.constants import written_name
from rulewright.engine.errors import InputError, RulewrightError
from rulewright.engine.shell import shell_words
from rulewright.engine.variant import Variant
from rulewright.lab.overview import overview
from rulewright.runner.players import SEARCHING, Request, find_player, is_trained, split_players
from rulewright.web.balancing import SEED
from rulewright.web.drawing import rule_book, title
from rulewright.web.library import Library, Offer


class Overviews:
    def __init__(self, library: Library) -> None:
        self.library = library

    def offers(self) -> bytes:
        """The games on offer, as the named files now stand."""
        self.library.games = Library(self.library.files).games
        return pickle.dumps(self.library.games)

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

    def game(self, name: str, request: Request, lenient: bool, upload_name: str) -> dict[str, Any]:
        offer, usual = self.library.offer(name), replace(request, players=None, set=None).variant()
        variant, refused = usual, {}
        try:
            variant = usual.with_values(request.set or {})
        except InputError:
            if not lenient:
                raise
            for parameter, value in (request.set or {}).items():
                try:
                    variant = variant.with_values({parameter: value})
                except InputError as error:
                    refused[parameter] = str(error)
        about, game = overview(variant), variant.template
        features = game.list_features()
        in_use = about.rules if features is None else [written_name(each.kind) for each in features]
        files = {name: find_player(variant, path).bot for name, path in offer.bots.items()}
        bots = about.bots | {name: variant.sentence(bot) for name, bot in files.items() if bot}
        trained = [name for name in bots if is_trained(variant, offer.player(name))]
        return vars(about) | {
            "name": offer.name,
            "title": title(offer.name, variant),
            "cover": offer.has(".svg"),
            "seats": [game.seat_name(seat) for seat in range(variant.seats)],
            "players": _usual_players(variant),
            "bots": bots | {SEARCHING + name: f"A search, guided by {name}." for name in trained},
            "params": dict(sorted(about.params.items(), key=lambda each: each[0] == "max_turns")),
            "setups": list(offer.setups),
            "choices": {name: param.choices for name, param in variant.params.items() if param.choices},
            "book": rule_book(variant),
            "usual": usual.values,
            "refused": refused,
            "scored": variant.scored,
            "onlyScored": variant.only_scored,
            "endings": list(variant.catalogue.verbs.reasons),
            "roles": game.lineup_choices(),
            "lineups": game.lineup_noun if len(game.lineup_choices()) > 1 else None,
            "acting": sorted({name.partition(".")[0] for name in in_use}),
            "command": _simulate_command(request, variant, upload_name),
        }

    def setup_file(self, request: Request) -> dict[str, str]:
        """One file that stands for the setup, the preset, the parameters and the included rules."""
        variant = replace(request, players=None).variant()
        included = [Path(each).resolve().as_posix() for each in variant.includes]
        table = {"include": list(dict.fromkeys(included))} if included else {}
        return {"text": tomli_w.dumps(table | variant.table | {"set": variant.changed_values()})}


def _simulate_command(request: Request, variant: Variant, upload_name: str) -> str:
    """For the folder in which `serve` was started."""

    def short(file: Any) -> Any:
        is_below = Path(file).is_relative_to(Path.cwd())
        return Path(file).relative_to(Path.cwd()) if is_below else file

    ready = {path: name for name, path in variant.game_class.setups.items()}
    setup = ready.get(request.setup, short(request.setup)) if isinstance(request.setup, Path) else None
    players = list(map(short, split_players(request.players)))
    players = (players + players[-1:] * variant.seats)[: variant.seats]
    setup = setup if isinstance(request.setup, Path | None) else upload_name
    typed = replace(
        request, game=short(request.game), players=players, setup=setup, include=map(short, request.include)
    )
    return shell_words(["rulewright", "simulate", *typed.options(), "--seed", SEED])


def _usual_players(variant: Variant) -> list[str]:
    usual = list(variant.game_class.default_players)
    return (usual + usual[-1:] * variant.seats)[: variant.seats]
