"""Text to speech, and prosody from text."""
