"""Any of timm's pyramid networks as an encoder."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import timm
from mmengine.model import BaseModule
from mmseg.registry import MODELS
from torch import Tensor, nn

from crack_mm.errors import InputError
from crack_mm.models.backbones.efficientnet import cut_at_skips
from crack_mm.models.backbones.norms import separate_activations


@MODELS.register_module(name=["TimmEncoder", "EfficientNetEncoder"])
class TimmEncoder(BaseModule):
    """Returns a map for each stride: an EfficientNet's as in the paper, others' stage outputs.

    An EfficientNet has no stage at stride 1, so its first map is the input itself.

    Args:
        model_name: A timm name, such as `tf_efficientnet_b5.aa_in1k` or `resnet50.a1_in1k`.
        in_channels: 1 for a grey model, 3 for a colour one.
        pretrained: True to fetch timm's ImageNet weights, the path of a file that holds them, or
            False. They load in `init_weights`, so building and testing need no network.
        groups: For a small EfficientNet; see `cut_at_skips`.
    """

    def __init__(
        self,
        model_name: str,
        in_channels: int = 3,
        pretrained: bool | str = True,
        groups: Sequence[float] | None = None,
    ) -> None:
        super().__init__()
        self.model_name = model_name
        self.in_channels = in_channels
        self.pretrained = pretrained
        self.groups = groups
        self.is_efficientnet = "efficientnet_b" in model_name
        if not timm.is_model(model_name) or (groups and not self.is_efficientnet):
            raise InputError(
                f"model.backbone.model_name is {model_name!r}. Name one of timm's "
                f"{'EfficientNets' if groups else 'models'}, such as 'efficientnet_b0.ra_in1k'."
            )
        try:
            self.stages = self._create(pretrained=False)
        except RuntimeError as error:
            raise InputError(f"timm cannot build {model_name} as an encoder: {error}") from error

    def forward(self, images: Tensor) -> list[Tensor]:
        if self.is_efficientnet:
            maps = [images]
            for stage in self.stages:
                maps.append(stage(maps[-1]))
            return maps
        channels_last = getattr(self.stages, "output_fmt", None) == "NHWC"
        return [m.permute(0, 3, 1, 2) if channels_last else m for m in self.stages(images)]

    def init_weights(self) -> None:
        if not self.pretrained:
            return
        source = (
            {} if self.pretrained is True else {"file": str(Path(self.pretrained).expanduser())}
        )
        try:
            trained = self._create(pretrained=True, pretrained_cfg_overlay=source)
        except Exception as error:  # The hub client, safetensors and torch share no base class.
            raise InputError(
                f"Cannot load the weights of {self.model_name} from "
                f"{source.get('file', 'the Hugging Face hub')} ({type(error).__name__}).\n"
                f"Download model.safetensors from https://huggingface.co/timm/{self.model_name} "
                "and name it with `--cfg-options model.backbone.pretrained=FILE`, or train from "
                "random weights with `--cfg-options model.backbone.pretrained=False`."
            ) from error
        self.stages.load_state_dict(trained.state_dict())

    def _create(self, **options: Any) -> Any:
        form = dict(num_classes=0) if self.is_efficientnet else dict(features_only=True)
        network: nn.Module = timm.create_model(
            self.model_name, in_chans=self.in_channels, **form, **options
        )
        if self.is_efficientnet:
            return cut_at_skips(network, self.groups)
        separate_activations(network)
        return network
