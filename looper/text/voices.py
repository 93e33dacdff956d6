"""Where a Piper voice's files are: in a folder, or on Piper's model hub."""

import io
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from huggingface_hub import (
    get_hf_file_metadata,
    hf_hub_download,
    hf_hub_url,
    try_to_load_from_cache,
)
from huggingface_hub.errors import RemoteEntryNotFoundError
from tqdm import tqdm

from looper.errors import LooperError

HUB = "rhasspy/piper-voices"
_HUB_NAME = re.compile(r"(?P<locale>(?P<language>[a-z]+)_[A-Z]+)-(?P<name>\w+)-(?P<quality>\w+)")


def voice_files(voice: str, downloading: Callable[[float], None] | None) -> tuple[Path, Path]:
    """The model and its settings. `downloading` hears how much of a first download is done."""
    path = Path(voice)
    if path.exists():
        return _local_files(path)
    if not (parts := _HUB_NAME.fullmatch(voice)):
        raise LooperError(
            f"the voice {voice!r} is neither a folder nor a name like en_US-ljspeech-medium"
        )
    stem = "{language}/{locale}/{name}/{quality}/".format_map(parts.groupdict()) + voice
    try:
        settings = _hub_file(f"{stem}.onnx.json", lambda done: None)
        return _hub_file(f"{stem}.onnx", downloading), settings
    except RemoteEntryNotFoundError as error:
        raise LooperError(f"{HUB} has no voice called {voice}") from error
    except Exception as error:  # The hub lets its HTTP library's errors through.
        cause = getattr(error, "strerror", None) or "no answer"
        raise LooperError(
            f"could not download the voice {voice} from huggingface.co/{HUB} "
            f"({cause}): connect to the internet once and try again, or pass "
            "--voice with a folder that holds a Piper voice's .onnx and .onnx.json files"
        ) from error


def _local_files(path: Path) -> tuple[Path, Path]:
    models = sorted(path.glob("*.onnx")) if path.is_dir() else [path]
    if len(models) != 1:
        raise LooperError(f"{path} holds {len(models)} .onnx files: name one Piper voice's file")
    settings = Path(f"{models[0]}.json")
    if not settings.is_file():
        raise LooperError(f"the voice's settings are missing: there is no {settings}")
    return models[0], settings


def _hub_file(name: str, downloading: Callable[[float], None] | None) -> Path:
    # A voice that is already here never waits for the network.
    if isinstance(kept := try_to_load_from_cache(HUB, name), str):
        return Path(kept)
    get_hf_file_metadata(hf_hub_url(HUB, name))  # Offline this fails at once; a download retries.
    if downloading is None:
        return Path(hf_hub_download(HUB, name))  # with the hub's own progress bar
    report = downloading

    class Bar(tqdm):
        def __init__(self, **options: Any) -> None:
            super().__init__(total=options["total"], initial=options["initial"], file=io.StringIO())

        def display(self, *_: Any, **__: Any) -> None:
            report(self.n / self.total if self.total else 0.0)

    return Path(hf_hub_download(HUB, name, tqdm_class=Bar))
