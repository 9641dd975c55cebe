"""How Canvas, Moodle and GitHub Classroom name what each student has handed in."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

_MOODLE = re.compile(r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+_?(?P<file>.*)")
_CANVAS = re.compile(
    r"(?:(?P<name>.+?)_)??(?:(?P<late>LATE|late)_)?(?P<id>[1-9]\d*|anon_[A-Za-z0-9]+)_"
    r"(?:(?P<upload>[1-9]\d*)_(?P<file>.+)|(?:text|link)\.html)"
)
_REPEAT = re.compile(r"(?:-\d{1,2}| ?\(\d{1,2}\))(?=\.(?:py|toml|js|java|zip)$)", re.IGNORECASE)
"""What Canvas, or a browser, adds to the name of a file that it has had before."""


class Upload(NamedTuple):
    path: Path
    name: str
    """What the student called it. Empty for a folder of them."""
    late: bool = False
    number: int = 0
    """Canvas numbers uploads in order of time."""


@dataclass
class Submission:
    name: str
    person: str
    """The site's number for them, which tells namesakes apart."""
    uploads: list[Upload] = field(default_factory=list)

    def latest(self) -> dict[str, Path]:
        """By the student's own names. Where downloads have been merged, a later file replaces an earlier one."""
        late = [each for each in self.uploads if each.late] or self.uploads
        return {_REPEAT.sub("", each.name): each.path for each in sorted(late, key=lambda each: each.number)}


def _parsed(item: Path) -> tuple[str, str, Upload] | None:
    if found := _MOODLE.fullmatch(item.name):
        name = found["file"] if item.is_file() or found["file"].strip("_") else ""
        return found["name"], f"moodle {found['id'] or found['name']}", Upload(item, name)
    # A number leads only where names are withheld: 2024_10_notes.py is nobody's upload.
    if (found := _CANVAS.fullmatch(item.name)) and (found["name"] or found["id"].startswith("anon")):
        upload = Upload(item, found["file"] or "text.html", bool(found["late"]), int(found["upload"] or 0))
        return found["name"] or found["id"], f"canvas {found['id']}", upload
    return None


def submissions_among(items: Iterable[Path]) -> tuple[list[Submission], list[Path]]:
    """Those named as Canvas or Moodle names them, by person, and the other items."""
    parsed = {item: None if item.is_symlink() else _parsed(item) for item in items}
    uploads = [each[2] for each in parsed.values() if each and each[2].number and each[2].path.is_file()]
    # No two of Canvas's uploads share a number, as hw_1_2_ann.py and hw_1_2_bob.py do.
    from_canvas = len({each.number for each in uploads}) == len({(each.number, each.name) for each in uploads})
    people: dict[str, Submission] = {}
    others = []
    for item, found in parsed.items():
        if found and (from_canvas or not found[2].number):
            people.setdefault(found[1], Submission(*found[:2])).uploads.append(found[2])
        else:
            others.append(item)
    return list(people.values()), others


def classroom_prefix(title: str, items: Iterable[Path]) -> str:
    """GitHub Classroom clones each ASSIGNMENT-USER into ASSIGNMENT-submissions. This is `ASSIGNMENT-`, or empty."""
    folders = [item for item in items if item.is_dir()]
    names = [folder.name for folder in folders]
    if found := re.fullmatch(r"(.+-)submissions(?: ?\(\d+\))?", title):
        if any(name.startswith(found[1]) for name in names):
            return found[1]
    clones = [each.name for each in folders if any(os.path.lexists(each / name) for name in (".git", ".github"))]
    shared = os.path.commonprefix(clones) if len(clones) > 1 else ""  # noqa: RUF071
    return shared[: shared.rfind("-") + 1]
