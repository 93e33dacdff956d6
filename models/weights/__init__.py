"""The shipped models, installed as looper.weights."""
