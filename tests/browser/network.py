"""A bad network on loopback: a TCP proxy that delays, stalls and counts."""

import contextlib
import queue
import random
import socket
import threading
import time
from collections.abc import Callable
from typing import Self


def _spawn(work: Callable[..., None], *arguments: object) -> None:
    threading.Thread(target=work, args=arguments, daemon=True).start()


class DelayingProxy:
    """Passes `port` on to `target_port`, each way after delay_s +/- jitter_s, and in order."""

    def __init__(self, delay_s: float = 0.08, jitter_s: float = 0.03) -> None:
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._delays = (delay_s - jitter_s, delay_s + jitter_s)
        self._random = random.Random(0)
        self.port: int = self._listener.getsockname()[1]
        self.target_port = 0
        self.bytes_down = 0
        # While this is clear nothing passes, and nobody is told.
        self.flowing = threading.Event()
        self.flowing.set()

    def __enter__(self) -> Self:
        _spawn(self._accept)
        return self

    def __exit__(self, *_: object) -> None:
        self.flowing.set()
        self._listener.close()

    def _accept(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                _spawn(self._relay, self._listener.accept()[0])

    def _relay(self, near: socket.socket) -> None:
        address = ("127.0.0.1", self.target_port)
        with near, contextlib.suppress(OSError), socket.create_connection(address) as far:
            _spawn(self._carry, near, far, False)
            self._carry(far, near, True)

    def _carry(self, source: socket.socket, sink: socket.socket, down: bool) -> None:
        sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        line: queue.SimpleQueue[tuple[float, bytes]] = queue.SimpleQueue()

        def take_in() -> None:
            with contextlib.suppress(OSError):
                while data := source.recv(1 << 18):
                    self.bytes_down += len(data) * down
                    line.put((time.monotonic() + self._random.uniform(*self._delays), data))
            line.put((0, b""))

        _spawn(take_in)
        with contextlib.suppress(OSError):
            for due, data in iter(line.get, (0, b"")):
                time.sleep(max(0, due - time.monotonic()))
                self.flowing.wait()
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)
