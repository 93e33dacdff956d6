"""Audio to tracks: pitch, controllers and syllables."""
