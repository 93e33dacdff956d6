"""The pieces that the networks share."""

import torch
from torch import Tensor, nn
from torch.nn.functional import conv2d, dropout, gaussian_nll_loss, gelu

PLACE_FEATURES = 5


class Convolution(nn.Module):
    """Convolution, ReLU, layer norm and dropout over (lines, steps, width)."""

    def __init__(self, width: int, kernel: int, dropout: float, dilation: int = 1) -> None:
        super().__init__()
        reach = dilation * (kernel // 2)
        self.convolve = nn.Conv1d(width, width, kernel, padding=reach, dilation=dilation)
        self.finish = nn.Sequential(nn.ReLU(), nn.LayerNorm(width), nn.Dropout(dropout))

    def forward(self, steps: Tensor, mask: Tensor) -> Tensor:
        return self.finish(self.convolve((steps * mask[..., None]).mT).mT)


class Block(nn.Module):
    """A residual convolution, written with matrices so that Muon can move them."""

    def __init__(self, width: int, hidden: int, kernel: int, dilation: int) -> None:
        super().__init__()
        self.kernel, self.dilation = kernel, dilation
        self.norm, self.widen = nn.LayerNorm(width), nn.Linear(kernel * width, hidden)
        self.narrow = nn.Linear(hidden, width)

    def forward(self, steps: Tensor, mask: Tensor, noise: float = 0.0) -> Tensor:
        # As an image one row high, with its channels last, a line is convolved without a copy.
        row = (self.norm(steps) * mask[..., None])[:, None].permute(0, 3, 1, 2)
        weight = self.widen.weight.unflatten(1, (1, self.kernel, -1)).permute(0, 3, 1, 2)
        reach = self.dilation * (self.kernel // 2)
        wide = conv2d(row, weight, self.widen.bias, padding=(0, reach), dilation=(1, self.dilation))
        return steps + dropout(self.narrow(gelu(wide[:, :, 0].mT)), noise, noise > 0)


class Attention(nn.Module):
    """Residual self-attention. Each head learns its own liking for every distance up to a reach."""

    REACH = 16
    _FADES = (0.2, 0.1, 0.03, 0.0)  # for each head at first, with each step of distance
    _GAIN = 4.0  # The likings have further to move than other weights.

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm, self.split = nn.LayerNorm(width), nn.Linear(width, 3 * width)
        self.join = nn.Linear(width, width)
        distances = torch.arange(-self.REACH, self.REACH + 1).abs()
        self.liking = nn.Parameter(-torch.tensor(self._FADES)[:, None] * distances / self._GAIN)
        for weights in self.join.parameters():
            nn.init.zeros_(weights)

    def forward(self, steps: Tensor, mask: Tensor) -> Tensor:
        heads = self.split(self.norm(steps)).unflatten(-1, (3, len(self._FADES), -1))
        query, key, value = heads.permute(2, 0, 3, 1, 4)
        at = torch.arange(steps.shape[1])
        liking = self.liking[:, (at - at[:, None]).clamp(-self.REACH, self.REACH) + self.REACH]
        scores = query * key.shape[-1] ** -0.5 @ key.mT + self._GAIN * liking
        shares = (scores - 1e4 * (1 - mask[:, None, None])).softmax(-1)
        return steps + self.join((shares @ value).transpose(1, 2).flatten(2))


def word_sums(values: Tensor, part_of: Tensor, is_word: Tensor) -> Tensor:
    """The symbols' values, shaped (lines, symbols, width), added up for each word and its gap."""
    sums = values.new_zeros(*is_word.shape, values.shape[-1])
    return sums.scatter_add(1, (part_of // 2)[..., None].expand_as(values), values)


def recalled(memory: Tensor, forgetting: float) -> Tensor:
    """What is remembered of each word. In training, a share of the words seem new."""
    return memory * (torch.rand_like(memory[..., :1]) > forgetting) if forgetting else memory


def centred(give: Tensor, lengths_s: Tensor) -> Tensor:
    """Each part's give, counted from that of its whole line."""
    return give - (give * lengths_s).sum(1, keepdim=True) / lengths_s.sum(1, keepdim=True)


def last_symbol(symbols: Tensor) -> Tensor:
    return symbols.gather(1, (symbols > 0).sum(1, keepdim=True) - 1)


def places(mask: Tensor, reaches: tuple[float, float]) -> Tensor:
    """How far through its line each step is, and how near to either end."""
    count, before = mask.sum(1, keepdim=True), mask.cumsum(1)
    after = (count - before).clamp(min=0)
    nearness = [(-steps / reach).exp() for steps in (before, after) for reach in reaches]
    return torch.stack([before / count, *nearness], dim=-1)


def surprise(errors: Tensor, spread: Tensor) -> Tensor:
    """A loss that teaches the spreads how large the errors are, and leaves the means alone."""
    zeros = torch.zeros_like(errors)
    return gaussian_nll_loss(zeros, errors.detach(), spread**2, reduction="none")
