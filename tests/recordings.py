"""Small recordings and takes whose content is known."""

import io

import av
import numpy as np

from looper.audio import wav_bytes
from looper.room.take import Take, TakeInfo
from looper.tracks import SAMPLE_RATE, Tracks, frame_count


def hum(seconds=0.5, hz=220.0, rate=SAMPLE_RATE):
    phase = 2 * np.pi * hz * np.arange(round(seconds * rate)) / rate
    return sum(0.2 / k * np.sin(k * phase) for k in range(1, 9)).astype(np.float32)


def hum_wav(seconds=0.5, hz=220.0):
    return wav_bytes(hum(seconds, hz))


class Pipe(io.BytesIO):
    def seekable(self):
        return False


def encoded(samples, rate, container, codec, piped=False):
    """A file of (channels, n) samples. A piped one cannot say how long it is."""
    samples = np.atleast_2d(samples).astype(np.float32)
    layout = ("mono", "stereo")[len(samples) - 1]
    file = Pipe() if piped else io.BytesIO()
    with av.open(file, "w", format=container) as output:
        # In stereo, PyAV's MP3 encoder fails on a file of more than 21 kB.
        bit_rate = 128_000 if codec == "libmp3lame" else 192_000
        stream = output.add_stream(codec, rate, layout=layout, bit_rate=bit_rate)
        frame = av.AudioFrame.from_ndarray(samples, "fltp", layout)
        frame.rate, frame.pts = rate, 0
        output.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()


def ramp_take(cycles=4.0, vowels_s=()):
    """A second to the cycle. Its pitch is 100 Hz, plus 100 for every cycle that has passed."""
    n_samples = round(cycles * SAMPLE_RATE)
    pitch_hz = 100 + 100 * np.arange(frame_count(n_samples)) * 512 / SAMPLE_RATE
    values = Tracks.from_columns({"pitch_hz": pitch_hz, "pulse": 0.3}, n_samples).values
    info = TakeInfo(cycles=cycles, n_samples=n_samples, model="ramp")
    return Take(info, Tracks(values, n_samples, vowels_s))
