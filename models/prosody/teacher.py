"""Times from a Piper voice's duration model alone, which is far quicker than making sound."""

import json
import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import cache

import numpy as np
import onnx
import onnxruntime
from numpy.typing import NDArray
from piper_tts import PiperConfig, PiperVoice
from piper_tts.patch_voice_with_alignment import add_alignment_output

from looper.text.sounds import sounds_of
from looper.text.spelling import WORD, encode
from looper.text.voices import voice_files
from looper.tracks import Floats
from models.prosody.lines import Drill

# In IPA: a diphthong, an affricate or any other letter, with its marks of stress and length.
SOUND = re.compile("[ˈˌ]?(?:[aeɔ]ɪ|[aə]ʊ|tʃ|dʒ|.)[ːʲ]*")  # noqa: RUF001
_BATCH = 8


class Teacher:
    def __init__(self, voice: str, reader: str = "piper") -> None:
        model_path, settings_path = voice_files(voice, None)
        model = onnx.load(model_path)
        add_alignment_output(model)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        session = onnxruntime.InferenceSession(_timer_of(model).SerializeToString(), options)
        config = PiperConfig.from_dict(json.loads(settings_path.read_text(encoding="utf-8")))
        self._piper, self._reader = PiperVoice(session, config), reader
        self._phonemes_alone = cache(self.phonemes)

    def time(self, lines: Sequence[str]) -> list[Drill]:
        """The spelled lines, with the times of their words and sounds."""
        phonemes = [self.phonemes(line) for line in lines]
        order = sorted(range(len(lines)), key=lambda index: len(phonemes[index]))
        drills = {}
        for first in range(0, len(order), _BATCH):
            batch = order[first : first + _BATCH]
            totals = self._totals([phonemes[index] for index in batch])
            for index, row in zip(batch, totals, strict=True):
                drills[index] = self._drill(lines[index], phonemes[index], row)
        return [drills[index] for index in range(len(lines))]

    def phonemes(self, text: str) -> str:
        return "".join(map("".join, self._piper.phonemize(text))).strip()

    def _totals(self, lines: list[str]) -> Floats:
        """Seconds and states, summed up to each phoneme: halfway through the blank before it."""
        config = self._piper.config
        ids = [self._piper.phonemes_to_ids(list(line)) for line in lines]
        counts = np.array([len(row) for row in ids])
        feed = {
            "input": np.array([np.pad(row, (0, counts.max() - len(row))) for row in ids]),
            "input_lengths": counts,
            "scales": np.array([0, config.length_scale, 0], dtype=np.float32),
        }
        hops, *states = self._piper.session.run(None, feed)
        steps = np.hstack([hops * config.hop_length / config.sample_rate, *states]).mT
        return (steps.cumsum(1) - steps / 2)[:, 1::2]

    def _drill(self, line: str, phonemes: str, totals: Floats) -> Drill:
        edges = self._sound_edges(line, phonemes)
        sums = np.diff(totals[edges], axis=0)
        parts_s = np.bincount(encode(line, sounds_of).part_of, sums[:, 0])
        words_s = np.r_[0, parts_s.cumsum()[:-1]].reshape(-1, 2).astype(np.float32)
        # A pause belongs to its mark. A plain space belongs to the word before it.
        words_s[:, 1] += parts_s[1::2] * [gap == " " for _, gap in WORD.findall(line)]
        states = sums[:, 1:] / np.diff(edges).clip(min=1)[:, None]
        return Drill(line, self._reader, words_s, sums[:, 0].copy(), states)

    def _sound_edges(self, line: str, phonemes: str) -> NDArray[np.int_]:
        """Where the lexicon's sounds lie in the phonemes. eSpeak joins some words, as "of the"."""
        words = WORD.findall(line)
        alone = "".join(self._phonemes_alone(word) + gap for word, gap in words)
        runs = SequenceMatcher(None, alone, phonemes, autojunk=False).get_opcodes()
        there, here = np.array([(0, 0), *((run[2], run[4]) for run in runs)]).T
        sizes = [size for word, gap in words for size in self._sizes(word) + [1] * len(gap)]
        return np.interp(np.cumsum([0, *sizes]), there, here).round().astype(int)

    def _sizes(self, word: str) -> list[float]:
        """The phonemes in each of its sounds. They are shared evenly where the lexicon differs."""
        phonemes, count = self._phonemes_alone(word), len(sounds_of(word))
        sizes: list[float] = [len(sound) for sound in SOUND.findall(phonemes)]
        return sizes if len(sizes) == count else [len(phonemes) / count] * count


def _timer_of(voice: onnx.ModelProto) -> onnx.ModelProto:
    """The part that gives each phoneme's hops, and its states in the timer and the encoder."""
    readers = {name: node for node in voice.graph.node for name in node.input}
    states = [readers["dp.proj.weight"].output[0], readers["dp.pre.weight"].input[0]]
    voice.graph.output.extend(map(onnx.helper.make_empty_tensor_value_info, states))
    inputs, hops = [each.name for each in voice.graph.input], voice.graph.output[1].name
    return onnx.utils.Extractor(voice).extract_model(inputs, [hops, *states])
