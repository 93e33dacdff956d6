"""Loops that are made of typed text."""

import math
import re
from dataclasses import replace

from looper.analysis.controllers import Controller
from looper.audio import prepare, wav_bytes
from looper.errors import LooperError
from looper.room.loops import Loop, Loops, Placement, Receipt
from looper.room.names import free_name, loop_name, name_from
from looper.room.recording import make_take, padded
from looper.room.take import Take, TakeInfo
from looper.text.speech import Speech
from looper.tracks import SAMPLE_RATE

# A loop fills its cycles. Speech is hurried or drawn out by at most this; silence does the rest.
MOST_STRETCH = 1.2


def said_take(
    speech: Speech, cycles: float | None, cps: float, model: Controller, author: str = ""
) -> tuple[Take, bytes]:
    """A take of Piper's speech, and the recording that is kept with it."""
    audio = prepare(speech.audio, speech.sample_rate)
    if cycles is None:
        cycles = math.ceil(len(audio) / SAMPLE_RATE * cps / MOST_STRETCH)
        audio = padded(audio, cycles / cps / MOST_STRETCH)
    take = make_take(audio, cycles, model, author)
    tracks = replace(take.tracks, vowels_s=speech.vowels_s)
    return Take(replace(take.info, text=speech.text), tracks), wav_bytes(audio)


def place_for(loops: Loops, text: str, name: str | None) -> Placement:
    """Text takes the place of earlier text, and never of a recording.

    With no name it gets one from its words, and replaces only the same words.
    """
    stored = loops.all()
    if name is None:
        name = first = name_from(text.replace("'", ""))
        passed = set()
        while (loop := stored.get(name)) and not _is_free(loops, loop, text, same_words=True):
            passed.add(name)
            name = free_name(first, passed)
    elif (loop := stored.get(name := loop_name(name))) and not _is_free(loops, loop, text):
        raise LooperError(
            f"{name!r} holds a recording, which text never replaces: "
            "give another name, or delete that loop"
        )
    if loop and loop.arrangement:
        return Placement(name, base=loop.version)
    return Placement(name, may_replace=False)


def already_said(loops: Loops, text: str, name: str, cycles: float | None) -> Receipt | None:
    loop = loops.all().get(name)
    takes = _takes(loops, loop) if loop else []
    if not takes or takes[0].text != text:
        return None
    is_overdubbed = len(takes) > 1
    if cycles in (None, takes[0].cycles) or is_overdubbed:
        return Receipt(name, takes[0].id, takes[0].cycles)
    return None


def _is_free(loops: Loops, loop: Loop, text: str, same_words: bool = False) -> bool:
    match _takes(loops, loop):
        case []:
            return True
        case [TakeInfo(text=str(said))]:
            return not same_words or _words(said) == _words(text)
        case takes:
            return takes[0].text == text


def _takes(loops: Loops, loop: Loop) -> list[TakeInfo]:
    layers = loop.arrangement.layers if loop.arrangement else ()
    return [loops.archive.info(layer.take) for layer in layers]


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())
