"""The prosody predictor's data, its two networks and its training command."""

import numpy as np
import onnxruntime
import pytest
import torch
from click.testing import CliRunner

from looper.text.prosody import Word
from looper.text.spelling import symbol_ids
from models.alignment import Span
from models.prosody.__main__ import main
from models.prosody.baseline import Baseline
from models.prosody.comparison import score
from models.prosody.corpus import Corpus, Example
from models.prosody.fit import fit
from models.prosody.lines import cut_lines, lot_of, varied
from models.prosody.network import Predictor


def example(text, words_s):
    """Its pitch falls, and its loudness rises."""
    ramp = np.linspace(-1, 1, round(10 * words_s[-1][1]), dtype=np.float32)
    return Example(text, True, np.float32(words_s), -ramp, np.ones_like(ramp), ramp, 2.0)


def test_pauses_become_punctuation():
    starts_s = {"well": 0, "it": 0.5, "is": 0.8, "can": 2, "you": 2.3, "see": 2.6}
    words = [Span(word, at_s, at_s + 0.3) for word, at_s in starts_s.items()]
    assert [line.text for line in cut_lines(words)] == ["well, it is.", "can you see?"]


def test_a_sentence_stays_on_one_side_of_the_split_however_it_is_varied():
    lines = [f"she was {word} there." for word in ("not", "once", "still", "never", "also")]
    assert any(varied(line).startswith("was she") for line in lines)
    assert [lot_of(varied(line)) for line in lines] == [lot_of(line) for line in lines]


def test_the_baseline_has_its_stated_size():
    assert round(sum(weights.numel() for weights in Baseline().parameters()), -3) == 682_000


def test_scores_of_a_known_reading():
    heard = example("a b c.", [(0, 0.2), (0.2, 0.6), (0.6, 1)])
    words = [Word("a", 0), Word("b", 0.3), Word("c", 0.6)]
    scores = score(lambda _: (np.array([heard.pitch + 0.5, -heard.rms]), words), [heard])
    assert scores == pytest.approx((1, 1, -1, 50, 200 / 3), abs=1e-3)


def test_our_model_learns_word_times_and_exports_as_it_is(tmp_path):
    lines = [example("oh there.", [(0, 0.8), (0.8, 1)]), example("there.", [(0, 0.2)])]
    torch.manual_seed(0)
    model = Predictor()
    fit(model, Corpus(lines, lines, lines), epochs=250)
    model.export(tmp_path / "model.onnx")
    symbols = np.array([symbol_ids("oh there.")])
    outputs, _ = onnxruntime.InferenceSession(tmp_path / "model.onnx").run(
        None, {"symbols": symbols}
    )
    assert outputs == pytest.approx(model(torch.tensor(symbols))[0].detach().numpy(), abs=1e-4)
    assert outputs[0, :3, 0].sum() == pytest.approx(0.8, abs=0.15)


@pytest.mark.shared
def test_the_command_trains_from_a_folder(shared, tmp_path):
    voices = tmp_path / "voices"
    voices.mkdir()
    header, *rows = (shared / "voices/train/transcripts.tsv").read_text("utf-8").splitlines()
    rows = [
        row for row in rows if row.startswith("so") and lot_of(row.lower().split("\t")[-1]) < 20
    ]
    rows = rows[:24]
    for name in (row.partition("\t")[0] for row in rows):
        (voices / name).write_bytes((shared / "voices/train" / name).read_bytes())
    (voices / "transcripts.tsv").write_text("\n".join([header, *rows]))
    options = ["--run", str(tmp_path / "run"), "--synthetic", "4", "--epochs", "1"]
    result = CliRunner().invoke(main, [str(voices), *options], catch_exceptions=False)
    assert "word_timing_error_ms" in result.stdout, result.output
    assert (tmp_path / "run" / "prosody.onnx").exists()
