"""Samuel's published checkpoint as a controller. Its libraries load only when it is used."""

import hashlib
import pickle
import re
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from looper.analysis.loudness import levelled
from looper.analysis.published_tracks import SAMUEL_NAMES, from_samuel
from looper.errors import LooperError
from looper.tracks import HOP, SAMPLE_RATE, Floats, Tracks, frame_count

_FILES = "config.json", "checkpoints/last.pt"
_LOWEST_HZ, _HIGHEST_HZ, _PITCH_WINDOW = 70, 500, 4096
_PITCH_CHUNK, _PITCH_CONTEXT = 1024, 64  # frames
_NETWORK_SHARE = 0.3  # of the work


class PublishedController:
    """From a folder in the published layout, or hf:OWNER/NAME."""

    def __init__(self, spec: str) -> None:
        if not (spec.startswith("hf:") or Path(spec).expanduser().is_dir()):
            raise LooperError(f"there is no model {spec!r}: give a folder or hf:OWNER/NAME")
        if not all(map(find_spec, ("torch", "librosa", "huggingface_hub"))):
            raise LooperError(
                "a published checkpoint needs the torch extra: "
                'run `pip install ".[torch]"` in the folder that the looper was installed from'
            )
        from looper.analysis.published_network import PublishedNetwork

        config, weights = (_locate(spec, name) for name in _FILES)
        try:
            self._network = PublishedNetwork(config, weights)
        except pickle.UnpicklingError as error:
            raise LooperError(f"{weights} is damaged, or holds more than weights") from error
        except KeyError as error:
            raise LooperError(
                f"{weights} does not fit its config.json: it lacks {error}"
            ) from error
        except (ValueError, RuntimeError, TypeError, AttributeError, IndexError, EOFError) as error:
            reason = str(error).partition("\n")[0] or "a file ends early"
            raise LooperError(f"{spec} is not a Samuel checkpoint: {reason}") from error
        digest = hashlib.sha256(config.read_bytes() + weights.read_bytes()).hexdigest()
        self.identity = f"published-{digest[:12]}"

    def tracks(self, audio: Floats, progress: Callable[[float], object] | None = None) -> Tracks:
        """Mono audio at 44.1 kHz to tracks, at our standard loudness."""
        network, report = self._network, progress or (lambda _: None)
        power = _frame_power(audio)
        rms = np.sqrt(power.sum(dtype=np.float64) * HOP / len(audio))
        audio = audio * np.float32(network.target_rms / max(rms, 1e-9))
        values = network.values(network.logits(audio, lambda done: report(done * _NETWORK_SHARE)))
        pitch_hz, voiced = _pitch(audio, lambda done: report(1 - (1 - done) * (1 - _NETWORK_SHARE)))
        params = {"frequency": pitch_hz[0], **dict(zip(SAMUEL_NAMES, values.T, strict=True))}
        level = np.sqrt(np.convolve(power, [0.5, 0.5])) * network.target_rms / max(rms, 1e-9)
        tracks = from_samuel(params, len(audio), network.samples_per_frame)
        tracks = tracks.replace(pitch_hz=pitch_hz, voicing=voiced, level=level)
        return Tracks(levelled(tracks.values), len(audio))


def _locate(spec: str, name: str) -> Path:
    if not spec.startswith("hf:"):
        if not (path := Path(spec).expanduser() / name).is_file():
            raise LooperError(f"{spec} holds neither controller.onnx nor {name}")
        return path
    if not re.fullmatch(r"hf:[\w.-]+/[\w.-]+", spec):
        raise LooperError(f"{spec!r} has to be written hf:OWNER/NAME")
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(spec.removeprefix("hf:"), name))
    except Exception as error:  # the hub and its HTTP library have no common class of error
        raise LooperError(
            f"could not download {name} of {spec} ({type(error).__name__}): check the name and "
            f"the network, or give a folder that holds {' and '.join(_FILES)}"
        ) from error


def _frame_power(audio: Floats) -> Floats:
    hops = np.pad(audio, (0, -len(audio) % HOP)).reshape(-1, HOP)
    return np.einsum("ij,ij->i", hops, hops) / HOP


def _pitch(audio: Floats, progress: Callable[[float], object]) -> tuple[np.ndarray, np.ndarray]:
    """pYIN as Samuel sets it, bridged across unvoiced frames, and where it was heard."""
    from librosa import pyin

    count = frame_count(len(audio))
    pitch_hz = np.full(count, np.nan)
    for first in range(0, count, _PITCH_CHUNK):
        past = min(first, _PITCH_CONTEXT)
        heard = pyin(
            audio[(first - past) * HOP : (first + _PITCH_CHUNK + _PITCH_CONTEXT) * HOP],
            fmin=_LOWEST_HZ,
            fmax=_HIGHEST_HZ,
            sr=SAMPLE_RATE,
            frame_length=_PITCH_WINDOW,
            hop_length=HOP,
        )[0][past:][:_PITCH_CHUNK]
        pitch_hz[first : first + len(heard)] = heard
        progress(min(1, (first + _PITCH_CHUNK) / count))
    voiced = np.isfinite(pitch_hz)
    if not voiced.any():
        return np.full(count, (_LOWEST_HZ + _HIGHEST_HZ) / 2), voiced
    return np.interp(np.arange(count), np.flatnonzero(voiced), pitch_hz[voiced]), voiced
