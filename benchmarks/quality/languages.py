"""Languages that the controller never heard. The judge is English only, so Whisper runs here."""

from collections.abc import Iterator

import jiwer
from transformers import WhisperForConditionalGeneration, WhisperProcessor, logging

from benchmarks.judge import recordings
from benchmarks.quality.meters import Listen
from benchmarks.report import SHARED, Figure
from looper import audio, render
from looper.tracks import SAMPLE_RATE

MODEL = "openai/whisper-base"
RATE = 16_000
LETTERS = jiwer.Compose([jiwer.ToLowerCase(), jiwer.RemovePunctuation(), jiwer.Strip()])


def measure(listen: Listen) -> Iterator[Figure]:
    logging.set_verbosity_error()
    processor = WhisperProcessor.from_pretrained(MODEL)
    whisper = WhisperForConditionalGeneration.from_pretrained(MODEL)
    for path in recordings(SHARED / "voices" / "languages"):
        language, voice = path.stem.split("_")[0], audio.read(path)
        pair = [audio.resample(x, SAMPLE_RATE, RATE) for x in (voice, render(listen(voice)))]
        features = processor(pair, sampling_rate=RATE, return_tensors="pt").input_features
        tokens = whisper.generate(features, language=language, task="transcribe", max_new_tokens=96)
        said, heard = LETTERS(processor.batch_decode(tokens, skip_special_tokens=True))
        yield Figure(f"character error rate, {language.title()}", jiwer.cer(said, heard))
