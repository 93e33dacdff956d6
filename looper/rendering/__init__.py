"""A take and a pattern's overrides, turned into tracks and then audio."""
