"""The training loop. It can be stopped at any time, and goes on from its checkpoint."""

import time
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import torch
from torch import Tensor, nn

from models.controller.articulation import Articulation
from models.controller.corpus import Corpus
from models.controller.critic import Critic
from models.controller.drills import drill
from models.controller.losses import Spectral, source_losses
from models.controller.muon import Muon
from models.controller.network import Controller, Head
from models.controller.recogniser import Recogniser
from models.controller.rooms import in_rooms, with_air
from models.controller.singing import with_song
from models.controller.twin import Twin

WEIGHTS = {
    "critic": 6.0,
    "recogniser": 8.0,
    "mel": 0.6,
    "bursts": 0.2,
    "harmonics": 0.15,
    "peaks": 3.0,
    "level": 0.15,
    "air": 0.15,
    "voicing": 0.1,
    "gestures": 0.1,
    "phones": 0.1,
    "smoothness": 1.2,
    "acceleration": 2.0,
    "rest": 0.5,
    "strain": 0.1,
    "drilled same mouth": 25.0,
    "drilled same gains": 0.8,
    "drilled gestures": 0.2,
    "drilled phones": 0.8,
}
DRILLS_PER_EXCERPT = 3
SAVE_EVERY_S = 30.0


@dataclass
class Settings:
    steps: int = 8000
    batch: int = 6
    frames: int = 129
    head: Head = "direct"
    learning_rate: float = 1.5e-3
    weights: dict[str, float] = field(default_factory=WEIGHTS.copy)


class Trainer:
    def __init__(
        self, corpus: Corpus, critic: Critic, recogniser: Recogniser | None, settings: Settings
    ) -> None:
        torch.manual_seed(0)
        self.corpus, self.critic, self.settings = corpus, critic, settings
        self.recogniser = recogniser
        device = corpus.audio.device
        self.controller = Controller(settings.head).to(device)
        self.articulation = Articulation().to(device)
        self.twin, self.spectral = Twin().to(device), Spectral().to(device)
        self.learners = nn.ModuleList([self.controller, self.articulation])
        layers = [*self.controller.stem.parameters(), *self.controller.blocks.parameters()]
        matrices = [p for p in layers if p.ndim == 2]
        others = [p for p in self.learners.parameters() if not any(p is m for m in matrices)]
        self.optimisers = [
            Muon(matrices, weight_decay=0.05),
            torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0.0),
        ]
        self.step = 0

    def _gradients(self) -> dict[str, Tensor]:
        """Leaves a fresh batch's gradients on the weights, and returns its losses."""
        self.learners.zero_grad()
        count, frames = self.settings.batch, self.settings.frames
        batch = in_rooms(with_song(self.corpus.draw(count, frames)))
        heard, wanted = with_air(batch)
        prediction = self.controller(heard, *self.controller.silence(len(heard)))
        sound = self.twin(prediction.tracks, batch.pitch_hz, batch.tune_hz)
        ours, theirs = self.spectral.views(sound.audio), self.spectral.views(batch.wanted)
        losses = {
            "critic": self.critic.distance(ours.middle[:, ::2], theirs.middle[:, ::2]),
            **self.spectral(ours, theirs),
            **source_losses(sound, batch.voiced, wanted[..., -1], theirs),
            **self.articulation(prediction, batch.phones),
        }
        if self.recogniser:
            losses["recogniser"] = self.recogniser.distance(sound.audio, batch.words)
        excerpts = self.corpus.draw(DRILLS_PER_EXCERPT * count, frames, resampled=False)
        for name, loss in drill(self.controller, self.articulation, excerpts).items():
            losses[f"drilled {name}"] = loss
        weighted = [self.settings.weights[name] * loss for name, loss in losses.items()]
        torch.stack(weighted).sum().backward()
        # A rare pose has a singular response. Its step is wasted, but must not spoil the weights.
        for weights in self.learners.parameters():
            assert weights.grad is not None
            weights.grad.nan_to_num_(0.0, 0.0, 0.0)
        losses["gradient"] = nn.utils.clip_grad_norm_(self.learners.parameters(), 1.0)
        return {name: loss.detach() for name, loss in losses.items()}

    def _descend(self) -> None:
        progress = self.step / self.settings.steps
        rate = min(1.0, 0.02 + progress / 0.02, 0.01 + (1 - progress) / 0.7)
        for optimiser in self.optimisers:
            optimiser.param_groups[0]["lr"] = self.settings.learning_rate * rate
            optimiser.step()
        self.controller.temperature.fill_(2 * 0.15**progress)
        self.step += 1

    def save(self, checkpoint: Path) -> None:
        states = [part.state_dict() for part in (*self.learners, *self.optimisers)]
        partial = checkpoint.with_suffix(".partial")
        torch.save({"step": self.step, "states": states}, partial)
        partial.replace(checkpoint)

    def resume(self, checkpoint: Path) -> None:
        saved = torch.load(checkpoint, self.corpus.audio.device, weights_only=True)
        for part, state in zip((*self.learners, *self.optimisers), saved["states"], strict=True):
            part.load_state_dict(state)
        self.step = saved["step"]
        torch.manual_seed(self.step)

    def run(self, checkpoint: Path) -> None:
        if checkpoint.exists():
            self.resume(checkpoint)
        while self.step < self.settings.steps:
            began, first = time.monotonic(), self.step
            totals: dict[str, Tensor | float] = defaultdict(float)
            while self.step < self.settings.steps and time.monotonic() - began < SAVE_EVERY_S:
                for name, loss in self._gradients().items():
                    totals[name] = totals[name] + loss
                self._descend()
            self.save(checkpoint)
            means = (f"{name} {total / (self.step - first):.3f}" for name, total in totals.items())
            print(f"step {self.step}:", *means, flush=True)
