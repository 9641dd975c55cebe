"""With a tournament, tells its entrants' files from the host's own, without running any of them."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from rulewright.engine.errors import InputError


@dataclass
class ContestFiles:
    db: Path
    game: str
    includes: list[str]
    trust: bool
    entries: list[Path] = field(default_factory=list)
    """Strangers' files and folders, which only confined processes may run."""

    @classmethod
    def sort(cls, db: Path, paths: list[Path], trust: bool) -> ContestFiles:
        from rulewright.arena.database import opened
        from rulewright.arena.entries import clean_name

        with opened(db) as database:
            settings = database.settings()
            names = {name for (name,) in database.rows("SELECT name FROM entrants WHERE built_in IS NULL")}
        if not settings:
            raise InputError(f"{db}: no tournament has begun in this database.")
        contest = cls(db.resolve(), settings["game"], settings["includes"], trust)
        for path in paths:
            python = path.suffix.lower() == ".py"
            if path.is_dir() or path.name.lower() == "bot.toml" or (python and clean_name(path.stem) in names):
                contest.entries.append(path)
            elif python and path.name not in (contest.game, *contest.includes):
                raise InputError(
                    f"{path}: this is neither an entrant in {db} nor its game or rules. "
                    "With --db no other Python file is loaded, so that no stranger's code runs unconfined."
                )
        return contest
