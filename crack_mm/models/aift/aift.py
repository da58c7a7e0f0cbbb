"""The adversarial image-to-frequency transform."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import torch
from mmengine.model import is_model_wrapper
from mmengine.optim import OptimWrapperDict
from mmseg.registry import MODELS
from torch import Tensor, nn
from torch.nn import functional as F

from crack_mm.compat import save_without_wrappers
from crack_mm.errors import InputError
from crack_mm.models.aift.detector import DivergenceDetector
from crack_mm.models.aift.networks import STRIDE, Critic, Generator
from crack_mm.ops.patches import map_patches, to_luma
from crack_mm.ops.spectra import spectrum
from crack_mm.precision import precision

CRITICS = ("image_critic", "frequency_critic")


@MODELS.register_module()
class AIFT(DivergenceDetector):
    """One generator learns to turn sound patches into spectra, and spectra back into patches.

    Args:
        width: Channels of the generator's and the critics' first layer.
        adversarial_loss: `WassersteinLoss` or `LogLikelihoodLoss`; None trains no critics.
        reconstruction_weight: The weight of the two mean squared errors.
        contrast: None shows the networks brightness as it is. A number shows them each patch's
            difference from its own mean, in units of this share of the full range.
        decode_head: A `DivergenceHead`, which is the default, or a `LineDivergenceHead`.
        fast: Channels-last, and mixed precision where the device has it.
        pretrained, train_cfg: `mmseg.apis.init_model` passes None for these.
    """

    def __init__(
        self,
        patch_size: int = 80,
        width: int = 64,
        adversarial_loss: dict | None = dict(type="WassersteinLoss"),  # noqa: B006
        reconstruction_weight: float = 0.1,
        contrast: float | None = None,
        decode_head: dict | None = None,
        fast: bool = True,
        pretrained: None = None,
        train_cfg: None = None,
    ) -> None:
        if patch_size < 2 * STRIDE or patch_size % STRIDE:
            raise InputError(f"model.patch_size is {patch_size}. Give a multiple of 16, from 32.")
        if not adversarial_loss and not reconstruction_weight:
            raise InputError("AIFT needs an adversarial_loss, a reconstruction_weight, or both.")
        super().__init__(decode_head)
        self.patch_size = patch_size
        self.reconstruction_weight = reconstruction_weight
        self.contrast = contrast
        self.fast = fast
        self.generator = Generator(width)
        self.adversarial_loss: Any = adversarial_loss and MODELS.build(adversarial_loss)
        self.critics = CRITICS if adversarial_loss else ()
        for name in self.critics:
            self.add_module(name, Critic(width, patch_size))
        if fast:
            nn.Module.to(self, memory_format=torch.channels_last)
        save_without_wrappers(self, ("generator", *CRITICS))

    def restore(self, grey: Tensor) -> Tensor:
        return map_patches(grey, self._restore_patches, self.patch_size)

    def _restore_patches(self, grey: Tensor) -> Tensor:
        level, unit = self._scaling(grey)
        patches = (grey - level) / unit
        with self._precision(grey):
            generated = self.generator(spectrum(patches), True)
        spread, mean = torch.std_mean(generated, (2, 3), keepdim=True)
        # On a surface smoother than any it has seen, the generator invents more texture than the
        # spectrum has energy for, and that would be marked.
        allowed = (patches.std((2, 3), keepdim=True) / spread.clamp(min=1e-6)).clamp(max=1)
        texture = allowed * (generated - mean)
        # With `contrast` the mean is known, and an error in it would pass for darkness.
        return level + unit * (texture if self.contrast else texture + mean)

    def _scaling(self, grey: Tensor) -> tuple[Tensor | float, float]:
        return (grey.mean((2, 3), keepdim=True), self.contrast) if self.contrast else (0.5, 0.5)

    def given(self, data: dict) -> tuple[Tensor, Tensor]:
        """The patches and spectra of a batch, as the networks see them."""
        grey = to_luma(self.data_preprocessor(data)["inputs"])
        if grey.shape[2:] != (self.patch_size, self.patch_size):
            raise InputError(
                f"The loader's patches are {grey.shape[-1]} px, but model.patch_size is "
                f"{self.patch_size}. Set train_dataloader.dataset.patch_size to match."
            )
        level, unit = self._scaling(grey)
        patches = (grey - level) / unit
        return patches, spectrum(patches)

    def generate(self, patches: Tensor, spectra: Tensor) -> tuple[Tensor, Tensor]:
        """`G-(spectra)`, which imitates `patches`, and `G+(patches)`, which imitates `spectra`."""
        with self._precision(patches):
            return self.generator(spectra, True), self.generator(patches, False)

    def train_step(self, data: dict, optim_wrapper: OptimWrapperDict) -> dict[str, Tensor]:
        """Updates the critics, and then the generator if its optimiser is among those given."""
        if not isinstance(optim_wrapper, OptimWrapperDict):
            raise InputError("AIFT needs optim_wrapper.constructor='MultiOptimWrapperConstructor'.")
        if not len(optim_wrapper):
            return {}
        real = self.given(data)
        with torch.set_grad_enabled("generator" in optim_wrapper):
            fake = self.generate(*real)
        losses = {}
        for name, given, generated in zip(self.critics, real, fake, strict=False):
            with self._precision(given):
                losses[name] = self.adversarial_loss.for_critic(
                    getattr(self, name), given, generated.detach()
                )
            optim_wrapper[name].update_params(losses[name])
        error = F.mse_loss(fake[0], real[0]) + F.mse_loss(fake[1], real[1])
        if "generator" in optim_wrapper:
            losses["generator"] = self.reconstruction_weight * error + self._adversarial_terms(fake)
            optim_wrapper["generator"].update_params(losses["generator"])
        losses["reconstruction"] = error
        return {f"loss_{name}": loss.detach() for name, loss in losses.items()}

    def _adversarial_terms(self, fake: tuple[Tensor, Tensor]) -> Tensor:
        total = fake[0].new_zeros(())
        for name, generated in zip(self.critics, fake, strict=False):
            with _frozen(getattr(self, name)) as critic, self._precision(generated):
                total = total + self.adversarial_loss.for_generator(critic, generated)
        return total

    def _precision(self, inputs: Tensor) -> AbstractContextManager:
        return precision(inputs.device, self.fast, self.training)


@contextmanager
def _frozen(network: Any) -> Iterator[nn.Module]:
    """The network without weight gradients, and without the wrapper that would wait for them."""
    inner = network.module if is_model_wrapper(network) else network
    try:
        yield inner.requires_grad_(False)
    finally:
        inner.requires_grad_(True)
