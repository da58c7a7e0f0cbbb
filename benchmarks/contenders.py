"""One row of `inference.py`: a model, run in one way, in this process."""

import json
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from measuring import STOCK_CONFIG, seconds

from crack_mm import Predictor
from crack_mm.devices import choose_device
from crack_mm.synthetic.pavement import cracked_pavement

PEERS = {"peer-b5": "efficientnet-b5", "peer-resnet34": "resnet34"}
SIZES = {
    "512x512": [(512, 512)],
    "480x320": [(320, 480)],
    "1920x1080": [(1080, 1920)],
    "Mixed": [(341, 512), (640, 360), (384, 544), (600, 450)],
}
SECONDS_A_SIZE = 3 if choose_device() == "cpu" else 1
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
        model.train()(
            torch.tensor(photo((256, 256)))
            .permute(2, 0, 1)[None]
            .to(next(model.parameters()).device)
            / 57.6
            - 2
        )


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
    from mmengine.model import ImgDataPreprocessor

    from crack_mm.inference.backends import Runtime
    from crack_mm.inference.card import ModelCard
    from crack_mm.ops.patches import mirror_pad

    class Peer(torch.nn.Module):
        takes_any_size = True

        def __init__(self) -> None:
            super().__init__()
            self.network = smp.Unet(PEERS[name], encoder_weights=None)
            self.data_preprocessor = ImgDataPreprocessor([114.5] * 3, [57.6] * 3, bgr_to_rgb=True)
            settle_norms(self.network)

        def forward(self, images: torch.Tensor, mode: str) -> torch.Tensor:
            padded = mirror_pad(images, 32)
            as_by_default = torch.backends.cudnn.flags(enabled=True, allow_tf32=True)
            with as_by_default, torch.autocast("cuda", enabled=way != "plain" and images.is_cuda):
                logits = self.network(padded.contiguous() if way == "plain" else padded)
            return logits[:, :, : images.shape[2], : images.shape[3]].float()

    torch.manual_seed(0)
    model, device = Peer(), choose_device()
    model.data_preprocessor.to(device)
    backend = Runtime(device, fast=way != "plain", compiled=way == "compiled").start(
        model, ModelCard()
    )
    return lambda photos: backend.run(photos, len(photos) > 1), backend.name


def stock(name: str, way: str) -> tuple[Run, str]:
    """MMSegmentation's own model, through its own `inference_model`."""
    from mmseg.apis import inference_model, init_model

    model = init_model(str(STOCK_CONFIG), device=choose_device())
    settle_norms(model.backbone)
    model.eval()

    def run(photos: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
        return (inference_model(model, one).seg_logits.data[1].cpu().numpy() for one in photos)

    return run, "MMSegmentation"


def ours(path: str, way: str) -> tuple[Run, str]:
    predictor = Predictor(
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
    start = peer if model in PEERS else stock if model == "stock-b5" else ours
    run, backend = start(model, way)
    np.save(Path(work, "map.npy"), next(run([square := photo((512, 512))])))
    row: dict[str, Any] = dict(backend=backend, start=time.time() - float(started))
    if not start_only:
        whole = way in ("plain", "fast") and start is ours
        for name in SIZES if whole else ["512x512"]:
            row[name] = rate(lambda photos: list(run(photos)), list(map(photo, SIZES[name])))
        if "tta" not in way:
            row["singly"] = rate(lambda photos: [next(run([one])) for one in photos], [square])
    Path(work, "row.json").write_text(json.dumps(row))


if __name__ == "__main__":
    main(*sys.argv[1:])
