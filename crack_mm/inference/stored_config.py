"""The config inside a checkpoint or model file, treated as data and never as a program."""

import ast
from collections.abc import Collection
from importlib import import_module
from typing import Any

from mmseg.registry import MODELS

from crack_mm.errors import InputError

# These make a constructor open other files, or serve training alone.
_LEFT_OUT = {"init_cfg", "checkpoint_path", "sampler", "train_cfg", "batch_augments"}
_SCOPES = ("mmseg", "mmengine", "mmpretrain")


def parse_settings(text: str, names: Collection[str]) -> dict[str, Any]:
    """The named top-level settings of a config as mmengine prints it."""
    lines = [line for line in ast.parse(text).body if isinstance(line, ast.Assign)]
    values = {ast.unparse(line.targets[0]): line.value for line in lines}
    return {name: _value(node) for name, node in values.items() if name in names}


def _value(node: ast.expr) -> Any:
    if isinstance(node, ast.Call) and ast.unparse(node.func) == "dict":
        plain = _value(node.args[0]) if node.args else {}
        return plain | {keyword.arg: _value(keyword.value) for keyword in node.keywords}
    if isinstance(node, ast.List | ast.Tuple):
        items = list(map(_value, node.elts))
        return items if isinstance(node, ast.List) else tuple(items)
    return ast.literal_eval(node)


def harmless(node: Any) -> Any:
    """A model's config that builds registered parts only, and fetches nothing.

    The framework takes any importable name for a `type`, so `os.system` would be called.
    """
    if isinstance(node, list | tuple):
        return type(node)(map(harmless, node))
    if not isinstance(node, dict):
        return node
    kept = {key: harmless(value) for key, value in node.items() if key not in _LEFT_OUT}
    if "type" in kept or "_scope_" in kept:
        _check_registered(kept.get("_scope_", "mmseg"), kept.get("type"))
    if ":" in str(kept.get("model_name")):  # timm's way to name a repository or a folder.
        raise InputError(f"Its backbone {kept['model_name']!r} is not one of timm's own.")
    if kept.get("pretrained"):
        kept["pretrained"] = False if "model_name" in kept else None
    return kept


def _check_registered(scope: str, kind: Any) -> None:
    prefix, _, name = str(kind).rpartition(".")
    registry = None
    if {scope, prefix or scope} <= set(_SCOPES):
        registry = import_module(f"{prefix or scope}.registry").MODELS
    while registry is not None:
        registry.import_from_location()
        if name in registry.module_dict:
            return
        registry = registry.parent
    raise InputError(
        f"It names {kind!r}, which is no registered part of {MODELS.scope}. If the part is your "
        "own, import it and then use `crack_mm.Predictor`, or export the model as ONNX from there."
    )
