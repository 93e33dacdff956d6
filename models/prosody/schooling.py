"""The understudy's stages of training, in their order."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor
from tqdm import tqdm

from looper.text import DEFAULT_VOICE
from models.prosody.batches import Spoken, in_batches
from models.prosody.lines import Timing
from models.prosody.offsets import Offsets
from models.prosody.rehearsal import Listening, Rehearsal
from models.prosody.rhythm import Stage
from models.prosody.teacher import Teacher
from models.prosody.tutor import Meanings, Tutor
from models.prosody.understudy import Understudy

DRILLING = Stage(epochs=3, batch=160, rate=6e-3, decay=0.1, noise=0.0, forgetting=0.15)
LISTENING = Stage(epochs=3, batch=48, rate=1e-3, decay=0.15, noise=0.1, forgetting=0.5)
REHEARSING = DRILLING._replace(epochs=6, rate=4e-3, decay=0.2, noise=0.1, forgetting=0.25)
N_TUTORS = 4
SPELLED = 0.05
N_HEARINGS = 3  # of each of Piper's recordings, in an epoch of drills
TUTORED_EVERY = 3  # batches of drills. BERT is as slow as the teacher.


def train_understudy(recorded: Sequence[Timing], drills: Sequence[Timing], run: Path) -> Understudy:
    heard = [each for each in recorded if each.reader == "piper"]
    times = Teacher(DEFAULT_VOICE).time([each.text for each in heard])
    timed = [replace(each, words_s=words_s) for each, words_s in zip(heard, times, strict=True)]
    offsets = Offsets(heard, timed)
    lines = [offsets.as_heard(each) for each in drills if each.reader == "piper"]
    batches, name = in_batches(lines, DRILLING.batch, SPELLED), f"{len(lines)}-{len(recorded)}.pt"

    torch.manual_seed(0)
    understudy = Understudy()
    Rehearsal(understudy, batches, DRILLING, {}).run(run / f"understudy-{name}")

    people = in_batches([each for each in recorded if each.reader == "person"], LISTENING.batch)
    meanings = Meanings([batch.lines for batch in people])
    tutors = [Tutor(understudy, meanings) for _ in range(N_TUTORS)]
    for index, tutor in enumerate(tutors):
        Listening(tutor, people, LISTENING).run(run / f"tutor-{index}-{name}")

    chosen = tqdm(batches[::TUTORED_EVERY], desc="tutoring")
    tutored = {batch.lines: taught(batch, tutors) for batch in chosen}
    batches += N_HEARINGS * in_batches(heard, REHEARSING.batch)
    Rehearsal(understudy, batches, REHEARSING, tutored).run(run / f"tutored-{name}")
    return understudy


@torch.no_grad()
def taught(batch: Spoken, tutors: Sequence[Tutor]) -> Tensor:
    """How long the tutors think a person takes over each word."""
    opinions = (each.understudy(batch.sounds, hints=each.hints(batch.lines)) for each in tutors)
    return torch.stack([each.person_s for each in opinions]).mean(0)
