"""What our segmentors need in order to work with `mmseg.apis`."""

from typing import Any


class KeepsItsReader:
    """Given an array, `inference_model` swaps the reader in `model.cfg` and never swaps it back."""

    @property
    def cfg(self) -> Any:
        if self._reader:
            self._cfg.test_pipeline[0]["type"] = self._reader
        return self._cfg

    @cfg.setter
    def cfg(self, cfg: Any) -> None:
        self._cfg = cfg
        self._reader = cfg.test_pipeline[0]["type"] if cfg.get("test_pipeline") else None
