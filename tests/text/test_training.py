"""The prosody predictor's data, its two networks and its training command."""

from dataclasses import replace

import numpy as np
import pytest
import soundfile
import torch
from click.testing import CliRunner

from looper.text import DEFAULT_VOICE
from looper.text.prosody import PREDICTOR_FILE, UNDERSTUDY_FILE, Manner, Word, open_model, read
from looper.text.sounds import sounds_of
from looper.text.speech import speak
from looper.text.spelling import encode
from models.alignment import Aligner, Span
from models.prosody.__main__ import main
from models.prosody.baseline import Baseline
from models.prosody.batches import in_batches, spoken, timed, with_workings
from models.prosody.comparison import score
from models.prosody.corpus import Corpus, Example
from models.prosody.drills import Rewriter
from models.prosody.fit import fit
from models.prosody.lines import Drill, cut_lines, lot_of, spoken_words, varied
from models.prosody.network import Predictor
from models.prosody.offsets import Offsets
from models.prosody.rehearsal import Rehearsal
from models.prosody.rhythm import DRILLING, Rhythm
from models.prosody.states import STATE_WIDTH, Summary
from models.prosody.teacher import Teacher
from models.prosody.timer import Timer
from models.prosody.tutor import Meanings
from models.prosody.understudy import Understudies, Understudy


def example(text, words_s):
    """Its pitch falls, and its loudness rises."""
    ramp = np.linspace(-1, 1, round(10 * words_s[-1][1]), dtype=np.float32)
    return Example(text, "person", np.float32(words_s), -ramp, np.ones_like(ramp), ramp, 2.0)


def drill(text, words_s, sound_s=0.07):
    count = len(encode(text, sounds_of).symbols)
    states = np.random.default_rng(count).standard_normal((count, STATE_WIDTH), np.float32)
    return Drill(text, "piper", np.float32(words_s), np.full(count, sound_s, np.float32), states)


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
    timer = Timer()
    Rhythm(timer, lines, DRILLING._replace(epochs=60, rate=1e-3)).run(tmp_path / "timer.pt")
    model = Predictor([timer])
    fit(model, Corpus(lines, lines, lines), epochs=120)
    model.export(tmp_path / PREDICTOR_FILE)
    understudy, batch = Understudies([Understudy(), Understudy()]), spoken(lines)
    stage = DRILLING._replace(epochs=60, rate=1e-3)
    for index, member in enumerate(understudy.members):
        rehearsal = Rehearsal(member, [batch], stage, {batch.lines: batch.words_s}, imitation=1)
        rehearsal.run(tmp_path / f"{index}.pt")
    understudy.export(tmp_path / UNDERSTUDY_FILE)
    exported = open_model(tmp_path)
    for line in lines:
        text, sounds = timed([line]).text, spoken([line]).sounds
        for session, inputs, outputs in [
            (exported.predictor, text, model(text)),
            (exported.understudy, sounds, understudy(sounds)),
        ]:
            feed = {name: row.numpy() for name, row in inputs._asdict().items()}
            for theirs, ours in zip(session.run(None, feed), outputs, strict=True):
                assert theirs == pytest.approx(ours.detach().numpy(), abs=1e-4)
    for reader in "piper", "person":
        (pitch, rms, _), words = read(exported, ["oh there."], Manner(reader))
        assert words[1].start_s == pytest.approx(0.8, abs=0.15)
    assert pitch[0] > pitch[-1] + 1
    assert rms[0] < rms[-1] - 1


def test_padding_does_not_change_a_lines_times():
    short = example("go on.", [(0, 0.2), (0.2, 0.5)])
    long = example("well, carry on regardless.", [(0, 0.3), (0.5, 0.8), (0.8, 1), (1, 2)])
    timer = Timer().requires_grad_(False)
    alone, padded = timer(timed([short]).text), timer(timed([short, long]).text)
    assert padded.parts_s[0].tolist() == pytest.approx(
        alone.parts_s[0].tolist() + [0] * 4, abs=1e-5
    )
    assert padded.give[0, :4].tolist() == pytest.approx(alone.give[0].tolist(), abs=1e-4)
    understudy = Understudy().requires_grad_(False)
    for weights in understudy.parameters():
        if not weights.any():  # A layer that starts at zero would hide what reaches it.
            torch.nn.init.normal_(weights, std=0.1)
    alone, padded = understudy(spoken([short]).sounds), understudy(spoken([short, long]).sounds)
    assert padded.piper_s[0].tolist() == pytest.approx([*alone.piper_s[0].tolist(), 0, 0], abs=1e-5)
    assert torch.allclose(padded.slack[0].softmax(0)[:2], alone.slack[0].softmax(0), atol=1e-5)


def test_offsets_move_the_ends_that_the_aligner_hears_elsewhere():
    timed_s, heard_s = [(0, 0.3), (0.3, 0.6), (0.6, 0.9)], [(0, 0.35), (0.35, 0.6), (0.6, 0.9)]
    offsets = Offsets(
        [example("miss me now.", heard_s), example("me me now.", timed_s)] * 100,
        [drill("miss me now.", timed_s), drill("me me now.", timed_s)] * 100,
    )
    moved = offsets.as_heard(drill("miss me now.", timed_s))
    assert moved.words_s == pytest.approx(np.array(heard_s), abs=0.005)


