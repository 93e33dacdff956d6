"""Text to speech with Piper, and the times of the vowels that it spoke."""

import json
import re
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from anyascii import anyascii

from looper.errors import LooperError
from looper.text import DEFAULT_VOICE
from looper.text.lyrics import tidy
from looper.tracks import Floats

if TYPE_CHECKING:
    from piper_tts import PiperVoice

MAX_PHONEMES = 1000
# Piper starts on its first sound, which would otherwise sit on the loop's seam.
LEAD_IN_S = 0.05
# A symbol's sound begins in the blank before it. Measured against PocketSphinx's phones.
_EARLY_S = 0.025
# In IPA: a diphthong, a stressed "ear", any other vowel, or the mark of a syllabic consonant.
_NUCLEUS = re.compile(
    r"[aeɔ]ɪ|[aoə]ʊ|[ɪeʊ]ə(?!ʊ)|(?<=[ˈˌ])iə|[aeiouyæøœɐɑɒɔɘəɚɛɜɝɞɤɨɪɯɵɶʉʊʌʏᵻ\u0329]"  # noqa: RUF001
)
# An English voice would say "Chinese letter" for each of these, or spell them out.
_OTHER_SCRIPT = re.compile(r"[^\W\x00-\u024f]+")

Progress = Callable[[float], None]

_loaded: dict[str, PiperVoice] = {}
_loading = threading.Lock()


class Speech(NamedTuple):
    """Mono audio, and a time in each syllable's vowel where Piper could tell."""

    text: str
    audio: Floats
    sample_rate: int
    vowels_s: tuple[float, ...]


def speak(text: str, voice: str = DEFAULT_VOICE, downloading: Progress | None = None) -> Speech:
    """Piper's reading of `text`, with its noise off, so that one text always gives one sound."""
    text = tidy(text)
    with _loading:
        if voice not in _loaded:
            _loaded[voice] = _load(voice, downloading)
    piper = _loaded[voice]
    is_english = piper.config.espeak_voice.startswith("en")
    spoken = _OTHER_SCRIPT.sub(lambda word: anyascii(word[0]), text) if is_english else text
    if sum(map(len, piper.phonemize(spoken))) > MAX_PHONEMES:
        raise LooperError("the text takes too long to say: split it into shorter lines")
    sentences = list(piper.synthesize(spoken, include_alignments=True))
    if not sentences:
        raise LooperError(f"the voice finds nothing to say in {text!r}")
    rate = piper.config.sample_rate
    lead_in = np.zeros(round(LEAD_IN_S * rate), np.float32)
    audio = np.concatenate([lead_in, *(sentence.audio_float_array for sentence in sentences)])
    if not all(sentence.phoneme_alignments for sentence in sentences):
        return Speech(text, audio, rate, ())
    timed = [
        (part.phoneme, part.num_samples / rate)
        for sentence in sentences
        for part in sentence.phoneme_alignments or []
    ]
    return Speech(text, audio, rate, vowel_times([(" ", LEAD_IN_S), *timed]))


def vowel_times(phonemes: Sequence[tuple[str, float]]) -> tuple[float, ...]:
    """A time in each syllable's vowel, from Piper's IPA symbols and their lengths in seconds."""
    symbols, lengths_s = zip(*phonemes, strict=True)
    starts_s = np.repeat(np.cumsum(lengths_s) - lengths_s, [len(symbol) for symbol in symbols])
    nuclei = _NUCLEUS.finditer("".join(symbols))
    return tuple(float(starts_s[nucleus.start()]) - _EARLY_S for nucleus in nuclei)


def _load(voice: str, downloading: Progress | None) -> PiperVoice:
    try:
        import onnx
        from piper_tts import PiperConfig, PiperVoice
        from piper_tts.patch_voice_with_alignment import add_alignment_output

        from looper.text.voices import voice_files
    except ModuleNotFoundError as error:
        raise LooperError(
            "text to speech is not installed: "
            'run `pip install ".[tts]"` in the folder that the looper was installed from'
        ) from error
    import onnxruntime

    model_path, settings_path = voice_files(voice, downloading)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # The other cores are rendering a room's cycles.
    options.enable_cpu_mem_arena = False  # It would keep what the longest text ever needed.
    try:
        model = onnx.load(model_path)
        if len(model.graph.output) == 1:
            add_alignment_output(model)
        # Through a file, since a session that is made from bytes holds on to them.
        with TemporaryDirectory() as folder:
            onnx.save(model, timed_path := Path(folder, "voice.onnx"))
            del model
            session = onnxruntime.InferenceSession(timed_path, options)
        config = PiperConfig.from_dict(json.loads(settings_path.read_text(encoding="utf-8")))
    except Exception as error:  # protobuf, onnxruntime and Piper share no narrower class.
        raise LooperError(f"{model_path} is not a Piper voice ({error})") from error
    config.noise_scale = config.noise_w_scale = 0.0
    return PiperVoice(session, config)
