"""The browser's decoders against the server's encoders."""

import msgspec
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.browser.measures import CLICK, click

VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-(2**53) + 1, 2**53 - 1)
    | st.floats(allow_nan=False)
    | st.text(max_size=300)
    | st.binary(max_size=300),
    lambda inner: st.lists(inner, max_size=20) | st.dictionaries(st.text(), inner, max_size=20),
)
LONG = ["é" * 40_000, bytes(70_000), [0] * 70_000, dict.fromkeys(map(str, range(70_000)), 1)]
EDGES = [sign * 2**bits + step for bits in range(53) for sign in (1, -1) for step in (-1, 0)]


def test_msgpack_survives_a_round_trip_through_the_browser(room, open_tab, hosts):
    frame = open_tab(f"{hosts}/").frame
    codec = frame.evaluate_handle(f"import('{room.url}net/msgpack.js')")
    again = "(m, hex) => m.encode(m.decode(Uint8Array.fromHex(hex).buffer)).toHex()"

    def check(value):
        echo = codec.evaluate(again, msgspec.msgpack.encode(value).hex())
        assert msgspec.msgpack.decode(bytes.fromhex(echo)) == value

    for value in [*LONG, EDGES, {"__proto__": 1, "\ufeff": "\ufeff"}]:
        check(value)
    patient = settings(derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
    patient(given(VALUES)(check))()


def test_compressed_audio_sounds_the_same_and_joins(stage):
    heard = {}
    for codec in ("f32", "delta8"):
        player = stage()
        player.play("silence")
        player.tab.stop()
        hello = f"samuel.session.room.request({{type: 'hello', codec: '{codec}'}})"
        player.tab.frame.evaluate(hello)
        player.play('setcps(1)\nnote("c3 e3").s("vowel")')
        heard[codec] = player.tab.cycles(1.2, 2.8)
        assert max(click(heard[codec], player.tab.time_of(at)) for at in (1.5, 2)) < CLICK
        player.tab.stop()
    exact, small = (capture.mono[:60_000] for capture in heard.values())
    assert not np.array_equal(exact, small)
    assert np.std(small) == pytest.approx(np.std(exact), rel=0.01)
    assert max(np.corrcoef(exact, np.roll(small, lag))[0, 1] for lag in (-1, 0, 1)) > 0.999
