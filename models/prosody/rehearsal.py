"""What the understudy and its tutors are trained to do."""

from collections.abc import Iterator, Mapping, Sequence

import torch
from torch import Tensor, nn

from looper.text.pace import fitted, slackened
from models.descent import Descent
from models.prosody.batches import Spoken, masked_mean
from models.prosody.rhythm import Stage
from models.prosody.states import STATE_WIDTH
from models.prosody.tutor import Tutor
from models.prosody.understudy import USUAL_S, WIDTH, Understudy


class _Course(Descent):
    def __init__(
        self,
        learner: nn.Module,
        understudy: Understudy,
        batches: Sequence[Spoken],
        stage: Stage,
        weights: Mapping[str, float],
    ) -> None:
        trunk: list[nn.Module] = [understudy.sounds, understudy.pool, understudy.words]
        steps = stage.epochs * len(batches)
        super().__init__(nn.ModuleList([learner]), trunk, weights, steps, stage.rate, stage.decay)
        self._understudy, self._stage, self._batches = understudy, stage, _shuffled(batches)


class Rehearsal(_Course):
    def __init__(
        self,
        understudy: Understudy,
        batches: Sequence[Spoken],
        stage: Stage,
        tutored: Mapping[tuple[str, ...], Tensor],
        imitation: float,
    ) -> None:
        """`tutored` has a person's word lengths for the lines of some batches.

        `imitation` weighs the teacher's workings, which say far more about a line than its times.
        """
        weights = {"starts": 4.0, "words": 2.0, "unfitted": 10.0}
        weights |= {f"person's {name}": weight for name, weight in weights.items()}
        weights |= {"sounds": 10.0, "states": imitation}
        self._mimic = nn.Linear(WIDTH, 1 + STATE_WIDTH)
        nn.init.zeros_(self._mimic.weight)
        learner = nn.ModuleList([understudy, self._mimic])
        super().__init__(learner, understudy, batches, stage, weights)
        self._tutored = tutored

    def losses(self) -> dict[str, Tensor]:
        sounds, heard_s, lines, workings = next(self._batches)
        opinion, thought = self._understudy.think(sounds, self._stage.noise, self._stage.forgetting)
        total_s, is_word = heard_s.sum(1, keepdim=True), sounds.words > 0
        said_s = fitted(slackened(opinion.piper_s, opinion.slack.softmax(1), total_s), 0, total_s)
        losses = _timing_errors(said_s - heard_s, opinion.piper_s - heard_s, is_word)
        if (taught_s := self._tutored.get(lines)) is not None:
            longer_s = opinion.person_s - taught_s
            even_s = fitted(opinion.person_s, 0, taught_s.sum(1, keepdim=True))
            errors = _timing_errors(even_s - taught_s, longer_s, is_word)
            losses |= {f"person's {name}": each for name, each in errors.items()}
        if workings:
            (sounds_s, states), guess, is_sound = workings, self._mimic(thought), sounds.symbols > 0
            distance = (guess[..., 1:] - states).norm(dim=-1) / STATE_WIDTH**0.5
            losses["sounds"] = masked_mean((USUAL_S * guess[..., 0] - sounds_s).abs(), is_sound)
            losses["states"] = masked_mean(distance, is_sound)
        else:  # Every weight needs a gradient.
            losses["states"] = 0 * self._mimic(thought[0, 0]).sum()
        return losses


class Listening(_Course):
    def __init__(self, tutor: Tutor, batches: Sequence[Spoken], stage: Stage) -> None:
        weights = {"starts": 4.0, "words": 15.0, "unfitted": 2.0}
        super().__init__(tutor, tutor.understudy, batches, stage, weights)
        self._tutor = tutor

    def losses(self) -> dict[str, Tensor]:
        sounds, heard_s, lines, _ = next(self._batches)
        hints = self._tutor.hints(lines)
        opinion = self._understudy(sounds, self._stage.noise, self._stage.forgetting, hints)
        said_s = fitted(opinion.person_s, opinion.give, heard_s.sum(1, keepdim=True))
        return _timing_errors(said_s - heard_s, opinion.person_s - heard_s, sounds.words > 0)


def _timing_errors(longer_s: Tensor, unfitted_s: Tensor, is_word: Tensor) -> dict[str, Tensor]:
    errors = {"starts": longer_s.cumsum(1), "words": longer_s, "unfitted": unfitted_s}
    return {name: masked_mean(each.abs(), is_word) for name, each in errors.items()}


def _shuffled(batches: Sequence[Spoken]) -> Iterator[Spoken]:
    while True:
        yield from (batches[index] for index in torch.randperm(len(batches)).tolist())
