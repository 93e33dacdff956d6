"""Rooms as plain logic: the clock, loops, recording and the store."""
