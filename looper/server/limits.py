"""What a peer may ask of the server, and the bucket that holds it to its rate."""

from looper.audio import MAX_DURATION_S
from looper.room.limits import MAX_LOOPS, MAX_RECORDING_BYTES

MAX_MESSAGE_BYTES = 2**20
MAX_UNANSWERED = 256
MAX_UNREAD_BYTES = 64 * 2**20
MAX_OPEN_UPLOADS = 8
MAX_ROOM_UPLOAD_BYTES = 2 * MAX_RECORDING_BYTES
MAX_PERFORMERS = 32
MAX_LISTENERS = 128
MAX_DOWNLOADS = 64
REQUESTS_PER_S = 200
REQUEST_BURST = 2000

STATED: dict[str, float] = {
    "message_bytes": MAX_MESSAGE_BYTES,
    "upload_bytes": MAX_RECORDING_BYTES,
    "take_s": MAX_DURATION_S,
    "loops": MAX_LOOPS,
    "renders": MAX_UNANSWERED,
    "requests_per_s": REQUESTS_PER_S,
}


class Allowance:
    """A token bucket."""

    def __init__(
        self, time: float, per_s: float = REQUESTS_PER_S, burst: float = REQUEST_BURST
    ) -> None:
        self._per_s = per_s
        self._left = self._burst = burst
        self._time = time

    def spend(self, cost: float, time: float) -> bool:
        self._left = min(self._burst, self._left + (time - self._time) * self._per_s)
        self._time = time
        if self._left < cost:
            return False
        self._left -= cost
        return True
