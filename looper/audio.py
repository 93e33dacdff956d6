"""Recordings in, mono float32 at SAMPLE_RATE out, and WAV back."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import numpy as np
import soxr
from numpy.typing import ArrayLike

from looper.errors import LooperError
from looper.tracks import HOP, SAMPLE_RATE, Floats

if TYPE_CHECKING:
    from av.container import InputContainer

MIN_DURATION_S = 0.1
MAX_DURATION_S = 15 * 60
MIN_SAMPLE_RATE = 4_000
MAX_SAMPLE_RATE = 384_000
MAX_CHANNELS = 32
SILENT_RMS = 3e-4  # -70 dBFS, which a muted microphone stays below
# Bounds the memory that decoding takes: the longest recording in four channels.
_MAX_DECODED_SAMPLES = 4 * MAX_DURATION_S * SAMPLE_RATE
# Playlists are left out, since FFmpeg would open the files and addresses that they name.
_CONTAINERS = "wav,w64,aiff,caf,au,flac,wv,ape,mp3,aac,ac3,amr,ogg,matroska,mov,asf,avi,mpegts"
_LENGTH_IS_GUESSED = {"mp3", "aac"}


def prepare(audio: ArrayLike, sample_rate: float, min_duration_s: float = MIN_DURATION_S) -> Floats:
    """Mono at SAMPLE_RATE, from samples of any type in the shape (n,), (n, ch) or (ch, n)."""
    _check_rate(sample_rate)
    samples = np.asarray(audio)
    if samples.dtype.kind not in "fiu" or samples.ndim not in (1, 2):
        raise LooperError(
            "audio has to be real numbers in the shape (samples,) or (samples, channels), "
            f"not {samples.dtype} in the shape {samples.shape}"
        )
    if not samples.size:
        raise LooperError("the recording is empty")
    channels = np.atleast_2d(samples)
    if channels.shape[0] > channels.shape[1]:
        channels = channels.T
    _check_channels(len(channels))
    duration_s = channels.shape[1] / sample_rate
    _check_not_too_long(duration_s)
    if duration_s < min_duration_s:
        raise LooperError(
            f"the recording is too short: {duration_s * 1000:.0f} ms, "
            f"and the least is {min_duration_s * 1000:.0f} ms"
        )
    return resample(_mix(_to_float(channels)), sample_rate)


def resample(audio: Floats, sample_rate: float, to: float = SAMPLE_RATE) -> Floats:
    return audio if sample_rate == to else soxr.resample(audio, sample_rate, to)


def is_silent(audio: Floats, rms: float = SILENT_RMS) -> bool:
    """Whether even the loudest frame is below `rms`."""
    size = min(HOP, len(audio))
    frames = audio[: len(audio) // size * size].reshape(-1, size)
    return bool(np.einsum("ij,ij->i", frames, frames).max() < size * rms**2)


def decode(data: bytes) -> Floats:
    """The sound in an audio or video file of any common kind. Silence is refused."""
    return _decode(io.BytesIO(data), MIN_DURATION_S)


def read(path: Path, min_duration_s: float = MIN_DURATION_S) -> Floats:
    """As `decode`, from a file. Its content decides what it is, not its name."""
    with path.open("rb") as file:
        return _decode(file if file.seekable() else io.BytesIO(file.read()), min_duration_s)


def wav_bytes(audio: ArrayLike, sample_rate: int = SAMPLE_RATE) -> bytes:
    """A 16-bit WAV file."""
    import soundfile

    file = io.BytesIO()
    soundfile.write(file, audio, sample_rate, format="WAV", subtype="PCM_16")
    return file.getvalue()


def wav_from_pcm(data: bytes, sample_rate: int) -> bytes:
    """A WAV file of mono little-endian int16 samples."""
    _check_rate(sample_rate)
    if len(data) % 2:
        raise LooperError("the recording ends in the middle of a 16-bit sample")
    return wav_bytes(np.frombuffer(data, "<i2"), sample_rate)


def _decode(file: BinaryIO, min_duration_s: float) -> Floats:
    import av

    if not file.seek(0, io.SEEK_END):
        raise LooperError("the file is empty")
    file.seek(0)
    try:
        # Searching a WAV's samples for a hidden codec would take longer than decoding them.
        options = {"format_whitelist": _CONTAINERS, "max_probe_packets": "4"}
        with av.open(_Nameless(file), "r", options=options) as container:
            blocks = list(_blocks(container))
            n_samples = _stated_length(container)
    except av.FFmpegError as error:
        raise LooperError(
            "the file is not audio, or it is damaged (WAV, FLAC, MP3, Ogg, AIFF, M4A and WebM work)"
        ) from error
    audio = prepare(
        np.concatenate(blocks)[:n_samples] if blocks else [], SAMPLE_RATE, min_duration_s
    )
    if is_silent(audio):
        raise LooperError("the recording is silent: was the microphone muted?")
    return audio


class _Nameless:
    """Hides a file's name, from which FFmpeg would guess its kind."""

    def __init__(self, file: BinaryIO) -> None:
        self.read, self.seek, self.tell = file.read, file.seek, file.tell


