"""Training and testing one config over several seeds."""

import subprocess
import sys
from pathlib import Path

from mmengine.config import Config

from crack_mm.errors import InputError
from crack_mm.io.files import write_text
from crack_mm.io.work_dir import last_checkpoint


def repeat(cfg: Config, seeds: int, tta: bool = False, processes: int = 1) -> list[Path]:
    """Runs seeds 0 to `seeds - 1`, less what is already done, and returns the result files.

    Each run has its own process, since the framework keeps its loggers and scopes in globals.
    """
    if not cfg.get("test_dataloader"):
        raise InputError(f"{cfg.filename} has no test set, so its runs would give no scores.")
    folder = Path(cfg.work_dir)
    recipe = _fix_recipe(cfg, folder / "recipe" / Path(cfg.filename).with_suffix(".py").name)
    results: list[Path] = []
    for seed in range(seeds):
        run = folder / f"seed_{seed}"
        tests: dict[Path, list[str]] = {run / "test.json": []}
        if tta:
            tests[run / "test_tta.json"] = ["--tta"]
        results += tests
        pending = {file: flags for file, flags in tests.items() if not file.exists()}
        if pending:
            _run(processes, "train", recipe, "--work-dir", run, "--seed", seed, "--resume")
        for file, flags in pending.items():
            checkpoint = last_checkpoint(run)
            _run(processes, "test", recipe, checkpoint, "--work-dir", run, "--json", file, *flags)
    return results


def _fix_recipe(cfg: Config, recipe: Path) -> Path:
    """Saves the resolved config, so that runs of two different ones are never averaged."""
    text = Config({key: cfg[key] for key in cfg if key != "work_dir"}).pretty_text
    if any(path.read_text("utf-8") != text for path in recipe.parent.glob("*.py")):
        raise InputError(
            f"{recipe.parent} holds the config of this folder's runs, and yours differs from it. "
            "Give the same settings again, or another --work-dir."
        )
    write_text(recipe, text)
    return recipe


def _run(processes: int, *arguments: object) -> None:
    command = ["-m", "crack_mm", *map(str, arguments)]
    if processes > 1:
        torchrun = ["-m", "torch.distributed.run", "--standalone", f"--nproc_per_node={processes}"]
        command = [*torchrun, *command, "--launcher", "pytorch"]
    if subprocess.run([sys.executable, *command], check=False).returncode:
        raise InputError(
            f"`{arguments[0]}` stopped; see above. The same command goes on from here."
        )
