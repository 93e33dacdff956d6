"""Text to speech, and prosody from text."""

DEFAULT_VOICE = "en_US-ljspeech-medium"
