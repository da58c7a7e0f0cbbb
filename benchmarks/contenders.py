"""One row of `inference.py`: a model, run in one way, in this process."""

import json
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from measuring import seconds

from crack_mm import Predictor
from crack_mm.synthetic.pavement import cracked_pavement

PEERS = {"peer-b5": "efficientnet-b5", "peer-resnet34": "resnet34"}
SIZES = {
    "512x512": [(512, 512)],
    "480x320": [(320, 480)],
    "1920x1080": [(1080, 1920)],
    "Mixed": [(341, 512), (640, 360), (384, 544), (600, 450)],
}
SECONDS_A_SIZE = 3
Run = Callable[[Iterable[np.ndarray]], Iterator[np.ndarray]]


def photo(shape: tuple[int, int]) -> np.ndarray:
    return cracked_pavement(np.random.default_rng(0), shape)[0]


def settle_norms(model: Any) -> None:
    """Gives random weights the activations of trained ones, neither denormal nor saturated."""
    import torch

    for layer in model.modules():
        if isinstance(layer, torch.nn.BatchNorm2d):
            layer.momentum = 1
            layer.bias.data.fill_(1.5)  # Around 0, a deep random network is chaotic.
    with torch.no_grad():
        model.train()(torch.tensor(photo((256, 256))).permute(2, 0, 1)[None] / 57.6 - 2)


def write_model(config: str, path: Path) -> Path:
    import torch
    from mmengine.registry import init_default_scope
    from mmseg.registry import MODELS

    from crack_mm.engine.config import load_config

    init_default_scope("mmseg")
    torch.manual_seed(0)
    cfg = load_config(Path(config))
    settle_norms(model := MODELS.build(cfg.model))
    torch.save(dict(state_dict=model.state_dict(), meta=dict(cfg=cfg.pretty_text)), path)
    return path


def peer(name: str, way: str) -> tuple[Run, str]:
    """`plain` is how its users run it. The other ways put it behind our own back ends."""
    import segmentation_models_pytorch as smp
    import torch

    from crack_mm.inference.card import ModelCard
    from crack_mm.inference.export import to_onnx
    from crack_mm.inference.openvino_backend import OpenVinoBackend
    from crack_mm.inference.torch_backend import TorchBackend, find_device
    from crack_mm.ops.patches import mirror_pad

    class Peer(torch.nn.Module):
        exportable = True

        def __init__(self) -> None:
            super().__init__()
            self.segmentor = smp.Unet(PEERS[name], encoder_weights=None)
            self.register_buffer("mean", torch.tensor(114.5))
            settle_norms(self.segmentor)

        def set_fast(self, fast: bool) -> None: ...

        def forward(self, pixels: torch.Tensor) -> torch.Tensor:
            images = mirror_pad((pixels.permute(0, 3, 1, 2) - self.mean) / 57.6, 32)
            with torch.autocast("cuda", enabled=way != "plain" and pixels.is_cuda):
                logits = self.segmentor(images.contiguous() if way == "plain" else images)
            return logits[:, 0, : pixels.shape[1], : pixels.shape[2]].float().sigmoid()

    torch.manual_seed(0)
    network = Peer().eval().to(device := find_device(None))
    if way == "fast" and device.type == "cpu":
        backend: Any = OpenVinoBackend(to_onnx(network, ModelCard()))
    else:
        backend = TorchBackend(network, way != "plain", way == "compiled")
    return lambda photos: backend.run(photos, len(photos) > 1), backend.name


def prepared(model: str | Path, **options: bool) -> Predictor:
    """With the back end that a long run ends up on."""
    predictor = Predictor(model, **options)
    predictor.prepare(images=1000, pixels=10**9)
    return predictor


def ours(path: str, way: str) -> tuple[Run, str]:
    predictor = prepared(
        path, fast="plain" not in way, tta="tta" in way, compiled=way == "compiled"
    )
    return (
        lambda photos: predictor.map(photos) if photos[1:] else map(predictor, photos),
        predictor.backend,
    )


def rate(run: Callable[[list], object], photos: list[np.ndarray]) -> float:
    """Seconds an image, after a pass to warm up and one that tells how many fill the time."""
    photos = photos * 2 if len(photos) == 1 else photos
    run(photos)
    first = seconds(lambda: run(photos))
    photos = photos * max(1, round(SECONDS_A_SIZE / first))
    return seconds(lambda: run(photos)) / len(photos)


def main(model: str, way: str, work: str, started: str, start_only: str = "") -> None:
    run, backend = (peer if model in PEERS else ours)(model, way)
    np.save(Path(work, "map.npy"), next(run([square := photo((512, 512))])))
    row: dict[str, Any] = dict(backend=backend, start=time.time() - float(started))
    if not start_only:
        whole = way in ("plain", "fast") and model not in PEERS
        for name in SIZES if whole else ["512x512"]:
            row[name] = rate(lambda photos: list(run(photos)), list(map(photo, SIZES[name])))
        if "fast" in way and "tta" not in way:
            row["singly"] = rate(lambda photos: [next(run([one])) for one in photos], [square])
    Path(work, "row.json").write_text(json.dumps(row))


if __name__ == "__main__":
    main(*sys.argv[1:])
