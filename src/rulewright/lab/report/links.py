"""Links from a report's page to its games, which `rulewright serve` shows while it runs on the reader's machine."""

from __future__ import annotations

from pathlib import Path
from urllib.parse import quote, urlencode

from rulewright.engine.shell import shell_words
from rulewright.runner.players import Request, split_players

_SERVER = "http://127.0.0.1:8462"


class Links:
    """The request must be made of names and files."""

    def __init__(self, request: Request, seed: int) -> None:
        players, setup = [str(each).strip() for each in split_players(request.players)], str(request.setup or "")
        files = [each for each in map(str, (request.game, setup, *request.include, *players)) if Path(each).suffix]
        self.command = shell_words(["rulewright", "serve", *dict.fromkeys(files)])
        query = {
            "players": ",".join(Path(each).name for each in players),
            "setup": Path(setup).name,
            "preset": request.preset,
        }
        self._game = quote(Path(str(request.game)).stem)
        self._query = {name: value for name, value in query.items() if value} | {
            "include": ",".join(Path(each).name for each in request.include),
            "seed": str(seed),
            **{f"set.{name}": str(value) for name, value in (request.set or {}).items()},
        }

    def to(self, **wanted: object) -> str:
        return f"{_SERVER}/watch/{self._game}?{urlencode({**self._query, **wanted})}"
