from typing import Annotated, Any

import typer

from rulewright.cli import options as o
from rulewright.cli.output import print_json, print_table, say


@o.picks_variant
def command(
    game: Annotated[str | None, typer.Argument(metavar="[GAME]", help="A registered game, or a Python file.")] = None,
    as_json: o.JsonOption = False,
    **options: Any,
) -> None:
    """List the games, or show one game's rules in words, its parameters, presets and bots."""
    from rulewright.lab.overview import games

    def section(headers: tuple[str, ...], rows: list[tuple[object, ...]]) -> None:
        if rows:
            print_table(headers, *rows, right=len(headers))
            say()

    found = games(game, **options)
    if as_json:
        print_json(found[0] if game else {"games": found})
    elif game is None:
        section(("game", "seats", "about"), [(each.name, each.seats, each.summary) for each in found])
    else:
        (one,) = found
        say(f"{one.name}: {one.summary}\nOutcomes: {', '.join(one.outcomes)}.\n")
        section(("rule", "says"), list(one.rules.items()))
        section(("parameter", "value", ""), [(name, each.value, each.doc) for name, each in one.params.items()])
        presets = [(name, ", ".join(f"{k}={v}" for k, v in preset.items())) for name, preset in one.presets.items()]
        section(("preset", "sets"), list(presets))
        section(("bot", "plays"), list(one.bots.items()))
