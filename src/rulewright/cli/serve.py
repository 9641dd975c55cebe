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
    share: Annotated[bool, Option("--share", help="Give each human seat a secret link for another machine.")] = False,
    share_address: Annotated[str | None, Option(metavar="IP", help="Default: all of this machine's.")] = None,
    share_port: Annotated[int | None, Option(metavar="N", help="For guests. Default: 8463, or a free one.")] = None,
    browser: Annotated[bool, Option(help="Open the page, when run from a terminal.")] = True,
    as_json: o.JsonOption = False,
) -> None:
    """Play, step through replays and balance games in the browser. Saving a file updates every open page."""
    from rulewright.web.serving import serve

    with redirect_stdout(sys.stderr):
        server = serve(
            files or (),
            port=port,
            db=db,
            trust=trust,
            patience=patience,
            share=share,
            share_address=share_address,
            share_port=share_port,
        )
    with server, suppress(KeyboardInterrupt):
        if as_json:
            print_json({"url": server.url, "port": server.port} | ({"guest_url": server.guest_url} if share else {}))
        else:
            say(f"Serving at {server.url} (Ctrl-C stops it)", "bold")
            if share:
                say(f"Guests are served at {server.guest_url}. Start a game, and send them its links from Invite.")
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