def test_offsets_carry_over_to_a_new_word_with_the_same_last_sound():
    timed_s, heard_s = [(0, 0.3), (0.3, 0.6), (0.6, 0.9)], [(0, 0.35), (0.35, 0.6), (0.6, 0.9)]
    moved = ["miss", "kiss", "pass", "boss", "less", "loss", "gas", "this", "face", "nice", "mess"]
    still = ["me", "key", "pay", "bow", "lay", "law", "go", "they", "fee", "no", "my"]
    heard = [
        example(f"{word} me now.", words_s)
        for words, words_s in [(moved, heard_s), (still, timed_s)]
        for word in 20 * words
    ]
    offsets = Offsets(heard, [drill(line.text, timed_s) for line in heard])
    new = offsets.as_heard(drill("mass me now.", timed_s))
    assert new.words_s == pytest.approx(np.array(heard_s), abs=0.005)


def test_a_rehearsal_learns_the_teachers_workings(tmp_path):
    torch.manual_seed(0)
    batches = with_workings([drill("oh there.", [(0, 0.8), (0.8, 1)], sound_s=0.2)], 1)
    rehearsal = Rehearsal(Understudy(), batches, DRILLING._replace(epochs=60), {}, imitation=6)
    before = rehearsal.losses()
    rehearsal.run(tmp_path / "understudy.pt")
    after = rehearsal.losses()
    assert after["sounds"] < before["sounds"] / 4
    assert after["states"] < before["states"] / 4


def test_batches_hold_every_line_once_and_about_as_many_words_each():
    counts = np.random.default_rng(0).integers(2, 25, 400)
    lines = [example("la " * n + "la.", [(at, at + 1) for at in range(n + 1)]) for n in counts]
    batches = in_batches(lines, 40)
    assert sorted(line for each in batches for line in each.lines) == sorted(x.text for x in lines)
    words = [int(each.sounds.words.count_nonzero()) for each in batches]
    assert len(words) == 10
    assert max(words) < 1.1 * min(words)


def test_a_summary_of_states_drops_what_a_sound_always_has():
    rng = np.random.default_rng(0)
    line = drill("she went home, and he stayed.", np.zeros((6, 2)))
    usual = 50 * rng.standard_normal((256, 384))[encode(line.text, sounds_of).symbols]
    sample = [replace(line, states=usual + 3 * rng.standard_normal(usual.shape)) for _ in range(99)]
    summary = Summary(sample)
    states = np.vstack([summary.of(each).states for each in sample], dtype=float)
    assert states.shape[1] == STATE_WIDTH
    assert states.std() == pytest.approx(1, abs=0.01)
    assert summary.of(replace(line, states=usual)).states.std() < 0.15


def test_each_word_has_one_meaning_which_depends_on_its_line():
    lines = ["they record songs.", "the record broke, didn't it?"]
    meanings = Meanings([["some other words, to find the axes by."]])
    both = meanings.of(lines)
    assert both.shape[:2] == (2, 5)
    assert not both[0, 3:].any()
    assert (both[0, 1] - both[1, 1]).norm() > 1


def test_drills_are_new_lines_that_the_model_can_spell():
    rewriter = Rewriter(["she went home, and he stayed."])
    rng = np.random.default_rng(0)
    lines = {rewriter.line(rng) for _ in range(20)}
    assert len(lines) > 10
    assert {len(encode(line).words) for line in lines} == {6}


def test_the_teacher_times_words_as_the_aligner_hears_piper_say_them(tmp_path):
    line = "well, most of the people went to the market on saturday."
    speech = speak(line)
    padded = np.pad(speech.audio, speech.sample_rate // 10)
    soundfile.write(tmp_path / "line.wav", padded, speech.sample_rate)
    heard = Aligner().align(tmp_path / "line.wav", line.replace(",", "")[:-1])
    starts_s = np.array([word.begin_s for word in spoken_words(heard.words)])
    _, taught = Teacher(DEFAULT_VOICE).time(["a line of another length.", line])
    assert taught.words_s[:, 0] == pytest.approx(starts_s - starts_s[0], abs=0.1)


def test_the_teacher_has_a_time_and_a_state_for_each_sound_of_known_and_unknown_words():
    line = "out of the snorklebat, a song."
    (taught,) = Teacher(DEFAULT_VOICE).time([line])
    part_of = np.array(encode(line, sounds_of).part_of)
    assert len(taught.sounds_s) == len(taught.states) == len(part_of)
    words_s = np.bincount(part_of // 2, taught.sounds_s)
    assert words_s[:-1] == pytest.approx(taught.lengths_s[:-1], abs=1e-5)
    assert words_s.argmax() == 3


def test_a_word_outside_the_dictionary_aligns_once_it_is_guessed(tmp_path):
    speech = speak("the snorklebat sang")
    soundfile.write(tmp_path / "line.wav", speech.audio, speech.sample_rate)
    aligner = Aligner()
    assert aligner.align(tmp_path / "line.wav", "the snorklebat sang") is None
    aligner.guess("the snorklebat sang")
    the, guessed, _ = spoken_words(
        aligner.align(tmp_path / "line.wav", "the snorklebat sang").words
    )
    assert guessed.end_s - guessed.begin_s > 3 * (the.end_s - the.begin_s)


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
    options = [
        "--run",
        str(tmp_path / "run"),
        "--synthetic",
        "4",
        "--drills",
        "16",
        "--epochs",
        "1",
    ]
    result = CliRunner().invoke(main, [str(voices), *options], catch_exceptions=False)
    assert "word_timing_error_ms" in result.stdout, result.output
    assert (tmp_path / "run" / PREDICTOR_FILE).exists()
    assert (tmp_path / "run" / UNDERSTUDY_FILE).exists()
