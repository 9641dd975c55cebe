import ast
import re
import tomllib
from pathlib import Path

import rulewright

PACKAGE = Path(rulewright.__file__).parent


def test_no_package_names_a_module_above_it_in_a_string():
    """`lint-imports` sees every import statement, but not a module that is imported by its name."""
    settings = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text(encoding="utf-8"))
    layers = settings["tool"]["importlinter"]["contracts"][0]["layers"]
    height = {name: -place for place, layer in enumerate(layers) for name in layer.split(" | ")}
    upward = []

    for file in PACKAGE.rglob("*.py"):
        own = file.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))) if own != "__init__" else ():
            named = re.fullmatch(r"rulewright\.(\w+)[\w.:]*", str(node.value) if isinstance(node, ast.Constant) else "")
            if named and named[1] in height and named[1] != own and height[named[1]] >= height[own]:
                upward.append(f"{file.relative_to(PACKAGE)}: {named[0]}")

    assert upward == []
