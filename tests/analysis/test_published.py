import shutil

import numpy as np
import pytest
import torch

import looper
from looper.analysis import published_network
from looper.analysis.published import PublishedController
from looper.analysis.published_network import PublishedNetwork
from tests.listening import vowel

pytestmark = pytest.mark.shared


@pytest.fixture(params=["hop320", "hop512"])
def checkpoint(request, shared):
    return shared / "reference/checkpoints" / request.param


@pytest.fixture
def copy(shared, tmp_path):
    source = shared / "reference/checkpoints/hop512"
    (tmp_path / "checkpoints").mkdir()
    for name in ("config.json", "checkpoints/last.pt"):
        shutil.copyfile(source / name, tmp_path / name)
    return tmp_path


@pytest.mark.parametrize("chunk", [1 << 18, 5000])
def test_logits_match_samuels_code_however_the_audio_is_chunked(checkpoint, chunk, monkeypatch):
    monkeypatch.setattr(published_network, "_CHUNK", chunk)
    network = PublishedNetwork(checkpoint / "config.json", checkpoint / "checkpoints/last.pt")
    expected = np.load(checkpoint / "expected.npz")
    logits = network.logits(expected["audio"])
    assert abs(logits - expected["logits"]).max() < 1e-3
    assert network.values(logits) == pytest.approx(expected["values"], abs=1e-5)


def test_a_recording_becomes_playable_tracks_with_its_pitch(checkpoint, monkeypatch):
    monkeypatch.setattr("looper.analysis.published._PITCH_CHUNK", 40)
    audio, shares = looper.render(vowel(0.7, pitch_hz=196)), []
    tracks = looper.analyse(audio, 44_100, model=checkpoint, progress=shares.append)
    assert tracks["pitch_hz"][5:-5] == pytest.approx(196, rel=0.01)
    assert shares == sorted(shares) and shares[-1] == 1
    assert len(looper.render(tracks, note="c3")) == len(audio)


def test_the_hub_is_asked_for_both_files(copy, monkeypatch):
    monkeypatch.setattr(
        "huggingface_hub.hf_hub_download", lambda repo, name: {"some/samuel": copy}[repo] / name
    )
    assert PublishedController("hf:some/samuel").identity == PublishedController(str(copy)).identity
    with pytest.raises(looper.LooperError, match=r"could not download config\.json of hf:no/such"):
        PublishedController("hf:no/such")


def test_a_checkpoint_that_holds_objects_is_refused(copy):
    torch.save({"model": {}, "extra": shutil.Error()}, copy / "checkpoints/last.pt")
    with pytest.raises(looper.LooperError, match="more than weights"):
        PublishedController(str(copy))


@pytest.mark.parametrize(
    ("name", "damage", "cause"),
    [
        ("config.json", lambda data: data[:40], "not a Samuel checkpoint"),
        ("config.json", lambda data: data.replace(b'layers": 3', b'layers": 2'), "does not fit"),
        ("config.json", lambda data: data.replace(b"target_rms", b"rms"), "target_rms"),
        ("checkpoints/last.pt", lambda data: data[:2000], "not a Samuel checkpoint"),
        ("checkpoints/last.pt", lambda data: b"", "last.pt is damaged"),
    ],
)
def test_damage_is_named(copy, name, damage, cause):
    (copy / name).write_bytes(damage((copy / name).read_bytes()))
    with pytest.raises(looper.LooperError, match=cause):
        PublishedController(str(copy))


@pytest.mark.parametrize(
    ("spec", "cause"), [("nowhere", "no model"), ("hf:x", "OWNER/NAME"), (".", "holds neither")]
)
def test_a_wrong_name_is_explained(spec, cause):
    with pytest.raises(looper.LooperError, match=cause):
        PublishedController(spec)
