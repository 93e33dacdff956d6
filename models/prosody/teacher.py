"""Word times from a Piper voice's duration model alone, which is far quicker than making sound."""

import json
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import cache

import numpy as np
import onnx
import onnxruntime
from piper_tts import PiperConfig, PiperVoice
from piper_tts.patch_voice_with_alignment import add_alignment_output

from looper.text.spelling import WORD
from looper.text.voices import voice_files
from looper.tracks import Floats

_BATCH = 8


class Teacher:
    def __init__(self, voice: str) -> None:
        model_path, settings_path = voice_files(voice, None)
        model = onnx.load(model_path)
        add_alignment_output(model)
        inputs = [each.name for each in model.graph.input]
        timer = onnx.utils.Extractor(model).extract_model(inputs, [model.graph.output[1].name])
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        session = onnxruntime.InferenceSession(timer.SerializeToString(), options)
        config = PiperConfig.from_dict(json.loads(settings_path.read_text(encoding="utf-8")))
        self._piper = PiperVoice(session, config)
        self._phonemes_alone = cache(self.phonemes)

    def time(self, lines: Sequence[str]) -> list[Floats]:
        """For each spelled line, its words' begins and ends in seconds, shaped (words, 2)."""
        phonemes = [self.phonemes(line) for line in lines]
        order = sorted(range(len(lines)), key=lambda index: len(phonemes[index]))
        times = {}
        for first in range(0, len(order), _BATCH):
            batch = order[first : first + _BATCH]
            starts_s = self._starts_s([phonemes[index] for index in batch])
            for index, row_s in zip(batch, starts_s, strict=True):
                words_s = row_s[self._word_edges(lines[index], phonemes[index])]
                times[index] = words_s - words_s[0, 0]
        return [times[index] for index in range(len(lines))]

    def phonemes(self, text: str) -> str:
        return "".join(map("".join, self._piper.phonemize(text))).strip()

    def _starts_s(self, lines: list[str]) -> Floats:
        """When each phoneme starts: halfway through the blank that comes before it."""
        config = self._piper.config
        ids = [self._piper.phonemes_to_ids(list(line)) for line in lines]
        counts = np.array([len(row) for row in ids])
        feed = {
            "input": np.array([np.pad(row, (0, counts.max() - len(row))) for row in ids]),
            "input_lengths": counts,
            "scales": np.array([0, config.length_scale, 0], dtype=np.float32),
        }
        hops = self._piper.session.run(None, feed)[0][:, 0]
        return (hops.cumsum(1) - hops / 2)[:, 1::2] * config.hop_length / config.sample_rate

    def _word_edges(self, line: str, phonemes: str) -> list[list[int]]:
        """Where each word's phonemes begin and end. eSpeak joins some words, as in "of the"."""
        words = WORD.findall(line)
        alone = [self._phonemes_alone(word) + gap for word, gap in words]
        runs = SequenceMatcher(None, "".join(alone), phonemes, autojunk=False).get_opcodes()
        edges = np.cumsum([0, *map(len, alone)])
        # A pause belongs to its mark. A plain space belongs to the word before it.
        ends = edges[1:] - [len(gap) * (gap != " ") for _, gap in words]
        there, here = np.array([(0, 0), *((run[2], run[4]) for run in runs)]).T
        return np.interp(np.c_[edges[:-1], ends], there, here).round().astype(int).tolist()
