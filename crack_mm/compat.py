"""Every patch of the OpenMMLab framework, and every use of its private names, with the reason.

The upper bounds in requirements/framework.txt are the versions that these were checked against.
Elsewhere our classes only use what their base classes leave to them, such as a segmentor's
`_forward`. Importing this module imports no torch.
"""

import io
import logging
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from copy import deepcopy
from importlib import import_module, metadata
from pathlib import Path
from typing import Any

from crack_mm.errors import InputError

_PACKAGES = ("mmengine", "mmcv", "mmsegmentation", "mmpretrain")
# What the framework says about its own use of itself.
_NOISE = ('"FileClient" will be deprecated', '"HardDiskBackend" is the alias', "`save_param_sched")
_FOR_THE_FILE = (
    "System environment:",
    "Config:",
    "Hooks will be executed",
    "Exp name:",
    "Distributed training is not used",
    "paramwise_options",
)


def is_installed(distribution: str) -> bool:
    return any(True for _ in metadata.distributions(name=distribution))


def check_stack() -> None:
    """The packages come in two families with the same import names."""
    originals = [name + form for name in _PACKAGES for form in ("", "-lite")]
    pairs = [(name, f"onedl-{name.removesuffix('-lite')}") for name in originals]
    if both := " ".join(f"{a} {b}" for a, b in pairs if is_installed(a) and is_installed(b)):
        raise InputError(
            "The original OpenMMLab packages and their onedl continuations have overwritten each "
            f"other's files. Run `pip uninstall {both}`, and install one family again."
        )
    with redirect_stdout(io.StringIO()):  # It prints that an optional cloud client is absent.
        import_module("mmseg.datasets")


def silence_warnings() -> None:
    # mmcv's compiled operators are optional, and no model here uses them.
    warnings.filterwarnings("ignore", message="Fail to import ``MultiScaleDeformableAttention")
    # The hook that says so is in our configs only to serve --show-dir of MMSegmentation's test.py.
    warnings.filterwarnings("ignore", message="The draw is False")
    warnings.filterwarnings("ignore", message="``build_loss`` would be")  # By mmseg 1.2 itself.


def is_worth_logging(record: logging.LogRecord) -> bool:
    return not str(record.msg).startswith(_NOISE)


def is_worth_showing(record: logging.LogRecord) -> bool:
    """The environment, the config and the hooks take 300 lines, which the log file keeps."""
    return not str(record.msg).lstrip("\n-").startswith(_FOR_THE_FILE)


def register_lazily(**modules: str) -> None:
    """Has each named registry of mmseg import a module on its next look-up.

    Only a registry's constructor takes locations, and importing the parts now would take seconds.
    """
    for name, module in modules.items():
        registry = getattr(import_module("mmseg.registry"), name)
        # A new list: the registries that have no location share one default list.
        registry._locations = [*registry._locations, module]
        registry._imported = False


@contextmanager
def reading_configs(shipped: Path, finish: Callable[[dict, list[dict]], None]) -> Iterator[None]:
    """Makes `crack_mm::` and `mmseg::` bases work, and calls `finish(merged, bases)` on each file.

    The framework's own way to name a package would stamp our scope on every node, and not find a
    checkout's configs. It also merges a whole chain of files, and keeps no trace of who set what.
    """
    from mmengine.config import Config
    from mmengine.config.utils import MODULE2PACKAGE

    if is_installed("onedl-mmsegmentation"):
        MODULE2PACKAGE["mmseg"] = "mmseg"
    stock_find, stock_read = Config._get_cfg_path, Config._file2dict
    bases_of_open_files: list[list[dict]] = [[]]

    def find(base: str, child: str) -> tuple[str, str | None]:
        package, _, name = base.partition("::")
        return (str(shipped / name), None) if package == "crack_mm" else stock_find(base, child)

    def read(*arguments: Any, **options: Any) -> tuple:
        bases_of_open_files.append([])
        merged, *rest = stock_read(*arguments, **options)
        finish(merged, bases_of_open_files.pop())
        bases_of_open_files[-1].append(deepcopy(merged))
        return merged, *rest

    Config._get_cfg_path, Config._file2dict = staticmethod(find), staticmethod(read)
    try:
        yield
    finally:
        Config._get_cfg_path, Config._file2dict = staticmethod(stock_find), staticmethod(stock_read)


