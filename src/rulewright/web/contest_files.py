"""With a tournament, tells its entrants' files from the host's own, without running any of them."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rulewright.engine.errors import InputError
from rulewright.engine.files import is_file_name


@dataclass
class ContestFiles:
    db: Path
    trust: bool
    entries: list[Path]
    """Strangers' files and folders, which only confined processes may run.

    Every Python file counts among them until the database names it as the contest's game or rules.
    """

    @classmethod
    def sort(cls, db: Path, paths: list[Path], trust: bool) -> ContestFiles:
        from rulewright.arena.database import is_begun, opened
        from rulewright.arena.downloads import submissions_among
        from rulewright.arena.entries import clean_name

        if db.is_dir() or not db.parent.is_dir():
            raise InputError(f"{db}: no tournament can be kept there; name a file in a folder that exists.")
        code = [p for p in paths if p.is_dir() or p.suffix.lower() in (".py", ".zip") or p.name.lower() == "bot.toml"]
        contest = cls(db.resolve(), trust, code)
        if is_begun(db):
            with opened(db) as database:
                own, names = contest.own_files(database.begun()), {each.name for each in database.entrants()}
            contest.entries = [path for path in code if path not in own]
            for path in submissions_among(contest.entries)[1]:
                if is_file_name(path.name) and clean_name(path.stem) not in names:
                    raise InputError(
                        f"{path}: this is neither an entrant in {db} nor its game or rules. "
                        "With --db no other Python file is loaded, so that no stranger's code runs unconfined."
                    )
        return contest

    def own_files(self, settings: dict[str, Any]) -> list[Path]:
        """Those among the entries that have turned out to be this contest's game or rules."""
        return [path for path in self.entries if path.name in (settings["game"], *settings["includes"])]
