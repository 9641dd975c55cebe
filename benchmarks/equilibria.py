"""Equilibria with hidden information, against LiteEFG and OpenSpiel's C++.

LiteEFG has no wheels and takes minutes to build, so it is in no dependency group: `uv run --with liteefg`.
"""

import json
import os
import subprocess
import sys

from benchmarks.harness import HERE

GAMES = {"Leduc poker": ("leduc", "leduc_poker"), "Liar's Dice": ("liars_dice", "liars_dice")}
PEERS = {"liteefg-dcfr": "LiteEFG's DCFR", "liteefg-pcfr": "LiteEFG's PCFR+", "openspiel": "OpenSpiel's CFR+"}
PATIENCE = 60
"""A peer is given up on after this many times our own time, or the time of a quicker peer."""


def measure(bench):
    for title, (ours, theirs) in GAMES.items():
        words = "solve", HERE.parent / "examples" / "poker" / f"{ours}.py", "--error", "1e-4"
        solved = min((bench.command(*words) for _ in range(3)), key=lambda each: each["seconds"])
        assert 2 * solved["exploitability"] < 1e-4
        seconds, winner = PATIENCE * solved["seconds"], None
        for method, name in PEERS.items():
            command = [sys.executable, HERE / "_cfr_peers.py", method, theirs, str(seconds)]
            # LiteEFG writes each game into the home folder.
            environment = os.environ | {"HOME": str(bench.folder)}
            peer = json.loads(subprocess.run(command, capture_output=True, check=True, env=environment).stdout)
            if peer["reached"] and peer["seconds"] < seconds:
                seconds, winner = peer["seconds"], name
        detail = f"{solved['seconds']:.3f} s against " + (f"{seconds:.1f} s" if winner else f"over {seconds:.1f} s")
        against = f"{winner}, the fastest peer" if winner else "the fastest peer, at least"
        bench.row(f"solve {title} to 1e-4", seconds / solved["seconds"], against, detail, least=10)
