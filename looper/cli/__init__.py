"""The samuel command."""