def _blocks(container: InputContainer) -> Iterator[Floats]:
    """Blocks in the shape (n, ch) at SAMPLE_RATE, stopping as soon as a limit is passed."""
    import av

    if not container.streams.audio:
        raise LooperError("the file has no sound in it")
    codec = container.streams.audio[0].cctx
    if codec is None:
        raise LooperError("the file's sound is in a format that cannot be read")
    if container.duration and container.format.name not in _LENGTH_IS_GUESSED:
        _check_not_too_long(container.duration / av.time_base - 1)
    rate, n_channels = codec.rate, codec.channels
    _check_rate(rate)
    _check_channels(n_channels)
    to_float = av.AudioResampler("flt", codec.layout, rate, frame_size=1 << 14)
    resampler = soxr.ResampleStream(rate, SAMPLE_RATE, n_channels)
    n_samples = 0
    for frame in _frames(container):
        try:
            converted = to_float.resample(frame)
        except ValueError as error:
            raise LooperError("the file changes its rate or its channels part-way") from error
        for part in converted:
            block = np.asarray(part.to_ndarray(), np.float32).reshape(-1, n_channels)
            n_samples += len(block)
            _check_not_too_long(n_samples / rate)
            if n_samples * n_channels * SAMPLE_RATE / rate > _MAX_DECODED_SAMPLES:
                raise LooperError(
                    f"the recording is too long for its {n_channels} channels: mix it down first"
                )
            yield block if rate == SAMPLE_RATE else resampler.resample_chunk(block)
    if rate != SAMPLE_RATE:
        yield resampler.resample_chunk(np.empty((0, n_channels), np.float32), last=True)


def _stated_length(container: InputContainer) -> int | None:
    """AAC pads its last packet, and only an MP4's header says where the sound ends."""
    stream = container.streams.audio[0]
    if "mp4" in container.format.name and stream.frames and stream.duration and stream.time_base:
        return round(stream.duration * stream.time_base * SAMPLE_RATE)
    return None


def _frames(container: InputContainer) -> Iterator:
    """The decoded frames, then None. Files that were cut off or joined have a broken packet."""
    import av

    n_broken = 0
    for n_packets, packet in enumerate(container.demux(audio=0)):
        try:
            yield from packet.decode()
        except av.InvalidDataError:
            n_broken += 1
            if n_broken > 2 + n_packets // 100:
                raise
    yield None


def _to_float(channels: np.ndarray) -> Floats:
    """Centred on zero and within full scale."""
    with np.errstate(over="ignore"):
        floats = channels.astype(np.float32, order="C")
    peak = float(max(floats.max(), -floats.min()))
    if not np.isfinite(peak):
        raise LooperError("the recording has samples that are not finite numbers")
    is_pcm = channels.dtype.kind != "f" and channels.itemsize <= 4
    floats /= 2.0 ** (8 * channels.itemsize - 1) if is_pcm else max(peak, 1.0)
    floats -= floats.mean(axis=1, keepdims=True, dtype=np.float64).astype(np.float32)
    return floats


def _mix(channels: Floats) -> Floats:
    """Turns each channel to the polarity of the loudest, and does not count the unused ones."""
    if len(channels) == 1:
        return channels[0]
    products = channels @ channels.T
    power = products.diagonal()
    signs = np.where(products[power.argmax()] < 0, -1, 1)
    return (signs / np.count_nonzero(power >= 0.01 * power.max())).astype(np.float32) @ channels


def _check_rate(sample_rate: float) -> None:
    is_number = isinstance(sample_rate, int | float | np.integer | np.floating)
    if not (is_number and MIN_SAMPLE_RATE <= sample_rate <= MAX_SAMPLE_RATE):
        raise LooperError(
            f"the sample rate has to be from {MIN_SAMPLE_RATE:,} to {MAX_SAMPLE_RATE:,} Hz, "
            f"not {sample_rate!r}"
        )


def _check_channels(n_channels: int) -> None:
    if not 1 <= n_channels <= MAX_CHANNELS:
        raise LooperError(f"the recording has {n_channels} channels; the most is {MAX_CHANNELS}")


def _check_not_too_long(duration_s: float) -> None:
    if duration_s > MAX_DURATION_S:
        raise LooperError(f"the recording is too long: the limit is {MAX_DURATION_S // 60} minutes")
