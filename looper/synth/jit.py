"""How our inner loops are compiled."""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import numba
from numba.extending import register_jitable

# Compiled code works in its caller's arrays, so it needs no allocator and counts no references.
_OPTIONS: Any = {"error_model": "numpy", "fastmath": {"contract", "arcp", "nsz"}, "_nrt": False}

_HERE = Path(__file__).parent
_SOURCES = [_HERE.parent / "tracks.py", *sorted(_HERE.glob("*.py"))]
_STAMP = zlib.crc32(b"".join(path.read_bytes() for path in _SOURCES))


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that Python calls. It frees the GIL, and is cached between starts."""
    # numba checks only the function's own file, and would miss a change to a part that it calls.
    function.__qualname__ += f"_{_STAMP:08x}"
    return cast(Function, numba.njit(cache=True, nogil=True, **_OPTIONS)(function))


def part[Function: Callable[..., Any]](function: Function) -> Function:
    """Let kernels call a function."""
    return cast(Function, register_jitable(forceinline=True, **_OPTIONS)(function))
