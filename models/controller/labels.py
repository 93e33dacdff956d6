"""Per-frame labels for a folder of recordings: our own pitch tracks, and model-labelled phones."""

from collections import Counter
from pathlib import Path

import numpy as np
import soundfile
import soxr
from tqdm import tqdm

from looper.analysis.framing import blocks
from looper.analysis.pitch import PitchTracker, hindsight
from looper.tracks import SAMPLE_RATE
from models import alignment
from models.controller.phones import PHONES
from models.controller.signals import HOP, RATE

SPEAKER_BALANCE = 0.6  # 0 draws every second equally often, and 1 every speaker


def label_folder(folder: Path, cache: Path) -> Path:
    """Label the 16 kHz files in a folder's transcripts.tsv, and return the labels' file."""
    path = cache / "labels.npz"
    if path.exists():
        return path
    alignments = alignment.align_folder(folder, cache / "alignments")
    rows = alignment.read_transcripts(folder)
    columns = []
    frames_by_speaker: Counter[str] = Counter()
    for row in tqdm(rows, desc="tracking pitch"):
        audio, rate = soundfile.read(folder / row["file"], dtype="float32")
        if rate != alignment.RATE or audio.ndim > 1:
            raise SystemExit(f"{row['file']} is not mono at 16 kHz, as training needs.")
        frames = len(audio) // HOP
        tracker = PitchTracker()
        pitch = hindsight(
            [tracker.push(b) for b in blocks(soxr.resample(audio, RATE, SAMPLE_RATE))]
        )
        phones = np.zeros(frames, np.uint8)
        spans = alignments[row["file"]].phones if row["file"] in alignments else []
        for label, begin_s, _ in spans:
            # The aligner's frames are 25.6 ms long and are timed by their start.
            first = round((begin_s + 0.008) * rate / HOP) if begin_s else 0
            phones[first:] = PHONES.index(label) if label in PHONES else 0
        columns.append((pitch.hz[:frames].astype(np.float16), pitch.voiced[:frames], phones))
        frames_by_speaker[row["speaker"]] += frames
    lengths = np.array([len(phones) for *_, phones in columns])
    shares = np.array([frames_by_speaker[row["speaker"]] for row in rows]) ** SPEAKER_BALANCE
    pitch_hz, voiced, phones = map(np.concatenate, zip(*columns, strict=True))
    np.savez_compressed(
        path,
        files=[row["file"] for row in rows],
        lengths=lengths,
        weights=lengths / shares,
        pitch_hz=pitch_hz,
        voiced=voiced,
        phones=phones,
    )
    return path
