"""Pink Trombone: tracks in, audio out."""
