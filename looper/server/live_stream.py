"""One page's live voices and vocoders, block by block."""

from collections.abc import Mapping

import numpy as np

from looper.analysis.controllers import Controller
from looper.analysis.network import Network
from looper.analysis.stream import Analyser
from looper.rendering.live import Singer
from looper.rendering.request import LiveNote
from looper.rendering.timeline import frames_at
from looper.server import codec
from looper.server.live_messages import MAX_CARRIERS, MAX_VOICES, Block, Carrier, Sung
from looper.server.messages import Codec, Mouth, Sound
from looper.synth.shape import diameters
from looper.synth.trombone import playable
from looper.tracks import HOP, Floats, Tracks


class Stream:
    """Each voice is at full level, as a loop's is: the page gates it and adds its effects."""

    def __init__(self, model: Controller, kind: Codec) -> None:
        # A published checkpoint takes its pitch from the whole recording, so it cannot stream.
        self._analyser = Analyser(model if isinstance(model, Network) else None)
        self._singers = [Singer(seed) for seed in range(MAX_VOICES)]
        self._vocoders = [Singer(seed) for seed in range(MAX_CARRIERS)]
        self._kind = kind

    def sing(self, block: Block, takes: Mapping[str, Tracks]) -> Sung:
        """`takes` holds the tracks that the block's carriers name."""
        heard = None
        if block.microphone:
            heard = playable(self._analyser.push(_samples(block.microphone)))
        played: list[Floats] = []

        def play(
            singer: Singer, note: LiveNote | None, own: Floats | None, carrier: Floats | None = None
        ) -> Sound | None:
            singer.steer(note)
            if note is None or own is None:
                return None
            audio, frames = singer.sing(own, carrier, 1.0)
            played.append(frames)
            return Sound(self._kind, HOP, codec.encode_audio(audio, self._kind))

        def vocode(singer: Singer, carrier: Carrier | None) -> Sound | None:
            if carrier is None:
                return None
            own = heard
            if carrier.take:
                take = takes[carrier.take]
                own = frames_at(take, np.array([carrier.position * take.duration_s]), looped=True)
            return play(singer, carrier.note, own, _samples(carrier.samples))

        sung = Sung(
            block.id,
            [play(x, note, heard) for x, note in zip(self._singers, block.notes, strict=False)],
            [vocode(x, fed) for x, fed in zip(self._vocoders, block.carriers, strict=False)],
        )
        if block.mouth:
            sung.heard = None if heard is None else _mouth(heard)
            sung.played = _mouth(played[0]) if played else None
        return sung


def warm_up(model: Controller) -> None:
    """Load or compile all that a first block needs."""
    silence = bytes(2 * HOP)
    Stream(model, "f32").sing(Block(0, silence, (LiveNote(48),), (Carrier(silence),), True), {})


def _samples(pcm: bytes) -> Floats:
    return np.frombuffer(pcm, "<i2") / np.float32(2**15)


def _mouth(frame: Floats) -> Mouth:
    return Mouth(codec.encode_tracks(Tracks(frame, 0)), codec.encode_diameters(diameters(frame)))
