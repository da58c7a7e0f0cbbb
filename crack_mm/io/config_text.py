"""Reading the text of a config, as mmengine prints it, without running it."""

import ast
from contextlib import suppress
from typing import Any


def parse_config(text: str) -> dict[str, Any]:
    """The settings that are plain data. The others are left out."""
    settings = {}
    with suppress(SyntaxError):
        for line in ast.parse(text).body:
            if isinstance(line, ast.Assign):
                with suppress(ValueError):
                    settings[ast.unparse(line.targets[0])] = _value(line.value)
    return settings


def _value(node: ast.expr) -> Any:
    if isinstance(node, ast.Call) and ast.unparse(node.func) == "dict":
        plain = _value(node.args[0]) if node.args else {}
        return plain | {keyword.arg: _value(keyword.value) for keyword in node.keywords}
    if isinstance(node, ast.List | ast.Tuple):
        items = list(map(_value, node.elts))
        return items if isinstance(node, ast.List) else tuple(items)
    return ast.literal_eval(node)
