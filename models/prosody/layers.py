"""The convolution that both networks are built from."""

from torch import Tensor, nn


class Convolution(nn.Module):
    """Convolution, ReLU, layer norm and dropout over (lines, steps, width)."""

    def __init__(self, width: int, kernel: int, dropout: float, dilation: int = 1) -> None:
        super().__init__()
        reach = dilation * (kernel // 2)
        self.convolve = nn.Conv1d(width, width, kernel, padding=reach, dilation=dilation)
        self.finish = nn.Sequential(nn.ReLU(), nn.LayerNorm(width), nn.Dropout(dropout))

    def forward(self, steps: Tensor, mask: Tensor) -> Tensor:
        return self.finish(self.convolve((steps * mask[..., None]).mT).mT)
