"""The understudies' stages of training, in their order."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor
from tqdm import tqdm

from looper.text import DEFAULT_VOICE
from models.prosody.batches import Spoken, in_batches, with_workings
from models.prosody.lines import Drill, Timing
from models.prosody.offsets import Offsets
from models.prosody.rehearsal import Listening, Rehearsal
from models.prosody.rhythm import Stage
from models.prosody.teacher import Teacher
from models.prosody.tutor import Meanings, Tutor
from models.prosody.understudy import Understudies, Understudy

DRILLING = Stage(epochs=3, batch=128, rate=6e-3, decay=0.1, noise=0.0, forgetting=0.15)
LISTENING = Stage(epochs=3, batch=48, rate=1e-3, decay=0.15, noise=0.1, forgetting=0.5)
REHEARSING = DRILLING._replace(epochs=4, rate=4e-3, noise=0.05)
FIRST_IMITATION, LAST_IMITATION = 6.0, 3.0
N_UNDERSTUDIES = 2
N_TUTORS = 4  # from each understudy
N_HEARINGS = 2  # of each of Piper's recordings, in an epoch of drills
TUTORED_EVERY = 5  # drills. BERT is as slow as the teacher.
SPELLED = 0.15  # of the longer words in the tutored drills, which so cannot keep their workings


def train_understudies(
    recorded: Sequence[Timing], drills: Sequence[Drill], run: Path
) -> Understudies:
    heard = [each for each in recorded if each.reader == "piper"]
    offsets = Offsets(heard, Teacher(DEFAULT_VOICE).time([each.text for each in heard]))
    lines = [offsets.as_heard(each) for each in drills if each.reader == "piper"]
    name = f"{len(lines)}-{len(recorded)}.pt"
    spelled = in_batches(lines[::TUTORED_EVERY], DRILLING.batch, SPELLED)
    del lines[::TUTORED_EVERY]
    batches = spelled + with_workings(lines, DRILLING.batch)
    batches += N_HEARINGS * in_batches(heard, DRILLING.batch)
    people = in_batches([each for each in recorded if each.reader == "person"], LISTENING.batch)
    meanings = Meanings([batch.lines for batch in people])

    members, tutors = [], []
    for seed in range(N_UNDERSTUDIES):
        torch.manual_seed(seed)
        members.append(understudy := Understudy())
        drilling = Rehearsal(understudy, batches, DRILLING, {}, FIRST_IMITATION)
        drilling.run(run / f"drilled-{seed}-{name}")
        for index in range(N_TUTORS):
            tutors.append(tutor := Tutor(understudy, meanings))
            Listening(tutor, people, LISTENING).run(run / f"tutor-{seed}-{index}-{name}")

    tutored = {batch.lines: taught(batch, tutors) for batch in tqdm(spelled, desc="tutoring")}
    for seed, understudy in enumerate(members):
        rehearsal = Rehearsal(understudy, batches, REHEARSING, tutored, LAST_IMITATION)
        rehearsal.run(run / f"rehearsed-{seed}-{name}")
    return Understudies(members)


@torch.no_grad()
def taught(batch: Spoken, tutors: Sequence[Tutor]) -> Tensor:
    """How long the tutors think a person takes over each word."""
    opinions = (each.understudy(batch.sounds, hints=each.hints(batch.lines)) for each in tutors)
    return torch.stack([each.person_s for each in opinions]).mean(0)
