"""What one room may hold. The length of a recording is limited in looper.audio."""

MAX_LOOPS = 200
MAX_NAMES = 1000  # with the deleted loops
MAX_LAYERS = 8
MIN_CYCLES = 1 / 16
MAX_CYCLES = 4096
MAX_RECORDING_BYTES = 256 * 2**20
DEFAULT_QUOTA_MB = 2048
