"""The code that trains the shipped models."""
