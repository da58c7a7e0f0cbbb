"""The first blocks of DINOv2-small, frozen."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast

import torch
from mmengine.model import BaseModule
from mmseg.registry import MODELS
from safetensors import SafetensorError
from safetensors.torch import load_file
from timm import create_model
from torch import Tensor
from torch.nn import functional as F

from crack_mm.errors import InputError
from crack_mm.io.encoder import FILE, REPOSITORY, find_encoder
from crack_mm.models.backbones.windows import Windows

BLOCKS = 12
WIDTH = 384
PATCH = 14
STRIDE = 16  # Images are shrunk by PATCH / STRIDE, so that the features suit a decoder's halvings.

# Parts of timm's names, and what the published file calls them.
PUBLISHED_NAMES = {
    "cls_token": "embeddings.cls_token",
    "pos_embed": "embeddings.position_embeddings",
    "patch_embed.proj": "embeddings.patch_embeddings.projection",
    "blocks.": "encoder.layer.",
    "attn.proj": "attention.output.dense",
    "ls1.gamma": "layer_scale1.lambda1",
    "ls2.gamma": "layer_scale2.lambda1",
}


@MODELS.register_module()
class FrozenDinoV2(BaseModule):
    """(N, C, H / 16, W / 16) features of (N, 3, H, W) images whose sides are multiples of 16.

    Every parameter is under `vit`, and none is trained.

    Args:
        blocks: The blocks, counted from 1, whose outputs are stacked. Later ones are not built.
        window: Patches attend to each other within squares of at most this many a side, so the
            time grows with the area and not with its square.
        pretrained: True to fetch the published weights, the path of their file, or False. They
            load in `init_weights`, so building needs no network.
    """

    def __init__(
        self, blocks: Sequence[int] = (3, 6, 9), window: int = 20, pretrained: bool | str = True
    ) -> None:
        super().__init__()
        if not blocks or not set(blocks) <= set(range(1, BLOCKS + 1)):
            raise InputError(f"model.backbone.blocks is {blocks}. List some from 1 to {BLOCKS}.")
        self.blocks = set(blocks)
        self.window = window
        self.pretrained = pretrained
        self.out_channels = WIDTH * len(self.blocks)
        self.vit = _frozen_vit(depth=max(blocks))

    def init_weights(self) -> None:
        if self.pretrained:
            self.load_published(
                find_encoder() if self.pretrained is True else Path(self.pretrained)
            )

    def load_published(self, path: Path) -> None:
        """Loads `model.safetensors` of facebook/dinov2-small."""
        try:
            published = load_file(path.expanduser())
            self.vit.load_state_dict(
                {key: _weight(published, key) for key in self.vit.state_dict()}
            )
        except (OSError, SafetensorError, KeyError, RuntimeError) as error:
            raise InputError(
                f"{path} does not hold the weights of DINOv2-small. Download {FILE} "
                f"from https://huggingface.co/{REPOSITORY}."
            ) from error

    def forward(self, images: Tensor) -> Tensor:
        rows, columns = images.shape[2] // STRIDE, images.shape[3] // STRIDE
        shrunk = F.interpolate(images, (PATCH * rows, PATCH * columns), mode="bilinear")
        patches = self.vit.patch_embed.proj(shrunk).permute(0, 2, 3, 1)
        windows = Windows.over(patches, self.window)
        tokens = self._positioned(windows.split(patches), windows.shape)
        unit = torch.ones(WIDTH, device=images.device)  # torch 2.1 traces no norm without one.
        outputs = []
        for number, block in enumerate(self.vit.blocks, start=1):
            tokens = block(tokens)
            if number in self.blocks:
                outputs.append(F.layer_norm(tokens[:, 1:], (WIDTH,), unit).to(patches.dtype))
        return windows.join(torch.cat(outputs, dim=2)).permute(0, 3, 1, 2)

    def _positioned(self, patches: Tensor, shape: tuple[int, int]) -> Tensor:
        """The class token and then the (N, L, C) patches, each with its position's code."""
        grid = self.vit.pos_embed[:, 1:].reshape(1, *self.vit.patch_embed.grid_size, WIDTH)
        grid = F.interpolate(grid.permute(0, 3, 1, 2), shape, mode="bicubic")
        first = (self.vit.cls_token + self.vit.pos_embed[:, :1]).expand(patches.shape[0], 1, WIDTH)
        return torch.cat([first, patches + grid.flatten(2).transpose(1, 2)], dim=1)


def _frozen_vit(depth: int) -> Any:
    vit = cast(Any, create_model("vit_small_patch14_dinov2", depth=depth, final_norm=False))
    for block in vit.blocks:
        block.attn.fused_attn = False  # On so few tokens, a CPU is a sixth faster without it.
    return vit.requires_grad_(False)


def _weight(published: dict[str, Tensor], key: str) -> Tensor:
    """The tensor that timm calls `key`. It keeps query, key and value in one."""
    for ours, theirs in PUBLISHED_NAMES.items():
        key = key.replace(ours, theirs)
    if "attn.qkv" not in key:
        return published[key]
    parts = [f"attention.attention.{part}" for part in ("query", "key", "value")]
    return torch.cat([published[key.replace("attn.qkv", part)] for part in parts])
