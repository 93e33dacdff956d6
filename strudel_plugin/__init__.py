"""The plugin and the studio page, installed as looper.web."""
