"""A small stand-in for the recogniser, cheap enough for a processor to listen at every step.

It learns to predict two of the recogniser's layers from a mel spectrogram.
"""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from tqdm import trange

from models.controller import recogniser, signals
from models.controller.corpus import Corpus
from models.controller.losses import BANDS, FLOOR, Spectral

FEATURES = 160
WIDTH = 192
EXCERPTS, FRAMES = 2400, 257
STEPS, BATCH = 2400, 12


class Critic(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Conv1d(BANDS, WIDTH, 5, stride=2, padding=2)
        self.blocks = nn.ModuleList(
            nn.Sequential(
                nn.GroupNorm(1, WIDTH),
                nn.Conv1d(WIDTH, 2 * WIDTH, 3, dilation=dilation, padding=dilation),
                nn.GELU(),
                nn.Conv1d(2 * WIDTH, WIDTH, 1),
            )
            for dilation in (1, 1, 2, 1, 3)
        )
        self.head = nn.Conv1d(WIDTH, FEATURES, 1)

    def forward(self, mel: Tensor) -> list[Tensor]:
        """Mel powers (batch, frames, BANDS) to each layer, at half the frame rate."""
        bands = (mel + FLOOR).log().mT / 3
        layers = [self.stem(bands - bands.mean(-1, keepdim=True))]
        for block in self.blocks:
            layers.append(layers[-1] + block(layers[-1]))
        return [*layers[1:], self.head(layers[-1])]

    def distance(self, ours: Tensor, theirs: Tensor) -> Tensor:
        """Between two mel spectrograms: at the output, and half as much at an early layer."""
        with torch.no_grad():
            wanted = self(theirs)
        heard = self(ours)
        early = F.l1_loss(heard[1], wanted[1]) / wanted[1].std()
        return F.l1_loss(heard[-1], wanted[-1]) + early / 2


@torch.no_grad()
def _lessons(corpus: Corpus, teacher: recogniser.Recogniser) -> tuple[Tensor, Tensor]:
    """Mel spectrograms, and the principal components of what the teacher hears in them."""
    device = corpus.audio.device
    spectral = Spectral().to(device)
    centres = torch.arange(0, FRAMES, 2, device=device) * signals.HOP - recogniser.WINDOW / 2
    steps = centres / recogniser.HOP
    mels, features, axes = [], [], None
    for _ in trange(EXCERPTS // 4, desc="hearing wav2vec 2.0"):
        audio = corpus.draw(4 if axes is not None else 48, FRAMES).wanted
        mels.append(spectral.views(audio).middle[:, ::2])
        heard = teacher(audio, torch.randn_like(audio))[:, :, 1::2].flatten(2)
        if axes is None:
            _, sizes, axes = torch.pca_lowrank(heard.flatten(0, 1), FEATURES, niter=4)
            axes = axes / sizes.sqrt()
        heard = (heard @ axes).mT
        features.append(signals.sample(heard, steps.expand(*heard.shape[:2], -1)))
    targets = torch.cat(features)
    return torch.cat(mels), targets / targets.std()


def trained_critic(corpus: Corpus, teacher: recogniser.Recogniser, path: Path) -> Critic:
    """The critic that is kept at `path`, trained first if there is none."""
    critic = Critic().to(corpus.audio.device)
    if not path.exists():
        mels, targets = _lessons(corpus, teacher)
        optimiser = torch.optim.AdamW(critic.parameters(), weight_decay=0.05, fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, STEPS, pct_start=0.1)
        for _ in (bar := trange(STEPS, desc="training the critic")):
            chosen = torch.randint(len(mels), [BATCH])
            # A blur on its input keeps the critic from relying on detail that a mouth cannot make.
            mel = mels[chosen] * (0.3 * torch.randn_like(mels[chosen])).exp()
            loss = F.mse_loss(critic(mel)[-1], targets[chosen])
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
            bar.set_postfix(unexplained=loss.item(), refresh=False)
        torch.save(critic.state_dict(), path)
    critic.load_state_dict(torch.load(path, corpus.audio.device, weights_only=True))
    return critic.requires_grad_(False)
