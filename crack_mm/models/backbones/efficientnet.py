"""timm's EfficientNets, cut where the U-Net paper takes its skips."""

from itertools import pairwise
from pathlib import Path
from typing import Any

import timm
from mmengine.model import BaseModule
from mmseg.registry import MODELS
from timm.layers import BatchNormAct2d
from torch import Tensor, nn

from crack_mm.errors import InputError


@MODELS.register_module()
class EfficientNetEncoder(BaseModule):
    """Returns six maps, at strides 1, 2, 4, 8, 16 and 32. The first is the input itself.

    The skips are not stage outputs: they are the activations after the 1x1 expansion of each
    stride-2 block. The last map is the activation after the 1x1 head convolution.

    Args:
        model_name: A timm name, such as `tf_efficientnet_b5.aa_in1k`.
        in_channels: 1 for a grey model, 3 for a colour one.
        pretrained: True to fetch timm's ImageNet weights, the path of a file that holds them, or
            False. They load in `init_weights`, so building and testing need no network.
    """

    def __init__(
        self, model_name: str, in_channels: int = 3, pretrained: bool | str = True
    ) -> None:
        super().__init__()
        self.model_name = model_name
        self.in_channels = in_channels
        self.pretrained = pretrained
        self.stages = _cut_at_skips(self._create(pretrained=False))
        self.out_channels = [in_channels, *map(_width, self.stages)]

    def forward(self, images: Tensor) -> list[Tensor]:
        maps = [images]
        for stage in self.stages:
            maps.append(stage(maps[-1]))
        return maps

    def init_weights(self) -> None:
        if not self.pretrained:
            return
        source = (
            {} if self.pretrained is True else {"file": str(Path(self.pretrained).expanduser())}
        )
        try:
            network = self._create(pretrained=True, pretrained_cfg_overlay=source)
        except Exception as error:  # The hub client, safetensors and torch share no base class.
            raise InputError(
                f"Cannot load the weights of {self.model_name} from "
                f"{source.get('file', 'the Hugging Face hub')} ({type(error).__name__}).\n"
                f"Download model.safetensors from https://huggingface.co/timm/{self.model_name} "
                "and name it with `--cfg-options model.backbone.pretrained=FILE`, or train from "
                "random weights with `--cfg-options model.backbone.pretrained=False`."
            ) from error
        self.stages.load_state_dict(_cut_at_skips(network).state_dict())

    def _create(self, **options: Any) -> Any:
        if "efficientnet_b" not in self.model_name or not timm.is_model(self.model_name):
            raise InputError(
                f"model.backbone.model_name is {self.model_name!r}. Name one of timm's "
                "EfficientNets, such as 'efficientnet_b0.ra_in1k' or 'tf_efficientnet_b5.aa_in1k'."
            )
        return timm.create_model(
            self.model_name, in_chans=self.in_channels, num_classes=0, **options
        )


def _cut_at_skips(network: Any) -> nn.ModuleList:
    _separate_activations(network)
    stages = [nn.Sequential(network.conv_stem, network.bn1)]
    for block in (block for group in network.blocks for block in group):
        if block.conv_dw[0].stride == (2, 2):
            # A strided block has no shortcut, so its expansion can end the stage before it.
            stages[-1].extend([block.conv_pw, block.bn1])
            block.conv_pw = block.bn1 = nn.Identity()
            stages.append(nn.Sequential())
        stages[-1].append(block)
    stages[-1].extend([network.conv_head, network.bn2])
    return nn.ModuleList(stages)


def _separate_activations(network: nn.Module) -> None:
    """Turns each `conv, BatchNormAct2d` into `Sequential(conv, BatchNorm2d), activation`.

    SyncBN conversion and `fuse_conv_bn` replace a norm whole, which would drop the activation
    that timm keeps inside it. `fuse_conv_bn` also needs the norm directly beside its convolution.
    """
    for parent in list(network.modules()):
        for (conv_name, conv), (name, fused) in pairwise(list(parent.named_children())):
            if isinstance(fused, BatchNormAct2d):
                norm = nn.BatchNorm2d(fused.num_features, fused.eps, fused.momentum)
                norm.load_state_dict(fused.state_dict())
                setattr(parent, conv_name, nn.Sequential(conv, norm))
                setattr(parent, name, fused.act)


def _width(stage: nn.Module) -> int:
    return [m for m in stage.modules() if isinstance(m, nn.BatchNorm2d)][-1].num_features
