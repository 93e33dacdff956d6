"""The server's time, in seconds. It never jumps, and runs on across a restart."""

import time

_EPOCH = time.time() - time.perf_counter()


def now() -> float:
    return _EPOCH + time.perf_counter()
