import io
import os
import sys
import tarfile

import numpy as np
import pytest
import soundfile

from looper.server import messages as m
from looper.server import strudel
from tests.listening import cents_off, part
from tests.recordings import hum, hum_wav


async def sound(app, url):
    response = await app.http.get(url)
    assert response.status == 200, await response.text()
    audio, rate = soundfile.read(io.BytesIO(await response.read()))
    assert rate == 44_100
    return audio


async def test_a_room_is_a_pitched_sample_pack_with_new_urls_for_a_new_take(app):
    async def pack():
        return await (await app.http.get(f"{app.url}strudel.json")).json()

    client = await app.join()
    await client.upload("a", hum_wav(1))
    first = await pack()
    for name, choice, note in (("c3", 0, 48), ("f#4", 0, 66), ("c3", 1, 57)):
        audio = await sound(app, first["_base"] + first["a"][name][choice])
        assert len(audio) == 44_100
        assert abs(cents_off(part(audio, 0.2, 0.8), note)) < 10
    await client.upload("a", hum_wav(1))
    assert not set((await pack())["a"]["c3"]) & set(first["a"]["c3"])


async def test_a_loop_is_exported_as_played_with_its_tracks_and_its_original(app):
    client = await app.join()
    await client.upload("é", hum_wav(2), cycles=2)
    await client.ask(m.Edit("é", "halve"))
    assert len(await sound(app, f"{app.url}loops/é.wav")) == 44_100
    await client.ask(m.Play(0.5, 0, 0))
    assert len(await sound(app, f"{app.url}loops/é.wav")) == 88_200
    assert len(await sound(app, f"{app.url}loops/é.wav?cps=2")) == 22_050

    response = await app.http.get(f"{app.url}loops/é.json")
    assert response.content_disposition.filename == "é.json"
    [layer] = (await response.json())["layers"]
    assert np.median(layer["tracks"]["pitch_hz"]) == pytest.approx(220, abs=1)
    original = await sound(
        app, f"{app.url}takes/{client.loops['é'].now.layers[0].take}/original.wav"
    )
    assert np.allclose(original, hum(1), atol=1e-3)


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [
        ("loops/nothing.wav", 404, "no loop called"),
        ("loops/demo.wav?cps=nan", 400, "has to be a number"),
        ("takes/nothing/voice.wav", 404, "no take"),
    ],
)
async def test_a_bad_download_names_its_cause(app, path, status, cause):
    response = await app.http.get(app.url + path)
    assert (response.status, response.content_type) == (status, "text/plain")
    assert cause in await response.text()


async def test_strudel_comes_from_the_cache_or_else_from_the_cdn(app, tmp_path, monkeypatch):
    (tmp_path / "index.js").write_text("cached")
    assert await (await app.http.get(f"{app.url}strudel/index.js")).text() == "cached"
    monkeypatch.setattr(strudel, "FOLDER", tmp_path / "missing")
    response = await app.http.get(f"{app.url}strudel/index.js", allow_redirects=False)
    assert response.headers["Location"] == f"{strudel.CDN}index.js"
    assert response.headers["Referrer-Policy"] == "no-referrer"


@pytest.mark.skipif(os.name == "nt", reason="the stand-in for npm has a shebang")
@pytest.mark.parametrize("works", [True, False])
async def test_npm_fills_the_cache_whole_or_not_at_all(tmp_path, monkeypatch, works):
    with tarfile.open(tmp_path / "package.tgz", "w:gz") as archive:
        archive.add(__file__, "package/dist/index.js")
    copy = f"import shutil; shutil.copy({str(tmp_path / 'package.tgz')!r}, '.')"
    (tmp_path / "npm").write_text(f"#!{sys.executable}\n{copy if works else 'exit(1)'}")
    (tmp_path / "npm").chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(strudel, "FOLDER", tmp_path / "cache" / "strudel")
    await strudel.fetch()
    found = [path.name for path in (tmp_path / "cache").rglob("*")]
    assert found == (["strudel", "index.js"] if works else [])
