import sys
from contextlib import redirect_stdout, suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from rulewright.cli import options as o
from rulewright.cli.output import print_json, say


def command(
    files: Annotated[
        list[Path] | None,
        Argument(metavar="[FILE...]", help="Games, rules, bots, setups and replays; with --db, the entrants."),
    ] = None,
    port: Annotated[int | None, Option(metavar="N", help="Default: 8462, or a free one if that is taken.")] = None,
    db: Annotated[Path | None, Option(metavar="FILE", help="A tournament, for its standings and a final.")] = None,
    trust: Annotated[bool, Option("--trust", help="Run finalists unconfined.")] = False,
    patience: Annotated[float, Option(metavar="SECONDS", help="When a rule or bot is taken to be endless.")] = 60,
    browser: Annotated[bool, Option(help="Open the page, when run from a terminal.")] = True,
    as_json: o.JsonOption = False,
) -> None:
    """Play, step through replays and balance games in the browser. It listens on this machine alone."""
    from rulewright.web.serving import serve

    with redirect_stdout(sys.stderr):
        server = serve(files or (), port=port, db=db, trust=trust, patience=patience)
    with server, suppress(KeyboardInterrupt):
        if as_json:
            print_json({"url": server.url, "port": server.port})
        else:
            say(f"Serving at {server.url} (Ctrl-C stops it)", "bold")
        sys.stdout.flush()
        if browser and sys.stdout.isatty():
            _open_in_browser(server.url)
        server.wait()


def _open_in_browser(url: str) -> None:
    import os
    import webbrowser

    # With no desktop, Python would start a text browser in this very terminal.
    if sys.platform in ("darwin", "win32") or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"):
        webbrowser.open(url)
