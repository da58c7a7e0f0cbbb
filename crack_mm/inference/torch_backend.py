"""Running the network in PyTorch: on a GPU, and on a CPU until a graph is worth compiling."""

from collections.abc import Iterable, Iterator

import numpy as np
import torch

from crack_mm.errors import InputError
from crack_mm.inference.network import PixelNetwork
from crack_mm.models.precision import describe_precision

GPU_BATCH_PIXELS = 16 * 512 * 512  # A CPU gains nothing from batches.


def find_device(name: object) -> torch.device:
    try:
        device = torch.device(str(name or ("cuda" if torch.cuda.is_available() else "cpu")))
        torch.empty(0, device=device)
    except (AssertionError, RuntimeError) as error:
        raise InputError(
            f"There is no device {name} here. Name one such as cpu or cuda:0."
        ) from error
    return device


class TorchBackend:
    """`compiled` adds `torch.compile`, which caches on disk, and CUDA graphs on a GPU."""

    def __init__(self, network: PixelNetwork, fast: bool, compiled: bool = False) -> None:
        self.network = network
        self.device = network.mean.device
        self.batch_pixels = GPU_BATCH_PIXELS if self.device.type == "cuda" else 0
        self.name = f"PyTorch{' compiled' * compiled}, {describe_precision(self.device, fast)}"
        if compiled:
            for part in network.segmentor.children():  # They see padded sizes only.
                part.compile(dynamic=True, mode="reduce-overhead")

    def run(self, images: Iterable[np.ndarray], many: bool) -> Iterator[np.ndarray]:
        """The (H, W) map of each (H, W, 3) image. A GPU works on while the last batch is used."""
        pending: Iterable[np.ndarray] = ()
        for batch in batches(images, self.batch_pixels):
            with torch.inference_mode():
                maps = self.network(torch.from_numpy(np.stack(batch)).to(self.device))
            yield from pending
            pending = maps.cpu().numpy()
        yield from pending


def batches(images: Iterable[np.ndarray], pixels: int) -> Iterator[list[np.ndarray]]:
    """Runs of images of one size, of at most `pixels` together unless there is only one."""
    batch: list[np.ndarray] = []
    for image in images:
        if batch and (image.shape != batch[0].shape or (len(batch) + 1) * image.size > 3 * pixels):
            yield batch
            batch = []
        batch.append(image)
    if batch:
        yield batch
