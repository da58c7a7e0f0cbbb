"""The generator and the critic. Their layers follow the authors' partial code."""

from itertools import pairwise

from torch import Tensor, nn

STRIDE = 16
SLOPE = 0.2


class TwoWayBlock(nn.Module):
    """Conv, BN and LeakyReLU, with the same weights for both directions.

    Only the running statistics are kept apart: images and spectra differ so much that their
    average would fit neither when the model is evaluated.
    """

    def __init__(self, conv: nn.Conv2d | nn.ConvTranspose2d) -> None:
        super().__init__()
        self.conv = conv
        first, second = nn.BatchNorm2d(conv.out_channels), nn.BatchNorm2d(conv.out_channels)
        second.weight, second.bias = first.weight, first.bias
        self.norms = nn.ModuleList([first, second])
        self.activate = nn.LeakyReLU(SLOPE, inplace=True)

    def forward(self, x: Tensor, to_image: bool) -> Tensor:
        return self.activate(self.norms[int(to_image)](self.conv(x)))


class Generator(nn.Module):
    """Maps a (N, 1, P, P) patch to its spectrum, or back. Five convolutions each way, no skips."""

    def __init__(self, width: int) -> None:
        super().__init__()
        steps = list(pairwise(width << level for level in range(5)))
        convs: list[nn.Conv2d | nn.ConvTranspose2d] = [nn.Conv2d(1, width, 3, 1, 1, bias=False)]
        convs += [nn.Conv2d(narrow, wide, 4, 2, 1, bias=False) for narrow, wide in steps]
        convs += [
            nn.ConvTranspose2d(wide, narrow, 4, 2, 1, bias=False) for narrow, wide in steps[::-1]
        ]
        self.blocks = nn.ModuleList(map(TwoWayBlock, convs))
        self.output = nn.ConvTranspose2d(width, 1, 3, 1, 1)

    def forward(self, x: Tensor, to_image: bool) -> Tensor:
        for block in self.blocks:
            x = block(x, to_image)
        return self.output(x).float()


class Critic(nn.Module):
    """Scores (N, 1, P, P) samples: five strided convolutions, and then a fully connected layer.

    Instance norm leaves samples independent, as the gradient penalty needs. The first layer has
    none, so that brightness is seen, and neither has the last, which may be a single pixel.
    """

    def __init__(self, width: int, patch_size: int) -> None:
        super().__init__()
        widths = [1, *(width << level for level in range(5))]
        self.layers = nn.Sequential()
        for level, (narrow, wide) in enumerate(pairwise(widths)):
            self.layers.append(nn.Conv2d(narrow, wide, 4, 2, 1))
            if 0 < level < 4:
                self.layers.append(nn.InstanceNorm2d(wide, affine=True))
            self.layers.append(nn.LeakyReLU(SLOPE))
        self.score = nn.Linear(widths[-1] * (patch_size // 32) ** 2, 1)

    def forward(self, samples: Tensor) -> Tensor:
        return self.score(self.layers(samples).flatten(1)).float().squeeze(1)