def use_device(kind: str) -> None:
    """mmengine picks a device as it is imported, Apple's MPS among them, and has no setting."""
    import_module("mmengine.device.utils").DEVICE = kind  # type: ignore[attr-defined]


def stop_workers(runner: Any) -> None:
    """Ends the loaders' lasting workers, which start again if they are needed.

    Left to the garbage collector, each would hold up the program for five seconds.
    """
    for loop in (runner._train_loop, runner._val_loop, runner._test_loop):
        loader = getattr(loop, "dataloader", None)
        if loader is not None and getattr(loader, "_iterator", None) is not None:
            loader._iterator._shutdown_workers()
            loader._iterator = None


def swaps_channels(preprocessor: Any) -> bool:
    """Whether it turns the loader's BGR into RGB. Each family keeps that under its own name."""
    return any(
        getattr(preprocessor, n, False) for n in ("channel_conversion", "_channel_conversion")
    )


def hand_to_model(state_dict: Any, card: dict[str, Any]) -> None:
    """Lets `card` reach `ForStockApis`. `MMSegInferencer` hands a model only its state dict."""
    state_dict._metadata[""]["card"] = card


class ForStockApis:
    """What a segmentor needs in order to work with `mmseg.apis` and the stock `test.py`."""

    def take_threshold(self, weights: dict[str, Any], prefix: str, card: dict[str, Any]) -> None:
        raise NotImplementedError

    def _load_from_state_dict(self, weights: dict, prefix: str, notes: dict, *rest: Any) -> None:
        self.take_threshold(weights, prefix, notes.get("card", {}))
        super()._load_from_state_dict(weights, prefix, notes, *rest)  # type: ignore[misc]

    @property
    def cfg(self) -> Any:
        """Given an array, `inference_model` swaps the reader in here and never swaps it back."""
        if self._reader:
            self._cfg.test_pipeline[0]["type"] = self._reader
        return self._cfg

    @cfg.setter
    def cfg(self, cfg: Any) -> None:
        self._cfg = cfg
        self._reader = cfg.test_pipeline[0]["type"] if cfg.get("test_pipeline") else None


def save_without_wrappers(model: Any, children: tuple[str, ...]) -> None:
    """`MMSeparateDistributedDataParallel` saves `child.module.*`, which silently fails to load."""
    model.wrapped_children = children
    model._register_state_dict_hook(_drop_wrapper_names)


def _drop_wrapper_names(model: Any, state: dict, prefix: str, notes: dict) -> None:
    for name in model.wrapped_children:
        wrapped = f"{prefix}{name}.module."
        for key in [key for key in state if key.startswith(wrapped)]:
            state[f"{prefix}{name}.{key.removeprefix(wrapped)}"] = state.pop(key)


class InitialisesOnlyNewModels:
    """For a Runner, which would fetch pretrained weights just before a checkpoint replaces them."""

    cfg: Any

    def _init_model_weights(self) -> None:
        if not self.cfg.get("load_from"):
            super()._init_model_weights()  # type: ignore[misc]


class SavesItself:
    """For a `CheckpointHook`, whose every save goes through one private method."""

    def save(self, runner: Any, step: int, meta: dict) -> None:
        raise NotImplementedError

    def _save_checkpoint_with_step(self, runner: Any, step: int, meta: dict) -> None:
        self.save(runner, step, meta)


def save_checkpoint_now(hook: Any, runner: Any) -> None:
    """Has a `CheckpointHook` save between two steps, which it has no public method for."""
    step = runner.epoch if hook.by_epoch else runner.iter
    hook._save_checkpoint_with_step(runner, step, dict(epoch=runner.epoch, iter=runner.iter))


class SkipsEmptyPhases:
    """For `OneCycleLR`, which divides by a phase's length. The warm-up of 10 steps has none."""

    _schedule_phases: list[dict[str, Any]]

    def _get_value(self) -> list[float]:
        phases = [phase for phase in self._schedule_phases if phase["end_step"] != 0]
        self._schedule_phases = phases or [self._schedule_phases[-1] | dict(end_step=1)]
        return super()._get_value()  # type: ignore[misc]
