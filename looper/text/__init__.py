"""Text to speech, and prosody from text."""

DEFAULT_VOICE = "en_US-ljspeech-medium"
DEFAULT_REGISTER_HZ = 140.0
