"""The metadata is in pyproject.toml; this adds the configs to a built package."""

from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py


class BuildWithConfigs(build_py):
    """Copies `configs/` to `crack_mm/.mim/configs`, where OpenMMLab packages keep theirs."""

    def run(self) -> None:
        super().run()
        self.copy_tree("configs", str(Path(self.build_lib, "crack_mm", ".mim", "configs")))


setup(cmdclass={"build_py": BuildWithConfigs})
